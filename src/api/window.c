// Implements include/luxel/window.h.
#include "api/app.h"

#include "render/frame.h"
#include "render/presenter.h"

static bool open_window(lx_app *app) {
    DeviceChoice gpu = {LX_DEVICE_GPU, app->desc.gpu, app->desc.validate_gpu};
    if (!app->presenter) app->presenter = presenter_create(&app->cx, app->device, &app->window, gpu);
    return app->presenter != NULL;
}

static bool set_window(lx_app *app, const lx_window *given) {
    Context *cx = &app->cx;
    lx_window window = {0};
    if (given && (!has_device(app) || !READ_DESCRIPTOR(cx, lx_window, given, &window) ||
                  !CHECK_ENUM(cx, window.system, LX_WINDOW_METAL) || !CHECK_POINTER(cx, window.display)))
        return false;
    if (given && !window.window) return fail(cx, LX_ERROR_INVALID_ARGUMENT, "window.window is 0");
    presenter_destroy(TAKE(app->presenter));
    app->window = window;
    if (!given || open_window(app)) return true;
    app->window = (lx_window){0};
    return false;
}

lx_status lx_set_window(lx_app *app, const lx_window *window) { return status_of(app, app && set_window(app, window)); }

static bool has_window(lx_app *app) {
    return app && (app->window.display || fail(&app->cx, LX_ERROR_NOT_FOUND, "the app has no window"));
}

lx_status lx_get_window(lx_app *app, lx_window *window) {
    return status_of(app, has_window(app) && WRITE_RESULT(&app->cx, lx_window, &app->window, window));
}

static bool present(lx_app *app, const Overlay *overlay) {
    const Frame *frame = has_window(app) ? latest_frame(app) : NULL;
    if (!frame) return false;
    uint32_t width, height;
    scaled_size(app, 1, &width, &height);
    if (open_window(app) && presenter_show(&app->cx, app->presenter, frame, overlay, width, height)) return true;
    // The frame went with the device, and the window keeps an earlier one until the next is drawn.
    return device_is_lost(app->device) && has_device(app);
}

lx_status lx_present(lx_app *app) { return status_of(app, present(app, &(Overlay){0})); }

lx_status lx_present_with_overlay(lx_app *app) {
    if (!app) return LX_ERROR_INVALID_ARGUMENT;
    bool shown = present(app, &app->overlay);
    overlay_clear(&app->overlay);
    return status_of(app, shown);
}
