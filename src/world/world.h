// The world: entities in a hierarchy, and their components.
//
// Anyone may read an Entity; only the functions here change one. They trust their arguments, which the app has
// checked. None of them recurses, so a hierarchy may be of any depth. One that fails leaves the world as it was.
#pragma once

#include "asset/model.h"
#include "scene/bake_result.h"
#include "scene/level_of_detail.h"

#include <luxel/effects.h>

typedef struct World World;
typedef struct Entity Entity;
typedef struct Deformer Deformer;

typedef struct Light {
    ListLink link; // Among the world's.
    Entity *entity;
    lx_light settings;
    LightProfile *profile; // Held, or null. It takes the place of the id in `settings`.
    uint32_t include_count, exclude_count;
    lx_entity *listed; // Owned, or null: those included, then those excluded. Any may have gone.
} Light;

static inline bool light_has_lists(const Light *light) { return light->include_count || light->exclude_count; }

// An entity's place among the users of a mesh or a material.
typedef struct AssetUse {
    ListLink link;
    Entity *entity;
} AssetUse;

typedef struct MeshRenderer {
    bool enabled, cast_shadows, receive_shadows, pickable;
    Mesh *mesh; // Held.
    uint32_t material_count;
    Material **materials;      // By slot, and held. Where there is none, a primitive keeps its own.
    lx_material *material_ids; // Owned, or null. The app reads the list back into it.
    AssetUse *uses;            // The world's own: of the mesh, and then of each primitive's material.
} MeshRenderer;

typedef struct VoxelVolume {
    lx_volume settings;
    Voxels *voxels; // Held.
} VoxelVolume;

typedef struct Model {
    bool enabled, cast_shadows, receive_shadows, pickable;
    ModelAsset *asset; // Held.
    lx_entity *nodes;  // The world's own: what each of the asset's nodes was spawned as.
} Model;

// Where an entity came from, if a Model spawned it. All zeros for any other.
typedef struct Origin {
    lx_entity owner;   // Has the Model, or had it: an entity that was moved out from under it outlives it.
    ModelAsset *asset; // Held.
    uint32_t node;     // Among the asset's. NO_INDEX for the entity that has a baked model's environment.
} Origin;

// An entity's state once its ancestors are taken into account.
typedef struct Placement {
    Affine world_from_local;
    bool active;
    bool model_enabled, model_casts_shadows, model_receives_shadows,
        model_pickable;   // All true, but for a model's nodes.
    bool active_in_model; // As `active`, but whatever the entity that has its model is.
    bool movable;
    lx_role role;            // Never LX_ROLE_INHERIT.
    float density;           // Above 0.
    const char *light_group; // In its own settings or an ancestor's. "" for none.
    uint64_t listed_by;      // A hash of those among it and its ancestors that a light lists. 0 for none.
    LevelOfDetail lod;
} Placement;

// What a bake saw of an entity. See staleness.h.
typedef struct BakedState {
    uint64_t hash;   // 0 if no bake saw it.
    lx_entity root;  // Has the baked model that it came with. Null for the world's own bake.
    uint32_t serial; // Of that one's BakedLevel at the time.
    bool changed;
} BakedState;

// What a bake has given an entity.
typedef struct BakedEntity {
    Lightmap *lightmap;          // Held, or null. It is of the renderer's mesh.
    BakedLighting *baked_in;     // Held, or null: the bake that holds its light's direct light.
    uint32_t shadowmask_channel; // Of its light.
    BakedState seen;             // By the world's own bake.
} BakedEntity;

// Its address holds for as long as it lives.
struct Entity {
    // What a move touches comes first, in few cache lines. Then comes what a sync reads of it.
    lx_entity id;
    bool placement_is_valid; // For entity_placement() alone. Where it is false, so is that of all descendants.
    bool active;
    bool lists_point_lights; // Those of its model's asset are in the world's list.
    bool is_listed_by_light; // In its include or exclude list, now or before.
    bool owns_probes;        // A probe volume moves with it.
    bool animator_sleeps;    // See animator.h.
    Light *light;            // Each component is its own block, or null.
    MeshRenderer *renderer;
    VoxelVolume *volume;
    Environment *environment;
    Deformer *deformer;
    ListLink *skeletons; // AssetUses, one for each time that it is a joint.
    ListLink *sleepers;  // The animators of its model that are asleep. See animator.h.
    Entity *parent, *first_child;
    Origin origin;
    Pose pose;

    Animator *animator;
    Model *model;
    lx_bake_settings settings;
    Entity *next_to_place; // These two are for entity_placement() alone.
    Placement placement;

