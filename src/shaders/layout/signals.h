// What a frame hands to its denoiser. A signal is one kind of noisy light, divided by the albedo that reflects it, so
// that filters leave textures alone.
#ifndef SHADERS_LAYOUT_SIGNALS_H
#define SHADERS_LAYOUT_SIGNALS_H

#include "shaders/layout/packed_colors.h"
#include "shaders/layout/radiance_cache.h"

#define SIGNAL_SHADOWS 0u  // Soft or many analytic lights, on the diffuse lobe. Also divided by their unshadowed light.
#define SIGNAL_DIFFUSE 1u  // All other light on that lobe: bounces, emitters and the environment.
#define SIGNAL_SPECULAR 2u // The same on glossy lobes.
#define SIGNALS 3u

#define MANY_SAMPLES 16u // With as many in one frame, a pixel knows its variance from them alone.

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
    PackedColor albedo; // From the signal to the pixel's nits: of that first sample,
    uint edge_albedo;   // and of the others, from pack_rgbe().
    uint geometric_normal;
    uint spread_and_blur; // From pack_spread().
};
DEVICE_ARRAY(SignalSamples, SignalSample, 4)

// `blur_radius` is how many pixels away a filter may reach, and 0 for light that has no noise. In a frame of several
// samples, `spread` is the variance of their luminance. In others it is how far behind the surface a reflection's image
// lies.
FN uint pack_spread(float spread, float blur_radius) {
    return ((float_bits(spread) + 0x80u) & ~0xffu) | to_uint(2.0f * blur_radius + 0.5f);
}
FN float spread_of(uint spread_and_blur) { return bits_float(spread_and_blur & ~0xffu); }
FN float blur_radius_of(uint spread_and_blur) { return 0.5f * to_float(to_int(spread_and_blur & 0xffu)); }

// Each has an entry for each pixel of the frame. Null for a signal that is not denoised.
STRUCT(SignalBuffers) {
    SignalSamples samples;
    PixelSurfaces surfaces;
};

// All null in a frame that is not denoised.
STRUCT(Signals) {
    SignalBuffers of[SIGNALS];
    PixelSurfaces edge_surfaces; // That of the last sample to add to an `edge_albedo`. Null where none can.
    RadianceCacheAddress cache;  // Null unless paths are reused.
    Uints present;               // For each signal, whether any pixel has it.
};
DEVICE_TABLE(SignalsAddress, Signals, 8)

#endif
