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
#define LIGHT_KINDS 3u
// then these,
#define GBUFFER_BAKED 8u
#define GBUFFER_GLOSSY 16u
// and from this bit up, the next slot of its chain, or 0.
#define LINK_SHIFT 8

// In `counts`: the slots that chains have asked for; and by kind of light, a count that is 0 if no slot needs it. The
// count for paths is the length of a compacted list of the samples that need them, which follows the slots' words in
// `links`. Such samples are often few and scattered, and would leave most of a GPU's lanes idle.
#define COUNT_OF_CHAINED 0u
#define FIRST_NEEDED_COUNT COVERAGE_POINTS

#define NO_PIXEL 0u // As a `pixel_coverage`. A real one has at least one coverage point.

// Its BSDF is already multiplied by the transmittance to the camera.
STRUCT(GBufferSample) {
    ShadingPoint sp;
    float terminator_offset;
    Bsdf bsdf;
    float occlusion;  // Ambient occlusion, which dims baked light and paths.
    BakedLight baked; // Without its light.
};

// Each channel has four words for each slot.
#define CHANNEL_POSITION 0u
#define CHANNEL_GEOMETRIC_NORMAL 1u
#define CHANNEL_NORMAL 2u
#define CHANNEL_DIFFUSE 3u
#define CHANNEL_SPECULAR_ALBEDO 4u
#define CHANNEL_F0 5u // This and the next are written only where there is a specular lobe.
#define CHANNEL_ENERGY_COMPENSATION 6u
// The rest are for each visibility sample, not each surface.
#define CHANNEL_RADIANCE 7u // All light but that of paths, and its alpha.
#define CHANNEL_INDIRECT 8u // The light of paths, and the sample's `pixel_coverage`.
#define CHANNEL_SHADOWED 9u // These three are there only for spatial_reuse.h.
#define CHANNEL_UNSHADOWED 10u
#define CHANNEL_RATIO_SCALE 11u
#define CHANNELS 12u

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

// Returns its bits of `links`.
FN uint write_gbuffer(FrameArgs args, uint slot, GBufferSample point) {
    Bsdf bsdf = point.bsdf;
    write_channel(args, CHANNEL_POSITION, slot, point.sp.origin, point.sp.instance);
    write_channel(args, CHANNEL_GEOMETRIC_NORMAL, slot, point.sp.geometric_normal, float_bits(point.terminator_offset));
    write_channel(args, CHANNEL_NORMAL, slot, point.sp.normal, 0u);
    write_channel(args, CHANNEL_DIFFUSE, slot, bsdf.diffuse_albedo, point.baked.bake);
    write_channel(args, CHANNEL_SPECULAR_ALBEDO, slot, bsdf.specular_albedo, float_bits(point.occlusion));
    if (bsdf.f90 > 0.0f) {
        write_channel(args, CHANNEL_F0, slot, bsdf.f0, float_bits(bsdf.f90));
        write_channel(args, CHANNEL_ENERGY_COMPENSATION, slot, bsdf.energy_compensation, float_bits(bsdf.alpha));
    }
    return (point.baked.known ? GBUFFER_BAKED : 0u) | (bsdf.f90 > 0.0f ? GBUFFER_GLOSSY : 0u);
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
    float occlusion = bits_float(channel_word(args, CHANNEL_SPECULAR_ALBEDO, slot));
    if (has(AT(args.links, slot), GBUFFER_GLOSSY)) {
        bsdf.f0 = channel_vector(args, CHANNEL_F0, slot);
        bsdf.f90 = bits_float(channel_word(args, CHANNEL_F0, slot));
        bsdf.energy_compensation = channel_vector(args, CHANNEL_ENERGY_COMPENSATION, slot);
        bsdf.alpha = bits_float(channel_word(args, CHANNEL_ENERGY_COMPENSATION, slot));
    }
    BakedLight baked = {has(AT(args.links, slot), GBUFFER_BAKED), splat3(0.0f),
                        channel_word(args, CHANNEL_DIFFUSE, slot)};
    GBufferSample point = {sp, bits_float(channel_word(args, CHANNEL_GEOMETRIC_NORMAL, slot)), bsdf, occlusion, baked};
    return point;
}

FN void add_to_channel(FrameArgs args, uint channel, uint index, vec3 nits) {
    AT(args.channels, channel * args.slots + index).vector = pack3(channel_vector(args, channel, index) + nits);
}

// The direction from a visibility sample to the camera, and its pixel's sampler.
STRUCT(ViewRay) {
    vec3 wo;
    Sampler rng;
};

FN ViewRay view_ray_of(FrameArgs args, uint index) {
    View view = AT(args.view, 0);
    uint pixel_coverage = channel_word(args, CHANNEL_INDIRECT, index);
    Sampler rng = pixel_sampler(view, pixel_coverage >> 4, args.sample_index);
    ViewRay view_ray = {-camera_ray(view, pixel_coverage >> 4, pixel_coverage, rng).direction, rng};
    return view_ray;
}

// With one sample a pixel, a biased estimate with little noise looks better than an unbiased one.
FN bool is_single_sample(View view) { return view.samples == 1u; }

#define ROUGH_ALPHA 0.25f

// Whether the specular lobe is so rough that it takes the point's own baked irradiance in place of a ray.
FN bool reflects_baked_light(View view, GBufferSample point) {
    return is_single_sample(view) && point.baked.known && point.bsdf.alpha >= ROUGH_ALPHA;
}

// The albedo by which the point reflects its baked light.
FN vec3 baked_albedo(View view, GBufferSample point) {
    Bsdf bsdf = point.bsdf;
    return (reflects_baked_light(view, point) ? bsdf.diffuse_albedo + bsdf.specular_albedo : bsdf.diffuse_albedo) *
           point.occlusion;
}

#endif
