#include "support/layout_check.h"
#include "support/test.h"

#include "base/map.h"

#define NO_LIMIT UINT64_MAX
#define OPTIONS(...) (&LX_DESC(lx_bake_options, __VA_ARGS__))
#define DEFAULTS (&LX_DESC(lx_bake_options))

// Unindexed triangles, as the messiest files have them.
typedef struct Soup {
    ARRAY(Float3) corners, normals;
} Soup;

static void add_triangle(Context *cx, Soup *soup, vec3 a, vec3 b, vec3 c) {
    assert_ok(cx, array_push(cx, &soup->corners, pack3(a)) && array_push(cx, &soup->corners, pack3(b)) &&
                      array_push(cx, &soup->corners, pack3(c)));
}

static void add_grid(Context *cx, Soup *soup, vec3 corner, vec3 u, vec3 v, int cells) {
    for (int i = 0; i < cells * cells; i++) {
        vec3 at[4];
        for (int k = 0; k < 4; k++) {
            int column = i % cells + k % 2, row = i / cells + k / 2;
            at[k] = corner + u * ((float)column / (float)cells) + v * ((float)row / (float)cells);
        }
        add_triangle(cx, soup, at[0], at[1], at[3]);
        add_triangle(cx, soup, at[0], at[3], at[2]);
    }
}

static void add_floor(Context *cx, Soup *soup, float side, float y, int cells) {
    add_grid(cx, soup, vec3(-side / 2, y, side / 2), vec3(side, 0, 0), vec3(0, 0, -side), cells);
}

static void add_box(Context *cx, Soup *soup, vec3 low, vec3 size) {
    vec3 axes[3] = {vec3(size[0], 0, 0), vec3(0, size[1], 0), vec3(0, 0, size[2])};
    for (int k = 0; k < 3; k++) {
        add_grid(cx, soup, low + axes[k], axes[(k + 1) % 3], axes[(k + 2) % 3], 1);
        add_grid(cx, soup, low, axes[(k + 2) % 3], axes[(k + 1) % 3], 1);
    }
}

typedef vec3 Parametric(float u, float v);

// Samples a surface over the unit square. With `smooth`, its points are its normals too.
static void add_surface(Context *cx, Soup *soup, Parametric *point, int columns, int rows, bool smooth) {
    for (int i = 0; i < columns * rows; i++) {
        vec3 at[4];
        for (int k = 0; k < 4; k++) {
            int column = i % columns + k % 2, row = i / columns + k / 2;
            at[k] = point((float)column / (float)columns, (float)row / (float)rows);
        }
        add_triangle(cx, soup, at[0], at[1], at[3]);
        add_triangle(cx, soup, at[0], at[3], at[2]);
    }
    for (size_t i = 0; smooth && i < soup->corners.count; i++)
        assert_ok(cx, array_push(cx, &soup->normals, soup->corners.at[i]));
}

static vec3 on_column(float u, float v) { return vec3(cosf(2 * PI * u) / 2, 3 * v, sinf(2 * PI * u) / 2); }
static vec3 on_ramp(float u, float v) { return vec3(cosf(6 * PI * u) * (2 + v), u, sinf(6 * PI * u) * (2 + v)); }
static vec3 on_wire(float u, float v) { return on_column(u, v) * vec3(0.002f, 1, 0.002f); }
static vec3 on_saddle(float u, float v) { return vec3(4 * u, sinf(9 * u) * sinf(9 * v), 4 * v); }
static vec3 sample_sphere(float u, float v) {
    return vec3(sinf(PI * v) * cosf(2 * PI * u), cosf(PI * v), sinf(PI * v) * sinf(2 * PI * u));
}

static float random_unit(uint64_t *state) { return (float)(hash_u64(++*state) >> 40) * 0x1p-24f; }
static vec3 random_point(uint64_t *state) {
    float x = random_unit(state), y = random_unit(state), z = random_unit(state);
    return vec3(x, y, z);
}

// Empties the soups into a mesh with a primitive for each.
static Mesh *mesh_of(Context *cx, Soup *soups, uint32_t count) {
    Mesh *mesh = mesh_create(cx, "mesh", count);
    assert_non_null(mesh);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t corners = (uint32_t)soups[i].corners.count;
        Geometry *geometry = geometry_create(cx, corners, corners / 3);
        assert_non_null(geometry);
        for (uint32_t k = 0; k < corners; k++) {
            geometry->indices[k] = k;
            geometry->positions[k] = soups[i].corners.at[k];
        }
        geometry->normals = TAKE(soups[i].normals.at);
        geometry_measure(geometry);
        array_free(&soups[i].corners);
        soups[i] = (Soup){0};
        mesh->primitives[i] = (Primitive){.geometry = geometry, .slot = 7 + i};
    }
    return mesh;
}

static const ReceiverPrimitive FRONTS[] = {{.density = 1}, {.density = 1}};

static Receiver scaled(const Mesh *mesh, double x, double y, double z) {
    return (Receiver){"thing", mesh, {{{x, 0, 0, 0}, {0, y, 0, 0}, {0, 0, z, 0}}}, FRONTS, {0}};
}

typedef struct Result {
    Layout layout;
    LayoutStats stats;
} Result;

