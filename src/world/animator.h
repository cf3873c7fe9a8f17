// Playing clips: a model's on the entities that it has spawned, and a grid's on a volume.
//
// An animator whose clock has stopped falls asleep, and costs nothing until it or something that it poses is changed.
#pragma once

#include "world/world.h"

typedef struct AwakeAnimator {
    uint64_t serial; // They play in the order in which they were made.
    struct OwnedAnimator *owned;
    Entity *entity;
} AwakeAnimator;

// All zeros is an empty one.
typedef struct AwakeAnimators {
    ARRAY(AwakeAnimator) list;
    size_t total; // With those that sleep. The list has room for them all.
    uint64_t next_serial;
    bool is_shuffled, has_sleepers; // The list is, or has, until the next step.
} AwakeAnimators;

// The model whose clips an entity's animator plays: its own, or else the one of which it is a node. Or null.
const Model *animated_model(const World *world, const Entity *entity);

// Each needs an entity that has that clip.

// Gives an entity that has no animator one in this state, and poses nothing.
bool world_restore_animator(Context *cx, World *world, Entity *owner, const Animator *state);

// Poses the model or the volume at once. Null returns what it played to rest, and cannot fail.
bool world_set_animator(Context *cx, World *world, Entity *owner, const lx_animator *settings);

// Moves what a model's clip animates a share of the way from where it is to where the clip has it.
void world_apply_clip(World *world, const Entity *owner, uint32_t clip, double seconds, double share);

void world_set_bone_control(World *world, Entity *bone, uint32_t controlled);
void world_wake_animators(World *world, const Entity *changed); // Its own, and those of the model that it belongs to.

bool world_animate(Context *cx, World *world, double seconds); // After a failure, no time has passed.
const lx_animation_event *world_animation_events(const World *world, size_t *count); // Those that it passed.
