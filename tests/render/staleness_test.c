// A bake is a cache: frames follow the world wherever it has changed since, and use the bake wherever it has not.
#include "support/bake.h"
#include "support/frame.h"

#include "shaders/layout/math.h"

static bool is_stale(lx_app *app) { return render_frame(app).report.bake_is_stale; }

static Frame settled(lx_app *app) {
    for (int i = 0; i < 11; i++) assert_done(lx_render(app));
    return render_frame(app);
}

typedef struct Yard {
    lx_entity floor, crate, lamp, wall;
    lx_material paint;
    lx_voxels voxels;
} Yard;

static Yard add_yard(lx_app *app) {
    Yard yard = {.paint = DIFFUSE(app, 0.5f), .voxels = lx_create_voxels(app), .wall = lx_spawn(app, "wall")};
    add_top_camera(app);
    yard.floor = add_floor(app, splat3(0), 2, DIFFUSE(app, 0.5f));
    yard.crate = add_box(app, "crate", vec3(1, 0.25f, 1), splat3(0.25f), false, yard.paint);
    yard.lamp = add_point_light(app, "lamp", (lx_vec3){0, 2, 0}, 4);
    assert_done(lx_fill_voxels(app, yard.voxels, (lx_cell){-10, 0, -10}, (lx_cell){-9, 5, 0}, 1) |
                lx_set_volume(app, yard.wall, &LX_DESC(lx_volume, .voxels = yard.voxels)));
    set_sky(app, splat3(0.2f), vec3(1, 2, 0), 2);
    return yard;
}

static void set_albedo(lx_app *app, lx_material material, float red) {
    lx_material_desc desc = LX_DESC(lx_material_desc);
    assert_done(lx_get_material(app, material, &desc));
    desc.base_color.x = red;
    assert_done(lx_set_material(app, material, &desc));
}

#define YARD_TEST(name) TEST_WITH_APP(name, open_app(frame_app_desc(fixture, LX_DEVICE_CPU)))

YARD_TEST(a_bake_is_stale_while_anything_that_it_saw_differs) {
    Yard yard = add_yard(app);
    bake_with(app, QUICK(.probes = true));
    Frame baked = render_frame(app);
    assert_false(baked.report.bake_is_stale);
    for (int change = 0; change < 6; change++) {
        for (int on = 1; on >= 0; on--) {
            if (change == 0) assert_done(lx_set_active(app, yard.lamp, !on));
            if (change == 1) assert_done(lx_set_position(app, yard.crate, (lx_vec3){0.01f * (float)on, 0, 0}));
            if (change == 2) assert_done(lx_set_active(app, yard.wall, !on));
            if (change == 3) set_albedo(app, yard.paint, on ? 0.9f : 0.5f);
            if (change == 4) set_sky(app, splat3(on ? 0.1f : 0.2f), vec3(1, 2, 0), 2);
            if (change == 5) set_sky(app, splat3(0.2f), vec3(1, on ? 1.9f : 2, 0), 2);
            assert_int_equal(is_stale(app), on);
        }
        Frame again = render_frame(app);
        assert_near(largest_difference(&again, &baked), 0, 0);
    }
    // What lights nothing, and what is too slight to see.
    SET_ENVIRONMENT(app, .sky_nits = {0.1f, 0.1f, 0.1f}, .sky_intensity = 2, .toward_sun = {2, 4.001f, 0},
                    .sun_lux = 2.001f, .exposure = 3, .fog_mode = LX_FOG_EXP);
    assert_false(is_stale(app));

    for (int change = 0; change < 2; change++) {
        assert_done(change ? lx_despawn(app, yard.crate) : lx_set_voxel(app, yard.voxels, (lx_cell){-10, 0, 0}, 0));
        assert_true(is_stale(app));
        bake_with(app, QUICK());
        assert_false(is_stale(app));
    }
}

YARD_TEST(a_frame_with_a_stale_bake_is_that_of_no_bake) {
    Yard yard = add_yard(app);
    assert_done(lx_set_active(app, yard.lamp, false));
    Frame unbaked = render_frame(app);
    assert_done(lx_set_active(app, yard.lamp, true));
    bake_with(app, QUICK(.probes = true));
    assert_done(lx_set_active(app, yard.lamp, false) | lx_invalidate(app));
    Frame stale = render_frame(app);
    assert_within(mean_red(&stale), mean_red(&unbaked), 0.005);
}

