// Runs a bake's work on a device, groups its dispatches into frames, and reports progress between them.
#pragma once

#include "device/dispatch.h"

#include <luxel/bake.h>

// Rays are counted as the most that the work could take.
typedef struct WorkCounts {
    uint64_t frames, dispatches;
    uint64_t peak_frame_rays, peak_frame_dispatches;
} WorkCounts;

typedef struct Scheduler {
    uint64_t ray_budget; // For a frame. With 0, every dispatch is a frame.
    bool one_at_a_time;  // No dispatch is queued behind another.
    lx_progress_fn progress;
    // For a bake that is stepped: waits until the next frame may begin, and returns false to cancel. Or null.
    // A `late` one takes no step that has been made already.
    bool (*next_frame)(void *user, const WorkCounts *counts, bool late);
    void *user;      // For both.
    bool shares_gpu; // With the frames of the program that steps it.

    const char *stage;
    float fraction;
    uint64_t frame_rays, frame_dispatches, frame_bytes;
    double idle_since;
    WorkCounts counts;
} Scheduler;

// Both fail if the user cancels.
bool scheduler_announce(Context *cx, Scheduler *scheduler, const char *stage, float fraction);
bool scheduler_go_on(Context *cx, Scheduler *scheduler);

// A Pacer's function. A frame on a shared GPU moves only so many bytes.
void scheduler_admit_bytes(void *scheduler, size_t bytes);

// Both return when the work is done. The smallest dispatch is one sample of one invocation, whatever the budget.
bool schedule(Context *cx, Scheduler *scheduler, const Work *work);

// For a kernel that takes its samples from `*first` up to `*end`, two of its arguments, over as many runs as it takes.
bool schedule_samples(Context *cx, Scheduler *scheduler, const Work *work, uint32_t samples, uint32_t *first,
                      uint32_t *end);
