// What textures.c offers besides the calls of store.h.
#pragma once

#include "gpu_scene/store.h"

static inline bool role_is_srgb(TextureRole role) {
    return role == TEXTURE_BASE_COLOR || role == TEXTURE_EMISSION || role == TEXTURE_SPECULAR_COLOR ||
           role == TEXTURE_SHEEN_COLOR || role == TEXTURE_DIFFUSE_TRANSMISSION_COLOR;
}

// Makes mip levels for more of the rows of an image whose pixels are there, and takes their texels from `*budget`.
// `mips` starts as no buffer, and `*rows` as 0. With the last row, the asset cache takes the buffer.
bool scene_make_some_mips(Context *cx, GpuScene *scene, const Image *image, bool srgb, Buffer *mips, size_t *rows,
                          size_t *budget);
