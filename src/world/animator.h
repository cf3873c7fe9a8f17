// Playing a model's clips on the entities that it has spawned.
#pragma once

#include "world/world.h"

#include <luxel/animation.h>

struct Animator {
    lx_animator playing;
    lx_animator fading;   // The clip before, which goes on while it fades out.
    double faded_seconds; // Since `playing` took over. Infinite once nothing fades.
};

// Each needs an entity whose model has that clip.

// Poses the model at once. Null returns what it played to rest, and cannot fail.
bool world_set_animator(Context *cx, World *world, Entity *owner, const lx_animator *settings);

// Moves what the clip animates a share of the way from where it is to where the clip has it.
void world_apply_clip(World *world, const Entity *owner, uint32_t clip, double seconds, double share);

void world_animate(World *world, double seconds);
