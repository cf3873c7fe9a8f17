#include "bake/stepping.h"

#include "bake/stages.h"
#include "base/pool.h"
#include "os/thread.h"

#define RAYS_PER_FRAME (1 << 20)

struct Stepping {
    Context cx; // The thread's, as is the bake until it has ended.
    Bake bake;
    SecondDevice *second;
    DeviceChoice choice;
    Image *sky; // Held, or null: the world's, of which the bake has a snapshot.
    lx_bake_options options;
    DescribeScene describe;
    void *describe_user;
    char *checkpoint_path, *scratch_folder;
    OsThread thread;
    bool succeeded;
    atomic_bool muted;
    bool drawn_since_step, step_owed; // The program's thread's.

    OsMutex lock; // Guards what follows.
    OsCondition changed;
    Stepping *former; // A cancelled bake, for which its thread waits first. Or null.
    lx_bake_progress progress;
    uint32_t most_in_flight;
    bool in_frame, unthrottled, cancelled;
};

static bool note_progress(void *user, const char *stage, float fraction) {
    Stepping *stepping = user;
    os_mutex_lock(&stepping->lock);
    stepping->progress.stage = stage;
    stepping->progress.fraction = fraction;
    bool go_on = !stepping->cancelled;
    os_mutex_unlock(&stepping->lock);
    return go_on;
}

static bool wait_for_frame(void *user, const WorkCounts *counts, bool late) {
    Stepping *stepping = user;
    lx_bake_progress *progress = &stepping->progress;
    os_mutex_lock(&stepping->lock);
    progress->frames = counts->frames;
    progress->dispatches = counts->dispatches;
    progress->peak_frame_rays = counts->peak_frame_rays;
    progress->peak_frame_dispatches = counts->peak_frame_dispatches;
    progress->frames_in_flight = late ? 0 : progress->frames_in_flight - stepping->in_frame;
    while (!progress->frames_in_flight && !stepping->unthrottled && !stepping->cancelled)
        os_condition_wait(&stepping->changed, &stepping->lock);
    stepping->in_frame = progress->frames_in_flight > 0;
    bool go_on = !stepping->cancelled;
    os_mutex_unlock(&stepping->lock);
    return go_on;
}

static bool has_pool(Context *cx, SecondDevice *second) {
    if (!second->pool) second->pool = pool_create_background(cx);
    return second->pool != NULL;
}

static bool has_device(Context *cx, SecondDevice *second, DeviceChoice choice) {
    if (!second->device) second->device = device_open(cx, choice);
    return second->device != NULL;
}

// Waits for its thread. Accepts null.
static void destroy(Stepping *stepping) {
    while (stepping) {
        os_thread_join(&stepping->thread);
        Stepping *former = stepping->former;
        bake_free(&stepping->bake);
        release(stepping->sky);
        mem_free(stepping->checkpoint_path);
        mem_free(stepping->scratch_folder);
        mem_free(stepping);
        stepping = former;
    }
}

void second_device_wait(SecondDevice *second) { destroy(TAKE(second->cancelled)); }

void second_device_close(SecondDevice *second) {
    second_device_wait(second);
    device_destroy(TAKE(second->device));
    pool_destroy(TAKE(second->pool));
}

bool second_device_open(Context *cx, SecondDevice *second, DeviceChoice choice) {
    second_device_wait(second);
    return has_pool(cx, second) && has_device(cx, second, choice);
}

static bool open_bake(Stepping *stepping) {
    SCOPED(scene_desc_free) SceneDesc desc = {0};
    if (!stepping->describe(&stepping->cx, stepping->describe_user, &desc) ||
        !bake_open(&stepping->cx, &stepping->bake, NULL, &desc, &stepping->options))
        return false;
    stepping->bake.scheduler.next_frame = wait_for_frame;
    return true;
}

static bool run_on(Stepping *stepping, Device *device) {
    Bake *bake = &stepping->bake;
    bake->device = device;
    bake->scheduler.shares_gpu = device_info(device)->kind == LX_DEVICE_GPU;
    device_set_pacer(device, (Pacer){scheduler_admit_bytes, &bake->scheduler});
    bool succeeded = bake_run(&stepping->cx, bake);
    device_set_pacer(device, (Pacer){0});
    return succeeded;
}

static void wait_for_former(Stepping *stepping) {
    destroy(stepping->former);
    os_mutex_lock(&stepping->lock);
    stepping->former = NULL;
    os_mutex_unlock(&stepping->lock);
}

static void run(void *user) {
    Stepping *stepping = user;
    Bake *bake = &stepping->bake;
    SecondDevice *second = stepping->second;
    wait_for_former(stepping);
    bool is_open = open_bake(stepping);
    stepping->succeeded =
        is_open && has_device(&stepping->cx, second, stepping->choice) && run_on(stepping, second->device);
    bake_free_all_but_result(bake); // Here, so that the step which takes the result does not pay for it.
    if (is_open && !stepping->succeeded && stepping->cx.error.status != LX_ERROR_CANCELLED)
        device_destroy(TAKE(second->device));

    os_mutex_lock(&stepping->lock);
    stepping->progress.done = true;
    stepping->progress.frames_in_flight = 0;
    bool is_wanted = stepping->succeeded && !stepping->cancelled;
    os_mutex_unlock(&stepping->lock);
    if (!is_wanted) bake_result_free(&bake->result);
}

