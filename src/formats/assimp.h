// OBJ and FBX, as docs/input.md describes. Assimp parses them, and they become glTF in memory.
#pragma once

#include "asset/model.h"
#include "formats/source.h"

bool is_assimp_path(const char *path);

// From a source's bytes, which it may take from `file`. Errors begin with the path.
ModelAsset *assimp_decode(Context *cx, const lx_source *source, Bytes *file, const lx_load_options *options);
