#include "support/scene.h"

#include "shaders/layout/math.h"

#include "base/transform.h"

lx_material add_material(lx_app *app, const lx_material_desc *desc) {
    lx_material material = lx_create_material(app, desc);
    assert_done(STATUS_OF(material));
    return material;
}

lx_entity add_child(lx_app *app, lx_entity parent, const char *name) {
    lx_entity entity = lx_spawn(app, name);
    assert_done(lx_set_parent(app, entity, parent));
    return entity;
}

lx_entity add_mesh(lx_app *app, const char *name, lx_mesh mesh, lx_material material) {
    lx_entity entity = lx_spawn(app, name);
    assert_done(lx_set_mesh_renderer(
        app, entity, &LX_DESC(lx_mesh_renderer, .mesh = mesh, .material_count = 1, .materials = &material)));
    return entity;
}

lx_entity add_model(lx_app *app, const char *name, const char *path) {
    lx_model_asset asset = lx_load_model(app, path);
    assert_done(STATUS_OF(asset));
    lx_entity owner = lx_spawn(app, name);
    assert_done(lx_set_model(app, owner, &LX_DESC(lx_model, .asset = asset)));
    return owner;
}

void aim(lx_app *app, lx_entity entity, vec3 position, vec3 target) {
    bool upright = fabsf(normalize(target - position)[1]) > 0.99f;
    assert_done(lx_set_position(app, entity, lx_vec3_of(position)));
    assert_done(lx_look_at(app, entity, lx_vec3_of(target), (lx_vec3){0, !upright, upright}));
}

void make_movable(lx_app *app, lx_entity entity) {
    assert_done(lx_set_bake_settings(app, entity, &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_MOVABLE)));
}

static void put_quad(lx_vec3 *corners, vec3 centre, vec3 u, vec3 v) {
    const vec3 in_order[] = {centre - u - v, centre + u - v, centre + u + v,
                             centre - u - v, centre + u + v, centre - u + v};
    for (int i = 0; i < 6; i++) corners[i] = lx_vec3_of(in_order[i]);
}

static lx_entity add_quads(lx_app *app, const char *name, const lx_vec3 *corners, uint32_t quads,
                           lx_material material) {
    const lx_vec2 whole[] = {{0, 1}, {1, 1}, {1, 0}, {0, 1}, {1, 0}, {0, 0}};
    lx_vec2 uvs[36];
    for (size_t i = 0; i < COUNT_OF(uvs); i++) uvs[i] = whole[i % 6];
    return add_mesh(
        app, name,
        lx_create_mesh(app, &LX_DESC(lx_mesh_desc, .vertex_count = 6 * quads, .positions = corners, .uvs = uvs)),
        material);
}

lx_entity add_quad(lx_app *app, const char *name, vec3 centre, vec3 u, vec3 v, lx_material material) {
    lx_vec3 corners[6];
    put_quad(corners, centre, u, v);
    return add_quads(app, name, corners, 1, material);
}

lx_entity add_floor(lx_app *app, vec3 centre, float half, lx_material material) {
    return add_quad(app, "floor", centre, vec3(half, 0, 0), vec3(0, 0, -half), material);
}

lx_entity add_box(lx_app *app, const char *name, vec3 centre, vec3 half, bool inward, lx_material material) {
    lx_vec3 corners[6][6];
    const vec3 axes[] = {vec3(half[0], 0, 0), vec3(0, half[1], 0), vec3(0, 0, half[2])};
    for (int face = 0; face < 6; face++) {
        float side = face < 3 ? 1 : -1;
        put_quad(corners[face], centre + axes[face % 3] * side, axes[(face + 1) % 3] * (inward ? -side : side),
                 axes[(face + 2) % 3]);
    }
    return add_quads(app, name, (const lx_vec3 *)corners, 6, material);
}

// Releases the mesh, which then goes with the entity.
static lx_entity add_shape(lx_app *app, const char *name, lx_mesh mesh, lx_material material, lx_vec3 position) {
    lx_entity entity = add_mesh(app, name, mesh, material);
    assert_done(lx_release_mesh(app, mesh));
    assert_done(lx_set_position(app, entity, position));
    return entity;
}

static lx_mesh create_square(lx_app *app, float side) {
    return lx_create_ground(app, &LX_DESC(lx_ground_desc, .width = side, .height = side));
}

lx_entity add_plane(lx_app *app, float side, lx_vec3 position, lx_material material) {
    return add_shape(app, "floor", create_square(app, side), material, position);
}

lx_entity add_tile(lx_app *app, const char *name, float side, lx_vec3 position) {
    return add_shape(app, name, create_square(app, side), DIFFUSE(app, 0.5f), position);
}

lx_entity add_room(lx_app *app, const char *name, lx_vec3 position) {
    lx_mesh box = lx_create_box(app, &LX_DESC(lx_box_desc, .size = 2));
    return add_shape(app, name, box, DIFFUSE(app, 0.5f, .double_sided = true), position);
}

lx_entity add_sphere(lx_app *app, lx_vec3 position, float diameter, lx_material material) {
    lx_mesh sphere = lx_create_sphere(app, &LX_DESC(lx_sphere_desc, .diameter = diameter));
    return add_shape(app, "sphere", sphere, material, position);
}

