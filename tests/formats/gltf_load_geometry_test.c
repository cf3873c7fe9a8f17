// Every way in which a glTF can store its triangles.
#include "support/gltf_builder.h"

#include <meshoptimizer.h>

static const Geometry *load_geometry(GltfBuilder *gltf) {
    builder_load(gltf);
    return builder_primitive(gltf, "thing")->geometry;
}

static double area_facing_z(const Geometry *geometry) {
    double area = 0;
    for (size_t i = 0; i < geometry->triangle_count; i++) {
        vec3 a = corner_position(geometry, i, 0);
        area += cross(corner_position(geometry, i, 1) - a, corner_position(geometry, i, 2) - a)[2] / 2;
    }
    return area;
}

TEST(indices_may_be_of_any_width_or_missing) {
    GLTF_BUILDER(gltf);
    int accessors[] = {builder_accessor(gltf, "SCALAR", GLTF_UNSIGNED_BYTE, VALUES(uint8_t, 2, 0, 1)),
                       builder_accessor(gltf, "SCALAR", GLTF_UNSIGNED_SHORT, VALUES(uint16_t, 2, 0, 1)),
                       builder_accessor(gltf, "SCALAR", GLTF_UNSIGNED_INT, VALUES(uint32_t, 2, 0, 1))};
    for (size_t i = 0; i < COUNT_OF(accessors); i++) {
        builder_edit(gltf, PRIMITIVE "/indices=%d", accessors[i]);
        assert_memory_equal(load_geometry(gltf)->indices, ((uint32_t[]){2, 0, 1}), 12);
    }
    builder_edit(gltf, PRIMITIVE "/indices=null");
    const Geometry *geometry = load_geometry(gltf);
    assert_memory_equal(geometry->indices, ((uint32_t[]){0, 1, 2}), 12);
    assert_floats(geometry->positions, 0, 0, 0, 1, 0, 0, 0, 1, 0);
    assert_null(geometry->normals);
    assert_string_equal(fixture->log, "");
}

TEST(strips_and_fans_keep_their_winding) {
    GLTF_BUILDER(gltf);
    int strip = builder_floats(gltf, "VEC3", 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 0, 2, 0);
    int fan = builder_floats(gltf, "VEC3", 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, -1, 0, 0);
    for (int mode = GLTF_TRIANGLE_STRIP; mode <= GLTF_TRIANGLE_FAN; mode++) {
        builder_edit(gltf, PRIMITIVE "={'attributes': {'POSITION': %d}, 'mode': %d}",
                     mode == GLTF_TRIANGLE_FAN ? fan : strip, mode);
        const Geometry *geometry = load_geometry(gltf);
        assert_int_equal(geometry->triangle_count, 3);
        assert_near(area_facing_z(geometry), 1.5, 0);
    }
}

TEST(points_and_lines_are_skipped_with_one_warning) {
    GLTF_BUILDER(gltf);
    for (int mode = 0; mode <= GLTF_TRIANGLES; mode++)
        builder_edit(gltf, "meshes/0/primitives/%d={'attributes': {'POSITION': 0}, 'mode': %d}", mode, mode);
    builder_load(gltf);
    assert_int_equal(world_info(gltf->app).triangles, 1);
    assert_int_equal(builder_primitive(gltf, "thing")->slot, GLTF_TRIANGLES);
    assert_contains(fixture->log, "scene.glb: points and lines, as in mesh \"shape\"");
    assert_string_equal(strchr(fixture->log, '\n'), "\n");
}

TEST(a_primitive_with_nothing_to_draw_is_left_out) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf, "accessors/1/count=2; meshes/0/primitives/1={'attributes': {'NORMAL': 0}}");
    builder_load(gltf);
    assert_int_equal(world_info(gltf->app).receivers, 0);
}

