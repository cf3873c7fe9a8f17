// The pages of the LUXEL_lightmap extension. lighting.h declares their writing.
#pragma once

#include "formats/gltf/lighting.h"

// `lighting` has a page for each item of `list`, and its groups' names.
bool read_pages(Context *cx, const GltfDocument *document, Json list, BakedLighting *lighting);
