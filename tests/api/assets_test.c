#include "support/files.h"
#include "support/scene.h"

#include "api/app.h"

static const lx_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
static const uint8_t white[4] = {255, 255, 255, 255};

#define assert_bad(create, type, words, ...) \
    assert_refused(STATUS_OF(create(app, &LX_DESC(type, __VA_ARGS__))), LX_ERROR_INVALID_ARGUMENT, words)
#define assert_bad_mesh(words, ...) \
    assert_bad(lx_create_mesh, lx_mesh_desc, words, .vertex_count = 3, .positions = corners, __VA_ARGS__)

APP_TEST(a_bad_mesh_is_refused_at_its_place) {
    assert_bad_mesh("desc.positions is null", .positions = NULL);
    assert_bad_mesh("desc.vertex_count is 2", .vertex_count = 2);
    assert_bad_mesh("desc.indices is null", .index_count = 3);
    assert_bad_mesh("desc.indices[2] is 3", .indices = (uint32_t[]){0, 1, 3}, .index_count = 3);
    assert_bad_mesh("desc.uvs[1]", .uvs = (lx_vec2[]){{0, 0}, {0, NAN}, {0, 0}});
    lx_mesh_desc vast = LX_DESC(lx_mesh_desc, .vertex_count = 3u << 29, .positions = corners);
    assert_refused(STATUS_OF(lx_create_mesh(app, &vast)), LX_ERROR_LIMIT, "desc.vertex_count");
}

APP_TEST(a_bad_texture_material_or_shape_is_refused) {
    const float glare[4] = {INFINITY, 0, 0, 1}, grey[4] = {0.5f, 0.5f, 0.5f, 1};
    assert_bad(lx_create_texture, lx_texture_desc, "desc.width", .pixels = white, .height = 1);
    assert_bad(lx_create_texture, lx_texture_desc, "desc.pixels[0]", .format = LX_PIXELS_RGBA32F, .pixels = glare,
               .width = 1, .height = 1);
    lx_texture floats = lx_create_texture(
        app, &LX_DESC(lx_texture_desc, .format = LX_PIXELS_RGBA32F, .pixels = grey, .width = 1, .height = 1));
    assert_bad(lx_create_material, lx_material_desc, "desc.normal_texture has float pixels", .normal_texture = floats);
    assert_bad(lx_create_material, lx_material_desc, "desc.roughness", .roughness = 1.5f);
    assert_bad(lx_create_box, lx_box_desc, "box.edge_radius", .edge_radius = 0.6f);
    assert_bad(lx_create_sphere, lx_sphere_desc, "sphere.segments", .segments = 1);
    assert_bad(lx_create_capsule, lx_capsule_desc, "capsule.height", .height = 0.4f);
    assert_bad(lx_create_cylinder, lx_cylinder_desc, "cylinder.diameter_bottom", .diameter_top = 0,
               .diameter_bottom = 0);
    assert_refused(STATUS_OF(lx_load_texture(app, write_quoted(fixture, "notes.png", "no picture at all"))),
                   LX_ERROR_BAD_FILE, "notes.png");
}

APP_TEST(a_released_asset_lives_while_it_is_used) {
    lx_texture texture = lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = white, .width = 1, .height = 1));
    lx_material material =
        lx_create_material(app, &LX_DESC(lx_material_desc, .name = "tile", .base_color_texture = texture));
    lx_mesh mesh = lx_create_mesh(app, &LX_DESC(lx_mesh_desc, .vertex_count = 3, .positions = corners));
    lx_entity entity = add_mesh(app, "tile", mesh, material);
    assert_done(lx_release_texture(app, texture));
    assert_done(lx_release_material(app, material));
    assert_done(lx_release_mesh(app, mesh));
    assert_refused(lx_release_mesh(app, mesh), LX_ERROR_STALE_ID, "mesh");
    assert_int_equal(world_info(app).texture_bytes, 4);

    lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
    lx_material_desc desc = LX_DESC(lx_material_desc);
    assert_done(lx_get_mesh_renderer(app, entity, &renderer));
    assert_done(lx_get_material(app, renderer.materials[0], &desc));
    assert_string_equal(desc.name, "tile");
    assert_false(LX_IS_NULL(desc.base_color_texture));
}

APP_TEST(a_mesh_and_a_texture_are_read_back) {
    const lx_vec2 uvs[] = {{0, 0}, {1, 0}, {0, 0.5f}};
    lx_mesh mesh = lx_create_mesh(
        app, &LX_DESC(lx_mesh_desc, .name = "shard", .vertex_count = 3, .positions = corners, .lightmap_uvs = uvs));
    lx_mesh_desc shape = LX_DESC(lx_mesh_desc);
    assert_done(lx_get_mesh(app, mesh, 0, &shape));
    assert_string_equal(shape.name, "shard");
    assert_true(shape.vertex_count == 3 && shape.index_count == 3 && shape.indices[2] == 2);
    assert_true(!shape.normals && !shape.uvs && !shape.colors);
    assert_memory_equal(shape.positions, corners, sizeof corners);
    assert_memory_equal(shape.lightmap_uvs, uvs, sizeof uvs);
    assert_refused(lx_get_mesh(app, mesh, 1, &shape), LX_ERROR_NOT_FOUND, "no primitive 1");

    lx_texture texture = lx_create_texture(
        app, &LX_DESC(lx_texture_desc, .pixels = "RGBAWXYZ", .width = 1, .height = 2, .wrap_v = LX_WRAP_MIRROR));
    lx_texture_desc image = LX_DESC(lx_texture_desc);
    assert_done(lx_get_texture(app, texture, &image));
    assert_true(image.width == 1 && image.height == 2 && image.format == LX_PIXELS_RGBA8);
    assert_true(image.wrap_u == LX_WRAP_REPEAT && image.wrap_v == LX_WRAP_MIRROR);
    assert_memory_equal(image.pixels, "RGBAWXYZ", 8);
}

