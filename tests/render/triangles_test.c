// The overlay's triangles, by their pixels.
#include "support/font_builder.h"
#include "support/frame.h"

#define WHITE \
    { 255, 255, 255, 255 }
#define VEIL \
    { 255, 255, 255, 100 } // Over black it gives 100, and twice it gives more.

static const uint16_t two_triangles[] = {0, 1, 2, 0, 2, 3};

typedef struct Rectangle {
    lx_vertex corners[4];
} Rectangle;

static Rectangle rectangle(float left, float top, float right, float bottom, const uint8_t color[4]) {
    Rectangle made = {{{{left, top}, .uv = {0, 0}},
                       {{right, top}, .uv = {1, 0}},
                       {{right, bottom}, .uv = {1, 1}},
                       {{left, bottom}, .uv = {0, 1}}}};
    for (int i = 0; i < 4; i++) memcpy(made.corners[i].color, color, 4);
    return made;
}

#define DRAW(...) assert_done(lx_draw_triangles(app, &LX_DESC(lx_triangle_batch, __VA_ARGS__)))
#define DRAW_RECTANGLE(shape, ...) \
    DRAW(.vertices = (shape).corners, .vertex_count = 4, .short_indices = two_triangles, .index_count = 6, __VA_ARGS__)

// A grid of 8 x 8 cells over the whole view, whose outer corners lie `reach` pixels beyond it. Many of the others lie
// exactly on pixels' centres, and half of its triangles wind each way.
static void draw_jittered_grid(lx_app *app, uint32_t seed, float reach) {
    enum { CELLS = 8, ROW = CELLS + 1 };
    lx_vertex vertices[ROW * ROW];
    uint32_t indices[6 * CELLS * CELLS], *index = indices;
    for (int i = 0; i < ROW * ROW; i++) {
        float at[2];
        for (int axis = 0; axis < 2; axis++) {
            int step = axis ? i / ROW : i % ROW;
            seed = seed * 1664525 + 1013904223;
            float jitter = seed >> 31 ? (float)(seed >> 16 & 1) + 0.5f : (float)(seed >> 16 & 1023) / 600;
            at[axis] = step == 0 ? -reach : step == CELLS ? VIEW_SIDE + reach : 8 * (float)step + jitter;
        }
        vertices[i] = (lx_vertex){{at[0], at[1]}, .color = VEIL};
        if (i % ROW == CELLS || i / ROW == CELLS) continue;
        const uint32_t cell[] = {i, i + 1, i + ROW + 1, i, i + ROW, i + ROW + 1};
        index = (uint32_t *)memcpy(index, cell, sizeof cell) + COUNT_OF(cell);
    }
    DRAW(.vertices = vertices, .vertex_count = COUNT_OF(vertices), .indices = indices,
         .index_count = COUNT_OF(indices));
}

VIEW_TEST(triangles_that_share_edges_cover_each_pixel_once) {
    for (uint32_t seed = 0; seed < 12; seed++) {
        draw_jittered_grid(app, seed, (float)(seed % 3));
        view_render(view);
        FOR_PIXELS assert_int_equal(view->frame.bytes[y][x][1], 100);
    }
    for (float reach = 1e2f; reach < 1e15f; reach *= 31) { // NOLINT(cert-flp30-c): a fan whose rim is ever further off
        lx_vertex fan[3 * 7];
        for (int i = 0; i < 3 * 7; i++) {
            float angle = (float)((i / 3 + i % 3) % 7) * 2 * PI / 7, radius = i % 3 == 2 ? 0 : reach;
            fan[i] = (lx_vertex){{30.5f + radius * cosf(angle), 20.5f + radius * sinf(angle)}, .color = VEIL};
        }
        DRAW(.vertices = fan, .vertex_count = COUNT_OF(fan));
        view_render(view);
        FOR_PIXELS assert_int_equal(view->frame.bytes[y][x][1], 100);
    }
}

