// Posed volumes in frames, picks and bakes.
#include "support/creature.h"
#include "support/frame.h"

#include <stdlib.h>

static lx_hit pick(lx_app *app, float x, float y) {
    lx_hit hit = LX_DESC(lx_hit);
    assert_done(lx_finish_pick(app, lx_start_pick(app, VIEW_MIDDLE + x, VIEW_MIDDLE - y, NULL), &hit));
    return hit;
}

// A crowd that moves, fades, is wounded and loses members, so that its tree is both refitted and built anew.
static void picks_agree_with_raycasts(lx_app *app) {
    lx_voxels grid = create_arm(app);
    lx_entity arms[20];
    for (uint32_t i = 0; i < COUNT_OF(arms); i++) {
        arms[i] = add_arm(app, grid);
        assert_done(
            lx_set_position(app, arms[i], (lx_vec3){(float)(i % 5) * 12 - 28, (float)(i % 4) * 14 - 30, -(float)i}));
        assert_done(lx_set_scale(app, arms[i], (lx_vec3){i % 3 ? 1 : -1, 0.9f, 1}));
        if (i % 7)
            assert_done(lx_set_animator(app, arms[i], &LX_DESC(lx_animator, .clip = i % 2, .seconds = 0.13 * i)));
    }
    int found = 0;
    for (int turn = 0; turn < 6; turn++) {
        assert_done(lx_set_animator(app, arms[turn + 1], &LX_DESC(lx_animator, .clip = turn % 2, .fade_seconds = 1)));
        if (turn == 2) assert_done(lx_wound_volume(app, arms[9], &LX_DESC(lx_wound, .center = {0, 9, 1}, .radius = 3)));
        if (turn == 3) assert_done(lx_despawn(app, arms[10]));
        if (turn == 4) assert_done(STATUS_OF(lx_sever_limb(app, arms[12], FOREARM, RIM_SLOT)));
        assert_done(lx_animate(app, 0.21));
        for (int i = 0; i < 60; i++) {
            float x = fmodf(7.31f * (float)(i + turn), 60) - 30, y = fmodf(13.77f * (float)i + (float)turn, 60) - 29.9f;
            lx_hit device = pick(app, x, y), host = hit_from_front(app, x, y);
            assert_same_id(device.entity, host.entity);
            assert_near(device.point.z, host.point.z, 1e-3);
            if (host.slot && abs(2 * host.cell.y - 15) > 5) assert_same_id(device.cell, host.cell); // Domes overlap.
            found += host.slot != 0;
        }
    }
    assert_in_range(found, 60, 300);
    for (lx_entity arm; !LX_IS_NULL(arm = lx_find_entity(app, "arm"));) assert_done(lx_despawn(app, arm));
    assert_done(lx_despawn(app, lx_find_entity(app, "forearm")));
}

// With its shadow and the light that it bounces on a wall.
static void a_pose_looks_as_voxels_placed_so_do(FrontView *view, lx_app *app) {
    set_sky(app, vec3(0.5f, 0.5f, 0.5f), vec3(0.6f, 0.13f, 0.8f), 3);
    add_card(app, (lx_vec3){0, 0, -6}, 100, 100, 0, DIFFUSE(app, 0.5f));
    lx_voxels grid = create_arm(app);
    assert_done(
        lx_set_voxel_material(app, grid, FOREARM_SLOT, &LX_DESC(lx_voxel_material, .color = {0.9f, 0.1f, 0.1f})));
    lx_entity arm = add_arm(app, grid);
    assert_done(lx_set_position(app, arm, (lx_vec3){8.3f, 0.3f, 0}));
    view_render(view);
    Frame placed = view->frame;
    assert_done(lx_set_position(app, arm, (lx_vec3){0.3f, 0.3f, 0}));
    hold_pose(app, arm, SLIDE, 1);
    assert_done(lx_invalidate(app));
    view_render(view);
    int unlike = 0, red = 0;
    FOR_PIXELS {
        vec3 posed = unpack4(view->frame.radiance[y][x]);
        unlike += !(length(posed - unpack4(placed.radiance[y][x])) < 0.01f);
        red += posed[0] > 3 * posed[1];
    }
    assert_in_range(red, 32, 60);
    assert_in_range(unlike, 0, 12);
}

