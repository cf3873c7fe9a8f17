// Lines, billboards, quads and text, by their pixels.
#include "support/frame.h"

#define GREEN \
    { 0, 1, 0, 1 }
#define RED \
    { 1, 0, 0, 1 }
#define WHITE \
    { 1, 1, 1, 1 }

#define DRAW_LINE(width, tested, ...)                                                                    \
    assert_done(lx_draw_lines(app, &LX_DESC(lx_line_batch, .count = 1, .lines = &(lx_line){__VA_ARGS__}, \
                                            .width_pixels = (width), .depth_test = (tested))))
#define ONE_SPRITE(...) \
    .count = 1, .sprites = &(lx_sprite) { __VA_ARGS__ }

// In pixels.
static double green_area(const FrontView *view) {
    double sum = 0;
    FOR_PIXELS sum += view->frame.bytes[y][x][1] / 255.0;
    return sum;
}

VIEW_TEST(a_line_covers_its_area_at_any_angle_for_one_frame) {
    for (int degrees = 0; degrees < 180; degrees += 15) {
        float x = 25 * cosf((float)degrees * PI / 180), y = 25 * sinf((float)degrees * PI / 180);
        DRAW_LINE(3, true, {-x, -y, 0}, {x, y, 0}, GREEN);
        view_render(view);
        assert_near(green_area(view), 150, 1.5);
    }
    view_render(view);
    assert_true(green_area(view) == 0);
}

VIEW_TEST(a_line_is_hidden_from_where_it_enters_a_surface) {
    add_card(app, (lx_vec3){0}, 40, 40, 0, UNLIT(app, 0, 0, 0));
    DRAW_LINE(2, true, {-32, 0, 8}, {32, 0, -8}, GREEN);
    view_render(view);
    for (int x = 0; x < VIEW_SIDE; x++) assert_int_equal(view->frame.bytes[32][x][1], x < 32 || x >= 52 ? 255 : 0);
    DRAW_LINE(2, false, {-32, 0, 8}, {32, 0, -8}, GREEN);
    view_render(view);
    assert_near(green_area(view), 128, 0.01);
}

VIEW_TEST(a_line_on_a_floor_shows_whole_though_it_starts_behind_the_camera) {
    assert_done(lx_set_camera(app, view->camera, &LX_DESC(lx_camera)));
    DRAW_LINE(3, true, {1, -1, 1000}, {1, -1, -5}, GREEN);
    view_render(view);
    double alone = green_area(view);
    assert_true(alone > 100);
    lx_entity floor = add_card(app, (lx_vec3){0, -1, 0}, 200, 200, 0, UNLIT(app, 0, 0, 0));
    assert_done(lx_set_rotation(app, floor, (lx_quat){-sqrtf(0.5f), 0, 0, sqrtf(0.5f)}));
    DRAW_LINE(3, true, {1, -1, 1000}, {1, -1, -5}, GREEN);
    DRAW_LINE(3, true, {-2, -2, 1000}, {-2, -2, 3}, GREEN); // Under it.
    view_render(view);
    assert_near(green_area(view), alone, 0.01);
}

VIEW_TEST(billboards_shrink_with_distance_and_are_drawn_from_far_to_near) {
    assert_done(lx_set_camera(app, view->camera, &LX_DESC(lx_camera, .fov_degrees = 90)));
    const lx_sprite sprites[] = {
        {{0, 0, 2}, {2, 2}, .color = RED}, {{0, 0, -6}, {8, 8}, .color = GREEN}, {{0, 0, 11}, {8, 8}, .color = GREEN}};
    assert_done(lx_draw_billboards(app, &LX_DESC(lx_sprite_batch, .count = 3, .sprites = sprites)));
    view_render(view);
    assert_near(green_area(view), 16 * 16 - 8 * 8, 0.1);

    add_card(app, (lx_vec3){10, 0, 0}, 20, 20, 0, UNLIT(app, 0, 0, 0));
    assert_done(lx_draw_billboards(app, &LX_DESC(lx_sprite_batch, .count = 3, .sprites = sprites, .additive = true)));
    view_render(view);
    assert_near(green_area(view), 8 * 16, 0.1);
    assert_memory_equal(view->frame.bytes[32][30], ((uint8_t[]){255, 255, 0, 255}), 4);
}

VIEW_TEST(each_camera_draws_the_overlay_in_its_own_viewport) {
    assert_done(lx_set_camera(app, lx_spawn(app, "inset"),
                              &LX_DESC(lx_camera, .always_drawn = true, .viewport = {0.5f, 0, 0.5f, 1})));
    DRAW_LINE(2, false, {-99, 0, -5}, {99, 0, -5}, GREEN); // The inset looks away from it.
    view_render(view);
    assert_near(green_area(view), 64, 0.01);
    assert_int_equal(view->frame.bytes[32][31][1], 255);
}

static const uint32_t four_colors[] = {0xff0000ff, 0xff00ff00, 0xff804020, 0x00ffffff};

static lx_texture create_four_colors(lx_app *app) {
    return lx_create_texture(
        app, &LX_DESC(lx_texture_desc, .pixels = four_colors, .width = 2, .height = 2, .nearest = true));
}