APP_TEST(one_kind_of_id_does_not_pass_for_another) {
    lx_mesh mesh = lx_create_box(app, NULL);
    assert_int_equal(lx_create_material(app, NULL).index, mesh.index);
    assert_refused(lx_release_material(app, (lx_material){mesh.index, mesh.generation}), LX_ERROR_STALE_ID, "material");
}

APP_TEST(a_material_changes_for_its_users_or_not_at_all) {
    lx_material material = lx_create_material(app, &LX_DESC(lx_material_desc, .name = "bulb"));
    add_mesh(app, NULL, lx_create_box(app, NULL), material);
    assert_done(lx_set_material(app, material, &LX_DESC(lx_material_desc, .emission_nits = {1, 2, 3})));
    assert_int_equal(world_info(app).emissive_triangles, 12);
    assert_refused(
        lx_set_material(app, material, &LX_DESC(lx_material_desc, .name = "other", .emission_texture = {5, 5})),
        LX_ERROR_STALE_ID, "desc.emission_texture");
    lx_material_desc desc = LX_DESC(lx_material_desc);
    assert_done(lx_get_material(app, material, &desc));
    assert_string_equal(desc.name, "bulb");
    assert_vec3(desc.emission_nits, 1, 2, 3);
}

// A shape is closed and wound outward if the volume that it sweeps out is its own, from whichever point.
static void check_shape(lx_app *app, lx_mesh mesh, double area, double volume, double tolerance) {
    const RegistryEntry *entry = FIND(app, meshes, mesh);
    if (!entry) fail_msg("%s", lx_last_error(app)->message);
    const Geometry *geometry = ((const Mesh *)entry->asset)->primitives[0].geometry;
    double area_sum = 0, volume_sum = 0;
    for (size_t i = 0; i < geometry->triangle_count; i++) {
        vec3 first = corner_position(geometry, i, 0);
        vec3 normal = cross(corner_position(geometry, i, 1) - first, corner_position(geometry, i, 2) - first);
        for (size_t corner = 3 * i; corner < 3 * i + 3; corner++)
            assert_true(dot(normalize(normal), unpack3(geometry->normals[geometry->indices[corner]])) > 0.9f);
        area_sum += length(normal) / 2;
        volume_sum += dot(first - vec3(1, 2, 3), normal) / 6;
    }
    assert_near(area_sum, area, tolerance * area);
    assert_near(volume_sum, volume, tolerance * fabs(volume));
}

APP_TEST(shapes_have_their_area_volume_and_side) {
    const double pi = M_PI;
    check_shape(app, lx_create_box(app, &LX_DESC(lx_box_desc, .size = 2, .depth = 3)), 32, 12, 1e-6);
    check_shape(app, lx_create_box(app, &LX_DESC(lx_box_desc, .size = 2, .edge_radius = 0.5f)), 6 + 4 * pi,
                4 + 0.75 * pi + pi / 6, 0.01);
    check_shape(app, lx_create_sphere(app, &LX_DESC(lx_sphere_desc, .diameter = 2)), 4 * pi, 4 * pi / 3, 0.005);
    check_shape(app, lx_create_cylinder(app, &LX_DESC(lx_cylinder_desc, .tessellation = 128)), 2.5 * pi, pi / 2, 0.001);
    check_shape(app,
                lx_create_cylinder(app, &LX_DESC(lx_cylinder_desc, .height = 4, .diameter = 6, .diameter_top = 0,
                                                 .tessellation = 128)),
                24 * pi, 12 * pi, 0.001);
    check_shape(app, lx_create_capsule(app, &LX_DESC(lx_capsule_desc, .height = 3, .radius = 1, .tessellation = 64)),
                6 * pi, 7 * pi / 3, 0.005);
    check_shape(app, lx_create_torus(app, &LX_DESC(lx_torus_desc, .tessellation = 64)), pi * pi / 2, pi * pi / 16,
                0.005);
    // A plane sweeps out a pyramid, which is negative from its front.
    check_shape(app, lx_create_plane(app, &LX_DESC(lx_plane_desc, .width = 2)), 2, 2, 1e-6);
    check_shape(app, lx_create_ground(app, &LX_DESC(lx_ground_desc, .width = 3, .subdivisions = 5)), 3, -2, 1e-6);
}

RUN_TESTS(CASE(a_bad_mesh_is_refused_at_its_place), CASE(a_bad_texture_material_or_shape_is_refused),
          CASE(a_released_asset_lives_while_it_is_used), CASE(a_mesh_and_a_texture_are_read_back),
          CASE(one_kind_of_id_does_not_pass_for_another), CASE(a_material_changes_for_its_users_or_not_at_all),
          CASE(shapes_have_their_area_volume_and_side))
