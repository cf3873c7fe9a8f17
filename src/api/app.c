// Implements include/luxel/app.h.
#include "api/app.h"

#include "api/load_queue.h"
#include "base/pool.h"

#define MAX_THREADS 1024

static bool read_app_desc(Context *cx, const lx_app_desc *given, lx_app_desc *whole) {
    if (!READ_DESCRIPTOR(cx, lx_app_desc, given, whole)) return false;
    const lx_app_desc desc = *whole;
    return CHECK_ENUM(cx, desc.device, LX_DEVICE_NONE) && CHECK_RANGE(cx, desc.width, 1, MAX_FRAME_SIDE) &&
           CHECK_RANGE(cx, desc.height, 1, MAX_FRAME_SIDE) && CHECK_RANGE(cx, desc.threads, 0, MAX_THREADS) &&
           CHECK_RANGE(cx, desc.features, 0, LX_FEATURE_ALL);
}

static lx_app *create(Context *cx, const lx_app_desc *given, const ImportedGpu *imported) {
    lx_app_desc desc;
    if (!read_app_desc(cx, given, &desc) || !context_open(cx, &desc)) return NULL;
    if (imported) {
        desc.device = LX_DEVICE_GPU;
        desc.async_device = false; // The queue is used only within calls.
        desc.gpu = imported->name; // For the device of a stepped bake.
    }
    lx_app *app = NEW(cx, lx_app, 1);
    if (!app) {
        context_close(cx);
        return NULL;
    }
    *app = (lx_app){.cx = *cx, .desc = desc, .width = desc.width, .height = desc.height};
    if (imported) app->imported = *imported;
    app->render_options = LX_DESC(lx_render_options);
    app->desc.pipeline_cache_path = mem_string(&app->cx, desc.pipeline_cache_path);
    app->desc.gpu = mem_string(&app->cx, desc.gpu);
    if (app->desc.pipeline_cache_path && app->desc.gpu) app->world = world_create(&app->cx);
    if (app->world) world_allow_skeletons(app->world, desc.features & LX_FEATURE_SKELETONS);
    if (app->world && desc.device != LX_DEVICE_NONE && desc.async_device) start_opening_device(app);
    if (app->world && (desc.device == LX_DEVICE_NONE || desc.async_device || open_device(app))) {
        app->cx.error = (lx_error){0}; // Choosing a device may have met a failure and got past it.
        return app;
    }
    cx->error = app->cx.error;
    lx_app_destroy(app);
    return NULL;
}

lx_app *create_app(const lx_app_desc *desc, const ImportedGpu *imported, lx_error *error) {
    Context cx = {0};
    lx_app *app = create(&cx, desc, imported);
    if (error) *error = cx.error;
    return app;
}

lx_app *lx_app_create(const lx_app_desc *desc, lx_error *error) { return create_app(desc, NULL, error); }

void lx_app_destroy(lx_app *app) {
    if (!app) return;
    stepping_free(app->stepping);
    second_device_close(&app->second_device);
    for (size_t i = app->extensions.count; i--;) {
        const Extension *extension = &app->extensions.at[i];
        if (extension->hooks.destroy) extension->hooks.destroy(extension->hooks.user);
        mem_free(extension->name);
    }
    array_free(&app->extensions);
    load_queue_destroy(TAKE(app->loads));
    close_device(app);
    raycaster_destroy(app->raycaster);
    array_free(&app->pick_ids.slots);
    world_destroy(app->world);
    release(app->baked_arrays);
    release(app->brdf_table);
    overlay_free(&app->overlay);
    registry_free(&app->models);
    registry_free(&app->grids);
    registry_free(&app->meshes);
    registry_free(&app->materials);
    registry_free(&app->textures);
    registry_free(&app->profiles);
    registry_free(&app->fonts);
    mem_free((char *)app->desc.pipeline_cache_path);
    mem_free((char *)app->desc.gpu);
    Context cx = app->cx;
    mem_free(app);
    context_close(&cx);
}

