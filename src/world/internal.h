// The inside of a World, for src/world alone.
#pragma once

#include "base/ids.h"
#include "base/map.h"
#include "base/prefetch.h"
#include "world/animator.h"
#include "world/capture.h"
#include "world/changes.h"
#include "world/playback.h"

typedef ARRAY(Entity *) Entities;

// A bake, and how far the entities that it saw have changed. See staleness.h.
typedef struct BakedLevel {
    uint32_t serial;
    Entity *root;            // Has the baked model. Null for the world's own bake.
    BakedLighting *lighting; // Held. Null if it holds no light.
    uint32_t sky_edits;      // Of its sky's image, as it saw that.
    Image *other_sky;        // Held, or null: the latest image that was compared with that, after so many edits.
    uint32_t other_sky_edits;
    bool other_sky_is_equal;
    uint32_t changed;
    bool is_lost; // It cannot be fresh again.
    bool has_lamps;
} BakedLevel;

typedef ARRAY(PlacedProbes) ProbeList;

// Whether the bakes saw just the static entities that there are, of those that have been compared with them.
typedef struct BakeComparison {
    bool any_is_baked, any_differs;
} BakeComparison;

// See next_bake.h. `level`, `baked_models` and `probes` change places with the world's while it is previewed.
typedef struct NextBake {
    BakeResult result; // Its bindings are used up.
    BakedLevel level;
    Entities baked_models; // None.
    ProbeList probes;      // The result holds their lighting.
    bool is_previewed;
    bool keeps_light;        // It shows some that an earlier bake traced.
    BakeComparison at_start; // For a partial rebake.
    size_t unswept;          // Entities with lower indices may have light that is not current, and is not needed.
} NextBake;

enum { LISTED_AS_CHANGED = 1, LISTED_AS_MOVED = 2, LISTED_AS_VOLUME = 4 };

struct World {
    IdTable ids;
    Entity *oldest, *newest;
    uint64_t next_serial;
    SceneChanges changes;
    Indices moved;   // As `changes.meshes`, for the entity tree.
    Bytes listed_in; // For each id's index, which of those lists have it. They always have room for all.
    ListLink *materials_in_use;
    Map index_by_key, index_by_name;
    bool keys_collide, no_skeletons;
    bool has_reader;      // Of its changes. Until then, edited assets are not listed.
    uint64_t lists_taken; // Rises whenever entities leave those lists.
    // Those that have one, in the order in which they got it, so that a frame finds its own without a walk.
    Entities cameras, environments, post_processes, stencilled;
    ListLink *lights, **lights_end;
    uint32_t light_count;
    Entities distant_lights, linked_lights; // The second have an include or an exclude list.
    AwakeAnimators animators;
    AnimationEvents animation_events;
    ListLink *outdated_deformers; // Their skin poses may be.
    uint64_t skin_poses_made;
    lx_point_light *point_lights;
    uint32_t point_light_count;
    Entities point_light_models;
    Material *neutral;
    uint32_t current_bake; // Of each entity's two.
    BakedLighting *lighting;
    ProbeList probes;    // It always has room for those of a bake.
    LightGroups weights; // Of the groups that have ever been given one, in that order.
    Weather weather;
    BakedLevel own_level;
    Entities baked_models;
    uint32_t levels_made, captures_begun;
    NextBake next_bake;
    struct Capture *capture; // Or null.
    uint64_t attachments;    // Of children to parents, so far.
    Entity *next_to_relist;
    uint64_t relisted_serials; // Those of the entities that are to be relisted are below it.
};

void world_pass_key(World *world, Entity *from, Entity *to); // To one that has none.

// Lists the entity among the changes: before a component goes, and after one comes or changes.
void world_mark_dirty(World *world, const Entity *entity);
void world_mark_moved(World *world, const Entity *entity); // For the entity tree alone.
void world_mark_posed(World *world, const Entity *entity); // Its volume's clips have moved on.

// All that a move and a sync touch of it. Accepts null.
static inline void entity_prefetch(const Entity *entity) {
    if (entity) prefetch_bytes(entity, offsetof(Entity, serial));
}

bool world_list_name(Context *cx, World *world, Entity *entity); // It has its id, and is the newest.
void world_unlist_name(World *world, Entity *entity);

// These go round any change to the mesh or the materials of the entity's renderer.
void world_unlink_assets(World *world, Entity *entity);
void world_link_assets(World *world, Entity *entity);
static inline Entity *user_at(const ListLink *link) { return LINKED(link, AssetUse, link)->entity; }
void world_forget_edits(World *world); // Of materials and images.

// As entity_next_within(), but it skips the entity's own descendants.
Entity *entity_next_after_descendants(const Entity *entity, const Entity *root);

// After a change that descendants inherit.
void world_invalidate_placements(World *world, Entity *root);

// Frees the entity's components, and leaves a model's nodes where they are.
void world_remove_components(World *world, Entity *entity);

static inline BakedEntity *entity_next_baked(Entity *entity) { return &entity->bakes[!*entity->current_bake]; }
void baked_entity_free(BakedEntity *baked);
// `baked` is one of the entity's, and has no such light yet.
void bind_lightmap(const Entity *entity, const LightmapBinding *binding, BakedEntity *baked);
void bind_light(const Entity *entity, const LightBinding *binding, BakedEntity *baked);
bool keeps_lightmap(Entity *entity, const LightmapBinding *binding); // It shows an earlier bake's. Accepts null.
void world_replace_probes(World *world, const BakeResult *result);
void entity_drop_lightmap(Entity *entity);    // That of a stepped bake too.
void entity_drop_baked_light(Entity *entity); // The same for its light.

void world_remove_light(World *world, Entity *entity);
void world_remove_animator(World *world, Entity *entity);
void world_unlist_point_lights(World *world, Entity *owner);
void world_remove_own_probes(World *world, Entity *owner);
void entity_remove_deformer(Entity *entity); // It leaves the skeletons that it is a joint of, too.

// Takes over `level`, which is all zeros. `baked_models` has room for the root.
void world_note_baked_model(World *world, Entity *root, BakedLevel *level);
void world_remove_level(World *world, Entity *root);
void world_remove_model_bake(World *world, Entity *owner); // The same, for a model that goes.
void world_note_loss(World *world, Entity *entity);        // It is being despawned.
bool level_is_shown(const BakedLevel *level);
void world_note_image_edit(World *world, Image *image);
void level_free(BakedLevel *level);

// The entity is in the list.
void world_unlist(Entities *list, const Entity *entity);
