// Baked light against closed forms.
#include "support/bake.h"

#define NO_SUN UP, 0

// Of a rectangle of half-sides a and b, from a point a distance h under its middle.
static float rectangle_form_factor(float a, float b, float h) {
    float ra = hypotf(a, h), rb = hypotf(b, h);
    return 2 / PI * (a / ra * atanf(b / ra) + b / rb * atanf(a / rb));
}

BAKE_TEST(an_open_sky_reads_its_own_radiance_to_the_last_millimetre) {
    add_box(app, "box", vec3(0, 0, 0), vec3(0.5f, 0.3f, 0.7f), false, DIFFUSE(app, 0.5f));
    set_sky(app, vec3(1, 2, 3), NO_SUN);
    BAKE(app, .intensity = 2);
    assert_within(baked_at(app, vec3(0.1f, 0.3f, 0), UP)[0], 2, 0.002);
    assert_within(baked_at(app, vec3(0.499f, 0.3f, 0.699f), UP)[2], 6, 0.002);
    BAKE(app, .has_sky = true, .sky_nits = {5, 0, 0});
    assert_within(baked_at(app, vec3(0.1f, -0.3f, 0), DOWN)[0], 5, 0.002);
}

BAKE_TEST(each_bounce_of_a_furnace_adds_its_term) {
    add_box(app, "room", vec3(0, 0, 0), vec3(0.5f, 0.5f, 0.5f), true, DIFFUSE(app, 0.5f, .emission_nits = {1, 1, 1}));
    for (uint32_t bounces = 1; bounces <= 3; bounces++) {
        BAKE(app, .bounces = bounces, .samples = 32, .texels_per_meter = 12);
        assert_within(baked_at(app, vec3(0.1f, -0.5f, 0.1f), UP)[0], 2 - exp2(-(double)bounces), 0.02);
    }
}

BAKE_TEST(a_light_falls_off_and_a_sun_past_the_largest_half_is_kept) {
    add_floor(app, vec3(0, 0, 0), 1, DIFFUSE(app, 0));
    add_light(app, vec3(0, 2, 0), DOWN, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = 10));
    BAKE(app, .samples = 0);
    assert_within(baked_at(app, vec3(0.7f, 0, 0), UP)[0], 10 * 2 / pow(4.49, 1.5) / PI, 0.005);
    set_sky(app, vec3(0, 0, 0), UP, 1e6f);
    BAKE(app, .samples = 0);
    assert_within(baked_at(app, vec3(0.7f, 0, 0), UP)[0], 1e6 / PI, 0.002);
}

BAKE_TEST(rectangle_and_disc_lights_shine_forward_by_their_form_factors) {
    add_floor(app, vec3(0, 0, 0), 0.5f, DIFFUSE(app, 0));
    add_quad(app, "ceiling", vec3(0, 2, 0), vec3(0.5f, 0, 0), vec3(0, 0, 0.5f), DIFFUSE(app, 0));
    lx_entity light =
        add_light(app, vec3(0, 1, 0), DOWN,
                  &LX_DESC(lx_light, .type = LX_LIGHT_RECTANGLE, .intensity = 10, .width = 2, .height = 1));
    BAKE(app, .samples = 128);
    assert_within(baked_at(app, vec3(0, 0, 0), UP)[0], 10 * rectangle_form_factor(1, 0.5f, 1), 0.01);
    assert_near(baked_at(app, vec3(0, 2, 0), DOWN)[0], 0, 0);
    assert_done(lx_set_light(app, light, &LX_DESC(lx_light, .type = LX_LIGHT_DISC, .intensity = 10, .radius = 0.5f)));
    BAKE(app, .samples = 128);
    assert_within(baked_at(app, vec3(0, 0, 0), UP)[0], 10 * 0.25 / 1.25, 0.02);
}

