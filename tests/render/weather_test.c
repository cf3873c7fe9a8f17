// Weather in frames: the light of clouds, what shelters the ground and the air, and baked levels.
#include "support/bake.h"
#include "support/frame.h"

#include "api/app.h"
#include "shaders/layout/math.h"

#define WEATHER_TEST(name) TEST_WITH_APP(name, open_app(frame_app_desc(fixture, LX_DEVICE_CPU)))
#define SET_WEATHER(...) assert_done(lx_set_weather(app, &LX_DESC(lx_weather_desc, .change_seconds = 0, __VA_ARGS__)))

static lx_entity add_camera(lx_app *app, vec3 eye, vec3 target) {
    lx_entity camera = lx_spawn(app, "camera");
    assert_done(lx_set_camera(app, camera, &LX_DESC(lx_camera)));
    aim(app, camera, eye, target);
    return camera;
}

// It lies over x < 0, a metre up.
static lx_entity add_roof(lx_app *app, lx_material material) { return add_floor(app, vec3(-20, 1, 0), 20, material); }

static void look_from_under_the_roof(lx_app *app) { add_orthographic_camera(app, vec3(0, 0.5f, 0), vec3(0, 0, -1), 4); }

WEATHER_TEST(a_clear_sky_changes_nothing) {
    add_corner(app);
    add_top_camera(app);
    SET_NO_BOUNCES();
    Frame plain = render_frame(app);
    SET_WEATHER(.wind = 1);
    Frame clear = render_frame(app);
    assert_near(largest_difference(&plain, &clear), 0, 1e-5);
    SET_NO_BOUNCES(.temporal = true);
    for (int i = 0; i < 40; i++) assert_done(lx_animate(app, 1) | lx_render(app));
    assert_true(lx_is_settled(app));
}

// Every way of lighting the floor gives it the same share of the daylight above the clouds.
WEATHER_TEST(full_cloud_hides_the_sun_and_passes_on_some_of_its_light) {
    add_top_camera(app);
    add_floor(app, splat3(0), 2, DIFFUSE(app, 0.5f));
    float pixels[8][16][4];
    for (int i = 0; i < 8 * 16 * 4; i++) pixels[i / 64][i / 4 % 16][i % 4] = i / 4 % 16 < 2 ? 8 : 0;
    lx_texture uneven = lx_create_texture(
        app, &LX_DESC(lx_texture_desc, .format = LX_PIXELS_RGBA32F, .pixels = pixels, .width = 16, .height = 8));
    SET_WEATHER(.cloud = 1);
    for (int way = 0; way < 4; way++) {
        SET_ENVIRONMENT(app, .sky_nits = {1, 1, 1}, .sky_texture = way == 3 ? uneven : (lx_texture){0},
                        .toward_sun = {0, 1, 0}, .sun_lux = 4 * PI);
        SET_OPTIONS(.quality = way ? LX_QUALITY_HIGH : LX_QUALITY_MEDIUM, .reference = way >= 2, .samples = 4);
        Frame frame = render_frame(app);
        assert_within(mean_red(&frame), 0.5 * 5 * 0.36 * 0.958, 0.02); // Clouds are a little blue.
    }
}

