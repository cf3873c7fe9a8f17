#include "demo/builder.h"

#include <stdlib.h>

void check(Builder *builder, lx_status status) {
    if (status != LX_OK && builder->error.status == LX_OK) builder->error = *lx_last_error(builder->app);
}

static bool allocated(Builder *builder, bool succeeded) {
    if (!succeeded && builder->error.status == LX_OK)
        builder->error = (lx_error){LX_ERROR_OUT_OF_MEMORY, "out of memory"};
    return succeeded;
}

void begin_object(Builder *builder, const char *name, vec3 position, float degrees) {
    builder->object = (lx_entity){0};
    builder->object_name = name;
    builder->object = add_empty(builder, position);
    turn(builder, builder->object, V(0, 1, 0), degrees);
}

lx_entity add_empty(Builder *builder, vec3 position) {
    lx_entity entity = CHECKED(builder, lx_spawn(builder->app, builder->object_name));
    check(builder, lx_set_parent(builder->app, entity, builder->object));
    check(builder, lx_set_position(builder->app, entity, to_public(position)));
    return entity;
}

lx_entity add_mesh(Builder *builder, lx_mesh mesh, lx_material material, vec3 position) {
    lx_entity entity = add_empty(builder, position);
    check(builder,
          lx_set_mesh_renderer(builder->app, entity,
                               &LX_DESC(lx_mesh_renderer, .mesh = mesh, .material_count = 1, .materials = &material)));
    return entity;
}

lx_entity add_box(Builder *builder, lx_material material, vec3 min, vec3 max, float edge_radius) {
    vec3 size = max - min;
    lx_box_desc box =
        LX_DESC(lx_box_desc, .width = size[0], .height = size[1], .depth = size[2], .edge_radius = edge_radius);
    return add_mesh(builder, CHECKED(builder, lx_create_box(builder->app, &box)), material, mix(min, max, 0.5f));
}

lx_entity add_rod(Builder *builder, lx_material material, vec3 from, vec3 to, float diameter_from, float diameter_to) {
    vec3 span = to - from, up = {0, 1, 0};
    lx_cylinder_desc rod = LX_DESC(lx_cylinder_desc, .height = length(span), .diameter_bottom = diameter_from,
                                   .diameter_top = diameter_to, .tessellation = diameter_from > 0.1f ? 64 : 12);
    lx_entity entity =
        add_mesh(builder, CHECKED(builder, lx_create_cylinder(builder->app, &rod)), material, mix(from, to, 0.5f));
    turn(builder, entity, cross(up, span), atan2f(length(cross(up, span)), span[1]) / RADIANS_PER_DEGREE);
    return entity;
}

lx_entity add_panel(Builder *builder, lx_material material, vec3 top_left, vec3 right, vec3 down) {
    const lx_vec3 positions[] = {{0}, to_public(right), to_public(down), to_public(right + down)};
    const lx_vec2 uvs[] = {{0, 0}, {1, 0}, {0, 1}, {1, 1}};
    const uint32_t indices[] = {0, 2, 1, 1, 2, 3};
    lx_mesh_desc panel = LX_DESC(lx_mesh_desc, .vertex_count = 4, .positions = positions, .uvs = uvs,
                                 .indices = indices, .index_count = 6);
    return add_mesh(builder, CHECKED(builder, lx_create_mesh(builder->app, &panel)), material, top_left);
}

void turn(Builder *builder, lx_entity entity, vec3 axis, float degrees) {
    lx_quat a = lx_quat_from_axis(to_public(axis), degrees), b = {0, 0, 0, 1};
    check(builder, lx_get_rotation(builder->app, entity, &b));
    vec3 a_axis = {a.x, a.y, a.z}, b_axis = {b.x, b.y, b.z};
    vec3 both = b_axis * a.w + a_axis * b.w + cross(a_axis, b_axis);
    check(builder,
          lx_set_rotation(builder->app, entity, (lx_quat){both[0], both[1], both[2], a.w * b.w - dot(a_axis, b_axis)}));
}

