// A voxel arm for tests of bones: a bar of 4 x 4 cells, each a metre, that runs up from the origin to an elbow at y = 8
// and a tip at y = 16.
#pragma once

#include "support/scene.h"

enum { UPPER_ARM, FOREARM };
enum { UPPER_SLOT = 1, FOREARM_SLOT, RIM_SLOT };

// Each lasts a second. In the first the elbow bends evenly through 90 degrees, from +Y to +X. In the second the whole
// arm slides 8 cells along +X, with the events "start" at 0, "step" at 0.5 and "end" at 1.
enum { BEND, SLIDE };

lx_voxels create_bar(lx_app *app); // With no bones.
lx_voxels create_arm(lx_app *app);
lx_entity add_arm(lx_app *app, lx_voxels grid);
void hold_pose(lx_app *app, lx_entity entity, uint32_t clip, double seconds);

lx_hit hit_from_front(lx_app *app, float x, float y); // Along -Z.
