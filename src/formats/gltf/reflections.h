// The reflection probes of a probe volume of the LUXEL_lightmap extension, out and back in.
#pragma once

#include "formats/gltf/save/writer.h"
#include "formats/ktx2.h"

// Adds "reflections" to a volume's object, if it has any. The first leaves each image's object with only its scale.
void write_reflection_probes(Writer *writer, json_t *volume, const Reflections *reflections);
void write_reflections(Writer *writer, json_t *volume, const Reflections *reflections);

// The object of one of the images that those have added.
json_t *reflection_image_object(const json_t *volume, uint32_t image);

static inline Ktx2Image reflection_texels(const Reflections *reflections, uint32_t image) {
    return (Ktx2Image){reflections->images[image].radiance, KTX2_RGBA16_SFLOAT, reflections->width,
                       reflections->height};
}

// `reflections` starts as all zeros, and is to be freed even after a failure.
bool read_reflections(Context *cx, const GltfDocument *document, Json volume, Reflections *reflections);
