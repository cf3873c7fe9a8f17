// The inside of a World, for src/world alone.
#pragma once

#include "base/ids.h"
#include "base/map.h"
#include "world/changes.h"
#include "world/playback.h"

typedef ARRAY(Entity *) Entities;

// A bake, and how far the entities that it saw have changed. See staleness.h.
typedef struct BakedLevel {
    uint32_t serial;
    Entity *root;            // Has the baked model. Null for the world's own bake.
    BakedLighting *lighting; // Held. Null if it holds no light.
    Image *equal_sky;        // Held, or null: another image that was found equal to its sky.
    uint32_t changed;
    bool is_lost; // It cannot be fresh again.
    bool has_lamps;
} BakedLevel;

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
    AnimationEvents animation_events;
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
    LightGroups weights;        // Of the groups that have ever been given one, in that order.
    Weather weather;
    BakedLevel own_level;
    Entities baked_models;
    uint32_t levels_made;
    bool baked_material_edited, lost_since_bake_start;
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

// Takes over `level`, which is all zeros. `baked_models` has room for the root.
void world_note_baked_model(World *world, Entity *root, BakedLevel *level);
void world_remove_level(World *world, Entity *root);
void world_note_loss(World *world, const Entity *entity); // It is being despawned.
bool level_is_shown(const BakedLevel *level);
void level_free(BakedLevel *level);

// The entity is in the list.
void world_unlist(Entities *list, const Entity *entity);
