#include "viewer/watch.h"

#include "base/file.h"
#include "base/map.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void add_path(Watch *watch, const char *path) {
    if (path) json_object_set_new_nocheck(watch->named, path, json_integer(file_stamp(path)));
}

static void add_uri(Watch *watch, const char *scene, const char *uri) {
    if (!uri || prefix_equal_ignoring_case(uri, "data:", 5)) return;
    int folder_size = os_path_is_absolute(uri) ? 0 : (int)(os_path_name(scene) - scene);
    OS_PATH char *path = os_path_format("%.*s%s", folder_size, scene, uri);
    if (!path) return;
    char *out = path + folder_size;
    for (; *uri; uri++) {
        bool escaped = *uri == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2]);
        *out++ = escaped ? (char)strtol((char[]){uri[1], uri[2], 0}, NULL, 16) : *uri;
        if (escaped) uri += 2;
    }
    *out = 0;
    add_path(watch, path);
}

// A .gltf's buffers and images. The loader never reads one that is missing, and the viewer must notice when it comes.
static void add_uris(Context *cx, Watch *watch, const char *scene) {
    static const char *const lists[] = {"buffers", "images"};
    OWNED Bytes text = {0};
    if (!has_extension(scene, ".gltf") || !file_read(cx, scene, UINT32_MAX, &text)) return;
    json_t *gltf = json_loadb((const char *)text.at, text.count, 0, NULL);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const json_t *list = json_object_get(gltf, lists[i]);
        for (size_t k = 0; k < json_array_size(list); k++)
            add_uri(watch, scene, json_string_value(json_object_get(json_array_get(list, k), "uri")));
    }
    json_decref(gltf);
}

void watch_start(Watch *watch, Run *run) {
    const Options *options = run->options;
    watch_free(watch);
    *watch = (Watch){.named = json_object(), .read = run->files->inputs};
    for (void *at = json_object_iter(watch->read); at; at = json_object_iter_next(watch->read, at))
        json_object_iter_set_new(watch->read, at, json_null()); // The next load may not read it again.
    add_path(watch, options->scene);
    add_path(watch, options->sky.path);
    add_path(watch, options->load.settings_path);
    add_uris(&run->files->cx, watch, options->scene);
}

void watch_free(Watch *watch) {
    json_decref(watch->named);
    *watch = (Watch){0};
}

// Adds the files' current stamps to `hash`, and returns whether any differs from its recorded one.
static bool poll_files(json_t *stamps, uint64_t *hash) {
    bool changed = false;
    const char *path;
    const json_t *recorded;
    json_object_foreach(stamps, path, recorded) {
        if (!json_is_integer(recorded)) continue;
        json_int_t stamp = file_stamp(path);
        changed |= stamp != json_integer_value(recorded);
        *hash = hash_bytes(*hash, &stamp, sizeof stamp);
    }
    return changed;
}

bool watch_finds_change(Watch *watch) {
    if (os_clock_seconds() - watch->polled_at < WATCH_SECONDS) return false;
    uint64_t hash = 0;
    bool changed = poll_files(watch->named, &hash);
    changed |= poll_files(watch->read, &hash);
    bool settled = hash == watch->last_hash;
    watch->last_hash = hash;
    watch->polled_at = os_clock_seconds();
    return changed && settled;
}
