// The post-process stack and the stencil, by their pixels.
#include "support/frame.h"

#include <stdlib.h>

#define RENDER_WITH(...) render_with(view, &LX_DESC(lx_post_process, __VA_ARGS__))

static void render_with(FrontView *view, const lx_post_process *stack) {
    lx_app *app = view->app;
    assert_done(lx_set_post_process(app, view->camera, stack));
    view_render(view);
}

// The light that the output shows outside a square about its middle.
static double light_round_middle(const FrontView *view, int from_radius) {
    double sum = 0;
    FOR_PIXELS
    if (maxi(abs(2 * x + 1 - VIEW_SIDE), abs(2 * y + 1 - VIEW_SIDE)) > 2 * from_radius)
        sum += output_green(&view->frame, y, x);
    return sum;
}

VIEW_TEST(bloom_adds_its_weight_of_the_energy_above_the_threshold) {
    // All stays below white, so the image holds every bit of the energy.
    add_card(app, (lx_vec3){0}, 16, 16, 0, UNLIT(app, 0.5f, 0.5f, 0.5f));
    RENDER_WITH(.enabled = false);
    double plain = light_round_middle(view, 0);
    const float scales[] = {1, 0.5f, 0.3f};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        RENDER_WITH(.bloom = true, .bloom_weight = 0.8f, .bloom_threshold = 0.1f, .bloom_pixels = 22,
                    .bloom_scale = scales[i]);
        assert_near(light_round_middle(view, 0) - plain, 0.8 * (0.5 - 0.1) * 256, 1.5);
        assert_true(light_round_middle(view, 8) > 5);
        assert_true(view->frame.radiance[32][32].y == 0.5f && view->frame.radiance[32][41].y == 0);
    }
    RENDER_WITH(.bloom = true, .bloom_weight = 0.8f, .bloom_threshold = 0.6f);
    assert_near(light_round_middle(view, 0), plain, 1e-6);
    RENDER_WITH(.bloom = true, .bloom_weight = 0.8f, .bloom_threshold = 0.6f, .bloom_exposure = 2, .bloom_pixels = 16);
    assert_near(light_round_middle(view, 0) - plain, 0.8 * (0.5 - 0.3) * 256, 1.5);
    assert_done(lx_set_post_process(app, view->camera, NULL));
}

VIEW_TEST(bloom_comes_before_the_tone_map_and_widens_with_its_kernel) {
    add_card(app, (lx_vec3){0}, 2, 2, 0, EMISSIVE(app, 100, 100, 100));
    assert_done(lx_set_environment(app, view->sky, &LX_DESC(lx_environment, .tone_map = LX_TONE_MAP_ACES)));
    double former = 0;
    for (int pixels = 16; pixels <= 48; pixels += 8) {
        RENDER_WITH(.bloom = true, .bloom_order = 99, .bloom_pixels = (float)pixels);
        assert_true(light_round_middle(view, 6) > former);
        former = light_round_middle(view, 6);
    }
    assert_true(former > 4); // More than the four white pixels hold.
}

static double error_from(const FrontView *view, const FrontView *truth) {
    double sum = 0;
    FOR_PIXELS sum += pow(output_green(&view->frame, y, x) - minf(truth->frame.radiance[y][x].y, 1), 2);
    return sum;
}

static FrontView *supersampled_card(Fixture *fixture, float degrees) {
    FrontView *truth = view_open(fixture, LX_DEVICE_CPU, LX_FEATURE_ALL);
    add_card(truth->app, (lx_vec3){0.3f, 0.1f, 0}, 42, 42, degrees, UNLIT(truth->app, 1, 1, 1));
    view_set_samples(truth, 64, false);
    view_render(truth);
    return truth;
}

