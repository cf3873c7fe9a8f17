// How a denoised frame sorts each visibility sample's noisy light into the signals of layout/signals.h.
#ifndef SHADERS_FRAME_NOISY_LIGHT_H
#define SHADERS_FRAME_NOISY_LIGHT_H

#include "shaders/frame/path_reuse.h"

#define WIDEST_BLUR 64.0f     // In pixels.
#define MIRROR_BLUR 2.0f      // For a sharp reflection of light that is noisy itself.
#define HAS_NOISE 0x80000000u // With a distance's bits, in the word of CHANNEL_SPECULAR_INDIRECT.

// A signal is divided by its albedo, and its neighbours need the light in the channels where that is black too.
FN vec3 never_black(FrameArgs args, vec3 albedo) {
    return is_denoising(args) ? albedo + 1e-5f * largest(albedo) : albedo;
}

FN vec3 demodulated(FrameArgs args, vec3 nits, vec3 albedo) {
    return nits / max3(never_black(args, albedo), splat3(1e-30f));
}

// What add_direct_light leaves, in nits: CHANNEL_DIRECT has its diffuse and specular light, and CHANNEL_SHADOWS its
// shadowed and unshadowed light.
FN void write_lights(FrameArgs args, uint channel, uint index, vec3 first, vec3 second) {
    ShortFloats a = pack_short_floats(first), b = pack_short_floats(second);
    write_words(args, channel, index, a.red_blue, a.green_blue, b.red_blue, b.green_blue);
}

FN vec3 read_light(FrameArgs args, uint channel, uint index, bool is_second) {
    ChannelTexel texel = CHANNEL(args, channel, index);
    ShortFloats bits = {is_second ? texel.z : texel.x, is_second ? texel.word : texel.y};
    return unpack_short_floats(bits);
}

// One signal of a visibility sample, over all the surfaces of its chain.
STRUCT(NoisyLight) {
    vec3 nits, albedo;
    uint slot; // That with the most albedo, or NONE.
    float most_albedo, alpha;
};

FN NoisyLight noisy_light_add(NoisyLight sum, uint slot, vec3 albedo, float alpha) {
    NoisyLight with_slot = {sum.nits, sum.albedo + albedo, slot, luminance(albedo), alpha};
    sum.albedo += albedo;
    return with_slot.most_albedo > sum.most_albedo ? with_slot : sum;
}

HOT_FN NoisyLight noisy_light_of(FrameArgs args, View view, uint index, uint signal) {
    NoisyLight sum = {splat3(0.0f), splat3(0.0f), NONE, 0.0f, 1.0f};
    bool has_direct = first_needing(args, index, NEEDS_DIRECT) != NONE;
    if (signal == SIGNAL_SHADOWS) {
        if (!has_direct) return sum;
        sum.nits = read_light(args, CHANNEL_SHADOWS, index, false);
        return noisy_light_add(sum, SHADOWED_SLOT(args, index), read_light(args, CHANNEL_SHADOWS, index, true), 1.0f);
    }
    for (uint slot = index; (slot = first_needing(args, slot, NEEDS_PATHS)) != NONE; slot = next_slot(args, slot)) {
        GBufferSample point = read_gbuffer(args, slot);
        TracedLobes traced = traced_lobes(view, point);
        if (signal == SIGNAL_DIFFUSE) sum = noisy_light_add(sum, slot, traced.diffuse_albedo, 1.0f);
        for (uint lobes = signal == SIGNAL_SPECULAR ? traced.lobes & GLOSSY_LOBES : 0u; lobes != 0u;
             lobes &= lobes - 1u) {
            uint lobe = first_lobe(lobes);
            sum = noisy_light_add(sum, slot, lobe_albedo(point.bsdf, lobe) * glossy_share(point, traced, lobe),
                                  lobe == LOBE_SHEEN ? 1.0f : lobe_alpha(point.bsdf, lobe));
        }
    }
    if (sum.slot == NONE) return sum;
    sum.nits = never_black(args, sum.albedo) *
               (signal == SIGNAL_DIFFUSE
                    ? channel_vector(args, CHANNEL_INDIRECT, path_source(args, index, LOBE_DIFFUSE))
                    : channel_vector(args, CHANNEL_SPECULAR_INDIRECT, path_source(args, index, GLOSSY_LOBES)));
    if (has_direct) sum.nits += read_light(args, CHANNEL_DIRECT, index, signal == SIGNAL_SPECULAR);
    return sum;
}

