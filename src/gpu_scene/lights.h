// What a SceneStore keeps of analytic lights.
//
// A light has a place in the description, which is its own for as long as it shines, and a row in the device's table.
// The rows have no gaps and begin with the distant lights, so one light that comes or goes may move another.
#pragma once

#include "gpu_scene/box_tree.h"
#include "gpu_scene/dynamic_light_tree.h"
#include "gpu_scene/gpu_scene.h"

// The lights that have one bake and one light group. They are written again when either of those changes.
typedef struct LightSet {
    uint64_t key;
    uint32_t first;       // A place, or NONE.
    uint32_t bake, group; // These three are as its lights were written.
    Float3 weight;
} LightSet;

typedef struct LightState {
    uint32_t row;            // NONE while it gives no light.
    uint32_t previous, next; // Places in its set, or NONE.
    uint64_t set_key;        // 0 while it is in none.
} LightState;

// All zeros is an empty one.
typedef struct LightStore {
    ARRAY(GpuLight) rows;
    Table table;
    Indices place_by_row;
    ARRAY(LightState) states; // By place.
    ARRAY(LightSet) sets;
    Map set_by_key;

    uint32_t soft_count;   // Of rows, as is the next.
    Indices count_by_bake; // By slot.
    Buffer listed_buffer;

    DynamicLightTree tree;
    GpuBoxTree ranges, halos;
} LightStore;

// After the instances, which bring the bakes that lights refer to.
bool scene_update_lights(Context *cx, GpuScene *scene, const SceneDesc *desc, const SceneChanges *changes,
                         bool bakes_changed);
void light_store_free(LightStore *store);

// gpu_light.c
bool scene_convert_light(Context *cx, GpuScene *scene, const SceneDesc *desc, uint32_t place, GpuLight *gpu_light);
LightBound light_bound_of(const GpuLight *gpu_light, const LightProfile *profile, uint32_t index);
float light_power(const GpuLight *gpu_light); // Its candela along its axis, or the lux of a distant one.

static inline bool gpu_light_is_distant(const GpuLight *light) {
    return light->kind == LIGHT_DIRECTIONAL || light->kind == LIGHT_HEMISPHERE;
}
