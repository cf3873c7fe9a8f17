// Where probes go: at the corners of an octree that is finest where the most texels are.
#pragma once

#include "gpu_scene/gpu_scene.h"

// Fills in all of `field` but its scale and the probes' light. Positions are the grid's own, relative to the scene's
// origin. No cell is smaller than `least_spacing`. It leaves the field empty for a scene with no surface.
bool place_probe_grid(Context *cx, const SceneDesc *set, const GpuScene *scene, uint32_t most_probes,
                      float least_spacing, ProbeVolume *volume);