TEST(interleaved_attributes_come_apart) {
    GLTF_BUILDER(gltf);
    int view =
        builder_view(gltf, VALUES(float, 9, /**/ 1, 2, 3, 0, 0, 1, 9, /**/ 4, 5, 6, 0, 2, 0, 9, /**/ 7, 8, 9, 0, 0, 0));
    builder_edit(gltf,
                 "bufferViews/%d/byteStride=28; " ATTRIBUTES "={'POSITION': 2, 'NORMAL': 3}; "
                 "accessors/2={'bufferView': %d, 'byteOffset': 4, 'type': 'VEC3', 'componentType': 5126, 'count': 3}; "
                 "accessors/3={'bufferView': %d, 'byteOffset': 16, 'type': 'VEC3', 'componentType': 5126, 'count': 3}",
                 view, view, view);
    const Geometry *geometry = load_geometry(gltf);
    assert_floats(geometry->positions, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    assert_floats(geometry->normals, 0, 0, 1, 0, 1, 0, 0, 0, 0);
}

TEST(sparse_elements_replace_stored_ones_or_zeros) {
    GLTF_BUILDER(gltf);
    int indices = builder_view(gltf, VALUES(uint8_t, 0, 2)),
        values = builder_view(gltf, VALUES(float, 1, 2, 3, 4, 5, 6));
    builder_edit(gltf,
                 "accessors/0/sparse={'count': 2, 'indices': {'bufferView': %d, 'componentType': 5121}, "
                 "'values': {'bufferView': %d}}",
                 indices, values);
    assert_floats(load_geometry(gltf)->positions, 1, 2, 3, 1, 0, 0, 4, 5, 6);
    builder_edit(gltf, "accessors/0/bufferView=null");
    assert_floats(load_geometry(gltf)->positions, 1, 2, 3, 0, 0, 0, 4, 5, 6);

    builder_edit(gltf, "accessors/0/count=1000"); // Of which only those that are used are read.
    assert_int_equal(load_geometry(gltf)->vertex_count, 3);
    assert_floats(load_geometry(gltf)->positions, 1, 2, 3, 0, 0, 0, 4, 5, 6);
}

TEST(integers_are_scaled_only_when_normalised) {
    GLTF_BUILDER(gltf);
    int positions = builder_accessor(gltf, "VEC3", GLTF_SHORT, VALUES(int16_t, -300, 0, 0, 300, 0, 0, 0, 32767, 0));
    int uvs[MAX_UV_SETS] = {
        builder_accessor(gltf, "VEC2", GLTF_BYTE, VALUES(int8_t, -128, -127, 0, 127, 0, 0)),
        builder_accessor(gltf, "VEC2", GLTF_UNSIGNED_BYTE, VALUES(uint8_t, 0, 51, 255, 0, 0, 0)),
        builder_accessor(gltf, "VEC2", GLTF_SHORT, VALUES(int16_t, -32768, -32767, 0, 32767, 0, 0)),
        builder_accessor(gltf, "VEC2", GLTF_UNSIGNED_SHORT, VALUES(uint16_t, 0, 13107, 65535, 0, 0, 0))};
    builder_edit(gltf, "extensionsRequired=['KHR_mesh_quantization']; " ATTRIBUTES "/POSITION=%d", positions);
    for (int set = 0; set < MAX_UV_SETS; set++)
        builder_edit(gltf, ATTRIBUTES "/TEXCOORD_%d=%d; accessors/%d/normalized=true", set, uvs[set], uvs[set]);
    const Geometry *geometry = load_geometry(gltf);
    assert_floats(geometry->positions, -300, 0, 0, 300, 0, 0, 0, 32767, 0);
    for (int set = 0; set < MAX_UV_SETS; set += 2) {
        assert_floats(geometry->uvs[set], -1, -1, 0, 1);
        assert_floats(geometry->uvs[set + 1], 0, 0.2f, 1, 0);
    }
}

TEST(vertex_colours_get_an_alpha_and_stay_within_one) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf, ATTRIBUTES "/COLOR_0=%d", builder_floats(gltf, "VEC3", 0.5f, 0, 0, 7, -1, 0, 0, 0, 1));
    assert_floats(load_geometry(gltf)->colors, 0.5f, 0, 0, 1, 1, 0, 0, 1, 0, 0, 1, 1);
    int bytes = builder_accessor(gltf, "VEC4", GLTF_UNSIGNED_BYTE, (uint8_t[12]){255, 0, 51, 102}, 12);
    builder_edit(gltf, ATTRIBUTES "/COLOR_0=%d; accessors/%d/normalized=true", bytes, bytes);
    assert_floats(load_geometry(gltf)->colors, 1, 0, 0.2f, 0.4f);
}

