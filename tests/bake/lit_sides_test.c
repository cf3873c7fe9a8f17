// Which sides of doubleSided surfaces get texels. Each scene is tried at several scales, and with several windings.
#include "support/bake.h"

#include "base/map.h"
#include "shaders/layout/math.h"

typedef struct Builder {
    lx_app *app;
    float unit;
    uint32_t winding; // 0 as given, 1 all turned over, and otherwise at random.
    lx_vec3 corners[600];
    uint32_t count;
} Builder;

static void put_triangle(Builder *builder, vec3 a, vec3 b, vec3 c) {
    bool turned = builder->winding < 2 ? builder->winding : hash_u64(builder->winding + builder->count) % 2;
    vec3 corners[3] = {a, turned ? c : b, turned ? b : c};
    assert_true(builder->count + 3 <= COUNT_OF(builder->corners));
    for (int k = 0; k < 3; k++) builder->corners[builder->count++] = lx_vec3_of(corners[k] * builder->unit);
}

static void put_quad(Builder *builder, vec3 corner, vec3 u, vec3 v) {
    put_triangle(builder, corner, corner + u, corner + u + v);
    put_triangle(builder, corner, corner + u + v, corner + v);
}

enum { LOW_X = 1, LOW_Y = 4, ALL_FACES = 63 }; // Two bits for each axis.

static void put_box(Builder *builder, vec3 low, vec3 size, uint32_t faces) {
    vec3 axes[3] = {vec3(size[0], 0, 0), vec3(0, size[1], 0), vec3(0, 0, size[2])};
    for (int k = 0; k < 3; k++) {
        if (faces >> 2 * k & 1) put_quad(builder, low, axes[(k + 2) % 3], axes[(k + 1) % 3]);
        if (faces >> 2 * k & 2) put_quad(builder, low + axes[k], axes[(k + 1) % 3], axes[(k + 2) % 3]);
    }
}

static void finish(Builder *builder) {
    lx_app *app = builder->app;
    lx_mesh mesh =
        lx_create_mesh(app, &LX_DESC(lx_mesh_desc, .vertex_count = builder->count, .positions = builder->corners));
    add_mesh(app, "thing", mesh, DIFFUSE(app, 0.5f, .double_sided = true));
    builder->count = 0;
}

static void add_ground(Builder *builder) {
    put_quad(builder, vec3(-10, 0, -10), vec3(0, 0, 20), vec3(20, 0, 0));
    finish(builder);
}

// `area` is of all the sides that are to have texels, in square units.
static void check_area(Fixture *fixture, void (*build)(Builder *builder), double area) {
    const float units[] = {1, 0.01f, 100, 1};
    for (uint32_t i = 0; i < COUNT_OF(units); i++) {
        lx_app *app = open_baker(fixture, LX_DEVICE_CPU, 0);
        Builder builder = {.app = app, .unit = units[i], .winding = i};
        build(&builder);
        lx_bake_report report = LX_DESC(lx_bake_report);
        // With so few texels to spare, a primitive that is wound both ways is split, and no side is added to it.
        assert_done(lx_plan_bake(app, QUICK(.texels_per_meter = 8 / units[i], .max_texels = 64), &report));
        assert_near(report.surface_area / (units[i] * units[i]), area, 0.002 * area);
        lx_app_destroy(app);
    }
}

static void build_town(Builder *builder) {
    add_ground(builder);
    put_box(builder, vec3(-8, 0, 0), splat3(2), ALL_FACES);
    put_box(builder, vec3(-7, -0.5f, 1), splat3(2), ALL_FACES); // It crosses the first, and the ground.
    finish(builder);
    put_box(builder, vec3(3, 0, 0), splat3(2), ALL_FACES & ~LOW_Y);
    finish(builder);
}

TEST(solids_and_boxes_that_the_ground_shuts_have_no_inside) { check_area(fixture, build_town, 800 + 2 * 24 + 20); }

