// The host's side of shaders/integrator/caustics.h.
#pragma once

#include "device/dispatch.h"
#include "gpu_scene/gpu_scene.h"

typedef struct HostCaustics {
    Buffer root, nodes, beams; // No buffers if the scene has no caustics.
} HostCaustics;

typedef struct CausticsJob {
    const GpuScene *scene;
    uint64_t points; // Texels or pixels. Photons take a small share of the cost of their samples, within limits.
    uint32_t samples, bounces, seed;
    bool (*run)(Context *cx, void *user, const Work *work);
    void *user;
    uint32_t groups; // If it is not 0, `caustics` has an item for each of so many light groups.
} CausticsJob;

// The result depends on nothing but the job. `caustics` starts as all zeros, and is to be freed even after a failure.
bool caustics_trace(Context *cx, const CausticsJob *job, HostCaustics *caustics);
void caustics_free(HostCaustics *caustics);
