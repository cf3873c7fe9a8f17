// Implements include/luxel/shapes.h. Every shape is one or more grids of vertices: flat, or a profile revolved about Y.
#include "api/app.h"

#define MAX_STEPS 1024
#define EDGE_STEPS 3 // Over the half of a rounded edge that belongs to one face.

typedef struct Vertex {
    vec3 position, normal;
    vec2 uv;
} Vertex;

typedef struct Builder {
    lx_app *app;
    ARRAY(Vertex) vertices;
    Indices indices;
    bool failed; // Additions after a failure do nothing, so only the last step checks.
} Builder;

static void add_vertex(Builder *builder, Vertex vertex) {
    builder->failed = builder->failed || !array_push(&builder->app->cx, &builder->vertices, vertex);
}

// Skips the degenerate triangles at a pole or a cone's tip.
static void add_triangle(Builder *builder, size_t a, size_t b, size_t c) {
    const size_t corners[] = {a, b, c};
    for (int i = 0; i < 3 && !builder->failed; i++) {
        vec3 edge = builder->vertices.at[corners[i]].position - builder->vertices.at[corners[(i + 1) % 3]].position;
        if (edge[0] == 0 && edge[1] == 0 && edge[2] == 0) return;
    }
    for (int i = 0; i < 3; i++)
        builder->failed = builder->failed || !array_push(&builder->app->cx, &builder->indices, (uint32_t)corners[i]);
}

// Joins the latest vertices, which run left to right and then down, as seen from the front.
static void join_grid(Builder *builder, size_t columns, size_t rows) {
    size_t first = builder->vertices.count - columns * rows;
    for (size_t row = 0; row + 1 < rows; row++)
        for (size_t column = 0; column + 1 < columns; column++) {
            size_t at = first + row * columns + column;
            add_triangle(builder, at, at + columns, at + 1);
            add_triangle(builder, at + 1, at + columns, at + columns + 1);
        }
}

static Geometry *geometry_from(const Builder *builder) {
    Context *cx = &builder->app->cx;
    size_t count = builder->vertices.count;
    if (builder->failed) return NULL;
    if (!builder->indices.count) {
        error_set(cx, LX_ERROR_INVALID_ARGUMENT, "the shape is too small to have a surface");
        return NULL;
    }
    HELD Geometry *geometry = geometry_create(cx, (uint32_t)count, (uint32_t)(builder->indices.count / 3));
    if (!geometry) return NULL;
    geometry->normals = NEW(cx, Float3, count);
    geometry->uvs[0] = NEW(cx, Float2, count);
    if (!geometry->normals || !geometry->uvs[0]) return NULL;
    memcpy(geometry->indices, builder->indices.at, builder->indices.count * sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        geometry->positions[i] = pack3(builder->vertices.at[i].position);
        geometry->normals[i] = pack3(builder->vertices.at[i].normal);
        geometry->uvs[0][i] = pack2(builder->vertices.at[i].uv);
    }
    geometry_measure(geometry);
    return TAKE(geometry);
}

static lx_mesh build_mesh(Builder *builder, const char *name) {
    HELD Geometry *geometry = geometry_from(builder);
    array_free(&builder->vertices);
    array_free(&builder->indices);
    return publish_geometry(builder->app, name, geometry);
}

static void add_flat_grid(Builder *builder, vec3 right, vec3 down, vec2 size, uint32_t steps, vec2 uv_scale) {
    for (uint32_t row = 0; row <= steps; row++)
        for (uint32_t column = 0; column <= steps; column++) {
            vec2 uv = vec2((float)column, (float)row) / (float)steps, offset = (uv - 0.5f) * size;
            add_vertex(builder, (Vertex){right * offset[0] + down * offset[1], cross(down, right), uv * uv_scale});
        }
    join_grid(builder, steps + 1, steps + 1);
}

// Where a face's grid lines cross one axis: how far along the flat core, and the tangent of the angle round the edge.
static vec2 box_line(uint32_t line, uint32_t lines) {
    uint32_t half = lines / 2, from_end = line < half ? line : lines - 1 - line;
    float slope = from_end == half - 1 ? 0 : from_end == 0 ? 1 : tanf(PI / 4 * (1 - (float)from_end / EDGE_STEPS));
    return vec2(1, slope) * (line < half ? -1.0f : 1.0f);
}

static void add_box_face(Builder *builder, vec3 right, vec3 down, vec3 half_size, float radius) {
    vec3 out = cross(down, right), core = half_size - radius;
    uint32_t lines = radius > 0 ? 2 * (EDGE_STEPS + 1) : 2;
    for (uint32_t row = 0; row < lines; row++)
        for (uint32_t column = 0; column < lines; column++) {
            vec2 x = box_line(column, lines), y = box_line(row, lines);
            vec3 on_core = (out + right * x[0] + down * y[0]) * core, slant = out + right * x[1] + down * y[1];
            vec3 on_unit_cube = (on_core + slant * radius) / (half_size + vec4(0, 0, 0, 1)), normal = normalize(slant);
            vec2 uv = vec2(dot(on_unit_cube, right), dot(on_unit_cube, down)) * 0.5f + 0.5f;
            add_vertex(builder, (Vertex){on_core + normal * radius, normal, uv});
        }
    join_grid(builder, lines, lines);
}