static void result_free(Result *result) { layout_free(&result->layout); }
#define RESULT SCOPED(result_free) Result

static Result lay_out(Context *cx, const Receiver *receivers, size_t count, const lx_bake_options *options,
                      uint64_t limit) {
    Result result = {0};
    assert_ok(cx, layout_build(cx, receivers, count, NULL, options, limit, &result.layout));
    result.stats = check_layout(cx, receivers, count, &result.layout);
    for (size_t i = 0; i < result.layout.pages.count; i++)
        assert_true(maxu(result.layout.pages.at[i].width, result.layout.pages.at[i].height) <= options->page_size);
    return result;
}

static Result lay_out_soup(Context *cx, Soup *soup, const lx_bake_options *options) {
    HELD Mesh *mesh = mesh_of(cx, soup, 1);
    Receiver receiver = scaled(mesh, 1, 1, 1);
    return lay_out(cx, &receiver, 1, options, NO_LIMIT);
}

// Meshes without T-junctions have edges that cancel out in pairs, but for their outline.
static double open_edge_meters(Context *cx, const Mesh *mesh) {
    OWNED Map edges = {0};
    double meters = 0;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const Geometry *geometry = mesh->primitives[i].geometry;
        for (size_t corner = 0; corner < 3 * (size_t)geometry->triangle_count; corner++) {
            vec3 a = corner_position(geometry, corner / 3, (int)(corner % 3)) + 0.0f;
            vec3 b = corner_position(geometry, corner / 3, (int)((corner + 1) % 3)) + 0.0f;
            uint64_t key = hash_bytes(0, &a, sizeof(Float3)) + hash_bytes(0, &b, sizeof(Float3));
            bool open = map_get(&edges, key) != 1;
            meters += open ? length(a - b) : -length(a - b);
            assert_ok(cx, map_put(cx, &edges, key, open));
        }
    }
    return meters;
}

TEST(a_turned_rectangle_takes_whole_texels_and_no_padding) {
    Soup soup = {0};
    add_grid(cx, &soup, vec3(1, 2, 3), vec3(0.6f, 0, 0.8f) * 3.9375f, vec3(0.8f, 0, -0.6f) * 1.9375f, 5);
    RESULT result = lay_out_soup(cx, &soup, OPTIONS(.texels_per_meter = 16));
    assert_int_equal(result.layout.chart_count, 1);
    assert_int_equal(result.stats.page_texels, 64 * 32);
    assert_near(result.stats.worst_skew, 1, 0.002);
    assert_near(result.layout.surface_area, 3.9375 * 1.9375, 1e-4);
}

TEST(creases_and_opposite_faces_are_cut) {
    Soup soup = {0};
    add_box(cx, &soup, vec3(0, 0, 0), vec3(1, 2, 3));
    add_grid(cx, &soup, vec3(5, 0, 0), vec3(1, 0, 0), vec3(0, 1, 0), 3);
    add_grid(cx, &soup, vec3(5, 0, 0), vec3(0, 1, 0), vec3(1, 0, 0), 3);
    RESULT result = lay_out_soup(cx, &soup, OPTIONS(.texels_per_meter = 16));
    assert_int_equal(result.layout.chart_count, 8);

    add_surface(cx, &soup, on_column, 12, 1, false);
    RESULT prism = lay_out_soup(cx, &soup, OPTIONS(.texels_per_meter = 16));
    assert_int_equal(prism.layout.chart_count, 12);
}

TEST(a_column_unrolls) {
    Soup soup = {0};
    for (int rows = 1; rows < 10; rows += 8) {
        add_surface(cx, &soup, on_column, 32, rows, false);
        RESULT result = lay_out_soup(cx, &soup, OPTIONS(.texels_per_meter = 32));
        assert_int_equal(result.layout.chart_count, 1);
        assert_near(result.stats.worst_skew, 1, 0.02);
        assert_true(result.stats.uv_area > 0.85 * (double)result.stats.page_texels);
    }
}

TEST(curved_surfaces_take_a_few_charts_of_bounded_distortion) {
    Parametric *surfaces[] = {sample_sphere, sample_sphere, on_ramp, on_saddle};
    const int columns[] = {12, 128, 90, 80}, rows[] = {6, 64, 3, 80}, most_charts[] = {8, 8, 8, 40};
    for (size_t i = 0; i < COUNT_OF(surfaces); i++) {
        Soup soup = {0};
        add_surface(cx, &soup, surfaces[i], columns[i], rows[i], surfaces[i] == sample_sphere);
        RESULT result = lay_out_soup(cx, &soup, OPTIONS(.texels_per_meter = 64));
        assert_in_range(result.layout.chart_count, 2, most_charts[i]);
        assert_true(result.stats.worst_skew < 2.1 && result.stats.mean_skew < 1.3);
        assert_true(result.stats.least_scale > 64 / 1.6);
        assert_true(result.stats.worst_reach < 4.0 / 64);
        assert_near(result.stats.uv_area / result.stats.area, 64 * 64, 0.05 * 64 * 64);
    }
}

static vec3 on_hills(float u, float v) { return vec3(8 * u, 0.2f * sinf(30 * u) * sinf(23 * v), -8 * v); }

