// Kernel: moves a hot spot from the pilot that saw it to where it is: the surface that the pilot's ray hit, or the
// opening through which it reached the sky. It comes with that ray as its position and normal.
#ifndef SHADERS_BAKE_LOCATE_HOT_SPOTS_H
#define SHADERS_BAKE_LOCATE_HOT_SPOTS_H

#include "shaders/bake/guide_args.h"

// Rays spiral out from one that escapes, until one hits the frame of its opening. These angles are tangents.
#define SPIRAL_RAYS 14u
#define SPIRAL_START 0.005f
#define SPIRAL_GROWTH 1.5f

FN void locate_hot_spots(GuideArgs args, uint index) {
    SceneAddress scene = args.scene;
    HotSpot spot = AT(args.hot_spots, index);
    Basis basis = basis_about(unpack3(spot.normal));
    Ray ray = {unpack3(spot.position), basis.z, 0.0f, THE(scene).ray_max, MASK_SHADOW, 0u};
    Hit hit;
    float angle = 0.0f;
    uint rays = 0u;
    do {
        float turns = to_float(rays) * 0.618034f;
        ray.direction = normalize(from_basis(basis, sample_disk(vec2(square(angle), turns - floorf(turns)))) + basis.z);
        hit = trace_transparent(scene, ray, STOP_AT_MOSTLY_OPAQUE).hit;
        angle = maxf(angle * SPIRAL_GROWTH, SPIRAL_START);
    } while (++rays < SPIRAL_RAYS && hit.instance == NONE);
    count_rays(scene, index, rays);
    if (hit.instance == NONE) {
        AT(args.hot_spots, index).radiance = 0.0f;
        return;
    }

    SurfaceInteraction surface = surface_hit(scene, hit, ray.direction);
    vec3 position = offset_ray_origin(surface), normal = surface.geometric_normal;
    if (rays > 1u) { // The opening is taken to lie in its frame's plane, unless the ray nearly runs along that.
        float cosine = -dot(basis.z, normal);
        bool crosses = cosine > 0.25f;
        position = ray.origin + basis.z * (crosses ? dot(ray.origin - position, normal) / cosine : hit.distance);
        if (!crosses) normal = -basis.z;
    }
    AT(args.hot_spots, index).position = pack3(position);
    AT(args.hot_spots, index).normal = pack3(normal);
}

#endif