static bool keep_path(Context *cx, const char **path, char **copy) {
    if (*path)
        *path = *copy = mem_string(cx, *path);
    else
        return true;
    return *copy != NULL;
}

Stepping *stepping_create(Context *cx, SecondDevice *second, DeviceChoice choice, const Image *sky,
                          const lx_bake_options *given) {
    Stepping *stepping = has_pool(cx, second) ? NEW(cx, Stepping, 1) : NULL;
    if (!stepping) return NULL;
    *stepping = (Stepping){.cx = context_fork(cx),
                           .second = second,
                           .choice = choice,
                           .former = TAKE(second->cancelled),
                           .sky = retain(sky),
                           .options = *given,
                           .progress = LX_DESC(lx_bake_progress, .running = true, .stage = "start"),
                           .most_in_flight = given->max_frames_in_flight};
    stepping->cx.pool = second->pool;
    stepping->cx.muted = &stepping->muted;
    pool_use_every_thread(second->pool, false);
    lx_bake_options *options = &stepping->options;
    options->progress = note_progress;
    options->progress_user = stepping;
    if (!options->ray_budget) options->ray_budget = RAYS_PER_FRAME;
    if (keep_path(cx, &options->checkpoint_path, &stepping->checkpoint_path) &&
        keep_path(cx, &options->scratch_folder, &stepping->scratch_folder))
        return stepping;
    destroy(stepping);
    return NULL;
}

bool stepping_start(Context *cx, Stepping *stepping, DescribeScene describe, void *user) {
    if (stepping->former && stepping_progress(stepping->former).done) destroy(TAKE(stepping->former));
    stepping->describe = describe;
    stepping->describe_user = user;
    if (os_thread_start(&stepping->thread, run, stepping)) return true;
    error_set(cx, LX_ERROR_OUT_OF_MEMORY, "could not start the bake's thread");
    stepping->cx.error = cx->error;
    return false;
}

static void grant_frame(Stepping *stepping) {
    os_mutex_lock(&stepping->lock);
    if (!stepping->progress.done && stepping->progress.frames_in_flight < stepping->most_in_flight)
        stepping->progress.frames_in_flight++;
    os_condition_wake_all(&stepping->changed);
    os_mutex_unlock(&stepping->lock);
}

void stepping_step(Stepping *stepping) {
    if (stepping->step_owed) grant_frame(stepping);
    if (!stepping->drawn_since_step) grant_frame(stepping);
    stepping->step_owed = stepping->drawn_since_step;
    stepping->drawn_since_step = false;
}

void stepping_note_drawn(Stepping *stepping) {
    if (!stepping) return;
    if (stepping->step_owed) grant_frame(stepping);
    stepping->step_owed = false;
    stepping->drawn_since_step = true;
}

lx_bake_progress stepping_progress(Stepping *stepping) {
    os_mutex_lock(&stepping->lock);
    lx_bake_progress progress = stepping->progress;
    os_mutex_unlock(&stepping->lock);
    return progress;
}

static void wake_with(Stepping *stepping, bool *flag) {
    os_mutex_lock(&stepping->lock);
    *flag = true;
    os_condition_wake_all(&stepping->changed);
    os_mutex_unlock(&stepping->lock);
}

static void hurry_and_join(Stepping *stepping) {
    if (!stepping_progress(stepping).done) pool_use_every_thread(stepping->second->pool, true);
    wake_with(stepping, &stepping->unthrottled);
    os_thread_join(&stepping->thread);
}

// Unless it has been edited meanwhile, the result shares the world's image.
static void share_sky(const Stepping *stepping, BakedLighting *lighting) {
    if (stepping->sky && lighting->environment.sky && lighting->environment.sky == stepping->sky->snapshot)
        REPLACE_HELD(lighting->environment.sky, stepping->sky);
}

BakeResult *stepping_finish(Context *cx, Stepping *stepping, lx_bake_report *report) {
    hurry_and_join(stepping);
    if (!stepping->succeeded) {
        cx->error = stepping->cx.error;
        return NULL;
    }
    BakeResult *result = &stepping->bake.result;
    if (result->lighting) share_sky(stepping, result->lighting);
    *report = stepping->bake.report;
    return result;
}

// If bakes are cancelled faster than they can stop, they wait, and do not pile up.
static bool may_stop_alone(Stepping *stepping) {
    os_mutex_lock(&stepping->lock);
    bool is_running = !stepping->progress.done && !stepping->former;
    os_mutex_unlock(&stepping->lock);
    return is_running && !stepping->checkpoint_path && !stepping->scratch_folder;
}

void stepping_free(Stepping *stepping) {
    if (!stepping) return;
    stepping->muted = may_stop_alone(stepping);
    wake_with(stepping, &stepping->cancelled);
    if (stepping->muted) {
        release(TAKE(stepping->sky));
        stepping->second->cancelled = stepping;
    } else {
        hurry_and_join(stepping);
        destroy(stepping);
    }
}
