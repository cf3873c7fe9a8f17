// In a frame of one sample, neighbouring pixels pool their picks of lamps. Each knows what all its lamps would give it
// with no shadows, so only the share of that which arrives is pooled: textures, creases and the fall of light stay
// sharp, and the edge of a shadow softens by a pixel. A pool stays within a tile, however a frame is cut into runs.
//
// Keller and Heidrich, "Interleaved Sampling", 2001.
#ifndef KERNELS_LAMP_POOL_H
#define KERNELS_LAMP_POOL_H

#include "kernels/lamp_scan.h"
#include "kernels/viewed.h"

#define POOL_DEPTH 3.0f // In pixels' widths: how far from a point's plane its neighbours may lie.

// What a point's picks came to.
STRUCT(LampTally) {
    vec3 arrived; // As a white matt surface would send it on.
    vec3 guessed; // What lamp_guess() made of the same picks.
    vec3 factor;  // From the ratio of the two to nits. Black if the point needs no pool.
};

FN bool view_pools_lamps(FrameArgs args) {
    return args.layer == 0u && AT(args.view, 0).samples == 1u && has_lamps_to_scan(args.scene);
}

FN bool pools_lamps(FrameArgs args, uint slot) {
    return view_pools_lamps(args) && slot < args.sights_shaded && has(AT(args.links, slot), 1u << WANTS_DIRECT);
}

// Highlights are not pooled, so only a matt point can do with fewer.
FN uint picks_for(View view, Viewed point, bool pools) {
    if (!is_hurried(view)) return LAMPS_IN_VIEW;
    return pools && point.shading.grazing <= 0.0f ? view.lamp_picks / 2u : view.lamp_picks;
}

FN void write_tally(FrameArgs args, uint index, LampTally tally) {
    write_plane(args, PLANE_ARRIVED, index, tally.arrived, 0u);
    write_plane(args, PLANE_GUESSED, index, tally.guessed, 0u);
    write_plane(args, PLANE_FACTOR, index, tally.factor, 0u);
}

FN vec3 pooled_lamplight(FrameArgs args, uint index) {
    vec3 factor = plane_vector(args, PLANE_FACTOR, index);
    if (!(largest(factor) > 0.0f)) return splat3(0.0f);
    vec3 origin = plane_vector(args, PLANE_ORIGIN, index), face = plane_vector(args, PLANE_FACE, index);
    float apart = AT(args.view, 0).orthographic != 0u ? 1.0f : length(origin - unpack3(AT(args.view, 0).eye));
    float depth = POOL_DEPTH * AT(args.view, 0).pixel_size * apart;
    uint part = plane_word(args, PLANE_ORIGIN, index);

    vec3 arrived = splat3(0.0f), guessed = splat3(0.0f);
    for (uint i = 0u; i < 9u; i++) {
        uint x = index % TILE_SIDE + i % 3u - 1u, y = index / TILE_SIDE % TILE_SIDE + i / 3u - 1u;
        bool in_tile = maxu(x, y) < TILE_SIDE;
        uint other = in_tile ? index - index % TILE_PIXELS + y * TILE_SIDE + x : index;
        // All is read before any is tested, so that a GPU waits for it once.
        uint links = AT(args.links, other), its_part = plane_word(args, PLANE_ORIGIN, other);
        float agreement = dot(plane_vector(args, PLANE_FACE, other), face);
        float height = dot(plane_vector(args, PLANE_ORIGIN, other) - origin, face);
        vec3 its_arrived = plane_vector(args, PLANE_ARRIVED, other),
             its_guessed = plane_vector(args, PLANE_GUESSED, other);
        bool alike =
            in_tile && has(links, 1u << WANTS_DIRECT) && its_part == part && agreement > 0.7f && fabsf(height) <= depth;
        float weight = (i % 3u == 1u ? 2.0f : 1.0f) * (i / 3u == 1u ? 2.0f : 1.0f);
        arrived = alike ? arrived + its_arrived * weight : arrived;
        guessed = alike ? guessed + its_guessed * weight : guessed;
    }
    // A colour that no pick has is taken to be shadowed as the rest are.
    return factor * (arrived + 1e-4f * luminance(arrived)) / (guessed + maxf(1e-4f * luminance(guessed), 1e-30f));
}

#endif
