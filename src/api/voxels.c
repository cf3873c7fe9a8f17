// Implements include/luxel/voxels.h.
#include "api/voxels.h"

#include "world/capture.h"
#include "world/deformer.h"
#include "world/volumes.h"

Voxels *find_voxels(lx_app *app, lx_voxels voxels) {
    const RegistryEntry *entry = app ? FIND(app, grids, voxels) : NULL;
    return entry ? entry->asset : NULL;
}

Voxels *find_voxels_to_edit(lx_app *app, lx_voxels voxels) {
    Voxels *grid = find_voxels(app, voxels);
    if (grid) world_capture_grid(app->world, grid);
    return grid;
}

// `grid` is null if it was not found. A list of edits may fail part way.
static lx_status edited(lx_app *app, Voxels *grid, bool succeeded) {
    if (grid) world_mark_voxels_edited(app->world, grid);
    return status_of(app, succeeded);
}

bool check_cell(Context *cx, const char *name, lx_cell cell) {
    if (mini(mini(cell.x, cell.y), cell.z) >= LX_MIN_CELL && maxi(maxi(cell.x, cell.y), cell.z) <= LX_MAX_CELL)
        return true;
    return fail(cx, LX_ERROR_INVALID_ARGUMENT, "%s is (%d, %d, %d), and each component must be from %d to %d", name,
                cell.x, cell.y, cell.z, LX_MIN_CELL, LX_MAX_CELL);
}

lx_voxels lx_create_voxels(lx_app *app) {
    HELD Voxels *voxels = app ? voxels_create(&app->cx, NULL) : NULL;
    return voxels ? PUBLISH(app, grids, lx_voxels, .asset = voxels) : (lx_voxels){0};
}

lx_status lx_release_voxels(lx_app *app, lx_voxels voxels) {
    if (!find_voxels(app, voxels)) return status_of(app, false);
    registry_remove(&app->grids, ID_OF(voxels));
    return LX_OK;
}

lx_status lx_set_voxel(lx_app *app, lx_voxels voxels, lx_cell cell, uint8_t slot) {
    Voxels *grid = find_voxels_to_edit(app, voxels);
    return edited(app, grid,
                  grid && check_cell(&app->cx, "cell", cell) && voxels_set(&app->cx, grid, cell_from(cell), slot));
}

lx_status lx_get_voxel(lx_app *app, lx_voxels voxels, lx_cell cell, uint8_t *slot) {
    const Voxels *grid = find_voxels(app, voxels);
    if (!grid || !check_cell(&app->cx, "cell", cell) || !CHECK_POINTER(&app->cx, slot)) return status_of(app, false);
    *slot = voxels_get(grid, cell_from(cell));
    return LX_OK;
}

static bool set_list(Context *cx, Voxels *grid, const lx_voxel *list, size_t count) {
    if (count && !CHECK_POINTER(cx, list)) return false;
    for (size_t i = 0; i < count; i++)
        if (!check_cell(cx, "cell", list[i].cell) ||
            (list[i].slot >= VOXEL_SLOTS && !check_range(cx, "slot", list[i].slot, 0, VOXEL_SLOTS - 1)))
            return fail_within(cx, "list[%zu]", i);
    VoxelCursor cursor = {0};
    for (size_t i = 0; i < count; i++)
        if (!voxels_set_next(cx, grid, &cursor, cell_from(list[i].cell), (uint8_t)list[i].slot)) return false;
    return true;
}

lx_status lx_set_voxel_list(lx_app *app, lx_voxels voxels, const lx_voxel *list, size_t count) {
    Voxels *grid = find_voxels_to_edit(app, voxels);
    return edited(app, grid, grid && set_list(&app->cx, grid, list, count));
}

lx_status lx_fill_voxels(lx_app *app, lx_voxels voxels, lx_cell from, lx_cell to, uint8_t slot) {
    Voxels *grid = find_voxels_to_edit(app, voxels);
    return edited(app, grid,
                  grid && check_cell(&app->cx, "from", from) && check_cell(&app->cx, "to", to) &&
                      voxels_fill(&app->cx, grid, box_between(from, to), slot));
}

lx_status lx_clear_voxels(lx_app *app, lx_voxels voxels) {
    Voxels *grid = find_voxels_to_edit(app, voxels);
    if (grid) voxels_clear(grid);
    return edited(app, grid, grid != NULL);
}

static bool check_material(Context *cx, lx_voxel_material material) {
    return CHECK_ENUM(cx, material.kind, LX_VOXEL_WATER) && CHECK_VECTOR(cx, material.color, 0, 1) &&
           CHECK_RANGE(cx, material.roughness, 0, 1) && CHECK_RANGE(cx, material.metallic, 0, 1) &&
           CHECK_RANGE(cx, material.nits, 0, LARGEST) && CHECK_RANGE(cx, material.ior, 1, LARGEST) &&
           CHECK_RANGE(cx, material.alpha, 0, 1) && CHECK_RANGE(cx, material.attenuation, 0, 1000);
}

