// The Volume component.
#include "world/volumes.h"

#include "asset/voxel_damage.h"
#include "base/map.h"
#include "world/animator.h"
#include "world/deformer.h"
#include "world/describe.h"
#include "world/internal.h"

// The block that an entity's `volume` points into.
typedef struct OwnedVolume {
    VoxelVolume volume;
    AssetUse use; // Of its grid.
} OwnedVolume;

static OwnedVolume *owned_by(const Entity *entity) { return LINKED(entity->volume, OwnedVolume, volume); }

bool world_set_volume(Context *cx, World *world, Entity *entity, const VoxelVolume *volume) {
    if (!volume && !entity->volume) return true;
    world_capture_entity(world, entity);
    if (!entity->volume) {
        OwnedVolume *added = NEW(cx, OwnedVolume, 1);
        if (!added) return false;
        added->use.entity = entity;
        entity->volume = &added->volume;
    }
    world_mark_dirty(world, entity);
    bool keeps_clips = volume && (!entity->volume->voxels || entity->volume->voxels->rig == volume->voxels->rig);
    if (!keeps_clips && entity->animator && entity->animator->is_of_volume) world_remove_animator(world, entity);
    OwnedVolume *owned = owned_by(entity);
    link_remove(&owned->use.link);
    REPLACE_HELD(entity->volume->voxels, volume ? volume->voxels : NULL);
    if (volume) {
        entity->volume->settings = volume->settings;
        link_insert(&volume->voxels->users, &owned->use.link);
    } else {
        entity->volume = NULL;
        mem_free(owned);
    }
    return true;
}

// Of many edits in a row, only the first has to visit the grid's users.
void world_mark_voxels_edited(World *world, Voxels *voxels) {
    if (voxels->marked_in == world->lists_taken) return;
    voxels->marked_in = world->lists_taken;
    for (const ListLink *use = voxels->users; use; use = use->next) world_mark_dirty(world, user_at(use));
}

void world_mark_bones_edited(World *world, const Voxels *voxels) {
    for (const ListLink *use = voxels->users; use; use = use->next) {
        Entity *entity = user_at(use);
        world_mark_dirty(world, entity);
        if (entity->animator && entity->animator->is_of_volume && !volume_animator(entity))
            world_remove_animator(world, entity);
    }
}

// ---- Poses ----

static bool has_skeleton(const Entity *entity) { return entity->deformer && entity->deformer->skin_pose.joint_count; }

static void find_pose(const Entity *entity, VoxelPose *pose) {
    bool is_jointed = has_skeleton(entity);
    pose->animator = is_jointed ? NULL : volume_animator(entity);
    pose->skin_pose = is_jointed && entity->deformer->is_allowed ? &entity->deformer->skin_pose : NULL;
    pose->voxel_size = is_jointed ? entity->volume->settings.voxel_size : 0;
}

VoxelPose entity_voxel_pose(const Entity *entity) {
    VoxelPose pose;
    find_pose(entity, &pose);
    return pose;
}

static void place_cells(Entity *entity, Affine *world_from_cell) {
    const Affine *world_from_local = &entity_placement(entity)->world_from_local;
    double size = entity->volume->settings.voxel_size, scales[] = {size, size, size, 1};
    for (int i = 0; i < 12; i++) world_from_cell->m[i / 4][i % 4] = world_from_local->m[i / 4][i % 4] * scales[i % 4];
}

Affine bone_world_from_rest(Entity *entity, uint32_t bone) {
    VoxelPose pose = entity_voxel_pose(entity);
    Affine placed, posed = voxel_bone_affine(entity->volume->voxels, &pose, bone);
    place_cells(entity, &placed);
    return affine_multiply(&placed, &posed);
}

// As a skinned mesh is, one that has bones is movable unless it is itself marked static.
static bool is_movable(Entity *entity) {
    bool has_bones = voxel_bone_count(entity->volume->voxels) || has_skeleton(entity);
    return entity_placement(entity)->movable || (has_bones && !entity->settings.mobility);
}