// A wall of 4 by 4 at x = 0, with a hole that is a thousandth as wide.
static void put_wall_with_keyhole(Builder *builder) {
    const vec3 ways[] = {vec3(0, 1, 1), vec3(0, 1, -1), vec3(0, -1, -1), vec3(0, -1, 1)}, centre = vec3(0, 2, 2);
    for (int i = 0; i < 4; i++) {
        vec3 from = ways[i], to = ways[(i + 1) % 4];
        put_triangle(builder, centre + from * 2, centre + to * 2, centre + to * 0.002f);
        put_triangle(builder, centre + from * 2, centre + to * 0.002f, centre + from * 0.002f);
    }
}

static void build_room_with_keyhole(Builder *builder) {
    put_wall_with_keyhole(builder);
    put_box(builder, splat3(0), splat3(4), ALL_FACES & ~LOW_X);
    finish(builder);
}

static void build_sheets_with_keyhole(Builder *builder) {
    for (uint32_t face = 2; face < ALL_FACES; face *= 2) {
        put_box(builder, splat3(0), splat3(4), face);
        finish(builder);
    }
    put_wall_with_keyhole(builder);
    finish(builder);
}

TEST(light_finds_a_keyhole) {
    check_area(fixture, build_room_with_keyhole, 2 * 96);
    check_area(fixture, build_sheets_with_keyhole, 2 * 96);
}

// The cup is deep, and no light falls straight into it.
static void build_lamplit_room(Builder *builder) {
    put_box(builder, splat3(0), splat3(4), ALL_FACES);
    finish(builder);
    put_box(builder, vec3(3, 0.5f, 3), vec3(0.5f, 2, 0.5f), ALL_FACES & ~LOW_Y);
    finish(builder);
    add_point_light(builder->app, "light", lx_vec3_of(vec3(1, 3, 1) * builder->unit), 1);
    put_box(builder, vec3(6, 0, 0), splat3(4), ALL_FACES);
    finish(builder);
}

static void build_room_with_panel(Builder *builder) {
    for (int copy = 0; copy < 2; copy++) {
        put_box(builder, splat3(0), splat3(4), ALL_FACES);
        finish(builder);
    }
    lx_app *app = builder->app;
    add_quad(app, "panel", vec3(2, 4, 2) * builder->unit, vec3(0.05f, 0, 0) * builder->unit,
             vec3(0, 0, 0.05f) * builder->unit, EMISSIVE(app, 1, 1, 1));
}

TEST(a_light_in_a_sealed_room_reaches_all_that_is_in_it_and_nothing_else) {
    check_area(fixture, build_lamplit_room, 2 * 96 + 2 * 4.25 + 96);
    check_area(fixture, build_room_with_panel, 4 * 96 + 0.01);
}

// Four thick walls and a roof leave a slit. The floor is a sheet that ends exactly at the walls.
static void build_hut_with_slit(Builder *builder) {
    const vec3 boxes[][2] = {{vec3(-1, -1, -1), vec3(1, 5, 6)},
                             {vec3(4, -1, -1), vec3(1, 5, 6)},
                             {vec3(0, -1, -1), vec3(4, 5, 1)},
                             {vec3(0, -1, 4), vec3(4, 4.999f, 1)},
                             {vec3(-1, 4, -1), vec3(6, 1, 6)}};
    for (size_t i = 0; i < COUNT_OF(boxes); i++) {
        put_box(builder, boxes[i][0], boxes[i][1], ALL_FACES);
        finish(builder);
    }
    put_quad(builder, splat3(0), vec3(0, 0, 4), vec3(4, 0, 0));
    finish(builder);
}

TEST(a_floor_among_lit_walls_is_lit) { check_area(fixture, build_hut_with_slit, 2 * 82 + 2 * 58 + 96 + 2 * 16); }

RUN_TESTS(CASE(solids_and_boxes_that_the_ground_shuts_have_no_inside), CASE(light_finds_a_keyhole),
          CASE(a_light_in_a_sealed_room_reaches_all_that_is_in_it_and_nothing_else),
          CASE(a_floor_among_lit_walls_is_lit))
