// Baking a world's light.
#pragma once

#include "device/device.h"
#include "world/snapshot.h"

// On failure the world keeps the lighting that it had.
bool bake_world(Context *cx, Device *device, World *world, const lx_bake_options *options, lx_bake_report *report);

// Only lays out, and reports what a bake would take.
bool bake_plan(Context *cx, Device *device, World *world, const lx_bake_options *options, lx_bake_report *report);
