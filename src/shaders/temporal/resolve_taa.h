// Kernel: temporal anti-aliasing. Blends each pixel with where the previous frame showed it, once that is clipped to
// what the pixel's neighbours show now.
//
// Karis, "High Quality Temporal Supersampling", 2014. Salvi, "An Excursion in Temporal Supersampling", 2016.
#ifndef SHADERS_TEMPORAL_RESOLVE_TAA_H
#define SHADERS_TEMPORAL_RESOLVE_TAA_H

#include "shaders/temporal/motion.h"

#define TAA_WEIGHT 0.125f    // Of the latest frame.
#define TAA_DEVIATIONS 1.25f // How far from the neighbours' mean a history may lie.

STRUCT(TaaArgs) {
    ReprojectionAddress frame;
    Float4s latest, previous, resolved;
};

// That of the nearest surface among the pixel and its neighbours, so that an edge moves with what is in front.
FN vec2 dilated_motion(Reprojection frame, ViewPixel at) {
    uint nearest = pixel_index(frame, at.x, at.y);
    for (int i = 0; i < 9; i++) {
        int x = at.x + i % 3 - 1, y = at.y + i / 3 - 1;
        if (is_in_view(at, x, y) &&
            AT(frame.visibility, pixel_index(frame, x, y)).distance < AT(frame.visibility, nearest).distance)
            nearest = pixel_index(frame, x, y);
    }
    VisibilitySample visible = AT(frame.visibility, nearest);
    View view = AT(frame.views, at.view);
    Ray ray = camera_ray(view, nearest, ALL_POINTS, pixel_sampler(view, nearest, 0u));
    if (visible.instance == NONE) { // The background stays with the camera.
        vec3 ahead = ray.direction * (1.0f + length(ray.origin));
        return motion_vector(frame, at.view, unpack3(view.eye) + ahead,
                             unpack3(AT(frame.previous_views, at.view).eye) + ahead);
    }
    vec3 position = ray.origin + ray.direction * visible.distance;
    return motion_vector(frame, at.view, position,
                         position + surface_motion(frame, visible).back + unpack3(frame.origin_shift));
}

FN vec4 catmull_rom_weights(float t) {
    return vec4(t * (t * (2.0f - t) - 1.0f), t * t * (3.0f * t - 5.0f) + 2.0f, t * (t * (4.0f - 3.0f * t) + 1.0f),
                t * t * (t - 1.0f)) *
           0.5f;
}

// A bilinear fetch would blur the history anew in each frame.
FN vec4 previous_at(TaaArgs args, Reprojection frame, ViewPixel at, vec2 place) {
    vec2 corner = vec2(floorf(place[0]), floorf(place[1]));
    vec4 across = catmull_rom_weights(place[0] - corner[0]), down = catmull_rom_weights(place[1] - corner[1]);
    vec4 sum = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    for (int i = 0; i < 16; i++) {
        int x = clampi(to_int(corner[0]) + (i & 3) - 1, at.left, at.right),
            y = clampi(to_int(corner[1]) + (i >> 2) - 1, at.top, at.bottom);
        sum += unpack4(AT(args.previous, pixel_index(frame, x, y))) * (across[i & 3] * down[i >> 2]);
    }
    return sum;
}

// A history that lies far outside what the neighbours show is of other light, or of another thing. Merely clipped, it
// would spread the brightest of them, so it is also given up.
FN vec4 blended_with(TaaArgs args, Reprojection frame, ViewPixel at, vec4 history) {
    vec4 own = unpack4(AT(args.latest, pixel_index(frame, at.x, at.y)));
    vec4 sum = vec4(0.0f, 0.0f, 0.0f, 0.0f), squares = sum;
    for (int i = 0; i < 9; i++) {
        int x = clampi(at.x + i % 3 - 1, at.left, at.right), y = clampi(at.y + i / 3 - 1, at.top, at.bottom);
        vec4 difference = unpack4(AT(args.latest, pixel_index(frame, x, y))) - own;
        sum += difference * (1.0f / 9.0f);
        squares += difference * difference * (1.0f / 9.0f);
    }
    vec4 offset = history - own;
    float excess = 0.0f, range = 1e-30f;
    for (int i = 0; i < 4; i++) {
        float spread = TAA_DEVIATIONS * sqrtf(clampf(squares[i] - square(sum[i]), 0.0f, FAR_AWAY));
        float clipped = clampf(offset[i], clampf(sum[i] - spread, -own[i], 0.0f), maxf(sum[i] + spread, 0.0f));
        if (i < 3) {
            excess += fabsf(maxf(offset[i], -own[i]) - clipped);
            range += spread;
        }
        offset[i] = clipped;
    }
    vec4 blend = own + offset * ((1.0f - TAA_WEIGHT) * (1.0f - smooth_step(0.25f, 1.0f, excess / range)));
    blend[3] = minf(blend[3], 1.0f);
    return blend;
}

#define KERNEL_IS_HOT
FN void resolve_taa(TaaArgs args, uint pixel) {
    Reprojection frame = AT(args.frame, 0);
    ViewPixel at = view_pixel(frame, pixel);
    vec4 latest = unpack4(AT(args.latest, pixel));
    AT(args.resolved, pixel) = pack4(latest);
    if (at.view == NONE) return;
    vec2 place = vec2(to_float(at.x), to_float(at.y)) + dilated_motion(frame, at);
    if (!is_in_view(at, to_int(floorf(place[0] + 0.5f)), to_int(floorf(place[1] + 0.5f)))) return;
    AT(args.resolved, pixel) = pack4(blended_with(args, frame, at, previous_at(args, frame, at, place)));
}

#endif
