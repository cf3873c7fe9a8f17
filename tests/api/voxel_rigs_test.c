// Bones, clips, events and wounds of voxel volumes, as the host sees them.
#include "support/creature.h"

#include <stdio.h>

static bool is_hit(lx_app *app, float x, float y) { return !LX_IS_NULL(hit_from_front(app, x, y).entity); }

static lx_vec3 head_of(lx_app *app, lx_entity entity, uint32_t bone) {
    lx_vec3 head;
    assert_done(lx_get_bone_pose(app, entity, bone, &head, NULL));
    return head;
}

static lx_voxels grid_of(lx_app *app, lx_entity entity) {
    lx_volume volume = LX_DESC(lx_volume);
    assert_done(lx_get_volume(app, entity, &volume));
    return volume.voxels;
}

static uint64_t voxels_in(lx_app *app, lx_voxels grid) {
    lx_voxels_info info = LX_DESC(lx_voxels_info);
    assert_done(lx_get_voxels_info(app, grid, &info));
    return info.count;
}

static uint8_t slot_in(lx_app *app, lx_voxels grid, lx_cell cell) {
    uint8_t slot;
    assert_done(lx_get_voxel(app, grid, cell, &slot));
    return slot;
}

static uint32_t bone_in(lx_app *app, lx_voxels grid, lx_cell cell) {
    uint32_t bone;
    assert_done(lx_get_voxel_bone(app, grid, cell, &bone));
    return bone;
}

// The arm is bent as at the end of BEND.
static void assert_bent(lx_app *app, lx_entity arm) {
    lx_hit hit = hit_from_front(app, 6.5f, 9.5f);
    assert_same_id(hit.entity, arm);
    assert_same_id(hit.cell, ((lx_cell){-2, 14, 1}));
    assert_int_equal(hit.slot, FOREARM_SLOT);
    assert_near(hit.distance, 7, 1e-4);
    assert_false(is_hit(app, 0.5f, 14.5f));
}

// ---- Poses ----

APP_TEST(a_cell_follows_the_nearest_bone_or_the_one_it_is_given) {
    lx_voxels grid = create_arm(app);
    lx_entity arm = add_arm(app, grid);
    hold_pose(app, arm, BEND, 1);
    assert_bent(app, arm);
    lx_bounds bounds;
    assert_done(lx_get_bounds(app, arm, &bounds));
    assert_near(bounds.max.x, 8, 1e-4);
    assert_near(bounds.max.y, 10, 1e-4);

    lx_cell tip = {1, 15, 1};
    assert_int_equal(bone_in(app, grid, (lx_cell){1, 7, 1}), UPPER_ARM);
    assert_int_equal(bone_in(app, grid, tip), FOREARM);
    assert_done(lx_fill_voxel_bone(app, grid, tip, tip, UPPER_ARM));
    assert_same_id(hit_from_front(app, 1.5f, 15.5f).cell, tip);
    assert_done(lx_fill_voxel_bone(app, grid, tip, tip, LX_NEAREST_BONE));
    assert_false(is_hit(app, 1.5f, 15.5f));
    assert_done(lx_set_animator(app, arm, NULL));
    assert_same_id(hit_from_front(app, 1.5f, 15.5f).cell, tip);
}

// Every ray through the ball that the bar holds at its elbow meets the bar before it reaches that ball.
static void assert_elbow_is_closed(lx_app *app) {
    for (int i = 0; i < 200; i++) {
        float y = 1 - (float)i / 99.5f, round = sqrtf(fmaxf(1 - y * y, 0)), angle = 2.39996f * (float)i;
        lx_vec3 way = {round * cosf(angle), y, round * sinf(angle)};
        lx_hit hit = LX_DESC(lx_hit);
        assert_done(lx_raycast(app, (lx_ray){{-30 * way.x, 8 - 30 * way.y, -30 * way.z}, way, 30 - 1.4f}, NULL, &hit));
        assert_in_range(hit.slot, UPPER_SLOT, FOREARM_SLOT);
    }
}

