// Reading the DFG tables: the directional albedo of each lobe, which gpu_scene/dfg_tables.c integrates. Their columns
// go by the square root of the view's cosine, and their rows by roughness.
//
// Karis, "Real Shading in Unreal Engine 4", 2013.
#ifndef SHADERS_MATERIAL_DFG_LOOKUP_H
#define SHADERS_MATERIAL_DFG_LOOKUP_H

#include "shaders/layout/scene.h"
#include "shaders/material/fresnel.h"

#define DFG_TABLE_SIZE 32u
#define DFG_IOR_SLICES 9u // Slice k is for the index at which sqrt(f0) is k^2 / 80. So 1, 1.5 and 9 have their own.
#define ANISOTROPIC_DFG_SIZE 12u
#define ANISOTROPIC_DFG_AZIMUTHS 8u

// What the GGX lobe reflects by single scattering, if its Fresnel term is...
STRUCT(Dfg) {
    float white;      // 1,
    float schlick;    // schlick_weight(),
    float dielectric; // or a dielectric's fresnel_weight().
    float mean_white; // The mean of `white` over the hemisphere.
};

// From a coordinate between 0 and 1. The entry after its whole part always exists.
FN float table_position(float x, uint size) { return saturate(x) * (to_float(size) - 1.0001f); }

FN vec4 read_dfg_slice(Float4Table table, uint slice, float roughness, float cosine) {
    float x = table_position(sqrtf(saturate(cosine)), DFG_TABLE_SIZE), y = table_position(roughness, DFG_TABLE_SIZE);
    uint first = (slice * DFG_TABLE_SIZE + to_uint(y)) * DFG_TABLE_SIZE + to_uint(x), below = first + DFG_TABLE_SIZE;
    float s = x - to_float(to_uint(x)), t = y - to_float(to_uint(y));
    return (unpack4(AT(table, first)) * (1.0f - s) + unpack4(AT(table, first + 1u)) * s) * (1.0f - t) +
           (unpack4(AT(table, below)) * (1.0f - s) + unpack4(AT(table, below + 1u)) * s) * t;
}

// `ior` is from 1 to MAX_FRESNEL_IOR, or SCHLICK.
HOT_FN Dfg dfg_lookup(DfgTables tables, float ior, float roughness, float cosine) {
    float z = ior == SCHLICK ? 0.0f : sqrtf(80.0f * (ior - 1.0f) / (ior + 1.0f));
    uint slice = to_uint(z + 1e-3f);
    vec4 entry = read_dfg_slice(tables.ggx, slice, roughness, cosine);
    if (z - to_float(slice) > 1e-3f)
        entry += (read_dfg_slice(tables.ggx, slice + 1u, roughness, cosine) - entry) * (z - to_float(slice));
    Dfg dfg = {entry[0], entry[1], ior == SCHLICK ? entry[1] : entry[2], entry[3]};
    return dfg;
}

// The roughness of the isotropic lobe that is most like an anisotropic one.
FN float mean_roughness(vec2 alpha) { return sqrtf(0.5f * (alpha[0] + alpha[1])); }

// Corrects the entry at mean_roughness(). `wo` is in the surface's space.
FN Dfg anisotropic_dfg(DfgTables tables, Dfg isotropic, vec2 alpha, vec3 wo) {
    // The azimuth goes by the square root of its cosine, since masking changes fastest where the view crosses the
    // grain.
    float along = sqrtf(fabsf(wo[0]) / sqrtf(maxf(square(wo[0]) + square(wo[1]), 1e-12f)));
    vec4 at =
        vec4(table_position(sqrtf(saturate(wo[2])), ANISOTROPIC_DFG_SIZE),
             table_position(sqrtf(alpha[0]), ANISOTROPIC_DFG_SIZE),
             table_position(sqrtf(alpha[1]), ANISOTROPIC_DFG_SIZE), table_position(along, ANISOTROPIC_DFG_AZIMUTHS));
    vec2 sum = vec2(0.0f, 0.0f);
    for (uint corner = 0u; corner < 16u; corner++) {
        uint index = 0u;
        float weight = 1.0f;
        for (int axis = 3; axis >= 0; axis--) {
            uint upper = corner >> axis & 1u;
            index = index * ANISOTROPIC_DFG_SIZE + to_uint(at[axis]) + upper;
            weight *= 1.0f - fabsf(at[axis] - to_float(to_uint(at[axis]) + upper));
        }
        sum += unpack2(AT(tables.anisotropic, index)) * weight;
    }
    float change = (sum[1] - isotropic.schlick) * saturate(isotropic.dielectric / maxf(isotropic.schlick, 1e-12f));
    Dfg dfg = {sum[0], sum[1], isotropic.dielectric + change, isotropic.mean_white};
    return dfg;
}

FN vec3 ggx_albedo(Dfg dfg, vec3 f0, vec3 f90) { return f0 * (dfg.white - dfg.dielectric) + f90 * dfg.dielectric; }

// Of a white sheen. At grazing angles it passes 1.
FN float sheen_dfg(DfgTables tables, float roughness, float cosine) {
    return read_dfg_slice(tables.sheen, 0u, roughness, cosine)[0];
}

// The directional albedo of a whole clearcoat.
HOT_FN float clearcoat_dfg(DfgTables tables, float roughness, float cosine) {
    Dfg dfg = dfg_lookup(tables, CLEARCOAT_IOR, roughness, cosine);
    return lerp(dfg.dielectric, dfg.white, f0_from_ior(CLEARCOAT_IOR));
}

#endif
