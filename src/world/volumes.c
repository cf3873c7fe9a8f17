// The Volume component.
#include "asset/voxels.h"
#include "world/describe.h"
#include "world/internal.h"

bool world_set_volume(Context *cx, World *world, Entity *entity, const VoxelVolume *volume) {
    if (!volume && !entity->volume) return true;
    if (!entity->volume) {
        OWNED VoxelVolume *added = NEW(cx, VoxelVolume, 1);
        if (!added || !array_push(cx, &world->volumes, entity)) return false;
        entity->volume = TAKE(added);
    }
    world_mark_dirty(world, entity);
    REPLACE_HELD(entity->volume->voxels, volume ? volume->voxels : NULL);
    if (volume) {
        entity->volume->settings = volume->settings;
    } else {
        world_unlist(&world->volumes, entity);
        mem_free(TAKE(entity->volume));
    }
    return true;
}

void world_mark_voxels_edited(World *world) { world->changes.volumes = true; }

bool entity_volume(Entity *entity, VolumeInstance *instance) {
    const VoxelVolume *volume = entity->volume;
    if (!volume || !volume->settings.enabled || voxels_are_empty(volume->voxels)) return false;
    const Placement *placement = entity_placement(entity);
    double size = volume->settings.voxel_size;
    Affine local_from_cell = {{{size, 0, 0, 0}, {0, size, 0, 0}, {0, 0, size, 0}}};
    *instance = (VolumeInstance){entity->id,
                                 affine_multiply(&placement->world_from_local, &local_from_cell),
                                 volume->voxels,
                                 volume->settings,
                                 .movable = placement->movable,
                                 .light_group = group_name_from(placement->light_group)};
    instance->settings.cast_shadows &= placement->model_casts_shadows;
    instance->settings.receive_shadows &= placement->model_receives_shadows;
    instance->settings.pickable &= placement->model_pickable;
    return entity_is_included(entity) && is_traceable(&instance->world_from_cell);
}
