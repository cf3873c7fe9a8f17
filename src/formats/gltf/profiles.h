// A document's light profiles, in and out. They are the list of EXT_lights_ies, which the files that luxel_ies
// settings name then join. So a saved file has them all, and needs none beside it.
#pragma once

#include "formats/gltf/document.h"
#include "formats/gltf/uri.h"

#define IES_EXTENSION "EXT_lights_ies"

typedef struct Writer Writer;

// Reads the extension's list.
bool read_profiles(Context *cx, GltfDocument *document, UriScope *scope);

// The index of the profile of that name, which is read as a URI if there is none yet.
bool find_profile(Context *cx, GltfDocument *document, UriScope *scope, const char *name, uint32_t *index);

// The index of the profile in the file at `path`, which may lie anywhere.
bool add_profile_file(Context *cx, GltfDocument *document, const char *path, uint32_t *index);

// Puts the source's profiles into views, each at its own index.
void embed_profiles(Writer *writer);

// A new value: the profile's index. It is added, unless it is there already.
json_t *write_profile(Writer *writer, const LightProfile *profile);
