// What a glTF's URIs may lead to: their own data, or a file within the folder trees that are allowed.
#pragma once

#include "base/file.h"

#include <limits.h>

typedef struct UriScope {
    char folder[PATH_MAX]; // Where relative URIs start. Both are absolute, and free of symbolic links.
    char root[PATH_MAX];   // The other tree that they may lead into.
} UriScope;

// A null `root` is the folder of the scene.
bool uri_scope_open(Context *cx, const char *scene_path, const char *root, UriScope *scope);

bool uri_is_data(const char *uri);
bool uri_decode_data(Context *cx, const char *uri, Bytes *bytes);

// Finds the file that a URI names. Refuses any scheme, and any path that ends up outside both trees.
bool uri_resolve(Context *cx, const UriScope *scope, const char *uri, char path[PATH_MAX]);
