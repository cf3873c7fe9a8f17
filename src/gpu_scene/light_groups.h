// What kernels need in order to show light groups by their weights. They sum the groups as they read a page or a probe,
// so a new weight costs a few rows of a table, and no pass over the texels.
#pragma once

#include "gpu_scene/gpu_scene.h"
#include "scene/light_groups.h"

typedef struct GroupStore {
    ARRAY(Float3) weights;
    ARRAY(GroupPage) pages;
    ARRAY(GroupProbes) probes;
    Buffer weight_buffer, page_buffer, probe_buffer;
} GroupStore;

void group_store_free(GroupStore *store);

// Comes after the instances, which bring the pages.
bool scene_set_groups(Context *cx, GpuScene *scene, const SceneDesc *desc);

// Adds rows to the store's `probes` for a volume, if any of its groups has a weight.
bool scene_add_probe_groups(Context *cx, GpuScene *scene, const SceneDesc *desc, const BakedLighting *lighting,
                            GroupRange *range);
