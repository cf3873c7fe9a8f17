// Kernel: places the disc from which one quarter of a texel is sampled. No texel has sites on both sides of a wall.
#ifndef KERNELS_SITE_TEXELS_H
#define KERNELS_SITE_TEXELS_H

#include "kernels/texel.h"

FN float distance_to_edge(Surface surface) {
    vec2 where = surface.at.where;
    float least = minf(where[0] / length(surface.ac), where[1] / length(surface.ab));
    return 2.0f * surface.area *
           maxf(minf(least, (1.0f - where[0] - where[1]) / length(surface.ac - surface.ab)), 0.0f);
}

FN void site_texels(TexelArgs args, uint index) {
    SceneAddress scene = args.scene;
    Seed seed = AT(args.seeds, index / 4u);
    uint flags = AT(args.guides, index / 4u).flags, rays = 0u;
    Surface surface = surface_of(scene, seed.anchor, flags);
    float size = steps_on(scene, surface, seed.size).size;

    if (!has(flags, TEXEL_MOVED | TEXEL_COVERED)) {
        Surface quarter = surface_of(scene, AT(args.seeds, index / 4u).quarters[index % 4u], flags);
        vec3 origin = feeler_origin(surface, size);
        if (feel(scene, origin, feeler_origin(quarter, size) - origin).part == NONE) surface = quarter;
        rays++;
    }

    // The curve that the normals describe may pass through something else, and then rays must not start from it.
    float bulge = bulge_of(scene, surface);
    if (bulge > surface.offset) {
        if (feel(scene, just_above(surface), surface.face * bulge).part != NONE) bulge = 0.0f;
        rays++;
    }

    float radius =
        has(flags, TEXEL_BLOCKED | TEXEL_COVERED) ? 0.0f : minf(0.28f * size, 0.9f * distance_to_edge(surface));
    // Packing tilts the face by up to 1e-4, so the disc is lifted by as much as that could sink its rim.
    Site site = {pack3(just_above(surface) + surface.face * (1e-4f * radius)),
                 pack_direction(surface.face),
                 pack_direction(surface.normal),
                 radius,
                 bulge,
                 surface.at.part};
    AT(args.sites, index) = site;
    count_rays(scene, index, rays);
}

#endif
