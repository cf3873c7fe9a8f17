// The probe volumes, and the tree in which a point finds its own.
#include "gpu_scene/store.h"

#include <stdlib.h>

_Static_assert(sizeof(PackedProbe) == sizeof(Probe) && offsetof(PackedProbe, light) == offsetof(Probe, light),
               "probes");
_Static_assert(PROBE_LOBES * sizeof(PackedLobe) == sizeof(ProbeLobes), "lobes");
_Static_assert(sizeof(OctreeCell) == sizeof(ProbeCell) && NO_PROBE == NONE, "cells");

typedef struct RankedProbes {
    const ProbeInstance *instance;
    float scale, size; // Metres for each of the bake's, and along the box's diagonal.
} RankedProbes;

static RankedProbes ranked(const ProbeInstance *instance) {
    const ProbeVolume *probes = &instance->lighting->probes;
    float scale = (float)cbrt(fabs(affine_determinant(&instance->world_from_bake)));
    return (RankedProbes){instance, scale, scale * length(vector_from(probes->high) - vector_from(probes->low))};
}

// A house counts before the landscape that it stands in. Of two that are alike, the newer does.
static int smallest_first(const void *left, const void *right) {
    const RankedProbes *a = left, *b = right;
    if (a->size != b->size) return a->size < b->size ? -1 : 1;
    return (a->instance < b->instance) - (a->instance > b->instance);
}

static bool add_volume(Context *cx, GpuScene *scene, const SceneDesc *desc, const RankedProbes *source) {
    SceneStore *store = scene->store;
    const BakedLighting *lighting = source->instance->lighting;
    const ProbeVolume *probes = &lighting->probes;
    const float *origin = probes->origin, size = probes->size;
    Affine bake_from_cube = {{{size, 0, 0, origin[0]}, {0, size, 0, origin[1]}, {0, 0, size, origin[2]}}};
    Affine scene_from_bake = gpu_scene_from_world(scene, &source->instance->world_from_bake);
    Affine scene_from_cube = affine_multiply(&scene_from_bake, &bake_from_cube), cube_from_scene, bake_from_scene;
    if (!affine_invert(&scene_from_cube, &cube_from_scene) || !affine_invert(&scene_from_bake, &bake_from_scene))
        return true;

    Bounds box = {vector_from(origin) + vector_from(probes->low), vector_from(origin) + vector_from(probes->high)};
    // It fades over the spacing that its probes would have on an even grid.
    GpuProbeVolume volume = {.cube_from_scene = transform_from(&cube_from_scene),
                             .scene_from_bake = transform_from(&scene_from_bake),
                             .bake_from_scene = transform_from(&bake_from_scene),
                             .low = pack3(box.min),
                             .high = pack3(box.max),
                             .fade = source->scale * size / cbrtf((float)probes->probe_count),
                             .scale = probes->scale};
    if (!scene_add_probe_groups(cx, scene, desc, lighting, &volume.groups)) return false;
    if (volume.groups.first != NONE) volume.scale = 1;
    box = affine_bounds(&scene_from_bake, box);
    store->has_unscaled_probes |= !bake_is_scaled(lighting);
    return scene_borrow(cx, scene, lighting, probes->lobes, probes->probe_count * sizeof(ProbeLobes), &volume.lobes) &&
           scene_borrow(cx, scene, lighting, probes->probes, probes->probe_count * sizeof(Probe), &volume.probes) &&
           scene_borrow(cx, scene, lighting, probes->cells, probes->cell_count * sizeof(ProbeCell), &volume.cells) &&
           edited_tree_set(cx, &store->probe_tree.items, (uint32_t)store->probe_volumes.count,
                           (Bounds){box.min - volume.fade, box.max + volume.fade}) &&
           array_push(cx, &store->probe_volumes, volume);
}

bool scene_set_probes(Context *cx, GpuScene *scene, const SceneDesc *desc) {
    SceneStore *store = scene->store;
    size_t count = store->options.no_baked_light ? 0 : desc->probes.count;
    store->probe_volumes.count = store->groups.probes.count = 0;
    edited_tree_empty(&store->probe_tree.items);
    store->has_unscaled_probes = false;
    if (!array_reserve(cx, &store->ranked_probes, count)) return false;
    for (size_t i = 0; i < count; i++) store->ranked_probes.at[i] = ranked(&desc->probes.at[i]);
    if (count > 1) qsort(store->ranked_probes.at, count, sizeof(RankedProbes), smallest_first);
    for (size_t i = 0; i < count; i++)
        if (!add_volume(cx, scene, desc, &store->ranked_probes.at[i])) return false;
    if (store->probe_volumes.count == 1) edited_tree_empty(&store->probe_tree.items);
    return gpu_box_tree_send(cx, scene->device, &store->scatter, &store->probe_tree, &scene->root.probe_tree) &&
           SEND_ARRAY(cx, scene, store->groups.probes, &store->groups.probe_buffer, &scene->root.group_probes) &&
           SEND_ARRAY(cx, scene, store->probe_volumes, &store->probe_volume_buffer, &scene->root.probe_volumes);
}
