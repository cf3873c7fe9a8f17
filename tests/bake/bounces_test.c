// Light that bounces without limit, and by every lobe, in bakes and in the reference.
#include "support/bake.h"

#include "shaders/layout/math.h"

#define REFERENCE (&LX_DESC(lx_render_options, .reference = true, .samples = 4096))

static float mean_of_floor(lx_app *app, float height) {
    float sum = 0;
    for (int row = 0; row < 8; row++)
        for (int column = 0; column < 8; column++)
            sum += baked_at(app, vec3((float)column - 3.5f, 8 * height, (float)row - 3.5f) / 8, UP)[0];
    return sum / 64;
}

static lx_entity add_furnace(lx_app *app, float albedo) {
    return add_box(app, "room", splat3(0), splat3(0.5f), true, DIFFUSE(app, albedo, .emission_nits = {1, 1, 1}));
}

BAKE_TEST(by_default_a_furnace_sums_its_whole_series) {
    const float albedos[] = {0.5f, 0.8f, 0.95f};
    for (size_t i = 0; i < COUNT_OF(albedos); i++) {
        lx_entity room = add_furnace(app, albedos[i]);
        BAKE(app, .samples = 128);
        assert_within(mean_of_floor(app, -0.5f), 1 / (1 - albedos[i]), 0.025);
        assert_within(seen_from(app, splat3(0), DOWN, REFERENCE)[0], 1 / (1 - albedos[i]), 0.04);
        assert_done(lx_despawn(app, room));
    }
}

BAKE_TEST(a_number_of_bounces_is_kept_however_large) {
    add_furnace(app, 0.95f);
    BAKE(app, .samples = 128, .bounces = 20);
    assert_within(mean_of_floor(app, -0.5f), (1 - pow(0.95, 21)) / 0.05, 0.02);
    assert_refused(lx_check_bake_options(app, &BAKE_OPTIONS(.bounces = 65)), LX_ERROR_INVALID_ARGUMENT, "bounces");
}

BAKE_TEST(paths_end_between_walls_that_absorb_nothing) {
    add_furnace(app, 1);
    lx_bake_report report = BAKE(app, .samples = 8, .texels_per_meter = 8);
    assert_true(isfinite(mean_of_floor(app, -0.5f)) && mean_of_floor(app, -0.5f) > 20);
    assert_true(report.rays < 100 * report.paths);
}

BAKE_TEST(under_an_even_sky_no_white_material_darkens_or_brightens_its_neighbours) {
    const lx_material materials[] = {
        METAL(app, 1, 0),
        METAL(app, 1, 0.6f),
        PBR(app, .metallic = 0, .roughness = 0.3f),
        PBR(app, .metallic = 0, .clearcoat = 1, .sheen_color = {1, 1, 1}, .sheen_roughness = 0.5f),
        PBR(app, .metallic = 0, .diffuse_transmission = 0.5f),
        PBR(app, .metallic = 0, .roughness = 0, .transmission = 1),
    };
    add_floor(app, splat3(0), 0.5f, DIFFUSE(app, 1));
    set_grey_sky(app, 1);
    for (size_t i = 0; i < COUNT_OF(materials); i++) {
        lx_entity roof = add_quad(app, "roof", UP * 0.3f, vec3(0.7f, 0, 0), vec3(0, 0, 0.7f), materials[i]);
        BAKE(app, .samples = 128);
        assert_within(mean_of_floor(app, 0), 1, 0.02);
        assert_within(seen_from(app, UP * 0.2f, splat3(0), REFERENCE)[0], 1, 0.04);
        assert_done(lx_despawn(app, roof));
    }
}

// Of a square of half-side `a`, from a point a distance 1 under its middle.
static float square_form_factor(float a) { return 4 / PI * a / hypotf(a, 1) * atanf(a / hypotf(a, 1)); }

