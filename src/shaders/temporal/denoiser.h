// What the kernels of a frame's denoiser share. They run for each signal, in this order: reproject_history,
// measure_change, blend_history, filter_signal several times, and add_signal.
//
// Schied et al., "Spatiotemporal Variance-Guided Filtering", 2017.
#ifndef SHADERS_TEMPORAL_DENOISER_H
#define SHADERS_TEMPORAL_DENOISER_H

#include "shaders/temporal/motion.h"

// A signal's running mean at a pixel.
STRUCT(SignalEstimate) {
    PackedColor mean;
    float variance; // Of luminance. In a history, that of one sample; between filters, that of the mean.
    uint history;   // From pack_history().
};
DEVICE_ARRAY(SignalEstimates, SignalEstimate, 16)

// How many frames the mean is of, in quarters, under the luminance of the last few frames alone.
FN uint pack_history(float frames, float recent) {
    return (float_bits(recent) & ~0xffu) | to_uint(4.0f * frames + 0.5f);
}
FN float frames_of(SignalEstimate estimate) { return 0.25f * to_float(to_int(estimate.history & 0xffu)); }
FN float recent_of(SignalEstimate estimate) { return bits_float(estimate.history & ~0xffu); }

// The plane of the surface that a history is of.
STRUCT(PixelPlane) {
    float distance; // From the camera, along the normal.
    uint normal;    // Geometric, from pack_normal(); or NO_SURFACE.
};
DEVICE_ARRAY(PixelPlanes, PixelPlane, 8)

#define RECENT_WEIGHT 0.25f // Of the latest frame, in that luminance.
#define FEW_FRAMES 4.0f     // A shorter history does not know its variance, and asks its neighbours.

#define CHANGE_TILE_SIZE 8u // In independent samples.

// Sums of luminance, over the pixels of a tile that have a history.
STRUCT(TileChange) { float history, latest, recent, variance; };
DEVICE_ARRAY(TileChanges, TileChange, 16)

FN uint change_tiles_along(uint pixels, uint spacing) { return (pixels - 1u) / (CHANGE_TILE_SIZE * spacing) + 1u; }

STRUCT(SignalArgs) {
    ReprojectionAddress frame;
    SignalSamples samples;
    PixelSurfaces surfaces, edge_surfaces;
    PixelPlanes planes; // This and `history` are null in a frame that stands alone.
    SignalEstimates history, source, target;
    TileChanges changes; // Null while the light cannot have changed.
    Float4s radiance;
    uint signal;
    uint stride;  // Between a filter's taps.
    uint spacing; // Between pixels whose samples are independent: more than 1 where paths are reused.
    uint has_history;
    float most_frames;  // Of history.
    float samples_each; // A pixel's, in this frame.
};

// A surface, to which others are compared.
STRUCT(SurfaceFrame) {
    vec3 position, normal, geometric_normal;
    float pixel_width;
};

FN SurfaceFrame surface_frame(SignalArgs args, Reprojection frame, ViewPixel at, uint pixel) {
    vec3 position = unpack3(AT(args.surfaces, pixel).position);
    SurfaceFrame surface = {position, unpack_normal(AT(args.surfaces, pixel).normal),
                            unpack_normal(AT(args.samples, pixel).geometric_normal),
                            maxf(pixel_width_at(frame.views, at.view, position), 1e-20f)};
    return surface;
}

// From 0 to 1: how nearly another surface, `pixels` away, lies in the same plane.
HOT_FN float plane_weight(SurfaceFrame surface, PixelSurface other, float pixels) {
    vec3 offset = unpack3(other.position) - surface.position;
    float height = fabsf(dot(offset, surface.geometric_normal));
    float tolerance = surface.pixel_width * (1.0f + 0.15f * pixels) + 0.004f * dot(abs3(offset), splat3(1.0f));
    return other.normal == NO_SURFACE ? 0.0f : saturate(1.0f - height / tolerance);
}

// The same, and faces the same way.
HOT_FN float surface_weight(SurfaceFrame surface, PixelSurface other, float pixels) {
    float cosine = saturate(dot(surface.normal, unpack_normal(other.normal)));
    return plane_weight(surface, other, pixels) * square(square(square(cosine)));
}

#endif
