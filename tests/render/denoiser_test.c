// Frames of one sample at the default quality: bounced light with no bake, and its denoiser.
#include "support/frame.h"

#include "shaders/layout/math.h"

static Frame after_frames(lx_app *app, int count) {
    while (--count) assert_done(lx_render(app));
    return render_frame(app);
}

static Frame reference_of(lx_app *app) {
    SET_OPTIONS(.reference = true, .samples = 256);
    Frame reference = render_frame(app);
    SET_OPTIONS();
    return reference;
}

// In red, as a share of the reference's mean.
static double mean_error(const Frame *frame, const Frame *reference) {
    double sum = 0;
    FOR_PIXELS sum += fabsf(frame->radiance[y][x].x - reference->radiance[y][x].x);
    return sum / (frame->report.width * frame->report.height) / mean_red(reference);
}

// A roof that the top camera sees through, and which hides about half of the sky from the floor.
static void add_porch(lx_app *app, lx_material floor) {
    add_floor(app, splat3(0), 8, floor);
    add_quad(app, "roof", vec3(0, 2, 0), vec3(2.5f, 0, 0), vec3(0, 0, 2.5f), DIFFUSE(app, 0.5f));
    set_grey_sky(app, 1);
}

// Its walls emit 1 and reflect 0.75, so all bounces come to 4, and eight of them to 3.7.
FRAME_TEST(a_closed_room_has_all_its_bounces_with_no_bake) {
    add_box(app, "room", splat3(0), vec3(2.5f, 12, 2.5f), true, DIFFUSE(app, 0.75f, .emission_nits = {1, 1, 1}));
    add_top_camera(app);
    Frame frame = after_frames(app, 8);
    assert_within(mean_red(&frame), 4, 0.02);
    double error = 0;
    for (int i = 0; i < FRAME_PIXELS; i++) error += fabsf(frame.radiance[i / SIDE][i % SIDE].x / 4 - 1) / FRAME_PIXELS;
    assert_near(error, 0, 0.04);
}

FRAME_TEST(a_moving_view_is_clean_and_follows_a_change_of_light_at_once) {
    lx_entity camera = add_top_camera(app);
    add_porch(app, DIFFUSE(app, 0.5f));
    Frame reference = reference_of(app), frame;
    for (int left = 11; left >= 0; left--) {
        assert_done(lx_set_position(app, camera, (lx_vec3){0.03f * (float)left, 10, 0}));
        frame = render_frame(app);
    }
    assert_near(mean_error(&frame, &reference), 0, 0.06);
    for (float nits = 0.01f; nits < 2; nits *= 4) {
        set_grey_sky(app, nits);
        frame = after_frames(app, 2);
        assert_within(mean_red(&frame), nits * mean_red(&reference), 0.08);
    }
}

VIEW_TEST(a_still_view_settles_and_then_traces_nothing) {
    add_card(app, (lx_vec3){0, 0, -10}, 99, 99, 0, DIFFUSE(app, 0.5f));
    add_card(app, (lx_vec3){0}, 20, 20, 0, DIFFUSE(app, 0.5f));
    set_grey_sky(app, 1);
    int frames = 0;
    for (; !lx_is_settled(app) && frames < 99; frames++) view_render(view);
    assert_int_equal(frames, 32);
    Frame next = render_frame(app);
    assert_int_equal(next.report.rays, 0);
    assert_near(largest_difference(&next, &view->frame), 0, 0);
}

VIEW_TEST(a_rough_reflection_is_denoised) {
    add_card(app, (lx_vec3){0, 0, -10}, 99, 99, 0, METAL(app, 0.9f, 0.4f));
    for (int x = -30; x <= 30; x += 30) // Behind the camera.
        add_quad(app, "stripe", vec3((float)x, 0, 12), vec3(0, 99, 0), vec3(7, 0, 0), EMISSIVE(app, 1, 1, 1));
    Frame reference = reference_of(app);
    SET_OPTIONS(.reference = true);
    Frame noisy = render_frame(app);
    SET_OPTIONS();
    Frame denoised = after_frames(app, 16);
    assert_true(mean_error(&noisy, &reference) > 0.4);
    assert_near(mean_error(&denoised, &reference), 0, 0.12);
    assert_within(mean_red(&denoised), mean_red(&reference), 0.03);
}

FRAME_TEST(a_picture_of_several_samples_is_denoised_too) {
    add_top_camera(app);
    add_porch(app, DIFFUSE(app, 0.5f));
    Frame reference = reference_of(app);
    SET_OPTIONS(.samples = 8, .reference = true);
    Frame noisy = render_frame(app);
    SET_OPTIONS(.samples = 8);
    Frame picture = render_frame(app);
    assert_true(lx_is_settled(app));
    assert_true(mean_error(&picture, &reference) < 0.4 * mean_error(&noisy, &reference));
    assert_within(mean_red(&picture), mean_red(&reference), 0.01);
}

