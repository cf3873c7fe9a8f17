// Kernel: places the discs from which the quarters of a texel are sampled. No texel has disks on both sides of a wall.
#ifndef SHADERS_BAKE_PLACE_TEXEL_SAMPLES_H
#define SHADERS_BAKE_PLACE_TEXEL_SAMPLES_H

#include "shaders/bake/texel.h"

#define PLACING_RAYS 8u

// `surface` is at the texel's centre.
FN SampleDisk place_disk(TexelArgs args, uint index, uint number, SurfaceInteraction surface, float size,
                         INOUT(uint) rays) {
    SceneAddress scene = args.scene;
    uint flags = AT(args.features, index).flags;
    if (!has(flags, TEXEL_INVALID)) {
        SurfaceInteraction quarter = surface_of(scene, AT(args.texels, index).quarters[number], flags);
        // Well inside a triangle, the test rays to the diagonal neighbours have passed over the quarters already.
        bool tested = !has(flags, TEXEL_BLOCKED | TEXEL_NEAR_COVER) && distance_to_edge(surface) > 2.0f * size;
        vec3 origin = test_ray_origin(surface, size);
        if (tested || trace_segment(scene, origin, test_ray_origin(quarter, size) - origin).instance == NONE)
            surface = quarter;
        if (!tested) DEREF(rays) += 1u;
    }

    surface.position += surface.geometric_normal * AT(args.texels, index).lift;

    // The curve that the normals describe may pass through something else, and then rays must not start from it.
    float terminator_offset = terminator_offset_at(scene, surface);
    if (terminator_offset > surface.offset) {
        if (trace_segment(scene, offset_ray_origin(surface), surface.geometric_normal * terminator_offset).instance !=
            NONE)
            terminator_offset = 0.0f;
        DEREF(rays) += 1u;
    }

    if (terminator_offset < 0.0f && !is_free_standing_card(scene, shading_point_on(surface))) terminator_offset = 0.0f;

    float radius = has(flags, TEXEL_BLOCKED | TEXEL_NEAR_COVER | TEXEL_INVALID)
                       ? 0.0f
                       : minf(0.28f * size, 0.9f * distance_to_edge(surface));
    // Packing tilts the face by up to 1e-4, so the disc is lifted by as much as that could sink its rim.
    SampleDisk disk = {pack3(offset_ray_origin(surface) + surface.geometric_normal * (1e-4f * radius)),
                       pack_direction(surface.geometric_normal),
                       pack_direction(surface.normal),
                       radius,
                       terminator_offset,
                       surface.at.instance};
    return disk;
}

FN void place_texel_samples(TexelArgs args, uint index) {
    SurfaceInteraction centre = surface_of(args.scene, AT(args.texels, index).center, AT(args.features, index).flags);
    float size = texel_axes(args.scene, centre, AT(args.texels, index).size).size;
    uint rays = 0u;
    for (uint i = 0u; i < 4u; i++) AT(args.disks, 4u * index + i) = place_disk(args, index, i, centre, size, REF(rays));
    count_rays(args.scene, index, rays);
}

#endif
