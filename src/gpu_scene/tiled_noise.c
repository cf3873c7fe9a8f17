// Perlin, "Improving Noise", 2002.
#include "gpu_scene/tiled_noise.h"

#include "base/memory.h"

#include "shaders/sampling/sampler.h"

#define TEXELS (NOISE_SIDE * NOISE_SIDE)
#define COARSEST_CELLS 4u // Along a side. Each octave has twice as many.
#define FINEST_CELLS 64u

static float quintic(float t) { return t * t * t * (t * (6 * t - 15) + 10); }

static void add_octave(float *values, uint32_t cells, float amplitude) {
    vec2 gradients[FINEST_CELLS * FINEST_CELLS];
    for (uint32_t i = 0; i < cells * cells; i++)
        gradients[i] = on_circle((float)(hash32(i + (cells << 16)) >> 8) / (1 << 24));
    uint32_t width = NOISE_SIDE / cells, shift = cells * 37; // So that the octaves' zeros do not line up.
    for (uint32_t i = 0; i < TEXELS; i++) {
        uint32_t x = i % NOISE_SIDE + shift / 8, y = i / NOISE_SIDE + shift / 16;
        vec2 within = vec2((float)(x % width) + 0.5f, (float)(y % width) + 0.5f) / (float)width;
        float corners[4];
        for (uint32_t k = 0; k < 4; k++)
            corners[k] = dot2(gradients[(y / width + k / 2) % cells * cells + (x / width + k % 2) % cells],
                              within - vec2((float)(k & 1), (float)(k >> 1)));
        float s = quintic(within[0]);
        values[i] +=
            amplitude * lerp(lerp(corners[0], corners[1], s), lerp(corners[2], corners[3], s), quintic(within[1]));
    }
}

Float4 *tiled_noise_create(Context *cx) {
    OWNED float *values = NEW(cx, float, TEXELS);
    Float4 *texels = values ? NEW(cx, Float4, TEXELS) : NULL;
    if (!texels) return NULL;
    float amplitude = 1;
    for (uint32_t cells = COARSEST_CELLS; cells <= FINEST_CELLS; cells *= 2) {
        add_octave(values, cells, amplitude);
        if (cells > COARSEST_CELLS) amplitude /= 2;
    }

    // Their sum is near enough to a Gaussian, whose distribution function then spreads it evenly.
    double squares = 0;
    for (uint32_t i = 0; i < TEXELS; i++) squares += square(values[i]);
    float scale = (float)(1 / sqrt(2 * squares / TEXELS));
    for (uint32_t i = 0; i < TEXELS; i++) values[i] = 0.5f + 0.5f * erff(values[i] * scale);
    for (uint32_t i = 0; i < TEXELS; i++) {
        uint32_t right = i - i % NOISE_SIDE + (i + 1) % NOISE_SIDE;
        texels[i] = (Float4){values[i], values[right], values[(i + NOISE_SIDE) % TEXELS],
                             values[(right + NOISE_SIDE) % TEXELS]};
    }
    return texels;
}
