// Materials, by their pixels.
#include "support/frame.h"

#include "base/transform.h"

static double mean_green(const FrontView *view, int top, int left, int side) {
    double sum = 0;
    for (int y = top; y < top + side; y++)
        for (int x = left; x < left + side; x++) sum += view->frame.radiance[y][x].y;
    return sum / (side * side);
}

static void lean_back(lx_app *app, lx_entity card, float cosine) {
    float half_turn = acosf(cosine) / 2;
    assert_done(lx_set_rotation(app, card, (lx_quat){-sinf(half_turn), 0, 0, cosf(half_turn)}));
}

VIEW_TEST(a_white_furnace_neither_gains_nor_loses_energy) {
    SET_ENVIRONMENT(app, .sky_nits = {1, 1, 1});
    view_set_samples(view, 32, false);
    assert_done(lx_set_position(app, view->camera, (lx_vec3){0, 0, 200}));
    const float cosines[] = {1, 0.5f, 0.12f};
    double least = 1, most = 1;
    for (int metal = 0; metal <= 2; metal++) {
        for (int rough = 0; rough <= 5; rough++) {
            lx_entity card = add_card(app, (lx_vec3){0}, 20, 20, 0,
                                      PBR(app, .metallic = (float)metal / 2, .roughness = (float)rough / 5));
            for (size_t i = 0; i < COUNT_OF(cosines); i++) {
                lean_back(app, card, cosines[i]);
                assert_done(lx_set_scale(app, card, (lx_vec3){1, 1 / cosines[i], 1}));
                view_render(view);
                least = fmin(least, mean_green(view, 24, 24, 16));
                most = fmax(most, mean_green(view, 24, 24, 16));
            }
            assert_done(lx_despawn(app, card));
        }
    }
    print_message("the furnace reads from %.4f to %.4f\n", least, most);
    assert_true(least > 0.99 && most < 1.01);
}

// Stripes of 4 texels, that run up the texture or across it.
static lx_texture create_stripes(lx_app *app, bool upright) {
    static uint32_t pixels[64][64];
    FOR_PIXELS pixels[y][x] = (upright ? x : y) / 4 % 2 ? 0xffffffff : 0xff000000;
    return lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = pixels, .width = 64, .height = 64));
}

static lx_entity render_slanted_stripes(FrontView *view, bool upright) {
    lx_app *app = view->app;
    assert_done(lx_set_position(app, view->camera, (lx_vec3){0, 0, 200}));
    lx_entity card = add_card(app, (lx_vec3){0}, 64, 64, 0,
                              PBR(app, .unlit = true, .base_color_texture = create_stripes(app, upright)));
    lean_back(app, card, 0.11f);
    view_render(view);
    return card;
}

static void check_slant(Fixture *fixture, lx_device_kind kind) {
    FrontView *view = view_open(fixture, kind, 0);
    lx_app *app = view->app;
    assert_done(lx_despawn(app, render_slanted_stripes(view, true)));
    for (int x = 0; x < VIEW_SIDE; x++) assert_near(view->frame.radiance[32][x].y, x / 4 % 2 ? 1 : 0, 0.02);
    render_slanted_stripes(view, false); // Nine texels to a pixel, which must not shimmer.
    for (int y = 29; y < 35; y++) assert_near(view->frame.radiance[y][20].y, 0.5, 0.15);
    view_close(view);
}

TEST(a_texture_at_a_slant_is_sharp_across_and_smooth_along_on_cpu) { check_slant(fixture, LX_DEVICE_CPU); }
TEST(a_texture_at_a_slant_is_sharp_across_and_smooth_along_on_gpu) { check_slant(fixture, LX_DEVICE_GPU); }

static lx_texture create_flat(lx_app *app, uint32_t abgr) {
    return lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = &abgr, .width = 1, .height = 1));
}

VIEW_TEST(the_specular_maps_scale_and_tint_the_reflection) {
    SET_ENVIRONMENT(app, .sky_nits = {1, 1, 1});
    add_card(app, (lx_vec3){0}, 20, 20, 0,
             PBR(app, .base_color = {0}, .metallic = 0, .roughness = 0, .specular_color = {50, 1, 1},
                 .specular_texture = create_flat(app, 0x33000000),
                 .specular_color_texture = create_flat(app, 0xff00bcff)));
    view_render(view);
    assert_near(view->frame.radiance[32][32].x, 0.2, 1e-4); // Cut to 1 before the strength applies.
    assert_near(view->frame.radiance[32][32].y, 0.2 * 0.04 * 0.5, 1e-4);
    assert_near(view->frame.radiance[32][32].z, 0, 1e-4);
}

VIEW_TEST(transparent_layers_are_composited_by_depth) {
    add_card(app, (lx_vec3){0, 0, 3}, 20, 20, 0,
             PBR(app, .unlit = true, .base_color = {1, 0, 0}, .alpha = 0.5f, .alpha_mode = LX_ALPHA_BLEND));
    add_card(app, (lx_vec3){0, 0, 0}, 20, 20, 0, UNLIT(app, 1, 1, 1));
    add_card(app, (lx_vec3){0, 0, 4}, 20, 20, 0, PBR(app, .alpha = 0.4f, .alpha_mode = LX_ALPHA_MASK));
    add_card(app, (lx_vec3){0, 0, 2}, 20, 20, 0,
             PBR(app, .base_color = {0, 0.5f, 1}, .metallic = 0, .roughness = 0, .specular = 0, .transmission = 1));
    view_render(view);
    assert_vec3(
        ((lx_vec3){view->frame.radiance[30][36].x, view->frame.radiance[30][36].y, view->frame.radiance[30][36].z}),
        0.5f, 0.25f, 0.5f);
    assert_done(lx_set_camera(app, view->camera, NULL));
}

VIEW_TEST(a_supplied_brdf_table_replaces_the_computed_one) {
    // The light's reflection depends on the table alone.
    lx_entity light = lx_spawn(app, "light");
    assert_done(lx_set_light(
        app, light, &LX_DESC(lx_light, .type = LX_LIGHT_HEMISPHERIC, .intensity = PI, .ground_color = {1, 1, 1})));
    add_card(app, (lx_vec3){0}, 20, 20, 0, PBR(app, .base_color = {0}, .metallic = 0, .roughness = 0));
    lx_texture supplied = create_flat(app, 0xff003380), read_back;
    const lx_texture tables[] = {{0}, supplied, {0}};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        assert_done(lx_set_brdf_table(app, tables[i]));
        assert_done(lx_get_brdf_table(app, &read_back));
        assert_same_id(read_back, tables[i]);
        view_render(view);
        assert_near(view->frame.radiance[32][32].y, i == 1 ? 0.04 * 0.5 + 0.2 : 0.04, 1e-3);
    }
}

RUN_TESTS(CASE(a_white_furnace_neither_gains_nor_loses_energy),
          CASE(a_texture_at_a_slant_is_sharp_across_and_smooth_along_on_cpu),
          CASE(a_texture_at_a_slant_is_sharp_across_and_smooth_along_on_gpu),
          CASE(the_specular_maps_scale_and_tint_the_reflection), CASE(transparent_layers_are_composited_by_depth),
          CASE(a_supplied_brdf_table_replaces_the_computed_one))
