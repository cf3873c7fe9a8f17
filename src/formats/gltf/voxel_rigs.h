// The bones and clips of grids, out and back in. See docs/file-format.md.
#pragma once

#include "asset/voxel_rig.h"
#include "formats/gltf/save/writer.h"

void write_voxel_rig(Writer *writer, json_t *object, const VoxelRig *rig);
// Adds to `bytes` what its keys take. Null on failure.
VoxelRig *read_voxel_rig(Context *cx, const GltfDocument *document, Json object, double *bytes);
