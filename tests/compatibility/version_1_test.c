// version_1.glb opens whole, with the light that it was baked with. Neither it nor squares.gltf may ever change.
//
// Its squares lie in one plane, so none lights another and each has a closed form. The bake's intensity takes its light
// past the largest half float, and would fail a frame that fell back on the sky and the point light.
#include "support/bake.h"

#define BAKED TESTS_FOLDER "/compatibility/version_1.glb"
#define INTENSITY 30000
#define ALBEDO 0.5f
#define SKY_ABOVE vec3(2, 1, 0.5f)
#define SKY_BELOW vec3(0.25f, 0.5f, 1)
#define SUN (4 * 0.8f / PI)

static lx_model_asset load(lx_app *app, const char *path, const lx_load_options *options) {
    lx_model_asset asset = lx_load_model_with(app, path, options);
    assert_done(STATUS_OF(asset));
    return asset;
}

static void spawn(lx_app *app, lx_model_asset asset) {
    assert_done(lx_set_model(app, lx_spawn(app, "squares"), &LX_DESC(lx_model, .asset = asset)));
}

// Looks straight down on a point of the plane, or for a `side` of -1 straight up.
static vec3 radiance_at(lx_app *app, float x, float z, float side) {
    return seen_from(app, vec3(x, side / 2, z), vec3(x, 0, z), &LX_DESC(lx_render_options));
}

static void check_light(lx_app *app, float x, float z, float side, vec3 light) {
    vec3 seen = radiance_at(app, x, z, side) / (ALBEDO * INTENSITY);
    for (int i = 0; i < 3; i++)
        if (fabsf(seen[i] - light[i]) > 0.03f * light[i])
            fail_msg("at %g, %g, channel %d is %g and should be %g", x, z, i, seen[i], light[i]);
}

// 10 candela, 1 m over the plane, with a range of 3 m.
static float point_light_at(float offset) {
    float distance = hypotf(offset, 1), fade = 1 - powf(distance / 3, 4);
    return 10 * fade * fade / powf(distance, 3) / PI;
}

static void check_squares(lx_app *app) {
    check_light(app, 0, 0, 1, SKY_ABOVE + SUN);
    check_light(app, -3, 0, 1, SKY_ABOVE + SUN);
    check_light(app, -3, 0, -1, SKY_BELOW);
    check_light(app, 6, 0, 1, SKY_ABOVE + SUN + point_light_at(0));
    check_light(app, 6.3f, 0.4f, 1, SKY_ABOVE + SUN + point_light_at(0.5f));
    for (int x = -5; x <= 5; x++) check_light(app, (float)x, -3, 1, SKY_ABOVE + SUN); // The strip spans pages.
}

BAKE_TEST(its_pages_light_both_sides) {
    spawn(app, load(app, BAKED, NULL));
    check_squares(app);
    assert_string_equal(fixture->log, "");
}

// The normal leans 37 degrees away from the sun, and so gets 0.64 of the light. One mean direction comes near that.
BAKE_TEST(its_directions_show_a_normal_map) {
    spawn(app, load(app, BAKED, NULL));
    assert_near(radiance_at(app, 0, 3, 1)[1] / radiance_at(app, 0, 0, 1)[1], 0.64, 0.12);
}

BAKE_TEST(its_probes_light_what_has_no_lightmap) {
    spawn(app, load(app, BAKED, NULL));
    check_light(app, -3, 3, 1, SKY_ABOVE);
    check_light(app, -6, 0, 1, SKY_ABOVE);
}

BAKE_TEST(it_has_its_sky_and_sun) {
    spawn(app, load(app, BAKED, NULL));
    lx_environment environment = LX_DESC(lx_environment);
    assert_done(lx_get_environment(app, lx_find_main_environment(app), &environment));
    assert_vec3(environment.toward_sun, 0.6f, 0.8f, 0);
    assert_true(environment.sun_lux == 4 && environment.sky_rotation_degrees == 30);
    for (int side = -1; side <= 1; side += 2) {
        vec3 sky = seen_from(app, vec3(20, 0, 0), vec3(21, (float)side, 0), &LX_DESC(lx_render_options));
        assert_near(length(sky - (side > 0 ? SKY_ABOVE : SKY_BELOW)), 0, 0.02);
    }
}

BAKE_TEST(it_has_its_options_settings_and_keys) {
    spawn(app, load(app, BAKED, NULL));
    lx_bake_options options = LX_DESC(lx_bake_options);
    assert_done(lx_get_baked_options(app, &options));
    assert_true(options.samples == 256 && options.bounces == 2 && options.seed == 7 && options.page_size == 64 &&
                options.texels_per_meter == 16 && options.intensity == INTENSITY);
    lx_world_info world = world_info(app);
    assert_true(world.lightmapped == 5 && world.occluders == 1 && world.movables == 1 && world.cameras == 1);
    assert_same_id(lx_find_by_key(app, "first"), lx_find_entity(app, "plain"));
    lx_lightmap_info strip = LX_DESC(lx_lightmap_info);
    assert_done(lx_get_lightmap_info(app, lx_find_entity(app, "strip"), &strip));
    assert_true(strip.pages > 1);
}

// This holds the hashes of keys, meshes and settings to what version 1 has them be.
BAKE_TEST(it_restores_the_scene_that_it_was_baked_from) {
    spawn(app, load(app, TESTS_FOLDER "/compatibility/squares.gltf", &LX_DESC(lx_load_options, .light_scale = 2)));
    lx_restore_report report = LX_DESC(lx_restore_report);
    assert_done(lx_restore_lighting(app, load(app, BAKED, NULL), &report));
    assert_true(report.restored == 5 && report.stale == 0 && report.lights == 1 && report.probes > 0);
    check_squares(app);
}

BAKE_TEST(a_file_that_names_a_former_denoiser_opens) {
    Context *cx = &fixture->cx;
    static const char written[] = "\"builtin\"", former[] = "\"oidn\"   ";
    OWNED Bytes file = {0};
    assert_true(file_read(cx, BAKED, SIZE_MAX, &file));
    uint8_t *name = memmem(file.at, file.count, written, sizeof written - 1);
    assert_non_null(name);
    memcpy(name, former, sizeof former - 1);
    assert_true(file_write(cx, fixture_path(fixture, "oidn.glb"), &(Span){file.at, file.count}, 1));
    spawn(app, load(app, fixture_path(fixture, "oidn.glb"), NULL));
    check_squares(app);
}

RUN_TESTS(CASE(a_file_that_names_a_former_denoiser_opens), CASE(its_pages_light_both_sides),
          CASE(its_directions_show_a_normal_map), CASE(its_probes_light_what_has_no_lightmap),
          CASE(it_has_its_sky_and_sun), CASE(it_has_its_options_settings_and_keys),
          CASE(it_restores_the_scene_that_it_was_baked_from))
