#include "os/posix/cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

// A file that is missing, or says "max", sets no limit.
static uint64_t read_limit(const char *path) {
    char text[32] = "";
    FILE *file = fopen(path, "re");
    if (!file) return UINT64_MAX;
    uint64_t bytes = fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0;
    fclose(file);
    return bytes ? bytes : UINT64_MAX;
}

// A container may see its own group as the root, so the walk goes on past folders that are missing.
static uint64_t limit_along(const char *root, const char *controller, char *group, const char *name) {
    uint64_t limit = UINT64_MAX;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = 0;
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s%s/%s", root, controller, group, name);
        limit = least(limit, read_limit(path));
    }
    return limit;
}

// The lines are "0::GROUP" for version 2 and "NUMBER:memory:GROUP" for version 1, as cgroups(7) describes.
uint64_t cgroup_memory_limit(const char *membership, const char *root) {
    uint64_t limit = UINT64_MAX;
    FILE *file = fopen(membership, "re");
    if (!file) return limit;
    for (char line[PATH_MAX / 2]; fgets(line, sizeof line, file);) {
        char *version_1 = strstr(line, ":memory:");
        if (!strncmp(line, "0::", 3))
            limit = least(limit, limit_along(root, "", line + 3, "memory.max"));
        else if (version_1)
            limit = least(limit, limit_along(root, "/memory", version_1 + 8, "memory.limit_in_bytes"));
    }
    fclose(file);
    return limit;
}