TEST(hills_lie_in_one_chart) {
    Soup soup = {0};
    add_surface(cx, &soup, on_hills, 90, 90, false);
    RESULT result = lay_out_soup(cx, &soup, OPTIONS(.texels_per_meter = 16));
    assert_int_equal(result.layout.chart_count, 1);
    assert_true(result.stats.worst_skew < 1.3);
}

// Triangles on a few points: doubled, wound either way, many to an edge, and some with no area.
static void add_mess(Context *cx, Soup *soup, uint64_t seed, int count) {
    vec3 points[12];
    for (size_t i = 0; i < COUNT_OF(points); i++) points[i] = random_point(&seed) * vec3(2, seed % 2 ? 0 : 0.2f, 2);
    points[0] = (points[1] + points[2]) / 2;
    points[3] = points[4] + vec3(1e-4f, 0, 0);
    for (int i = 0; i < count; i++) {
        vec3 pick = random_point(&seed) * 12;
        add_triangle(cx, soup, points[(int)pick[0]], points[(int)pick[1]], points[(int)pick[2]]);
    }
}

TEST(every_triangle_of_a_mess_survives) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        Soup soup = {0};
        add_mess(cx, &soup, seed * 1001, 200);
        RESULT result = lay_out_soup(cx, &soup, OPTIONS(.texels_per_meter = 1 + (float)seed));
        assert_int_equal(result.stats.triangles, 200);
    }
}

TEST(degenerate_objects_are_named_in_a_few_lines) {
    Soup soup = {0};
    add_triangle(cx, &soup, vec3(0, 0, 0), vec3(1, 0, 0), vec3(2, 0, 0));
    HELD Mesh *mesh = mesh_of(cx, &soup, 1);
    Receiver receivers[20];
    for (int i = 0; i < 20; i++) receivers[i] = scaled(mesh, i ? 1 << i : 0, 1, 1);
    RESULT result = lay_out(cx, receivers, 20, DEFAULTS, NO_LIMIT);
    assert_int_equal(result.stats.triangles, 20);
    assert_contains(fixture->log, "thing: 1 of 1 triangles are degenerate");
    assert_contains(fixture->log, "12 more objects");
    assert_int_equal(warning_count(cx), 9);
}

TEST(nothing_to_lay_out_gives_no_pages) {
    RESULT result = lay_out(cx, NULL, 0, DEFAULTS, NO_LIMIT);
    assert_int_equal(result.layout.pages.count, 0);
}

TEST(detail_finer_than_a_texel_takes_few) {
    Soup soup = {0};
    for (int i = 0; i < 100; i++) add_box(cx, &soup, vec3((float)i, 0, 0), vec3(0.01f, 0.01f, 0.01f));
    add_triangle(cx, &soup, vec3(3, 1, 0), vec3(4, 1, 0), vec3(3, 1, -0.0001f));
    RESULT result = lay_out_soup(cx, &soup, OPTIONS(.texels_per_meter = 16));
    assert_int_equal(result.stats.footprint_texels, 600 + 17);
}

// A strip a metre wide that runs out, round a rim 4 mm thick, and back.
static vec3 on_plate(float u, float v) {
    float turn = PI * clampf(4 * u - 1.5f, 0, 1);
    return vec3(0.002f * sinf(turn) - maxf(fabsf(4 * u - 2) - 0.5f, 0), -0.002f * cosf(turn), v);
}

TEST(the_far_sides_of_thin_things_have_their_own_texels) {
    Parametric *surfaces[] = {on_wire, on_plate};
    for (size_t i = 0; i < COUNT_OF(surfaces); i++) {
        Soup soup = {0};
        add_surface(cx, &soup, surfaces[i], 96, 4, false);
        RESULT result = lay_out_soup(cx, &soup, OPTIONS(.texels_per_meter = 16));
        assert_in_range(result.layout.chart_count, 2, 12);
        assert_true(result.stats.mixed_normal_area < 0.002 * result.stats.area);
    }
}

static vec3 on_bead(float u, float v) { return sample_sphere(u, v) * 0.005f; }

TEST(a_bead_finer_than_a_texel_has_a_few_for_each_way_that_it_faces) {
    Soup soup = {0};
    add_surface(cx, &soup, on_bead, 64, 32, true);
    RESULT result = lay_out_soup(cx, &soup, OPTIONS(.texels_per_meter = 16));
    assert_in_range(result.stats.footprint_texels, 24, 128);
    assert_true(result.stats.mixed_normal_area == 0);
}

TEST(small_charts_fill_the_holes_of_large_ones) {
    Soup soup = {0};
    for (int i = 0; i < 100; i++) {
        int x = i % 10, y = i / 10;
        bool rim = x % 9 == 0 || y % 9 == 0;
        if (rim || i < 60)
            add_grid(cx, &soup, vec3((float)x, (float)y, rim ? 0 : (float)i), vec3(1, 0, 0), vec3(0, 1, 0), 1);
    }
    RESULT result = lay_out_soup(cx, &soup, OPTIONS(.texels_per_meter = 16));
    assert_int_equal(result.stats.page_texels, 164 * 164);
}

