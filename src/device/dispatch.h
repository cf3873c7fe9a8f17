// Cuts work into dispatches that take about DeviceInfo.dispatch_seconds, each in a submission of its own. Drivers reset
// a GPU that spends 640 ms (Intel) or 2 s (AMD, Windows) in one, and a desktop stutters long before that.
//
// - Each piece of work starts small, since it may cost far more than the last did, and grows as dispatches are timed.
// - A dispatch takes its indices from stripes all over the range, so its cost foretells the next one's.
// - Samples are taken in passes over the whole range, in order. So how work is cut changes no result.
//
// device_run() does all this by itself. A caller that must act between dispatches drives it:
//
//     Dispatcher dispatcher = dispatcher_for(&work, NULL, 0);
//     while (dispatcher_plan(&dispatcher))
//         if (!dispatcher_run(cx, &dispatcher)) return false;
#pragma once

#include "device/device.h"

typedef struct Work {
    Device *device;
    KernelId kernel;
    void *args;
    size_t args_size;
    uint32_t first, end;
    uint32_t rays; // The most for one invocation, or for one sample of one. Other work counts as rays of like cost.
} Work;
#define WORK_RANGE(device, name, args, first, end, rays) \
    (&(Work){device, KERNEL_##name, args, sizeof *(args), first, end, rays})
#define WORK(device, name, args, count, rays) WORK_RANGE(device, name, args, 0, count, rays)

// For a kernel that takes its samples from `*first` up to `*end`, two of its arguments.
typedef struct Samples {
    uint32_t count, *first, *end;
} Samples;

// The indices `first + row * stride + column`. With several rows, `columns` is a multiple of WORKGROUP_SIZE.
typedef struct Grid {
    KernelId kernel;
    uint32_t first, columns, rows, stride;
} Grid;
#define WORKGROUP_SIZE 64

// Some of the samples, of every index. Its indices are a plain run and then stripes of one length.
typedef struct SamplePass {
    uint32_t first_sample, end_sample;
    uint32_t next, run_end;
    uint32_t stripe_length, column, row;
    bool begun;
} SamplePass;

typedef struct Dispatcher {
    Work work;
    Samples samples;
    uint64_t most_rays;
    double size; // The rays that the next dispatch should have.
    bool steady; // It has stopped growing quickly.
    SamplePass pass;
    Grid grids[2];
    uint64_t rays; // Of the dispatch that is planned.
} Dispatcher;

// `samples` may be null. No dispatch has more than `most_rays`, unless that is 0 or below one sample of one invocation.
Dispatcher dispatcher_for(const Work *work, const Samples *samples, uint64_t most_rays);
bool dispatcher_plan(Dispatcher *dispatcher);             // Returns false once all the work has been started.
bool dispatcher_run(Context *cx, Dispatcher *dispatcher); // It may still be running when this returns.
