// Paths that end in the irradiance cache, against paths that go all the way.
#include "support/bake.h"

#include "api/app.h"
#include "bake/stages.h"
#include "world/describe.h"

#define OPTIONS BAKE_OPTIONS(.texels_per_meter = 8, .samples = 128, .denoise = LX_DENOISE_OFF)

static lx_bake_report bake_whole_paths(lx_app *app) {
    static bool every_cell[1 << 16];
    memset(every_cell, true, sizeof every_cell);
    SCOPED(bake_free) Bake bake = {0};
    SceneDesc desc = {0};
    assert_true(world_describe(&app->cx, app->world, &desc) &&
                bake_open(&app->cx, &bake, app->device, &desc, &OPTIONS));
    bake.subset = every_cell;
    assert_true(bake_run(&app->cx, &bake));
    lx_bake_report report;
    SCOPED(bake_result_free) BakeResult result = {0};
    bake_take_result(&bake, &result, &report);
    world_apply_bake(app->world, &result);
    return report;
}

// Over a level square metre.
static float mean_light_at(lx_app *app, vec3 centre, vec3 normal) {
    float sum = 0;
    for (int row = 0; row < 8; row++)
        for (int column = 0; column < 8; column++)
            sum += baked_at(app, centre + vec3((float)column - 3.5f, 0, (float)row - 3.5f) / 8, normal)[0];
    return sum / 64;
}

static float mean_light(lx_app *app, float x) { return mean_light_at(app, vec3(x, 0, 0), UP); }

// Returns the share of the rays that it took.
static double assert_same_light(lx_app *app) {
    uint64_t whole_rays = bake_whole_paths(app).rays;
    float left = mean_light(app, -0.9f), right = mean_light(app, 0.9f);
    uint64_t rays = bake_with(app, &OPTIONS).rays;
    assert_near(mean_light(app, -0.9f), left, 0.03f * left);
    assert_near(mean_light(app, 0.9f), right, 0.03f * right);
    return (double)rays / (double)whole_rays;
}

static void add_screened_room(lx_app *app) {
    add_box(app, "room", vec3(0, 1, 0), vec3(1.5f, 1, 1), true, DIFFUSE(app, 0.7f));
    add_quad(app, "screen", vec3(0, 0.5f, 0), vec3(0, 0.5f, 0), vec3(0, 0, 1),
             DIFFUSE(app, 0.7f, .double_sided = true));
}

BAKE_TEST(behind_a_screen_a_point_light_gives_the_same_irradiance_from_fewer_rays) {
    add_screened_room(app);
    add_light(app, vec3(0.8f, 0.8f, 0.2f), UP, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = 10));
    assert_true(assert_same_light(app) < 0.7);
}

BAKE_TEST(an_emitter_is_counted_once_between_a_cache_entry_and_the_path_that_reads_it) {
    add_screened_room(app);
    add_quad(app, "panel", vec3(0.1f, 0.5f, 0), vec3(0, 0.45f, 0), vec3(0, 0, 0.9f),
             DIFFUSE(app, 0, .emission_nits = {5, 5, 5}));
    assert_true(assert_same_light(app) < 0.8);
}

BAKE_TEST(no_light_crosses_a_cache_entry_under_a_thin_wall_that_leans) {
    add_floor(app, vec3(0, 0, 0), 2.5f, DIFFUSE(app, 0.8f));
    lx_entity hut = add_box(app, "hut", vec3(0, 0, 0), vec3(1, 1, 1), true, DIFFUSE(app, 0.8f));
    set_sky(app, vec3(1000, 1000, 1000), UP, 0);
    for (int i = 0; i < 4; i++) {
        assert_done(lx_set_rotation(app, hut, lx_quat_from_axis((lx_vec3){1, 0.3f * (float)i, 0.5f}, 20 * (float)i)));
        BAKE(app, .texels_per_meter = 8, .samples = 8, .denoise = LX_DENOISE_OFF);
        assert_near(mean_light(app, 0), 0, 0);
    }
}

