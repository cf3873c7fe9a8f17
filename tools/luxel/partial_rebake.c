#include "partial_rebake.h"

#include "base/glob.h"

#include <stdlib.h>
#include <string.h>

static bool add_matches(Run *run, const char *pattern, lx_bake_options *options) {
    uint32_t before = options->only_count;
    for (lx_entity at = lx_next_entity(run->app, (lx_entity){0}); !LX_IS_NULL(at); at = lx_next_entity(run->app, at)) {
        const char *name = lx_get_name(run->app, at);
        if (!*name || (strcmp(pattern, name) != 0 && !glob_matches(pattern, name))) continue;
        lx_entity *longer = realloc((void *)options->only, (options->only_count + 1) * sizeof at);
        if (!longer) return fail_with("--only: out of memory");
        longer[options->only_count++] = at;
        options->only = longer;
    }
    return options->only_count > before ||
           fail_with("--only: %s has no node named \"%s\"; luxel info lists its receivers", run->options->scene,
                     pattern);
}

bool choose_partial_rebake(Run *run, lx_bake_options *options) {
    const Patterns *names = &run->options->only;
    lx_bake_options earlier = LX_DESC(lx_bake_options);
    if (!names->count) return true;
    if (lx_get_baked_options(run->app, &earlier) == LX_OK)
        *options = bake_options_after(run->options, &earlier);
    else
        note(run, "The scene has not been baked, so what --only leaves out gets no lightmap");
    for (size_t i = 0; i < names->count; i++)
        if (!add_matches(run, names->at[i], options)) return false;
    return true;
}
