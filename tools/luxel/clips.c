#include "clips.h"

#include <stdlib.h>
#include <string.h>

// A name comes first, since one may look like a number.
static uint32_t clip_named(lx_app *app, lx_model_asset asset, const char *text) {
    uint32_t clip;
    if (lx_find_clip(app, asset, text, &clip) == LX_OK) return clip;
    bool numeric = !text[strspn(text, "0123456789")] && strlen(text) < 10;
    return numeric ? (uint32_t)strtoul(text, NULL, 10) : UINT32_MAX;
}

bool pose_scene(Run *run, lx_entity root, lx_model_asset asset) {
    const Options *options = run->options;
    if (!options->clip && !GIVEN(options, clip_seconds)) return true;
    lx_clip_info info = LX_DESC(lx_clip_info);
    if (lx_get_clip_info(run->app, asset, 0, &info) != LX_OK)
        return complain("%s: %s has no animations", options->clip ? "--clip" : "--clip-time", options->scene);
    uint32_t clip = options->clip ? clip_named(run->app, asset, options->clip) : 0;
    if (lx_get_clip_info(run->app, asset, clip, &info) != LX_OK)
        return complain("--clip: %s has no animation \"%s\"; luxel info lists those that it has", options->scene,
                        options->clip);
    if (options->clip_seconds > info.seconds)
        note(run, "The animation ends at %g s, so its last pose is drawn", info.seconds);
    return succeeded(run, lx_apply_clip(run->app, root, clip, options->clip_seconds, 1));
}