WEATHER_TEST(clouds_cast_shadows_that_drift_with_the_wind_and_hide_the_sun_from_there) {
    lx_entity camera = add_top_camera(app);
    add_floor(app, splat3(0), 2, DIFFUSE(app, 1));
    SET_ENVIRONMENT(app, .sun_lux = PI, .sun_radius_degrees = 2, .show_sun = true);
    SET_NO_BOUNCES(.coverage_samples = 1);
    SET_WEATHER(.cloud = 0.45f, .cloud_height = 1, .wind = 1);
    Frame before = render_frame(app);
    assert_done(lx_animate(app, 0.25 / 36));
    Frame later = render_frame(app);
    int shaded = 0, brightest = 0, darkest = 0;
    double downwind = 0, upwind = 0;
    for (int i = 0; i < FRAME_PIXELS; i++) {
        int y = i / SIDE, x = i % SIDE;
        float nits = later.radiance[y][x].x;
        shaded += nits < 0.75f;
        if (nits > later.radiance[brightest / SIDE][brightest % SIDE].x) brightest = i;
        if (nits < later.radiance[darkest / SIDE][darkest % SIDE].x) darkest = i;
        downwind += fabsf(nits - before.radiance[y][(x + SIDE - 2) % SIDE].x);
        upwind += fabsf(nits - before.radiance[y][(x + 2) % SIDE].x);
    }
    assert_in_range(shaded, FRAME_PIXELS / 5, FRAME_PIXELS * 3 / 5);
    assert_true(downwind < upwind / 2);

    assert_done(lx_set_camera(app, camera, &LX_DESC(lx_camera, .fov_degrees = 1, .near_plane = 1e-3f)));
    for (int in_shade = 0; in_shade < 2; in_shade++) {
        int at = in_shade ? darkest : brightest, row = at / SIDE;
        vec3 eye = vec3((float)(at % SIDE - MIDDLE) + 0.5f, 0, (float)(row - MIDDLE) + 0.5f) / 8;
        aim(app, camera, eye, eye + vec3(1e-3f, 1, 0));
        Frame sky = render_frame(app);
        assert_true(in_shade ? mean_red(&sky) < 5 : mean_red(&sky) > 700);
    }
}

FRAME_TEST(snow_and_water_lie_in_the_open_but_not_under_a_roof) {
    look_from_under_the_roof(app);
    add_floor(app, splat3(0), 2, DIFFUSE(app, 0.5f));
    add_roof(app, DIFFUSE(app, 0.5f));
    set_grey_sky(app, 1);
    SET_NO_BOUNCES(.samples = 2);
    assert_done(lx_warm_up(app)); // So the ubershaders draw the weather.
    uint64_t compiles = device_counts(app->device).compiles;
    SET_WEATHER(.snow_cover = 1, .wetness = 0);
    Frame snowy = render_frame(app);
    SET_WEATHER(.wetness = 0.5f);
    Frame damp = render_frame(app);
    for (float z = -1.5f; z < 2; z++) {
        assert_near(RADIANCE_AT(snowy, -0.5f, z).x, 0.5, 1e-5);
        assert_near(RADIANCE_AT(damp, -0.5f, z).x, 0.5, 1e-5);
        assert_near(RADIANCE_AT(snowy, 0.5f, z).x, 0.85, 1e-5);
        assert_near(RADIANCE_AT(damp, 0.5f, z).x, 0.405, 0.01);
    }
    // Its own kernels draw drops, on either device.
    SET_WEATHER(.rain = 1, .snow_cover = 0, .wetness = 0);
    Frame rainy = render_frame(app);
    assert_near(RADIANCE_AT(rainy, -1, 0).x, 0.5, 1e-5);
    assert_true(mean_red(&rainy) > 0.50002);
    assert_int_equal(rainy.report.compiles, compiles);
}

