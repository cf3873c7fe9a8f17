// Implements include/luxel/framing.h.
#include "api/app.h"

#include "world/framing.h"

static bool find_framing(lx_app *app, const lx_framing_options *given, lx_framing *result) {
    Context *cx = &app->cx;
    lx_framing_options options;
    if (!READ_DESCRIPTOR(cx, lx_framing_options, given, &options) || !CHECK_DIRECTION(cx, options.up) ||
        (options.fov_degrees != 0 && !CHECK_RANGE(cx, options.fov_degrees, 1, 179)) ||
        !CHECK_RESULT(cx, lx_framing, result))
        return false;
    uint32_t width, height;
    frame_size(app, &width, &height);
    lx_framing framing = LX_DESC(lx_framing);
    if (!app->raycaster) app->raycaster = raycaster_create(cx);
    return app->raycaster &&
           world_find_framing(cx, app->raycaster, app->world, &options, (float)width / (float)height, &framing) &&
           WRITE_RESULT(cx, lx_framing, &framing, result);
}

lx_status lx_find_framing(lx_app *app, const lx_framing_options *options, lx_framing *framing) {
    return status_of(app, app && find_framing(app, options, framing));
}
