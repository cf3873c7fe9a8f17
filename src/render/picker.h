// Picks on the device, against the scene that frames are drawn from.
#pragma once

#include "gpu_scene/gpu_scene.h"
#include "world/raycast.h"

// All zeros has nothing on a device. A slot, below LX_MAX_PICKS, holds one pick's result.
typedef struct Picker {
    ReadbackBuffer results;
    Indices rejected;
    Buffer rejected_buffer;
    uint64_t marks[LX_MAX_PICKS];
} Picker;

// The scene is up to date with the world. The ray hits only the entities at the indices `accepted`, or any for null.
bool picker_begin(Context *cx, Picker *picker, uint32_t slot, const GpuScene *scene, World *world, const WorldRay *ray,
                  const Indices *accepted);
bool picker_poll(Context *cx, const Picker *picker, uint32_t slot, bool *done, WorldHit *hit);
void picker_free(Picker *picker);
