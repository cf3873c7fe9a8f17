// The exposed faces of a grid's emissive voxels, which are sampled as lights.
#pragma once

#include "asset/voxels.h"

// A square of cells' faces.
typedef struct VoxelFace {
    uint32_t element; // These two are as in a Hit.
    Float2 low;
    float side;
} VoxelFace;

// The faces of the cells in a cube, which an edit replaces together.
typedef struct VoxelPatch {
    CellBox cube;
    uint32_t first, count;
    uint64_t hash; // Of its faces and the palette.
    bool is_outdated;
} VoxelPatch;

// All zeros is an empty one.
typedef struct EmissiveVoxels {
    ARRAY(VoxelFace) faces;
    ARRAY(VoxelPatch) patches;
    uint64_t hash; // Of all the patches.
    uint32_t palette_edits;
    uint32_t counts[VOXEL_SLOTS]; // Of each slot's faces. One that has passed the limit stays there.
} EmissiveVoxels;

// Call it before the grid's dirty rows are cleared. A palette slot with more than `max_faces` is left out until the
// palette changes: it is then large enough for paths to find.
bool emissive_voxels_update(Context *cx, const Voxels *voxels, bool palette_changed, uint32_t max_faces,
                            EmissiveVoxels *emissive);
void emissive_voxels_free(EmissiveVoxels *emissive); // Leaves it empty.
