// The DFG tables of shaders/material/dfg_lookup.h, on the host.
#pragma once

#include "asset/image.h"
#include "shaders/material/dfg_lookup.h"

enum {
    DFG_SLICE_ENTRIES = DFG_TABLE_SIZE * DFG_TABLE_SIZE,
    GGX_DFG_ENTRIES = DFG_IOR_SLICES * DFG_SLICE_ENTRIES,
    ANISOTROPIC_DFG_ENTRIES =
        ANISOTROPIC_DFG_AZIMUTHS * ANISOTROPIC_DFG_SIZE * ANISOTROPIC_DFG_SIZE * ANISOTROPIC_DFG_SIZE,
};

// `source` is a program's own table, which takes the place of the integrals, or null.
void fill_ggx_dfg(const Image *source, Float4 table[GGX_DFG_ENTRIES]);
void fill_sheen_dfg(Float4 table[DFG_SLICE_ENTRIES]);
void fill_anisotropic_dfg(Float2 table[ANISOTROPIC_DFG_ENTRIES]);