APP_TEST(a_bent_joint_has_no_hole_and_shows_no_inside) {
    lx_voxels grid = create_arm(app);
    lx_entity arm = add_arm(app, grid);
    for (uint8_t inside = RIM_SLOT, turn = 0; turn < 2; turn++, inside = 0) {
        assert_done(lx_fill_voxels(app, grid, (lx_cell){-1, 1, -1}, (lx_cell){0, 14, 0}, inside));
        for (int step = 0; step <= 6; step++) {
            hold_pose(app, arm, BEND, step / 6.0);
            assert_elbow_is_closed(app);
        }
    }
}

APP_TEST(a_skeleton_gives_a_grid_its_bones_and_a_clip_moves_its_joints) {
    lx_voxels grid = create_bar(app);
    lx_entity arm = add_arm(app, grid), joints[2] = {add_child(app, arm, "shoulder")};
    joints[1] = add_child(app, joints[0], "elbow");
    assert_done(lx_set_position(app, joints[1], (lx_vec3){0, 8, 0}));
    assert_done(lx_set_skeleton(app, arm, &LX_DESC(lx_skeleton, .joint_count = 2, .joints = joints)));
    assert_done(lx_set_rotation(app, joints[1], lx_quat_from_axis((lx_vec3){0, 0, 1}, -90)));
    assert_bent(app, arm);
    assert_elbow_is_closed(app);

    const lx_bone_key keys[] = {{UPPER_ARM, 0, .offset = {3, 0, 0}}};
    assert_done(lx_add_voxel_clip(app, grid, &LX_DESC(lx_voxel_clip, .key_count = 1, .keys = keys), NULL));
    assert_done(lx_set_bone_control(app, joints[1], LX_CONTROL_ROTATION));
    hold_pose(app, arm, 0, 0);
    assert_vec3(head_of(app, arm, FOREARM), 3, 8, 0);
    assert_int_equal(hit_from_front(app, 10.5f, 8.5f).slot, FOREARM_SLOT);
    assert_done(lx_set_animator(app, arm, NULL));
    assert_bent(app, arm);

    assert_done(lx_save_world(app, fixture_path(fixture, "skeleton.glb")));
    assert_done(lx_despawn(app, arm));
    assert_done(lx_load_world(app, fixture_path(fixture, "skeleton.glb")));
    assert_bent(app, lx_find_entity(app, "arm"));
}

APP_TEST(a_fade_does_not_pop_however_often_it_is_interrupted) {
    lx_entity arm = add_arm(app, create_arm(app));
    hold_pose(app, arm, SLIDE, 1);
    for (int frame = 0; frame < 400; frame++) {
        float before = head_of(app, arm, FOREARM).x, fade_seconds = frame < 200 ? 0.5f : 5;
        assert_done(lx_set_animator(app, arm,
                                    &LX_DESC(lx_animator, .clip = frame % 2 ? SLIDE : BEND, .seconds = 1, .loop = false,
                                             .fade_seconds = fade_seconds)));
        assert_near(head_of(app, arm, FOREARM).x, before, frame < 31 ? 1e-5 : 8 * 0.013); // It drops a clip.
        before = head_of(app, arm, FOREARM).x;
        assert_done(lx_animate(app, 1 / 60.0));
        assert_near(head_of(app, arm, FOREARM).x, before, 8 / (60 * fade_seconds) + 1e-4);
    }
    assert_done(lx_animate(app, 5));
    assert_vec3(head_of(app, arm, FOREARM), 8, 8, 0);
}

// ---- Events ----

