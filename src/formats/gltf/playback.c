#include "formats/gltf/playback.h"

#include "formats/gltf/component_fields.h"

#include <float.h>

#define FIELD(key, member, ...) \
    { key, offsetof(Playback, member), __VA_ARGS__ }

static const Field PLAYBACK_FIELDS[] = {FIELD("loop", settings.loop, .type = FIELD_BOOL),
                                        FIELD("speed", settings.speed, .type = FIELD_FLOAT, -MOST, MOST),
                                        FIELD("fadeSeconds", settings.fade_seconds, .type = FIELD_FLOAT, 0, MOST),
                                        FIELD("seconds", settings.seconds, .type = FIELD_DOUBLE, -FLT_MAX, FLT_MAX),
                                        FIELD("starting", is_starting, .type = FIELD_BOOL),
                                        {0}};
static const Field FADE_FIELDS[] = {FIELD("fadedSeconds", faded_seconds, .type = FIELD_DOUBLE, 0, MOST), {0}};

void write_animator(Writer *writer, json_t *object, const Animator *animator, uint32_t first_clip) {
    if (animator->is_of_volume) put(writer, object, "ofVolume", json_true());
    for (uint32_t i = 0; i < animator->count; i++) {
        const Playback *playback = &animator->playbacks[i];
        put(writer, object, "clip", json_integer(first_clip + playback->settings.clip));
        write_fields(writer, object, PLAYBACK_FIELDS, playback);
        if (i + 1 == animator->count) return;
        write_fields(writer, object, FADE_FIELDS, playback);
        object = object_in(writer, object, "fading");
    }
}

bool read_animator(Context *cx, Json object, uint32_t clip_count, Animator *animator) {
    *animator = (Animator){0};
    if (!field_bool(cx, object, "ofVolume", &animator->is_of_volume)) return false;
    while (object.value) {
        if (animator->count == MAX_PLAYBACKS)
            return fail_field(cx, object, NULL, LX_ERROR_BAD_FILE, "makes over %d clips at once", MAX_PLAYBACKS);
        Playback *playback = &animator->playbacks[animator->count++];
        playback->settings = LX_DESC(lx_animator);
        if (!field_present(cx, object, "clip") ||
            !field_index(cx, object, "clip", animator->is_of_volume ? UINT32_MAX : clip_count,
                         &playback->settings.clip) ||
            !read_fields(cx, object, PLAYBACK_FIELDS, playback) || !read_fields(cx, object, FADE_FIELDS, playback) ||
            !field_object(cx, object, "fading", &object))
            return false;
    }
    return true;
}

void write_clip_events(Writer *writer, json_t *object, const lx_clip_event *events, size_t count) {
    for (size_t i = 0; i < count; i++) {
        json_t *event = push(writer, list_in(writer, object, "events"), json_object());
        put_name(writer, event, events[i].name);
        put(writer, event, "seconds", json_real(events[i].seconds));
    }
}

// One that was not UTF-8 may have grown as it was written, and is cut.
bool read_short_name(Context *cx, Json object, char name[32]) {
    const char *given = "";
    if (!field_string(cx, object, "name", &given)) return false;
    memset(name, 0, 32);
    memcpy(name, given, strnlen(given, 31));
    return true;
}

bool read_clip_events(Context *cx, Json object, float seconds, ClipEvents *events) {
    Json list;
    if (!field_objects(cx, object, "events", &list)) return false;
    for (uint32_t i = 0; i < length_of(list); i++) {
        lx_clip_event event = {0};
        if (!read_short_name(cx, item_of(list, i), event.name) ||
            !field_float(cx, item_of(list, i), "seconds", 0, FLT_MAX, &event.seconds))
            return false;
        event.seconds = minf(event.seconds, seconds); // Another tool may have shortened the clip.
        if (!array_push(cx, events, event)) return false;
    }
    sort_clip_events(events->at, events->count);
    return true;
}