TEST(instances_share_a_mesh_where_their_scales_allow) {
    Soup soup = {0};
    add_box(cx, &soup, vec3(0, 0, 0), vec3(1, 1, 2));
    HELD Mesh *mesh = mesh_of(cx, &soup, 1);
    Receiver receivers[300];
    for (size_t i = 0; i < COUNT_OF(receivers); i++) receivers[i] = scaled(mesh, i % 2 ? 1 : -1.02, 1, 1);
    receivers[0] = scaled(mesh, -4, 1, 2);
    RESULT result = lay_out(cx, receivers, COUNT_OF(receivers), OPTIONS(.texels_per_meter = 16), NO_LIMIT);
    assert_ptr_not_equal(result.layout.lightmaps.at[0]->mesh, result.layout.lightmaps.at[1]->mesh);
    assert_ptr_equal(result.layout.lightmaps.at[1]->mesh, result.layout.lightmaps.at[2]->mesh);
    assert_true(result.stats.worst_skew < 1.1 && result.stats.least_scale > 15.5);
    assert_true(result.stats.uv_area > 0.75 * (double)result.stats.page_texels);
    assert_near(result.layout.surface_area, result.stats.area, 0.01 * result.stats.area);
}

TEST(a_primitive_is_split_by_its_sides_only_to_save_many_texels) {
    Soup soups[2] = {0};
    add_box(cx, &soups[0], vec3(0, 0, 0), vec3(1, 1, 1));
    add_floor(cx, &soups[1], 9, 0, 1);
    HELD Mesh *mesh = mesh_of(cx, soups, 2);
    const uint8_t some[12] = {FRONT_BIT, 0, BACK_BIT, BACK_BIT, FRONT_BIT, BACK_BIT}, none[12] = {0};
    Receiver receivers[2] = {scaled(mesh, 1, 1, 1), scaled(mesh, 1, 1, 1)};
    const ReceiverPrimitive seen[] = {{2, some}, {0, NULL}}, hidden[] = {{2, none}, {0, NULL}};
    receivers[0].primitives = seen;
    receivers[1].primitives = hidden;
    for (uint32_t count = 1; count <= 2; count++) {
        RESULT whole = lay_out(cx, receivers, count, OPTIONS(.texels_per_meter = 8), NO_LIMIT);
        assert_int_equal(whole.stats.footprint_texels, 12 * 17 * 17);
        assert_int_equal(whole.stats.pieces, 2 * count);
        RESULT split = lay_out(cx, receivers, count, OPTIONS(.texels_per_meter = 8, .max_texels = 64), NO_LIMIT);
        assert_int_equal(split.stats.footprint_texels, 4 * 17 * 17);
        assert_int_equal(split.stats.pieces, 5 * count);
        assert_near(split.layout.surface_area, 4, 1e-5);
    }
}

TEST(a_primitive_that_fits_a_page_lies_on_one) {
    enum { PRIMITIVES = 30 };
    Soup soups[PRIMITIVES] = {0};
    ReceiverPrimitive fronts[PRIMITIVES];
    uint64_t seed = 9;
    for (int i = 0; i < PRIMITIVES; i++) {
        fronts[i] = FRONTS[0];
        for (int k = 0; k < (i ? 1 + i % 7 : 60); k++) // The first takes two pages.
            add_box(cx, &soups[i], vec3(2 * (float)k, 0, 0), random_point(&seed));
    }
    HELD Mesh *mesh = mesh_of(cx, soups, PRIMITIVES);
    Receiver receivers[2] = {scaled(mesh, 1, 1, 1), scaled(mesh, 1, 1, 1)};
    receivers[0].primitives = receivers[1].primitives = fronts;
    for (uint32_t count = 1; count <= 2; count++) {
        RESULT result = lay_out(cx, receivers, count, OPTIONS(.texels_per_meter = 16, .page_size = 160), NO_LIMIT);
        assert_true(result.layout.pages.count >= 4 * count);
        assert_int_equal(result.stats.pieces, (PRIMITIVES + 1) * count);
        assert_true((double)result.stats.footprint_texels > 0.85 * (double)result.stats.page_texels);
    }
}

TEST(what_is_larger_than_a_page_is_cut) {
    Soup soups[2] = {0};
    add_floor(cx, &soups[0], 30, 0, 1);
    add_grid(cx, &soups[1], vec3(-15, 0, -15), vec3(30, 0, 0), vec3(0, 0.1f, 0), 1);
    HELD Mesh *mesh = mesh_of(cx, soups, 2);
    Receiver receivers[2] = {scaled(mesh, 1, 1, 1), scaled(mesh, 1, 1, 1)};
    for (size_t count = 1; count <= 2; count++) {
        RESULT result = lay_out(cx, receivers, count, OPTIONS(.texels_per_meter = 16, .page_size = 130), NO_LIMIT);
        assert_true(result.layout.pages.count >= 15 * count && result.stats.least_scale > 15.5);
        assert_true(result.stats.uv_area > 0.6 * (double)result.stats.page_texels);
        assert_near(open_edge_meters(cx, result.layout.lightmaps.at[0]->mesh), 120.2, 1e-3);
    }
    assert_int_equal(warning_count(cx), 0);
}

