#include "gpu_scene/kernel_features.h"
#include "gpu_scene/store.h"

#include "shaders/light/find_bulbs.h"
#include "shaders/light/light_tree.h"

#include <stdlib.h>

// In a surface's own diagonals. From farther off it fills less of a light's view than one of the rays stands for.
#define FARTHEST_LIGHT 2
#define SCENE_GROWTH 1.25f // By which a scene grows before its large shells are judged again.

static bool add_lights_near(Context *cx, GpuScene *scene, Bounds glow) {
    const DynamicLightTree *tree = &scene->store->lights.tree;
    vec3 centre = (glow.min + glow.max) * 0.5f;
    float gap = FARTHEST_LIGHT * bounds_diagonal(glow);
    LightWalk walk = light_walk_from_root(tree->nodes.at, centre, gap);
    for (uint32_t row; (row = next_light_near(tree->nodes.at, &walk, centre, gap)) != NONE;) {
        const LightBound *light = &tree->lights.at[row];
        bool is_in_range = largest(max3(glow.min - light->box.max, light->box.min - glow.max)) < light->range;
        if (is_in_range && !array_push(cx, &scene->store->bulbs.rows, row)) return false;
    }
    return true;
}

// Leaves each in `rows` once.
static bool choose_lights(Context *cx, GpuScene *scene) {
    BulbStore *store = &scene->store->bulbs;
    Indices *rows = &store->rows;
    uint32_t first = scene->root.directional_count, end = scene->root.light_count;
    for (size_t i = 0; i < store->glows.count && !store->all_changed; i++) {
        if (!add_lights_near(cx, scene, store->glows.at[i])) return false;
        store->all_changed = rows->count >= end - first;
    }
    if (store->all_changed) {
        if (!array_reserve(cx, rows, end - first)) return false;
        for (rows->count = 0; rows->count < end - first; rows->count++)
            rows->at[rows->count] = first + (uint32_t)rows->count;
        return true;
    }
    if (rows->count) qsort(rows->at, rows->count, sizeof *rows->at, compare_indices);
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++)
        if (rows->at[i] >= first && rows->at[i] < end && (!kept || rows->at[i] != rows->at[kept - 1]))
            rows->at[kept++] = rows->at[i];
    rows->count = kept;
    return true;
}

static bool run_kernel(Context *cx, GpuScene *scene, float largest_bulb) {
    BulbStore *store = &scene->store->bulbs;
    FindBulbsArgs args = {scene->address, scene->root.lights, .largest_bulb = largest_bulb};
    store->searches += store->rows.count;
    return !store->rows.count || (SEND_ARRAY(cx, scene, store->rows, &store->buffer, &args.chosen) &&
                                  RUN_KERNEL(cx, scene->device, find_bulbs, &args, (uint32_t)store->rows.count));
}

bool scene_find_bulbs(Context *cx, GpuScene *scene) {
    BulbStore *store = &scene->store->bulbs;
    bool may_have_bulbs = scene->root.light_tree && scene_has_glow(scene);
    float largest_bulb = LARGEST_BULB * bounds_diagonal(scene->bounds);
    // A shell that was too large for the scene may be small enough now.
    store->all_changed |=
        FARTHEST_LIGHT * store->largest_glow > store->largest_bulb && largest_bulb > SCENE_GROWTH * store->largest_bulb;
    if (may_have_bulbs && !(choose_lights(cx, scene) && run_kernel(cx, scene, largest_bulb))) return false;
    if (store->all_changed) store->largest_bulb = largest_bulb;
    store->all_changed = false;
    store->rows.count = store->glows.count = 0;
    return true;
}

void bulb_store_free(BulbStore *store) {
    array_free(&store->rows);
    array_free(&store->glows);
    buffer_free(&store->buffer);
}
