// Pass: integrates the DFG table, the GGX lobe's directional albedo, when there is none or its source has changed.
//
// Karis, "Real Shading in Unreal Engine 4", 2013.
#include "render/frame.h"

#include "shaders/material/bsdf.h"

#define SAMPLE_BITS 7

static Float2 integrate_lobe(float roughness, float cosine) {
    // Red has an f0 of 0 and green an f0 of 1, so one integral gives both terms.
    Bsdf bsdf = {.normal = vec3(0, 0, 1),
                 .f0 = vec3(0, 1, 0),
                 .f90 = 1,
                 .energy_compensation = splat3(1),
                 .alpha = ggx_alpha(roughness)};
    vec3 wo = vec3(sine_from(cosine), 0, cosine), sum = splat3(0);
    for (uint32_t i = 0; i < 1 << SAMPLE_BITS; i++) {
        vec2 u = (vec2((float)i, (float)(reverse_bits(i) >> (32 - SAMPLE_BITS))) + 0.5f) / (1 << SAMPLE_BITS);
        BsdfEval eval = bsdf_evaluate(bsdf, wo, lobe_sample(bsdf, LOBE_SPECULAR, wo, u), LOBE_SPECULAR);
        if (eval.pdf > 0) sum += eval.value / (eval.pdf * (1 << SAMPLE_BITS));
    }
    return (Float2){sum[1] - sum[0], sum[0]};
}

static Float2 look_up_lobe(const Image *image, float roughness, float cosine) {
    size_t at = (size_t)minu((uint32_t)(roughness * (float)image->height), image->height - 1) * image->width +
                minu((uint32_t)(cosine * (float)image->width), image->width - 1);
    vec4 value = image->format == LX_PIXELS_RGBA8 ? unpack_bytes(((const uint32_t *)image->pixels)[at])
                                                  : unpack4(((const Float4 *)image->pixels)[at]);
    return (Float2){saturate(value[0]), saturate(value[1])};
}

static bool make_table(Context *cx, Frame *frame) {
    Float2 table[DFG_TABLE_SIZE][DFG_TABLE_SIZE];
    for (uint32_t row = 0; row < DFG_TABLE_SIZE; row++) {
        for (uint32_t column = 0; column < DFG_TABLE_SIZE; column++) {
            float roughness = (float)row / (DFG_TABLE_SIZE - 1), cosine = square((float)column / (DFG_TABLE_SIZE - 1));
            table[row][column] = frame->dfg_source ? look_up_lobe(frame->dfg_source, roughness, cosine)
                                                   : integrate_lobe(roughness, cosine);
        }
    }
    frame->has_dfg_table = frame_reserve(cx, frame, FRAME_DFG_TABLE, sizeof table) &&
                           buffer_write(cx, &frame->buffers[FRAME_DFG_TABLE], 0, table, sizeof table);
    return frame->has_dfg_table;
}

static bool needs_table(const Frame *frame) { return !frame->has_dfg_table; }

const Pass dfg_table_pass = {"brdf table", .wanted = needs_table, .run = make_table};
