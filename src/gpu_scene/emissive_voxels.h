// The exposed faces of a grid's emissive voxels, which are sampled as lights.
#pragma once

#include "asset/voxels.h"

// A square of cells' faces.
typedef struct VoxelFace {
    uint32_t element; // These two are as in a Hit.
    Float2 low;
    float side;
} VoxelFace;

// All zeros is an empty one.
typedef struct EmissiveVoxels {
    ARRAY(VoxelFace) faces;
    uint64_t hash;     // Of the faces.
    Bytes brick_emits; // Whether each brick has an emissive cell, so that an edit need not read them all again.
} EmissiveVoxels;

// Call it before the grid's dirty rows are cleared. A palette slot with more than `max_faces` is left out: it is then
// large enough for paths to find.
bool emissive_voxels_update(Context *cx, const Voxels *voxels, bool palette_changed, uint32_t max_faces,
                            EmissiveVoxels *emissive);
void emissive_voxels_free(EmissiveVoxels *emissive); // Leaves it empty.