// Taken a little way inside the edges, where a pole or a tip has no normal.
static vec3 surface_normal(Surface surface, float u, float v) {
    const float step = 1e-3f;
    u = fminf(fmaxf(u, 2 * step), 1 - 2 * step);
    v = fminf(fmaxf(v, 2 * step), 1 - 2 * step);
    vec3 right = surface(u + step, v) - surface(u - step, v);
    vec3 down = surface(u, v + step) - surface(u, v - step);
    return cross(normalize(down), normalize(right));
}

static bool has_area(const lx_vec3 *positions, const uint32_t corners[3]) {
    vec3 first = from_public(positions[corners[0]]);
    return length(cross(from_public(positions[corners[1]]) - first, from_public(positions[corners[2]]) - first)) >
           1e-8f;
}

lx_mesh create_surface(Builder *builder, Surface surface, uint32_t columns, uint32_t rows) {
    uint32_t stride = columns + 1, count = stride * (rows + 1), index_count = 0;
    lx_vec3 *positions = calloc(count, sizeof *positions), *normals = calloc(count, sizeof *normals);
    lx_vec2 *uvs = calloc(count, sizeof *uvs);
    uint32_t *indices = calloc(count, 6 * sizeof *indices);
    lx_mesh mesh = {0};
    if (allocated(builder, positions && normals && uvs && indices)) {
        for (uint32_t row = 0, at = 0; row <= rows; row++)
            for (uint32_t column = 0; column <= columns; column++, at++) {
                float u = (float)column / (float)columns, v = (float)row / (float)rows;
                positions[at] = to_public(surface(u, v));
                normals[at] = to_public(surface_normal(surface, u, v));
                uvs[at] = (lx_vec2){u, v};
                if (!row || !column) continue;
                const uint32_t triangles[2][3] = {{at - stride - 1, at - 1, at - stride}, {at - stride, at - 1, at}};
                for (int i = 0; i < 6; i++)
                    if (has_area(positions, triangles[i / 3])) indices[index_count++] = triangles[i / 3][i % 3];
            }
        mesh = CHECKED(builder,
                       lx_create_mesh(builder->app, &LX_DESC(lx_mesh_desc, .vertex_count = count,
                                                             .positions = positions, .normals = normals, .uvs = uvs,
                                                             .indices = indices, .index_count = index_count)));
    }
    free(positions);
    free(normals);
    free(uvs);
    free(indices);
    return mesh;
}

static uint8_t srgb_byte(float linear) {
    linear = fminf(fmaxf(linear, 0), 1);
    return (uint8_t)lrintf(255 * (linear < 0.0031308f ? 12.92f * linear : 1.055f * powf(linear, 1 / 2.4f) - 0.055f));
}

lx_texture create_pattern(Builder *builder, const char *name, Pattern pattern, uint32_t side) {
    struct {
        uint8_t r, g, b, a;
    } *pixels = calloc((size_t)side * side, sizeof *pixels);
    if (!allocated(builder, pixels)) return (lx_texture){0};
    for (uint32_t row = 0; row < side; row++)
        for (uint32_t column = 0; column < side; column++) {
            vec3 color = pattern(((float)column + 0.5f) / (float)side, ((float)row + 0.5f) / (float)side);
            pixels[row * side + column] =
                (__typeof__(*pixels)){srgb_byte(color[0]), srgb_byte(color[1]), srgb_byte(color[2]), 255};
        }
    lx_texture texture =
        CHECKED(builder, lx_create_texture(builder->app,
                                           &LX_DESC(lx_texture_desc, .name = name, .pixels = pixels, .width = side,
                                                    .height = side, .wrap_u = LX_WRAP_CLAMP, .wrap_v = LX_WRAP_CLAMP)));
    free(pixels);
    return texture;
}
