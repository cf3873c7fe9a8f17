// Cuts a bake's work into dispatches of bounded size, and reports progress between them.
//
// A kernel's first dispatch is small. Later ones are sized from how long that took, to last a fifth of a second.
#pragma once

#include "device/device.h"

#include <luxel/bake.h>

typedef struct Scheduler {
    lx_progress_fn progress;
    void *progress_user;
    const char *stage;
    float fraction;
    uint64_t budgets[KERNEL_COUNT]; // Rays a dispatch. 0 before a kernel's first.
} Scheduler;

// Fails if the user cancels.
bool scheduler_announce(Context *cx, Scheduler *scheduler, const char *stage, float fraction);

typedef struct Work {
    Device *device;
    KernelId kernel;
    void *args;
    size_t args_size;
    uint32_t count;
    uint32_t rays; // The most for one invocation, or for one sample of one. Other work counts as the rays of like cost.
} Work;
#define WORK(device, name, args, count, rays) (&(Work){device, KERNEL_##name, args, sizeof *(args), count, rays})

// Both return when the work is done.
bool schedule(Context *cx, Scheduler *scheduler, const Work *work);

// For a kernel that takes its samples from `*first` up to `*end`, two of its arguments, over as many runs as it takes.
bool schedule_samples(Context *cx, Scheduler *scheduler, const Work *work, uint32_t samples, uint32_t *first,
                      uint32_t *end);