YARD_TEST(a_loaded_level_may_be_moved_hidden_and_unloaded_whole) {
    add_yard(app);
    bake_with(app, QUICK(.probes = true));
    assert_done(lx_save_baked(app, fixture_path(fixture, "yard.glb")));
    APP lx_app *game = open_app(frame_app_desc(fixture, LX_DEVICE_CPU));
    lx_entity first = add_model(game, "first", fixture_path(fixture, "yard.glb")), second = lx_spawn(game, "second");
    lx_model model = LX_DESC(lx_model);
    assert_done(lx_get_model(game, first, &model) | lx_set_active(game, second, false) |
                lx_set_model(game, second, &model));
    assert_done(lx_set_position(game, second, (lx_vec3){1000.3f, 0, 7}) | lx_set_active(game, second, true));
    assert_false(is_stale(game));

    assert_done(lx_set_rotation(game, second, lx_quat_from_axis((lx_vec3){0, 1, 0}, 90))); // Away from its sun.
    assert_true(is_stale(game));
    assert_done(lx_set_active(game, second, false));
    assert_false(is_stale(game));
    assert_done(lx_despawn(game, second));
    assert_false(is_stale(game));
    assert_done(lx_despawn(game, lx_find_entity(game, "lamp")));
    assert_true(is_stale(game));
}

YARD_TEST(staleness_is_saved_and_restored) {
    Yard yard = add_yard(app);
    bake_with(app, QUICK());
    for (int changed = 0; changed < 2; changed++) {
        assert_done(lx_set_position(app, yard.crate, (lx_vec3){(float)-changed, 0, 0}));
        const char *path = fixture_path(fixture, changed ? "changed.glb" : "same.glb");
        assert_done(lx_save_world(app, path));
        APP lx_app *world = open_app(frame_app_desc(fixture, LX_DEVICE_CPU));
        assert_int_equal(lx_load_world(world, path), LX_OK);
        APP lx_app *model = open_app(frame_app_desc(fixture, LX_DEVICE_CPU));
        add_model(model, "yard", path);
        assert_int_equal(is_stale(world), changed);
        assert_int_equal(is_stale(model), changed);
    }
    for (int change = 0; change < 4; change++) {
        APP lx_app *rebuilt = open_app(frame_app_desc(fixture, LX_DEVICE_CPU));
        yard = add_yard(rebuilt);
        if (change == 1) assert_done(lx_set_position(rebuilt, yard.crate, (lx_vec3){-1, 0, 0}));
        if (change >= 2) assert_done(lx_despawn(rebuilt, change == 2 ? yard.lamp : yard.crate));
        assert_done(lx_restore_lighting(rebuilt, lx_load_model(rebuilt, fixture_path(fixture, "same.glb")), NULL));
        assert_int_equal(is_stale(rebuilt), change > 0);
    }
}

YARD_TEST(a_change_during_a_stepped_bake_makes_it_stale) {
    Yard yard = add_yard(app);
    assert_done(lx_start_bake(app, QUICK()));
    assert_done(lx_set_active(app, yard.lamp, false));
    assert_done(lx_finish_bake(app, NULL));
    assert_true(is_stale(app));
    assert_done(lx_set_active(app, yard.lamp, true));
    assert_false(is_stale(app));

    assert_done(lx_start_bake(app, QUICK()));
    assert_done(lx_set_mesh_renderer(app, yard.crate, NULL));
    assert_done(lx_render(app));
    assert_done(lx_finish_bake(app, NULL));
    assert_true(is_stale(app));
}

YARD_TEST(mending_one_lightmap_leaves_the_others_stale) {
    Yard yard = add_yard(app);
    bake_with(app, QUICK());
    assert_done(lx_save_baked(app, fixture_path(fixture, "yard.glb")));
    bake_with(app, QUICK(.only = &yard.crate, .only_count = 1));
    assert_false(is_stale(app));
    assert_done(lx_set_active(app, yard.lamp, false));
    assert_done(lx_restore_lightmap(app, yard.crate, lx_load_model(app, fixture_path(fixture, "yard.glb"))));
    assert_true(is_stale(app));
    bake_with(app, QUICK(.only = &yard.crate, .only_count = 1));
    assert_true(is_stale(app));
    bake_with(app, QUICK(.only = (lx_entity[]){yard.crate, yard.floor}, .only_count = 2));
    assert_false(is_stale(app));
}

YARD_TEST(a_level_of_detail_may_give_way_to_another_but_not_to_none) {
    for (int level = 0; level < 2; level++)
        add_box(app, level ? "rock_LOD1" : "rock_LOD0", splat3(0), splat3(1), false, DIFFUSE(app, 0.5f));
    assert_done(lx_save_baked(app, fixture_path(fixture, "rock.glb")));
    APP lx_app *game = open_app(frame_app_desc(fixture, LX_DEVICE_CPU));
    add_model(game, "rock", fixture_path(fixture, "rock.glb"));
    set_grey_sky(game, 1);
    bake_with(game, QUICK());
    assert_done(lx_set_active(game, lx_find_entity(game, "rock_LOD0"), false));
    assert_false(is_stale(game));
    assert_done(lx_set_active(game, lx_find_entity(game, "rock"), false));
    assert_true(is_stale(game));
}

YARD_TEST(what_is_meant_to_differ_from_the_bake_does_not_make_it_stale) {
    Yard yard = add_yard(app);
    lx_entity moon = add_light(app, UP, DOWN, &LX_DESC(lx_light));
    SET_ENVIRONMENT(app, .sun_lux = 1, .sun_mode = LX_LIGHT_MODE_REALTIME);
    bake_with(app, QUICK(.has_sky = true, .sky_nits = {1, 1, 1}));
    assert_done(lx_set_position(app, moon, (lx_vec3){5, 1, 0}) |
                lx_set_rotation(app, yard.lamp, lx_quat_from_axis((lx_vec3){0, 1, 0}, 30)));
    SET_ENVIRONMENT(app, .sun_lux = 2, .sun_mode = LX_LIGHT_MODE_REALTIME);
    assert_false(is_stale(app));
}

