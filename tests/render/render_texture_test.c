// Cameras that draw into textures. The main camera is a front view, and the others watch cards far from it.
#include "support/frame.h"

enum { PICTURE_SIDE = 16 };

static lx_entity add_watcher(lx_app *app, float x) {
    lx_entity camera = lx_spawn(app, "watcher");
    aim(app, camera, vec3(x, 0, 10), vec3(x, 0, 0));
    assert_done(lx_set_camera(
        app, camera,
        &LX_DESC(lx_camera, .enabled = false, .projection = LX_PROJECTION_ORTHOGRAPHIC, .orthographic_size = 8)));
    return camera;
}

static lx_texture create_picture(lx_app *app) { return lx_create_render_texture(app, PICTURE_SIDE, PICTURE_SIDE); }

// A card of 32 pixels in the middle of the front view.
static lx_entity add_screen(lx_app *app, lx_material material) {
    return add_card(app, (lx_vec3){0}, 32, 32, 0, material);
}

static void show_in_corner(lx_app *app, lx_texture picture, float side) {
    const lx_sprite sprite = {{side / 2, side / 2, 0}, {side, side}, .color = {1, 1, 1, 1}};
    assert_done(lx_draw_quads(app, &LX_DESC(lx_sprite_batch, .texture = picture, .count = 1, .sprites = &sprite)));
}

static void check_materials_and_the_overlay(Fixture *fixture, lx_device_kind kind) {
    FrontView *view = view_open(fixture, kind, LX_FEATURE_ALL);
    lx_app *app = view->app;
    lx_texture picture = create_picture(app);
    lx_entity watcher = add_watcher(app, 100), card = add_card(app, (lx_vec3){96, 4, 0}, 8, 8, 0, UNLIT(app, 0, 1, 0));
    make_movable(app, card);
    add_screen(app, DIFFUSE(app, 1, .unlit = true, .base_color_texture = picture));
    view_render(view);
    assert_bytes(view->frame.bytes[20][20], 0, 0, 0, 255);
    uint64_t rebuilds = view->frame.report.rebuilds;

    for (int right = 0; right < 2; right++) { // The card is in the picture's top left quarter, and then its top right.
        assert_done(lx_set_position(app, card, (lx_vec3){right ? 104 : 96, 4, 0}));
        assert_done(lx_render_to_texture(app, watcher, picture, NULL));
        show_in_corner(app, picture, right ? 1 : PICTURE_SIDE);
        view_render(view);
        assert_int_equal(view->frame.bytes[20][20][1], right ? 0 : 255);
        assert_int_equal(view->frame.bytes[20][44][1], right ? 255 : 0);
        assert_int_equal(view->frame.bytes[44][20][1], 0);
        assert_near(view->frame.bytes[0][0][1], right ? 64 : 255, 1); // The least mip level has a quarter of the card.
        assert_int_equal(view->frame.report.rebuilds, rebuilds);
    }
    assert_done(lx_inject_device_loss(app));
    assert_done(lx_render_to_texture(app, watcher, picture, NULL));
    view_render(view);
    assert_int_equal(view->frame.bytes[20][44][1], 255);
    lx_texture_desc desc = LX_DESC(lx_texture_desc);
    assert_done(lx_get_texture(app, picture, &desc));
    assert_bytes((const uint8_t *)desc.pixels + 4 * (PICTURE_SIDE - 1), 0, 0, 0, 255);
    view_close(view);
}

TEST(a_render_texture_shows_in_materials_and_the_overlay_on_cpu) {
    check_materials_and_the_overlay(fixture, LX_DEVICE_CPU);
}
TEST(a_render_texture_shows_in_materials_and_the_overlay_on_gpu) {
    check_materials_and_the_overlay(fixture, LX_DEVICE_GPU);
}