// The smaller frame lacks two rows at the top and the bottom, and so is just too small to subsample.
WEATHER_TEST(a_large_frame_that_subsamples_shelter_has_its_borders_to_the_pixel) {
    enum { WIDTH = 368, HEIGHT = 360, PIXELS_A_METER = 90 };
    for (int i = 0; i < 4; i++) { // Their edges have further samples.
        int row = i / 2;
        add_floor(app, vec3(i % 2 ? 1.5f : -1.5f, 0, row ? 1.5f : -1.5f), 1.5f, DIFFUSE(app, 0));
    }
    add_floor(app, vec3(-0.4f, 1, 0.3f), 0.8f, DIFFUSE(app, 0));
    set_grey_sky(app, 1);
    SET_WEATHER(.snow_cover = 1, .wetness = 0);
    SET_NO_BOUNCES(.temporal = false);
    static Float4 pixels[2][WIDTH * HEIGHT];
    for (uint32_t small = 0; small < 2; small++) {
        uint32_t height = HEIGHT - 4 * small;
        lx_entity camera =
            add_orthographic_camera(app, vec3(0.003f, 0.5f, 0.004f), vec3(0, 0, -1), (float)height / PIXELS_A_METER);
        assert_done(lx_set_size(app, WIDTH, height) || lx_render(app) ||
                    lx_read_pixels(app, LX_PIXELS_RGBA32F, &pixels[small][2 * small * WIDTH],
                                   sizeof(Float4) * WIDTH * height) ||
                    lx_despawn(app, camera));
    }
    int dry = 0, differing = 0;
    for (int i = 2 * WIDTH; i < WIDTH * (HEIGHT - 2); i++) {
        dry += pixels[0][i].x < 0.1f;
        differing += fabsf(pixels[0][i].x - pixels[1][i].x) > 0.01f;
    }
    assert_within(dry, square(1.6f * PIXELS_A_METER), 0.02);
    assert_in_range(differing, 0, dry / 400);
}

WEATHER_TEST(glass_and_voxels_shelter_and_wind_drives_rain_under_them_but_a_creature_leaves_no_patch) {
    look_from_under_the_roof(app);
    add_floor(app, splat3(0), 2, DIFFUSE(app, 0.5f));
    set_grey_sky(app, 1);
    SET_NO_BOUNCES(.coverage_samples = 1);
    lx_entity roof = add_roof(app, PBR(app, .metallic = 0, .roughness = 0, .transmission = 1));
    SET_WEATHER(.snow_cover = 1, .wetness = 0);
    assert_near(RADIANCE_AT(render_frame(app), -1, 0).x, 0.5, 1e-5);
    assert_done(lx_despawn(app, roof));
    lx_entity creature =
        add_box(app, "creature", vec3(-1, 0.75f, 0), vec3(0.5f, 0.1f, 0.5f), false, DIFFUSE(app, 0.5f));
    make_movable(app, creature);
    assert_near(RADIANCE_AT(render_frame(app), -1, 0).x, 0.5, 1e-5);
    assert_done(lx_set_position(app, creature, (lx_vec3){0.01f, 0, 0}));
    assert_near(RADIANCE_AT(render_frame(app), -1, 0).x, 0.85, 1e-5);

    // They can be dug, and still shelter what lies under the creature.
    lx_voxels voxels = lx_create_voxels(app);
    assert_done(lx_fill_voxels(app, voxels, (lx_cell){-40, 10, -40}, (lx_cell){-1, 10, 40}, 1));
    lx_entity volume = lx_spawn(app, "voxels");
    assert_done(lx_set_volume(app, volume, &LX_DESC(lx_volume, .voxels = voxels)));
    make_movable(app, volume);
    assert_near(RADIANCE_AT(render_frame(app), -1, 0).x, 0.5, 1e-5);
    SET_WEATHER(.rain = 1e-6f, .wind = 1, .wind_degrees = 270, .wetness = 0.5f);
    Frame driven = render_frame(app);
    assert_true(RADIANCE_AT(driven, -0.2f, 0).x < 0.45f);
    assert_near(RADIANCE_AT(driven, -0.5f, 0).x, 0.5, 1e-5);
}