static void assert_like_reference(lx_app *app, float x, float z) {
    Frame frame = settled(app);
    assert_false(frame.report.bake_is_stale);
    SET_OPTIONS(.reference = true, .samples = 256, .bounces = LX_ALL_BOUNCES);
    Frame reference = render_frame(app);
    SET_OPTIONS();
    assert_within(mean_red(&frame), mean_red(&reference), 0.02);
    assert_within(RADIANCE_AT(frame, x, z).x, RADIANCE_AT(reference, x, z).x, 0.15);
}

// The camera sees through it from behind.
static lx_entity add_canopy(lx_app *app, float height, float half, lx_material material) {
    return add_quad(app, "canopy", vec3(0, height, 0), vec3(half, 0, 0), vec3(0, 0, half), material);
}

FRAME_TEST(what_no_bake_saw_shadows_and_lights_a_baked_floor) {
    add_top_camera(app);
    add_floor(app, splat3(0), 2, DIFFUSE(app, 0.5f));
    set_sky(app, splat3(1), UP, 2);
    BAKE(app, .texels_per_meter = 2, .samples = 4);

    lx_entity canopy = add_canopy(app, 50, 0.5f, DIFFUSE(app, 0)); // Too far away to hide any sky.
    Frame frame = settled(app);
    assert_within(RADIANCE_AT(frame, 0, 0).x, 0.5, 0.01);
    assert_within(RADIANCE_AT(frame, 1.5, 1.5).x, 0.5 + 1 / M_PI, 0.01);
    assert_done(lx_despawn(app, canopy));
    for (int glows = 0; glows < 2; glows++) {
        canopy = add_canopy(app, 1, 1, DIFFUSE(app, 0.5f, .emission_nits = {3 * (float)glows, 0, 0}));
        assert_like_reference(app, 0, 0);
        assert_done(lx_despawn(app, canopy));
    }
}

YARD_TEST(far_from_a_mover_a_frame_is_the_baked_one_at_the_same_cost) {
    add_yard(app);
    bake_with(app, QUICK(.probes = true));
    Frame baked = render_frame(app);
    make_movable(app, add_box(app, "hero", vec3(-12, 1, 0), vec3(0.3f, 0.9f, 0.3f), false, DIFFUSE(app, 0.5f)));
    Frame frame = render_frame(app);
    assert_near(largest_difference(&frame, &baked), 0, 1e-4); // Rays start from a little further off in a larger scene.
    assert_int_equal(frame.report.rays, baked.report.rays);
}

YARD_TEST(a_cave_in_a_movable_volume_is_dark_and_a_torch_there_bounces) {
    add_floor(app, DOWN * 5, 8, DIFFUSE(app, 0.5f));
    set_sky(app, splat3(1), UP, 5);
    lx_voxels rock = lx_create_voxels(app);
    lx_entity cave = lx_spawn(app, "cave");
    assert_done(lx_fill_voxels(app, rock, (lx_cell){-4, -1, -4}, (lx_cell){3, 11, 3}, 1) |
                lx_fill_voxels(app, rock, (lx_cell){-3, 0, -3}, (lx_cell){2, 10, 2}, 0) |
                lx_set_volume(app, cave, &LX_DESC(lx_volume, .voxels = rock, .voxel_size = 1)));
    make_movable(app, cave);
    add_top_camera(app);
    BAKE(app, .texels_per_meter = 1, .samples = 4, .probes = true);
    Frame frame = render_frame(app);
    assert_near(mean_red(&frame), 0, 0);
    assert_done(
        lx_set_point_lights(app, &LX_DESC(lx_point_light, .position = {0, 5, 0}, .intensity = 10, .range = 0), 1, 0));
    assert_like_reference(app, 0, 0);
}

RUN_TESTS(CASE(a_bake_is_stale_while_anything_that_it_saw_differs), CASE(a_frame_with_a_stale_bake_is_that_of_no_bake),
          CASE(a_loaded_level_may_be_moved_hidden_and_unloaded_whole), CASE(staleness_is_saved_and_restored),
          CASE(a_change_during_a_stepped_bake_makes_it_stale), CASE(mending_one_lightmap_leaves_the_others_stale),
          CASE(a_level_of_detail_may_give_way_to_another_but_not_to_none),
          CASE(what_is_meant_to_differ_from_the_bake_does_not_make_it_stale),
          DEVICE_CASES(what_no_bake_saw_shadows_and_lights_a_baked_floor),
          CASE(far_from_a_mover_a_frame_is_the_baked_one_at_the_same_cost),
          CASE(a_cave_in_a_movable_volume_is_dark_and_a_torch_there_bounces))
