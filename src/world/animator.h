// Playing clips: a model's on the entities that it has spawned, and a grid's on a volume.
#pragma once

#include "world/world.h"

// The model whose clips an entity's animator plays: its own, or else the one of which it is a node. Or null.
const Model *animated_model(const World *world, const Entity *entity);

// Each needs an entity that has that clip.

// Gives an entity that has no animator one in this state, and poses nothing.
bool world_restore_animator(Context *cx, World *world, Entity *owner, const Animator *state);

// Poses the model or the volume at once. Null returns what it played to rest, and cannot fail.
bool world_set_animator(Context *cx, World *world, Entity *owner, const lx_animator *settings);

// Moves what a model's clip animates a share of the way from where it is to where the clip has it.
void world_apply_clip(World *world, const Entity *owner, uint32_t clip, double seconds, double share);

bool world_animate(Context *cx, World *world, double seconds); // After a failure, no time has passed.
const lx_animation_event *world_animation_events(const World *world, size_t *count); // Those that it passed.
