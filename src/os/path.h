// Paths, in UTF-8 and of any length. '/' separates folders on every system, and on Windows so does a backslash.
//
// A function that returns `char *` allocates it, or gives null and sets errno.
// `OS_PATH char *path = ...` frees it with its scope.
#pragma once

#include "os/text.h"

void os_path_free(char **path); // Accepts a null path, and leaves errno alone.
#define OS_PATH __attribute__((cleanup(os_path_free)))

char *os_path_format(const char *format, ...) OS_PRINTF(1, 2);

// The last component, within `path`. It is "" if the path ends with a separator.
const char *os_path_name(const char *path);

// What comes before that, with no separator at its end unless it is the root. "." if there is nothing.
char *os_path_folder(const char *path);

bool os_path_is_absolute(const char *path);

// The absolute path of a file or folder that exists, with no symbolic link, backslash, "." or ".." in it.
char *os_path_resolve(const char *path);

// Whether `path` is `folder` or lies in its tree. Both must have been resolved.
bool os_path_is_within(const char *folder, const char *path);

// Finds the file at `name`, which starts from `folder` unless it is absolute. With `any_case`, its ASCII letters match
// in either case.
char *os_path_find_file(const char *folder, const char *name, bool any_case);

char *os_working_folder(void);

// A folder for large temporary files, which is on a disk and not in memory. Never null, and not to be freed.
const char *os_temporary_folder(void);