WEATHER_TEST(a_mirror_shows_the_snow_that_a_camera_does) {
    add_floor(app, splat3(0), 8, DIFFUSE(app, 0.5f));
    add_roof(app, DIFFUSE(app, 0.5f));
    lx_entity mirror = add_quad(app, "mirror", vec3(0, 0.8f, 0), vec3(2, 0, 0), vec3(0, 0, 2), METAL(app, 1, 0));
    lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
    assert_done(lx_get_mesh_renderer(app, mirror, &renderer));
    renderer.cast_shadows = false;
    assert_done(lx_set_mesh_renderer(app, mirror, &renderer));
    add_light(app, splat3(0), DOWN,
              &LX_DESC(lx_light, .type = LX_LIGHT_DIRECTIONAL, .intensity = PI, .cast_shadows = false));
    lx_entity camera = add_orthographic_camera(app, vec3(0, -1, 0), vec3(0, 0, 1), 4);
    assert_done(lx_set_position(app, camera, (lx_vec3){0, 0.5f, 0}));
    SET_NO_BOUNCES(.coverage_samples = 1);
    SET_WEATHER(.snow_cover = 1, .wetness = 0);
    Frame frame = render_frame(app);
    assert_near(RADIANCE_AT(frame, -1, 0).x, 0.5, 0.02);
    assert_near(RADIANCE_AT(frame, 1, 0).x, 0.85, 0.02);
}

WEATHER_TEST(nothing_gets_into_a_sealed_room_but_rain_is_seen_through_its_window) {
    lx_material black = DIFFUSE(app, 0, .double_sided = true);
    add_camera(app, vec3(0, 1, 1), vec3(0, 1, -5));
    add_quad(app, "cliff", vec3(0, 0, -12), vec3(20, 0, 0), vec3(0, 12, 0), black);
    lx_entity walls = add_box(app, "walls", vec3(0, 1, 0), vec3(3, 1.5f, 3), true, black);
    set_grey_sky(app, 1e4f);
    SET_NO_BOUNCES();
    SET_WEATHER(.cloud = 1, .rain = 0.5f, .snow = 0.5f, .fog = 1, .wind = 1, .wetness = 0, .snow_cover = 0);
    Frame indoors = render_frame(app);
    assert_near(mean_red(&indoors), 0, 0);

    assert_done(lx_despawn(app, walls));
    add_box(app, "glass", vec3(0, 1, 0), vec3(3, 1.5f, 3), true,
            PBR(app, .base_color = {1, 0, 0}, .metallic = 0, .roughness = 0, .transmission = 1, .specular = 0));
    set_grey_sky(app, 1);
    SET_WEATHER(.rain = 1, .wetness = 0);
    Frame window = render_frame(app);
    assert_done(lx_animate(app, 0.1));
    Frame later = render_frame(app);
    assert_true(largest_difference(&window, &later) > 1e-3);
    for (int i = 0; i < FRAME_PIXELS; i++) // The glass tints the drops too.
        assert_near(later.radiance[i / SIDE][i % SIDE].y, window.radiance[i / SIDE][i % SIDE].y, 1e-6);
}

WEATHER_TEST(fog_hides_what_is_as_far_off_as_one_sees) {
    add_camera(app, splat3(0), vec3(0, 0, -1));
    add_quad(app, "wall", vec3(0, 0, -100), vec3(9, 0, 0), vec3(0, 9, 0), DIFFUSE(app, 0));
    set_grey_sky(app, 1);
    SET_NO_BOUNCES();
    SET_WEATHER(.fog = 0.5f);
    Frame frame = render_frame(app);
    assert_within(frame.radiance[MIDDLE][MIDDLE].x, 0.95 * frame.radiance[MIDDLE][0].x, 0.002);
}

WEATHER_TEST(drops_have_only_the_light_that_falls_on_them) {
    add_camera(app, splat3(0), vec3(0, 0, -1));
    set_grey_sky(app, 0);
    SET_WEATHER(.cloud = 1, .rain = 0.5f, .snow = 0.5f, .fog = 0.2f);
    Frame dark = render_frame(app);
    assert_near(mean_red(&dark), 0, 0);
    add_light(app, vec3(0, 0, -6), DOWN, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = 100));
    Frame lit = render_frame(app);
    assert_true(mean_red(&lit) > 1e-4);
    add_box(app, "shade", vec3(0, 0, -6), splat3(0.2f), false, DIFFUSE(app, 0));
    Frame shaded = render_frame(app);
    assert_near(mean_red(&shaded), 0, 0);
}