enum { SIDE = 257, GRID_VERTICES = SIDE * SIDE, GRID_CORNERS = 6 * (SIDE - 1) * (SIDE - 1) };

typedef struct Grid {
    Float3 positions[GRID_VERTICES];
    uint32_t indices[GRID_CORNERS];
} Grid;

static Grid *create_grid(Context *cx) {
    Grid *grid = NEW(cx, Grid, 1);
    uint32_t *out = grid->indices;
    for (uint32_t y = 0, i = 0; y < SIDE; y++)
        for (uint32_t x = 0; x < SIDE; x++, i++) {
            grid->positions[i] = (Float3){(float)x, (float)y, 0};
            if (x && y) out = mempcpy(out, VALUES(uint32_t, i, i - 1, i - SIDE, i - SIDE, i - 1, i - SIDE - 1));
        }
    return grid;
}

TEST(a_grid_of_more_than_65535_vertices_is_whole) {
    GLTF_BUILDER(gltf);
    OWNED Grid *grid = create_grid(cx);
    builder_accessor(gltf, "VEC3", GLTF_FLOAT, grid->positions, sizeof grid->positions);
    builder_accessor(gltf, "SCALAR", GLTF_UNSIGNED_INT, grid->indices, sizeof grid->indices);
    builder_edit(gltf, PRIMITIVE "={'attributes': {'POSITION': 2}, 'indices': 3}");
    const Geometry *geometry = load_geometry(gltf);
    assert_memory_equal(geometry->indices, grid->indices, sizeof grid->indices);
    assert_near(area_facing_z(geometry), 256 * 256, 0);
}

// Makes `view` the decoded form of `data`.
static void compress_view(GltfBuilder *gltf, const char *extension, int view, const char *mode, size_t count,
                          size_t stride, Span data) {
    size_t offset = gltf->binary.count;
    builder_view(gltf, data.at, data.size);
    builder_edit(
        gltf,
        "buffers/1={'byteLength': %zu, 'extensions': {'%s': {'fallback': true}}}; extensionsRequired=['%s']; "
        "bufferViews/%d={'buffer': 1, 'byteLength': %zu, 'extensions': {'%s': {'buffer': 0, 'byteOffset': %zu, "
        "'byteLength': %zu, 'mode': '%s', 'count': %zu, 'byteStride': %zu}}}",
        sizeof(Grid), extension, extension, view, count * stride, extension, offset, data.size, mode, count, stride);
}

