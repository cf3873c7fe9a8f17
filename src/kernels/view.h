// A frame's camera, and the rays that leave it.
#ifndef KERNELS_VIEW_H
#define KERNELS_VIEW_H

#include "kernels/dice.h"
#include "kernels/scene.h"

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
    uint width, height;
    uint samples, sample_bits;
    uint show;
    uint reference_bounces; // 0 unless the frame is the path-traced reference.
};
DEVICE_ARRAY(ViewAddress, View, 4)

// One entry of the visibility buffer: the nearest wholly opaque surface in a pixel.
STRUCT(Sight) {
    uint part, element;
    float distance;
    Float2 where;
};
DEVICE_ARRAY(Sights, Sight, 4)

// One sample of each pixel in a run of pixels.
STRUCT(FrameArgs) {
    SceneAddress scene;
    ViewAddress view;
    Sights sights;    // For this run.
    Float4s radiance; // For the whole frame.
    uint first_pixel, sample_index;
};

FN Dice pixel_dice(View view, uint pixel, uint sample_index) {
    return dice_for(0u, pixel % view.width, pixel / view.width, sample_index, view.sample_bits);
}

FN Ray camera_ray(View view, uint pixel, Dice dice) {
    vec2 within = view.samples > 1u ? draw(dice, DRAW_POSITION) : vec2(0.5f, 0.5f);
    uint column = pixel % view.width, row = pixel / view.width;
    float x = to_float(column) + within[0] - 0.5f * to_float(view.width);
    float y = to_float(row) + within[1] - 0.5f * to_float(view.height);
    vec3 aside = (unpack3(view.right) * x - unpack3(view.up) * y) * view.pixel_size;

    Ray ray = {unpack3(view.eye) + aside, unpack3(view.forward), view.near, view.far, MASK_SEEN, RAY_CULL_BACKS};
    if (view.orthographic != 0u) return ray;
    float slant = length(ray.direction + aside);
    ray.origin = unpack3(view.eye);
    ray.direction = (ray.direction + aside) * (1.0f / slant);
    ray.near *= slant;
    ray.far *= slant;
    return ray;
}

#endif
