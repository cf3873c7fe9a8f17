// Bakes in which each texel takes the samples that its noise calls for.
#include "support/bake.h"
#include "support/files.h"

#include "shaders/layout/math.h"

#define AUTO(...) .samples = LX_AUTO_SAMPLES, __VA_ARGS__
#define RAW(...) AUTO(.denoise = LX_DENOISE_OFF, __VA_ARGS__)

static double paths_a_texel(lx_bake_report report) { return (double)report.paths / (double)report.texels; }

BAKE_TEST(even_light_takes_few_paths_and_noisy_light_more_as_the_noise_level_falls) {
    add_floor(app, vec3(0, 0, 0), 1.5f, DIFFUSE(app, 0.5f));
    set_grey_sky(app, 1);
    double even = paths_a_texel(BAKE(app, RAW(.noise_percent = 8)));
    assert_near(baked_at(app, vec3(0.3f, 0, 0.2f), UP)[0], 1, 0.002);

    add_quad(app, "roof", vec3(0, 0.5f, 0), vec3(1.5f, 0, 0), vec3(0, 0, 1.5f), DIFFUSE(app, 0.5f));
    double noisy = paths_a_texel(BAKE(app, RAW(.noise_percent = 8)));
    double finer = paths_a_texel(BAKE(app, RAW(.noise_percent = 4)));
    assert_true(noisy > 2 * even && finer > 3 * noisy);
    assert_true(paths_a_texel(BAKE(app, AUTO(.noise_percent = 4))) < finer / 3);
}

// Many pools of pilots miss the hole. To stop on those would lose their share of its light.
BAKE_TEST(light_that_few_paths_find_keeps_its_energy) {
    add_room_with_skylight(app, DIFFUSE(app, 0));
    set_grey_sky(app, 1);
    BAKE(app, AUTO(.noise_percent = 8, .texels_per_meter = 24, .bounces = 1, .denoise = LX_DENOISE_OFF));
    double found = 0, wanted = 0;
    for (int row = 0; row < 64; row++) {
        for (int column = 0; column < 64; column++) {
            vec3 at = vec3((float)column - 31.5f, 0, (float)row - 31.5f) / 24;
            wanted += square(SKYLIGHT) * 4 / (PI * square(4 + square(at[0]) + square(at[2])));
            found += baked_at(app, at, UP)[0];
        }
    }
    assert_near(found / wanted, 1, 0.05);
}

#define WIRE_STEPS 49

// In texels, across the shadow at each step along it.
static void measure_shadow(lx_app *app, float widths[WIRE_STEPS]) {
    for (int step = 0; step < WIRE_STEPS; step++) {
        widths[step] = 0;
        for (int across = -24; across <= 24; across++)
            widths[step] += (1 - baked_at(app, vec3((float)(step - 24) / 16, 0, (float)across / 64), UP)[0]) / 4;
    }
}

// The shadow is a quarter of a texel wide, and crosses the texels at a slant.
BAKE_TEST(the_thin_shadow_of_a_hard_light_is_unbroken) {
    add_floor(app, vec3(0, 0, 0), 4, DIFFUSE(app, 0));
    add_quad(app, "wire", vec3(0, 1, 0), vec3(2, 0, 0.2f), vec3(0, 0, 1.0f / 128), DIFFUSE(app, 0));
    set_sky(app, splat3(0), UP, PI);
    float even[WIRE_STEPS], adaptive[WIRE_STEPS];
    BAKE(app, .samples = 0);
    measure_shadow(app, even);
    BAKE(app, AUTO(.noise_percent = 2, .bounces = 1));
    measure_shadow(app, adaptive);
    for (int step = 0; step < WIRE_STEPS; step++) assert_near(adaptive[step], even[step], 0.13);
}

#define CORNER(...) BAKE_OPTIONS(AUTO(.noise_percent = 8, .texels_per_meter = 36, .bounces = 2, __VA_ARGS__))

