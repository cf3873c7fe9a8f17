// Kernel: what one ray picks.
#ifndef KERNELS_PICK_RAY_H
#define KERNELS_PICK_RAY_H

#include "kernels/passage.h"

#define MOST_PASSED_OVER 100 // Rejected surfaces and holes that a pick looks behind.

STRUCT(Picked) {
    uint entity, generation; // The generation is 0 for a miss.
    float distance;
    Float3 normal;
    uint voxel; // These two are the hit's on a volume, and 0 on a mesh.
    Float2 where;
};
DEVICE_ARRAY(PickedAddress, Picked, 4)

STRUCT(PickRayArgs) {
    SceneAddress scene;
    Uints rejected; // A bit for each entity, or null.
    PickedAddress result;
    Float3 origin, direction;
    float reach;
    uint padding;
};

FN bool is_rejected(PickRayArgs args, uint part) {
    uint entity = PART(args.scene, part).entity;
    return !is_null(args.rejected) && has(AT(args.rejected, entity >> 5), 1u << (entity & 31u));
}

FN bool is_hole(SceneAddress scene, Hit hit) {
    Corners at = corners_of(scene, hit.part, hit.element, hit.where);
    return has(FINISH_AT(scene, at).flags, FINISH_CUT_OUT) && veil_at(scene, at).alpha == 0.0f;
}

FN void pick_ray(PickRayArgs args, uint index) {
    SceneAddress scene = args.scene;
    Ray ray = {unpack3(args.origin), unpack3(args.direction), 0.0f, args.reach, MASK_PICKED, RAY_CULL_BACKS};
    Hit best = {NONE, NONE, 0.0f, vec2(0.0f, 0.0f)};
    for (int tracer = 0, passed = 0; tracer < 2;) {
        Hit hit = cast_ray(scene, tracer == 0 ? LAYER_SOLID : LAYER_CLEAR, ray);
        bool rejected = hit.part != NONE && (is_rejected(args, hit.part) || is_hole(scene, hit));
        if (rejected && passed++ < MOST_PASSED_OVER) {
            ray.near = hit.distance * 1.000001f;
            continue;
        }
        if (hit.part != NONE && !rejected) {
            best = hit;
            ray.far = hit.distance;
        }
        ray.near = 0.0f;
        tracer++;
    }
    Picked picked = {0u, 0u, best.distance, pack3(splat3(0.0f)), 0u, pack2(best.where)};
    if (best.part != NONE) {
        picked.entity = PART(scene, best.part).entity;
        picked.generation = PART(scene, best.part).generation;
        if (is_volume(scene, best.part)) picked.voxel = best.element;
        picked.normal = pack3(surface_hit(scene, best, ray.direction).face);
    }
    AT(args.result, index) = picked;
}

#endif