// The sine and cosine of a fraction of a turn, exact at each quarter so that seams and poles close.
static vec2 turn(uint32_t step, uint32_t steps) {
    double angle = 2 * M_PI * (step % steps) / steps, sine = sin(angle), cosine = cos(angle);
    return vec2(fabs(sine) < 1e-9 ? 0 : (float)sine, fabs(cosine) < 1e-9 ? 0 : (float)cosine);
}

// One row of a surface of revolution. `point` and `normal` are (out from the axis, up).
static void add_ring(Builder *builder, vec2 point, vec2 normal, float v, uint32_t steps) {
    for (uint32_t step = 0; step <= steps; step++) {
        vec2 way = turn(step, steps);
        add_vertex(builder, (Vertex){vec3(way[0] * point[0], point[1], way[1] * point[0]),
                                     vec3(way[0] * normal[0], normal[1], way[1] * normal[0]),
                                     vec2((float)step / (float)steps, v)});
    }
}

// `side` is 1 for the top and -1 for the bottom. A texture lies flat across it.
static void add_cap(Builder *builder, float radius, float half_height, float side, uint32_t steps) {
    if (radius == 0) return;
    size_t first = builder->vertices.count;
    add_ring(builder, vec2(side > 0 ? 0 : radius, side * half_height), vec2(0, side), 0, steps);
    add_ring(builder, vec2(side > 0 ? radius : 0, side * half_height), vec2(0, side), 0, steps);
    for (size_t i = first; i < builder->vertices.count; i++) {
        Vertex *vertex = &builder->vertices.at[i];
        vertex->uv = vec2(vertex->position[0], side * vertex->position[2]) / (2 * radius) + 0.5f;
    }
    join_grid(builder, steps + 1, 2);
}

static bool check_side(Context *cx, const char *name, float *side, float fallback) {
    if (*side == 0) *side = fallback;
    return check_positive(cx, name, *side);
}

#define CHECK_SIDE(cx, field, fallback) check_side(cx, #field, &(field), fallback)

lx_mesh lx_create_box(lx_app *app, const lx_box_desc *given) {
    lx_box_desc box;
    Context *cx = app ? &app->cx : NULL;
    if (!app || !READ_DESCRIPTOR(cx, lx_box_desc, given, &box) || !CHECK_POSITIVE(cx, box.size) ||
        !CHECK_SIDE(cx, box.width, box.size) || !CHECK_SIDE(cx, box.height, box.size) ||
        !CHECK_SIDE(cx, box.depth, box.size) ||
        !CHECK_RANGE(cx, box.edge_radius, 0, minf(box.width, minf(box.height, box.depth)) / 2))
        return (lx_mesh){0};
    const vec3 x = vec3(1, 0, 0), y = vec3(0, 1, 0), z = vec3(0, 0, 1);
    const vec3 rights[] = {-z, z, x, x, x, -x}, downs[] = {-y, -y, z, -z, -y, -y};
    Builder builder = {.app = app};
    for (int face = 0; face < 6; face++)
        add_box_face(&builder, rights[face], downs[face], vec3(box.width, box.height, box.depth) / 2, box.edge_radius);
    return build_mesh(&builder, "box");
}

lx_mesh lx_create_sphere(lx_app *app, const lx_sphere_desc *given) {
    lx_sphere_desc sphere;
    Context *cx = app ? &app->cx : NULL;
    if (!app || !READ_DESCRIPTOR(cx, lx_sphere_desc, given, &sphere) || !CHECK_POSITIVE(cx, sphere.diameter) ||
        !CHECK_RANGE(cx, sphere.segments, 2, MAX_STEPS))
        return (lx_mesh){0};
    Builder builder = {.app = app};
    uint32_t steps = 2 * sphere.segments;
    for (uint32_t row = 0; row <= sphere.segments; row++) {
        vec2 normal = turn(row, steps);
        add_ring(&builder, normal * (sphere.diameter / 2), normal, (float)row / (float)sphere.segments, steps);
    }
    join_grid(&builder, steps + 1, sphere.segments + 1);
    return build_mesh(&builder, "sphere");
}

lx_mesh lx_create_plane(lx_app *app, const lx_plane_desc *given) {
    lx_plane_desc plane;
    Context *cx = app ? &app->cx : NULL;
    if (!app || !READ_DESCRIPTOR(cx, lx_plane_desc, given, &plane) || !CHECK_POSITIVE(cx, plane.size) ||
        !CHECK_SIDE(cx, plane.width, plane.size) || !CHECK_SIDE(cx, plane.height, plane.size))
        return (lx_mesh){0};
    Builder builder = {.app = app};
    add_flat_grid(&builder, vec3(-1, 0, 0), vec3(0, -1, 0), vec2(plane.width, plane.height), 1, vec2(1, 1));
    return build_mesh(&builder, "plane");
}

