// The palettes of the grids that a scene's volumes have shown. They name the rows of that scene's materials. One stays
// for as long as anything else holds its grid, and each of its users does.
#pragma once

#include "gpu_scene/grid_cache.h"

// Its address holds for as long as it lives.
typedef struct ScenePalette {
    Voxels *voxels;  // Held.
    GpuVoxels *grid; // While it has users.
    Buffer buffer;
    uint32_t edits;
} ScenePalette;

// All zeros is an empty one.
typedef struct ScenePalettes {
    ARRAY(ScenePalette *) list;
    Map index_by_voxels;
    size_t cursor, added; // For its sweep.
} ScenePalettes;

// Moves a user from `*palette`, which may be null, to the grid's, and brings that up to date.
bool scene_use_palette(Context *cx, GpuScene *scene, GpuVoxels *grid, ScenePalette **palette);
void palette_leave(ScenePalette **palette); // Accepts null, and leaves null.

void scene_palettes_sweep(ScenePalettes *palettes);              // As grid_cache_sweep().
void scene_palettes_drop(ScenePalettes *palettes, size_t index); // It has no users.
void scene_palettes_free(ScenePalettes *palettes);               // None has. Leaves it empty.