VIEW_TEST(white_nits_carries_radiance_past_the_exposure) {
    SET_ENVIRONMENT(app, .exposure = 0.01f, .tone_map = LX_TONE_MAP_ACES, .auto_exposure = true);
    lx_texture picture = create_picture(app);
    add_card(app, (lx_vec3){100, 0, 0}, 20, 20, 0, EMISSIVE(app, 30, 60, 90));
    add_screen(app, DIFFUSE(app, 0, .emission_texture = picture, .emission_nits = {200, 200, 200}));
    assert_done(lx_render_to_texture(app, add_watcher(app, 100), picture,
                                     &LX_DESC(lx_render_texture_options, .white_nits = 200)));
    view_render(view);
    assert_within(view->frame.radiance[32][32].x, 30, 0.01);
    assert_within(view->frame.radiance[32][32].z, 90, 0.01);
}

VIEW_TEST(a_monitor_lights_a_wall_as_a_panel_of_its_colour_does) {
    SET_OPTIONS(.samples = 16, .reference = true, .bounces = 1, .clear_color = {0.5f, 0.5f, 0.5f, 1});
    lx_texture picture = create_picture(app);
    add_card(app, (lx_vec3){0}, 64, 64, 0, DIFFUSE(app, 0.5f));
    assert_done(lx_render_to_texture(app, (lx_entity){0}, picture, NULL));
    double nits[2];
    for (int i = 0; i < 2; i++) {
        lx_material glow =
            i ? DIFFUSE(app, 0, .emission_nits = {200, 200, 200}, .emission_texture = picture, .double_sided = true)
              : DIFFUSE(app, 0, .emission_nits = {100, 100, 100}, .double_sided = true);
        lx_entity panel = add_card(app, (lx_vec3){0, 0, 20}, 4, 4, 0, glow); // Behind the camera.
        view_render(view);
        nits[i] = view->frame.radiance[32][32].x;
        assert_done(lx_despawn(app, panel));
    }
    assert_within(nits[0], 0.5 * 100 * 16 / (PI * 400), 0.05);
    assert_within(nits[1], nits[0], 0.02);
}

// The main frame of a noisy scene in motion, with or without another view drawn between its frames.
static Frame draw_sequence(Fixture *fixture, bool draws_texture) {
    APP lx_app *app = open_app(frame_app_desc(fixture, LX_DEVICE_CPU));
    SET_OPTIONS(.temporal = true);
    add_corner(app);
    lx_entity camera = add_top_camera(app), watcher = add_watcher(app, 0);
    lx_entity ball = add_sphere(app, (lx_vec3){0, 0.5f, 0}, 1, DIFFUSE(app, 0.5f));
    make_movable(app, ball);
    lx_texture picture = lx_create_render_texture(app, SIDE, SIDE);
    Frame frame;
    for (int i = 0; i < 4; i++) {
        assert_done(lx_set_position(app, ball, (lx_vec3){0.2f * (float)i, 0.5f, 0}) |
                    lx_set_position(app, camera, (lx_vec3){0, 10, 0.1f * (float)i}));
        if (draws_texture) assert_done(lx_render_to_texture(app, watcher, picture, NULL));
        frame = render_frame(app);
    }
    return frame;
}

TEST(another_view_leaves_the_main_frames_history_alone) {
    Frame alone = draw_sequence(fixture, false), beside = draw_sequence(fixture, true);
    assert_true(mean_red(&alone) > 0 && largest_difference(&alone, &beside) == 0);
}

static int largest_step(const Frame *a, const Frame *b) {
    int most = 0;
    FOR_PIXELS most = maxi(most, abs(a->bytes[y][x][1] - b->bytes[y][x][1]));
    return most;
}

