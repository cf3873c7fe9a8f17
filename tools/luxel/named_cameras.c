#include "named_cameras.h"

#include <string.h>

#define MAX_LISTED 12

// While the viewer reloads a file, the earlier scene is there too, under a root that is not active.
static bool is_in_scene(lx_app *app, lx_entity entity) {
    for (lx_entity parent; lx_get_parent(app, entity, &parent) == LX_OK && !LX_IS_NULL(parent);) entity = parent;
    bool active;
    return lx_get_active(app, entity, &active) == LX_OK && active;
}

lx_entity next_camera(Run *run, lx_entity previous) {
    lx_entity at = lx_next_entity(run->app, previous);
    while (!LX_IS_NULL(at) && (lx_get_camera(run->app, at, &LX_DESC(lx_camera)) != LX_OK || !is_in_scene(run->app, at)))
        at = lx_next_entity(run->app, at);
    return at;
}

CameraLabel camera_label(Run *run, lx_entity camera) {
    const char *node = lx_get_name(run->app, camera), *own = lx_get_camera_name(run->app, camera);
    CameraLabel label;
    if (*node && *own && strcmp(node, own) != 0)
        snprintf(label.text, sizeof label.text, "%.70s (%.70s)", node, own);
    else
        snprintf(label.text, sizeof label.text, "%.140s", *node ? node : *own ? own : "(unnamed)");
    return label;
}

// 0 for no match. A node's name comes before a camera's, which several nodes may share. Then comes the name of a node
// above it, since some exporters put the camera on a child, and last its number.
static int rank_of(lx_app *app, lx_entity camera, unsigned number, const char *name) {
    if (!strcmp(lx_get_name(app, camera), name)) return 4;
    if (!strcmp(lx_get_camera_name(app, camera), name)) return 3;
    for (lx_entity at = camera; lx_get_parent(app, at, &at) == LX_OK && !LX_IS_NULL(at);)
        if (!strcmp(lx_get_name(app, at), name)) return 2;
    char digits[16];
    snprintf(digits, sizeof digits, "%u", number);
    return !strcmp(digits, name);
}

bool choose_camera(Run *run, lx_entity *camera) {
    const Options *options = run->options;
    *camera = lx_find_main_camera(run->app);
    if (!options->camera) return true;
    char list[MAX_LINE] = "";
    int best = 0;
    unsigned count = 0;
    for (lx_entity at = {0}; at = next_camera(run, at), !LX_IS_NULL(at); count++) {
        int rank = rank_of(run->app, at, count, options->camera);
        if (rank > best) best = rank, *camera = at;
        size_t used = strlen(list);
        if (count < MAX_LISTED)
            snprintf(list + used, sizeof list - used, "%s%u: %s", count ? ", " : "", count, camera_label(run, at).text);
    }
    if (!count) return fail_with("--camera: %s has no cameras", options->scene);
    return best || fail_with("--camera: %s has no camera \"%s\"; it has %s%s", options->scene, options->camera, list,
                             count > MAX_LISTED ? ", and more that luxel info lists" : "");
}