TEST(threads_budgets_and_shards_change_no_byte) {
    lx_app *one = open_baker(fixture, LX_DEVICE_CPU, 1), *app = open_baker(fixture, LX_DEVICE_CPU, 5);
    add_corner(one);
    add_corner(app);
    bake_with(one, &CORNER());
    bake_with(app, &CORNER(.ray_budget = 20000, .memory_budget = 1, .scratch_folder = fixture->folder));
    assert_int_equal(baked_hash(app), baked_hash(one));

    const char *paths[] = {fixture_path(fixture, "first"), fixture_path(fixture, "second")};
    for (uint32_t i = 0; i < 2; i++)
        assert_done(
            lx_bake_shard(app, &CORNER(), &LX_DESC(lx_shard, .index = 1 + i, .count = 2, .path = paths[i]), NULL));
    assert_refused(lx_merge_shards(app, &CORNER(.noise_percent = 7), paths, 2, NULL), LX_ERROR_BAD_FILE,
                   "other options");
    assert_done(lx_merge_shards(app, &CORNER(), paths, 2, NULL));
    assert_int_equal(baked_hash(app), baked_hash(one));
    lx_app_destroy(one);
    lx_app_destroy(app);
}

BAKE_TEST(a_dim_room_gets_its_paths_beside_a_bright_yard) {
    add_box(app, "cellar", vec3(0, -2, 0), splat3(0.5f), true, DIFFUSE(app, 0.5f));
    add_point_light(app, "lamp", (lx_vec3){0.3f, -1.7f, 0.2f}, 1);
    add_floor(app, vec3(0, 0, 0), 2, DIFFUSE(app, 0.5f));
    set_grey_sky(app, 1);
    lx_bake_report dusk = BAKE(app, RAW(.noise_percent = 4));
    set_grey_sky(app, 1000);
    assert_near((double)BAKE(app, RAW(.noise_percent = 4)).paths / (double)dusk.paths, 1, 0.1);
}

BAKE_TEST(a_light_group_keeps_its_paths_where_another_outshines_it) {
    add_floor(app, vec3(0, 0, 0), 1, DIFFUSE(app, 0));
    lx_entity panel = add_quad(app, "panel", vec3(1, 1, 0), vec3(0, 0, 1), vec3(0, 1, 0), EMISSIVE(app, 1, 1, 1));
    assert_done(lx_set_bake_settings(app, panel, &LX_DESC(lx_bake_settings, .light_group = "panel")));
    set_sky(app, splat3(0), UP, 0);
    double alone = paths_a_texel(BAKE(app, RAW(.noise_percent = 4)));
    set_sky(app, splat3(0), vec3(-1, 1, 0), 1000);
    assert_true(paths_a_texel(BAKE(app, RAW(.noise_percent = 4))) > 0.9 * alone);
}

BAKE_TEST(the_noise_level_is_checked_and_stored) {
    assert_refused(lx_check_bake_options(app, &BAKE_OPTIONS(AUTO(.noise_percent = 0))), LX_ERROR_INVALID_ARGUMENT,
                   "noise_percent is 0, and must be from");
    add_floor(app, vec3(0, 0, 0), 0.5f, DIFFUSE(app, 0.5f));
    set_grey_sky(app, 1);
    BAKE(app, AUTO(.noise_percent = 6));
    assert_done(lx_save_baked(app, fixture_path(fixture, "baked.glb")));
    lx_app *later = open_file(fixture, "baked.glb");
    lx_bake_options options = LX_DESC(lx_bake_options, .samples = 1);
    assert_done(lx_get_baked_options(later, &options));
    assert_true(options.samples == LX_AUTO_SAMPLES && options.noise_percent == 6);
    lx_app_destroy(later);
}

RUN_TESTS(CASE(even_light_takes_few_paths_and_noisy_light_more_as_the_noise_level_falls),
          CASE(light_that_few_paths_find_keeps_its_energy), CASE(the_thin_shadow_of_a_hard_light_is_unbroken),
          CASE(threads_budgets_and_shards_change_no_byte),
          CASE(a_light_group_keeps_its_paths_where_another_outshines_it),
          CASE(a_dim_room_gets_its_paths_beside_a_bright_yard), CASE(the_noise_level_is_checked_and_stored))