TEST(receivers_that_need_a_page_each_get_one) {
    Soup soup = {0};
    add_floor(cx, &soup, 3.5f, 0, 1);
    HELD Mesh *mesh = mesh_of(cx, &soup, 1);
    Receiver receivers[40];
    for (size_t i = 0; i < COUNT_OF(receivers); i++) receivers[i] = scaled(mesh, 1, 1, 1);
    RESULT dense = lay_out(cx, receivers, 40, OPTIONS(.texels_per_meter = 16, .page_size = 64), NO_LIMIT);
    assert_int_equal(dense.layout.pages.count, 40);
    assert_near(dense.stats.uv_area, 40 * 56 * 56, 0.002 * 40 * 56 * 56);
    RESULT pinned = lay_out(cx, receivers, 40, OPTIONS(.resolution = 64, .page_size = 64), NO_LIMIT);
    assert_int_equal(pinned.layout.pages.count, 40);
    assert_int_equal(pinned.stats.footprint_texels, 40 * 64 * 64);
    assert_int_equal(warning_count(cx), 0);
}

TEST(laying_out_again_adds_nothing) {
    Soup soup = {0};
    add_surface(cx, &soup, sample_sphere, 32, 16, true);
    RESULT first = lay_out_soup(cx, &soup, OPTIONS(.texels_per_meter = 16));
    Receiver receiver = scaled(first.layout.lightmaps.at[0]->mesh, 1, 1, 1);
    RESULT second = lay_out(cx, &receiver, 1, OPTIONS(.texels_per_meter = 16), NO_LIMIT);
    assert_int_equal(second.stats.vertices, first.stats.vertices);
    assert_int_equal(second.stats.pieces, first.stats.pieces);
}

TEST(a_density_past_the_limit_is_cut_before_memory_is_spent) {
    Soup soup = {0};
    add_floor(cx, &soup, 1000, 0, 1);
    HELD Mesh *mesh = mesh_of(cx, &soup, 1);
    Receiver receiver = scaled(mesh, 1, 1, 1);
    SCOPED(layout_free) Layout layout = {0};
    assert_ok(cx, layout_build(cx, &receiver, 1, NULL, OPTIONS(.texels_per_meter = 100), 1000000, &layout));
    assert_true(mem_peak_bytes(cx) < 4 << 20);
    assert_in_range(check_layout(cx, &receiver, 1, &layout).page_texels, 900000, 1000000);
    assert_contains(fixture->log, "thing: the density is cut from 100 to 0.9");
    assert_contains(fixture->log, "limit of 1000000 texels");
}

TEST(what_would_be_cut_into_millions_of_triangles_is_refused) {
    Soup soup = {0};
    add_floor(cx, &soup, 1000, 0, 1);
    HELD Mesh *mesh = mesh_of(cx, &soup, 1);
    Receiver receiver = scaled(mesh, 1, 1, 1);
    SCOPED(layout_free) Layout layout = {0};
    assert_false(
        layout_build(cx, &receiver, 1, NULL, OPTIONS(.texels_per_meter = 1000, .page_size = 64), NO_LIMIT, &layout));
    assert_int_equal(cx->error.status, LX_ERROR_LIMIT);
    assert_contains(cx->error.message, "thing: is too large to unwrap");
}

TEST(more_charts_than_texels_are_refused) {
    Soup soup = {0};
    for (int i = 0; i < 100; i++) add_box(cx, &soup, vec3(2 * (float)i, 0, 0), vec3(1, 1, 1));
    HELD Mesh *mesh = mesh_of(cx, &soup, 1);
    Receiver receiver = scaled(mesh, 1, 1, 1);
    RESULT over = lay_out(cx, &receiver, 1, OPTIONS(.max_texels = 64), NO_LIMIT);
    assert_in_range(over.stats.page_texels, 600, 1000);
    assert_contains(fixture->log, "past max_texels of 64");
    SCOPED(layout_free) Layout layout = {0};
    assert_false(layout_build(cx, &receiver, 1, NULL, DEFAULTS, 64, &layout));
    assert_int_equal(cx->error.status, LX_ERROR_LIMIT);
}

static void add_room(Context *cx, Soup *soup) {
    uint64_t seed = 5;
    add_box(cx, soup, vec3(20, 0, 30), vec3(8, 3, 6));
    for (int i = 0; i < 40; i++) {
        vec3 low = vec3(20, 0, 30) + random_point(&seed) * vec3(7, 2, 5);
        add_box(cx, soup, low, random_point(&seed));
    }
}

TEST(the_automatic_density_fills_the_budget_within_reason) {
    Soup soup = {0};
    add_room(cx, &soup);
    RESULT room = lay_out_soup(cx, &soup, OPTIONS(.max_texels = 200000));
    assert_in_range(room.stats.page_texels, 180000, 200000);
    add_box(cx, &soup, vec3(0, 0, 0), vec3(2, 2, 2));
    RESULT cube = lay_out_soup(cx, &soup, DEFAULTS);
    assert_in_range(cube.stats.page_texels, 100000, 400000);
    add_box(cx, &soup, vec3(0, 0, 0), vec3(0.55f, 0.55f, 0.55f));
    RESULT small = lay_out_soup(cx, &soup, DEFAULTS);
    assert_true(small.layout.texels_per_meter >= 256);
}

