// The light of small lights by way of mirrors, against that of their mirror images.
#include "support/bake.h"

#include "shaders/layout/math.h"

#define REFERENCE (&LX_DESC(lx_render_options, .reference = true, .samples = 1024))

// It stands on the floor at x = -1, and faces +X.
static lx_entity add_mirror_wall(lx_app *app, lx_material material) {
    return add_quad(app, "mirror", vec3(-1, 0.75f, 0), vec3(0, 0.75f, 0), vec3(0, 0, 1.2f), material);
}

// The sun gives 1 to the floor, and the mirror as much again from its foot to x = 0.5.
static void add_sunlit_mirror(lx_app *app, float floor_albedo) {
    add_floor(app, splat3(0), 1.5f, DIFFUSE(app, floor_albedo));
    add_mirror_wall(app, METAL(app, 1, 0));
    set_sky(app, splat3(0), vec3(1, 1, 0), PI * sqrtf(2));
}

static vec3 before_mirror(int i) { return vec3(0.2f * (float)(i % 5) - 0.6f, 0, 0.07f * (float)i - 0.8f); }
#define POINTS 24

BAKE_TEST(a_mirror_throws_the_sun_on_the_floor_as_far_out_as_it_is_high) {
    add_sunlit_mirror(app, 0);
    BAKE(app, .samples = 128, .denoise = LX_DENOISE_OFF);
    for (int i = 0; i < POINTS; i++) assert_within(baked_at(app, before_mirror(i), UP)[0], 2, 0.03);
    assert_within(baked_at(app, vec3(0.9f, 0, 0), UP)[0], 1, 0.01);
    assert_near(baked_at(app, vec3(-1.03f, 0, 0), UP)[0], 0, 0.001);
}

BAKE_TEST(the_reference_has_the_same_caustic) {
    add_sunlit_mirror(app, 0);
    add_floor(app, UP * 0.001f, 0.05f, DIFFUSE(app, 1));
    assert_within(seen_from(app, UP, splat3(0), REFERENCE)[0], 2, 0.04);
}

BAKE_TEST(a_mirror_that_was_pasted_twice_counts_once) {
    add_sunlit_mirror(app, 0);
    add_mirror_wall(app, METAL(app, 1, 0));
    add_quad(app, "twin", vec3(-1, 0.75f, 0), vec3(0, 0, 1.2f), vec3(0, 0.75f, 0), METAL(app, 1, 0));
    BAKE(app, .samples = 128);
    for (int i = 0; i < POINTS; i++) assert_within(baked_at(app, before_mirror(i), UP)[0], 2, 0.05);
}

BAKE_TEST(a_caustic_does_not_get_into_a_box_of_paper) {
    add_sunlit_mirror(app, 0.5f);
    add_box(app, "box", vec3(-0.3f, 0.1f, 0), vec3(0.2f, 0.15f, 0.2f), false, DIFFUSE(app, 0.5f, .double_sided = true));
    BAKE(app, .samples = 32);
    for (int i = 0; i < 8; i++) assert_near(baked_at(app, vec3(0.055f * (float)i - 0.49f, 0, 0.18f), UP)[0], 0, 1e-4);
}

BAKE_TEST(a_veil_or_a_fine_blind_dims_a_caustic_once) {
    add_sunlit_mirror(app, 0);
    lx_entity veil =
        add_floor(app, vec3(-0.1f, 0.05f, 0), 0.85f, DIFFUSE(app, 0, .alpha = 0.5f, .alpha_mode = LX_ALPHA_BLEND));
    for (int round = 0; round < 2; round++) {
        BAKE(app, .samples = 128);
        float sum = 0;
        for (int i = 0; i < POINTS; i++) sum += baked_at(app, before_mirror(i) * 0.8f, UP)[0];
        assert_within(sum / POINTS, 1, 0.06);
        if (round) break;
        assert_done(lx_despawn(app, veil));
        for (int i = 0; i < 80; i++)
            add_quad(app, "slat", vec3(0, 0.05f, 0.02f * (float)(i - 40)), vec3(0, 0, 0.005f), vec3(0.95f, 0, 0),
                     DIFFUSE(app, 0));
    }
}

BAKE_TEST(a_still_reference_shows_a_caustic_as_it_is_from_its_first_frames) {
    add_sunlit_mirror(app, 0);
    add_floor(app, UP * 0.001f, 0.05f, DIFFUSE(app, 1));
    seen_from(app, UP, splat3(0), &LX_DESC(lx_render_options, .reference = true, .temporal = true));
    for (int frame = 0; frame < 3; frame++) {
        Float4 pixel;
        assert_done(lx_render(app));
        assert_done(lx_read_pixels(app, LX_PIXELS_RGBA32F, &pixel, sizeof pixel));
        assert_within(pixel.x, 2, 0.06);
    }
}

