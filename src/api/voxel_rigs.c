// Implements include/luxel/voxel_rigs.h.
#include "api/voxels.h"

#include "api/clip_events.h"
#include "world/deformer.h"
#include "world/volumes.h"

static lx_status replace_rig(lx_app *app, Voxels *grid, const VoxelRig *rig) {
    if (!rig) return status_of(app, false);
    voxels_set_rig(grid, rig);
    world_mark_bones_edited(app->world, grid);
    return LX_OK;
}

static bool check_bones(Context *cx, const lx_bone *bones, uint32_t count) {
    if (!CHECK_RANGE(cx, count, 0, LX_MAX_BONES) || (count && !CHECK_POINTER(cx, bones))) return false;
    for (uint32_t i = 0; i < count; i++)
        if (!check_name(cx, bones[i].name) || !check_vector(cx, "head", bones[i].head, -FARTHEST_BONE, FARTHEST_BONE) ||
            !check_vector(cx, "tail", bones[i].tail, -3 * FARTHEST_BONE, 3 * FARTHEST_BONE) ||
            !check_range(cx, "radius", bones[i].radius, 0, FARTHEST_BONE))
            return fail_within(cx, "bones[%u]", i);
    return true;
}

lx_status lx_set_voxel_bones(lx_app *app, lx_voxels voxels, const lx_bone *bones, uint32_t count) {
    Voxels *grid = find_voxels_to_edit(app, voxels);
    HELD VoxelRig *rig =
        grid && check_bones(&app->cx, bones, count) ? voxel_rig_create(&app->cx, bones, count, grid->rig) : NULL;
    return replace_rig(app, grid, rig);
}

lx_status lx_get_voxel_bones(lx_app *app, lx_voxels voxels, const lx_bone **bones, uint32_t *count) {
    const Voxels *grid = find_voxels(app, voxels);
    if (!grid || !CHECK_POINTER(&app->cx, bones) || !CHECK_POINTER(&app->cx, count)) return status_of(app, false);
    *bones = grid->rig ? grid->rig->bones.at : NULL;
    *count = voxel_bone_count(grid);
    return LX_OK;
}

lx_status lx_fill_voxel_bone(lx_app *app, lx_voxels voxels, lx_cell from, lx_cell to, uint8_t bone) {
    Voxels *grid = find_voxels_to_edit(app, voxels);
    if (!grid || !check_cell(&app->cx, "from", from) || !check_cell(&app->cx, "to", to) ||
        !voxels_fill_bone(&app->cx, grid, box_between(from, to), bone))
        return status_of(app, false);
    world_mark_bones_edited(app->world, grid);
    return LX_OK;
}

lx_status lx_get_voxel_bone(lx_app *app, lx_voxels voxels, lx_cell cell, uint32_t *bone) {
    const Voxels *grid = find_voxels(app, voxels);
    if (!grid || !check_cell(&app->cx, "cell", cell) || !CHECK_POINTER(&app->cx, bone)) return status_of(app, false);
    *bone = voxels_bone_at(grid, cell_from(cell));
    return LX_OK;
}

// ---- Clips ----

static bool has_bone(Context *cx, const Voxels *grid, uint32_t bone) {
    return bone < voxel_bone_count(grid) ||
           fail(cx, LX_ERROR_NOT_FOUND, "bone is %u, and the grid has %u", bone, voxel_bone_count(grid));
}

static bool check_clip(Context *cx, const Voxels *grid, lx_voxel_clip clip) {
    if (!voxel_bone_count(grid)) return fail(cx, LX_ERROR_NOT_FOUND, "the grid has no bones; set those first");
    if ((clip.name && !check_name(cx, clip.name)) || !CHECK_RANGE(cx, clip.seconds, 0, LARGEST) ||
        (clip.key_count && !CHECK_POINTER(cx, clip.keys)) ||
        !check_clip_events(cx, clip.events, clip.event_count, LARGEST))
        return false;
    for (uint32_t i = 0; i < clip.key_count; i++) {
        lx_bone_key key = clip.keys[i];
        if (!has_bone(cx, grid, key.bone) || !check_range(cx, "seconds", key.seconds, 0, LARGEST) ||
            !check_array(cx, "rotation", &key.rotation, 4, 1, -LARGEST, LARGEST) ||
            !check_vector(cx, "offset", key.offset, -FARTHEST_BONE, FARTHEST_BONE))
            return fail_within(cx, "clip.keys[%u]", i);
    }
    return true;
}