BAKE_TEST(a_sky_image_with_one_bright_pixel_is_sampled_as_a_light) {
    enum { WIDTH = 64, HEIGHT = 32, ROW = 5 };
    static Float4 pixels[HEIGHT][WIDTH];
    pixels[ROW][9] = (Float4){1000, 1000, 1000, 1};
    lx_texture sky = lx_create_texture(app, &LX_DESC(lx_texture_desc, .format = LX_PIXELS_RGBA32F, .pixels = pixels,
                                                     .width = WIDTH, .height = HEIGHT));
    assert_done(lx_set_environment(app, lx_spawn(app, "sky"),
                                   &LX_DESC(lx_environment, .sky_nits = {1, 1, 1}, .sky_texture = sky)));
    add_floor(app, vec3(0, 0, 0), 0.5f, DIFFUSE(app, 0));
    BAKE(app, .denoise = LX_DENOISE_OFF);
    double expected = 1000.0 / WIDTH * (pow(sin(M_PI * (ROW + 1) / HEIGHT), 2) - pow(sin(M_PI * ROW / HEIGHT), 2));
    assert_within(baked_at(app, vec3(0.2f, 0, 0.1f), UP)[0], expected, 0.02);
}

// A roof 1 m up covers x < 0.
static void add_half_roof(lx_app *app) {
    add_floor(app, vec3(0, 0, 0), 0.75f, DIFFUSE(app, 0));
    lx_entity roof = add_floor(app, vec3(-50, 1, 0), 50, DIFFUSE(app, 0));
    assert_done(lx_set_bake_settings(app, roof, &LX_DESC(lx_bake_settings, .role = LX_ROLE_OCCLUDER)));
}

BAKE_TEST(a_sharp_shadow_stays_sharp_and_softness_widens_it) {
    add_half_roof(app);
    set_sky(app, vec3(0.01f, 0.01f, 0.01f), UP, PI);
    BAKE(app);
    assert_near(baked_at(app, vec3(-0.1f, 0, 0), UP)[0], 0, 0.01);
    assert_near(baked_at(app, vec3(0.1f, 0, 0), UP)[0], 1, 0.01);

    // Half the sun's radius in from the edge, a fifth of its disc shows.
    BAKE(app, .samples = 128, .shadow_softness_degrees = 15);
    assert_near(baked_at(app, vec3(-0.134f, 0, 0), UP)[0], 0.2, 0.03);
    assert_near(baked_at(app, vec3(0, 0, 0), UP)[0], 0.5, 0.03);
    assert_near(baked_at(app, vec3(0.45f, 0, 0), UP)[0], 1, 0.02);
}

BAKE_TEST(past_ray_max_a_ray_has_reached_the_sky) {
    add_half_roof(app);
    set_sky(app, vec3(1, 1, 1), NO_SUN);
    BAKE(app, .samples = 64);
    assert_near(baked_at(app, vec3(0, 0, 0), UP)[0], 0.5, 0.02);
    BAKE(app, .ray_max = 0.9f);
    assert_near(baked_at(app, vec3(0, 0, 0), UP)[0], 1, 0.002);
    add_quad(app, "panel", vec3(0, 0.95f, 0), vec3(0.5f, 0, 0), vec3(0, 0, 0.5f),
             DIFFUSE(app, 0, .emission_nits = {1, 1, 1}));
    BAKE(app, .ray_max = 0.9f); // An emitter still shines from there, as a light does.
    assert_near(baked_at(app, vec3(0, 0, 0), UP)[0], 1 + rectangle_form_factor(0.5f, 0.5f, 0.95f), 0.01);
}

BAKE_TEST(an_occluder_bounces_its_colour_and_a_pane_without_shadows_passes_light) {
    add_floor(app, vec3(0, 0, 0), 0.5f, DIFFUSE(app, 0));
    lx_entity wall = add_quad(app, "wall", vec3(0, 100, -0.6f), vec3(100, 0, 0), vec3(0, 100, 0),
                              DIFFUSE(app, 0, .base_color = {0.8f, 0, 0}));
    assert_done(lx_set_bake_settings(app, wall, &LX_DESC(lx_bake_settings, .role = LX_ROLE_OCCLUDER)));
    lx_entity pane = add_floor(app, vec3(0, 0.2f, 0), 1, DIFFUSE(app, 0));
    lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
    assert_done(lx_get_mesh_renderer(app, pane, &renderer));
    renderer.cast_shadows = false;
    assert_done(lx_set_mesh_renderer(app, pane, &renderer));
    set_sky(app, vec3(0, 0, 0), vec3(0, 1, 1), PI * sqrtf(2));

    assert_int_equal(BAKE(app, .samples = 64).receivers, 2);
    vec3 light = baked_at(app, vec3(0, 0, 0), UP);
    assert_within(light[1], 1, 0.002);
    assert_within(light[0] - light[1], 0.8 / 2, 0.04);
}

