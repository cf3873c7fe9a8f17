// The name of a light group, as a value.
#pragma once

#include <luxel/bake.h>
#include <string.h>

typedef struct GroupName {
    char text[LX_GROUP_NAME_SIZE];
} GroupName;

// `name` fits. The bytes after it become zeros, so that equal names have equal bits.
static inline void copy_group_name(char to[LX_GROUP_NAME_SIZE], const char *name) {
    memset(to, 0, LX_GROUP_NAME_SIZE);
    memcpy(to, name, strnlen(name, LX_GROUP_NAME_SIZE - 1));
}

static inline GroupName group_name_from(const char *name) {
    GroupName copy;
    copy_group_name(copy.text, name);
    return copy;
}
