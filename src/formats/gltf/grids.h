// Volumes and their grids of voxels, out and back in. See docs/file-format.md.
#pragma once

#include "asset/voxels.h"
#include "formats/gltf/save/writer.h"
#include "world/world.h"

// Fills `object`, and adds the grid to the "grids" of the root's `extension` unless `index_by_grid` has it already.
void write_volume(Writer *writer, json_t *object, const VoxelVolume *volume, json_t *extension, Map *index_by_grid);

typedef ARRAY(Voxels *) Grids; // Held.

void grids_free(Grids *grids);
bool read_grids(Context *cx, const GltfDocument *document, Json extension, Grids *grids);
bool read_volume(Context *cx, Json object, const Grids *grids, VoxelVolume *volume); // Its grid is still the list's.