WEATHER_TEST(a_frame_shows_its_own_drops_and_none_from_earlier_ones) {
    add_camera(app, splat3(0), vec3(0, 0, -1));
    add_quad(app, "wall", vec3(0, 0, -9), vec3(20, 0, 0), vec3(0, 9, 0), DIFFUSE(app, 0));
    set_grey_sky(app, 1);
    SET_OPTIONS(.temporal = true);
    SET_WEATHER(.rain = 1, .wetness = 0);
    Frame first = render_frame(app), last = first;
    for (int i = 0; i < 4; i++) {
        assert_done(lx_animate(app, 1.0 / 60));
        last = render_frame(app);
    }
    assert_done(lx_invalidate(app));
    Frame alone = render_frame(app);
    assert_true(largest_difference(&last, &first) > 0.02);
    assert_near(largest_difference(&last, &alone), 0, 0.002);
}

WEATHER_TEST(a_picture_that_stands_alone_shows_the_weather_that_was_asked_for) {
    add_sunlit_floor(app);
    SET_NO_BOUNCES();
    assert_done(lx_set_weather(app, &LX_DESC(lx_weather_desc, .cloud = 1)));
    Frame alone = render_frame(app);
    assert_within(mean_red(&alone), SUNLIT * 0.36 * 0.958, 0.02);

    // A game may draw several frames between its ticks.
    assert_done(lx_animate(app, 0) | lx_render(app));
    assert_done(lx_set_weather(app, &LX_DESC(lx_weather_desc)));
    Frame waiting = render_frame(app);
    assert_near(largest_difference(&waiting, &alone), 0, 1e-6);
}

WEATHER_TEST(snow_on_grass_does_not_tint_the_white_balance) {
    add_top_camera(app);
    add_floor(app, splat3(0), 2, DIFFUSE(app, 1, .base_color = {0.1f, 0.4f, 0.05f}));
    SET_ENVIRONMENT(app, .sky_nits = {1, 1, 1}, .auto_white_balance = true);
    SET_NO_BOUNCES();
    SET_WEATHER(.snow_cover = 1, .wetness = 0);
    Frame frame = render_frame(app);
    assert_near(frame.bytes[MIDDLE][MIDDLE][1], frame.bytes[MIDDLE][MIDDLE][0], 1);
    assert_near(frame.bytes[MIDDLE][MIDDLE][1], frame.bytes[MIDDLE][MIDDLE][2], 1);
}

// The roof's shadow falls on x < 1, and it hides as much sky from x = -0.5 as it leaves to x = 0.5.
WEATHER_TEST(a_level_that_was_baked_in_sunshine_loses_its_shadows_under_cloud) {
    look_from_under_the_roof(app);
    add_floor(app, splat3(0), 2, DIFFUSE(app, 0.5f));
    assert_done(lx_set_bake_settings(app, add_roof(app, DIFFUSE(app, 0)),
                                     &LX_DESC(lx_bake_settings, .role = LX_ROLE_OCCLUDER)));
    set_sky(app, splat3(1), vec3(-1, 1, 0), 20);
    SET_WEATHER(.cloud = 1);
    SET_OPTIONS(.reference = true, .samples = 32);
    Frame truth = render_frame(app);
    for (int groups = 0; groups < 2; groups++) {
        if (!groups) assert_done(lx_set_weather(app, NULL));
        bake_with(app, QUICK(.samples = 32));
        SET_WEATHER(.cloud = 1);
        for (lx_quality quality = LX_QUALITY_LOW; quality <= LX_QUALITY_HIGH; quality++) {
            SET_OPTIONS(.quality = quality, .samples = 4);
            Frame frame = render_frame(app);
            assert_int_equal(frame.report.bake_is_stale, !groups);
            assert_within(mean_red(&frame), mean_red(&truth), 0.05);
            assert_true(RADIANCE_AT(frame, 1.5f, 0).x < 1.5f * RADIANCE_AT(frame, 0.5f, 0).x);
        }
        // The bake saw no weather.
        SET_WEATHER(.cloud = 0);
        Frame clear = render_frame(app);
        assert_false(clear.report.bake_is_stale);
        assert_true(RADIANCE_AT(clear, 1.5f, 0).x > 5 * RADIANCE_AT(clear, 0.5f, 0).x);
        SET_WEATHER(.cloud = 1);
    }
}

