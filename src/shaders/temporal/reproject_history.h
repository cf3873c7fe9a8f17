// Kernel: finds each pixel's history, from those of the four pixels round its previous place that showed the same
// surface. Where there are none it has no history, so what moves leaves no ghost.
#ifndef SHADERS_TEMPORAL_REPROJECT_HISTORY_H
#define SHADERS_TEMPORAL_REPROJECT_HISTORY_H

#include "shaders/temporal/denoiser.h"

#define FARTHEST_IMAGE 1e4f // In pixels' widths at the mirror. The sky's is taken to lie there.

// Takes a surface to where it was, and returns the motion vector of its signal: for a reflection, that of the image.
FN vec2 move_back(SignalArgs args, Reprojection frame, ViewPixel at, uint pixel, INOUT(SurfaceFrame) surface) {
    vec3 position = DEREF(surface).position, eye = unpack3(AT(frame.views, at.view).eye);
    vec3 ahead = AT(frame.views, at.view).orthographic != 0u ? unpack3(AT(frame.views, at.view).forward)
                                                             : unit_or(position - eye, splat3(0.0f));
    // The visibility buffer has the opaque surface. What lies in front of it is taken to stand still.
    VisibilitySample visible = AT(frame.visibility, pixel);
    if (fabsf(dot(position - eye, ahead) - visible.distance) > 2.0f * DEREF(surface).pixel_width)
        visible.instance = NONE;
    SurfaceMotion motion = surface_motion(frame, visible);
    DEREF(surface).position += motion.back + unpack3(frame.origin_shift);
    DEREF(surface).geometric_normal = previous_direction(motion, DEREF(surface).geometric_normal);
    vec3 to_image =
        ahead * minf(spread_of(AT(args.samples, pixel).spread_and_blur), FARTHEST_IMAGE * DEREF(surface).pixel_width);
    return motion_vector(frame, at.view, position + to_image, DEREF(surface).position + to_image);
}

// Seen at a slant, a pixel covers more of a surface, over which a rounded normal strays further.
FN bool lies_in(PixelPlane plane, SurfaceFrame surface, vec3 eye) {
    vec3 normal = unpack_normal(plane.normal), offset = surface.position - eye;
    float distance = dot(offset, normal), slant = length(offset) / maxf(fabsf(distance), 1e-20f);
    return plane.normal != NO_SURFACE && dot(surface.geometric_normal, normal) > 0.7f &&
           fabsf(distance - plane.distance) < surface.pixel_width * (1.15f + 0.008f * minf(slant, 100.0f));
}

#define KERNEL_IS_HOT
FN void reproject_history(SignalArgs args, uint pixel) {
    Reprojection frame = AT(args.frame, 0);
    ViewPixel at = view_pixel(frame, pixel);
    SignalEstimate estimate = {pack_color(splat3(0.0f)), 0.0f, 0u};
    AT(args.target, pixel) = estimate;
    if (at.view == NONE || args.has_history == 0u || AT(args.surfaces, pixel).normal == NO_SURFACE) return;

    SurfaceFrame surface = surface_frame(args, frame, at, pixel);
    vec2 place = vec2(to_float(at.x), to_float(at.y)) + move_back(args, frame, at, pixel, REF(surface));
    vec2 corner = vec2(floorf(place[0]), floorf(place[1])), within = place - corner;
    vec3 mean = splat3(0.0f), others = splat3(0.0f); // The variance, the frames and the recent luminance.
    vec3 eye = unpack3(AT(frame.previous_views, at.view).eye);
    float total = 0.0f;
    for (int i = 0; i < 4; i++) {
        int x = to_int(corner[0]) + (i & 1), y = to_int(corner[1]) + (i >> 1);
        if (!is_in_view(at, x, y)) continue;
        if (!lies_in(AT(args.planes, pixel_index(frame, x, y)), surface, eye)) continue;
        // A little of each, so that a pixel on an edge finds a history though its nearest has another surface.
        float weight = 1e-5f + ((i & 1) != 0 ? within[0] : 1.0f - within[0]) * (i > 1 ? within[1] : 1.0f - within[1]);
        SignalEstimate tap = AT(args.history, pixel_index(frame, x, y));
        mean += unpack_color(tap.mean) * weight;
        others += vec3(tap.variance, frames_of(tap), recent_of(tap)) * weight;
        total += weight;
    }
    if (total == 0.0f) return;
    others *= 1.0f / total;
    estimate.mean = pack_color(mean * (1.0f / total));
    estimate.variance = others[0];
    estimate.history = pack_history(others[1], others[2]);
    AT(args.target, pixel) = estimate;
}

#endif
