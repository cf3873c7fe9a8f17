// An app's device: opening it, its pipeline cache, and replacing it when it is lost.
#include "api/app.h"

#include "api/load_queue.h"
#include "render/presenter.h"
#include "render/renderer.h"

#define MAX_CACHE_BYTES ((size_t)1 << 30)

static Device *device_with_memory(Context *cx, const lx_app *app, lx_device_kind kind) {
    const lx_app_desc *desc = &app->desc;
    Device *device = app->imported.handles.device
                         ? device_import(cx, &app->imported)
                         : device_open(cx, (DeviceChoice){kind, desc->gpu, desc->validate_gpu});
    if (!device || device_info(device)->memory_bytes >= desc->required_memory_bytes) return device;
    error_set(cx, LX_ERROR_NO_DEVICE, "desc.required_memory_bytes is %.0f, and %s has %.0f",
              (double)desc->required_memory_bytes, device_info(device)->name,
              (double)device_info(device)->memory_bytes);
    bool try_cpu = kind == LX_DEVICE_AUTO && !*desc->gpu && device_info(device)->kind == LX_DEVICE_GPU;
    device_destroy(device);
    return try_cpu ? device_with_memory(cx, app, LX_DEVICE_CPU) : NULL;
}

static bool keeps_cache(const lx_app *app, const Device *device) {
    return app->desc.pipeline_cache_path[0] && device_info(device)->kind == LX_DEVICE_GPU;
}

static bool load_pipeline_cache(Context *cx, const lx_app *app, Device *device) {
    Context attempt = context_fork(cx);
    OWNED Bytes file = {0};
    if (!file_read(&attempt, app->desc.pipeline_cache_path, MAX_CACHE_BYTES, &file)) file.count = 0;
    return device_load_cache(cx, device, span_of(&file));
}

void save_pipeline_cache(lx_app *app) {
    uint64_t compiles = device_counts(app->device).compiles;
    if (!keeps_cache(app, app->device) || device_is_lost(app->device) || compiles == app->cached_compiles) return;
    app->cached_compiles = compiles;
    Context attempt = context_fork(&app->cx);
    OWNED Bytes file = {0};
    if (!device_save_cache(&attempt, app->device, &file) ||
        !file_write(&attempt, app->desc.pipeline_cache_path, &(Span){file.at, file.count}, 1))
        log_warning(&app->cx, "the pipeline cache is not saved: %s", attempt.error.message);
}

static Device *device_with_cache(Context *cx, const lx_app *app) {
    Device *device = device_with_memory(cx, app, app->desc.device);
    if (!device || !keeps_cache(app, device) || load_pipeline_cache(cx, app, device)) return device;
    device_destroy(device);
    return NULL;
}

bool open_device(lx_app *app) {
    app->cached_compiles = 0;
    return (app->device = device_with_cache(&app->cx, app)) != NULL;
}

static bool open_device_aside(Context *cx, void *user) {
    lx_app *app = user;
    return (app->opening.device = device_with_cache(cx, app)) != NULL;
}

void start_opening_device(lx_app *app) {
    app->awaits_device = true;
    side_job_start(&app->cx, &app->opening.job, open_device_aside, app);
}

bool finish_opening_device(lx_app *app) {
    if (!app->awaits_device) return true;
    app->device = device_await(&app->cx, &app->opening);
    app->awaits_device = !app->device;
    return app->device != NULL;
}

void close_device(lx_app *app) {
    if (!finish_opening_device(app) || !app->device) return;
    save_pipeline_cache(app);
    app->has_frame = false;
    for (size_t i = 0; i < LX_MAX_PICKS; i++) app->picks[i].lost = true;
    picker_free(&app->picker);
    presenter_destroy(TAKE(app->presenter));
    free_texture_views(app, true);
    loads_leave_scene(app->loads);
    frame_destroy(TAKE(app->frame));
    device_destroy(TAKE(app->device));
}

static void announce(const lx_app *app, lx_device_event event, const lx_error *error) {
    if (app->desc.device_event) app->desc.device_event(app->desc.device_event_user, event, error);
}

// The host has a copy of all device data, so recovery is a new device and a full sync.
static bool replace_device(lx_app *app) {
    Context *cx = &app->cx;
    error_set(cx, LX_ERROR_DEVICE_LOST, "%s was lost", device_info(app->device)->name);
    announce(app, LX_DEVICE_EVENT_LOST, &cx->error);
    close_device(app);
    if (!has(app->desc.features, LX_FEATURE_DEVICE_LOST_RECOVERY)) return false;
    if (open_device(app) && (!app->started || (ready_frame(app) && frame_sync(cx, app->frame)))) {
        announce(app, LX_DEVICE_EVENT_RECOVERED, NULL);
        return true;
    }
    close_device(app);
    error_set(
        cx, LX_ERROR_DEVICE_LOST, "the device was lost, and could not be replaced: %s",
        (lx_error[]) { cx->error } -> message);
    announce(app, LX_DEVICE_EVENT_RECOVERY_FAILED, &cx->error);
    return false;
}

bool has_device(lx_app *app) {
    if (!app || !finish_opening_device(app)) return false;
    if (app->device) return !device_is_lost(app->device) || replace_device(app);
    if (app->desc.device != LX_DEVICE_NONE) return fail(&app->cx, LX_ERROR_DEVICE_LOST, "the device was lost for good");
    return fail(&app->cx, LX_ERROR_NO_DEVICE, "the app was created with LX_DEVICE_NONE");
}

uint32_t lx_list_gpus(lx_gpu *gpus, uint32_t capacity) {
    Context cx = {0};
    if (!gpus || !context_open(&cx, &LX_DESC(lx_app_desc, .threads = 1))) return 0;
    uint32_t count = device_list_gpus(&cx, gpus, capacity);
    context_close(&cx);
    return count;
}

lx_status lx_inject_device_loss(lx_app *app) {
    if (!has_device(app)) return status_of(app, false);
    device_lose(app->device);
    return LX_OK;
}