WEATHER_TEST(a_change_of_weather_makes_no_buffer_and_sends_little) {
    add_corner(app);
    add_top_camera(app);
    SET_WEATHER(.cloud = 0);
    assert_done(lx_warm_up(app));
    for (int i = 0; i < 2; i++) assert_done(lx_invalidate(app) | lx_render(app));
    assert_done(lx_set_weather(app, &LX_DESC(lx_weather_desc, .cloud = 1, .rain = 1, .fog = 0.2f)));
    assert_done(lx_animate(app, 0));
    lx_frame_report before = render_frame(app).report;
    for (int i = 0; i < 3; i++) {
        assert_done(lx_animate(app, 10)); // The ground gets puddles.
        lx_frame_report report = render_frame(app).report;
        assert_int_equal(report.buffers_made, before.buffers_made);
        assert_int_equal(report.rebuilds, before.rebuilds);
        assert_in_range(report.bytes_sent, 1, 1024);
    }
}

WEATHER_TEST(a_baked_level_has_the_memory_for_clouds_before_they_come) {
    add_top_camera(app);
    add_floor(app, splat3(0), 2, DIFFUSE(app, 0.5f));
    set_sky(app, splat3(1), UP, 5);
    bake_with(app, QUICK(.probes = true));
    SET_WEATHER(.cloud = 0);
    lx_frame_report clear = render_frame(app).report;
    SET_WEATHER(.cloud = 1, .rain = 1);
    lx_frame_report storm = render_frame(app).report;
    assert_true(!clear.bake_is_stale && storm.bake_is_stale);
    assert_in_range(storm.device_bytes - clear.device_bytes, 0, 4 * FRAME_PIXELS);
}

WEATHER_TEST(a_baked_level_with_weather_may_be_drawn_before_it_has_a_camera) {
    add_floor(app, splat3(0), 2, DIFFUSE(app, 0.5f));
    set_sky(app, splat3(1), UP, 5);
    bake_with(app, QUICK(.samples = 1));
    SET_WEATHER(.cloud = 0);
    Frame frame = render_frame(app);
    assert_true(mean_red(&frame) == 0);
}

RUN_TESTS(CASE(a_baked_level_with_weather_may_be_drawn_before_it_has_a_camera), CASE(a_clear_sky_changes_nothing),
          CASE(full_cloud_hides_the_sun_and_passes_on_some_of_its_light),
          CASE(clouds_cast_shadows_that_drift_with_the_wind_and_hide_the_sun_from_there),
          DEVICE_CASES(snow_and_water_lie_in_the_open_but_not_under_a_roof),
          CASE(a_large_frame_that_subsamples_shelter_has_its_borders_to_the_pixel),
          CASE(glass_and_voxels_shelter_and_wind_drives_rain_under_them_but_a_creature_leaves_no_patch),
          CASE(a_mirror_shows_the_snow_that_a_camera_does),
          CASE(nothing_gets_into_a_sealed_room_but_rain_is_seen_through_its_window),
          CASE(fog_hides_what_is_as_far_off_as_one_sees), CASE(drops_have_only_the_light_that_falls_on_them),
          CASE(a_frame_shows_its_own_drops_and_none_from_earlier_ones),
          CASE(a_picture_that_stands_alone_shows_the_weather_that_was_asked_for),
          CASE(snow_on_grass_does_not_tint_the_white_balance),
          CASE(a_level_that_was_baked_in_sunshine_loses_its_shadows_under_cloud),
          CASE(a_baked_level_has_the_memory_for_clouds_before_they_come),
          CASE(a_change_of_weather_makes_no_buffer_and_sends_little))
