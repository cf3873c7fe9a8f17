#include "os/path.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *os_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *os_path_folder(const char *path) {
    size_t size = (size_t)(os_path_name(path) - path);
    while (size > 1 && path[size - 1] == '/') size--;
    return size ? strndup(path, size) : strdup(".");
}

bool os_path_is_absolute(const char *path) { return path[0] == '/'; }

char *os_path_resolve(const char *path) { return realpath(path, NULL); }

// Writes a glob(3) pattern that matches `text`, in at most four bytes for each of its own, and returns the end.
static char *write_pattern(char *pattern, const char *text, bool any_case) {
    for (; *text; text++) {
        char lower = (char)(*text | 32);
        if (any_case && lower >= 'a' && lower <= 'z')
            pattern += sprintf(pattern, "[%c%c]", lower, lower & ~32);
        else
            pattern += sprintf(pattern, "%s%c", strchr("*?[\\", *text) ? "\\" : "", *text);
    }
    return pattern;
}

char *os_path_find_file(const char *folder, const char *name, bool any_case) {
    if (strlen(name) >= PATH_MAX) { // No file has such a name, and glob() would recurse for each of its folders.
        errno = ENAMETOOLONG;
        return NULL;
    }
    char *pattern = malloc(4 * (strlen(folder) + strlen(name)) + 2);
    if (!pattern) return NULL;
    char *end = os_path_is_absolute(name) ? pattern : write_pattern(pattern, folder, false);
    *end++ = '/';
    *write_pattern(end, name + strspn(name, "/"), any_case) = 0;

    glob_t matches = {0};
    // GLOB_MARK ends a folder's path with a slash.
    bool found = glob(pattern, GLOB_MARK, NULL, &matches) == 0 && *os_path_name(matches.gl_pathv[0]);
    char *path = found ? strdup(matches.gl_pathv[0]) : NULL;
    globfree(&matches);
    free(pattern);
    if (!path) errno = found ? ENOMEM : ENOENT;
    return path;
}

char *os_working_folder(void) { return getcwd(NULL, 0); }

const char *os_temporary_folder(void) {
    const char *folder = getuid() == geteuid() ? getenv("TMPDIR") : NULL;
    return folder && *folder ? folder : "/var/tmp"; // Unlike /tmp, it is never kept in memory.
}