// The texels a metre of the ground, which lies at y = -1, about a point of it.
static double ground_density(const Layout *layout, float x, float z) {
    const MeshLayout *lightmap = layout->lightmaps.at[layout->lightmaps.count - 1];
    for (uint32_t i = 0; i < lightmap->mesh->primitive_count; i++) {
        const Geometry *geometry = lightmap->mesh->primitives[i].geometry;
        PageSize page = layout->pages.at[lightmap->primitives[i].sides[SIDE_FRONT].page];
        for (size_t t = 0; t < geometry->triangle_count; t++) {
            vec3 at[3];
            for (int k = 0; k < 3; k++) at[k] = corner_position(geometry, t, k) - vec3(x, -1, z);
            bool inside = at[0][1] == 0;
            for (int k = 0; k < 3; k++) inside &= cross(at[k], at[(k + 1) % 3])[1] >= 0;
            if (!inside) continue;
            const Float2 *uvs = geometry->lightmap_uvs;
            vec2 step = unpack2(uvs[geometry->indices[3 * t + 1]]) - unpack2(uvs[geometry->indices[3 * t]]);
            return hypot((double)step[0] * page.width, (double)step[1] * page.height) / length(at[1] - at[0]);
        }
    }
    fail_msg("there is no ground at (%g, %g)", x, z);
}

TEST(a_ground_plane_has_a_density_falloff_and_costs_a_room_little) {
    const lx_bake_options *options = OPTIONS(.max_texels = 500000);
    Soup soup = {0};
    add_room(cx, &soup);
    HELD Mesh *room = mesh_of(cx, &soup, 1);
    Receiver receivers[2] = {scaled(room, 1, 1, 1)};
    RESULT alone = lay_out(cx, receivers, 1, options, NO_LIMIT);
    for (int variant = 0; variant < 4; variant++) {
        bool joined = variant / 2;
        if (joined) add_room(cx, &soup);
        add_floor(cx, &soup, 1000, -1, variant % 2 ? 50 : 1);
        HELD Mesh *ground = mesh_of(cx, &soup, 1);
        receivers[1] = scaled(ground, 1, 1, 1);
        RESULT result = lay_out(cx, receivers + joined, 2 - joined, options, NO_LIMIT);
        double density = result.layout.texels_per_meter;
        assert_near(density, alone.layout.texels_per_meter, 0.1 * alone.layout.texels_per_meter);
        assert_true(result.stats.page_texels <= options->max_texels);
        assert_true(ground_density(&result.layout, 19.9f, 33.1f) > density / 5);
        assert_true(ground_density(&result.layout, -400.1f, 300.3f) < density / 100);
        assert_near(open_edge_meters(cx, result.layout.lightmaps.at[1 - joined]->mesh), 4000, 0.01);
    }
}

TEST(the_ground_is_fine_round_scattered_things_and_has_few_triangles) {
    for (int count = 12; count <= 1200; count *= 100) {
        Soup soup = {0};
        uint64_t seed = 3;
        add_box(cx, &soup, vec3(400, -0.9f, 400), vec3(0.2f, 0.2f, 0.2f));
        for (int i = 1; i < count; i++)
            add_box(cx, &soup, random_point(&seed) * vec3(800, 0, 800) - vec3(490, 0.9f, 490), vec3(0.2f, 0.2f, 0.2f));
        add_floor(cx, &soup, 1000, -1, 1);
        RESULT result = lay_out_soup(cx, &soup, OPTIONS(.max_texels = 300000, .page_size = 256));
        assert_in_range(result.stats.triangles - 12 * (uint32_t)count, 100, 20000);
        assert_true(result.stats.page_texels <= 300000);
        assert_near(open_edge_meters(cx, result.layout.lightmaps.at[0]->mesh), 4000, 0.1);
        assert_true(ground_density(&result.layout, 399.9f, 400.1f) >
                    4 * ground_density(&result.layout, -400.1f, 480.3f));
    }
}

typedef enum Ground { SHEET, INSTANCED_TILES, SMALL_TILES, SEPARATE_TILES, SLABS, FACETS, GROUNDS } Ground;

static vec3 on_mountains(float u, float v) {
    return vec3(2000 * u - 1000, 30 * sinf(94.25f * u) * sinf(94.25f * v) - 1, 1000 - 2000 * v);
}

// The texels a metre of the first triangle of a receiver.
static double first_density(const Layout *layout, size_t receiver) {
    const MeshLayout *lightmap = layout->lightmaps.at[receiver];
    const Geometry *geometry = lightmap->mesh->primitives[0].geometry;
    AtlasRect rect = lightmap->primitives[0].sides[SIDE_FRONT];
    vec2 step =
        unpack2(geometry->lightmap_uvs[geometry->indices[1]]) - unpack2(geometry->lightmap_uvs[geometry->indices[0]]);
    step *=
        unpack2(rect.scale) * vec2((float)layout->pages.at[rect.page].width, (float)layout->pages.at[rect.page].height);
    return hypotf(step[0], step[1]) / length(corner_position(geometry, 0, 1) - corner_position(geometry, 0, 0));
}