BAKE_TEST(a_panel_that_touches_a_wall_leaves_no_specks_and_loses_no_energy) {
    add_quad(app, "wall", vec3(0, 0.5f, 0), vec3(0.5f, 0, 0), vec3(0, 0.5f, 0), DIFFUSE(app, 0));
    add_quad(app, "panel", vec3(0, 1, 0.5f), vec3(0.5f, 0, 0), vec3(0, 0, 0.5f),
             DIFFUSE(app, 0, .emission_nits = {10, 10, 10}));
    for (int denoised = 0; denoised < 2; denoised++) {
        BAKE(app, .samples = 64, .denoise = denoised ? LX_DENOISE_BUILTIN : LX_DENOISE_OFF);
        float sum = 0, brightest = 0;
        for (int row = 0; row < 32; row++) {
            for (int column = 0; column < 32; column++) {
                float light =
                    baked_at(app, vec3(((float)column - 15.5f) / 32, ((float)row + 0.5f) / 32, 0), vec3(0, 0, 1))[0];
                sum += light;
                brightest = maxf(brightest, light);
            }
        }
        assert_within(sum / (32 * 32), 10 * 0.20004, 0.02); // The form factor of two squares that share an edge.
        assert_true(brightest < 10 * 0.5f * 1.1f);          // The panel fills at most half of a texel's view.
    }
}

static vec3 lit_floor(lx_app *app) {
    return seen_from(app, vec3(0, 0.5f, 0), vec3(0, 0, 0), &LX_DESC(lx_render_options, .samples = 1024));
}

BAKE_TEST(no_light_mode_counts_a_light_twice) {
    add_box(app, "room", vec3(0, 1, 0), vec3(1, 1, 1), true, DIFFUSE(app, 0.5f));
    lx_light light = LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = PI);
    lx_entity entity = add_light(app, vec3(0, 1, 0), DOWN, &light);
    float whole = seen_from(app, vec3(0, 0.5f, 0), vec3(0, 0, 0),
                            &LX_DESC(lx_render_options, .reference = true, .samples = 4096))[0];
    const float in_lightmap[] = {
        [LX_LIGHT_MODE_BAKED] = 2 * whole, [LX_LIGHT_MODE_MIXED] = 2 * whole - 1, [LX_LIGHT_MODE_REALTIME] = 0};
    for (light.mode = LX_LIGHT_MODE_BAKED; light.mode <= LX_LIGHT_MODE_REALTIME; light.mode++) {
        assert_done(lx_set_light(app, entity, &light));
        BAKE(app, .samples = 32, .texels_per_meter = 8);
        assert_near(baked_at(app, vec3(0, 0, 0), UP)[0], in_lightmap[light.mode], 0.04);
        assert_near(lit_floor(app)[0], whole, 0.02);
        assert_near(seen_from(app, vec3(0, 0.5f, 0), vec3(0, 0, 0), AS_BAKED)[0],
                    light.mode == LX_LIGHT_MODE_REALTIME ? 0.5 : whole, 0.02);
    }
}

static lx_texture normal_map(lx_app *app, vec3 normal) {
    vec3 bytes = normal * 127.5f + 128;
    const uint8_t pixel[] = {(uint8_t)minf(bytes[0], 255), (uint8_t)minf(bytes[1], 255), (uint8_t)minf(bytes[2], 255),
                             255};
    return lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = pixel, .width = 1, .height = 1));
}

static void set_normal(lx_app *app, lx_material material, vec3 normal) {
    lx_material_desc desc = LX_DESC(lx_material_desc);
    assert_done(lx_get_material(app, material, &desc));
    desc.normal_texture = normal_map(app, normal);
    assert_done(lx_set_material(app, material, &desc));
}