lx_status lx_set_voxel_material(lx_app *app, lx_voxels voxels, uint8_t slot, const lx_voxel_material *given) {
    Voxels *grid = find_voxels_to_edit(app, voxels);
    lx_voxel_material material;
    return edited(app, grid,
                  grid && CHECK_RANGE(&app->cx, slot, 1, VOXEL_SLOTS - 1) &&
                      READ_DESCRIPTOR(&app->cx, lx_voxel_material, given, &material) &&
                      check_material(&app->cx, material) && voxels_set_material(&app->cx, grid, slot, &material));
}

lx_status lx_get_voxel_material(lx_app *app, lx_voxels voxels, uint8_t slot, lx_voxel_material *material) {
    const Voxels *grid = find_voxels(app, voxels);
    return status_of(app, grid && CHECK_RANGE(&app->cx, slot, 1, VOXEL_SLOTS - 1) &&
                              WRITE_RESULT(&app->cx, lx_voxel_material, &grid->palette[slot].settings, material));
}

lx_status lx_get_voxels_info(lx_app *app, lx_voxels voxels, lx_voxels_info *info) {
    const Voxels *grid = find_voxels(app, voxels);
    if (!grid) return status_of(app, false);
    lx_voxels_info whole = {.min = {grid->low[0], grid->low[1], grid->low[2]},
                            .max = {grid->high[0], grid->high[1], grid->high[2]},
                            .bytes = grid->nodes.count * sizeof(VoxelNode) + grid->bricks.count * sizeof(Brick)};
    uint64_t counts[VOXEL_SLOTS] = {0};
    voxels_count(grid, counts);
    for (int slot = 1; slot < VOXEL_SLOTS; slot++) whole.count += counts[slot];
    return status_of(app, WRITE_RESULT(&app->cx, lx_voxels_info, &whole, info));
}

lx_mesh lx_create_voxel_mesh(lx_app *app, lx_voxels voxels, float voxel_size) {
    const Voxels *grid = find_voxels(app, voxels);
    if (!grid || !CHECK_RANGE(&app->cx, voxel_size, LEAST_VOXEL_SIZE, MOST_VOXEL_SIZE)) return (lx_mesh){0};
    if (voxels_are_empty(grid)) error_set(&app->cx, LX_ERROR_NOTHING_TO_DO, "there are no voxels to mesh");
    HELD Mesh *mesh = voxels_are_empty(grid) ? NULL : voxels_mesh(&app->cx, grid, "voxels", voxel_size);
    return PUBLISH(app, meshes, lx_mesh, .asset = mesh);
}

static bool set_volume(lx_app *app, Entity *entity, const lx_volume *given) {
    Context *cx = &app->cx;
    lx_volume volume;
    if (!given) return world_set_volume(cx, app->world, entity, NULL);
    if (!READ_DESCRIPTOR(cx, lx_volume, given, &volume) ||
        !CHECK_RANGE(cx, volume.voxel_size, LEAST_VOXEL_SIZE, MOST_VOXEL_SIZE) ||
        !CHECK_RANGE(cx, volume.ambient_occlusion, 0, 1) || !CHECK_RANGE(cx, volume.seconds, -LARGEST, LARGEST))
        return false;
    const RegistryEntry *entry = FIND(app, grids, volume.voxels);
    if (!entry) return false;
    if (app->device) device_expect(app->device, FEATURE_VOLUMES);
    VoxelVolume shown = {volume, entry->asset};
    const Deformer *deformer = entity->deformer;
    uint32_t joints = deformer ? deformer->skin_pose.joint_count : 0;
    return (!joints || world_bind_grid(cx, app->world, &shown, deformer->joints, deformer->joint_from_bound, joints)) &&
           world_set_volume(cx, app->world, entity, &shown);
}

lx_status lx_set_volume(lx_app *app, lx_entity entity, const lx_volume *volume) {
    Entity *found = find_entity(app, "entity", entity);
    return status_of(app, found && set_volume(app, found, volume));
}

lx_status lx_get_volume(lx_app *app, lx_entity entity, lx_volume *volume) {
    const Entity *found = find_entity(app, "entity", entity);
    if (!found || !has_component(app, found, found->volume, "volume")) return status_of(app, false);
    lx_volume whole = found->volume->settings;
    return status_of(app, READ_BACK_ID(app, grids, &whole.voxels, .asset = found->volume->voxels) &&
                              WRITE_RESULT(&app->cx, lx_volume, &whole, volume));
}