VIEW_TEST(smaa_brings_a_slanted_edge_nearer_its_supersampled_image) {
    const float angles[] = {5, 20, 41, 49, 77};
    for (size_t i = 0; i < COUNT_OF(angles); i++) {
        FrontView *truth = supersampled_card(fixture, angles[i]);
        float nits = i % 2 ? 50 : 1; // What is far past white is smoothed as well.
        lx_entity card = add_card(app, (lx_vec3){0.3f, 0.1f, 0}, 42, 42, angles[i], EMISSIVE(app, nits, nits, nits));
        RENDER_WITH(.enabled = false);
        double plain = error_from(view, truth);
        RENDER_WITH(.smaa = true);
        double smoothed = error_from(view, truth);
        RENDER_WITH(.smaa = true, .smaa_diagonals = true);
        double with_diagonals = error_from(view, truth);
        print_message("%g degrees: squared error %.2f, %.2f with SMAA, %.2f with diagonals\n", angles[i], plain,
                      smoothed, with_diagonals);
        assert_true(smoothed < 0.5 * plain);
        assert_true(with_diagonals < 0.25 * plain);
        assert_done(lx_despawn(app, card));
        view_close(truth);
    }
}

VIEW_TEST(smaa_keeps_corners_and_faint_edges_when_asked) {
    add_card(app, (lx_vec3){0}, 20, 20, 0, UNLIT(app, 0.25f, 0.25f, 0.25f));
    RENDER_WITH(.smaa = true);
    float rounded = 0.25f - output_green(&view->frame, 22, 22);
    assert_true(rounded > 0.1f);
    RENDER_WITH(.smaa = true, .smaa_corners = true);
    assert_near(0.25f - output_green(&view->frame, 22, 22), rounded / 4, 0.005);
    RENDER_WITH(.smaa = true, .smaa_threshold = 0.6f);
    assert_near(output_green(&view->frame, 22, 22), 0.25, 0.003);
    assert_done(lx_set_post_process(app, view->camera, NULL));
}

VIEW_TEST(effects_run_in_their_order) {
    add_card(app, (lx_vec3){0}, 20, 20, 10, EMISSIVE(app, 2, 2, 2));
    RENDER_WITH(.bloom = true, .smaa = true, .bloom_weight = 1);
    double bloom_first = light_round_middle(view, 16);
    RENDER_WITH(.bloom = true, .smaa = true, .bloom_weight = 1, .smaa_order = -1);
    assert_true(light_round_middle(view, 16) < 0.95 * bloom_first); // Smoothing has dimmed the rim that blooms.
    assert_done(lx_set_post_process(app, view->camera, NULL));
}

VIEW_TEST(the_main_cameras_stack_outranks_the_others_and_can_bypass_them) {
    add_card(app, (lx_vec3){0}, 2, 2, 0, EMISSIVE(app, 100, 100, 100));
    assert_done(lx_set_post_process(app, view->sky, &LX_DESC(lx_post_process, .bloom = true)));
    view_render(view);
    assert_true(light_round_middle(view, 1) > 10);
    RENDER_WITH(.bloom = true, .enabled = false);
    assert_true(light_round_middle(view, 1) == 0);

    lx_post_process stack = LX_DESC(lx_post_process);
    assert_done(lx_get_post_process(app, view->camera, &stack));
    assert_true(stack.bloom && !stack.enabled);
    assert_refused(lx_get_post_process(app, lx_spawn(app, "bare"), &stack), LX_ERROR_NOT_FOUND, "no post-process");
    assert_refused(lx_set_post_process(app, view->camera, &LX_DESC(lx_post_process, .bloom_scale = 0)),
                   LX_ERROR_INVALID_ARGUMENT, "stack.bloom_scale");
}

