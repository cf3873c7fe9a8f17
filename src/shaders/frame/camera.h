// A frame's camera, the rays that leave it, and the arguments that all of a frame's kernels share.
#ifndef SHADERS_FRAME_CAMERA_H
#define SHADERS_FRAME_CAMERA_H

#include "shaders/frame/fog.h"
#include "shaders/layout/beams.h"
#include "shaders/layout/scene.h"
#include "shaders/layout/signals.h"
#include "shaders/sampling/sampler.h"

#define SHOW_LIT 0u
#define SHOW_ALBEDO 1u
#define SHOW_NORMAL 2u
#define SHOW_LIGHTMAP 3u
#define SHOW_TEXELS 4u
#define SHOW_PROBES 5u

STRUCT(View) {
    Float3 eye, right, up, forward;
    float pixel_size; // In metres: one metre ahead, or for an orthographic camera anywhere.
    float near, far;
    uint orthographic;
    uint left, top, width, height; // Its pixels, within the frame.
    uint frame_width;
    uint coverage;  // Camera rays a sample: 1 or COVERAGE_POINTS.
    uint shows_sky; // Or else leaves the clear colour to show through.
    uint samples, sample_bits;
    uint seed;
    Float2 jitter; // In pixels: moves all of the coverage points, for temporal anti-aliasing.
    uint show;
    uint reference_bounces; // 0 unless the frame is the path-traced reference.
    uint asked_samples;     // The options' count, which stays 1 while a still view accumulates.
    uint traces_sky, occludes_voxels;
    uint reads_bake;
    uint traces_bounces; // Wherever baked light is missing, or is no longer valid.
    uint reuse_bits;     // Blocks of 2 to this power of pixels share their paths. See path_reuse.h.
    uint first_block;    // How many of them the views before it have.
    uint light_budget;   // How many of many lights a pixel with one sample selects.
    Fog fog;
    uint runs_plugins;
    Float3 origin; // The world position of the scene's zero.
};
DEVICE_TABLE(ViewAddress, View, 4)

// In metres.
FN float pixel_width_at(ViewAddress views, uint view, vec3 position) {
    float distance = AT(views, view).orthographic != 0u ? 1.0f : length(position - unpack3(AT(views, view).eye));
    return AT(views, view).pixel_size * distance;
}

// As in MSAA, visibility is sampled at four points of a pixel, and each surface is shaded once.
#define COVERAGE_POINTS 4u
#define ALL_POINTS 15u

#define SEEN_THROUGH_TRANSPARENCY 1u // Something blended or transmissive is in front of it.
#define SEEN_IN_THE_OPEN 2u          // Rain and snow reach it. trace_shelter sets this.

// One entry of the visibility buffer: the nearest wholly opaque surface at some of a pixel's coverage points.
STRUCT(VisibilitySample) {
    uint instance, element;
    float distance;
    Float2 barycentrics;
    uint pixel_coverage; // The pixel's index in the frame, above a mask of those points.
    uint flags;
};
DEVICE_ARRAY(VisibilityBuffer, VisibilitySample, 4)

STRUCT(ChannelTexel) { uint x, y, z, word; };
DEVICE_ARRAY(Channels, ChannelTexel, 16)

// One sample of each pixel in a run of a view's tiles. Layer 0 has what each pixel's first point sees, and layer 1 is a
// packed list of the further surfaces in pixels on an edge. So each is shaded once, and with no idle lanes.
STRUCT(FrameArgs) {
    SceneAddress scene;
    ViewAddress view;
    VisibilityBuffer visibility; // Layer 0, for the whole frame.
    VisibilityBuffer edges;      // Layer 1, from the first that is to be shaded. Those of one pixel lie together.
    Uints counts;                // Of gbuffer.h.
    Float4s radiance;            // For the whole frame. Alpha is how much of the clear colour is covered.
    Channels channels;           // These two are of gbuffer.h, and have `slots` entries a channel.
    Uints links;
    CausticsAddress caustics; // Of the reference, or null.
    SignalsAddress signals;   // Never null, since lavapipe 26 would read through that.
    uint first_index;
    uint shelter_step; // For trace_shelter.
    uint samples_shaded, slots;
    uint sample_index, layer;
    float weight, history_weight; // Of this sample, and of the radiance that is there.
};

FN bool is_denoising(FrameArgs args) { return !is_null(AT(args.signals, 0).present); }

// Invocations go through a view in tiles, so that neighbours' rays stay together.
#define PIXEL_TILE_SIZE 8u
#define TILE_PIXELS (PIXEL_TILE_SIZE * PIXEL_TILE_SIZE)

FN uint tiles_along(uint pixels) { return (pixels + PIXEL_TILE_SIZE - 1u) / PIXEL_TILE_SIZE; }

// NONE past the view's edge.
FN uint pixel_of(View view, uint index) {
    uint tile = index / TILE_PIXELS, across = tiles_along(view.width);
    uint x = tile % across * PIXEL_TILE_SIZE + index % PIXEL_TILE_SIZE,
         y = tile / across * PIXEL_TILE_SIZE + index / PIXEL_TILE_SIZE % PIXEL_TILE_SIZE;
    return x < view.width && y < view.height ? (view.top + y) * view.frame_width + view.left + x : NONE;
}

FN Sampler pixel_sampler(View view, uint pixel, uint sample_index) {
    return sampler_for(view.seed, pixel % view.frame_width, pixel / view.frame_width, sample_index, view.sample_bits);
}

FN float coverage_count(uint points) {
    return to_float((points & 1u) + (points >> 1 & 1u) + (points >> 2 & 1u) + (points >> 3 & 1u));
}

// The centroid of a mask of coverage points, which lie on a rotated grid.
FN vec2 coverage_centroid(uint points) {
    if ((points & ALL_POINTS) == ALL_POINTS) return vec2(0.5f, 0.5f);
    vec4 taken =
        vec4(to_float(points & 1u), to_float(points >> 1 & 1u), to_float(points >> 2 & 1u), to_float(points >> 3 & 1u));
    vec4 x = taken * vec4(0.375f, 0.875f, 0.125f, 0.625f), y = taken * vec4(0.125f, 0.375f, 0.625f, 0.875f);
    return vec2(x[0] + x[1] + x[2] + x[3], y[0] + y[1] + y[2] + y[3]) * (1.0f / coverage_count(points));
}

FN Ray camera_ray(View view, uint pixel, uint points, Sampler rng) {
    vec2 within = view.samples > 1u ? sample_2d(rng, DIM_POSITION) : coverage_centroid(points) + unpack2(view.jitter);
    uint column = pixel % view.frame_width - view.left, row = pixel / view.frame_width - view.top;
    float x = to_float(column) + within[0] - 0.5f * to_float(view.width);
    float y = to_float(row) + within[1] - 0.5f * to_float(view.height);
    vec3 aside = (unpack3(view.right) * x - unpack3(view.up) * y) * view.pixel_size;

    Ray ray = {unpack3(view.eye) + aside, unpack3(view.forward), view.near, view.far, MASK_VISIBLE, RAY_CULL_BACKS};
    if (view.orthographic != 0u) return ray;
    float slant = length(ray.direction + aside);
    ray.origin = unpack3(view.eye);
    ray.direction = (ray.direction + aside) * (1.0f / slant);
    ray.near *= slant;
    ray.far *= slant;
    return ray;
}

#endif
