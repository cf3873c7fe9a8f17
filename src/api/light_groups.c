// Implements include/luxel/light_groups.h.
#include "api/app.h"

#include "world/light_groups.h"

#include <stdio.h>

#define LARGEST_WEIGHT 1e6

lx_status lx_count_light_groups(lx_app *app, uint32_t *count) {
    OWNED LightGroups groups = {0};
    bool listed = app && CHECK_POINTER(&app->cx, count) && world_list_light_groups(&app->cx, app->world, &groups);
    if (listed) *count = (uint32_t)groups.count;
    return status_of(app, listed);
}

lx_status lx_get_light_group(lx_app *app, uint32_t index, lx_light_group *group) {
    OWNED LightGroups groups = {0};
    if (!app || !world_list_light_groups(&app->cx, app->world, &groups)) return status_of(app, false);
    if (index >= groups.count)
        return status_of(app, fail(&app->cx, LX_ERROR_INVALID_ARGUMENT, "index is %u, and there are %zu light groups",
                                   index, groups.count));
    lx_light_group whole = {.weight = groups.at[index].weight};
    copy_group_name(whole.name, groups.at[index].name.text);
    return status_of(app, WRITE_RESULT(&app->cx, lx_light_group, &whole, group));
}

static bool check_group(Context *cx, World *world, const char *name) {
    if (world_has_light_group(world, name)) return true;
    OWNED LightGroups groups = {0};
    if (!world_list_light_groups(cx, world, &groups)) return false;
    if (!groups.count)
        return fail(cx, LX_ERROR_NOT_FOUND,
                    "there is no light group \"%.60s\", since nothing was baked with light groups", name);
    char names[256] = "";
    for (size_t i = 0, at = 0; i < groups.count && at < sizeof names; i++)
        at += (size_t)snprintf(names + at, sizeof names - at, "%s%s", i ? ", " : "", groups.at[i].name.text);
    return fail(cx, LX_ERROR_NOT_FOUND, "there is no light group \"%.60s\"; the groups are: %s", name, names);
}

lx_status lx_set_light_group_weight(lx_app *app, const char *name, lx_vec3 weight) {
    if (!app) return LX_ERROR_INVALID_ARGUMENT;
    Context *cx = &app->cx;
    return status_of(app, CHECK_POINTER(cx, name) && CHECK_VECTOR(cx, weight, 0, LARGEST_WEIGHT) &&
                              check_group(cx, app->world, name) &&
                              world_set_group_weight(cx, app->world, &(LightGroup){group_name_from(name), weight}));
}
