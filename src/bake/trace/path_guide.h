// The host's side of shaders/integrator/path_guide.h.
#pragma once

#include "bake/raster/atlas.h"
#include "bake/scheduler.h"
#include "shaders/bake/guide_args.h"

typedef struct HostPathGuide {
    Buffer root, nodes, lobes; // No buffers if no cell has lobes.
    float usual_light;         // The median of the pilots that are lit, as luminance, or 0.
} HostPathGuide;

// What the guide is trained for.
typedef struct GuideJob {
    const Atlas *atlas;
    const GpuScene *scene;
    Scheduler *scheduler;
    uint32_t samples, bounces, seed;
    struct SharedFolder *shared;
} GuideJob;

// The result depends on nothing but the job, so every shard has the same. `guide` starts as all zeros, and is to be
// freed even after a failure.
bool path_guide_train(Context *cx, const GuideJob *job, HostPathGuide *guide);
void path_guide_free(HostPathGuide *guide);
