#include "clips.h"

#include <stdlib.h>
#include <string.h>

// A name comes first, since one may look like a number.
uint32_t clip_named(lx_app *app, lx_model_asset asset, const char *text) {
    uint32_t clip;
    if (lx_find_clip(app, asset, text, &clip) == LX_OK) return clip;
    bool numeric = !text[strspn(text, "0123456789")] && strlen(text) < 10;
    return numeric ? (uint32_t)strtoul(text, NULL, 10) : UINT32_MAX;
}

uint32_t count_clips(lx_app *app, lx_model_asset asset) {
    uint32_t count = 0;
    while (lx_get_clip_info(app, asset, count, &LX_DESC(lx_clip_info)) == LX_OK) count++;
    return count;
}

bool pose_scene(Run *run, lx_entity root, lx_model_asset asset) {
    const Options *options = run->options;
    if (!options->clip && !GIVEN(options, clip_seconds)) return true;
    lx_clip_info info = LX_DESC(lx_clip_info);
    uint32_t first = 0, end = count_clips(run->app, asset);
    if (!end) return fail_with("%s: %s has no animations", options->clip ? "--clip" : "--clip-time", options->scene);
    if (options->clip) {
        first = clip_named(run->app, asset, options->clip);
        if (first >= end)
            return fail_with("--clip: %s has no animation \"%s\"; luxel info lists those that it has", options->scene,
                             options->clip);
        end = first + 1;
    }
    // Backwards, so that the earlier of two clips wins where both move one thing.
    float longest = 0;
    for (uint32_t clip = end; clip-- > first;) {
        if (!succeeded(run, lx_get_clip_info(run->app, asset, clip, &info)) ||
            !succeeded(run, lx_apply_clip(run->app, root, clip, options->clip_seconds, 1)))
            return false;
        if (info.seconds > longest) longest = info.seconds;
    }
    if (options->clip_seconds > longest) note(run, "The animation ends at %g s, so its last pose is drawn", longest);
    return true;
}
