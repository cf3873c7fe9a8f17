// Puts on a device, ahead of time, all that a model or a texture needs there, so that the update which first shows it
// writes little but its instances. Any thread does the host's work. Then each frame sends a little to the asset cache.
#pragma once

#include "asset/model.h"
#include "gpu_scene/gpu_scene.h"

typedef struct Preload Preload;

// For a device like that of `info`. The asset must outlive the preload, unchanged. Null on failure.
Preload *preload_model(Context *cx, const DeviceInfo *info, const ModelAsset *model);
Preload *preload_texture(Context *cx, const Image *image);

typedef struct PreloadBudget {
    size_t bytes;  // To send.
    size_t texels; // Of mip levels, to make.
} PreloadBudget;

#define WHOLE_PRELOAD ((PreloadBudget){SIZE_MAX, SIZE_MAX})
PreloadBudget preload_budget(const GpuScene *scene); // Of one frame.

// Takes what it does from `budget`. After a failure the preload can only be freed, and the scene is as good as before.
bool preload_step(Context *cx, Preload *preload, GpuScene *scene, PreloadBudget *budget, bool *is_done);

void preload_restart(Preload *preload); // Before its scene is freed. The trees that it has sent go with that.
void preload_free(Preload *preload);    // Accepts null. Once it has had a step, only the device's thread may call it.
