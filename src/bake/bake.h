// The baker: from a scene description to lightmaps and probes. Each call that is given a description takes over its
// contents, and bakes what is static in it. Its volumes are static and plain, and have grids of their own. A result
// starts empty, and a failure leaves it so.
#pragma once

#include "device/opening.h"
#include "scene/bake_result.h"
#include "scene/scene_desc.h"

#include <luxel/farm.h>

bool bake_prepare(Context *cx, Device *device); // Compiles all that a bake can need.

bool bake_scene(Context *cx, Device *device, SceneDesc *desc, const lx_bake_options *options, BakeResult *result,
                lx_bake_report *report);
// The same, but it lays the scene out while the device opens.
bool bake_scene_on(Context *cx, DeviceOpening *opening, SceneDesc *desc, const lx_bake_options *options,
                   BakeResult *result, lx_bake_report *report);

// Lays out and traces one shard, into a file. Merging all the shards lays out again, and filters.
bool bake_shard(Context *cx, Device *device, SceneDesc *desc, const lx_bake_options *options, const lx_shard *shard,
                lx_bake_report *report);
bool bake_merge(Context *cx, Device *device, SceneDesc *desc, const lx_bake_options *options, const char *const *paths,
                uint32_t count, BakeResult *result, lx_bake_report *report);

// The most texels that this machine can bake at once.
uint64_t texel_limit(void);

// Only lays out, and reports what a bake would take.
bool bake_plan(Context *cx, Device *device, SceneDesc *desc, const lx_bake_options *options, lx_bake_report *report);
