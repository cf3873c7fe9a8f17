// A point that is looked at, as eval_materials hands it to the kernels that add its light.
//
// A GPU runs one large kernel far worse than its parts, so each kind of light has its own. A sight's first point has
// the slot of its invocation, and those behind veils are chained to it. One invocation follows the whole chain, so
// sums have a fixed order wherever the slots fall.
#ifndef SHADERS_FRAME_GBUFFER_H
#define SHADERS_FRAME_GBUFFER_H

#include "shaders/frame/camera.h"
#include "shaders/light/light_sampling.h"
#include "shaders/light/lightmap.h"
#include "shaders/material/bsdf.h"

// A slot's word of `links` has a bit for each kind of light that it wants,
#define WANTS_DIRECT 0u
#define WANTS_PROBES 1u
#define WANTS_PATHS 2u
#define LIGHT_KINDS 3u
// then these,
#define GBUFFER_BAKED 8u
#define GBUFFER_GLOSSY 16u
// and from this bit up, the next slot of its chain, or 0.
#define LINK_SHIFT 8

// In `counts`: the slots that chains have asked for; and by kind of light, a count that is 0 if no slot wants it.
// That of paths is the length of a list of the sights that do, which follows the slots' words in `links`. Such sights
// are often few and scattered, and would leave most of a GPU's lanes idle.
#define COUNT_OF_CHAINED 0u
#define FIRST_WANTED_COUNT COVERAGE_POINTS

#define NO_PLACE 0u // A sight has at least one coverage point.

// Its colours are times all that its light is multiplied by on the way to the camera.
STRUCT(GBufferSample) {
    ShadingPoint sp;
    float terminator_offset;
    Bsdf bsdf;
    BakedLight baked; // Without its light.
};

// Each plane of `args.planes` has four words for each slot.
#define CHANNEL_POSITION 0u
#define CHANNEL_GEOMETRIC_NORMAL 1u
#define CHANNEL_NORMAL 2u
#define CHANNEL_DIFFUSE 3u
#define CHANNEL_SPECULAR_ALBEDO 4u
#define CHANNEL_F0 5u // This and the next are only for what is glossy.
#define CHANNEL_ENERGY_COMPENSATION 6u
// The rest are for each sight.
#define CHANNEL_RADIANCE 7u // All light but that of paths, and its alpha.
#define CHANNEL_INDIRECT 8u // The light of paths, and its place.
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
    write_channel(args, CHANNEL_DIFFUSE, slot, bsdf.diffuse, point.baked.bake);
    write_channel(args, CHANNEL_SPECULAR_ALBEDO, slot, bsdf.reflected, float_bits(bsdf.occlusion));
    if (bsdf.f90 > 0.0f) {
        write_channel(args, CHANNEL_F0, slot, bsdf.reflectance, float_bits(bsdf.f90));
        write_channel(args, CHANNEL_ENERGY_COMPENSATION, slot, bsdf.energy_compensation, float_bits(bsdf.alpha));
    }
    return (point.baked.known ? GBUFFER_BAKED : 0u) | (bsdf.f90 > 0.0f ? GBUFFER_GLOSSY : 0u);
}

FN uint next_slot(FrameArgs args, uint slot) {
    uint next = AT(args.links, slot) >> LINK_SHIFT;
    return next == 0u ? NONE : next;
}

// The first slot from `slot` on, along its chain, that wants a kind of light; or NONE.
FN uint first_wanting(FrameArgs args, uint slot, uint kind) {
    while (slot != NONE && !has(AT(args.links, slot), 1u << kind)) slot = next_slot(args, slot);
    return slot;
}

HOT_FN GBufferSample read_gbuffer(FrameArgs args, uint slot) {
    ShadingPoint sp = {channel_vector(args, CHANNEL_POSITION, slot),
                       channel_vector(args, CHANNEL_GEOMETRIC_NORMAL, slot), channel_vector(args, CHANNEL_NORMAL, slot),
                       channel_word(args, CHANNEL_POSITION, slot)};
    Bsdf bsdf = diffuse_bsdf(sp.normal, channel_vector(args, CHANNEL_DIFFUSE, slot));
    bsdf.reflected = channel_vector(args, CHANNEL_SPECULAR_ALBEDO, slot);
    bsdf.occlusion = bits_float(channel_word(args, CHANNEL_SPECULAR_ALBEDO, slot));
    if (has(AT(args.links, slot), GBUFFER_GLOSSY)) {
        bsdf.reflectance = channel_vector(args, CHANNEL_F0, slot);
        bsdf.f90 = bits_float(channel_word(args, CHANNEL_F0, slot));
        bsdf.energy_compensation = channel_vector(args, CHANNEL_ENERGY_COMPENSATION, slot);
        bsdf.alpha = bits_float(channel_word(args, CHANNEL_ENERGY_COMPENSATION, slot));
    }
    BakedLight baked = {has(AT(args.links, slot), GBUFFER_BAKED), splat3(0.0f),
                        channel_word(args, CHANNEL_DIFFUSE, slot)};
    GBufferSample point = {sp, bits_float(channel_word(args, CHANNEL_GEOMETRIC_NORMAL, slot)), bsdf, baked};
    return point;
}

FN void add_to_channel(FrameArgs args, uint channel, uint index, vec3 nits) {
    AT(args.channels, channel * args.slots + index).vector = pack3(channel_vector(args, channel, index) + nits);
}

// How a sight is looked along.
STRUCT(ViewRay) {
    vec3 to_viewer;
    Sampler rng;
};

FN ViewRay view_ray_of(FrameArgs args, uint index) {
    View view = AT(args.view, 0);
    uint place = channel_word(args, CHANNEL_INDIRECT, index);
    Sampler rng = pixel_sampler(view, place >> 4, args.sample_index);
    ViewRay view_ray = {-camera_ray(view, place >> 4, place, rng).direction, rng};
    return view_ray;
}

// Its pixel has no other sample, so a steady guess is better than a noisy truth.
FN bool is_single_sample(View view) { return view.samples == 1u; }

#define BLURRED_ALPHA 0.25f // From this roughness squared, a hurried point reflects its own baked light.

FN bool is_blurred(View view, GBufferSample point) {
    return is_single_sample(view) && point.baked.known && point.bsdf.alpha >= BLURRED_ALPHA;
}

// What the point sends on of its baked light.
FN vec3 baked_response(View view, GBufferSample point) {
    Bsdf bsdf = point.bsdf;
    return (is_blurred(view, point) ? bsdf.diffuse + bsdf.reflected : bsdf.diffuse) * bsdf.occlusion;
}

#endif
