// The stepped bakes of include/luxel/bake.h.
#include "api/bake.h"

#include "bake/bake.h"
#include "render/frame.h"
#include "world/staleness.h"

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
    if (app->stepping) world_note_bake_start(app->world);
    return status_of(app, app->stepping != NULL);
}

static void stop_awaiting(lx_app *app, bool applied) {
    if (app->frame) sync_stop_awaiting(app->frame->sync, applied);
    app->bake_result_is_staged = false;
}

lx_status lx_finish_bake(lx_app *app, lx_bake_report *report) {
    if (!app || (report && !CHECK_RESULT(&app->cx, lx_bake_report, report))) return status_of(app, false);
    if (!app->stepping) return status_of(app, fail(&app->cx, LX_ERROR_NOTHING_TO_DO, "no stepped bake is running"));
    lx_bake_report whole;
    SCOPED(bake_result_free) BakeResult result = {0};
    bool applied = stepping_finish(&app->cx, TAKE(app->stepping), &result, &whole);
    if (applied) {
        world_apply_bake(app->world, &result);
        world_backdate_bake(app->world);
    }
    stop_awaiting(app, applied);
    return status_of(app, applied && write_report(app, &whole, report));
}

// Returns whether the renderer is ready for the result. A failure here only costs a long frame, so the bake goes on.
static bool ready_renderer(lx_app *app) {
    const BakeResult *result = stepping_result(app->stepping);
    if (!result) return true;
    Context attempt = context_fork(&app->cx);
    bool ready;
    if (sync_await_bake(&attempt, app->frame->sync, app->world, result, &ready)) return ready;
    sync_stop_awaiting(app->frame->sync, false);
    return true;
}

static bool may_end(const lx_app *app) { return !app->frame || app->bake_result_is_staged; }

lx_status lx_step_bake(lx_app *app, lx_bake_report *report) {
    if (!app || !app->stepping) return status_of(app, app != NULL);
    if (!stepping_progress(app->stepping).done)
        stepping_step(app->stepping);
    else if (!may_end(app))
        app->bake_result_is_staged = ready_renderer(app);
    else
        return lx_finish_bake(app, report);
    return LX_OK;
}

lx_status lx_cancel_bake(lx_app *app) {
    if (!app || !app->stepping) return status_of(app, app != NULL);
    stepping_cancel(TAKE(app->stepping));
    stop_awaiting(app, false);
    return LX_OK;
}

lx_status lx_get_bake_progress(lx_app *app, lx_bake_progress *progress) {
    if (!app) return LX_ERROR_INVALID_ARGUMENT;
    lx_bake_progress whole = app->stepping ? stepping_progress(app->stepping) : LX_DESC(lx_bake_progress);
    whole.done &= may_end(app);
    return status_of(app, WRITE_RESULT(&app->cx, lx_bake_progress, &whole, progress));
}
