// Kernel: sums a tile's history and its latest samples. One sample is too noisy to show that the light has changed, but
// some hundreds do.
#ifndef SHADERS_TEMPORAL_MEASURE_CHANGE_H
#define SHADERS_TEMPORAL_MEASURE_CHANGE_H

#include "shaders/temporal/denoiser.h"

FN void measure_change(SignalArgs args, uint tile) {
    uint width = AT(args.frame, 0).width, height = AT(args.frame, 0).height;
    uint across = change_tiles_along(width, args.spacing);
    uint left = tile % across * CHANGE_TILE_SIZE, top = tile / across * CHANGE_TILE_SIZE;
    TileChange sum = {0.0f, 0.0f, 0.0f, 0.0f};
    for (uint i = 0u; i < CHANGE_TILE_SIZE * CHANGE_TILE_SIZE; i++) {
        uint x = (left + i % CHANGE_TILE_SIZE) * args.spacing, y = (top + i / CHANGE_TILE_SIZE) * args.spacing;
        if (x >= width || y >= height) continue;
        SignalEstimate estimate = AT(args.source, y * width + x);
        if (frames_of(estimate) == 0.0f) continue;
        float history = luminance(unpack_color(estimate.mean));
        float latest = luminance(unpack_color(AT(args.samples, y * width + x).light));
        sum.history += history;
        sum.latest += latest;
        sum.recent += lerp(recent_of(estimate), latest, RECENT_WEIGHT);
        // Rare, bright samples may be in either alone.
        sum.variance += maxf(estimate.variance, square(latest - history)) * (1.0f + 1.0f / frames_of(estimate));
    }
    AT(args.changes, tile) = sum;
}

#endif
