// The material extensions that are only factors and textures, as a table from which they are both read and written.
#pragma once

#include "asset/material.h"

typedef struct ExtensionFactor {
    const char *key; // Null after the last.
    size_t offset;   // In a Material.
    size_t count;    // Of floats.
    float least, most;
} ExtensionFactor;

typedef struct ExtensionTexture {
    const char *key; // Null after the last.
    TextureRole role;
} ExtensionTexture;

typedef struct MaterialExtension {
    const char *name; // Null after the last.
    ExtensionFactor factors[5];
    ExtensionTexture textures[4];
} MaterialExtension;

extern const MaterialExtension MATERIAL_EXTENSIONS[];
