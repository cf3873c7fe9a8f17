// What is the same on every system.
#include "os/path.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void os_path_free(char **path) {
    int cause = errno;
    free(*path);
    *path = NULL;
    errno = cause;
}

char *os_path_format(const char *format, ...) {
    char *path;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&path, format, arguments);
    va_end(arguments);
    return size < 0 ? NULL : path;
}

bool os_path_is_within(const char *folder, const char *path) {
    size_t size = strlen(folder);
    return !strncmp(path, folder, size) && (folder[size - 1] == '/' || path[size] == '/' || !path[size]);
}
