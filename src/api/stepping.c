// The stepped bakes of include/luxel/bake.h.
#include "api/bake.h"

#include "bake/bake.h"
#include "render/frame.h"
#include "world/capture.h"
#include "world/next_bake.h"

#define CAPTURES_PER_STEP 512 // So many take about half a millisecond.

static DeviceChoice same_device(const lx_app *app) {
    return (DeviceChoice){device_info(app->device)->kind, app->desc.gpu, app->desc.validate_gpu};
}

lx_status lx_prepare_stepping(lx_app *app) {
    return status_of(app, check_bake_call(app, NULL, &(lx_bake_options){0}, NULL) &&
                              second_device_open(&app->cx, &app->second_device, same_device(app)) &&
                              bake_prepare(&app->cx, app->second_device.device));
}

static bool describe_snapshot(Context *cx, void *snapshot, SceneDesc *desc) {
    return snapshot_describe(cx, snapshot, desc);
}

// Starts the bake's thread once it has all of the world. lx_finish_bake() meets any failure again.
static bool capture_some(Context *cx, lx_app *app, size_t most) {
    Snapshot *snapshot = NULL;
    if (!world_step_capture(cx, app->world, most, &snapshot)) return false;
    if (!snapshot) return true;
    app->bake_phase = BAKE_RUNNING;
    if (stepping_start(cx, app->stepping, describe_snapshot, snapshot)) return true;
    snapshot_free(snapshot);
    return false;
}

lx_status lx_start_bake(lx_app *app, const lx_bake_options *given) {
    lx_bake_options options;
    if (!check_bake_call(app, given, &options, NULL)) return status_of(app, false);
    const Entity *sky = world_active_environment(app->world);
    app->stepping =
        stepping_create(&app->cx, &app->second_device, same_device(app), sky ? sky->environment->sky : NULL, &options);
    if (app->stepping && !world_begin_capture(&app->cx, app->world, &options)) stepping_free(TAKE(app->stepping));
    app->bake_phase = BAKE_STARTING;
    app->bake_is_done = false;
    if (app->stepping && !capture_some(&app->cx, app, CAPTURES_PER_STEP)) lx_cancel_bake(app);
    return status_of(app, app->stepping != NULL);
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
    world_sweep_bakes(app->world, app->frame ? BAKED_ENTITIES_PER_STEP : SIZE_MAX);
}

static bool discard_snapshot(Context *cx, void *snapshot, SceneDesc *desc) {
    (void)desc;
    snapshot_free(snapshot);
    return fail(cx, LX_ERROR_CANCELLED, "the bake was cancelled");
}

// What has been captured of a large level takes long to free, so the bake's thread does that.
static void give_up_capture(lx_app *app) {
    Context attempt = context_fork(&app->cx);
    Snapshot *snapshot = world_end_capture(app->world);
    if (snapshot && !stepping_start(&attempt, app->stepping, discard_snapshot, snapshot)) snapshot_free(snapshot);
}

lx_status lx_cancel_bake(lx_app *app) {
    if (!app || !app->stepping) return status_of(app, app != NULL);
    if (app->frame) sync_drop_bake(app->frame->sync);
    give_up_capture(app);
    world_drop_next_bake(app->world);
    end_bake(app);
    return LX_OK;
}

lx_status lx_finish_bake(lx_app *app, lx_bake_report *report) {
    if (!app || (report && !CHECK_RESULT(&app->cx, lx_bake_report, report))) return status_of(app, false);
    if (!app->stepping) return status_of(app, fail(&app->cx, LX_ERROR_NOTHING_TO_DO, "no stepped bake is running"));
    lx_bake_report whole;
    if ((app->bake_phase == BAKE_STARTING && !capture_some(&app->cx, app, SIZE_MAX)) ||
        !receive_result(&app->cx, app, &whole)) {
        lx_cancel_bake(app);
        return status_of(app, false);
    }
    world_show_next_bake(app->world, app->frame && sync_show_bake(app->frame->sync));
    end_bake(app);
    return status_of(app, write_report(app, &whole, report));
}

// Returns whether the next step is to end the bake. That one reports any failure.
static bool step(lx_app *app) {
    Context attempt = context_fork(&app->cx);
    if (app->bake_phase == BAKE_STARTING) return !capture_some(&attempt, app, CAPTURES_PER_STEP);
    if (!stepping_progress(app->stepping).done) {
        stepping_step(app->stepping);
        return false;
    }
    if (app->bake_phase == BAKE_RUNNING && !receive_result(&attempt, app, &(lx_bake_report){0})) return true;
    return world_bind_next_bake(app->world, BAKED_ENTITIES_PER_STEP) &&
           (!app->frame || sync_await_bake(&attempt, app->frame->sync, app->world));
}

lx_status lx_step_bake(lx_app *app, lx_bake_report *report) {
    if (!app || !app->stepping) return status_of(app, app != NULL);
    if (app->bake_is_done) return lx_finish_bake(app, report);
    app->bake_is_done = step(app);
    return LX_OK;
}

lx_status lx_get_bake_progress(lx_app *app, lx_bake_progress *progress) {
    if (!app) return LX_ERROR_INVALID_ARGUMENT;
    lx_bake_progress whole = app->stepping ? stepping_progress(app->stepping) : LX_DESC(lx_bake_progress);
    whole.done = app->stepping && app->bake_is_done;
    return status_of(app, WRITE_RESULT(&app->cx, lx_bake_progress, &whole, progress));
}