// Returns the texels across a house of 8 units that stands on 2000 units of ground.
static double house_texels(Context *cx, Ground ground, double unit) {
    int across = ground == SMALL_TILES ? 125 : ground == INSTANCED_TILES || ground == SLABS ? 25 : 1;
    float side = 2000 / (float)across;
    Soup soup = {0};
    if (ground == FACETS)
        add_surface(cx, &soup, on_mountains, 60, 60, false);
    else if (ground == SLABS)
        add_box(cx, &soup, vec3(-side / 2, -5, -side / 2), vec3(side, 4, side));
    else if (ground != SEPARATE_TILES)
        add_floor(cx, &soup, side, -1, 1);
    for (int x = -1000; ground == SEPARATE_TILES && x < 1000; x += 25)
        for (int z = -1000; z < 1000; z += 25)
            add_grid(cx, &soup, vec3((float)x, -1, (float)z), vec3(0, 0, 24.9f), vec3(24.9f, 0, 0), 1);
    HELD Mesh *tile = mesh_of(cx, &soup, 1);
    add_box(cx, &soup, vec3(-3, -1, -2), vec3(8, 4, 8));
    HELD Mesh *house = mesh_of(cx, &soup, 1);

    size_t tiles = (size_t)across * (size_t)across;
    OWNED Receiver *receivers = NEW(cx, Receiver, tiles + 1);
    for (size_t i = 0; i < tiles; i++) {
        int column = (int)i % across - across / 2, row = (int)i / across - across / 2;
        receivers[i] = scaled(tile, unit, unit, unit);
        receivers[i].world_from_local.m[0][3] = unit * side * column;
        receivers[i].world_from_local.m[2][3] = unit * side * row;
    }
    receivers[tiles] = scaled(house, unit, unit, unit);
    RESULT result = lay_out(cx, receivers, tiles + 1, OPTIONS(.max_texels = 200000), NO_LIMIT);
    assert_true(result.stats.page_texels <= 200000);
    if (ground == SMALL_TILES)
        assert_true(first_density(&result.layout, tiles / 2) > 8 * first_density(&result.layout, 0));
    return 8 * unit * result.layout.texels_per_meter;
}

TEST(a_house_keeps_its_texels_however_the_ground_is_made) {
    double on_a_sheet = house_texels(cx, SHEET, 1);
    assert_true(on_a_sheet > 190);
    for (Ground ground = SHEET + 1; ground < GROUNDS; ground++)
        assert_near(house_texels(cx, ground, 1), on_a_sheet, 0.15 * on_a_sheet);
    assert_near(house_texels(cx, INSTANCED_TILES, 0.01), on_a_sheet, 0.25 * on_a_sheet);
    assert_near(house_texels(cx, INSTANCED_TILES, 100), on_a_sheet, 0.15 * on_a_sheet);
}

TEST(a_street_of_houses_is_not_taken_for_ground) {
    Soup soup = {0};
    add_box(cx, &soup, vec3(0, 0, 0), vec3(10, 6, 10));
    HELD Mesh *house = mesh_of(cx, &soup, 1);
    Receiver receivers[31];
    for (int i = 0; i < 30; i++) {
        receivers[i] = scaled(house, 1, 1, 1);
        receivers[i].world_from_local.m[0][3] = 10 * i;
    }
    receivers[30] = scaled(house, 0.1, 0.1, 0.1);
    RESULT result = lay_out(cx, receivers, 31, OPTIONS(.max_texels = 200000), NO_LIMIT);
    assert_true(result.stats.least_scale > 0.9 * result.layout.texels_per_meter);
}

TEST(a_resolution_pins_each_receiver_to_a_square) {
    Soup soup = {0};
    add_room(cx, &soup);
    HELD Mesh *room = mesh_of(cx, &soup, 1);
    add_floor(cx, &soup, 1000, 0, 1);
    HELD Mesh *ground = mesh_of(cx, &soup, 1);
    Receiver receivers[] = {scaled(room, 1, 1, 1), scaled(room, 1, 1, 1), scaled(room, 9, 9, 9),
                            scaled(ground, 1, 1, 1)};
    RESULT result = lay_out(cx, receivers, 4, OPTIONS(.resolution = 128), NO_LIMIT);
    assert_int_equal(result.stats.page_texels, 4 * 128 * 128);
    assert_true(result.stats.footprint_texels > 3 * 128 * 128);
    for (size_t i = 0; i < 4; i++) {
        AtlasRect rect = result.layout.lightmaps.at[i]->primitives[0].sides[SIDE_FRONT];
        assert_near(rect.scale.x * (float)result.layout.pages.at[0].width, 128, 1e-3);
        assert_near(rect.scale.y * (float)result.layout.pages.at[0].height, 128, 1e-3);
    }
    assert_int_equal(warning_count(cx), 0);
    RESULT cut = lay_out(cx, receivers, 4, OPTIONS(.resolution = 4096), 20000);
    assert_int_equal(cut.stats.page_texels, 4 * 64 * 64);
    assert_contains(fixture->log, "the resolution is cut from 4096 to 64");
}

