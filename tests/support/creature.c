#include "support/creature.h"

lx_voxels create_bar(lx_app *app) {
    lx_voxels grid = lx_create_voxels(app);
    assert_done(lx_fill_voxels(app, grid, (lx_cell){-2, 0, -2}, (lx_cell){1, 7, 1}, UPPER_SLOT));
    assert_done(lx_fill_voxels(app, grid, (lx_cell){-2, 8, -2}, (lx_cell){1, 15, 1}, FOREARM_SLOT));
    return grid;
}

lx_voxels create_arm(lx_app *app) {
    lx_voxels grid = create_bar(app);
    const lx_bone bones[] = {{"upper arm", UPPER_ARM, {0, 0, 0}, {0, 8, 0}, 0},
                             {"forearm", UPPER_ARM, {0, 8, 0}, {0, 16, 0}, 0}};
    const lx_bone_key bend[] = {{FOREARM, 1, .rotation = lx_quat_from_axis((lx_vec3){0, 0, 1}, -90)},
                                {.bone = FOREARM}};
    const lx_bone_key slide[] = {{.bone = UPPER_ARM}, {UPPER_ARM, 1, .offset = {8, 0, 0}}};
    const lx_clip_event events[] = {{"end", 1}, {"start", 0}, {"step", 0.5f}};
    assert_done(lx_set_voxel_bones(app, grid, bones, 2));
    assert_done(
        lx_add_voxel_clip(app, grid, &LX_DESC(lx_voxel_clip, .name = "bend", .key_count = 2, .keys = bend), NULL));
    assert_done(lx_add_voxel_clip(
        app, grid,
        &LX_DESC(lx_voxel_clip, .name = "slide", .key_count = 2, .keys = slide, .event_count = 3, .events = events),
        NULL));
    return grid;
}

lx_entity add_arm(lx_app *app, lx_voxels grid) {
    lx_entity arm = lx_spawn(app, "arm");
    assert_done(lx_set_volume(app, arm, &LX_DESC(lx_volume, .voxels = grid, .voxel_size = 1)));
    return arm;
}

void hold_pose(lx_app *app, lx_entity entity, uint32_t clip, double seconds) {
    assert_done(lx_set_animator(app, entity,
                                &LX_DESC(lx_animator, .clip = clip, .seconds = seconds, .speed = 0, .loop = false)));
}

lx_hit hit_from_front(lx_app *app, float x, float y) {
    lx_hit hit = LX_DESC(lx_hit);
    assert_done(lx_raycast(app, (lx_ray){{x, y, 9}, {0, 0, -1}, 99}, NULL, &hit));
    return hit;
}
