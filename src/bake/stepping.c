#include "bake/stepping.h"

#include "bake/stages.h"
#include "base/pool.h"
#include "os/thread.h"

#define RAYS_PER_FRAME (1 << 20)

struct Stepping {
    Context cx; // The thread's, as is the bake until it has ended.
    Bake bake;
    SecondDevice *second;
    Image *sky; // Held, or null: the world's, of which the bake has a snapshot.
    lx_bake_options options;
    DescribeScene describe;
    void *describe_user;
    char *checkpoint_path, *scratch_folder;
    OsThread thread;
    bool succeeded;
    bool drawn_since_step, step_owed; // The program's thread's.

    OsMutex lock; // Guards what follows.
    OsCondition changed;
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

void second_device_close(SecondDevice *second) {
    device_destroy(TAKE(second->device));
    pool_destroy(TAKE(second->pool));
}

bool second_device_open(Context *cx, SecondDevice *second) {
    if (!has_pool(cx, second)) return false;
    if (!second->device) second->device = device_open(cx, second->choice);
    return second->device != NULL;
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

static void run(void *user) {
    Stepping *stepping = user;
    Bake *bake = &stepping->bake;
    bool is_open = open_bake(stepping);
    stepping->succeeded =
        is_open && second_device_open(&stepping->cx, stepping->second) && run_on(stepping, stepping->second->device);
    bake_free_all_but_result(bake); // Here, so that the step which takes the result does not pay for it.
    if (is_open && !stepping->succeeded && stepping->cx.error.status != LX_ERROR_CANCELLED)
        device_destroy(TAKE(stepping->second->device));

    os_mutex_lock(&stepping->lock);
    stepping->progress.done = true;
    stepping->progress.frames_in_flight = 0;
    os_mutex_unlock(&stepping->lock);
}

static void destroy(Stepping *stepping) {
    bake_free(&stepping->bake);
    release(stepping->sky);
    mem_free(stepping->checkpoint_path);
    mem_free(stepping->scratch_folder);
    mem_free(stepping);
}

static bool keep_path(Context *cx, const char **path, char **copy) {
    if (*path)
        *path = *copy = mem_string(cx, *path);
    else
        return true;
    return *copy != NULL;
}

Stepping *stepping_create(Context *cx, SecondDevice *second, const Image *sky, const lx_bake_options *given) {
    Stepping *stepping = has_pool(cx, second) ? NEW(cx, Stepping, 1) : NULL;
    if (!stepping) return NULL;
    *stepping = (Stepping){.cx = context_fork(cx),
                           .second = second,
                           .sky = retain(sky),
                           .options = *given,
                           .progress = LX_DESC(lx_bake_progress, .running = true, .stage = "start"),
                           .most_in_flight = given->max_frames_in_flight};
    stepping->cx.pool = second->pool;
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

static void join_after_setting(Stepping *stepping, bool *flag) {
    if (!stepping_progress(stepping).done) pool_use_every_thread(stepping->second->pool, true);
    os_mutex_lock(&stepping->lock);
    *flag = true;
    os_condition_wake_all(&stepping->changed);
    os_mutex_unlock(&stepping->lock);
    os_thread_join(&stepping->thread);
}

// Unless it has been edited meanwhile, the result shares the world's image.
static void share_sky(const Stepping *stepping, BakedLighting *lighting) {
    if (stepping->sky && lighting->environment.sky && lighting->environment.sky == stepping->sky->snapshot)
        REPLACE_HELD(lighting->environment.sky, stepping->sky);
}

BakeResult *stepping_finish(Context *cx, Stepping *stepping, lx_bake_report *report) {
    join_after_setting(stepping, &stepping->unthrottled);
    if (!stepping->succeeded) {
        cx->error = stepping->cx.error;
        return NULL;
    }
    BakeResult *result = &stepping->bake.result;
    if (result->lighting) share_sky(stepping, result->lighting);
    *report = stepping->bake.report;
    return result;
}

void stepping_free(Stepping *stepping) {
    if (!stepping) return;
    join_after_setting(stepping, &stepping->cancelled);
    destroy(stepping);
}