uint64_t hash_entity_volume(World *world, Entity *entity) {
    const VoxelVolume *volume = entity->volume;
    if (!volume || !volume->settings.enabled || is_movable(entity)) return 0;
    uint64_t hash = hash_u64(volume->settings.cast_shadows + pointer_key(volume->voxels));
    HASH(volume->voxels->cell_edits);
    HASH(volume->voxels->palette_edits);
    HASH(volume->settings.voxel_size);
    if (has_skeleton(entity)) world_update_skin_poses(world);
    VoxelPose pose = entity_voxel_pose(entity);
    return hash_voxel_pose(hash, volume->voxels, &pose);
}

bool entity_volume(Entity *entity, VolumeInstance *instance) {
    const VoxelVolume *volume = entity->volume;
    if (!volume) return false;
    const Placement *placement = entity_placement(entity); // Made valid in any case, so that it can be invalidated.
    if (!volume->settings.enabled || voxels_are_empty(volume->voxels)) return false;
    instance->entity = entity->id;
    place_cells(entity, &instance->world_from_cell);
    instance->voxels = volume->voxels;
    instance->settings = volume->settings;
    find_pose(entity, &instance->pose);
    instance->movable = is_movable(entity);
    instance->is_unbaked = false;
    copy_group_name(instance->light_group.text, placement->light_group);
    instance->settings.cast_shadows &= placement->model_casts_shadows;
    instance->settings.receive_shadows &= placement->model_receives_shadows;
    instance->settings.pickable &= placement->model_pickable;
    return entity_is_included(entity) && is_traceable(&instance->world_from_cell);
}

// ---- Damage ----

bool world_wound_volume(Context *cx, World *world, Entity *entity, const lx_wound *wound) {
    HELD Voxels *wounded = voxels_wounded(cx, entity->volume->voxels, wound);
    return wounded && world_set_volume(cx, world, entity, &(VoxelVolume){entity->volume->settings, wounded});
}

static Pose pose_of_limb(Entity *body, uint32_t bone, ivec3 origin) {
    double scale = 1 / (double)body->volume->settings.voxel_size;
    Affine rest_from_limb = {{{scale, 0, 0, origin[0]}, {0, scale, 0, origin[1]}, {0, 0, scale, origin[2]}}};
    Affine world_from_rest = bone_world_from_rest(body, bone),
           placed = affine_multiply(&world_from_rest, &rest_from_limb);
    return pose_from_affine(&placed);
}

Entity *world_sever_limb(Context *cx, World *world, Entity *entity, uint32_t bone, uint8_t rim_slot) {
    SCOPED(severed_free) Severed severed = {0};
    VoxelPose pose = entity_voxel_pose(entity);
    const Voxels *whole = entity->volume->voxels;
    Entity *limb = voxels_sever(cx, whole, &pose, bone, rim_slot, &severed)
                       ? world_spawn(cx, world, whole->rig->bones.at[bone].name)
                       : NULL;
    if (!limb) return NULL;
    VolumeInstance shown = {.settings = entity->volume->settings}; // With what it inherits from a model.
    entity_volume(entity, &shown);
    lx_animator held = LX_DESC(lx_animator, .clip = (uint32_t)voxel_clip_count(severed.limb) - 1);
    if (!world_set_volume(cx, world, limb, &(VoxelVolume){shown.settings, severed.limb}) ||
        !world_set_animator(cx, world, limb, &held)) {
        world_despawn(world, limb);
        return NULL;
    }
    Pose placed = pose_of_limb(entity, bone, severed.origin);
    world_set_pose(world, limb, &placed);
    lx_bake_settings settings = LX_DESC(lx_bake_settings);
    copy_group_name(settings.light_group, entity_placement(entity)->light_group);
    world_set_bake_settings(world, limb, &settings);
    world_set_volume(NULL, world, entity, &(VoxelVolume){entity->volume->settings, severed.body});
    return limb;
}
