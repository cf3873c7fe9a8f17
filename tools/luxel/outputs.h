// The command's own dealings with the files that it writes. The library's writer is no part of the public API, and
// these keep its rule: a file is replaced whole or not at all. A check or a write that fails has printed why.
#pragma once

#include <jansson.h>
#include <limits.h>
#include <stdbool.h>

typedef struct Path {
    char text[PATH_MAX];
} Path;

Path path_from(const char *start, const char *ending);
bool has_extension(const char *path, const char *extension); // In either case.

// Past any symbolic link. The file need not exist yet.
Path absolute_path(const char *path);

// Whether they name one regular file, or would once it is written. An empty path names none.
bool is_same_file(const char *a, const char *b);

// Finds out now that a file could not be written later. It leaves the file as it is.
bool check_writable(const char *path);

bool write_json(const json_t *json, const char *path);
