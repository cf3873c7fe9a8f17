#include "bake/scheduler.h"

#include "os/clock.h"

#define LEAST_BYTES_A_FRAME (4 << 20)
#define BYTES_A_RAY 4
#define LONG_ABSENCE 0.004 // Seconds.

static bool cancelled(Context *cx) { return fail(cx, LX_ERROR_CANCELLED, "the bake was cancelled"); }

bool scheduler_go_on(Context *cx, Scheduler *scheduler) {
    return !scheduler->progress || scheduler->progress(scheduler->user, scheduler->stage, scheduler->fraction) ||
           cancelled(cx);
}

bool scheduler_announce(Context *cx, Scheduler *scheduler, const char *stage, float fraction) {
    scheduler->stage = stage;
    scheduler->fraction = fraction;
    return scheduler_go_on(cx, scheduler);
}

// A step comes just after the program's frame. After long work on the host, the next may be about to begin, and the
// steps that have piled up would all fall on it.
static bool enter_frame(Scheduler *scheduler, bool is_full) {
    bool late = scheduler->shares_gpu && os_clock_seconds() > scheduler->idle_since + LONG_ABSENCE;
    if (scheduler->counts.frames && !is_full && !late) return true;
    if (scheduler->next_frame && !scheduler->next_frame(scheduler->user, &scheduler->counts, late)) return false;
    scheduler->counts.frames++;
    scheduler->frame_rays = scheduler->frame_dispatches = scheduler->frame_bytes = 0;
    return true;
}

void scheduler_admit_bytes(void *user, size_t bytes) {
    Scheduler *scheduler = user;
    double allowed = fmax(BYTES_A_RAY * (double)scheduler->ray_budget, LEAST_BYTES_A_FRAME);
    enter_frame(scheduler,
                (double)(scheduler->frame_bytes + bytes) > allowed); // The next dispatch learns of a cancelling.
    scheduler->frame_bytes += bytes;
    scheduler->idle_since = os_clock_seconds();
}

static bool admit(Context *cx, Scheduler *scheduler, uint64_t rays) {
    WorkCounts *counts = &scheduler->counts;
    if (!enter_frame(scheduler, scheduler->frame_rays + rays > scheduler->ray_budget)) return cancelled(cx);
    counts->dispatches++;
    scheduler->frame_dispatches++;
    scheduler->frame_rays += rays;
    if (scheduler->frame_rays > counts->peak_frame_rays) counts->peak_frame_rays = scheduler->frame_rays;
    if (scheduler->frame_dispatches > counts->peak_frame_dispatches)
        counts->peak_frame_dispatches = scheduler->frame_dispatches;
    return true;
}

static bool run_work(Context *cx, Scheduler *scheduler, const Work *work, const Samples *samples) {
    Dispatcher dispatcher = dispatcher_for(work, samples, scheduler->ray_budget);
    bool waits = scheduler->one_at_a_time || scheduler->next_frame; // A stepped frame's work ends within it.
    while (dispatcher_plan(&dispatcher)) {
        if (!device_prepare(cx, work->device, work->kernel) || !admit(cx, scheduler, dispatcher.rays) ||
            !dispatcher_run(cx, &dispatcher))
            return false;
        if (waits && !device_wait(cx, work->device)) return false;
        scheduler->idle_since = os_clock_seconds();
        if (!scheduler_go_on(cx, scheduler)) return false;
    }
    return device_wait(cx, work->device);
}

bool schedule(Context *cx, Scheduler *scheduler, const Work *work) { return run_work(cx, scheduler, work, NULL); }

bool schedule_samples(Context *cx, Scheduler *scheduler, const Work *work, uint32_t samples, uint32_t *first,
                      uint32_t *end) {
    return run_work(cx, scheduler, work, &(Samples){samples, first, end});
}
