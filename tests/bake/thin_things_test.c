// Curved things that are only a few texels across, or less than one.
#include "support/bake.h"

#define TOWARD_SUN normalize(vec3(1, 0.5f, 0.3f))

typedef vec3 Shape(int column, int row, vec3 *normal);
enum { COLUMNS = 32, ROWS = 16 };

static vec3 on_wire(int column, int row, vec3 *normal) {
    float turn = 2 * PI * (float)(column % COLUMNS) / COLUMNS;
    *normal = vec3(cosf(turn), 0, sinf(turn));
    return *normal + vec3(0, 5 * (float)row, 0);
}

static vec3 on_ball(int column, int row, vec3 *normal) {
    float angle = PI * (float)row / ROWS;
    on_wire(column, row, normal);
    return *normal = *normal * (row % ROWS ? sinf(angle) : 0) + DOWN * cosf(angle);
}

// Checks the light of the whole shape, and of its sunniest part, against the cosine law.
static void check_shape(Fixture *fixture, Shape *shape, float radius, bool smooth) {
    static const int QUAD[6][2] = {{0, 0}, {0, 1}, {1, 1}, {0, 0}, {1, 1}, {1, 0}};
    static lx_vec3 corners[6 * COLUMNS * ROWS], normals[COUNT_OF(corners)];
    for (int i = 0; i < (int)COUNT_OF(corners); i++) {
        vec3 normal, point = shape(i / 6 % COLUMNS + QUAD[i % 6][0], i / 6 / COLUMNS + QUAD[i % 6][1], &normal);
        corners[i] = lx_vec3_of(point * radius);
        normals[i] = lx_vec3_of(normal);
    }
    lx_app *app = open_baker(fixture, LX_DEVICE_CPU, 0);
    lx_mesh_desc desc = LX_DESC(lx_mesh_desc, .vertex_count = COUNT_OF(corners), .positions = corners,
                                .normals = smooth ? normals : NULL);
    add_mesh(app, "thing", lx_create_mesh(app, &desc), DIFFUSE(app, 0));
    set_sky(app, vec3(0, 0, 0), TOWARD_SUN, PI);
    BAKE(app, .samples = 0);

    double baked[2] = {0}, expected[2] = {0}; // Of all, and of what faces the sun.
    for (size_t i = 0; i < COUNT_OF(corners); i += 3) {
        vec3 a = vec3_of(corners[i]), b = vec3_of(corners[i + 1]), c = vec3_of(corners[i + 2]);
        vec3 across = cross(b - a, c - a);
        if (length(across) == 0) continue;
        float cosine = dot(normalize(across), TOWARD_SUN), light = baked_at(app, (a + b + c) / 3, normalize(across))[0];
        for (int part = 0; part < (cosine > 0.8f ? 2 : 1); part++) {
            baked[part] += light * length(across);
            expected[part] += maxf(cosine, 0) * length(across);
        }
    }
    assert_near(baked[0] / expected[0], 1, 0.15);
    assert_near(baked[1] / expected[1], 1, 0.25);
    lx_app_destroy(app);
}

TEST(a_wire_keeps_its_light_and_its_sunny_side) {
    const float radii[] = {0.001f, 0.005f, 0.02f, 0.06f};
    for (size_t i = 0; i < 2 * COUNT_OF(radii); i++) check_shape(fixture, on_wire, radii[i / 2], i % 2);
}

TEST(a_small_ball_keeps_its_light_and_its_sunny_side) {
    const float radii[] = {0.005f, 0.02f, 0.05f, 0.12f, 0.3f};
    for (size_t i = 0; i < 2 * COUNT_OF(radii); i++) check_shape(fixture, on_ball, radii[i / 2], i % 2);
}

RUN_TESTS(CASE(a_wire_keeps_its_light_and_its_sunny_side), CASE(a_small_ball_keeps_its_light_and_its_sunny_side))