lx_status lx_add_voxel_clip(lx_app *app, lx_voxels voxels, const lx_voxel_clip *given, uint32_t *number) {
    Voxels *grid = find_voxels_to_edit(app, voxels);
    lx_voxel_clip clip;
    if (!grid || !READ_DESCRIPTOR(&app->cx, lx_voxel_clip, given, &clip) || !check_clip(&app->cx, grid, clip))
        return status_of(app, false);
    HELD VoxelRig *rig = voxel_rig_create(&app->cx, grid->rig->bones.at, voxel_bone_count(grid), grid->rig);
    if (!rig || !voxel_rig_add_clip(&app->cx, rig, &clip)) return status_of(app, false);
    if (number) *number = (uint32_t)rig->clips.count - 1;
    return replace_rig(app, grid, rig);
}

bool grid_has_clip(Context *cx, const Voxels *grid, uint32_t clip) {
    return clip < voxel_clip_count(grid) ||
           fail(cx, LX_ERROR_NOT_FOUND, "clip is %u, and the grid has %zu", clip, voxel_clip_count(grid));
}

lx_status lx_get_voxel_clip_info(lx_app *app, lx_voxels voxels, uint32_t clip, lx_clip_info *info) {
    const Voxels *grid = find_voxels(app, voxels);
    if (!grid || !grid_has_clip(&app->cx, grid, clip)) return status_of(app, false);
    const VoxelClip *found = &grid->rig->clips.at[clip];
    lx_clip_info whole = {.seconds = found->seconds,
                          .name = found->name,
                          .event_count = found->event_count,
                          .events = voxel_clip_events(grid->rig, found)};
    return status_of(app, WRITE_RESULT(&app->cx, lx_clip_info, &whole, info));
}

lx_status lx_find_voxel_clip(lx_app *app, lx_voxels voxels, const char *name, uint32_t *clip) {
    const Voxels *grid = find_voxels(app, voxels);
    if (!grid || !CHECK_POINTER(&app->cx, name) || !CHECK_POINTER(&app->cx, clip)) return status_of(app, false);
    for (uint32_t i = 0; i < voxel_clip_count(grid); i++) {
        if (strcmp(grid->rig->clips.at[i].name, name) != 0) continue;
        *clip = i;
        return LX_OK;
    }
    return status_of(app, fail(&app->cx, LX_ERROR_NOT_FOUND, "the grid has no clip named \"%s\"", name));
}

// ---- Volumes ----

// Its pose is brought up to date.
static Entity *find_volume(lx_app *app, lx_entity entity) {
    Entity *found = find_entity(app, "entity", entity);
    if (!found || !has_component(app, found, found->volume, "volume")) return NULL;
    world_update_skin_poses(app->world);
    return found;
}

lx_status lx_get_bone_pose(lx_app *app, lx_entity entity, uint32_t bone, lx_vec3 *position, lx_quat *rotation) {
    Entity *found = find_volume(app, entity);
    if (!found || !has_bone(&app->cx, found->volume->voxels, bone)) return status_of(app, false);
    Affine world_from_rest = bone_world_from_rest(found, bone);
    vec3 head = affine_point(&world_from_rest, unpack3(found->volume->voxels->rig->pivots.at[bone].head));
    Pose pose = pose_from_affine(&world_from_rest);
    const double *q = pose.rotation;
    if (position) *position = public_vec3(pack3(head));
    if (rotation) *rotation = (lx_quat){(float)q[0], (float)q[1], (float)q[2], (float)q[3]};
    return LX_OK;
}

lx_status lx_wound_volume(lx_app *app, lx_entity entity, const lx_wound *given) {
    Entity *found = find_volume(app, entity);
    lx_wound wound;
    return status_of(app, found && READ_DESCRIPTOR(&app->cx, lx_wound, given, &wound) &&
                              check_cell(&app->cx, "wound.center", wound.center) &&
                              CHECK_RANGE(&app->cx, wound.radius, 0, FARTHEST_BONE) &&
                              world_wound_volume(&app->cx, app->world, found, &wound));
}

lx_entity lx_sever_limb(lx_app *app, lx_entity entity, uint32_t bone, uint8_t rim_slot) {
    Entity *found = find_volume(app, entity);
    if (!found || !has_bone(&app->cx, found->volume->voxels, bone)) return (lx_entity){0};
    return id_or_null(world_sever_limb(&app->cx, app->world, found, bone, rim_slot));
}
