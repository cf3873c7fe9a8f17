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
#define GBUFFER_LIGHTMAPPED 16u
#define GBUFFER_GLOSSY 32u
#define GBUFFER_LAYERED 64u
#define GBUFFER_REFRACTED 128u
#define GBUFFER_FAR_SIDE 256u
#define GBUFFER_ONE_PATH 512u
// and from this bit up, the next slot of its chain, or 0.
#define LINK_SHIFT 10
#define MOST_SLOTS (1u << (32 - LINK_SHIFT))

// In `counts`: the slots that chains have asked for; the entries of layer 1; for direct light and for probes, a flag
// that some slot needs it; and the lengths of the lists of path_lists.h.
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
    bool one_path; // Its rough lobes share the diffuse lobe's path.
};

// Each channel has four words for each slot. A frame has only as many of them as it needs.
#define CHANNEL_POSITION 0u // And the instance.
#define CHANNEL_NORMALS 1u  // Both, the terminator's offset, and `wo` where glass has bent that.
#define CHANNEL_ALBEDOS 2u  // Of the diffuse and specular lobes, and the two shares.
#define CHANNEL_FRESNEL 3u  // And the roughness. It is written only where there is a specular lobe.
// These are for each visibility sample, not each surface. The light of paths is over its albedo if it is to be
// denoised.
#define CHANNEL_RADIANCE 4u          // All light but that of the channels below, and its alpha.
#define CHANNEL_INDIRECT 5u          // The light of diffuse paths, and the sample's `pixel_coverage`.
#define CHANNEL_SPECULAR_INDIRECT 6u // That of glossy ones.
#define CHANNEL_DIRECT 7u            // These two are for noisy_light.h,
#define CHANNEL_SHADOWS 8u
#define CHANNEL_SHADOWED CHANNEL_DIRECT // or else these three for spatial_reuse.h.
#define CHANNEL_UNSHADOWED CHANNEL_SHADOWS
#define CHANNEL_RATIO_SCALE 9u
// These are for each surface again, and are there only in a scene with layers.
#define CHANNEL_TANGENT 10u
#define CHANNEL_CLEARCOAT_NORMAL 11u
#define CHANNEL_CLEARCOAT 12u
#define CHANNEL_SHEEN 13u
#define CHANNELS 14u

#define CHANNEL(args, channel, slot) AT((args).channels, (channel) * (args).slots + (slot))

FN void write_words(FrameArgs args, uint channel, uint slot, uint x, uint y, uint z, uint word) {
    ChannelTexel texel = {x, y, z, word};
    CHANNEL(args, channel, slot) = texel;
}

// Most channels are a vector and a word.
FN void write_channel(FrameArgs args, uint channel, uint slot, vec3 vector, uint word) {
    write_words(args, channel, slot, float_bits(vector[0]), float_bits(vector[1]), float_bits(vector[2]), word);
}

FN vec3 channel_vector(FrameArgs args, uint channel, uint slot) {
    ChannelTexel texel = CHANNEL(args, channel, slot);
    return vec3(bits_float(texel.x), bits_float(texel.y), bits_float(texel.z));
}

FN uint channel_word(FrameArgs args, uint channel, uint slot) { return CHANNEL(args, channel, slot).word; }

FN void write_albedos(FrameArgs args, uint channel, uint slot, vec3 first, vec3 second, uint word) {
    AlbedoPair pair = pack_albedos(first, second);
    write_words(args, channel, slot, pair.first, pair.second, pair.blues, word);
}

FN AlbedoPair albedos_in(ChannelTexel texel) {
    AlbedoPair pair = {texel.x, texel.y, texel.z};
    return pair;
}

FN vec3 geometric_normal_at(FrameArgs args, uint slot) {
    return unpack_direction(CHANNEL(args, CHANNEL_NORMALS, slot).x);
}
FN vec3 shading_normal_at(FrameArgs args, uint slot) {
    return unpack_direction(CHANNEL(args, CHANNEL_NORMALS, slot).y);
}