const char *lx_get_version(void) { return LX_VERSION; }

const char *lx_status_name(lx_status status) {
#define NAME_CASE(name, number, meaning) \
    case name: return #name;
    switch (status) { LX_STATUSES(NAME_CASE) }
    return "an unknown status";
}

lx_status lx_get_app_desc(lx_app *app, lx_app_desc *desc) {
    if (!app) return LX_ERROR_INVALID_ARGUMENT;
    lx_app_desc whole = app->desc;
    whole.width = app->width;
    whole.height = app->height;
    if (!*whole.pipeline_cache_path) whole.pipeline_cache_path = NULL;
    if (!*whole.gpu) whole.gpu = NULL;
    return status_of(app, WRITE_RESULT(&app->cx, lx_app_desc, &whole, desc));
}

const lx_error *lx_last_error(const lx_app *app) {
    static const lx_error no_app = {LX_ERROR_INVALID_ARGUMENT, "app is null"};
    return app ? &app->cx.error : &no_app;
}

lx_status lx_set_file_callback(lx_app *app, lx_file_fn callback, void *user) {
    if (app) set_file_callback(&app->cx, callback, user);
    return status_of(app, app != NULL);
}

lx_status lx_get_app_info(lx_app *app, lx_app_info *info) {
    if (!app) return LX_ERROR_INVALID_ARGUMENT;
    if (!finish_opening_device(app)) return status_of(app, false);
    Context *cx = &app->cx;
    const DeviceInfo *device = app->device ? device_info(app->device) : NULL;
    lx_app_info whole = {.device = device ? device->kind : LX_DEVICE_NONE,
                         .device_name = device ? device->name : "none",
                         .threads = pool_threads(cx->pool),
                         .warnings = warning_count(cx),
                         .live_bytes = mem_live_bytes(cx),
                         .peak_bytes = mem_peak_bytes(cx),
                         .features = app->desc.features,
                         .started = app->started,
                         .device_memory_bytes = device ? device->memory_bytes : 0};
    return status_of(app, WRITE_RESULT(cx, lx_app_info, &whole, info));
}

static bool require_features(lx_app *app, uint32_t features) {
    static const char *const names[] = {
        "SHADOWS",   "POST_PROCESSING",  "SKELETONS",       "BONE_CONTROL",         "STENCIL",
        "LIGHTMAPS", "MATERIAL_PLUGINS", "ASYNC_PIPELINES", "DEVICE_LOST_RECOVERY", "UBERSHADERS"};
    _Static_assert((1 << COUNT_OF(names)) - 1 == LX_FEATURE_ALL, "each feature has its name");
    if (!CHECK_RANGE(&app->cx, features, 0, LX_FEATURE_ALL)) return false;
    uint32_t missing = features & ~app->desc.features;
    if (missing && app->started)
        return fail(&app->cx, LX_ERROR_TOO_LATE, "LX_FEATURE_%s is off, and the renderer has started",
                    names[__builtin_ctz(missing)]);
    app->desc.features |= features;
    world_allow_skeletons(app->world, app->desc.features & LX_FEATURE_SKELETONS);
    return true;
}

lx_status lx_require_features(lx_app *app, uint32_t features) {
    return status_of(app, app && require_features(app, features));
}

static bool add_extension(lx_app *app, const lx_extension *given) {
    Context *cx = &app->cx;
    lx_extension extension;
    if (!READ_DESCRIPTOR(cx, lx_extension, given, &extension)) return false;
    OWNED char *name = mem_string(cx, extension.name);
    if (!name || !array_reserve(cx, &app->extensions, app->extensions.count + 1)) return false;
    if (!require_features(app, extension.required_features)) return fail_within(cx, "extension \"%s\"", name);
    app->extensions.at[app->extensions.count++] = (Extension){extension, TAKE(name)};
    return true;
}

lx_status lx_add_extension(lx_app *app, const lx_extension *extension) {
    return status_of(app, app && add_extension(app, extension));
}