BAKE_TEST(normal_maps_show_under_baked_light_and_the_plain_pages_do_not_change) {
    lx_material material = DIFFUSE(app, 1, .normal_texture = normal_map(app, vec3(0, 0, 1)));
    add_floor(app, vec3(0, 0, 0), 0.5f, material);
    set_sky(app, vec3(0, 0, 0), vec3(1, 1, 0), PI);
    BAKE(app, .directional = false);
    assert_null(baked_lighting(app)->pages[0].direction);
    float plain = baked_at(app, vec3(0, 0, 0), UP)[0];
    BAKE(app);
    assert_near(baked_at(app, vec3(0, 0, 0), UP)[0], plain, 0);

    for (int step = -1; step <= 1; step++) {
        float tilt = 0.5f * (float)step;
        set_normal(app, material, vec3(sinf(tilt), 0, cosf(tilt)));
        assert_near(lit_floor(app)[0], cosf(PI / 4 - tilt), 0.03);
    }
}

BAKE_TEST(a_grazing_spot_in_a_black_room_is_finite_for_every_normal) {
    lx_material material = DIFFUSE(app, 1, .normal_texture = normal_map(app, vec3(0, 0, 1)));
    add_floor(app, vec3(0, 0, 0), 1, material);
    add_light(app, vec3(-0.9f, 0.002f, 0), vec3(1, 0, 0),
              &LX_DESC(lx_light, .type = LX_LIGHT_SPOT, .intensity = 100, .spot_degrees = 20));
    BAKE(app);
    float brightest = 0;
    for (int i = 0; i < 40; i++) {
        float z = 1 - (float)i / 20, turn = 2.4f * (float)i, across = sqrtf(1 - z * z);
        set_normal(app, material, vec3(across * cosf(turn), across * sinf(turn), z));
        for (int place = 0; place < 3; place++) { // In the beam, at its edge, and in the dark.
            float light =
                seen_from(app, vec3(0, 1, 0), vec3(0, 0, 0.16f * (float)place), &LX_DESC(lx_render_options))[0];
            assert_true(light >= 0 && light < 100 / (0.81 * PI));
            brightest = maxf(brightest, light);
        }
    }
    assert_true(brightest > 0);
}

static double error_against(lx_app *app, const float *reference, float *readings, double *mean) {
    double squares = 0;
    *mean = 0;
    for (int i = 0; i < 200; i++) {
        readings[i] = baked_at(app, vec3(fmodf(0.618f * (float)i, 1) * 3.8f - 1.9f, 0.7f + 0.006f * (float)i, -1),
                               vec3(0, 0, 1))[1];
        squares += pow(readings[i] / reference[i] - 1, 2);
        *mean += readings[i] / 200;
    }
    return sqrt(squares / 200);
}

BAKE_TEST(the_denoiser_takes_most_of_the_error_and_none_of_the_energy) {
    add_corner(app);
    float converged[200], readings[200];
    for (int i = 0; i < 200; i++) readings[i] = 1;
    double true_mean, mean;
    BAKE(app, .texels_per_meter = 12, .samples = 512, .seed = 1);
    error_against(app, readings, converged, &true_mean);
    BAKE(app, .texels_per_meter = 12, .samples = 8, .denoise = LX_DENOISE_OFF);
    double raw = error_against(app, converged, readings, &mean);
    BAKE(app, .texels_per_meter = 12, .samples = 8);
    assert_true(error_against(app, converged, readings, &mean) < raw / 2);
    assert_within(mean, true_mean, 0.01);
}

RUN_TESTS(CASE(an_open_sky_reads_its_own_radiance_to_the_last_millimetre), CASE(each_bounce_of_a_furnace_adds_its_term),
          CASE(a_light_falls_off_and_a_sun_past_the_largest_half_is_kept),
          CASE(rectangle_and_disc_lights_shine_forward_by_their_form_factors),
          CASE(a_sky_image_with_one_bright_pixel_is_sampled_as_a_light),
          CASE(a_sharp_shadow_stays_sharp_and_softness_widens_it), CASE(past_ray_max_a_ray_has_reached_the_sky),
          CASE(an_occluder_bounces_its_colour_and_a_pane_without_shadows_passes_light),
          CASE(a_panel_that_touches_a_wall_leaves_no_specks_and_loses_no_energy),
          CASE(no_light_mode_counts_a_light_twice),
          CASE(normal_maps_show_under_baked_light_and_the_plain_pages_do_not_change),
          CASE(a_grazing_spot_in_a_black_room_is_finite_for_every_normal),
          CASE(the_denoiser_takes_most_of_the_error_and_none_of_the_energy))
