// Pass: bloom. Blurs the light that is above a threshold, down an image pyramid and up again.
//
// Jimenez, "Next Generation Post Processing in Call of Duty: Advanced Warfare", 2014. Every level holds the same
// energy, and the bloom is their mean, so it has a bright core and a wide skirt.
#include "render/effects.h"

#include "shaders/post/bloom_downsample.h"
#include "shaders/post/bloom_prefilter.h"
#include "shaders/post/bloom_upsample.h"

#define MAX_LEVELS 15
#define BLUR_TEXELS 4.0f // How wide a point becomes, in texels of the level that it reaches.

typedef struct Pyramid {
    HdrImage levels[MAX_LEVELS];
    uint32_t count;
    uint32_t side; // Of a texel of the first level, in pixels.
    float depth;   // The levels that count. The last may do so in part, so that the width changes smoothly.
} Pyramid;

static uint32_t texels_of(HdrImage image) { return image.width * image.height; }

static bool plan_pyramid(Context *cx, Frame *frame, const lx_post_process *stack, Pyramid *pyramid) {
    pyramid->side = (uint32_t)lroundf(1 / stack->bloom_scale);
    pyramid->depth = clampf(1 + log2f(stack->bloom_pixels / (BLUR_TEXELS * (float)pyramid->side)), 1, MAX_LEVELS);
    pyramid->count = (uint32_t)ceilf(pyramid->depth);
    size_t texels = 0;
    for (uint32_t i = 0; i < pyramid->count; i++) {
        uint32_t side = pyramid->side << i;
        pyramid->levels[i] = (HdrImage){NULL, (frame->width + side - 1) / side, (frame->height + side - 1) / side};
        texels += texels_of(pyramid->levels[i]);
    }
    if (!frame_reserve(cx, frame, FRAME_BLOOM_PYRAMID, texels * sizeof(Float4))) return false;
    Float4 *next = frame_address(frame, FRAME_BLOOM_PYRAMID);
    for (uint32_t i = 0; i < pyramid->count; next += texels_of(pyramid->levels[i++])) pyramid->levels[i].pixels = next;
    return true;
}

static bool bloom(Context *cx, Frame *frame) {
    const lx_post_process *stack = frame_effects(frame);
    Pyramid pyramid = {0};
    HdrImage source = frame_light(frame);
    if (!plan_pyramid(cx, frame, stack, &pyramid) || !frame_next_effect(cx, frame)) return false;
    const HdrImage *levels = pyramid.levels;

    BloomPrefilterArgs prefilter = {source, levels[0], pyramid.side, frame->report.exposure * stack->bloom_exposure,
                                    stack->bloom_threshold};
    if (!RUN_KERNEL(cx, frame->device, bloom_prefilter, &prefilter, texels_of(levels[0]))) return false;
    for (uint32_t i = 1; i < pyramid.count; i++) {
        BloomDownsampleArgs downsample = {levels[i - 1], levels[i]};
        if (!RUN_KERNEL(cx, frame->device, bloom_downsample, &downsample, texels_of(levels[i]))) return false;
    }
    for (uint32_t i = pyramid.count; i-- > 1;) {
        BloomUpsampleArgs upsample = {levels[i - 1],        levels[i],
                                      levels[i - 1].pixels, .scale = 0.5f,
                                      .fine_weight = 1,     .coarse_weight = minf(pyramid.depth - (float)i, 1)};
        if (!RUN_KERNEL(cx, frame->device, bloom_upsample, &upsample, texels_of(levels[i - 1]))) return false;
    }
    BloomUpsampleArgs composite = {source,           levels[0],
                                   frame->effect,    .scale = 1 / (float)pyramid.side,
                                   .fine_weight = 1, .coarse_weight = stack->bloom_weight / pyramid.depth};
    return RUN_KERNEL(cx, frame->device, bloom_upsample, &composite, frame_pixels(frame));
}

static bool wants_bloom(const Frame *frame) { return frame_effects(frame)->bloom; }

const Pass bloom_pass = {"bloom",
                         LX_FEATURE_POST_PROCESSING,
                         wants_bloom,
                         bloom,
                         .pixel_bytes = sizeof(Float4) / 3,
                         PASS_KERNELS(KERNEL_bloom_prefilter, KERNEL_bloom_downsample, KERNEL_bloom_upsample)};