TEST(meshopt_streams_decode_under_both_names) {
    OWNED Grid *grid = create_grid(cx);
    OWNED uint8_t *data = NEW(cx, uint8_t, sizeof(Grid));
    meshopt_encodeVertexVersion(0);
    meshopt_encodeIndexVersion(1);
    for (int khr = 0; khr < 2; khr++) {
        GLTF_BUILDER(gltf);
        const char *name = khr ? "KHR_meshopt_compression" : "EXT_meshopt_compression";
        size_t size = meshopt_encodeVertexBuffer(data, sizeof(Grid), grid->positions, GRID_VERTICES, sizeof(Float3));
        compress_view(gltf, name, 0, "ATTRIBUTES", GRID_VERTICES, sizeof(Float3), (Span){data, size});
        size = khr ? meshopt_encodeIndexSequence(data, sizeof(Grid), grid->indices, GRID_CORNERS)
                   : meshopt_encodeIndexBuffer(data, sizeof(Grid), grid->indices, GRID_CORNERS);
        compress_view(gltf, name, 1, khr ? "INDICES" : "TRIANGLES", GRID_CORNERS, 4, (Span){data, size});
        builder_edit(gltf, "accessors/0/count=%d; accessors/1/count=%d; accessors/1/componentType=5125", GRID_VERTICES,
                     GRID_CORNERS);
        const Geometry *geometry = load_geometry(gltf);
        assert_memory_equal(geometry->positions, grid->positions, sizeof grid->positions);
        assert_near(area_facing_z(geometry), 256 * 256, 0);

        builder_edit(gltf, "bufferViews/0/extensions/%s/byteLength=2000", name);
        builder_refuse(gltf, LX_ERROR_BAD_FILE, "_meshopt_compression: the compressed data is damaged");
    }
}

// Each primitive of these seeds is a square of 2 metres that faces +Z, with UVs from 0 to 1.
static const Geometry *check_square(const GltfBuilder *gltf, int primitive, uint32_t vertices_a_side) {
    const Geometry *geometry = builder_primitive(gltf, "")[primitive].geometry;
    assert_int_equal(geometry->vertex_count, vertices_a_side * vertices_a_side);
    assert_near(area_facing_z(geometry), 4, 1e-3);
    for (size_t i = 0; i < geometry->vertex_count; i++) {
        assert_floats(&geometry->normals[i], 0, 0, 1);
        assert_near(geometry->uvs[0][i].x, geometry->positions[i].x / 2, 1e-3);
        assert_near(geometry->uvs[0][i].y, geometry->positions[i].y / 2, 1e-3);
    }
    return geometry;
}

TEST(meshopt_decodes_version_1_and_its_filters) {
    GLTF_BUILDER(gltf);
    builder_load_file(gltf, gltf_seed_path(fixture, "meshopt.gltf"));
    const Geometry *geometry = check_square(gltf, 0, 5);
    assert_memory_equal(check_square(gltf, 1, 5)->positions, geometry->positions, 25 * sizeof(Float3));
    for (size_t i = 0; i < geometry->vertex_count; i++) {
        vec4 error = unpack4(geometry->colors[i]) - vec4(geometry->uvs[0][i].x, geometry->uvs[0][i].y, 0.5f, 1);
        for (int k = 0; k < 4; k++) assert_near(error[k], 0, 0.02);
    }
}

TEST(draco_decodes_by_both_of_its_methods) {
    GLTF_BUILDER(gltf);
    builder_load_file(gltf, gltf_seed_path(fixture, "draco.gltf"));
    check_square(gltf, 0, 3);
    check_square(gltf, 1, 3);
    assert_string_equal(fixture->log, "");

    json_decref(gltf->json);
    gltf->json = json_load_file(gltf_seed_path(fixture, "draco.gltf"), 0, NULL);
    builder_edit(gltf, PRIMITIVE "/extensions/KHR_draco_mesh_compression/attributes/NORMAL=9");
    builder_refuse(gltf, LX_ERROR_BAD_FILE, "attributes.NORMAL: the Draco data has no attribute 9");
    builder_edit(gltf, "bufferViews/0/byteLength=100");
    builder_refuse(gltf, LX_ERROR_BAD_FILE, "meshes[0].primitives[0]: its Draco data is damaged");
}

