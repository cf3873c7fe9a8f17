// Playing a model's clips on the entities that it has spawned.
#pragma once

#include "world/world.h"

// The model whose clips an entity's animator plays: its own, or else the one of which it is a node. Or null.
const Model *animated_model(const World *world, const Entity *entity);

// Each needs an entity whose animated model has that clip.

// Gives an entity that has no animator one in this state, and poses nothing.
bool world_restore_animator(Context *cx, World *world, Entity *owner, const Animator *state);

// Poses the model at once. Null returns what it played to rest, and cannot fail.
bool world_set_animator(Context *cx, World *world, Entity *owner, const lx_animator *settings);

// Moves what the clip animates a share of the way from where it is to where the clip has it.
void world_apply_clip(World *world, const Entity *owner, uint32_t clip, double seconds, double share);

void world_animate(World *world, double seconds);
