// What a baked file says of its nodes and its frames that glTF has no words for. See docs/file-format.md.
#pragma once

#include "asset/model.h"
#include "formats/gltf/document.h"

bool read_switches(Context *cx, const GltfDocument *document, ModelAsset *model);