TEST(a_receiver_with_more_charts_than_its_square_has_texels_takes_several) {
    Soup soup = {0};
    for (int i = 0; i < 200; i++) add_box(cx, &soup, vec3(0.2f * (float)i, 1, 0), vec3(0.1f, 0.1f, 0.1f));
    add_floor(cx, &soup, 10, 0, 1);
    HELD Mesh *mesh = mesh_of(cx, &soup, 1);
    Receiver receiver = scaled(mesh, 1, 1, 1);
    receiver.name = NULL;
    RESULT result = lay_out(cx, &receiver, 1, OPTIONS(.resolution = 32), NO_LIMIT);
    assert_contains(fixture->log, "mesh: has too many charts for a resolution of 32");
    assert_true(result.stats.page_texels <= 4 * 32 * 32 && result.layout.texels_per_meter > 2);
}

typedef struct Job {
    Receiver receivers[3];
    lx_bake_options options;
} Job;

// Has instances, both sides, curves, a mess and a graded ground.
static Job varied_job(Context *cx, Mesh *meshes[2], int detail) {
    static const uint8_t both[12] = {FRONT_BIT | BACK_BIT};
    static const ReceiverPrimitive primitives[] = {{.density = 1}, {.density = 1, .sides = both}};
    Soup soups[2] = {0};
    add_surface(cx, &soups[0], sample_sphere, 2 * detail, detail, true);
    add_mess(cx, &soups[1], 1, 12);
    meshes[0] = mesh_of(cx, soups, 2);
    add_floor(cx, &soups[0], 40, -1, 1);
    meshes[1] = mesh_of(cx, soups, 1);
    Job job = {{scaled(meshes[0], 1, 1, 1), scaled(meshes[0], 1, 1, 1), scaled(meshes[1], 1, 1, 1)}, *DEFAULTS};
    job.receivers[0].primitives = job.receivers[1].primitives = primitives;
    job.options.max_texels = 100 * (uint64_t)detail * (uint64_t)detail;
    return job;
}

TEST(the_thread_count_changes_nothing) {
    Mesh *meshes[2];
    Job job = varied_job(cx, meshes, 24);
    uint64_t hashes[3];
    for (uint32_t i = 0; i < COUNT_OF(hashes); i++) {
        Context threaded;
        assert_true(context_open(&threaded, &LX_DESC(lx_app_desc, .threads = 1 << i)));
        Result result = lay_out(&threaded, job.receivers, 3, &job.options, NO_LIMIT);
        hashes[i] = hash_layout(&result.layout);
        result_free(&result);
        context_close(&threaded);
        assert_int_equal(hashes[i], hashes[0]);
    }
    for (int i = 0; i < 2; i++) release(meshes[i]);
}

static lx_status attempt_layout(Fixture *fixture, void *user) {
    const Job *job = user;
    SCOPED(layout_free) Layout layout = {0};
    return layout_build(&fixture->cx, job->receivers, 3, NULL, &job->options, NO_LIMIT, &layout)
               ? LX_OK
               : fixture->cx.error.status;
}

TEST(any_allocation_may_fail) {
    Mesh *meshes[2];
    Job job = varied_job(cx, meshes, 3);
    fail_each_allocation(fixture, attempt_layout, &job);
    job.options.resolution = 32;
    fail_each_allocation(fixture, attempt_layout, &job);
    for (int i = 0; i < 2; i++) release(meshes[i]);
}

RUN_TESTS(CASE(a_turned_rectangle_takes_whole_texels_and_no_padding), CASE(creases_and_opposite_faces_are_cut),
          CASE(a_column_unrolls), CASE(curved_surfaces_take_a_few_charts_of_bounded_distortion),
          CASE(hills_lie_in_one_chart), CASE(every_triangle_of_a_mess_survives),
          CASE(degenerate_objects_are_named_in_a_few_lines), CASE(nothing_to_lay_out_gives_no_pages),
          CASE(detail_finer_than_a_texel_takes_few), CASE(the_far_sides_of_thin_things_have_their_own_texels),
          CASE(a_bead_finer_than_a_texel_has_a_few_for_each_way_that_it_faces),
          CASE(receivers_that_need_a_page_each_get_one), CASE(small_charts_fill_the_holes_of_large_ones),
          CASE(instances_share_a_mesh_where_their_scales_allow),
          CASE(a_primitive_is_split_by_its_sides_only_to_save_many_texels),
          CASE(a_primitive_that_fits_a_page_lies_on_one), CASE(a_house_keeps_its_texels_however_the_ground_is_made),
          CASE(a_street_of_houses_is_not_taken_for_ground), CASE(what_is_larger_than_a_page_is_cut),
          CASE(laying_out_again_adds_nothing), CASE(a_density_past_the_limit_is_cut_before_memory_is_spent),
          CASE(what_would_be_cut_into_millions_of_triangles_is_refused), CASE(more_charts_than_texels_are_refused),
          CASE(the_automatic_density_fills_the_budget_within_reason),
          CASE(a_ground_plane_has_a_density_falloff_and_costs_a_room_little),
          CASE(the_ground_is_fine_round_scattered_things_and_has_few_triangles),
          CASE(a_resolution_pins_each_receiver_to_a_square),
          CASE(a_receiver_with_more_charts_than_its_square_has_texels_takes_several),
          CASE(the_thread_count_changes_nothing), CASE(any_allocation_may_fail))
