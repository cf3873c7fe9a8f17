// The stepped bakes of include/luxel/bake.h.
#include "api/bake.h"

#include "bake/bake.h"
#include "render/frame.h"
#include "world/next_bake.h"

#define BINDINGS_PER_STEP 2048

static SecondDevice *second_device_of(lx_app *app) {
    app->second_device.choice = (DeviceChoice){device_info(app->device)->kind, app->desc.gpu, app->desc.validate_gpu};
    return &app->second_device;
}

lx_status lx_prepare_stepping(lx_app *app) {
    return status_of(app, check_bake_call(app, NULL, &(lx_bake_options){0}, NULL) &&
                              second_device_open(&app->cx, second_device_of(app)) &&
                              bake_prepare(&app->cx, app->second_device.device));
}

lx_status lx_start_bake(lx_app *app, const lx_bake_options *given) {
    lx_bake_options options;
    SCOPED(scene_desc_free) SceneDesc desc = {0};
    if (!check_bake_call(app, given, &options, NULL) || !world_describe_for_bake(&app->cx, app->world, &options, &desc))
        return status_of(app, false);
    app->stepping = stepping_start(&app->cx, second_device_of(app), &desc, &options);
    if (!app->stepping) return status_of(app, false);
    app->bake_phase = BAKE_RUNNING;
    world_begin_next_bake(app->world, options.only_count > 0);
    for (Entity *entity = world_oldest(app->world); entity; entity = entity->newer)
        world_add_to_next_bake(app->world, entity);
    return LX_OK;
}

// Waits for the bake's thread. Later calls only repeat its outcome.
static bool receive_result(Context *cx, lx_app *app, lx_bake_report *report) {
    BakeResult *result = stepping_finish(cx, app->stepping, report);
    if (!result || (app->bake_phase == BAKE_RUNNING && !world_receive_next_bake(cx, app->world, result))) return false;
    app->bake_phase = BAKE_ARRIVING;
    return true;
}

// Frames sweep out the light that is not shown, so with no renderer it all goes now.
static void end_bake(lx_app *app) {
    stepping_free(TAKE(app->stepping));
    world_sweep_bakes(app->world, app->frame ? BINDINGS_PER_STEP : SIZE_MAX);
}

lx_status lx_cancel_bake(lx_app *app) {
    if (!app || !app->stepping) return status_of(app, app != NULL);
    if (app->frame) sync_drop_bake(app->frame->sync);
    world_drop_next_bake(app->world);
    end_bake(app);
    return LX_OK;
}

lx_status lx_finish_bake(lx_app *app, lx_bake_report *report) {
    if (!app || (report && !CHECK_RESULT(&app->cx, lx_bake_report, report))) return status_of(app, false);
    if (!app->stepping) return status_of(app, fail(&app->cx, LX_ERROR_NOTHING_TO_DO, "no stepped bake is running"));
    lx_bake_report whole;
    if (!receive_result(&app->cx, app, &whole)) {
        lx_cancel_bake(app);
        return status_of(app, false);
    }
    world_show_next_bake(app->world, app->frame && sync_show_bake(app->frame->sync));
    end_bake(app);
    return status_of(app, write_report(app, &whole, report));
}

// Returns whether the next step is to end the bake. That reports any failure.
static bool get_ready(lx_app *app) {
    Context attempt = context_fork(&app->cx);
    if (!receive_result(&attempt, app, &(lx_bake_report){0})) return true;
    return world_bind_next_bake(app->world, BINDINGS_PER_STEP) &&
           (!app->frame || sync_await_bake(&app->cx, app->frame->sync, app->world));
}

lx_status lx_step_bake(lx_app *app, lx_bake_report *report) {
    if (!app || !app->stepping) return status_of(app, app != NULL);
    if (app->bake_phase == BAKE_READY) return lx_finish_bake(app, report);
    if (!stepping_progress(app->stepping).done)
        stepping_step(app->stepping);
    else if (get_ready(app))
        app->bake_phase = BAKE_READY;
    return LX_OK;
}

lx_status lx_get_bake_progress(lx_app *app, lx_bake_progress *progress) {
    if (!app) return LX_ERROR_INVALID_ARGUMENT;
    lx_bake_progress whole = app->stepping ? stepping_progress(app->stepping) : LX_DESC(lx_bake_progress);
    whole.done &= app->bake_phase == BAKE_READY;
    return status_of(app, WRITE_RESULT(&app->cx, lx_bake_progress, &whole, progress));
}
