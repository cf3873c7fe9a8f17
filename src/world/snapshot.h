// What a frame or a bake needs of a world: flat lists in world space, with all inheritance settled.
#pragma once

#include "asset/model.h"

typedef struct World World;

typedef struct PlacedMesh {
    lx_entity entity;
    char *name;
    Affine world_from_local; // Invertible: what is scaled to nothing is left out.
    Mesh *mesh;
    Lightmap *lightmap; // Or null.
    uint32_t material_count;
    Material **materials; // By slot. One for every slot that the mesh uses, and never null there.
    bool movable;
    lx_role role;  // LX_ROLE_RECEIVER or LX_ROLE_OCCLUDER. What is ignored is left out.
    float density; // Above 0.
    bool cast_shadows, receive_shadows;
} PlacedMesh;

typedef struct PlacedVolume {
    lx_entity entity;
    Affine world_from_cell; // Invertible.
    Voxels *voxels;         // Not empty. It follows the world's edits, until snapshot_copy_voxels().
    lx_volume settings;
    bool movable;
} PlacedVolume;

// False for an entity that shows none. `placed` does not hold its grid.
typedef struct Entity Entity;
bool entity_volume(Entity *entity, PlacedVolume *placed);
Bounds placed_volume_bounds(const PlacedVolume *placed);

typedef struct PlacedLight {
    lx_entity entity;
    Affine world_from_local; // Rigid.
    lx_light light;
    bool movable;
    BakedLighting *baked_in; // The bake that holds its direct light, or null.
    // A run of the snapshot's `listed`. The light shines on those alone if `includes`, and else on all but those.
    uint32_t first_listed, listed_count;
    bool has_lists, includes;
} PlacedLight;

// It holds all that it points to, so it outlives any change to the world. Lists are in order of creation, and have
// only what is active and enabled.
typedef struct Snapshot {
    ARRAY(PlacedMesh) meshes;
    ARRAY(PlacedVolume) volumes;
    ARRAY(PlacedLight) lights;
    Indices listed;          // Entities with renderers, by the indices of their ids. Each run is in rising order.
    Environment environment; // The defaults, where the world has none.
    BakedLighting *lighting; // Whose probes count: the world's bake, else its oldest baked model's. Or null.
    Affine world_from_bake;  // Invertible. The identity, unless that model has been moved.
} Snapshot;

// `snapshot` starts as all zeros, and is to be freed even after a failure.
bool world_snapshot(Context *cx, World *world, Snapshot *snapshot);
void snapshot_free(Snapshot *snapshot);

// Each brings one side of a snapshot up to date, in the memory that it has where that is enough.
bool world_snapshot_lights(Context *cx, World *world, Snapshot *snapshot);
bool world_snapshot_volumes(Context *cx, World *world, Snapshot *snapshot);
bool world_snapshot_surroundings(World *world, Snapshot *snapshot); // Never fails. True if they have changed.

// Leaves what a bake starts from: nothing movable, no realtime light, and nothing of an earlier bake.
void snapshot_keep_static(Snapshot *snapshot);
bool snapshot_copy_voxels(Context *cx, Snapshot *snapshot); // Needed before it goes to a device, but for the sync's.

// Gives it copies of its materials, so that another thread may read it while the world's are changed.
bool snapshot_freeze_materials(Context *cx, Snapshot *snapshot);

// Gives the world a bake's result in place of any earlier one: each entity's `lightmap` and `baked_in` become those of
// its entry in `baked`, or null where it has none. Entities that have gone are skipped. It cannot fail.
void world_apply_bake(World *world, const Snapshot *baked, const BakedLighting *lighting);