static void check_frames(Fixture *fixture, lx_device_kind kind) {
    FrontView *view = view_open(fixture, kind, LX_FEATURE_ALL & ~(uint32_t)LX_FEATURE_ASYNC_PIPELINES);
    picks_agree_with_raycasts(view->app);
    a_pose_looks_as_voxels_placed_so_do(view, view->app);
    view_close(view);
}

TEST(frames_and_picks_follow_bones_on_cpu) { check_frames(fixture, LX_DEVICE_CPU); }
TEST(frames_and_picks_follow_bones_on_gpu) { check_frames(fixture, LX_DEVICE_GPU); }

// Without motion vectors, temporal anti-aliasing would blur the pattern.
VIEW_TEST(history_follows_bones) {
    lx_voxels grid = create_arm(app);
    for (int slot = 1; slot <= 3; slot++)
        assert_done(lx_set_voxel_material(app, grid, (uint8_t)slot,
                                          &LX_DESC(lx_voxel_material, .kind = LX_VOXEL_EMIT, .nits = (float)slot / 3)));
    for (int i = 0; i < 24 * 24; i++)
        assert_done(lx_set_voxel(app, grid, (lx_cell){i % 24 - 16, i / 24 - 4, 2}, (uint8_t)(1 + i * i * 7 / 5 % 3)));
    lx_entity arm = add_arm(app, grid);
    assert_done(lx_set_scale(app, arm, (lx_vec3){3, 3, 1}));
    assert_done(lx_set_position(app, arm, (lx_vec3){0, -24, 0}));
    hold_pose(app, arm, SLIDE, 0.5);
    SET_OPTIONS(.samples = 16);
    Frame wanted = render_frame(app), moving;
    SET_OPTIONS(.temporal = true, .coverage_samples = 1);
    for (int step = 0; step <= 12; step++) {
        hold_pose(app, arm, SLIDE, step / 24.0);
        moving = render_frame(app);
    }
    double error = 0;
    FOR_PIXELS error += fabsf(moving.radiance[y][x].x - wanted.radiance[y][x].x) / VIEW_PIXELS;
    assert_near(error, 0, 0.02);
}

static float baked_light_at(FrontView *view, int x, int y) {
    view_render(view);
    return view->frame.radiance[VIEW_MIDDLE - 1 - y][VIEW_MIDDLE + x].x;
}

VIEW_TEST(a_bake_leaves_a_creature_out_or_if_it_is_static_sees_its_pose) {
    set_sky(app, vec3(0, 0, 0), vec3(0, 1, 1), 3);
    add_card(app, (lx_vec3){0, 0, -10}, 40, 40, 0, DIFFUSE(app, 0.5f));
    lx_entity arm = add_arm(app, create_arm(app));
    hold_pose(app, arm, BEND, 1);
    lx_bake_options options = LX_DESC(lx_bake_options, .texels_per_meter = 1, .samples = 4, .bounces = 1);
    SET_OPTIONS(.show = LX_SHOW_LIGHTMAP);
    assert_done(lx_bake_all(app, &options, NULL));
    float lit = baked_light_at(view, 5, -2); // Where the forearm's shadow falls.
    assert_true(lit > 0.3f);
    hold_pose(app, arm, BEND, 0.5);
    view_render(view);
    assert_false(view->frame.report.bake_is_stale);

    hold_pose(app, arm, BEND, 1);
    assert_done(lx_set_bake_settings(app, arm, &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_STATIC)));
    assert_done(lx_bake_all(app, &options, NULL));
    assert_near(baked_light_at(view, 5, -2), 0, 0.1 * lit);
    assert_false(view->frame.report.bake_is_stale);

    assert_done(lx_save_baked(app, fixture_path(fixture, "baked.glb")));
    APP lx_app *other = open_deviceless_app(fixture);
    add_model(other, "level", fixture_path(fixture, "baked.glb"));
    assert_int_equal(hit_from_front(other, 6.5f, 9.5f).slot, FOREARM_SLOT);

    assert_done(
        lx_set_animator(app, arm, &LX_DESC(lx_animator, .clip = BEND, .seconds = 1, .speed = -1, .loop = false)));
    view_render(view);
    assert_done(lx_animate(app, 0.5));
    view_render(view);
    assert_true(view->frame.report.bake_is_stale);
}

RUN_TESTS(DEVICE_CASES(frames_and_picks_follow_bones), CASE(history_follows_bones),
          CASE(a_bake_leaves_a_creature_out_or_if_it_is_static_sees_its_pose))
