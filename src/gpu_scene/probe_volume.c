// The probe volume.
#include "gpu_scene/store.h"

_Static_assert(sizeof(PackedProbe) == sizeof(Probe) && offsetof(PackedProbe, light) == offsetof(Probe, light),
               "probes");
_Static_assert(PROBE_LOBES * sizeof(PackedLobe) == sizeof(ProbeLobes), "lobes");
_Static_assert(sizeof(OctreeCell) == sizeof(ProbeCell) && NO_PROBE == NONE, "cells");

bool scene_set_probes(Context *cx, GpuScene *scene, const SceneDesc *desc) {
    scene->root.probe_volume = (GpuProbeVolume){0};
    if (scene->store->options.no_baked_light) return true;
    const ProbeVolume *probes = desc->lighting ? &desc->lighting->probes : NULL;
    if (!probes || !probes->probe_count || !probes->cell_count) return true;

    const float *origin = probes->origin, size = probes->size;
    Affine bake_from_cube = {{{size, 0, 0, origin[0]}, {0, size, 0, origin[1]}, {0, 0, size, origin[2]}}};
    Affine scene_from_bake = gpu_scene_from_world(scene, &desc->world_from_bake);
    Affine scene_from_cube = affine_multiply(&scene_from_bake, &bake_from_cube), cube_from_scene, bake_from_scene;
    if (!affine_invert(&scene_from_cube, &cube_from_scene) || !affine_invert(&scene_from_bake, &bake_from_scene))
        return true;

    GpuProbeVolume *probe_volume = &scene->root.probe_volume;
    *probe_volume = (GpuProbeVolume){.cube_from_scene = transform_from(&cube_from_scene),
                                     .scene_from_bake = transform_from(&scene_from_bake),
                                     .bake_from_scene = transform_from(&bake_from_scene),
                                     .scale = probes->scale};
    return scene_borrow(cx, scene, desc->lighting, probes->lobes, probes->probe_count * sizeof(ProbeLobes),
                        &probe_volume->lobes) &&
           scene_borrow(cx, scene, desc->lighting, probes->probes, probes->probe_count * sizeof(Probe),
                        &probe_volume->probes) &&
           scene_borrow(cx, scene, desc->lighting, probes->cells, probes->cell_count * sizeof(ProbeCell),
                        &probe_volume->cells);
}