VIEW_TEST(a_quad_shows_its_textures_bytes_whatever_the_tone_map) {
    SET_ENVIRONMENT(app, .exposure = 50, .tone_map = LX_TONE_MAP_ACES);
    lx_texture texture = create_four_colors(app);
    assert_done(lx_draw_quads(
        app, &LX_DESC(lx_sprite_batch, .texture = texture, ONE_SPRITE({8, 8, 0}, {16, 16}, .color = WHITE))));
    assert_done(lx_draw_quads(
        app, &LX_DESC(lx_sprite_batch, .texture = texture, ONE_SPRITE({40, 8, 0}, {16, 16}, 90, .color = WHITE))));
    assert_done(lx_draw_quads(app, &LX_DESC(lx_sprite_batch, .texture = texture,
                                            ONE_SPRITE({8, 40, 0}, {16, 16}, 0, WHITE, {0.5f, 0}, {1, 0.5f}))));
    assert_done(
        lx_draw_quads(app, &LX_DESC(lx_sprite_batch, ONE_SPRITE({4, 40, 0}, {8, 16}, .color = {1, 0, 0, 0.2f}))));
    assert_done(lx_release_texture(app, texture));
    view_render(view);
    assert_memory_equal(view->frame.bytes[0][0], &four_colors[0], 4);
    assert_memory_equal(view->frame.bytes[0][15], &four_colors[1], 4);
    assert_memory_equal(view->frame.bytes[15][0], &four_colors[2], 4);
    assert_int_equal(view->frame.bytes[15][15][1] + view->frame.bytes[0][16][1], 0);
    assert_memory_equal(view->frame.bytes[0][32], &four_colors[1], 4);
    assert_memory_equal(view->frame.bytes[47][15], &four_colors[1], 4);
    assert_memory_equal(view->frame.bytes[47][0], ((uint8_t[]){51, 204, 0, 255}), 4);
    assert_true(view->frame.radiance[0][0].x == 0);
}

VIEW_TEST(every_character_has_its_own_shape_within_its_measure) {
    uint32_t prints['~' + 1] = {0};
    for (int character = '!'; character <= '~'; character++) {
        const char string[] = {'\n', ' ', (char)character, 0};
        lx_text text = LX_DESC(lx_text, .text = string, .top_left = {3, 5});
        lx_vec2 size;
        assert_done(lx_measure_text(app, &text, &size) | lx_draw_text(app, &text));
        assert_true(size.x == 20 && size.y == 40);
        view_render(view);
        assert_true(green_area(view) > 1);
        FOR_PIXELS {
            if (x < 13 || x >= 23 || y < 25 || y >= 45) assert_int_equal(view->frame.bytes[y][x][1], 0);
            prints[character] = prints[character] * 31 + view->frame.bytes[y][x][1];
        }
        for (int other = '!'; other < character; other++) assert_int_not_equal(prints[other], prints[character]);
    }
    lx_vec2 size;
    assert_done(lx_measure_text(app, &LX_DESC(lx_text, .text = "caf\xc3\xa9"), &size));
    assert_true(size.x == 40);
}

VIEW_TEST(a_batch_with_a_bad_item_draws_nothing) {
    const lx_line lines[] = {{{-9, 0, 0}, {9, 0, 0}, GREEN}, {{NAN, 0, 0}, {0, 0, 0}, GREEN}};
    assert_refused(lx_draw_lines(app, &LX_DESC(lx_line_batch, .count = 2, .lines = lines)), LX_ERROR_INVALID_ARGUMENT,
                   "batch.lines[1]: line.from");
    assert_refused(lx_draw_quads(app, &LX_DESC(lx_sprite_batch, .count = 1)), LX_ERROR_INVALID_ARGUMENT,
                   "batch.sprites is null");
    assert_refused(
        lx_draw_quads(app, &LX_DESC(lx_sprite_batch, .texture = {7, 7}, ONE_SPRITE({9, 9, 0}, {9, 9}, .color = GREEN))),
        LX_ERROR_STALE_ID, "batch.texture");
    assert_refused(lx_draw_text(app, NULL), LX_ERROR_INVALID_ARGUMENT, "text.text is null");
    view_render(view);
    assert_true(green_area(view) == 0);
}

TEST(an_overlay_matches_the_cpus_on_gpu) {
    FrontView *both[] = {view_open(fixture, LX_DEVICE_CPU, 0), view_open(fixture, LX_DEVICE_GPU, 0)};
    for (int i = 0; i < 2; i++) {
        lx_app *app = both[i]->app;
        add_card(both[i]->app, (lx_vec3){0}, 40, 40, 0, UNLIT(both[i]->app, 0, 0, 0.5f));
        DRAW_LINE(2.5f, true, {-30, -20, 8}, {30, 9, -7}, GREEN);
        assert_done(lx_draw_billboards(app, &LX_DESC(lx_sprite_batch, .texture = create_four_colors(app),
                                                     ONE_SPRITE({-15.2f, 15.3f, -1}, {25, 21}, 30, .color = WHITE))));
        assert_done(lx_draw_text(app, &LX_DESC(lx_text, .text = "Luxel", .top_left = {5, 30})));
        view_render(both[i]);
    }
    FOR_PIXELS for (int k = 0; k < 4; k++) assert_near(both[1]->frame.bytes[y][x][k], both[0]->frame.bytes[y][x][k], 1);
    for (int i = 0; i < 2; i++) view_close(both[i]);
}

RUN_TESTS(CASE(a_line_covers_its_area_at_any_angle_for_one_frame),
          CASE(a_line_is_hidden_from_where_it_enters_a_surface),
          CASE(a_line_on_a_floor_shows_whole_though_it_starts_behind_the_camera),
          CASE(billboards_shrink_with_distance_and_are_drawn_from_far_to_near),
          CASE(each_camera_draws_the_overlay_in_its_own_viewport),
          CASE(a_quad_shows_its_textures_bytes_whatever_the_tone_map),
          CASE(every_character_has_its_own_shape_within_its_measure), CASE(a_batch_with_a_bad_item_draws_nothing),
          CASE(an_overlay_matches_the_cpus_on_gpu))