TEST(without_their_features_the_stack_and_the_stencil_say_so) {
    FrontView *view = view_open(fixture, LX_DEVICE_CPU, 0);
    lx_app *app = view->app;
    add_card(app, (lx_vec3){0}, 2, 2, 0, EMISSIVE(app, 100, 100, 100));
    RENDER_WITH(.bloom = true);
    RENDER_WITH(.bloom = true);
    assert_true(light_round_middle(view, 1) == 0);
    assert_string_equal(fixture->log,
                        "warning: LX_FEATURE_POST_PROCESSING is off, so the post-process stack does nothing\n");
    uint8_t mask[VIEW_PIXELS];
    assert_refused(lx_read_stencil(app, mask, sizeof mask), LX_ERROR_NOTHING_TO_DO, "LX_FEATURE_STENCIL");
    view_close(view);
}

VIEW_TEST(the_stencil_holds_the_value_of_what_the_frame_showed) {
    lx_entity family = lx_spawn(app, "family"),
              heir = add_card(app, (lx_vec3){-10, 0, 0}, 10, 10, 0, add_material(app, NULL)),
              rebel = add_card(app, (lx_vec3){10, 0, 0}, 10, 10, 0, add_material(app, NULL));
    add_card(app, (lx_vec3){-10, 0, 1}, 2, 2, 0, add_material(app, NULL));
    assert_done(lx_set_parent(app, heir, family));
    assert_done(lx_set_parent(app, rebel, family));
    assert_done(lx_set_stencil(app, rebel, 200));
    assert_done(lx_set_stencil(app, family, 7));
    view_render(view);
    uint8_t mask[VIEW_SIDE][VIEW_SIDE], value;
    assert_done(lx_get_stencil(app, rebel, &value));
    assert_int_equal(value, 200);
    assert_done(lx_despawn(app, family));

    assert_done(lx_read_stencil(app, &mask[0][0], sizeof mask));
    int counts[256] = {0};
    FOR_PIXELS counts[mask[y][x]]++;
    assert_true(counts[7] == 96 && counts[200] == 100 && counts[0] == VIEW_PIXELS - 196 && mask[32][42] == 200);
    assert_refused(lx_read_stencil(app, &mask[0][0], 5), LX_ERROR_INVALID_ARGUMENT, "takes 4096 bytes");
    view_render(view);
    assert_done(lx_read_stencil(app, &mask[0][0], sizeof mask));
    assert_int_equal(mask[32][42], 0);
}

TEST(effects_match_the_cpus_on_gpu) {
    FrontView *both[] = {view_open(fixture, LX_DEVICE_CPU, LX_FEATURE_ALL),
                         view_open(fixture, LX_DEVICE_GPU, LX_FEATURE_ALL)};
    for (int i = 0; i < 2; i++) {
        FrontView *view = both[i];
        lx_app *app = view->app;
        add_card(app, (lx_vec3){-12.3f, 0.1f, 0}, 20, 30, 41, EMISSIVE(app, 3, 2, 1));
        add_card(app, (lx_vec3){12.3f, 0.1f, 1}, 20, 30, 8, UNLIT(app, 0.2f, 0.5f, 0.7f));
        RENDER_WITH(.bloom = true, .smaa = true, .smaa_diagonals = true, .smaa_corners = true);
    }
    FOR_PIXELS
    for (int k = 0; k < 4; k++) assert_near(both[1]->frame.bytes[y][x][k], both[0]->frame.bytes[y][x][k], 1);
    for (int i = 0; i < 2; i++) view_close(both[i]);
}

RUN_TESTS(CASE(bloom_adds_its_weight_of_the_energy_above_the_threshold),
          CASE(bloom_comes_before_the_tone_map_and_widens_with_its_kernel),
          CASE(smaa_brings_a_slanted_edge_nearer_its_supersampled_image),
          CASE(smaa_keeps_corners_and_faint_edges_when_asked), CASE(effects_run_in_their_order),
          CASE(the_main_cameras_stack_outranks_the_others_and_can_bypass_them),
          CASE(without_their_features_the_stack_and_the_stencil_say_so),
          CASE(the_stencil_holds_the_value_of_what_the_frame_showed), CASE(effects_match_the_cpus_on_gpu))
