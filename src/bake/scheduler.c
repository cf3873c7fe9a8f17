#include "bake/scheduler.h"

#define DISPATCH_SECONDS 0.2
#define FIRST_BUDGET (1 << 17) // Rays: a fraction of a second, even on one core.
#define MOST_GROWTH 8
#define BYTES_A_FRAME (4 << 20)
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

static uint64_t timed_budget(const Scheduler *scheduler, const Work *work) {
    return scheduler->timed_budgets[work->kernel] ? scheduler->timed_budgets[work->kernel] : FIRST_BUDGET;
}

// How many things of that cost fit a dispatch: at least one, and at most `most`.
static uint32_t fitting(const Scheduler *scheduler, const Work *work, uint64_t cost, uint32_t most) {
    uint64_t budget = timed_budget(scheduler, work);
    if (scheduler->ray_budget && scheduler->ray_budget < budget) budget = scheduler->ray_budget;
    return budget / cost < most ? maxu((uint32_t)(budget / cost), 1) : most;
}

// A step comes just after the program's frame. After long work on the host, the next may be about to begin, and the
// steps that have piled up would all fall on it.
static bool enter_frame(Scheduler *scheduler, bool is_full) {
    bool late = scheduler->shares_gpu && clock_seconds() > scheduler->idle_since + LONG_ABSENCE;
    if (scheduler->counts.frames && !is_full && !late) return true;
    if (scheduler->next_frame && !scheduler->next_frame(scheduler->user, &scheduler->counts, late)) return false;
    scheduler->counts.frames++;
    scheduler->frame_rays = scheduler->frame_dispatches = scheduler->frame_bytes = 0;
    return true;
}

void scheduler_admit_bytes(void *user, size_t bytes) {
    Scheduler *scheduler = user;
    enter_frame(scheduler, scheduler->frame_bytes + bytes > BYTES_A_FRAME); // The next dispatch learns of a cancelling.
    scheduler->frame_bytes += bytes;
    scheduler->idle_since = clock_seconds();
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

static bool dispatch(Context *cx, Scheduler *scheduler, const Work *work, uint32_t first, uint32_t end, uint64_t rays) {
    if (!device_prepare(cx, work->device, work->kernel) || !admit(cx, scheduler, rays)) return false;
    double start = clock_seconds();
    if (!device_run_range(cx, work->device, work->kernel, work->args, work->args_size, first, end) ||
        !device_wait(cx, work->device))
        return false;
    scheduler->idle_since = clock_seconds();
    double seconds = scheduler->idle_since - start,
           would_fit = (double)rays * fmin(DISPATCH_SECONDS / seconds, MOST_GROWTH);
    // A scrap of work says little about how much would fit: its time is mostly overhead.
    if (would_fit > (double)timed_budget(scheduler, work) ||
        (seconds > DISPATCH_SECONDS && 4 * rays > timed_budget(scheduler, work)))
        scheduler->timed_budgets[work->kernel] = (uint64_t)would_fit + 1;
    return scheduler_go_on(cx, scheduler);
}

bool schedule(Context *cx, Scheduler *scheduler, const Work *work) {
    for (uint32_t first = work->first, count; first < work->end; first += count) {
        count = fitting(scheduler, work, work->rays, work->end - first);
        if (!dispatch(cx, scheduler, work, first, first + count, (uint64_t)count * work->rays)) return false;
    }
    return true;
}

// Many samples of few invocations keep caches warm and a GPU's lanes evenly loaded, so long as the device is full.
bool schedule_samples(Context *cx, Scheduler *scheduler, const Work *work, uint32_t samples, uint32_t *first,
                      uint32_t *end) {
    const DeviceInfo *device = device_info(work->device);
    uint32_t most_samples = minu(maxu(device->rays_per_invocation / work->rays, 1), maxu(samples, 1));
    uint32_t least_count = fitting(scheduler, work, work->rays, maxu(device->width / 16, 1));
    for (uint32_t begun = work->first, count; begun < work->end; begun += count) {
        count = maxu(fitting(scheduler, work, (uint64_t)most_samples * work->rays, work->end - begun),
                     fitting(scheduler, work, work->rays, minu(device->width, work->end - begun)));
        for (*first = 0; *first < samples; *first = *end) {
            // Few invocations take a GPU as long as many, and a game's frame waits for them.
            uint64_t rays_a_sample = (uint64_t)maxu(count, scheduler->next_frame ? least_count : 1) * work->rays;
            *end = *first + fitting(scheduler, work, rays_a_sample, minu(most_samples, samples - *first));
            if (!dispatch(cx, scheduler, work, begun, begun + count, rays_a_sample * (*end - *first))) return false;
        }
    }
    return true;
}
