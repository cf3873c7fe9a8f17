// The G-buffer: what eval_materials hands to the kernels that add light.
//
// A GPU runs one large kernel far worse than its parts, so each kind of light has its own. The nearest surface of a
// visibility sample takes the slot of its invocation, and the surfaces behind transparent ones are linked to it in a
// chain. One invocation follows the whole chain, so sums have a fixed order wherever the slots fall.
#ifndef SHADERS_FRAME_GBUFFER_H
#define SHADERS_FRAME_GBUFFER_H

#include "shaders/frame/camera.h"
#include "shaders/light/light_sampling.h"
#include "shaders/light/lightmap.h"
#include "shaders/material/bsdf.h"

// A slot's word of `links` has a bit for each kind of light that it needs,
#define NEEDS_DIRECT 0u
#define NEEDS_PROBES 1u
#define NEEDS_PATHS 2u
// then these,
#define GBUFFER_BAKED 8u
#define GBUFFER_GLOSSY 16u
#define GBUFFER_LAYERED 32u
#define GBUFFER_REFRACTED 64u
#define GBUFFER_FAR_SIDE 128u
// and from this bit up, the next slot of its chain, or 0.
#define LINK_SHIFT 8

// The kinds of path that a visibility sample may need, each dearer than the last.
#define PATH_DIFFUSE 1u
#define PATH_ROUGH 2u
#define PATH_MIRROR 4u
#define PATH_LISTS 3u

// After the slots' words, `links` has a compacted list of samples for each kind, by the dearest that they need. Such
// samples are often few and scattered, and a GPU's lanes all wait for the slowest.
#define PATH_LIST(args, list, entry) AT((args).links, (1u + (list)) * (args).slots + (entry))

// In `counts`: the slots that chains have asked for; the entries of layer 1; for direct light and for probes, a flag
// that some slot needs it; and the lengths of those lists.
#define COUNT_OF_CHAINED 0u
#define COUNT_OF_EDGES 1u
#define FIRST_NEEDED_COUNT 2u
#define FIRST_PATH_COUNT (FIRST_NEEDED_COUNT + NEEDS_PATHS)

#define NO_PIXEL 0u // As a `pixel_coverage`. A real one has at least one coverage point.

// Its BSDF is already multiplied by the transmittance to the camera. Only its reflection lobes are kept.
STRUCT(GBufferSample) {
    ShadingPoint sp;
    Bsdf bsdf;
    BakedLight baked;   // Without its light.
    float traced_share; // Of the light that `baked` holds, how much is traced in its place: 1 less its validity.
    float terminator_offset;
    float occlusion; // Ambient occlusion, which dims baked light and paths.
    // Its light gets to the camera through the surface. Its specular lobe then stands for frosted glass, and takes only
    // analytic lights, since the camera's ray goes on to find all others.
    bool far_side;
};

// Each channel has four words for each slot.
#define CHANNEL_POSITION 0u
#define CHANNEL_GEOMETRIC_NORMAL 1u
#define CHANNEL_NORMAL 2u // With `wo`, where glass has bent that.
#define CHANNEL_DIFFUSE 3u
#define CHANNEL_SPECULAR_ALBEDO 4u
#define CHANNEL_F0 5u // This and the next are written only where there is a specular lobe.
#define CHANNEL_F90 6u
// These are for each visibility sample, not each surface.
#define CHANNEL_RADIANCE 7u // All light but that of paths and of the channels below, and its alpha.
#define CHANNEL_INDIRECT \
    8u // The light of paths, over its albedo if that is to be denoised; and the sample's `pixel_coverage`.
#define CHANNEL_SHADOWED 9u // These three are there only for spatial_reuse.h, or for noisy_light.h.
#define CHANNEL_UNSHADOWED 10u
#define CHANNEL_RATIO_SCALE 11u
#define CHANNEL_DIFFUSE_DIRECT CHANNEL_RATIO_SCALE // These three are there only for the latter.
#define CHANNEL_SPECULAR_DIRECT 12u
#define CHANNEL_SPECULAR_INDIRECT 13u
// These are for each surface again, and are there only in a scene with layers.
#define CHANNEL_TANGENT 14u
#define CHANNEL_CLEARCOAT_NORMAL 15u
#define CHANNEL_CLEARCOAT 16u
#define CHANNEL_SHEEN 17u
#define CHANNELS 18u