// A float below 16 in 16 bits. It is rounded down, so the smoothest lobe stays so, and 0 stays 0.
#define LEAST_FACTOR_BITS (115u << 23)
FN uint pack_factor(float value) {
    return minu((maxu(float_bits(value), LEAST_FACTOR_BITS) - LEAST_FACTOR_BITS) >> 11, 0xffffu);
}
FN float unpack_factor(uint bits) {
    return (bits & 0xffffu) == 0u ? 0.0f : bits_float(((bits & 0xffffu) << 11) + LEAST_FACTOR_BITS);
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
    write_words(args, CHANNEL_NORMALS, slot, pack_direction(point.sp.geometric_normal), pack_direction(point.sp.normal),
                float_bits(point.terminator_offset), refracted ? pack_direction(wo) : 0u);
    write_albedos(args, CHANNEL_ALBEDOS, slot, bsdf.diffuse_albedo, bsdf.specular_albedo,
                  pack_share(point.occlusion) | pack_share(point.traced_share) << 16);
    if (has(lobes, LOBE_SPECULAR))
        write_albedos(args, CHANNEL_FRESNEL, slot, bsdf.f0, bsdf.f90,
                      pack_factor(bsdf.ior) | pack_factor(bsdf.alpha) << 16);
    if (layered) write_layers_of(args, slot, bsdf.layers);
    return (point.baked.known ? GBUFFER_BAKED : 0u) | (point.baked.bake != NONE ? GBUFFER_LIGHTMAPPED : 0u) |
           (has(lobes, LOBE_SPECULAR) ? GBUFFER_GLOSSY : 0u) | (layered ? GBUFFER_LAYERED : 0u) |
           (refracted ? GBUFFER_REFRACTED : 0u) | (point.far_side ? GBUFFER_FAR_SIDE : 0u) |
           (point.one_path ? GBUFFER_ONE_PATH : 0u);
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
    uint flags = AT(args.links, slot);
    ChannelTexel normals = CHANNEL(args, CHANNEL_NORMALS, slot), albedos = CHANNEL(args, CHANNEL_ALBEDOS, slot);
    ShadingPoint sp = {channel_vector(args, CHANNEL_POSITION, slot), unpack_direction(normals.x),
                       unpack_direction(normals.y), channel_word(args, CHANNEL_POSITION, slot)};
    Bsdf bsdf = diffuse_bsdf(sp, first_albedo(albedos_in(albedos)));
    if (has(flags, GBUFFER_GLOSSY)) {
        ChannelTexel fresnel = CHANNEL(args, CHANNEL_FRESNEL, slot);
        bsdf.specular_albedo = second_albedo(albedos_in(albedos));
        bsdf.f0 = first_albedo(albedos_in(fresnel));
        bsdf.f90 = second_albedo(albedos_in(fresnel));
        bsdf.ior = unpack_factor(fresnel.word);
        bsdf.alpha = unpack_factor(fresnel.word >> 16);
    }
    if (WITH_LAYERS && has(flags, GBUFFER_LAYERED)) bsdf.layers = read_layers_of(args, slot);
    BakedLight baked = {has(flags, GBUFFER_BAKED), splat3(0.0f), NONE};
    if (WITH_BAKED_LIGHT && has(flags, GBUFFER_LIGHTMAPPED)) baked.bake = INSTANCE(args.scene, sp.instance).bake;
    GBufferSample point = {sp,
                           bsdf,
                           baked,
                           unpack_share(albedos.word >> 16),
                           bits_float(normals.z),
                           unpack_share(albedos.word),
                           has(flags, GBUFFER_FAR_SIDE) && WITH_REFRACTION,
                           has(flags, GBUFFER_ONE_PATH)};
    return point;
}

FN void add_to_channel(FrameArgs args, uint channel, uint index, vec3 nits) {
    vec3 sum = channel_vector(args, channel, index) + nits;
    CHANNEL(args, channel, index).x = float_bits(sum[0]);
    CHANNEL(args, channel, index).y = float_bits(sum[1]);
    CHANNEL(args, channel, index).z = float_bits(sum[2]);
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
        view_ray.wo = unpack_direction(channel_word(args, CHANNEL_NORMALS, slot));
    return view_ray;
}

#endif