// The rougher a lobe, the more its image moves with the surface, and the wider it may be blurred.
FN uint spread_of_reflection(View view, float alpha, uint word) {
    float pixels_a_radian = view.orthographic != 0u ? to_float(view.height) : 1.0f / view.pixel_size;
    float distance = bits_float(word & ~HAS_NOISE) * square(saturate(1.0f - alpha / ROUGH_ALPHA));
    bool has_noise = has(word, HAS_NOISE) || alpha > MIN_ALPHA;
    float blur_radius = alpha < MIRROR_ALPHA ? (has_noise ? MIRROR_BLUR : 0.0f)
                                             : clampf(0.5f * alpha * pixels_a_radian, MIRROR_BLUR, WIDEST_BLUR);
    return pack_spread(view.asked_samples == 1u ? distance : 0.0f, blur_radius);
}

FN bool lies_on(FrameArgs args, uint slot, PixelSurface surface, uint geometric_normal) {
    vec3 position = channel_vector(args, CHANNEL_POSITION, slot), normal = unpack_normal(geometric_normal);
    return dot(geometric_normal_at(args, slot), normal) > 0.7f &&
           fabsf(dot(position - unpack3(surface.position), normal)) <= pixel_width_at(args.view, 0u, position);
}

// Adds a further sample to a pixel's, weighted by its albedo. Their product stays the sum of their nits.
FN SignalSample with_next_sample(FrameArgs args, SignalSample sum, SignalSample next) {
    vec3 earlier = unpack_color(sum.albedo), albedo = unpack_color(next.albedo), light = unpack_color(sum.light);
    vec3 shares =
        never_black(args, albedo) / max3(never_black(args, earlier) + never_black(args, albedo), splat3(1e-30f));
    vec3 step = unpack_color(next.light) - light;
    float share = luminance(shares);
    sum.light = pack_color(light + step * shares);
    sum.albedo = pack_color(earlier + albedo);
    sum.spread_and_blur =
        pack_spread((1.0f - share) * (spread_of(sum.spread_and_blur) + share * square(luminance(step))),
                    maxf(blur_radius_of(sum.spread_and_blur), blur_radius_of(next.spread_and_blur)));
    return sum;
}

// `weight` is the visibility sample's in its pixel's radiance. Returns any nits that it leaves to the caller.
HOT_FN vec3 write_signal(FrameArgs args, View view, uint index, uint signal, float weight) {
    uint pixel = channel_word(args, CHANNEL_INDIRECT, index) >> 4;
    SignalSamples samples = AT(args.signals, 0).of[signal].samples;
    PixelSurfaces surfaces = AT(args.signals, 0).of[signal].surfaces, edges = AT(args.signals, 0).edge_surfaces;
    bool is_first = args.layer == 0u && (view.asked_samples == 1u || args.sample_index == 0u);
    if (is_first) AT(surfaces, pixel).normal = NO_SURFACE;
    NoisyLight noisy = noisy_light_of(args, view, index, signal);
    if (noisy.slot == NONE) return splat3(0.0f);
    PixelSurface surface = {pack3(channel_vector(args, CHANNEL_POSITION, noisy.slot)),
                            pack_normal(shading_normal_at(args, noisy.slot))};
    bool has_earlier = AT(surfaces, pixel).normal != NO_SURFACE;
    if (has_earlier &&
        (args.layer != 0u || !lies_on(args, noisy.slot, AT(surfaces, pixel), AT(samples, pixel).geometric_normal))) {
        if (view.asked_samples >= MANY_SAMPLES) return noisy.nits; // Their own light is better than a neighbour's.
        AT(samples, pixel).edge_albedo = pack_rgbe(unpack_rgbe(AT(samples, pixel).edge_albedo) + noisy.albedo * weight);
        AT(edges, pixel) = surface;
        return splat3(0.0f);
    }
    SignalSample sampled = {pack_color(demodulated(args, noisy.nits, noisy.albedo)), pack_color(noisy.albedo * weight),
                            0u, pack_normal(geometric_normal_at(args, noisy.slot)), pack_spread(0.0f, WIDEST_BLUR)};
    if (signal == SIGNAL_SPECULAR)
        sampled.spread_and_blur = spread_of_reflection(
            view, noisy.alpha, channel_word(args, CHANNEL_SPECULAR_INDIRECT, path_source(args, index, GLOSSY_LOBES)));
    if (has_earlier)
        sampled = with_next_sample(args, AT(samples, pixel), sampled);
    else
        AT(surfaces, pixel) = surface;
    AT(samples, pixel) = sampled;
    Uints present = AT(args.signals, 0).present;
    raise_flag(AT(present, signal));
    return splat3(0.0f);
}

#endif
