// MagicaVoxel's .vox files, as docs/input.md describes.
#pragma once

#include "asset/model.h"
#include "base/file.h"

#define MAX_VOX_FILE_BYTES ((size_t)1 << 31)

bool is_vox_path(const char *path);

// Errors begin with the path.
ModelAsset *vox_load(Context *cx, const char *path, Span file, const lx_load_options *options);
ModelAsset *vox_decode(Context *cx, const char *name, Span bytes, const lx_load_options *options);
