// Checks of the events of clips, and of the short names that they and bones have.
#pragma once

#include "api/check.h"

#include <luxel/animation.h>

static inline bool check_name(Context *cx, const char *name) {
    size_t size = sizeof((lx_clip_event *)0)->name;
    return strnlen(name, size) < size ||
           fail(cx, LX_ERROR_INVALID_ARGUMENT, "the name \"%.*s\" is longer than %zu bytes", (int)size, name, size - 1);
}

static inline bool check_clip_events(Context *cx, const lx_clip_event *events, uint32_t count, double seconds) {
    if (count && !CHECK_POINTER(cx, events)) return false;
    for (uint32_t i = 0; i < count; i++)
        if (!check_name(cx, events[i].name) || !check_range(cx, "seconds", events[i].seconds, 0, seconds))
            return fail_within(cx, "events[%u]", i);
    return true;
}