    // The roots of an object's levels of detail form a list, in which the first that is active is drawn. A substitute,
    // as MSFT_lod lists them, is active only while the first is, and is saved outside the hierarchy.
    Entity *finer, *coarser;
    bool is_substitute;

    // For entity_baked(). A stepped bake fills the one that is not current, and then all entities change over at once.
    BakedEntity bakes[2];
    const uint32_t *current_bake; // The world's.
    BakedState seen_in_model;     // By the bake of the model that it came with.

    uint64_t serial;   // Rises in order of creation.
    uint64_t attached; // Rises in the order of siblings.
    char *name;
    char *key;           // Or null.
    uint8_t stencil;     // 0 takes its parent's.
    uint32_t controlled; // Of lx_control: what clips leave alone.

    struct BakedLevel *level; // Owned, or null: its model's bake.

    uint32_t captured_in, tree_captured_in; // The latest capture that has it, and its descendants too.

    Entity *older, *newer; // Among all entities.
    Entity *previous_by_name, *next_by_name;
    Entity *last_child, *previous_sibling, *next_sibling;

    lx_camera *camera;
    lx_post_process *post_process;
};

static inline BakedEntity *entity_baked(const Entity *entity) {
    return (BakedEntity *)&entity->bakes[*entity->current_bake];
}
static inline Lightmap *entity_lightmap(const Entity *entity) { return entity_baked(entity)->lightmap; }
static inline Lightmap *renderer_lightmap(const MeshRenderer *renderer) {
    return entity_lightmap(renderer->uses->entity);
}

World *world_create(Context *cx);
void world_destroy(World *world); // Accepts null.
void world_clear(World *world);   // Leaves it as it was made, but that the ids which it gave stay stale.

// For LX_FEATURE_SKELETONS, before any sync. Without them, a mesh that has one keeps the shape that it came with.
void world_allow_skeletons(World *world, bool allowed);

Entity *world_spawn(Context *cx, World *world, const char *name);
void world_despawn(World *world, Entity *entity);     // With its descendants.
Entity *world_find(const World *world, lx_entity id); // Null for a stale id.
Entity *world_oldest(const World *world);             // Null in an empty world. `newer` leads to the rest.

Entity *world_find_name(const World *world, const char *name); // The oldest of that name, or null.

// The key is no other entity's. Null removes it.
bool world_set_key(Context *cx, World *world, Entity *entity, const char *key);
Entity *world_find_key(const World *world, const char *key);

// Walks `root` and its descendants, each parent before its children, and ends with null.
Entity *entity_next_within(const Entity *entity, const Entity *root);
bool entity_is_within(const Entity *entity, const Entity *root);
const Placement *entity_placement(Entity *entity);
bool entity_is_shown(Entity *entity); // Active, and in no disabled model.
// Shown, not `ignore`, and in no coarser level of detail: its mesh, volume, light and camera count.
bool entity_is_included(Entity *entity);
bool entity_is_drawn(Entity *entity); // Shown, with an enabled renderer, at a transform that a device can hold.

void world_set_parent(World *world, Entity *child, Entity *parent); // Null makes a root. It must close no cycle.
void world_set_pose(World *world, Entity *entity, const Pose *pose);
void world_set_position(World *world, Entity *entity, double x, double y, double z); // These two are quicker.
void world_set_rotation(World *world, Entity *entity, const double unit[4]);
// Links the entities of a model's nodes as its levels of detail are linked. `spawned` has an id, or null, for each.
void world_link_levels(World *world, const ModelAsset *asset, const lx_entity *spawned);
void world_set_active(World *world, Entity *entity, bool active);
void world_set_bake_settings(World *world, Entity *entity, const lx_bake_settings *settings);

// Each copies its component and holds what that points to. Null removes the component, and cannot fail.
bool world_set_camera(Context *cx, World *world, Entity *entity, const lx_camera *camera);
bool world_set_environment(Context *cx, World *world, Entity *entity, const Environment *environment);
bool world_set_post_process(Context *cx, World *world, Entity *entity, const lx_post_process *stack);
bool world_set_volume(Context *cx, World *world, Entity *entity, const VoxelVolume *volume);
// A light stays in the bake that it was in.
bool world_set_light(Context *cx, World *world, Entity *entity, const lx_light *light, const LightProfile *profile);
bool world_set_light_lists(Context *cx, World *world, Entity *entity, const lx_light_lists *lists); // It has a light.
// The entity keeps its lightmap until its mesh changes.
bool world_set_renderer(Context *cx, World *world, Entity *entity, const MeshRenderer *renderer);
// Spawns the asset's nodes under the entity, in place of an earlier asset's. With the same asset they stay as they are.
bool world_set_model(Context *cx, World *world, Entity *entity, const Model *model);