FN void write_channel(FrameArgs args, uint channel, uint slot, vec3 vector, uint word) {
    ChannelTexel entry = {pack3(vector), word};
    AT(args.channels, channel * args.slots + slot) = entry;
}

FN vec3 channel_vector(FrameArgs args, uint channel, uint slot) {
    return unpack3(AT(args.channels, channel * args.slots + slot).vector);
}

FN uint channel_word(FrameArgs args, uint channel, uint slot) {
    return AT(args.channels, channel * args.slots + slot).word;
}

FN uint pack_share(float share) { return to_uint(saturate(share) * 32768.0f + 0.5f); }
FN float unpack_share(uint bits) { return to_float(to_int(bits & 0xffffu)) * (1.0f / 32768.0f); }

FN void write_layers_of(FrameArgs args, uint slot, BsdfLayers layers) {
    write_channel(args, CHANNEL_TANGENT, slot, vec3(layers.extra_alpha, layers.sheen_alpha, 0.0f),
                  layers.extra_alpha > 0.0f ? pack_direction(layers.tangent) : 0u);
    write_channel(args, CHANNEL_CLEARCOAT_NORMAL, slot, layers.clearcoat_normal, float_bits(layers.clearcoat_alpha));
    write_channel(args, CHANNEL_CLEARCOAT, slot, layers.clearcoat_albedo, float_bits(layers.clearcoat_scale));
    write_channel(args, CHANNEL_SHEEN, slot, layers.sheen_albedo, float_bits(layers.sheen_scale));
}

FN BsdfLayers read_layers_of(FrameArgs args, uint slot) {
    vec3 alphas = channel_vector(args, CHANNEL_TANGENT, slot);
    BsdfLayers layers = {unpack_direction(channel_word(args, CHANNEL_TANGENT, slot)),
                         alphas[0],
                         channel_vector(args, CHANNEL_CLEARCOAT_NORMAL, slot),
                         channel_vector(args, CHANNEL_CLEARCOAT, slot),
                         bits_float(channel_word(args, CHANNEL_CLEARCOAT, slot)),
                         bits_float(channel_word(args, CHANNEL_CLEARCOAT_NORMAL, slot)),
                         channel_vector(args, CHANNEL_SHEEN, slot),
                         bits_float(channel_word(args, CHANNEL_SHEEN, slot)),
                         alphas[1],
                         splat3(0.0f)};
    return layers;
}

// Returns its bits of `links`. `wo` is kept only if it is `refracted`, and so not the camera ray's.
HOT_FN uint write_gbuffer(FrameArgs args, uint slot, GBufferSample point, vec3 wo, bool refracted) {
    Bsdf bsdf = point.bsdf;
    uint lobes = bsdf_lobes(bsdf);
    bool layered = WITH_LAYERS && (has(lobes, LOBE_CLEARCOAT | LOBE_SHEEN) || bsdf.layers.extra_alpha > 0.0f);
    write_channel(args, CHANNEL_POSITION, slot, point.sp.origin, point.sp.instance);
    write_channel(args, CHANNEL_GEOMETRIC_NORMAL, slot, point.sp.geometric_normal, float_bits(point.terminator_offset));
    write_channel(args, CHANNEL_NORMAL, slot, point.sp.normal, refracted ? pack_direction(wo) : 0u);
    write_channel(args, CHANNEL_DIFFUSE, slot, bsdf.diffuse_albedo, point.baked.bake);
    write_channel(args, CHANNEL_SPECULAR_ALBEDO, slot, bsdf.specular_albedo,
                  pack_share(point.occlusion) | pack_share(point.traced_share) << 16);
    if (has(lobes, LOBE_SPECULAR)) {
        write_channel(args, CHANNEL_F0, slot, bsdf.f0, float_bits(bsdf.ior));
        write_channel(args, CHANNEL_F90, slot, bsdf.f90, float_bits(bsdf.alpha));
    }
    if (layered) write_layers_of(args, slot, bsdf.layers);
    return (point.baked.known ? GBUFFER_BAKED : 0u) | (has(lobes, LOBE_SPECULAR) ? GBUFFER_GLOSSY : 0u) |
           (layered ? GBUFFER_LAYERED : 0u) | (refracted ? GBUFFER_REFRACTED : 0u) |
           (point.far_side ? GBUFFER_FAR_SIDE : 0u);
}

