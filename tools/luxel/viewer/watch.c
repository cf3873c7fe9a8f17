#include "viewer/watch.h"

#include "terminal.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void add_path(Watch *watch, const char *path) {
    if (path) json_array_append_new(watch->paths, json_string_nocheck(path));
}

static void add_uri(Watch *watch, const char *scene, const char *uri) {
    if (!uri || !strncasecmp(uri, "data:", 5)) return;
    const char *slash = *uri == '/' ? NULL : strrchr(scene, '/');
    char path[PATH_MAX];
    size_t length = (size_t)snprintf(path, sizeof path, "%.*s", slash ? (int)(slash + 1 - scene) : 0, scene);
    for (; *uri && length + 1 < sizeof path; uri++, length++) {
        bool escaped = *uri == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2]);
        path[length] = escaped ? (char)strtol((char[]){uri[1], uri[2], 0}, NULL, 16) : *uri;
        path[length + 1] = 0;
        if (escaped) uri += 2;
    }
    add_path(watch, path);
}

// The loader cannot say which these are, since it may have failed for want of one. A binary scene is no JSON.
static void add_companions(Watch *watch, const char *scene) {
    static const char *const lists[] = {"buffers", "images"};
    json_t *gltf = json_load_file(scene, 0, NULL);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const json_t *list = json_object_get(gltf, lists[i]);
        for (size_t k = 0; k < json_array_size(list); k++)
            add_uri(watch, scene, json_string_value(json_object_get(json_array_get(list, k), "uri")));
    }
    json_decref(gltf);
}

static uint64_t stamp_of(const Watch *watch) {
    uint64_t stamp = 0;
    for (size_t i = 0; i < json_array_size(watch->paths); i++) {
        struct stat status;
        if (stat(json_string_value(json_array_get(watch->paths, i)), &status) != 0) status = (struct stat){0};
        const uint64_t facts[] = {status.st_ino, (uint64_t)status.st_size, (uint64_t)status.st_ctim.tv_sec,
                                  (uint64_t)status.st_ctim.tv_nsec};
        for (size_t k = 0; k < COUNT_OF(facts); k++) stamp = (stamp ^ stamp >> 32 ^ facts[k]) * 0x9e3779b97f4a7c15;
    }
    return stamp;
}

void watch_start(Watch *watch, const Options *options) {
    watch_free(watch);
    watch->paths = json_array();
    add_path(watch, options->scene);
    add_path(watch, options->sky.path);
    add_path(watch, options->load.settings_path);
    add_companions(watch, options->scene);
    watch->loaded = watch->seen = stamp_of(watch);
}

void watch_free(Watch *watch) {
    json_decref(watch->paths);
    *watch = (Watch){0};
}

bool watch_finds_change(Watch *watch) {
    if (seconds_now() - watch->seen_at < WATCH_SECONDS) return false;
    uint64_t before = watch->seen;
    watch->seen = stamp_of(watch);
    watch->seen_at = seconds_now();
    return watch->seen == before && watch->seen != watch->loaded;
}
