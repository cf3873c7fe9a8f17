// Spatial reuse of shadow rays, in a frame of one sample that has many lights and no denoiser. Each pixel knows its own
// unshadowed light, so neighbours share only the ratio of shadowed to unshadowed light. Textures, creases and falloff
// stay sharp, and the edge of a shadow softens by a pixel. Reuse stays within a tile, however a frame is cut into
// dispatches.
//
// Keller and Heidrich, "Interleaved Sampling", 2001.
#ifndef SHADERS_FRAME_SPATIAL_REUSE_H
#define SHADERS_FRAME_SPATIAL_REUSE_H

#include "shaders/frame/lobe_shares.h"
#include "shaders/light/many_lights.h"

#define REUSE_PLANE_DISTANCE 3.0f // In pixels' widths: how far from a point's plane its neighbours may lie.

// The sums over a point's selected lights.
STRUCT(ShadowRatio) {
    vec3 shadowed;   // Irradiance / pi.
    vec3 unshadowed; // From estimate_irradiance().
    vec3 scale;      // From the ratio of the two to nits. Black if the point has sampled all its lights.
};

FN bool view_reuses_shadows(FrameArgs args) {
    return !is_denoising(args) && args.layer == 0u && AT(args.view, 0).samples == 1u && has_many_lights(args.scene);
}

FN bool reuses_shadows(FrameArgs args, uint slot) {
    return view_reuses_shadows(args) && slot < args.samples_shaded && has(AT(args.links, slot), 1u << NEEDS_DIRECT);
}

#define FILTERED_LIGHTS 2u

// Highlights are not filtered, so only a purely diffuse point can select fewer lights.
FN uint light_budget(View view, GBufferSample point, bool is_filtered) {
    if (!is_single_sample(view)) return LIGHT_SAMPLES_PRIMARY;
    return is_filtered && !has(bsdf_lobes(point.bsdf), GLOSSY_LOBES) ? FILTERED_LIGHTS : view.light_budget;
}

FN void write_shadow_ratio(FrameArgs args, uint index, ShadowRatio ratio) {
    write_channel(args, CHANNEL_SHADOWED, index, ratio.shadowed, 0u);
    write_channel(args, CHANNEL_UNSHADOWED, index, ratio.unshadowed, 0u);
    write_channel(args, CHANNEL_RATIO_SCALE, index, ratio.scale, 0u);
}

FN vec3 reused_direct_light(FrameArgs args, uint index) {
    vec3 scale = channel_vector(args, CHANNEL_RATIO_SCALE, index);
    if (!(largest(scale) > 0.0f)) return splat3(0.0f);
    vec3 origin = channel_vector(args, CHANNEL_POSITION, index), geometric_normal = geometric_normal_at(args, index);
    float max_height = REUSE_PLANE_DISTANCE * pixel_width_at(args.view, 0u, origin);
    uint instance = channel_word(args, CHANNEL_POSITION, index);

    vec3 shadowed = splat3(0.0f), unshadowed = splat3(0.0f);
    for (uint i = 0u; i < 9u; i++) {
        uint x = index % PIXEL_TILE_SIZE + i % 3u - 1u, y = index / PIXEL_TILE_SIZE % PIXEL_TILE_SIZE + i / 3u - 1u;
        bool in_tile = maxu(x, y) < PIXEL_TILE_SIZE;
        uint other = in_tile ? index - index % TILE_PIXELS + y * PIXEL_TILE_SIZE + x : index;
        // All is read before any is tested, so that a GPU waits for it once.
        uint links = AT(args.links, other), other_instance = channel_word(args, CHANNEL_POSITION, other);
        float cosine = dot(geometric_normal_at(args, other), geometric_normal);
        float height = dot(channel_vector(args, CHANNEL_POSITION, other) - origin, geometric_normal);
        vec3 other_shadowed = channel_vector(args, CHANNEL_SHADOWED, other),
             other_unshadowed = channel_vector(args, CHANNEL_UNSHADOWED, other);
        bool similar = in_tile && has(links, 1u << NEEDS_DIRECT) && other_instance == instance && cosine > 0.7f &&
                       fabsf(height) <= max_height;
        float weight = (i % 3u == 1u ? 2.0f : 1.0f) * (i / 3u == 1u ? 2.0f : 1.0f);
        shadowed = similar ? shadowed + other_shadowed * weight : shadowed;
        unshadowed = similar ? unshadowed + other_unshadowed * weight : unshadowed;
    }
    // A colour channel that no selected light has is taken to be shadowed as the rest are.
    return scale * (shadowed + 1e-4f * luminance(shadowed)) /
           (unshadowed + maxf(1e-4f * luminance(unshadowed), 1e-30f));
}

#endif
