// Kernel: adds each pixel's latest sample to its history, and estimates the variance that is left. Where the light has
// changed, it first shortens the history, so that the picture follows at once.
#ifndef SHADERS_TEMPORAL_BLEND_HISTORY_H
#define SHADERS_TEMPORAL_BLEND_HISTORY_H

#include "shaders/temporal/denoiser.h"

#define SIGNIFICANCE 2.5f   // Standard errors: a smaller difference is taken for noise.
#define TOLERATED_LAG 0.02f // The share by which light that has gone may still show.
#define FEW_NEIGHBOURS 6.0f // Of 25. A pixel with fewer on its surface lies on a sliver.
#define SLIVER_REACH 12.0f  // In pixels' widths.

// The most weight that the history may have, by the nine tiles round a pixel.
FN float weight_after_change(SignalArgs args, Reprojection frame, ViewPixel at) {
    int across = to_int(change_tiles_along(frame.width, args.spacing)),
        down = to_int(change_tiles_along(frame.height, args.spacing));
    vec2 place = (vec2(to_float(at.x), to_float(at.y)) + 0.5f) * (1.0f / to_float(CHANGE_TILE_SIZE * args.spacing));
    vec3 sums = splat3(0.0f);
    float variance = 0.0f;
    for (int i = 0; i < 9; i++) {
        int x = to_int(place[0]) + i % 3 - 1, y = to_int(place[1]) + i / 3 - 1;
        if (x < 0 || y < 0 || x >= across || y >= down) continue;
        TileChange tile = AT(args.changes, y * across + x);
        float weight = (1.5f - fabsf(to_float(x) + 0.5f - place[0])) * (1.5f - fabsf(to_float(y) + 0.5f - place[1]));
        sums += vec3(tile.history, tile.latest, tile.recent) * weight;
        variance += tile.variance * square(weight);
    }
    float noise = SIGNIFICANCE * sqrtf(variance);
    float change = maxf(fabsf(sums[1] - sums[0]) - noise,
                        fabsf(sums[2] - sums[0]) - noise * sqrtf(RECENT_WEIGHT / (2.0f - RECENT_WEIGHT)));
    return change > 0.0f ? minf(TOLERATED_LAG * sums[1] / change, 1.0f) : 1.0f;
}

// Of the latest samples within two spacings, on the same surface.
STRUCT(Neighbourhood) {
    vec3 low, high; // Round the pixel's own sample, and what their mean may be but for noise.
    float variance; // About its own sample, so a rare, bright one knows itself for noise.
    vec3 stand_in;  // That sample. On a sliver, which no filter will reach, the mean of all at about its depth.
};

HOT_FN Neighbourhood neighbourhood_of(SignalArgs args, Reprojection frame, ViewPixel at, uint pixel) {
    SurfaceFrame surface = surface_frame(args, frame, at, pixel);
    vec3 own = unpack_color(AT(args.samples, pixel).light), sum = splat3(0.0f), squares = splat3(0.0f);
    vec4 beside = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    float count = 0.0f;
    for (int i = 0; i < 25; i++) {
        int x = at.x + (i % 5 - 2) * to_int(args.spacing), y = at.y + (i / 5 - 2) * to_int(args.spacing);
        if (!is_in_view(at, x, y)) continue;
        PixelSurface other = AT(args.surfaces, pixel_index(frame, x, y));
        if (other.normal == NO_SURFACE) continue;
        vec3 light = unpack_color(AT(args.samples, pixel_index(frame, x, y)).light);
        vec3 offset = (unpack3(other.position) - surface.position) * (1.0f / (SLIVER_REACH * surface.pixel_width));
        beside += with_w(light, 1.0f) * saturate(1.0f - dot(offset, offset));
        if (surface_weight(surface, other, 2.0f * to_float(args.spacing)) < 0.3f) continue;
        count += 1.0f;
        sum += light - own;
        squares += (light - own) * (light - own);
    }
    float share = 1.0f / maxf(count, 1.0f);
    vec3 offset = sum * share,
         error = sqrt3(max3(squares * share - offset * offset, splat3(0.0f)) * share) * SIGNIFICANCE;
    Neighbourhood near = {own + min3(offset - error, splat3(0.0f)), own + max3(offset + error, splat3(0.0f)),
                          luminance(squares) * share, own};
    if (count >= FEW_NEIGHBOURS) return near;
    near.stand_in = xyz(beside) * (1.0f / beside[3]);
    near.variance = square(luminance(near.stand_in));
    return near;
}

FN PixelPlane plane_at(SignalArgs args, uint pixel, vec3 eye) {
    PixelSurface surface = AT(args.surfaces, pixel);
    uint normal = surface.normal == NO_SURFACE ? NO_SURFACE : AT(args.samples, pixel).geometric_normal;
    PixelPlane plane = {dot(unpack3(surface.position) - eye, unpack_normal(normal)), normal};
    return plane;
}

#define KERNEL_IS_HOT
FN void blend_history(SignalArgs args, uint pixel) {
    Reprojection frame = AT(args.frame, 0);
    ViewPixel at = view_pixel(frame, pixel);
    if (at.view == NONE) return;
    if (!is_null(args.planes)) AT(args.planes, pixel) = plane_at(args, pixel, unpack3(AT(frame.views, at.view).eye));
    if (AT(args.surfaces, pixel).normal == NO_SURFACE) return;
    uint spread_and_blur = AT(args.samples, pixel).spread_and_blur;
    if (args.samples_each >= to_float(MANY_SAMPLES)) {
        SignalEstimate picture = {AT(args.samples, pixel).light, spread_of(spread_and_blur) / args.samples_each,
                                  pack_history(FEW_FRAMES, 0.0f)};
        AT(args.target, pixel) = picture;
        return;
    }
    SignalEstimate before = AT(args.source, pixel);
    vec3 latest = unpack_color(AT(args.samples, pixel).light), mean = unpack_color(before.mean);
    float frames = blur_radius_of(spread_and_blur) > 0.0f ? minf(frames_of(before), args.most_frames - 1.0f) : 0.0f;
    float kept = frames / (frames + 1.0f);
    if (!is_null(args.changes)) kept = minf(kept, weight_after_change(args, frame, at));
    frames = 1.0f / (1.0f - kept);

    // A shadow is too small and quick for tiles. But it has no rare, bright samples, so a few neighbours can bound it.
    bool clamps = args.signal == SIGNAL_SHADOWS && !is_null(args.changes);
    Neighbourhood near = {mean, mean, 0.0f, latest};
    if (clamps || frames < FEW_FRAMES) near = neighbourhood_of(args, frame, at, pixel);
    if (args.signal == SIGNAL_DIFFUSE) latest = near.stand_in;
    if (clamps) mean = min3(max3(mean, near.low), near.high);
    float variance = kept * (before.variance + (1.0f - kept) * square(luminance(latest - mean)));
    if (frames < FEW_FRAMES) variance = maxf(variance, near.variance);
    if (clamps) variance = minf(variance, square(luminance(near.high - near.low)));

    float recent = lerp(luminance(latest), recent_of(before), minf(kept, 1.0f - RECENT_WEIGHT));
    SignalEstimate estimate = {pack_color(lerp3(latest, mean, kept)), variance, pack_history(frames, recent)};
    if (!is_null(args.history)) AT(args.history, pixel) = estimate;
    estimate.variance /= frames;
    AT(args.target, pixel) = estimate;
}

#endif
