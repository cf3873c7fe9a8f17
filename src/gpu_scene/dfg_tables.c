// Integrates the directional albedo of each lobe.
//
// Karis, "Real Shading in Unreal Engine 4", 2013.
#include "gpu_scene/dfg_tables.h"

#include "shaders/material/ggx.h"
#include "shaders/material/sheen.h"

// A Fibonacci lattice.
enum { GGX_SAMPLES = 89, GGX_STRIDE = 55 };
enum { SHEEN_RINGS = 24, SHEEN_SECTORS = 12 };

static float coordinate(uint32_t index, uint32_t size) { return (float)index / (float)(size - 1); }
static float cosine_of_column(uint32_t column, uint32_t size) { return maxf(square(coordinate(column, size)), 1e-4f); }

typedef struct Reflection {
    float weight; // Its part of the albedo, if the Fresnel term is 1.
    float cosine; // To its microfacet.
} Reflection;

// The steep microfacets, which lose most and lie where u is near 1, get more than their share of the samples.
static Reflection reflection(vec2 alpha, vec3 wo, uint32_t i) {
    vec2 lattice = (vec2((float)i, (float)(i * GGX_STRIDE % GGX_SAMPLES)) + 0.5f) / (float)GGX_SAMPLES;
    vec3 normal = ggx_sample_normal(alpha, wo, vec2(1 - square(lattice[0]), lattice[1])), wi = mirrored(-wo, normal);
    if (wi[2] <= 0) return (Reflection){0, 1};
    float weight = ggx_visibility(alpha, wo, wi) * wi[2] / ggx_reflection_pdf(alpha, 1, wo);
    return (Reflection){weight * 2 * lattice[0] / GGX_SAMPLES, dot(wo, normal)};
}

static float ior_of_slice(uint32_t slice) {
    float root_f0 = square((float)slice) / 80;
    return (1 + root_f0) / (1 - root_f0);
}

// Fills one entry of every slice, from `entry` on.
static void integrate_ggx(float roughness, float cosine, Float4 *entry) {
    vec2 alpha = vec2(ggx_alpha(roughness), ggx_alpha(roughness));
    Reflection samples[GGX_SAMPLES];
    Float4 sum = {0};
    for (uint32_t i = 0; i < GGX_SAMPLES; i++) {
        samples[i] = reflection(alpha, vec3(sine_from(cosine), 0, cosine), i);
        sum.x += samples[i].weight;
        sum.y += samples[i].weight * schlick_weight(samples[i].cosine);
    }
    for (uint32_t slice = 0; slice < DFG_IOR_SLICES; slice++, entry += DFG_SLICE_ENTRIES) {
        float ior = ior_of_slice(slice);
        *entry = sum;
        for (uint32_t i = 0; slice && i < GGX_SAMPLES; i++)
            entry->z += samples[i].weight * fresnel_weight(ior, samples[i].cosine);
    }
}

static void look_up_ggx(const Image *image, float roughness, float cosine, Float4 *entry) {
    size_t at = (size_t)minu((uint32_t)(roughness * (float)image->height), image->height - 1) * image->width +
                minu((uint32_t)(cosine * (float)image->width), image->width - 1);
    vec4 value = image->format == LX_PIXELS_RGBA8 ? unpack_bytes(((const uint32_t *)image->pixels)[at])
                                                  : unpack4(((const Float4 *)image->pixels)[at]);
    float scale = saturate(value[0]), bias = saturate(value[1]);
    for (size_t slice = 0; slice < DFG_IOR_SLICES; slice++)
        entry[slice * DFG_SLICE_ENTRIES] = (Float4){scale + bias, bias, bias, 0};
}

void fill_ggx_dfg(const Image *source, Float4 table[GGX_DFG_ENTRIES]) {
    for (uint32_t row = 0; row < DFG_TABLE_SIZE; row++) {
        Float4 *entries = table + (size_t)row * DFG_TABLE_SIZE;
        float roughness = coordinate(row, DFG_TABLE_SIZE), sum = 0, weights = 0;
        for (uint32_t column = 0; column < DFG_TABLE_SIZE; column++) {
            float cosine = cosine_of_column(column, DFG_TABLE_SIZE);
            if (source)
                look_up_ggx(source, roughness, cosine, entries + column);
            else
                integrate_ggx(roughness, cosine, entries + column);
            float weight = cosine * sqrtf(cosine) * (column + 1 < DFG_TABLE_SIZE ? 1 : 0.5f); // The trapezoid rule.
            sum += entries[column].x * weight;
            weights += weight;
        }
        for (size_t slice = 0; slice < DFG_IOR_SLICES; slice++)
            for (size_t column = 0; column < DFG_TABLE_SIZE; column++)
                entries[slice * DFG_SLICE_ENTRIES + column].w = clampf(sum / weights, 0.1f, 1);
    }
}

// By the midpoint rule over half of the hemisphere, with the rings closest at the horizon.
static float integrate_sheen(float alpha, float cosine) {
    vec3 wo = vec3(sine_from(cosine), 0, cosine);
    float sum = 0;
    for (int ring = 0; ring < SHEEN_RINGS; ring++) {
        float root = ((float)ring + 0.5f) / SHEEN_RINGS, cos_i = square(root), around = 0;
        for (int sector = 0; sector < SHEEN_SECTORS; sector++) {
            vec2 aside = on_circle(((float)sector + 0.5f) / (2 * SHEEN_SECTORS)) * sine_from(cos_i);
            around += sheen_distribution(alpha, normalize(wo + vec3(aside[0], aside[1], cos_i))[2]);
        }
        sum += around * sheen_shadowing(alpha, cosine, cos_i) * 2 * root;
    }
    return sum * (2 * PI / (SHEEN_RINGS * SHEEN_SECTORS));
}

void fill_sheen_dfg(Float4 table[DFG_SLICE_ENTRIES]) {
    for (uint32_t i = 0; i < DFG_SLICE_ENTRIES; i++)
        table[i] = (Float4){.x = integrate_sheen(sheen_alpha(coordinate(i / DFG_TABLE_SIZE, DFG_TABLE_SIZE)),
                                                 cosine_of_column(i % DFG_TABLE_SIZE, DFG_TABLE_SIZE))};
}

void fill_anisotropic_dfg(Float2 table[ANISOTROPIC_DFG_ENTRIES]) {
    const uint32_t size = ANISOTROPIC_DFG_SIZE;
    for (uint32_t i = 0; i < ANISOTROPIC_DFG_ENTRIES; i++) {
        float cosine = cosine_of_column(i % size, size);
        vec2 alpha =
            vec2(ggx_alpha(coordinate(i / size % size, size)), ggx_alpha(coordinate(i / size / size % size, size)));
        float along = square(coordinate(i / size / size / size, ANISOTROPIC_DFG_AZIMUTHS));
        vec3 wo = vec3(along * sine_from(cosine), sine_from(along) * sine_from(cosine), cosine);
        table[i] = (Float2){0};
        if (i / size / size % size > i / size % size + 1) continue; // The lobe is never narrower along its tangent.
        for (uint32_t k = 0; k < GGX_SAMPLES; k++) {
            Reflection sampled = reflection(alpha, wo, k);
            table[i].x += sampled.weight;
            table[i].y += sampled.weight * schlick_weight(sampled.cosine);
        }
    }
}