lx_entity add_card(lx_app *app, lx_vec3 position, float width, float height, float degrees, lx_material material) {
    lx_entity card = add_quad(app, "card", vec3(0, 0, 0), vec3(width / 2, 0, 0), vec3(0, height / 2, 0), material);
    float half_angle = radians_from(degrees) / 2;
    assert_done(lx_set_position(app, card, position));
    assert_done(lx_set_rotation(app, card, (lx_quat){0, 0, sinf(half_angle), cosf(half_angle)}));
    return card;
}

lx_entity add_light(lx_app *app, vec3 position, vec3 toward, const lx_light *light) {
    lx_entity entity = lx_spawn(app, "light");
    aim(app, entity, position, position + toward);
    assert_done(lx_set_light(app, entity, light));
    return entity;
}

lx_entity add_point_light(lx_app *app, const char *name, lx_vec3 position, float candela) {
    lx_entity entity = lx_spawn(app, name);
    assert_done(lx_set_position(app, entity, position));
    assert_done(lx_set_light(app, entity, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = candela)));
    return entity;
}

void set_environment(lx_app *app, const lx_environment *environment) {
    lx_entity sky = lx_find_main_environment(app);
    assert_done(lx_set_environment(app, LX_IS_NULL(sky) ? lx_spawn(app, "sky") : sky, environment));
}

void set_sky(lx_app *app, vec3 nits, vec3 toward_sun, float sun_lux) {
    SET_ENVIRONMENT(app, .sky_nits = lx_vec3_of(nits), .toward_sun = lx_vec3_of(toward_sun), .sun_lux = sun_lux);
}

void set_grey_sky(lx_app *app, float nits) { set_sky(app, vec3(nits, nits, nits), UP, 0); }

lx_entity add_orthographic_camera(lx_app *app, vec3 position, vec3 up, float view_height) {
    lx_entity camera = lx_spawn(app, "camera");
    assert_done(lx_set_position(app, camera, lx_vec3_of(position)));
    assert_done(lx_look_at(app, camera, (lx_vec3){0}, lx_vec3_of(up)));
    assert_done(lx_set_camera(
        app, camera,
        &LX_DESC(lx_camera, .projection = LX_PROJECTION_ORTHOGRAPHIC, .orthographic_size = view_height / 2)));
    return camera;
}

lx_entity add_top_camera(lx_app *app) { return add_orthographic_camera(app, vec3(0, 10, 0), vec3(0, 0, -1), 4); }

SunlitFloor add_sunlit_floor(lx_app *app) {
    SunlitFloor scene;
    scene.camera = add_top_camera(app);
    scene.floor = add_plane(app, 8, (lx_vec3){0}, DIFFUSE(app, 0.5f));
    scene.sun = add_light(app, vec3(-1, 1, 0), vec3(1, -1, 0), &LX_DESC(lx_light, .intensity = 2 * (float)M_PI));
    return scene;
}

void add_room_with_skylight(lx_app *app, lx_material floor) {
    lx_material black = DIFFUSE(app, 0);
    add_floor(app, splat3(0), 1.5f, floor);
    float middle = 0.75f + SKYLIGHT / 4, half = 0.75f - SKYLIGHT / 4;
    vec3 outward = vec3(1, 0, 0);
    for (int i = 0; i < 4; i++, outward = cross(outward, UP)) {
        vec3 along = cross(outward, UP);
        add_quad(app, "wall", outward * 1.5f + UP, along * 1.5f, UP, black);
        add_quad(app, "roof", outward * middle + along * half + UP * 2, outward * half, along * middle, black);
    }
}

void add_hall_of_hard_light(lx_app *app) {
    add_room_with_skylight(app, DIFFUSE(app, 0.8f));
    add_quad(app, "mirror", vec3(-1.45f, 1, 0), vec3(0, 0.8f, 0), vec3(0, 0, 1), METAL(app, 1, 0));
    add_point_light(app, "lamp", (lx_vec3){-1, 1.5f, 0}, 0.3f);
    set_sky(app, splat3(1), UP, 300);
}

void add_corner(lx_app *app) {
    const uint8_t tilted[] = {160, 128, 240, 255};
    lx_texture bumps = lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = tilted, .width = 1, .height = 1));
    add_floor(app, vec3(-1, 0, 0), 1, DIFFUSE(app, 0.6f, .normal_texture = bumps));
    add_floor(app, vec3(1, 0, 0), 1, DIFFUSE(app, 0.6f));
    add_quad(app, "wall", vec3(0, 1, -1), vec3(2, 0, 0), vec3(0, 1, 0),
             DIFFUSE(app, 0, .base_color = {0.8f, 0.2f, 0.1f}));
    add_box(app, "block", vec3(0.5f, 0.2f, 0), vec3(0.3f, 0.3f, 0.3f), false, DIFFUSE(app, 0.5f, .double_sided = true));
    add_quad(app, "panel", vec3(-1, 1, 0), vec3(0.2f, 0, 0), vec3(0, 0, 0.2f), EMISSIVE(app, 5, 5, 5));
    add_light(app, vec3(1, 1.5f, 0.5f), DOWN,
              &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = 2, .radius = 0.1f));
    set_sky(app, vec3(0.3f, 0.4f, 0.5f), vec3(1, 2, 1), 2);
}
