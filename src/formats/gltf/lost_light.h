// gltfpack and glTF-Transform drop the extensions that they do not know, and so a file's baked light, but keep the
// extras of its "asset". A file names there the extension that has its light, so that a reader can tell it was lost.
#pragma once

#include "formats/gltf/save/writer.h"

// Sets or removes that name, by what the document now holds.
void name_light_extension(Writer *writer);

// Fails for a file that has lost its light, or only warns if that is `allowed`.
bool check_light_is_kept(Context *cx, const char *path, Json root, bool allowed);
