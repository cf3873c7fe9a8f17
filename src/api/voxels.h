// What the calls on grids share.
#pragma once

#include "api/app.h"
#include "asset/voxels.h"

Voxels *find_voxels(lx_app *app, lx_voxels voxels);         // Null for a null app too.
Voxels *find_voxels_to_edit(lx_app *app, lx_voxels voxels); // A stepped bake that is starting takes it first.
bool check_cell(Context *cx, const char *name, lx_cell cell);
bool grid_has_clip(Context *cx, const Voxels *grid, uint32_t clip);

static inline ivec3 cell_from(lx_cell cell) { return ivec3(cell.x, cell.y, cell.z); }

static inline CellBox box_between(lx_cell from, lx_cell to) {
    return (CellBox){min_ints(cell_from(from), cell_from(to)), max_ints(cell_from(from), cell_from(to))};
}
