// OBJ and FBX, as docs/input.md describes. Assimp parses them, and they become glTF in memory.
#pragma once

#include "asset/model.h"

bool is_assimp_path(const char *path);

ModelAsset *assimp_load(Context *cx, const char *path, const lx_load_options *options); // Errors begin with the path.