// The list has the world's own lights, and then those of each shown model, which move with it.
// Setting it takes over the block, and replaces the models' lights too.
void world_set_point_lights(World *world, lx_point_light *lights, uint32_t count);
bool world_add_point_lights(Context *cx, World *world, const lx_point_light *lights, uint32_t count);
bool world_point_light(const World *world, uint32_t index, lx_point_light *light); // False past the last.

// Walks the entities that a model has spawned and that are still below it: pass the owner to start, and stop at null.
Entity *model_next_node(const Entity *owner, const Entity *previous);
// Gives an entity a node's morph weights, skeleton and bone control. `spawned` has the entity of each of the asset's
// nodes, and `root` stands for the model's root.
bool world_rig_entity(Context *cx, World *world, Entity *entity, const ModelNode *node, const lx_entity *spawned,
                      lx_entity root);
// Sets the slots of those nodes whose file has a material of that name, and counts them. `material` may be null.
bool world_override_material(Context *cx, World *world, Entity *owner, const char *name, Material *material,
                             size_t *slots);

// The ones that a frame uses, or null.
Entity *world_active_camera(World *world);
// Walks the cameras that are drawn, in that order, from the main one. Ends with null.
Entity *world_next_camera(World *world, const Entity *previous);
Entity *world_active_environment(World *world);
bool world_has_rival_environments(World *world); // More than one is enabled and shown.
Entity *world_active_post_process(World *world);
Entity *world_default_post_process(World *world); // The one for cameras that have none.

// These list the entities that have the component, in the order in which they got it, and end with null.
Entity *world_environment_at(const World *world, size_t index);
Entity *world_post_process_at(const World *world, size_t index);
// Each makes the entity's component the newest of its kind.
void world_renew_environment(World *world, Entity *entity);
void world_renew_post_process(World *world, Entity *entity);

bool world_set_stencil(Context *cx, World *world, Entity *entity, uint8_t value); // 0 cannot fail.
Entity *world_stencilled(const World *world,
                         size_t index); // Lists those with a value of their own, and ends with null.

// What a primitive of the renderer's mesh, or of its lightmap's, is drawn with. Never null.
Material *world_material(const World *world, const MeshRenderer *renderer, const Primitive *primitive);

// Round what is drawn of `root` and its descendants, or of the whole world for null.
Bounds world_bounds(World *world, Entity *root);

// The latest bake of this world, or null. A baked model brings a lighting of its own.
BakedLighting *world_lighting(const World *world);
void world_set_lighting(World *world, const BakedLighting *lighting); // Leaves the probe volumes as they are.

// The lighting whose options and sky count: the world's own, else that of the oldest baked model that is shown. Or
// null.
BakedLighting *world_active_lighting(World *world, Affine *world_from_bake);

// Replaces the world's lighting, lightmaps and baked lights. An entity that the result does not name is left with none,
// and one that has gone is skipped. Neither can fail.
void world_apply_lightmaps(World *world, const BakeResult *result);
// Replaces the probe volumes too. A partial rebake keeps those that are hidden, and all if it has made none.
void world_apply_bake(World *world, const BakeResult *result);

// A bake's probe volume, where it stands in a world.
typedef struct PlacedProbes {
    BakedLighting *lighting; // Held. It has probes.
    Entity *owner;           // They move, hide and go with it. Or null.
    Affine owner_from_bake;  // With no owner, to the world.
} PlacedProbes;

const PlacedProbes *world_probes_at(const World *world, size_t index);             // Oldest first. Ends with null.
bool placed_probes_transform(const PlacedProbes *placed, Affine *world_from_bake); // False if it is not traceable.
bool placed_probes_are_shown(const PlacedProbes *placed);

// The second cannot fail, since the first has made room for `count` more.
bool world_reserve_probes(Context *cx, World *world, size_t count);
void world_add_probes(World *world, PlacedProbes placed);
// Adds a model's. `spawned` has the entity of each of its nodes, and `root` stands for the model's root. Where that is
// null, they lie in the world as they do in the model.
void world_add_model_probes(World *world, const ModelAsset *asset, const lx_entity *spawned, Entity *root);
void world_remove_probes(World *world, const Entity *root); // Of it and its descendants, or all for null.

// Before a material or an image is changed in place, the first makes room for one of the next two, which follow it.
bool world_reserve_edit(Context *cx, World *world);
void world_mark_material_edited(World *world, Material *material);
void world_mark_image_edited(World *world, Image *image);

// Gives the users of `replaced`, which the caller holds, a mesh with the same slots. They lose their lightmaps.
void world_replace_mesh(World *world, Mesh *replaced, Mesh *mesh);

void world_mark_voxels_edited(World *world, Voxels *voxels); // After it is changed in place.