VIEW_TEST(a_moving_thing_and_its_soft_shadow_leave_no_ghost) {
    SET_ENVIRONMENT(app, .toward_sun = {0, 1, 1}, .sun_lux = 4, .sun_radius_degrees = 5,
                    .sky_nits = {0.2f, 0.2f, 0.2f});
    add_card(app, (lx_vec3){0, 0, -20}, 999, 999, 0, DIFFUSE(app, 0.8f));
    lx_entity card = add_card(app, (lx_vec3){16, 10, 0}, 12, 12, 0, DIFFUSE(app, 0.2f));
    Frame reference = reference_of(app), frame;
    for (int left = 16; left >= 0; left--) {
        assert_done(lx_set_position(app, card, (lx_vec3){16 - 2 * (float)left, 10, 0}));
        frame = render_frame(app);
    }
    for (int y = 0; y < VIEW_SIDE; y++) // All that they have left.
        for (int x = 0; x < VIEW_MIDDLE + 6; x++)
            assert_within(frame.radiance[y][x].x, reference.radiance[y][x].x, 0.05);
    assert_within(frame.radiance[VIEW_MIDDLE + 10][VIEW_MIDDLE + 16].x,
                  reference.radiance[VIEW_MIDDLE + 10][VIEW_MIDDLE + 16].x, 0.15);
}

// The camera sees through the shed's roof, and its walls edge on. So the floor looks like one surface.
VIEW_TEST(no_light_is_filtered_far_into_a_closed_shed) {
    add_card(app, (lx_vec3){0, 0, -20}, 999, 999, 0, DIFFUSE(app, 0.8f));
    add_box(app, "shed", vec3(0, 0, -15), vec3(12, 12, 10), true, DIFFUSE(app, 0.8f));
    set_grey_sky(app, 1);
    Frame frame = after_frames(app, 16);
    assert_true(frame.radiance[VIEW_MIDDLE][VIEW_MIDDLE + 16].x > 0.4f);
    for (int x = -8; x < 8; x++) assert_near(frame.radiance[VIEW_MIDDLE][VIEW_MIDDLE + x].x, 0, 1e-4);
}

VIEW_TEST(a_view_that_lies_over_another_has_its_light_once) {
    add_card(app, (lx_vec3){0}, 999, 999, 0, DIFFUSE(app, 0.5f));
    set_grey_sky(app, 1);
    lx_entity inset = lx_spawn(app, "inset");
    aim(app, inset, vec3(0, 0, 5), splat3(0));
    assert_done(lx_set_camera(
        app, inset, &LX_DESC(lx_camera, .priority = -1, .always_drawn = true, .viewport = {0.2f, 0.2f, 0.5f, 0.5f})));
    SET_OPTIONS();
    Frame frame = after_frames(app, 3);
    assert_int_equal(frame.report.cameras, 2);
    FOR_PIXELS assert_near(frame.radiance[y][x].x, 0.5, 1e-3);
}

// Were an edge's further samples to take the pixel's own light, it would be all dark or all lit.
VIEW_TEST(an_edge_is_smooth_between_surfaces_of_different_light) {
    add_card(app, (lx_vec3){0, 0, -20}, 999, 999, 0, DIFFUSE(app, 1));
    lx_entity lit = add_card(app, (lx_vec3){50.5f, 0, 0}, 100, 999, 0, DIFFUSE(app, 1));
    add_box(app, "lid", vec3(0, 0, -20), vec3(400, 400, 5), true, DIFFUSE(app, 0));
    set_grey_sky(app, 1);
    SET_OPTIONS();
    for (float side = -1; side < 2; side += 2) {
        assert_done(lx_set_position(app, lit, (lx_vec3){50 * side + 0.5f, 0, 0}));
        Frame frame = after_frames(app, 2);
        assert_near(frame.radiance[VIEW_MIDDLE][VIEW_MIDDLE].x, 0.5, 0.02);
    }
}

RUN_TESTS(DEVICE_CASES(a_closed_room_has_all_its_bounces_with_no_bake),
          DEVICE_CASES(a_moving_view_is_clean_and_follows_a_change_of_light_at_once),
          DEVICE_CASES(a_picture_of_several_samples_is_denoised_too),
          CASE(a_still_view_settles_and_then_traces_nothing), CASE(a_rough_reflection_is_denoised),
          CASE(a_moving_thing_and_its_soft_shadow_leave_no_ghost), CASE(no_light_is_filtered_far_into_a_closed_shed),
          CASE(a_view_that_lies_over_another_has_its_light_once),
          CASE(an_edge_is_smooth_between_surfaces_of_different_light))
