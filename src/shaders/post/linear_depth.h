// Kernel: a pixel's depth along its camera's forward axis, from the distance that its ray went.
#ifndef SHADERS_POST_LINEAR_DEPTH_H
#define SHADERS_POST_LINEAR_DEPTH_H

#include "shaders/post/topmost_view.h"

#define INFINITY_BITS 0x7f800000u

STRUCT(LinearDepthArgs) {
    Uints depth; // The bits of floats.
    VisibilityBuffer visibility;
    ViewAddress views;
    uint view_count, width;
    uint sample_index; // Of the sample that the visibility buffer holds.
};

FN void linear_depth(LinearDepthArgs args, uint pixel) {
    uint view_index = topmost_view(args.views, args.view_count, pixel % args.width, pixel / args.width);
    AT(args.depth, pixel) = INFINITY_BITS;
    if (view_index == NONE || AT(args.visibility, pixel).instance == NONE) return;
    VisibilitySample visible = AT(args.visibility, pixel);
    View view = AT(args.views, view_index);
    Ray ray = camera_ray(view, pixel, visible.pixel_coverage, pixel_sampler(view, pixel, args.sample_index));
    AT(args.depth, pixel) = float_bits(visible.distance * dot(ray.direction, unpack3(view.forward)));
}

#endif
