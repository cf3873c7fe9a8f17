// Reading the DFG table: the directional albedo of the GGX lobe, which render/dfg_table.c integrates.
//
// Karis, "Real Shading in Unreal Engine 4", 2013.
#ifndef SHADERS_MATERIAL_DFG_LOOKUP_H
#define SHADERS_MATERIAL_DFG_LOOKUP_H

#include "shaders/layout/math.h"

#define DFG_TABLE_SIZE 32u

// The albedo is f0 times the first of the pair, plus f90 times the second. Rows go by roughness, and columns by the
// square root of the cosine.
FN vec2 dfg_lookup(Float2Table table, float roughness, float cosine) {
    vec2 at = vec2(sqrtf(saturate(cosine)), saturate(roughness)) * (to_float(DFG_TABLE_SIZE) - 1.001f);
    uint first = to_uint(at[1]) * DFG_TABLE_SIZE + to_uint(at[0]), below = first + DFG_TABLE_SIZE;
    float s = at[0] - floorf(at[0]), t = at[1] - floorf(at[1]);
    return (unpack2(AT(table, first)) * (1.0f - s) + unpack2(AT(table, first + 1u)) * s) * (1.0f - t) +
           (unpack2(AT(table, below)) * (1.0f - s) + unpack2(AT(table, below + 1u)) * s) * t;
}

#endif
