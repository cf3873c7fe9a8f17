// One probe volume of the LUXEL_lightmap extension, out and back in.
#pragma once

#include "formats/gltf/save/writer.h"

void write_probes(Writer *writer, json_t *json, const BakedLighting *lighting);

// `lighting` has its groups' names, and no probes yet. What is read is safe to walk.
bool read_probes(Context *cx, const GltfDocument *document, Json json, BakedLighting *lighting);
