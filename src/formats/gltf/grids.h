// A grid of voxels in a saved world, out and back in. See docs/file-format.md.
#pragma once

#include "asset/voxels.h"
#include "formats/gltf/save/writer.h"

void write_grid(Writer *writer, json_t *object, const Voxels *grid);
Voxels *read_grid(Context *cx, const GltfDocument *document, Json object); // Null on failure.
