// What a glTF's URIs may lead to: their own data, or a file within the folder trees that are allowed. The
// files of a scene in memory come from the program, and never from the disk.
#pragma once

#include "formats/source.h"
#include "os/path.h"

#define MAX_PATH_URI_SIZE 4095 // Bytes. The search for a missing file's deepest folder grows faster than its length.

typedef struct UriScope {
    char *folder;            // Where relative URIs start. On a disk both are absolute, and free of symbolic links.
    char *root;              // The other tree that they may lead into.
    const lx_source *source; // The scene.
    Span found;              // In memory, the file that was resolved last.
} UriScope;

// A null `root` is the folder of the scene. `scope` is to be closed even after a failure.
bool uri_scope_open(Context *cx, const lx_source *source, const char *root, UriScope *scope);
void uri_scope_close(UriScope *scope);

bool uri_is_data(const char *uri);
bool uri_decode_data(Context *cx, const char *uri, Bytes *bytes);

// Finds the file that a URI names. Refuses any scheme, and any path that ends up outside both trees.
// The result is an OS_PATH, or null on failure.
char *uri_resolve(Context *cx, UriScope *scope, const char *uri);

// Appends the file that was resolved last, at that path. Errors begin with it.
bool uri_read(Context *cx, const UriScope *scope, const char *path, size_t limit, Bytes *bytes);
