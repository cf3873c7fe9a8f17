// The indices by which one part of a glTF document refers to another.
#pragma once

#include "formats/gltf/save/writer.h"

// The top-level lists through which a scene reaches binary data.
typedef enum GltfList {
    LIST_NODES,
    LIST_SKINS,
    LIST_MESHES,
    LIST_MATERIALS,
    LIST_TEXTURES,
    LIST_IMAGES,
    LIST_ACCESSORS,
    LIST_VIEWS,
    LIST_COUNT,
} GltfList;

extern const char *const LIST_NAMES[LIST_COUNT];

// Why a number is taken for an index.
typedef enum Evidence {
    BY_SCHEMA,        // In core glTF or a known extension. Only these may be renumbered.
    BY_EXTENSION_KEY, // In an unknown extension, under a key such as "bufferView".
    BY_EXTRAS_KEY,    // The same, in extras.
    BY_VALUE_ALONE,   // Any other whole number in an unknown extension, which may be an index into any list.
} Evidence;

typedef struct Reference {
    json_t *value; // The number, or a JSON pointer.
    GltfList list;
    uint32_t index; // Not checked against the list.
    Evidence evidence;
} Reference;

typedef ARRAY(Reference) References;

// Appends the references at any depth of `value`, which is the root's member `key` or an item of that list.
void find_references(Writer *writer, const char *key, json_t *value, References *found);

// Those of a whole document.
void find_all_references(Writer *writer, json_t *root, References *found);

// Whether find_references() knows which of an extension's members are indices.
bool has_known_schema(const char *extension);
