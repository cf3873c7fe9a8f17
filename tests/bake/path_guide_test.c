// Rooms that are lit by one small hot spot. Unguided, most of their texels would have no path that finds it.
#include "support/bake.h"

#include "shaders/layout/math.h"

#define RAW(...) .samples = 128, .denoise = LX_DENOISE_OFF, __VA_ARGS__

// Against a small Lambertian source at the middle of the floor or the roof, over the other of the two. Its `candela` is
// along its normal.
static void assert_evenly_lit(lx_app *app, float height, float candela, float most_rms) {
    double sum = 0, squares = 0;
    for (int row = 0; row < 10; row++) {
        for (int column = 0; column < 10; column++) {
            vec3 at = vec3(0.28f * ((float)column - 4.5f), height, 0.28f * ((float)row - 4.5f));
            float wanted = candela * 4 / (PI * square(4 + square(at[0]) + square(at[2])));
            double error = baked_at(app, at, height > 0 ? DOWN : UP)[0] / wanted - 1;
            sum += error;
            squares += error * error;
        }
    }
    assert_near(sum / 100, 0, most_rms / 4);
    assert_near(sqrt(squares / 100), 0, most_rms);
}

#define SKYLIGHT_AREA (SKYLIGHT * SKYLIGHT)

BAKE_TEST(a_patch_of_sun_lights_the_roof_evenly) {
    add_room_with_skylight(app, DIFFUSE(app, 0.5f));
    set_sky(app, splat3(0), UP, 2 * PI);
    BAKE(app, RAW());
    assert_evenly_lit(app, 2, SKYLIGHT_AREA, 0.1f);
}

BAKE_TEST(an_overcast_sky_lights_the_floor_evenly_through_a_small_window) {
    add_room_with_skylight(app, DIFFUSE(app, 0));
    set_grey_sky(app, 1);
    BAKE(app, RAW());
    assert_evenly_lit(app, 0, SKYLIGHT_AREA, 0.1f);
}

BAKE_TEST(so_does_a_sky_image_whose_sun_does_not_come_in) {
    add_room_with_skylight(app, DIFFUSE(app, 0));
    static Float4 pixels[16][32];
    for (int row = 0; row < 16; row++)
        for (int column = 0; column < 32; column++) pixels[row][column] = (Float4){1, 1, 1, 1};
    pixels[7][3] = (Float4){500, 500, 500, 1};
    SET_ENVIRONMENT(app, .sky_nits = {1, 1, 1},
                    .sky_texture = lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = pixels, .width = 32,
                                                                   .height = 16, .format = LX_PIXELS_RGBA32F)));
    BAKE(app, RAW());
    assert_evenly_lit(app, 0, SKYLIGHT_AREA, 0.1f);
}

// Half of its light falls on a patch of floor that pilots are unlikely to find. It is mixed, so only that is baked.
BAKE_TEST(a_lamp_two_millimetres_from_a_surface_lights_the_room_by_it) {
    add_room_with_skylight(app, DIFFUSE(app, 0.5f));
    add_light(app, UP * 0.002f, DOWN,
              &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = 1, .mode = LX_LIGHT_MODE_MIXED));
    BAKE(app, RAW());
    assert_evenly_lit(app, 2, 1, 0.25f);
}

BAKE_TEST(so_does_a_small_emitter) {
    add_room_with_skylight(app, DIFFUSE(app, 0.5f));
    const float half = 0.0005f, nits = 2 / square(2 * half);
    add_quad(app, "diode", UP * 0.01f, vec3(half, 0, 0), vec3(0, 0, half), EMISSIVE(app, nits, nits, nits));
    BAKE(app, RAW());
    assert_evenly_lit(app, 2, 1, 0.25f);
}

BAKE_TEST(probes_find_a_patch_of_sun) {
    add_room_with_skylight(app, DIFFUSE(app, 0.5f));
    set_sky(app, splat3(0), UP, 2 * PI);
    BAKE(app, RAW(.probes = true));
    const ProbeVolume *volume = &baked_lighting(app)->probes;
    double count = 0, sum = 0, squares = 0;
    for (const Probe *probe = volume->probes; probe < volume->probes + volume->probe_count; probe++) {
        vec3 at = probe_position(probe);
        if (maxf(fabsf(at[0]), fabsf(at[2])) > 1.4f || at[1] < 0.8f || at[1] > 1.9f) continue;
        float wanted = 0.282095f * SKYLIGHT_AREA * at[1] / powf(length(at), 3);
        double error = half_to_float(probe->light[0][0]) * volume->scale / wanted - 1;
        count++;
        sum += error;
        squares += error * error;
    }
    assert_true(count >= 10);
    assert_near(sum / count, 0, 0.05);
    assert_near(sqrt(squares / count), 0, 0.2);
}

TEST(guided_paths_and_photons_give_the_same_bytes_however_the_work_is_cut) {
    lx_app *one = open_baker(fixture, LX_DEVICE_CPU, 1), *app = open_baker(fixture, LX_DEVICE_CPU, 3);
    add_hall_of_hard_light(one);
    add_hall_of_hard_light(app);
    lx_bake_options options = BAKE_OPTIONS(.samples = 32, .probes = true);
    bake_with(one, &options);
    options.ray_budget = 5000;
    bake_with(app, &options);
    assert_int_equal(baked_hash(app), baked_hash(one));

    const char *paths[] = {fixture_path(fixture, "1.shard"), fixture_path(fixture, "2.shard")};
    assert_done(lx_clear_lightmap(one, lx_find_entity(one, "mirror")));
    for (uint32_t i = 0; i < 2; i++)
        assert_done(
            lx_bake_shard(app, &options, &LX_DESC(lx_shard, .index = i + 1, .count = 2, .path = paths[i]), NULL));
    assert_done(lx_merge_shards(one, &options, paths, 2, NULL));
    assert_int_equal(baked_hash(one), baked_hash(app));
    lx_app_destroy(app);
    lx_app_destroy(one);
}

RUN_TESTS(CASE(a_patch_of_sun_lights_the_roof_evenly),
          CASE(an_overcast_sky_lights_the_floor_evenly_through_a_small_window),
          CASE(so_does_a_sky_image_whose_sun_does_not_come_in),
          CASE(a_lamp_two_millimetres_from_a_surface_lights_the_room_by_it), CASE(so_does_a_small_emitter),
          CASE(probes_find_a_patch_of_sun), CASE(guided_paths_and_photons_give_the_same_bytes_however_the_work_is_cut))