VIEW_TEST(a_pixel_on_an_edge_belongs_to_the_top_or_the_left_one) {
    Rectangle shape = rectangle(2.5f, 3.5f, 40.5f, 50.5f, (uint8_t[])WHITE);
    DRAW_RECTANGLE(shape, .texture = {0});
    view_render(view);
    FOR_PIXELS assert_int_equal(view->frame.bytes[y][x][1], x >= 2 && x < 40 && y >= 3 && y < 50 ? 255 : 0);
    DRAW_RECTANGLE(shape, .clip_top_left = {-5, 17}, .clip_bottom_right = {33, 19.6f});
    DRAW_RECTANGLE(shape, .clip_top_left = {30, 30}, .clip_bottom_right = {20, 40});
    view_render(view);
    FOR_PIXELS assert_int_equal(view->frame.bytes[y][x][1], x >= 2 && x < 33 && y >= 17 && y < 20 ? 255 : 0);
}

static const uint8_t four_colors[][4] = {{255, 0, 0, 255}, {0, 255, 0, 255}, {32, 64, 128, 255}, {255, 255, 255, 51}};

static lx_texture create_four_colors(lx_app *app) {
    return lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = four_colors, .width = 2, .height = 2));
}

VIEW_TEST(colours_are_interpolated_and_multiply_the_texture_as_bytes) {
    Rectangle ramp = rectangle(0, 0, 64, 8, (uint8_t[]){0, 0, 0, 255}),
              small = rectangle(10, 20, 12, 22, (uint8_t[]){255, 128, 255, 255});
    ramp.corners[1].color[1] = ramp.corners[2].color[1] = 128;
    DRAW_RECTANGLE(ramp, .texture = {0});
    DRAW_RECTANGLE(small, .texture = create_four_colors(app));
    view_render(view);
    for (int x = 0; x < VIEW_SIDE; x++) assert_int_equal(view->frame.bytes[x % 8][x][1], 2 * x + 1);
    assert_bytes(view->frame.bytes[20][10], 255, 0, 0, 255);
    assert_bytes(view->frame.bytes[20][11], 0, 128, 0, 255);
    assert_bytes(view->frame.bytes[21][10], 32, 32, 128, 255);
    assert_bytes(view->frame.bytes[21][11], 51, 26, 51, 255);
}

VIEW_TEST(triangles_and_quads_are_drawn_in_the_order_of_the_calls) {
    Rectangle under = rectangle(0, 0, 30, 8, (uint8_t[]){255, 0, 0, 255}),
              over = rectangle(20, 0, 30, 8, (uint8_t[]){0, 0, 255, 51});
    DRAW_RECTANGLE(under, .texture = {0});
    assert_done(lx_draw_quads(app, &LX_DESC(lx_sprite_batch, .count = 1,
                                            .sprites = &(lx_sprite){{20, 4, 0}, {20, 8}, .color = {0, 1, 0, 1}})));
    DRAW_RECTANGLE(over, .texture = {0});
    view_render(view);
    assert_bytes(view->frame.bytes[4][5], 255, 0, 0, 255);
    assert_bytes(view->frame.bytes[4][15], 0, 255, 0, 255);
    assert_bytes(view->frame.bytes[4][25], 0, 204, 51, 255);
}

// What the device holds for them is a measure of the work: 4 bytes for each tile of each triangle.
VIEW_TEST(long_thin_triangles_cost_what_they_cover) {
    enum { PIXELS = 512, TILES = PIXELS / 16, SLIVERS = 100 };
    assert_done(lx_set_size(app, PIXELS, PIXELS) | lx_despawn(app, view->camera));
    lx_frame_report before = LX_DESC(lx_frame_report), after = before;
    assert_done(lx_render(app) || lx_get_frame_report(app, &before));
    const lx_vertex sliver[] = {
        {{0, 0}, .color = WHITE}, {{PIXELS, PIXELS - 2}, .color = WHITE}, {{PIXELS, PIXELS}, .color = WHITE}};
    for (int i = 0; i < SLIVERS; i++) DRAW(.vertices = sliver, .vertex_count = 3);
    assert_done(lx_render(app) || lx_get_frame_report(app, &after));
    assert_in_range((after.device_bytes - before.device_bytes) / SLIVERS / 4, TILES,
                    4 * TILES); // Its box has TILES squared.
}