static float from_point(vec3 light, vec3 at) { return (light[1] - at[1]) / (PI * powf(length(light - at), 3)); }

BAKE_TEST(a_lamp_and_a_small_emitter_light_the_floor_as_their_images_would) {
    add_floor(app, splat3(0), 1.5f, DIFFUSE(app, 0));
    add_mirror_wall(app, METAL(app, 1, 0));
    vec3 place = vec3(-0.5f, 1, 0), image = vec3(-1.5f, 1, 0);
    lx_entity lamp = add_light(app, place, DOWN,
                               &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = 1, .mode = LX_LIGHT_MODE_MIXED));
    BAKE(app, .samples = 128);
    for (int i = 0; i < POINTS; i++)
        assert_within(baked_at(app, before_mirror(i), UP)[0], from_point(image, before_mirror(i)), 0.08);

    // It faces the mirror, so the floor before it sees only its image.
    assert_done(lx_despawn(app, lamp));
    add_quad(app, "diode", vec3(-0.7f, 1, 0), vec3(0, 0, 0.005f), UP * 0.005f, EMISSIVE(app, 1e4f, 1e4f, 1e4f));
    image = vec3(-1.3f, 1, 0);
    BAKE(app, .samples = 128);
    for (int i = 0; i < POINTS; i++) {
        vec3 at = before_mirror(i);
        assert_within(baked_at(app, at, UP)[0], from_point(image, at) * normalize(at - image)[0], 0.08);
    }
}

BAKE_TEST(each_mirror_of_a_periscope_is_a_bounce) {
    const float r = 0.5f;
    add_floor(app, splat3(0), 0.45f, DIFFUSE(app, 0));
    add_quad(app, "first", vec3(-2, 1, 0), vec3(r, -r, 0), vec3(0, 0, -r), METAL(app, 1, 0));
    add_quad(app, "second", vec3(0, 1, 0), vec3(r, -r, 0), vec3(0, 0, r), METAL(app, 1, 0));
    set_sky(app, splat3(0), UP, PI);
    BAKE(app, .samples = 128, .texels_per_meter = 32);
    assert_within(baked_at(app, splat3(0), UP)[0], 1, 0.05);
    BAKE(app, .samples = 128, .texels_per_meter = 32, .bounces = 1);
    assert_near(baked_at(app, splat3(0), UP)[0], 0, 0.01);
}

// Photons carry all of a mirror's light, paths all of a rough metal's, and they share what lies between.
BAKE_TEST(at_every_roughness_a_metal_sends_back_all_of_a_spot_light) {
    add_box(app, "room", splat3(0), splat3(1), true, DIFFUSE(app, 0));
    add_light(
        app, UP * 0.5f, DOWN,
        &LX_DESC(lx_light, .type = LX_LIGHT_SPOT, .intensity = 1, .spot_degrees = 20, .spot_inner_degrees = 19.9f));
    float lumens = 2 * PI * (1 - cosf(9.97f * PI / 180));
    const float roughnesses[] = {0, 0.15f, 0.24f, 0.28f, 0.35f};
    for (size_t i = 0; i < COUNT_OF(roughnesses); i++) {
        lx_entity plate = add_floor(app, splat3(0), 0.2f, METAL(app, 1, roughnesses[i]));
        BAKE(app, .samples = 128);
        double received = 0;
        for (int face = 0; face < 6; face++) {
            vec3 normal = splat3(0);
            normal[face / 2] = face % 2 ? 1 : -1;
            vec3 across = yzx(normal), along = yzx(across);
            for (int k = 0; k < 24 * 24; k++) {
                int row = k / 24;
                vec3 at = across * ((float)(k % 24) - 11.5f) / 12 + along * ((float)row - 11.5f) / 12 - normal;
                received += PI * baked_at(app, at, normal)[0] / (12 * 12);
            }
        }
        assert_within(received, lumens, 0.04);
        assert_done(lx_despawn(app, plate));
    }
}

RUN_TESTS(CASE(a_mirror_throws_the_sun_on_the_floor_as_far_out_as_it_is_high), CASE(the_reference_has_the_same_caustic),
          CASE(a_veil_or_a_fine_blind_dims_a_caustic_once),
          CASE(a_still_reference_shows_a_caustic_as_it_is_from_its_first_frames),
          CASE(a_mirror_that_was_pasted_twice_counts_once), CASE(a_caustic_does_not_get_into_a_box_of_paper),
          CASE(a_lamp_and_a_small_emitter_light_the_floor_as_their_images_would),
          CASE(each_mirror_of_a_periscope_is_a_bounce), CASE(at_every_roughness_a_metal_sends_back_all_of_a_spot_light))