BAKE_TEST(a_mirror_shows_a_large_panel_to_the_floor_as_its_image) {
    add_floor(app, splat3(0), 0.1f, DIFFUSE(app, 0));
    add_floor(app, DOWN * 0.01f, 1, EMISSIVE(app, 1, 1, 1));
    add_quad(app, "mirror", UP * 0.495f, vec3(0.7f, 0, 0), vec3(0, 0, 0.7f), METAL(app, 1, 0));
    BAKE(app, .samples = 512);
    assert_within(baked_at(app, splat3(0), UP)[0], square_form_factor(1) - square_form_factor(0.1f), 0.03);
}

BAKE_TEST(a_blind_glows_on_its_far_side) {
    add_floor(app, splat3(0), 0.1f, DIFFUSE(app, 0));
    add_floor(app, UP, 1, DIFFUSE(app, 0, .diffuse_transmission = 1, .diffuse_transmission_color = {0.6f, 0.4f, 0.2f}));
    set_sky(app, splat3(0), UP, PI);
    BAKE(app, .samples = 512);
    assert_within(baked_at(app, splat3(0), UP)[0], 0.6 * square_form_factor(1), 0.02);
    assert_within(baked_at(app, splat3(0), UP)[2], 0.2 * square_form_factor(1), 0.02);
}

BAKE_TEST(a_frame_sees_by_way_of_two_mirrors) {
    const float r = 0.2f;
    add_quad(app, "first", splat3(0), vec3(0, 0, r), vec3(r, r, 0), METAL(app, 1, 0));
    add_quad(app, "second", UP * 2, vec3(r, r, 0), vec3(0, 0, r), METAL(app, 1, 0));
    add_quad(app, "panel", vec3(2, 2, 0), vec3(0, 0, 1), UP, EMISSIVE(app, 3, 3, 3));
    assert_within(seen_from(app, vec3(-2, 0, 0), splat3(0), &LX_DESC(lx_render_options))[0], 3, 0.02);
}

BAKE_TEST(the_coarsest_mip_level_of_an_odd_texture_has_its_mean) {
    uint32_t pixels[5][7];
    for (int row = 0; row < 5; row++)
        for (int column = 0; column < 7; column++)
            pixels[row][column] = row == 4 || column == 6 ? UINT32_MAX : 0xff000000;
    lx_texture edged = lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = pixels, .width = 7, .height = 5));
    add_plane(app, 0.1f, (lx_vec3){0}, DIFFUSE(app, 1, .base_color_texture = edged, .unlit = true));
    assert_within(seen_from(app, UP * 50, splat3(0), &LX_DESC(lx_render_options, .coverage_samples = 1))[0], 11.0 / 35,
                  0.02);
}

// The glass has the index of air, so it changes nothing, but rays are refracted by it and light samples are not.
BAKE_TEST(an_emitter_within_glass_has_one_highlight) {
    add_floor(app, splat3(0), 1, METAL(app, 1, 0.35f));
    add_box(app, "bulb", UP, splat3(0.05f), false, EMISSIVE(app, 1, 1, 1));
    float bare = seen_from(app, UP * 0.5f, splat3(0), REFERENCE)[0];
    add_box(app, "globe", UP, splat3(0.1f), false,
            PBR(app, .metallic = 0, .roughness = 0, .specular = 0, .transmission = 1, .thickness = 1, .ior = 1.001f));
    assert_true(bare > 0.02f);
    assert_within(seen_from(app, UP * 0.5f, splat3(0), REFERENCE)[0], bare, 0.05);
}

RUN_TESTS(CASE(the_coarsest_mip_level_of_an_odd_texture_has_its_mean), CASE(an_emitter_within_glass_has_one_highlight),
          CASE(by_default_a_furnace_sums_its_whole_series), CASE(a_number_of_bounces_is_kept_however_large),
          CASE(paths_end_between_walls_that_absorb_nothing),
          CASE(under_an_even_sky_no_white_material_darkens_or_brightens_its_neighbours),
          CASE(a_mirror_shows_a_large_panel_to_the_floor_as_its_image), CASE(a_blind_glows_on_its_far_side),
          CASE(a_frame_sees_by_way_of_two_mirrors))
