#include "bake/scheduler.h"

#define DISPATCH_SECONDS 0.2
#define FIRST_BUDGET (1 << 17) // Rays: a fraction of a second, even on one core.
#define MOST_GROWTH 8

bool scheduler_announce(Context *cx, Scheduler *scheduler, const char *stage, float fraction) {
    scheduler->stage = stage;
    scheduler->fraction = fraction;
    return !scheduler->progress || scheduler->progress(scheduler->progress_user, stage, fraction) ||
           fail(cx, LX_ERROR_CANCELLED, "the bake was cancelled");
}

static uint64_t budget_for(const Scheduler *scheduler, const Work *work) {
    return scheduler->budgets[work->kernel] ? scheduler->budgets[work->kernel] : FIRST_BUDGET;
}

// How many things of that cost fit a budget: at least one, and at most `most`.
static uint32_t fitting(uint64_t budget, uint64_t cost, uint32_t most) {
    return budget / cost < most ? maxu((uint32_t)(budget / cost), 1) : most;
}

static bool dispatch(Context *cx, Scheduler *scheduler, const Work *work, uint32_t first, uint32_t end, uint64_t rays) {
    if (!device_prepare(cx, work->device, work->kernel)) return false;
    double start = clock_seconds();
    if (!device_run_range(cx, work->device, work->kernel, work->args, work->args_size, first, end) ||
        !device_wait(cx, work->device))
        return false;
    double seconds = clock_seconds() - start, would_fit = (double)rays * fmin(DISPATCH_SECONDS / seconds, MOST_GROWTH);
    // A scrap of work that is soon done says nothing about how much would fit.
    if (seconds > DISPATCH_SECONDS || would_fit > (double)budget_for(scheduler, work))
        scheduler->budgets[work->kernel] = (uint64_t)would_fit + 1;
    return scheduler_announce(cx, scheduler, scheduler->stage, scheduler->fraction);
}

bool schedule(Context *cx, Scheduler *scheduler, const Work *work) {
    for (uint32_t first = 0, count; first < work->count; first += count) {
        count = fitting(budget_for(scheduler, work), work->rays, work->count - first);
        if (!dispatch(cx, scheduler, work, first, first + count, (uint64_t)count * work->rays)) return false;
    }
    return true;
}

// Many samples of few invocations keep caches warm and a GPU's lanes evenly loaded, so long as the device is full.
bool schedule_samples(Context *cx, Scheduler *scheduler, const Work *work, uint32_t samples, uint32_t *first,
                      uint32_t *end) {
    const DeviceInfo *device = device_info(work->device);
    uint32_t most_samples = fitting(device->rays_per_invocation, work->rays, samples);
    for (uint32_t begun = 0, count; begun < work->count; begun += count) {
        count = fitting(budget_for(scheduler, work), (uint64_t)most_samples * work->rays, work->count - begun);
        count = maxu(count, fitting(budget_for(scheduler, work), work->rays, minu(device->width, work->count - begun)));
        for (*first = 0; *first < samples; *first = *end) {
            uint64_t rays_a_sample = (uint64_t)count * work->rays;
            *end = *first + fitting(budget_for(scheduler, work), rays_a_sample, minu(most_samples, samples - *first));
            if (!dispatch(cx, scheduler, work, begun, begun + count, rays_a_sample * (*end - *first))) return false;
        }
    }
    return true;
}
