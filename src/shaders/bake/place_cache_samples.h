// Kernel: places an irradiance cache entry's four corners, if its light is even enough to be shared.
//
// An entry is given as a TexelSample with its corners for quarters: the two at its narrow end first.
#ifndef SHADERS_BAKE_PLACE_CACHE_SAMPLES_H
#define SHADERS_BAKE_PLACE_CACHE_SAMPLES_H

#include "shaders/bake/texel.h"

#define OBSTRUCTION_SAMPLE_BITS 4u
#define OBSTRUCTION_RAYS (8u + (1u << OBSTRUCTION_SAMPLE_BITS))
#define OBSTRUCTION_HEIGHT 0.25f // Of an entry's size.
#define MOST_DIMMING 0.2f
#define EMITTER_TRIES 4u

// An emitter close by makes a bright spot, which the entry's few paths would measure badly.
FN bool is_near_emitter(SceneAddress scene, SurfaceInteraction middle, float size) {
    LightNodes tree = THE(scene).emitter_tree;
    for (uint i = 0u; i < EMITTER_TRIES && !is_null(tree); i++) {
        uint light =
            light_tree_sample(tree, middle.position, middle.normal, (to_float(i) + 0.5f) / to_float(EMITTER_TRIES))
                .light;
        if (light == NONE) continue;
        vec4 sphere = light_tree_sphere(tree, AT(THE(scene).emitters, light).leaf);
        if (sphere[3] < size && length(xyz(sphere) - middle.position) < 2.0f * size) return true;
    }
    return false;
}

// Rays round the entry's edge, and up to a peak above it from its corners and from all over it, find whatever stands on
// it or hangs just over. Only what lets most of every colour through does not count.
FN bool is_unobstructed(TexelArgs args, uint index, vec3 peak) {
    for (uint i = 0u; i < OBSTRUCTION_RAYS; i++) {
        uint corner = i & 3u, next = corner ^ (corner == 0u || corner == 3u ? 1u : 2u);
        vec3 from =
            i < 8u ? unpack3(AT(args.disks, 4u * index + corner).origin)
                   : sample_cache_entry(args, index, sampler_for(0u, 0u, 0u, i - 8u, OBSTRUCTION_SAMPLE_BITS)).origin;
        vec3 span = (i < 4u ? unpack3(AT(args.disks, 4u * index + next).origin) : peak) - from;
        vec3 passed = transmittance(args.scene, from, unit_or(span, vec3(0.0f, 1.0f, 0.0f)), length(span));
        if (largest(splat3(1.0f) - passed) > MOST_DIMMING) return false;
    }
    return true;
}

FN void place_cache_samples(TexelArgs args, uint index) {
    SceneAddress scene = args.scene;
    uint flags = AT(args.texels, index).flags;
    float size = AT(args.texels, index).size;
    SurfaceInteraction surface;
    for (uint i = 0u; i <= 4u; i++) { // The middle comes last.
        TrianglePoint point = AT(args.texels, index).center;
        if (i < 4u) point = AT(args.texels, index).quarters[i];
        surface = surface_of(scene, point, flags);
        SampleDisk disk = {pack3(offset_ray_origin(surface) + surface.geometric_normal * surface.offset),
                           pack_direction(surface.geometric_normal),
                           pack_direction(surface.normal),
                           0.0f,
                           0.0f,
                           surface.at.instance};
        if (i < 4u) AT(args.disks, 4u * index + i) = disk;
    }
    bool usable = !is_near_emitter(scene, surface, size) &&
                  is_unobstructed(args, index,
                                  offset_ray_origin(surface) + surface.geometric_normal * (OBSTRUCTION_HEIGHT * size));
    AT(args.features, index).flags = usable ? 0u : TEXEL_IDLE;
    count_rays(scene, index, OBSTRUCTION_RAYS);
}

#endif
