// Objects are coloured greedily, so that overlapping ones differ. There is a swap for each colour and level.
#include "bake/raster/lod_swaps.h"

#include "bake/unwrap/box_tree.h"

#define USUAL_COLORS 16 // With no more objects than this, each is swapped alone.
#define MOST_COLORS 64

typedef struct LodObject {
    uint64_t id;
    Bounds box; // Of all its levels.
    uint32_t color;
} LodObject;

typedef ARRAY(LodObject) LodObjects;

static bool list_objects(Context *cx, const SceneDesc *desc, LodObjects *objects) {
    OWNED Map number_of_id = {0};
    for (size_t m = 0; m < desc->meshes.count; m++) {
        const MeshInstance *mesh = &desc->meshes.at[m];
        if (!mesh->lod.object) continue;
        uint32_t number = minu(map_get(&number_of_id, mesh->lod.object), (uint32_t)objects->count);
        if (number == objects->count && (!array_push(cx, objects, (LodObject){mesh->lod.object, BOUNDS_EMPTY, 0}) ||
                                         !map_put(cx, &number_of_id, mesh->lod.object, number)))
            return false;
        for (uint32_t i = 0; i < mesh->mesh->primitive_count; i++)
            objects->at[number].box =
                bounds_join(objects->at[number].box,
                            primitive_bounds(mesh->mesh->primitives[i].geometry, NULL, &mesh->world_from_local));
    }
    return true;
}

static bool color_objects(Context *cx, LodObjects *objects, Map *color_of_id) {
    OWNED Bounds *boxes = NEW(cx, Bounds, objects->count);
    OWNED Indices near = {0};
    SCOPED(box_tree_free) BoxTree tree = {0};
    for (size_t i = 0; boxes && i < objects->count; i++) boxes[i] = objects->at[i].box;
    if (!boxes || !box_tree_build(cx, boxes, (uint32_t)objects->count, &tree)) return false;
    for (uint32_t i = 0; i < objects->count; i++) {
        if (!box_tree_query(cx, &tree, &(BoxQuery){.box = boxes[i]}, &near)) return false;
        uint64_t taken = 0;
        for (size_t k = 0; k < near.count; k++)
            if (near.at[k] < i && bounds_overlap(boxes[i], boxes[near.at[k]]))
                taken |= (uint64_t)1 << objects->at[near.at[k]].color;
        uint32_t color = i % USUAL_COLORS;
        for (uint32_t tried = 1; taken >> color & 1 && tried < MOST_COLORS; tried++)
            color = tried < USUAL_COLORS ? (i + tried) % USUAL_COLORS : tried;
        objects->at[i].color = color;
        if (!map_put(cx, color_of_id, objects->at[i].id, color)) return false;
    }
    return true;
}

bool lod_swaps_plan(Context *cx, const SceneDesc *desc, LodSwaps *swaps) {
    *swaps = (LodSwaps){.of_mesh = NEW(cx, uint32_t, desc->meshes.count), .count = 1};
    OWNED LodObjects objects = {0};
    OWNED Map color_of_id = {0};
    OWNED Map swap_of_key = {0};
    if (!swaps->of_mesh || !list_objects(cx, desc, &objects) || !color_objects(cx, &objects, &color_of_id))
        return false;
    for (size_t i = 0; i < desc->meshes.count; i++) {
        LevelOfDetail lod = desc->meshes.at[i].lod;
        if (!lod.level) continue;
        uint64_t key = (uint64_t)lod.level * MOST_COLORS + map_get(&color_of_id, lod.object);
        swaps->of_mesh[i] = minu(map_get(&swap_of_key, key), swaps->count);
        if (swaps->of_mesh[i] == swaps->count && !map_put(cx, &swap_of_key, key, swaps->count++)) return false;
    }
    return true;
}

void lod_swaps_free(LodSwaps *swaps) { mem_free(TAKE(swaps->of_mesh)); }

bool lod_swaps_show(Context *cx, LodSwaps *swaps, uint32_t swap, SceneDesc *desc, GpuScene *scene) {
    if (swap == swaps->current) return true;
    swaps->current = swap;
    OWNED Map swapped = {0};
    for (size_t i = 0; swap && i < desc->meshes.count; i++)
        if (swaps->of_mesh[i] == swap && !map_put(cx, &swapped, desc->meshes.at[i].lod.object, 0)) return false;

    OWNED Indices changed = {0};
    for (uint32_t i = 0; i < desc->meshes.count; i++) {
        MeshInstance *mesh = &desc->meshes.at[i];
        bool shown = mesh->lod.level ? swaps->of_mesh[i] == swap
                                     : map_get(&swapped, mesh->lod.object) == MAP_ABSENT &&
                                           map_get(&swapped, mesh->lod.outermost) == MAP_ABSENT;
        if (shown != mesh->shown && !array_push(cx, &changed, i)) return false;
        mesh->shown = shown;
    }
    return gpu_scene_update(cx, scene, desc, &(SceneChanges){.meshes = changed}, NULL);
}
