// Kernel: picking. Finds the entity that one ray hits.
#ifndef SHADERS_FRAME_PICK_RAY_H
#define SHADERS_FRAME_PICK_RAY_H

#include "shaders/material/material.h"
#include "shaders/material/transparency.h"

#define MAX_PICK_SKIPS 100 // Rejected surfaces and holes that a pick looks behind.

STRUCT(Picked) {
    uint entity, generation; // The generation is 0 for a miss.
    float distance;
    Float3 normal;
    uint voxel; // These two are the hit's on a volume, and 0 on a mesh.
    Float2 barycentrics;
};
DEVICE_ARRAY(PickedAddress, Picked, 4)

STRUCT(PickRayArgs) {
    SceneAddress scene;
    Uints rejected; // A bit for each entity, or null.
    PickedAddress result;
    Float3 origin, direction;
    float max_distance;
    uint padding;
};

FN bool is_rejected(PickRayArgs args, uint instance) {
    uint entity = INSTANCE(args.scene, instance).entity;
    return !is_null(args.rejected) && has(AT(args.rejected, entity >> 5), 1u << (entity & 31u));
}

FN bool is_hole(SceneAddress scene, Hit hit) {
    SurfacePoint at = surface_point(scene, hit.instance, hit.element, hit.barycentrics);
    return has(MATERIAL_AT(scene, at).flags, MATERIAL_ALPHA_MASK) && transparency_at(scene, at).alpha == 0.0f;
}

FN void pick_ray(PickRayArgs args, uint index) {
    SceneAddress scene = args.scene;
    Ray ray = {unpack3(args.origin), unpack3(args.direction), 0.0f, args.max_distance, MASK_PICKABLE, RAY_CULL_BACKS};
    Hit best = {NONE, NONE, 0.0f, vec2(0.0f, 0.0f)};
    for (int accel = 0, skipped = 0; accel < 2;) {
        Hit hit = trace_scene(scene, accel == 0 ? GEOMETRY_OPAQUE : GEOMETRY_NON_OPAQUE, ray);
        bool rejected = hit.instance != NONE && (is_rejected(args, hit.instance) || is_hole(scene, hit));
        if (rejected && skipped++ < MAX_PICK_SKIPS) {
            ray.near = next_distance(hit.distance);
            continue;
        }
        if (hit.instance != NONE && !rejected) {
            best = hit;
            ray.far = hit.distance;
        }
        ray.near = 0.0f;
        accel++;
    }
    Picked picked = {0u, 0u, best.distance, pack3(splat3(0.0f)), 0u, pack2(best.barycentrics)};
    if (best.instance != NONE) {
        picked.entity = INSTANCE(scene, best.instance).entity;
        picked.generation = INSTANCE(scene, best.instance).generation;
        if (is_volume(scene, best.instance)) {
            Volume volume = VOLUME(scene, INSTANCE(scene, best.instance).material);
            Hit at_rest = moved_by_cells(best, ivec3(volume.rest_cell[0], volume.rest_cell[1], volume.rest_cell[2]));
            picked.voxel = at_rest.element;
            picked.barycentrics = pack2(at_rest.barycentrics);
        }
        picked.normal = pack3(surface_hit(scene, best, ray.direction).geometric_normal);
    }
    AT(args.result, index) = picked;
}

#endif
