// In a frame of one sample, neighbouring pixels pool their picks of lamps. Each knows what all its lamps would give it
// with no shadows, so only the share of that which arrives is pooled: textures, creases and the fall of light stay
// sharp, and the edge of a shadow softens by a pixel. A pool stays within a tile, however a frame is cut into runs.
//
// Keller and Heidrich, "Interleaved Sampling", 2001.
#ifndef SHADERS_FRAME_SPATIAL_REUSE_H
#define SHADERS_FRAME_SPATIAL_REUSE_H

#include "shaders/frame/gbuffer.h"
#include "shaders/light/many_lights.h"

#define POOL_DEPTH 3.0f // In pixels' widths: how far from a point's plane its neighbours may lie.

// What a point's picks came to.
STRUCT(ShadowRatio) {
    vec3 arrived; // As a white matt surface would send it on.
    vec3 guessed; // What estimate_irradiance() made of the same picks.
    vec3 factor;  // From the ratio of the two to nits. Black if the point needs no pool.
};

FN bool view_reuses_shadows(FrameArgs args) {
    return args.layer == 0u && AT(args.view, 0).samples == 1u && has_many_lights(args.scene);
}

FN bool reuses_shadows(FrameArgs args, uint slot) {
    return view_reuses_shadows(args) && slot < args.samples_shaded && has(AT(args.links, slot), 1u << WANTS_DIRECT);
}

// Highlights are not pooled, so only a matt point can do with fewer.
FN uint picks_for(View view, GBufferSample point, bool pools) {
    if (!is_single_sample(view)) return LIGHT_SAMPLES_PRIMARY;
    return pools && point.bsdf.f90 <= 0.0f ? view.light_picks / 2u : view.light_picks;
}

FN void write_tally(FrameArgs args, uint index, ShadowRatio tally) {
    write_channel(args, CHANNEL_SHADOWED, index, tally.arrived, 0u);
    write_channel(args, CHANNEL_UNSHADOWED, index, tally.guessed, 0u);
    write_channel(args, CHANNEL_RATIO_SCALE, index, tally.factor, 0u);
}

FN vec3 reused_direct_light(FrameArgs args, uint index) {
    vec3 factor = channel_vector(args, CHANNEL_RATIO_SCALE, index);
    if (!(largest(factor) > 0.0f)) return splat3(0.0f);
    vec3 origin = channel_vector(args, CHANNEL_POSITION, index),
         geometric_normal = channel_vector(args, CHANNEL_GEOMETRIC_NORMAL, index);
    float apart = AT(args.view, 0).orthographic != 0u ? 1.0f : length(origin - unpack3(AT(args.view, 0).eye));
    float depth = POOL_DEPTH * AT(args.view, 0).pixel_size * apart;
    uint instance = channel_word(args, CHANNEL_POSITION, index);

    vec3 arrived = splat3(0.0f), guessed = splat3(0.0f);
    for (uint i = 0u; i < 9u; i++) {
        uint x = index % PIXEL_TILE_SIZE + i % 3u - 1u, y = index / PIXEL_TILE_SIZE % PIXEL_TILE_SIZE + i / 3u - 1u;
        bool in_tile = maxu(x, y) < PIXEL_TILE_SIZE;
        uint other = in_tile ? index - index % TILE_PIXELS + y * PIXEL_TILE_SIZE + x : index;
        // All is read before any is tested, so that a GPU waits for it once.
        uint links = AT(args.links, other), its_instance = channel_word(args, CHANNEL_POSITION, other);
        float agreement = dot(channel_vector(args, CHANNEL_GEOMETRIC_NORMAL, other), geometric_normal);
        float height = dot(channel_vector(args, CHANNEL_POSITION, other) - origin, geometric_normal);
        vec3 its_arrived = channel_vector(args, CHANNEL_SHADOWED, other),
             its_guessed = channel_vector(args, CHANNEL_UNSHADOWED, other);
        bool alike = in_tile && has(links, 1u << WANTS_DIRECT) && its_instance == instance && agreement > 0.7f &&
                     fabsf(height) <= depth;
        float weight = (i % 3u == 1u ? 2.0f : 1.0f) * (i / 3u == 1u ? 2.0f : 1.0f);
        arrived = alike ? arrived + its_arrived * weight : arrived;
        guessed = alike ? guessed + its_guessed * weight : guessed;
    }
    // A colour that no pick has is taken to be shadowed as the rest are.
    return factor * (arrived + 1e-4f * luminance(arrived)) / (guessed + maxf(1e-4f * luminance(guessed), 1e-30f));
}

#endif
