// The members of LUXEL_lightmap that hold the state of entities and components. See docs/file-format.md.
#pragma once

#include "asset/model.h"
#include "formats/gltf/document.h"

bool read_node_state(Context *cx, const GltfDocument *document, ModelAsset *model);
