// The inside of a World, for src/world alone.
#pragma once

#include "base/ids.h"
#include "base/map.h"
#include "world/changes.h"

typedef ARRAY(Entity *) Entities;

struct World {
    IdTable ids;
    Entity *oldest, *newest;
    uint64_t next_serial;
    SceneChanges changes;
    Bytes is_dirty; // For each id's index, whether `changes` has it. Both always have room for all.
    Map index_by_key;
    bool keys_collide;
    // Those that have one, in the order in which they got it, so that a frame finds its own without a walk.
    Entities cameras, environments, lights, post_processes, stencilled;
    Entities animators, deformers;
    bool joints_moved; // A skin pose may be out of date.
    bool no_skeletons;
    uint64_t skin_poses_made;
    Entities volumes;
    lx_point_light *point_lights;
    uint32_t point_light_count;
    Entities point_light_models;
    Material *neutral;
    BakedLighting *lighting;
    ARRAY(PlacedProbes) probes; // It always has room for those of a bake.
};

void world_pass_key(World *world, Entity *from, Entity *to); // To one that has none.

// Lists the entity among the changes: before a component goes, and after one comes or changes.
void world_mark_dirty(World *world, const Entity *entity);

// After a change that descendants inherit.
void world_invalidate_placements(World *world, Entity *root);

// Frees the entity's components, and leaves a model's nodes where they are.
void world_remove_components(World *world, Entity *entity);

void world_remove_animator(World *world, Entity *entity);
void world_unlist_point_lights(World *world, Entity *owner);
void world_remove_own_probes(World *world, Entity *owner);
void world_remove_deformer(World *world, Entity *entity);

// The entity is in the list.
void world_unlist(Entities *list, const Entity *entity);