// A first frame has jagged edges, which only a history smooths.
TEST(a_texture_converges_as_the_main_frame_does_and_then_lets_it_settle) {
    APP lx_app *app = open_app(frame_app_desc(fixture, LX_DEVICE_CPU));
    SET_OPTIONS(.temporal = true, .quality = LX_QUALITY_MEDIUM, .coverage_samples = 1);
    lx_entity camera = add_sunlit_floor(app).camera;
    add_sphere(app, (lx_vec3){0, 1, 0}, 2, DIFFUSE(app, 0.2f));
    lx_texture pictures[] = {lx_create_render_texture(app, SIDE, SIDE), lx_create_render_texture(app, SIDE, SIDE)};
    for (int i = 0; i < 2; i++)
        add_card(app, (lx_vec3){0, -5, 0}, 1, 1, 0, DIFFUSE(app, 1, .base_color_texture = pictures[i]));
    Frame first = render_frame(app);
    int frames = 0;
    for (; frames < 200 && (frames < 2 || !lx_is_settled(app)); frames++) {
        for (int i = 0; i < 2; i++) assert_done(lx_render_to_texture(app, camera, pictures[i], NULL));
        assert_done(lx_render(app));
    }
    assert_in_range(frames, 33, 100);
    Frame settled = render_frame(app);
    show_in_corner(app, pictures[0], SIDE);
    Frame shown = render_frame(app);
    assert_true(largest_step(&shown, &settled) <= 4 && largest_step(&shown, &first) > 40);
}

VIEW_TEST(a_texture_takes_the_overlay_only_if_it_is_asked_to) {
    lx_texture picture = create_picture(app);
    for (int takes = 0; takes < 2; takes++) {
        const lx_sprite mark = {{40, 4, 0}, {80, 8}, .color = {1, 0, 0, 1}};
        assert_done(lx_draw_quads(app, &LX_DESC(lx_sprite_batch, .count = 1, .sprites = &mark)));
        assert_done(lx_render_to_texture(app, (lx_entity){0}, picture,
                                         &LX_DESC(lx_render_texture_options, .takes_overlay = takes)));
        show_in_corner(app, picture, PICTURE_SIDE);
        view_render(view);
        assert_int_equal(view->frame.bytes[4][4][0], takes ? 255 : 0);
        assert_int_equal(view->frame.bytes[4][40][0], takes ? 0 : 255);
    }
}

VIEW_TEST(a_released_texture_gives_its_memory_back_and_bad_arguments_are_refused) {
    lx_entity watcher = add_watcher(app, 0);
    view_render(view);
    uint64_t bytes[12];
    for (size_t i = 0; i < COUNT_OF(bytes); i++) {
        lx_texture picture = lx_create_render_texture(app, 64, 64);
        assert_done(lx_render_to_texture(app, watcher, picture, NULL) | lx_release_texture(app, picture));
        assert_refused(lx_render_to_texture(app, watcher, picture, NULL), LX_ERROR_STALE_ID, "texture");
        view_render(view);
        bytes[i] = view->frame.report.device_bytes;
    }
    assert_true(bytes[COUNT_OF(bytes) - 1] < bytes[0] + 4 * 64 * 64 * 4);
    lx_texture plain = lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = "abc", .width = 1, .height = 1));
    assert_refused(lx_render_to_texture(app, watcher, plain, NULL), LX_ERROR_INVALID_ARGUMENT,
                   "lx_create_render_texture");
    assert_refused(lx_render_to_texture(app, view->sky, create_picture(app), NULL), LX_ERROR_NOT_FOUND,
                   "has no camera");
    assert_refused(lx_set_brdf_table(app, create_picture(app)), LX_ERROR_INVALID_ARGUMENT, "is a render texture");
    assert_refused(STATUS_OF(lx_create_render_texture(app, 0, 1)), LX_ERROR_INVALID_ARGUMENT, "width");
}

RUN_TESTS(DEVICE_CASES(a_render_texture_shows_in_materials_and_the_overlay),
          CASE(white_nits_carries_radiance_past_the_exposure),
          CASE(a_monitor_lights_a_wall_as_a_panel_of_its_colour_does),
          CASE(another_view_leaves_the_main_frames_history_alone),
          CASE(a_texture_converges_as_the_main_frame_does_and_then_lets_it_settle),
          CASE(a_texture_takes_the_overlay_only_if_it_is_asked_to),
          CASE(a_released_texture_gives_its_memory_back_and_bad_arguments_are_refused))