lx_mesh lx_create_ground(lx_app *app, const lx_ground_desc *given) {
    lx_ground_desc ground;
    Context *cx = app ? &app->cx : NULL;
    if (!app || !READ_DESCRIPTOR(cx, lx_ground_desc, given, &ground) || !CHECK_POSITIVE(cx, ground.width) ||
        !CHECK_POSITIVE(cx, ground.height) || !CHECK_RANGE(cx, ground.subdivisions, 1, MAX_STEPS) ||
        !CHECK_RANGE(cx, ground.uv_scale.x, -LARGEST, LARGEST) ||
        !CHECK_RANGE(cx, ground.uv_scale.y, -LARGEST, LARGEST))
        return (lx_mesh){0};
    Builder builder = {.app = app};
    add_flat_grid(&builder, vec3(1, 0, 0), vec3(0, 0, 1), vec2(ground.width, ground.height), ground.subdivisions,
                  vec2(ground.uv_scale.x, ground.uv_scale.y));
    return build_mesh(&builder, "ground");
}

lx_mesh lx_create_cylinder(lx_app *app, const lx_cylinder_desc *given) {
    lx_cylinder_desc cylinder;
    Context *cx = app ? &app->cx : NULL;
    if (!app || !READ_DESCRIPTOR(cx, lx_cylinder_desc, given, &cylinder) || !CHECK_POSITIVE(cx, cylinder.height) ||
        !CHECK_POSITIVE(cx, cylinder.diameter) || !CHECK_RANGE(cx, cylinder.diameter_top, -LARGEST, LARGEST) ||
        !CHECK_RANGE(cx, cylinder.diameter_bottom, -LARGEST, LARGEST) ||
        (cylinder.diameter_top == 0 && cylinder.diameter_bottom == 0 &&
         !CHECK_POSITIVE(cx, cylinder.diameter_bottom)) ||
        !CHECK_RANGE(cx, cylinder.tessellation, 3, MAX_STEPS))
        return (lx_mesh){0};
    float top = (cylinder.diameter_top < 0 ? cylinder.diameter : cylinder.diameter_top) / 2;
    float bottom = (cylinder.diameter_bottom < 0 ? cylinder.diameter : cylinder.diameter_bottom) / 2;
    float half_height = cylinder.height / 2;
    vec2 normal = vec2(cylinder.height, bottom - top) / hypotf(cylinder.height, bottom - top);
    Builder builder = {.app = app};
    add_ring(&builder, vec2(top, half_height), normal, 0, cylinder.tessellation);
    add_ring(&builder, vec2(bottom, -half_height), normal, 1, cylinder.tessellation);
    join_grid(&builder, cylinder.tessellation + 1, 2);
    add_cap(&builder, top, half_height, 1, cylinder.tessellation);
    add_cap(&builder, bottom, half_height, -1, cylinder.tessellation);
    return build_mesh(&builder, "cylinder");
}

lx_mesh lx_create_capsule(lx_app *app, const lx_capsule_desc *given) {
    lx_capsule_desc capsule;
    Context *cx = app ? &app->cx : NULL;
    if (!app || !READ_DESCRIPTOR(cx, lx_capsule_desc, given, &capsule) || !CHECK_POSITIVE(cx, capsule.radius) ||
        !CHECK_RANGE(cx, capsule.height, 2 * capsule.radius, LARGEST) ||
        !CHECK_RANGE(cx, capsule.tessellation, 3, MAX_STEPS))
        return (lx_mesh){0};
    uint32_t cap_steps = (capsule.tessellation + 3) / 4, rows = 2 * (cap_steps + 1);
    Builder builder = {.app = app};
    for (uint32_t row = 0; row < rows; row++) {
        bool lower = row > cap_steps;
        vec2 normal = turn(row - lower, 4 * cap_steps), point = normal * capsule.radius;
        point[1] += (capsule.height / 2 - capsule.radius) * (lower ? -1.0f : 1.0f);
        add_ring(&builder, point, normal, 0.5f - point[1] / capsule.height, capsule.tessellation);
    }
    join_grid(&builder, capsule.tessellation + 1, rows);
    return build_mesh(&builder, "capsule");
}

lx_mesh lx_create_torus(lx_app *app, const lx_torus_desc *given) {
    lx_torus_desc torus;
    Context *cx = app ? &app->cx : NULL;
    if (!app || !READ_DESCRIPTOR(cx, lx_torus_desc, given, &torus) || !CHECK_POSITIVE(cx, torus.diameter) ||
        !CHECK_POSITIVE(cx, torus.thickness) || !CHECK_RANGE(cx, torus.thickness, 0, torus.diameter) ||
        !CHECK_RANGE(cx, torus.tessellation, 3, MAX_STEPS))
        return (lx_mesh){0};
    Builder builder = {.app = app};
    for (uint32_t row = 0; row <= torus.tessellation; row++) {
        vec2 normal = turn(row, torus.tessellation);
        add_ring(&builder, (vec2(torus.diameter, 0) + normal * torus.thickness) / 2, normal,
                 (float)row / (float)torus.tessellation, torus.tessellation);
    }
    join_grid(&builder, torus.tessellation + 1, torus.tessellation + 1);
    return build_mesh(&builder, "torus");
}
