// The command's own dealings with the files that it writes. The library's writer is no part of the public API, and
// these keep its rule: a file is replaced whole or not at all. A check or a write that fails has printed why.
#pragma once

#include <jansson.h>
#include <stdbool.h>

bool is_same_file(const char *a, const char *b); // Either may be null.

// Finds out now that a file could not be written later. It leaves the file as it is.
bool check_writable(const char *path);

bool write_json(const json_t *json, const char *path);
