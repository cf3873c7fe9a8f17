// What a frame hands to its denoiser. A signal is one kind of noisy light, divided by the albedo that reflects it, so
// that filters leave textures alone.
#ifndef SHADERS_LAYOUT_SIGNALS_H
#define SHADERS_LAYOUT_SIGNALS_H

#include "shaders/layout/radiance_cache.h"

#define SIGNAL_SHADOWS 0u  // Soft or many analytic lights, on the diffuse lobe. Also divided by their unshadowed light.
#define SIGNAL_DIFFUSE 1u  // All other light on that lobe: bounces, emitters and the environment.
#define SIGNAL_SPECULAR 2u // The same on glossy lobes.
#define SIGNALS 3u

#define BRIGHTEST_SIGNAL 1e17f // The square of a tile's sum stays finite.

#define MANY_SAMPLES 16u // With as many in one frame, a pixel knows its variance from them alone.

// RGBE, with mantissas of 16 bits.
STRUCT(PackedColor) { uint red_green, blue_exponent; };

FN PackedColor pack_color(vec3 color) {
    color = min3(max3(color, splat3(0.0f)), splat3(BRIGHTEST_SIGNAL));
    uint exponent = maxu(float_bits(largest(color) * 1.0001f) >> 23, 16u);
    vec3 mantissas = color * bits_float((269u - exponent) << 23) + 0.5f;
    PackedColor bits = {to_uint(mantissas[0]) | to_uint(mantissas[1]) << 16, to_uint(mantissas[2]) | exponent << 16};
    return bits;
}

FN vec3 unpack_color(PackedColor bits) {
    ivec3 mantissas =
        ivec3(to_int(bits.red_green & 0xffffu), to_int(bits.red_green >> 16), to_int(bits.blue_exponent & 0xffffu));
    return to_floats(mantissas) * bits_float((maxu(bits.blue_exponent >> 16, 15u) - 15u) << 23);
}

#define NO_SURFACE 0u

// The surface at which a pixel has a signal.
STRUCT(PixelSurface) {
    Float3 position;
    uint normal; // From pack_normal(), or NO_SURFACE.
};
DEVICE_ARRAY(PixelSurfaces, PixelSurface, 16)

// Ten bits an axis. Filters read many, and this unpacks with no square root.
FN uint pack_normal(vec3 normal) {
    vec3 steps = normal * 511.0f + 512.5f;
    return to_uint(steps[0]) | to_uint(steps[1]) << 10 | to_uint(steps[2]) << 20;
}

FN vec3 unpack_normal(uint bits) {
    return to_floats(ivec3(to_int(bits & 1023u), to_int(bits >> 10 & 1023u), to_int(bits >> 20)) - 512) *
           (1.0f / 511.0f);
}

// The first of a pixel's visibility samples that needs a signal traces it. Any other takes it, once it is filtered,
// from the neighbours that lie on its own surface. So an edge costs no more paths, and stays smooth.
STRUCT(SignalSample) {
    PackedColor light;
    PackedColor albedo, edge_albedo; // From the signal to the pixel's nits: of that first sample, and of the others.
    uint geometric_normal;
    float reflected_distance; // Of SIGNAL_SPECULAR: how far behind the surface its image lies.
    float blur_radius;        // How many pixels away a filter may reach. 0 for light that has no noise.
    float variance;           // Of luminance, among the samples of a frame that has several.
};
DEVICE_ARRAY(SignalSamples, SignalSample, 8)

// Each has an entry for each pixel of the frame. Null for a signal that is not denoised.
STRUCT(SignalBuffers) {
    SignalSamples samples;
    PixelSurfaces surfaces;
};

STRUCT(Signals) {
    SignalBuffers of[SIGNALS];
    PixelSurfaces edge_surfaces; // That of the last sample to add to an `edge_albedo`.
    RadianceCacheAddress cache;  // Null unless paths are reused.
    Uints present;               // For each signal, whether any pixel has it.
};
DEVICE_TABLE(SignalsAddress, Signals, 8)

#endif
