// A GPU leaves out of its kernels whatever a scene has not asked for, so a missing feature is missing light.
#include "support/frame.h"

#include "api/app.h"
#include "shaders/layout/dialect.h"

static void add_nothing(lx_app *app) { (void)app; }

static void add_cut_out(lx_app *app) {
    add_plane(app, 1, (lx_vec3){0, 1, 0}, DIFFUSE(app, 1, .alpha_mode = LX_ALPHA_MASK));
}
static void add_emitter(lx_app *app) { add_plane(app, 1, (lx_vec3){0, 1, 0}, EMISSIVE(app, 1, 1, 1)); }
static void add_unlit(lx_app *app) { add_plane(app, 1, (lx_vec3){0, 1, 0}, UNLIT(app, 1, 1, 1)); }
static void add_panel(lx_app *app) { add_light(app, UP, DOWN, &LX_DESC(lx_light, .type = LX_LIGHT_RECTANGLE)); }

static void add_bake(lx_app *app) {
    assert_done(lx_bake_all(app, &LX_DESC(lx_bake_options, .texels_per_meter = 1, .samples = 1), NULL));
}

static const struct {
    void (*add)(lx_app *app);
    uint32_t features;
} things[] = {{add_nothing, 0},
              {add_cut_out, FEATURE_TRANSPARENCY},
              {add_emitter, FEATURE_EMISSION},
              {add_unlit, FEATURE_EMISSION},
              {add_panel, FEATURE_SHAPED_LIGHTS},
              {add_bake, FEATURE_BAKED_LIGHT}};

static uint32_t features_of_a_frame(lx_app *app) {
    assert_done(lx_render(app));
    return device_expected(app->device);
}

TEST(a_picture_has_its_own_features_and_a_real_time_frame_all_that_are_common) {
    for (size_t i = 0; i < COUNT_OF(things); i++) {
        APP lx_app *app = open_app(frame_app_desc(fixture, LX_DEVICE_CPU));
        add_sunlit_floor(app);
        SET_OPTIONS(.samples = 2);
        assert_int_equal(features_of_a_frame(app), 0);
        things[i].add(app);
        assert_int_equal(features_of_a_frame(app), things[i].features);
        SET_OPTIONS(.samples = 1);
        assert_int_equal(features_of_a_frame(app), COMMON_FEATURES);
    }
}

TEST(warming_up_has_all_common_features) {
    APP lx_app *app = open_app(frame_app_desc(fixture, LX_DEVICE_CPU));
    assert_done(lx_warm_up(app));
    assert_int_equal(device_expected(app->device) & COMMON_FEATURES, COMMON_FEATURES);
}

RUN_TESTS(CASE(a_picture_has_its_own_features_and_a_real_time_frame_all_that_are_common),
          CASE(warming_up_has_all_common_features))
