// The palettes of the grids that a scene's volumes show. They name the rows of that scene's materials.
#pragma once

#include "gpu_scene/grid_cache.h"

// Its address holds for as long as it has users.
typedef struct ScenePalette {
    GpuVoxels *grid;
    Voxels *voxels; // Held, so that `grid` stays in its cache.
    Buffer buffer;
    uint32_t edits, users;
} ScenePalette;

// All zeros is an empty one.
typedef struct ScenePalettes {
    ARRAY(ScenePalette *) list;
    Map index_by_grid;
} ScenePalettes;

// Moves a user from `*palette`, which may be null, to the grid's, and brings that up to date.
bool scene_use_palette(Context *cx, GpuScene *scene, GpuVoxels *grid, ScenePalette **palette);
void scene_leave_palette(ScenePalettes *palettes, ScenePalette **palette); // Accepts null, and leaves null.
void scene_palettes_free(ScenePalettes *palettes);                         // Leaves it empty.
