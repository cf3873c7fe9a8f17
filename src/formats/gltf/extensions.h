// Which of glTF's extensions Luxel reads.
#pragma once

#include "formats/gltf/json.h"

// Refuses a file that requires an extension which Luxel does not read, by name and with how to convert it.
bool gltf_check_required_extensions(Context *cx, Json root);

// One warning for all the extensions that a file uses, and that Luxel passes over.
void gltf_warn_of_extensions(Context *cx, const char *path, Json root);
