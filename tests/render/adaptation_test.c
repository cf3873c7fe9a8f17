// Automatic exposure and white balance over time.
#include "support/frame.h"

#include "shaders/layout/math.h"

static void set_light(lx_app *app, vec3 nits) {
    SET_ENVIRONMENT(app, .sky_nits = lx_vec3_of(nits), .auto_exposure = true, .auto_white_balance = true);
}

static lx_frame_report report_after(lx_app *app, double seconds) {
    assert_done(lx_animate(app, seconds));
    return render_frame(app).report;
}

static float stops_after(lx_app *app, double seconds) { return log2f(report_after(app, seconds).exposure); }

// Returns the exposure's stops under a sky of 1.
static float begin(FrontView *view) {
    lx_app *app = view->app;
    SET_NO_BOUNCES(); // So only adaptation keeps the view from being settled.
    add_card(app, (lx_vec3){0}, 100, 100, 0, DIFFUSE(app, 0.3f));
    set_light(app, splat3(1));
    float stops = stops_after(app, 0);
    assert_true(lx_is_settled(app) && stops < 3 && stops > -1);
    return stops;
}

VIEW_TEST(exposure_approaches_exponentially_at_any_frame_rate) {
    float first = begin(view);
    for (int frames = 1; frames <= 25; frames *= 5) {
        float stops = NAN;
        set_light(app, splat3(16));
        for (int i = 0; i < frames; i++) stops = stops_after(app, 0.25 / frames);
        assert_near(first - stops, 4 * (1 - exp(-1)), 0.01);
        assert_near(stops_after(app, 0), stops, 1e-5);
        assert_near(first - stops_after(app, 60), 4, 0.01);
        set_light(app, splat3(1));
        for (int i = 0; i < frames; i++) stops = stops_after(app, 0.75 / frames);
        assert_near(first - stops, 4 * exp(-1), 0.01);
        assert_near(stops_after(app, 60), first, 0);
    }
    set_light(app, splat3(0)); // There is nothing to meter.
    assert_near(stops_after(app, 1), first, 0);
}

VIEW_TEST(a_view_is_settled_once_it_has_adapted) {
    begin(view);
    set_light(app, splat3(16));
    int frames = 0;
    for (; !lx_is_settled(app) && frames < 100; frames++) stops_after(app, 0.1);
    assert_int_equal(frames, 15); // 4 exp(-0.4 n) < 0.01
    Frame last = render_frame(app);
    assert_done(lx_animate(app, 0.1));
    view_render(view);
    assert_memory_equal(last.bytes, view->frame.bytes, sizeof last.bytes);
}

VIEW_TEST(a_cut_and_a_picture_are_exposed_at_once) {
    float first = begin(view);
    for (int cut = 1; cut <= 7; cut++) {
        set_light(app, splat3(exp2f((float)cut)));
        if (cut == 1) assert_done(lx_reset_adaptation(app));
        if (cut == 2) assert_done(lx_invalidate(app));
        if (cut == 3) aim(app, view->camera, vec3(15, 0, 10), vec3(15, 0, 0));
        if (cut == 4) {
            assert_done(lx_despawn(app, view->camera));
            view->camera = add_orthographic_camera(app, vec3(0, 0, 10), UP, VIEW_SIDE);
        }
        SET_NO_BOUNCES(.samples = cut == 5 ? 2 : 1, .reference = cut == 6, .coverage_samples = 1);
        if (cut != 7) assert_done(lx_animate(app, 0.01));
        assert_near(first - log2f(render_frame(app).report.exposure), cut, 0.15);
        assert_true(lx_is_settled(app));
    }
    set_light(app, splat3(1));
    aim(app, view->camera, vec3(5, 0, 10), vec3(5, 0, 0)); // This is only a fast move.
    assert_near(first - stops_after(app, 0.01), 7, 0.15);
}

VIEW_TEST(white_balance_adapts_too) {
    SET_NO_BOUNCES();
    add_card(app, (lx_vec3){0}, 100, 100, 0, DIFFUSE(app, 0.3f));
    SET_ENVIRONMENT(app, .auto_white_balance = true);
    lx_light lamp = LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = 1000, .temperature_kelvin = 2700);
    lx_entity entity = add_light(app, vec3(0, 0, 20), vec3(0, 0, -1), &lamp);
    float warm = 1e6f / report_after(app, 0).white_balance_kelvin;
    lamp.temperature_kelvin = 4500;
    assert_done(lx_set_light(app, entity, &lamp));
    float between = 1e6f / report_after(app, 0.75).white_balance_kelvin;
    assert_false(lx_is_settled(view->app));
    float cool = 1e6f / report_after(app, 60).white_balance_kelvin;
    assert_true(lx_is_settled(app) && warm - cool > 100);
    assert_near(between - cool, (warm - cool) * exp(-1), 0.5);
}

RUN_TESTS(CASE(exposure_approaches_exponentially_at_any_frame_rate), CASE(a_view_is_settled_once_it_has_adapted),
          CASE(a_cut_and_a_picture_are_exposed_at_once), CASE(white_balance_adapts_too))