FN void list_for_paths(FrameArgs args, uint index, uint kinds) {
    for (uint list = 0u; list < PATH_LISTS; list++) { // A GPU merges its lanes' atomics only if they have one address.
        if (kinds >> list != 1u) continue;
        uint entry = atomic_add(AT(args.counts, FIRST_PATH_COUNT + list), 1u);
        PATH_LIST(args, list, entry) = index;
    }
}

// The sample at a place in all those lists, of which the dearest comes first.
FN uint listed_for_paths(FrameArgs args, uint entry) {
    uint list = PATH_LISTS - 1u;
    for (; list > 0u && entry >= AT(args.counts, FIRST_PATH_COUNT + list); list--)
        entry -= AT(args.counts, FIRST_PATH_COUNT + list);
    return PATH_LIST(args, list, entry);
}

FN uint next_slot(FrameArgs args, uint slot) {
    uint next = AT(args.links, slot) >> LINK_SHIFT;
    return next == 0u ? NONE : next;
}

// The first slot from `slot` on, along its chain, that needs a kind of light; or NONE.
FN uint first_needing(FrameArgs args, uint slot, uint kind) {
    while (slot != NONE && !has(AT(args.links, slot), 1u << kind)) slot = next_slot(args, slot);
    return slot;
}

HOT_FN GBufferSample read_gbuffer(FrameArgs args, uint slot) {
    ShadingPoint sp = {channel_vector(args, CHANNEL_POSITION, slot),
                       channel_vector(args, CHANNEL_GEOMETRIC_NORMAL, slot), channel_vector(args, CHANNEL_NORMAL, slot),
                       channel_word(args, CHANNEL_POSITION, slot)};
    Bsdf bsdf = diffuse_bsdf(sp, channel_vector(args, CHANNEL_DIFFUSE, slot));
    bsdf.specular_albedo = channel_vector(args, CHANNEL_SPECULAR_ALBEDO, slot);
    uint shares = channel_word(args, CHANNEL_SPECULAR_ALBEDO, slot);
    if (has(AT(args.links, slot), GBUFFER_GLOSSY)) {
        bsdf.f0 = channel_vector(args, CHANNEL_F0, slot);
        bsdf.ior = bits_float(channel_word(args, CHANNEL_F0, slot));
        bsdf.f90 = channel_vector(args, CHANNEL_F90, slot);
        bsdf.alpha = bits_float(channel_word(args, CHANNEL_F90, slot));
    }
    if (WITH_LAYERS && has(AT(args.links, slot), GBUFFER_LAYERED)) bsdf.layers = read_layers_of(args, slot);
    BakedLight baked = {has(AT(args.links, slot), GBUFFER_BAKED), splat3(0.0f),
                        channel_word(args, CHANNEL_DIFFUSE, slot)};
    GBufferSample point = {sp,
                           bsdf,
                           baked,
                           unpack_share(shares >> 16),
                           bits_float(channel_word(args, CHANNEL_GEOMETRIC_NORMAL, slot)),
                           unpack_share(shares),
                           WITH_REFRACTION && has(AT(args.links, slot), GBUFFER_FAR_SIDE)};
    return point;
}

FN void add_to_channel(FrameArgs args, uint channel, uint index, vec3 nits) {
    AT(args.channels, channel * args.slots + index).vector = pack3(channel_vector(args, channel, index) + nits);
}

// The direction in which light leaves a slot for the camera, and its pixel's sampler.
STRUCT(ViewRay) {
    vec3 wo;
    Sampler rng;
};

FN ViewRay view_ray_of(FrameArgs args, uint index, uint slot) {
    View view = AT(args.view, 0);
    uint pixel_coverage = channel_word(args, CHANNEL_INDIRECT, index);
    Sampler rng = pixel_sampler(view, pixel_coverage >> 4, args.sample_index);
    ViewRay view_ray = {-camera_ray(view, pixel_coverage >> 4, pixel_coverage, rng).direction, rng};
    if (WITH_REFRACTION && has(AT(args.links, slot), GBUFFER_REFRACTED))
        view_ray.wo = unpack_direction(channel_word(args, CHANNEL_NORMAL, slot));
    return view_ray;
}

#endif
