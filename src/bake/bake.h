// Baking a world's light.
#pragma once

#include "device/device.h"
#include "world/snapshot.h"

#include <luxel/farm.h>

bool bake_prepare(Context *cx, Device *device); // Compiles all that a bake can need.

// On failure the world keeps the lighting that it had.
bool bake_world(Context *cx, Device *device, World *world, const lx_bake_options *options, lx_bake_report *report);

// Lays out and traces one share, into a file. Merging all the shares lays out again, and finishes.
bool bake_shard(Context *cx, Device *device, World *world, const lx_bake_options *options, const lx_shard *shard,
                lx_bake_report *report);
bool bake_merge(Context *cx, Device *device, World *world, const lx_bake_options *options, const char *const *paths,
                uint32_t count, lx_bake_report *report);

// The most texels that this machine can bake at once.
uint64_t texel_limit(void);

// Only lays out, and reports what a bake would take.
bool bake_plan(Context *cx, Device *device, World *world, const lx_bake_options *options, lx_bake_report *report);
