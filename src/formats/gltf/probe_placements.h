// All the probe volumes of the LUXEL_lightmap extension, and where each stands, out and back in.
#pragma once

#include "formats/gltf/save/steps.h"

// `scene_from_bake` is the extension's "matrix". A saved world keeps a lone volume's owner too.
void write_probe_placements(Writer *writer, World *world, const SavedNodes *nodes, const Affine *scene_from_bake,
                            bool is_saved_world);

// For a model that has its nodes and its lighting.
bool read_probe_placements(Context *cx, const GltfDocument *document, Json extension, ModelAsset *model);
