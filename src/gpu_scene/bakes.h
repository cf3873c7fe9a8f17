// The bakes whose lightmaps a scene's instances use. Each has a slot, by which instances and lights name it, and a run
// of the scene's pages. Both are reused once its last instance has gone.
#pragma once

#include "gpu_scene/gpu_scene.h"

typedef struct BakeSlot {
    const BakedLighting *lighting; // Held. Null while it is vacant.
    uint32_t first_page, page_room;
    uint32_t users;
} BakeSlot;

// Moves an instance from the slot that it has, or NONE, to that of `lighting`, or to NONE for null.
bool scene_use_bake(Context *cx, GpuScene *scene, const BakedLighting *lighting, uint32_t *slot);
void scene_drop_unused_bakes(GpuScene *scene);
void scene_drop_bakes(GpuScene *scene);

uint32_t bake_index(const GpuScene *scene, const BakedLighting *lighting); // Its slot. NONE if it lights no instance.