VIEW_TEST(a_batch_with_a_bad_item_draws_nothing) {
    Rectangle shape = rectangle(0, 0, 9, 9, (uint8_t[])WHITE);
    lx_triangle_batch batch = LX_DESC(lx_triangle_batch, .vertices = shape.corners, .vertex_count = 4);
    assert_refused(lx_draw_triangles(app, &batch), LX_ERROR_INVALID_ARGUMENT,
                   "batch.vertex_count is 4, and must be a multiple of 3");
    batch.index_count = 6;
    assert_refused(lx_draw_triangles(app, &batch), LX_ERROR_INVALID_ARGUMENT, "batch.indices is null");
    batch.short_indices = two_triangles;
    batch.vertex_count = 3;
    assert_refused(lx_draw_triangles(app, &batch), LX_ERROR_INVALID_ARGUMENT, "index 5 of the batch is 3");
    batch.vertex_count = 4;
    batch.texture = (lx_texture){7, 7};
    assert_refused(lx_draw_triangles(app, &batch), LX_ERROR_STALE_ID, "batch.texture");
    shape.corners[3].position.y = NAN;
    assert_refused(lx_draw_triangles(app, &batch), LX_ERROR_INVALID_ARGUMENT, "batch.vertices[3]: vertex.position");
    DRAW(.vertex_count = 0);
    view_render(view);
    FOR_PIXELS assert_int_equal(view->frame.bytes[y][x][1], 0);
}

TEST(triangles_and_glyphs_match_the_cpus_on_gpu) {
    FrontView *both[] = {view_open(fixture, LX_DEVICE_CPU, 0), view_open(fixture, LX_DEVICE_GPU, 0)};
    const FontBytes file = build_font(KERNING_GPOS);
    for (int i = 0; i < 2; i++) {
        lx_app *app = both[i]->app;
        lx_font font = lx_load_font_from(app, &LX_DESC(lx_source, .data = file.at, .size = file.size));
        Rectangle shape = rectangle(3.2f, 5.1f, 50, 40, (uint8_t[]){255, 200, 100, 200});
        shape.corners[2].position = (lx_vec2){4e7f, 3e7f};
        for (int frame = 0; frame < 2; frame++) { // The second adds to the atlas.
            draw_jittered_grid(app, 1, 0);
            DRAW_RECTANGLE(shape, .texture = create_four_colors(app), .clip_bottom_right = {60, 55});
            assert_done(lx_draw_text(app, &LX_DESC(lx_text, .font = font, .text = frame ? "AVA" : "A",
                                                   .top_left = {5.3f, 30}, .size_pixels = 23)));
            view_render(both[i]);
        }
    }
    FOR_PIXELS for (int k = 0; k < 4; k++) assert_near(both[1]->frame.bytes[y][x][k], both[0]->frame.bytes[y][x][k], 1);
    for (int i = 0; i < 2; i++) view_close(both[i]);
}

RUN_TESTS(CASE(triangles_that_share_edges_cover_each_pixel_once),
          CASE(a_pixel_on_an_edge_belongs_to_the_top_or_the_left_one),
          CASE(colours_are_interpolated_and_multiply_the_texture_as_bytes),
          CASE(triangles_and_quads_are_drawn_in_the_order_of_the_calls), CASE(long_thin_triangles_cost_what_they_cover),
          CASE(a_batch_with_a_bad_item_draws_nothing), CASE(triangles_and_glyphs_match_the_cpus_on_gpu))
