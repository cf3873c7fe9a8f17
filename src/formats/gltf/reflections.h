// The reflection probes of a probe volume of the LUXEL_lightmap extension, out and back in.
#pragma once

#include "formats/gltf/save/writer.h"
#include "formats/ktx2.h"

// Both add "reflections" to a volume's object, if it has any. The first writes no image, and returns that object.
json_t *write_reflection_probes(Writer *writer, json_t *volume, const Reflections *reflections);
void write_reflections(Writer *writer, json_t *volume, const BakedLighting *lighting);

static inline Ktx2Image reflection_texels(const Reflections *reflections, uint32_t image) {
    return (Ktx2Image){reflections->images[image].radiance, KTX2_RGBA16_SFLOAT, reflections->width,
                       reflections->height};
}

// `lighting` has its groups' names. Its reflections are to be freed even after a failure.
bool read_reflections(Context *cx, const GltfDocument *document, Json volume, BakedLighting *lighting);

// What a volume's tiles would unpack to, by its JSON alone, which need not be sound.
double reflection_bytes(Json volume);
