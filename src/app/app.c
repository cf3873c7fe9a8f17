// include/luxel/app.h.
#include "app/app.h"

#include "bake/stepping.h"
#include "base/pool.h"
#include "render/renderer.h"

#define MAX_THREADS 1024

static bool read_app_desc(Context *cx, const lx_app_desc *given, lx_app_desc *whole) {
    if (!READ_DESCRIPTOR(cx, lx_app_desc, given, whole)) return false;
    const lx_app_desc desc = *whole;
    return CHECK_ENUM(cx, desc.device, LX_DEVICE_NONE) && CHECK_RANGE(cx, desc.width, 1, MAX_FRAME_SIDE) &&
           CHECK_RANGE(cx, desc.height, 1, MAX_FRAME_SIDE) && CHECK_RANGE(cx, desc.threads, 0, MAX_THREADS);
}

static lx_app *create(Context *cx, const lx_app_desc *given) {
    lx_app_desc desc;
    if (!read_app_desc(cx, given, &desc) || !context_open(cx, &desc)) return NULL;
    lx_app *app = NEW(cx, lx_app, 1);
    if (!app) {
        context_close(cx);
        return NULL;
    }
    *app = (lx_app){.cx = *cx,
                    .validate_gpu = desc.validate_gpu,
                    .width = desc.width,
                    .height = desc.height,
                    .render_options = LX_DESC(lx_render_options)};
    app->world = world_create(&app->cx);
    bool wants_device = desc.device != LX_DEVICE_NONE;
    if (app->world && wants_device) app->device = device_create(&app->cx, desc.device, desc.validate_gpu);
    if (app->world && (app->device || !wants_device)) {
        app->cx.error = (lx_error){0}; // Choosing a device may have met a failure and got past it.
        return app;
    }
    cx->error = app->cx.error;
    lx_app_destroy(app);
    return NULL;
}

lx_app *lx_app_create(const lx_app_desc *desc, lx_error *error) {
    Context cx = {0};
    lx_app *app = create(&cx, desc);
    if (error) *error = cx.error;
    return app;
}

void lx_app_destroy(lx_app *app) {
    if (!app) return;
    stepping_cancel(app->stepping);
    renderer_destroy(app->renderer);
    world_destroy(app->world);
    registry_free(&app->models);
    registry_free(&app->meshes);
    registry_free(&app->materials);
    registry_free(&app->textures);
    device_destroy(app->device);
    Context cx = app->cx;
    mem_free(app);
    context_close(&cx);
}

const lx_error *lx_last_error(const lx_app *app) {
    static const lx_error no_app = {LX_ERROR_INVALID_ARGUMENT, "app is null"};
    return app ? &app->cx.error : &no_app;
}

lx_status lx_get_app_info(lx_app *app, lx_app_info *info) {
    if (!app) return LX_ERROR_INVALID_ARGUMENT;
    Context *cx = &app->cx;
    const DeviceInfo *device = app->device ? device_info(app->device) : NULL;
    lx_app_info whole = {.device = device ? device->kind : LX_DEVICE_NONE,
                         .device_name = device ? device->name : "none",
                         .threads = pool_threads(cx->pool),
                         .warnings = warning_count(cx),
                         .live_bytes = mem_live_bytes(cx),
                         .peak_bytes = mem_peak_bytes(cx)};
    return status_of(app, WRITE_RESULT(cx, lx_app_info, &whole, info));
}