static const char *events_after(lx_app *app, double seconds) {
    static char names[256];
    const lx_animation_event *events;
    uint32_t count;
    assert_done(lx_animate(app, seconds));
    assert_done(lx_get_animation_events(app, &events, &count));
    names[0] = 0;
    for (uint32_t i = 0; i < count; i++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", i ? " " : "", events[i].name);
    return names;
}

APP_TEST(each_event_is_reported_once_for_each_time_it_is_passed) {
    lx_entity arm = add_arm(app, create_arm(app));
    assert_done(lx_set_animator(app, arm, &LX_DESC(lx_animator, .clip = SLIDE)));
    assert_string_equal(events_after(app, 0), "");
    assert_string_equal(events_after(app, 0.25), "start");
    assert_string_equal(events_after(app, 0.25), "step");
    assert_string_equal(events_after(app, 0.25), "");
    assert_string_equal(events_after(app, 0.25), "end start");
    assert_string_equal(events_after(app, 2.75), "step end start step end start step");
    assert_done(lx_set_animator(app, arm, &LX_DESC(lx_animator, .clip = SLIDE, .seconds = 0.75, .speed = -2)));
    assert_string_equal(events_after(app, 0.75), "step start end step");
    assert_done(lx_set_animator(app, arm, &LX_DESC(lx_animator, .clip = SLIDE, .loop = false)));
    assert_string_equal(events_after(app, 9), "start step end");
    assert_string_equal(events_after(app, 9), "");

    assert_done(lx_set_animator(app, arm, &LX_DESC(lx_animator, .clip = SLIDE, .seconds = 0.01)));
    int steps = 0;
    for (int i = 0; i < 1000; i++) steps += strstr(events_after(app, 0.1), "step") != NULL;
    assert_int_equal(steps, 100);
}

APP_TEST(a_clip_that_fades_out_reports_events_with_its_weight) {
    lx_entity arm = add_arm(app, create_arm(app));
    assert_done(lx_set_animator(app, arm, &LX_DESC(lx_animator, .clip = SLIDE, .seconds = 0.4)));
    assert_done(lx_set_animator(app, arm, &LX_DESC(lx_animator, .clip = BEND, .fade_seconds = 0.4f)));
    assert_string_equal(events_after(app, 3), "step");
    const lx_animation_event *event;
    assert_done(lx_get_animation_events(app, &event, &(uint32_t){0}));
    assert_same_id(event->entity, arm);
    assert_int_equal(event->clip, SLIDE);
    assert_near(event->weight, 0.75, 1e-6);
}

// ---- Damage ----

APP_TEST(a_wound_is_carved_from_one_creature_and_has_a_rim) {
    lx_voxels grid = create_arm(app);
    lx_entity other = add_arm(app, grid), arm = add_arm(app, grid);
    assert_done(lx_set_position(app, other, (lx_vec3){40, 0, 0}));
    hold_pose(app, arm, BEND, 1);
    lx_wound wound =
        LX_DESC(lx_wound, .center = hit_from_front(app, 5.5f, 8.5f).cell, .radius = 1, .rim_slot = RIM_SLOT);
    assert_done(lx_wound_volume(app, arm, &wound));
    lx_hit hit = hit_from_front(app, 5.5f, 8.5f);
    assert_near(hit.distance, 9, 1e-4);
    assert_int_equal(hit.slot, RIM_SLOT);
    assert_int_equal(hit_from_front(app, 2.5f, 8.5f).slot, FOREARM_SLOT);
    assert_int_equal(voxels_in(app, grid_of(app, arm)), 256 - 6);
    assert_int_equal(voxels_in(app, grid_of(app, other)), 256);
    assert_refused(lx_wound_volume(app, arm, &wound), LX_ERROR_NOTHING_TO_DO, "no voxel");
}

APP_TEST(a_severed_limb_stays_where_it_was_and_has_its_own_rig) {
    lx_voxels grid = create_arm(app);
    lx_entity arm = add_arm(app, grid);
    assert_done(lx_set_position(app, arm, (lx_vec3){0, 0, -1}));
    hold_pose(app, arm, BEND, 1);
    lx_entity whole = lx_sever_limb(app, arm, UPPER_ARM, 0), limb = lx_sever_limb(app, whole, FOREARM, RIM_SLOT);
    assert_string_equal(lx_get_name(app, limb), "forearm");
    lx_hit hit = hit_from_front(app, 6.5f, 9.5f);
    assert_same_id(hit.entity, limb);
    assert_same_id(hit.cell, ((lx_cell){-2, 6, 1}));
    assert_near(hit.distance, 8, 1e-4);
    assert_int_equal(voxels_in(app, grid), 256);
    assert_int_equal(voxels_in(app, grid_of(app, arm)), 0);
    assert_int_equal(voxels_in(app, grid_of(app, whole)), 128);
    assert_int_equal(voxels_in(app, grid_of(app, limb)), 128);
    assert_int_equal(slot_in(app, grid_of(app, whole), (lx_cell){0, 7, 0}), RIM_SLOT);
    assert_int_equal(slot_in(app, grid_of(app, limb), (lx_cell){0, 0, 0}), RIM_SLOT);
    assert_int_equal(slot_in(app, grid_of(app, limb), (lx_cell){0, 1, 0}), FOREARM_SLOT);
    const lx_bone *bones;
    uint32_t count;
    assert_done(lx_get_voxel_bones(app, grid_of(app, limb), &bones, &count));
    assert_int_equal(count, 1);
    assert_vec3(bones[0].tail, 0, 8, 0);
    assert_refused(STATUS_OF(lx_sever_limb(app, whole, FOREARM, 0)), LX_ERROR_NOTHING_TO_DO, "no voxel");
}

// ---- Files and errors ----

APP_TEST(a_saved_world_keeps_bones_clips_wounds_and_fades) {
    lx_voxels grid = create_arm(app);
    assert_done(lx_fill_voxel_bone(app, grid, (lx_cell){1, 15, 1}, (lx_cell){1, 15, 1}, UPPER_ARM));
    assert_done(lx_set_position(app, add_arm(app, grid), (lx_vec3){40, 0, 0}));
    lx_entity arm = add_arm(app, grid);
    assert_done(lx_set_key(app, arm, "wounded"));
    assert_done(lx_wound_volume(app, arm, &LX_DESC(lx_wound, .center = {0, 3, 1})));
    for (uint32_t i = 0; i < 4; i++) {
        assert_done(lx_set_animator(app, arm, &LX_DESC(lx_animator, .clip = i % 2, .seconds = 0.3, .fade_seconds = 1)));
        assert_done(lx_animate(app, 0.1));
    }
    assert_done(lx_save_world(app, fixture_path(fixture, "world.glb")));
    APP lx_app *loaded = open_deviceless_app(fixture);
    assert_int_equal(lx_load_world(loaded, fixture_path(fixture, "world.glb")), LX_OK);
    lx_entity copy = lx_find_by_key(loaded, "wounded");
    assert_string_equal(events_after(app, 0.2), "step");
    assert_string_equal(events_after(loaded, 0.2), "step");
    assert_near(head_of(loaded, copy, FOREARM).x, head_of(app, arm, FOREARM).x, 0);
    for (int i = 0; i < 14 * 18; i++) {
        int column = i % 14, row = i / 14;
        lx_hit a = hit_from_front(app, (float)column - 2.3f, (float)row),
               b = hit_from_front(loaded, (float)column - 2.3f, (float)row);
        assert_same_id(a.cell, b.cell);
        assert_near(a.distance, b.distance, 0);
    }
    uint32_t clip;
    assert_int_equal(lx_find_voxel_clip(loaded, grid_of(loaded, copy), "slide", &clip), LX_OK);
    assert_int_equal(clip, SLIDE);
    assert_int_equal(bone_in(loaded, grid_of(loaded, copy), (lx_cell){1, 15, 1}), UPPER_ARM);
}

APP_TEST(bad_arguments_are_refused_by_name) {
    lx_voxels bar = create_bar(app), grid = create_arm(app);
    lx_entity arm = add_arm(app, bar);
    assert_refused(lx_set_animator(app, arm, &LX_DESC(lx_animator)), LX_ERROR_NOT_FOUND, "the grid has 0");
    assert_refused(lx_add_voxel_clip(app, bar, NULL, NULL), LX_ERROR_NOT_FOUND, "no bones");
    assert_refused(STATUS_OF(lx_sever_limb(app, arm, 0, 0)), LX_ERROR_NOT_FOUND, "bone is 0");
    assert_refused(lx_set_voxel_bones(app, bar, (lx_bone[]){{.parent = 1}, {.parent = 0}}, 2),
                   LX_ERROR_INVALID_ARGUMENT, "cycle");
    assert_refused(lx_set_voxel_bones(app, bar, &(lx_bone){.parent = 1}, 1), LX_ERROR_INVALID_ARGUMENT,
                   "bones[0].parent");
    assert_refused(lx_set_voxel_bones(app, bar, &(lx_bone){.head = {NAN, 0, 0}}, 1), LX_ERROR_INVALID_ARGUMENT, "head");
    const lx_bone_key keys[] = {{.bone = 1}, {.bone = 1}, {.bone = 2}};
    assert_refused(lx_add_voxel_clip(app, grid, &LX_DESC(lx_voxel_clip, .key_count = 2, .keys = keys), NULL),
                   LX_ERROR_INVALID_ARGUMENT, "two keys");
    assert_refused(lx_add_voxel_clip(app, grid, &LX_DESC(lx_voxel_clip, .key_count = 3, .keys = keys), NULL),
                   LX_ERROR_NOT_FOUND, "clip.keys[2]");
    assert_refused(
        lx_add_voxel_clip(app, grid, &LX_DESC(lx_voxel_clip, .name = "a name of thirty-two bytes, long"), NULL),
        LX_ERROR_INVALID_ARGUMENT, "31 bytes");
    assert_done(lx_set_voxel(app, grid, (lx_cell){5000, 0, 0}, 1));
    assert_refused(lx_set_animator(app, add_arm(app, grid), &LX_DESC(lx_animator)), LX_ERROR_LIMIT, "4096 on a side");
}

static lx_status pose_and_draw(Fixture *fixture, void *path) {
    lx_app_desc desc = fixture->app_desc;
    desc.device = LX_DEVICE_CPU;
    desc.threads = desc.width = desc.height = 1;
    lx_error error;
    APP lx_app *app = lx_app_create(&desc, &error);
    if (!app) return error.status;
    lx_entity arm = lx_load_world(app, path) ? (lx_entity){0} : lx_find_entity(app, "arm");
    bool failed = LX_IS_NULL(arm) || lx_wound_volume(app, arm, NULL) ||
                  LX_IS_NULL(lx_sever_limb(app, arm, FOREARM, 1)) || lx_animate(app, 1) || lx_warm_up(app);
    return failed ? lx_last_error(app)->status : LX_OK;
}

APP_TEST(any_allocation_may_fail) {
    assert_done(lx_set_animator(app, add_arm(app, create_arm(app)), &LX_DESC(lx_animator, .clip = SLIDE)));
    assert_done(lx_save_world(app, fixture_path(fixture, "arm.glb")));
    fail_each_allocation(fixture, pose_and_draw, (void *)fixture_path(fixture, "arm.glb"));
}

RUN_TESTS(CASE(any_allocation_may_fail), CASE(a_cell_follows_the_nearest_bone_or_the_one_it_is_given),
          CASE(a_bent_joint_has_no_hole_and_shows_no_inside),
          CASE(a_skeleton_gives_a_grid_its_bones_and_a_clip_moves_its_joints),
          CASE(a_fade_does_not_pop_however_often_it_is_interrupted),
          CASE(each_event_is_reported_once_for_each_time_it_is_passed),
          CASE(a_clip_that_fades_out_reports_events_with_its_weight),
          CASE(a_wound_is_carved_from_one_creature_and_has_a_rim),
          CASE(a_severed_limb_stays_where_it_was_and_has_its_own_rig),
          CASE(a_saved_world_keeps_bones_clips_wounds_and_fades), CASE(bad_arguments_are_refused_by_name))