TEST(primitives_share_geometry_and_keep_only_their_own_vertices) {
    GLTF_BUILDER(gltf);
    builder_floats(gltf, "VEC3", 9, 9, 9, 1, 0, 0, 9, 9, 9, 2, 0, 0, 3, 0, 0);
    builder_accessor(gltf, "SCALAR", GLTF_UNSIGNED_BYTE, VALUES(uint8_t, 4, 1, 3));
    builder_edit(gltf, "materials=[{}]; meshes/0/primitives=[{'attributes': {'POSITION': 2}, 'indices': 3}, "
                       "{'attributes': {'POSITION': 2}, 'indices': 3, 'material': 0}]");
    const Geometry *geometry = load_geometry(gltf);
    assert_ptr_equal(builder_primitive(gltf, "thing")[1].geometry, geometry);
    assert_int_equal(geometry->vertex_count, 3);
    assert_floats(geometry->positions, 3, 0, 0, 1, 0, 0, 2, 0, 0);
}

TEST(morph_targets_take_the_weights_of_the_node_or_else_the_mesh) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf,
                 PRIMITIVE "/targets=[{'POSITION': %d}]; meshes/0/weights=[0.5]; scenes/0/nodes=[0, 1]; "
                           "nodes/1={'name': 'own', 'mesh': 0, 'weights': [-1]}",
                 builder_floats(gltf, "VEC3", 0, 0, 2, 0, 0, 4, 0, 0, 0));
    assert_floats(load_geometry(gltf)->positions, 0, 0, 1, 1, 0, 2, 0, 1, 0);
    assert_floats(builder_primitive(gltf, "own")->geometry->positions, 0, 0, -2, 1, 0, -4, 0, 1, 0);
    assert_int_equal(world_info(gltf->app).movables, 2);
}

TEST(a_skinned_mesh_stands_where_its_joints_put_it) {
    GLTF_BUILDER(gltf);
    builder_accessor(gltf, "VEC4", GLTF_UNSIGNED_BYTE, VALUES(uint8_t, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0));
    builder_floats(gltf, "VEC4", 1, 0, 0, 0, 1, 0, 0, 0, 0.5f, 0.5f, 0, 0);
    builder_floats(gltf, "MAT4", 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, /**/ 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1,
                   0, 0, 0, -1, 1);
    builder_edit(gltf, ATTRIBUTES "={'POSITION': 0, 'JOINTS_0': 2, 'WEIGHTS_0': 3}; scenes/0/nodes=[0, 1]; "
                                  "skins/0={'joints': [1, 2], 'inverseBindMatrices': 4}; "
                                  "nodes/0/skin=0; nodes/0/translation=[100, 0, 0]; "
                                  "nodes/1={'translation': [0, 0, 5], 'children': [2]}; nodes/2/translation=[0, 0, 3]");
    assert_floats(load_geometry(gltf)->positions, -100, 0, 5, -99, 0, 7, -100, 1, 6);
    assert_int_equal(world_info(gltf->app).movables, 1);

    builder_edit(gltf, "skins/0/joints=[1]");
    builder_refuse(gltf, LX_ERROR_BAD_FILE, "attributes.JOINTS_0: names joint 1, and the skin has 1");
}

RUN_TESTS(CASE(indices_may_be_of_any_width_or_missing), CASE(strips_and_fans_keep_their_winding),
          CASE(points_and_lines_are_skipped_with_one_warning), CASE(a_primitive_with_nothing_to_draw_is_left_out),
          CASE(interleaved_attributes_come_apart), CASE(sparse_elements_replace_stored_ones_or_zeros),
          CASE(integers_are_scaled_only_when_normalised), CASE(vertex_colours_get_an_alpha_and_stay_within_one),
          CASE(a_grid_of_more_than_65535_vertices_is_whole), CASE(meshopt_streams_decode_under_both_names),
          CASE(meshopt_decodes_version_1_and_its_filters), CASE(draco_decodes_by_both_of_its_methods),
          CASE(primitives_share_geometry_and_keep_only_their_own_vertices),
          CASE(morph_targets_take_the_weights_of_the_node_or_else_the_mesh),
          CASE(a_skinned_mesh_stands_where_its_joints_put_it))