BAKE_TEST(a_rug_that_lies_within_a_cache_entry_does_not_darken_the_floor_round_it) {
    lx_entity floor = add_floor(app, vec3(0, 0, 0), 1, DIFFUSE(app, 0.8f)),
              ground = add_floor(app, DOWN, 1000, DIFFUSE(app, 0));
    assert_done(lx_set_bake_settings(app, floor, &LX_DESC(lx_bake_settings, .density = 0.1f)));
    assert_done(lx_set_bake_settings(app, ground, &LX_DESC(lx_bake_settings, .role = LX_ROLE_OCCLUDER)));
    add_floor(app, vec3(0, 0.005f, 0), 0.7f, DIFFUSE(app, 0));
    add_quad(app, "canopy", vec3(0, 5, 0), vec3(0.5f, 0, 0), vec3(0, 0, 0.5f), DIFFUSE(app, 0));
    set_grey_sky(app, 1);
    bake_whole_paths(app);
    float whole = mean_light_at(app, vec3(0, 5, 0), DOWN);
    bake_with(app, &OPTIONS);
    assert_near(mean_light_at(app, vec3(0, 5, 0), DOWN), whole, 0.05f * whole);
}

BAKE_TEST(only_red_light_crosses_a_cache_entry_under_red_glass) {
    add_floor(app, vec3(0, 0, 0), 2, DIFFUSE(app, 0.8f));
    set_sky(app, vec3(1, 1, 1), UP, 0);
    add_box(app, "case", vec3(0, 0, 0), vec3(1.1f, 1.5f, 1.1f), false,
            DIFFUSE(app, 0, .base_color = {1, 0, 0}, .transmission = 1));
    add_quad(app, "shelf", vec3(0, 1, 0), vec3(0.5f, 0, 0), vec3(0, 0, 0.5f), DIFFUSE(app, 0.8f));
    BAKE(app, .texels_per_meter = 8, .samples = 64, .denoise = LX_DENOISE_OFF);
    vec3 light = baked_at(app, vec3(0, 1, 0), DOWN);
    assert_true(light[0] > 0.3f);
    assert_near(light[1], 0, 0);
}

BAKE_TEST(no_light_crosses_a_cache_entry_under_a_wall_of_voxels) {
    add_floor(app, vec3(0, 0, 0), 2, DIFFUSE(app, 0.8f));
    set_grey_sky(app, 1000);
    lx_voxels voxels = lx_create_voxels(app);
    assert_done(lx_fill_voxels(app, voxels, (lx_cell){-11, 0, -11}, (lx_cell){10, 10, 10}, 1));
    assert_done(lx_fill_voxels(app, voxels, (lx_cell){-10, 0, -10}, (lx_cell){9, 9, 9}, 0));
    lx_entity hut = lx_spawn(app, "hut");
    assert_done(lx_set_volume(app, hut, &LX_DESC(lx_volume, .voxels = voxels, .voxel_size = 0.1f)));
    assert_done(lx_set_rotation(app, hut, lx_quat_from_axis((lx_vec3){0, 1, 0}, 20)));
    BAKE(app, .texels_per_meter = 8, .samples = 16, .denoise = LX_DENOISE_OFF);
    assert_near(mean_light(app, 0), 0, 0);
    assert_true(baked_at(app, vec3(1.9f, 0, 1.9f), UP)[0] > 500);
}

RUN_TESTS(CASE(no_light_crosses_a_cache_entry_under_a_wall_of_voxels),
          CASE(a_rug_that_lies_within_a_cache_entry_does_not_darken_the_floor_round_it),
          CASE(only_red_light_crosses_a_cache_entry_under_red_glass),
          CASE(behind_a_screen_a_point_light_gives_the_same_irradiance_from_fewer_rays),
          CASE(an_emitter_is_counted_once_between_a_cache_entry_and_the_path_that_reads_it),
          CASE(no_light_crosses_a_cache_entry_under_a_thin_wall_that_leans))
