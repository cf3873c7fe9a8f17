// The Volume component, and volumes in snapshots.
#include "asset/voxels.h"
#include "world/internal.h"
#include "world/snapshot.h"

bool world_set_volume(Context *cx, World *world, Entity *entity, const VoxelVolume *volume) {
    if (!volume && !entity->volume) return true;
    if (!entity->volume) {
        OWNED VoxelVolume *added = NEW(cx, VoxelVolume, 1);
        if (!added || !array_push(cx, &world->volumes, entity)) return false;
        entity->volume = TAKE(added);
    }
    world_note(world, entity);
    REPLACE_HELD(entity->volume->voxels, volume ? volume->voxels : NULL);
    if (volume) {
        entity->volume->settings = volume->settings;
    } else {
        world_unlist(&world->volumes, entity);
        mem_free(TAKE(entity->volume));
    }
    return true;
}

void world_note_voxel_edit(World *world) { world->changes.volumes = true; }

bool entity_volume(Entity *entity, PlacedVolume *placed) {
    const VoxelVolume *volume = entity->volume;
    if (!volume || !volume->settings.enabled || voxels_are_empty(volume->voxels)) return false;
    const Placement *placement = entity_placement(entity);
    double size = volume->settings.voxel_size;
    Affine inverse, local_from_cell = {{{size, 0, 0, 0}, {0, size, 0, 0}, {0, 0, size, 0}}};
    *placed = (PlacedVolume){entity->id, affine_multiply(&placement->world_from_local, &local_from_cell),
                             volume->voxels, volume->settings, placement->movable};
    placed->settings.cast_shadows &= placement->model_casts_shadows;
    placed->settings.receive_shadows &= placement->model_receives_shadows;
    placed->settings.pickable &= placement->model_pickable;
    return entity_takes_part(entity) && fits_floats(&placed->world_from_cell) &&
           affine_invert(&placed->world_from_cell, &inverse) && fits_floats(&inverse);
}

Bounds placed_volume_bounds(const PlacedVolume *placed) {
    return affine_bounds(&placed->world_from_cell, voxels_bounds(placed->voxels));
}

bool world_snapshot_volumes(Context *cx, World *world, Snapshot *snapshot) {
    while (snapshot->volumes.count) release(snapshot->volumes.at[--snapshot->volumes.count].voxels);
    for (size_t i = 0; i < world->volumes.count; i++) {
        PlacedVolume placed;
        if (!entity_volume(world->volumes.at[i], &placed)) continue;
        if (!array_push(cx, &snapshot->volumes, placed)) return false;
        retain(placed.voxels);
    }
    return true;
}

bool snapshot_copy_voxels(Context *cx, Snapshot *snapshot) {
    OWNED Map first_user = {0};
    for (size_t i = 0; i < snapshot->volumes.count; i++) {
        Voxels **voxels = &snapshot->volumes.at[i].voxels;
        uint32_t first = map_get(&first_user, pointer_key(*voxels));
        HELD Voxels *copy = first == MAP_ABSENT ? voxels_copy(cx, *voxels) : retain(snapshot->volumes.at[first].voxels);
        if (!copy || !map_put(cx, &first_user, pointer_key(*voxels), (uint32_t)i)) return false;
        REPLACE_HELD(*voxels, copy);
    }
    return true;
}
