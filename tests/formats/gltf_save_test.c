// What gltf_save() makes of worlds: those built in code, those loaded from a file, and those changed since.
#include "support/saved_file.h"

#include "formats/gltf.h"
#include "formats/gltf/accessor.h"
#include "formats/image_file.h"
#include "support/gltf_builder.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#define OPTIONS(...) (&LX_DESC(lx_bake_options, .texels_per_meter = 8, ##__VA_ARGS__))
#define NO_MATERIAL ((lx_material){0})
#define LIGHTMAP "extensions/LUXEL_lightmap"

#define SQUARE "{'attributes': {'POSITION': 0, 'NORMAL': 1, 'TEXCOORD_0': 2}, 'indices': 4}"
#define ONE_NODE "'scenes': [{'nodes': [0]}], 'nodes': [{'name': 'wall', 'mesh': 0}],"
#define ONE_TEXTURE "'images': [{'uri': 'dot.png'}], 'textures': [{'source': 0}],"

static size_t length_at(const GltfDocument *document, const char *path) {
    json_t *value = value_at(document, path);
    return json_array_size(value) + json_object_size(value);
}

static void write_png(Fixture *fixture) {
    Context *cx = &fixture->cx;
    HELD Image *image = image_create(cx, "dot", 1, 1, LX_PIXELS_RGBA8);
    OWNED Bytes file = {0};
    assert_ok(cx, image && png_encode(cx, image, &file));
    assert_ok(cx, file_write(cx, fixture_path(fixture, "dot.png"), &(Span){file.at, file.count}, 1));
}

// Writes a .gltf of these members, and returns its path. It adds these accessors: 0 to 3, the positions, normals and
// two different UV sets of a unit square; 4, its indices; and 5, two translations.
static const char *write_gltf(Fixture *fixture, const char *members) {
    static const struct {
        float positions[12], normals[12], uvs[2][8];
        uint16_t indices[6];
        float translations[6];
    } data = {{0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0},
              {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1},
              {{0, 0, 2, 0, 2, 2, 0, 2}, {5, 5, 6, 5, 6, 7, 5, 7}},
              {0, 1, 2, 0, 2, 3},
              {0, 0, 0, 3, 0, 0}};
    char text[4096];
    size_t size = (size_t)snprintf(
        text, sizeof text,
        "{'asset': {'version': '2.0'}, 'buffers': [{'uri': 'square.bin', 'byteLength': 196}],"
        "'bufferViews': [{'buffer': 0, 'byteLength': 196}], 'accessors': ["
        "{'bufferView': 0, 'componentType': 5126, 'count': 4, 'type': 'VEC3', 'min': [0, 0, 0], 'max': [1, 1, 0]},"
        "{'bufferView': 0, 'byteOffset': 48, 'componentType': 5126, 'count': 4, 'type': 'VEC3'},"
        "{'bufferView': 0, 'byteOffset': 96, 'componentType': 5126, 'count': 4, 'type': 'VEC2'},"
        "{'bufferView': 0, 'byteOffset': 128, 'componentType': 5126, 'count': 4, 'type': 'VEC2', 'name': 'second'},"
        "{'bufferView': 0, 'byteOffset': 160, 'componentType': 5123, 'count': 6, 'type': 'SCALAR'},"
        "{'bufferView': 0, 'byteOffset': 172, 'componentType': 5126, 'count': 2, 'type': 'VEC3'}], %s}",
        members);
    assert_true(size < sizeof text);
    write_file(fixture, "square.bin", &data, sizeof data);
    return write_quoted(fixture, "scene.gltf", text);
}

static const char *bake_file(Fixture *fixture, const char *input, const char *name, const lx_bake_options *options) {
    APP lx_app *app = open_deviceless_app(fixture);
    add_model(app, "model", input);
    mock_bake(app, options);
    return assert_round_trip(fixture, app, name);
}

static GltfDocument *bake_members(Fixture *fixture, const char *members) {
    write_png(fixture);
    return read_document(&fixture->cx, bake_file(fixture, write_gltf(fixture, members), "baked.glb", OPTIONS()));
}

// ---- Worlds built in code ----

static lx_material textured_material(lx_app *app) {
    static const uint8_t pixels[] = {255, 0, 0, 255, 0, 200, 0, 7, 1, 2, 3, 0};
    lx_texture texture = lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = pixels, .width = 3, .height = 1,
                                                         .wrap_u = LX_WRAP_MIRROR, .nearest = true));
    return lx_create_material(
        app, &LX_DESC(lx_material_desc, .name = "tile", .base_color = {0.2f, 0.4f, 0.6f}, .alpha_mode = LX_ALPHA_MASK,
                      .alpha_cutoff = 0.3f, .metallic = 0.1f, .specular = 0.5f, .ior = 1.3f, .transmission = 0.25f,
                      .emission_nits = {40, 20, 0}, .normal_scale = 2, .double_sided = true,
                      .base_color_texture = texture, .normal_texture = texture, .emission_texture = texture));
}

static void add_lights(lx_app *app) {
    const lx_light lights[] = {
        LX_DESC(lx_light, .type = LX_LIGHT_DIRECTIONAL, .radius = 2, .mode = LX_LIGHT_MODE_MIXED),
        LX_DESC(lx_light, .type = LX_LIGHT_POINT, .color = {4, 2, 1}, .intensity = 130, .range = 9, .radius = 0.1f),
        LX_DESC(lx_light, .type = LX_LIGHT_SPOT, .spot_degrees = 70, .spot_inner_degrees = 20, .cast_shadows = false),
        LX_DESC(lx_light, .type = LX_LIGHT_RECTANGLE, .width = 2, .height = 0.5f, .intensity = 30),
        LX_DESC(lx_light, .type = LX_LIGHT_DISC, .radius = 0.4f, .mode = LX_LIGHT_MODE_REALTIME)};
    for (size_t i = 0; i < COUNT_OF(lights); i++) {
        lx_entity light = lx_spawn(app, (char[]){(char)('a' + i), 0});
        lx_set_position(app, light, (lx_vec3){(float)i, 3, 1});
        lx_look_at(app, light, (lx_vec3){0, 0, 0}, (lx_vec3){0, 1, 0});
        assert_ok(&app->cx, !lx_set_light(app, light, &lights[i]));
    }
}

static void build_room(lx_app *app) {
    lx_mesh box = lx_create_box(app, NULL);
    lx_entity floor = add_mesh(app, "floor", lx_create_ground(app, NULL), textured_material(app));
    lx_entity crate = add_mesh(app, "crate", box, NO_MATERIAL), door = add_mesh(app, "door", box, NO_MATERIAL);
    lx_set_scale(app, floor, (lx_vec3){-3, 1, 2});
    lx_set_parent(app, crate, floor);
    lx_set_rotation(app, crate, lx_quat_from_axis((lx_vec3){0, 1, 0}, 30));
    lx_set_bake_settings(app, crate, &LX_DESC(lx_bake_settings, .density = 0.5f));
    lx_set_bake_settings(app, door, &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_MOVABLE));
    lx_set_mesh_renderer(app, door, &LX_DESC(lx_mesh_renderer, .mesh = box, .cast_shadows = false));
    lx_set_active(app, add_mesh(app, "hidden", box, NO_MATERIAL), false);
    add_lights(app);

    lx_entity eye = lx_spawn(app, "eye");
    lx_look_at(app, eye, (lx_vec3){1, 2, 3}, (lx_vec3){0, 1, 0});
    lx_set_camera(app, eye, &LX_DESC(lx_camera, .fov_degrees = 35, .priority = -2));

    static const float sky[] = {1e6f, 2, 3, 1, 0.1f, 0, 0, 1};
    lx_texture texture = lx_create_texture(
        app, &LX_DESC(lx_texture_desc, .format = LX_PIXELS_RGBA32F, .pixels = sky, .width = 2, .height = 1));
    assert_ok(&app->cx, !lx_set_environment(app, lx_spawn(app, "sky"),
                                            &LX_DESC(lx_environment, .sky_nits = {1, 2, 3}, .sky_texture = texture,
                                                     .sky_rotation_degrees = -40, .toward_sun = {0.6f, 0.8f, 0},
                                                     .sun_lux = 9, .sun_mode = LX_LIGHT_MODE_MIXED, .exposure = 0.25f,
                                                     .tone_map = LX_TONE_MAP_ACES)));
}

TEST(a_world_built_in_code_comes_back) {
    APP lx_app *app = open_deviceless_app(fixture);
    assert_round_trip(fixture, app, "empty.glb");
    build_room(app);
    assert_round_trip(fixture, app, "unbaked.glb");
    mock_bake(app, OPTIONS(.samples = 0, .bounces = 7, .ray_max = 30, .denoise = LX_DENOISE_OFF, .seed = UINT32_MAX));
    HELD GltfDocument *file = read_document(cx, assert_round_trip(fixture, app, "baked.glb"));
    assert_json(file, "extensionsUsed/0", "'LUXEL_lightmap'");
    assert_json(file, "extensionsRequired", NULL);
    assert_json(file, LIGHTMAP "/version", "1");
    assert_int_equal(length_at(file, "images"), 1);
    assert_string_equal(fixture->log, "");
}

TEST(a_name_that_is_not_utf8_is_taken_as_latin1) {
    APP lx_app *app = open_deviceless_app(fixture);
    lx_spawn(app, "caf\xe9");
    HELD GltfDocument *file = read_document(cx, save(fixture, app, "out.glb"));
    assert_json(file, "nodes/0/name", "'caf\\u00e9'");
}

TEST(instances_share_a_mesh_and_not_their_texels) {
    APP lx_app *app = open_deviceless_app(fixture);
    lx_mesh box = lx_create_box(app, NULL);
    add_mesh(app, "one", box, NO_MATERIAL);
    lx_set_position(app, add_mesh(app, "two", box, NO_MATERIAL), (lx_vec3){5, 0, 0});
    mock_bake(app, OPTIONS());
    HELD GltfDocument *file = read_document(cx, assert_round_trip(fixture, app, "out.glb"));
    assert_int_equal(length_at(file, "meshes"), 1);
    assert_false(json_equal(value_at(file, "nodes/0/" LIGHTMAP), value_at(file, "nodes/1/" LIGHTMAP)));
}

// ---- Large meshes ----

// Of the first mesh's triangles as the file has them.
static double area_in_file(Context *cx, const GltfDocument *file) {
    Json primitives = member_of(gltf_item(file, "meshes", 0), "primitives");
    double area = 0;
    for (uint32_t i = 0; i < length_of(primitives); i++) {
        SCOPED(gltf_primitive_close) GltfPrimitive primitive = {0};
        assert_ok(cx, gltf_primitive_open(cx, file, item_of(primitives, i), &primitive));
        OWNED Float3 *positions =
            (Float3 *)gltf_primitive_floats(cx, &primitive, member_of(primitive.json, "attributes"), "POSITION", 3);
        assert_ok(cx, positions);
        for (const uint32_t *at = primitive.indices; at < primitive.indices + primitive.index_count; at += 3) {
            vec3 first = unpack3(positions[at[0]]);
            area += length(cross(unpack3(positions[at[1]]) - first, unpack3(positions[at[2]]) - first)) / 2;
        }
    }
    return area;
}

static json_int_t accessor_field(const GltfDocument *file, const char *path, const char *key) {
    Json accessor = gltf_item(file, "accessors", (uint32_t)json_integer_value(value_at(file, path)));
    return json_integer_value(member_of(accessor, key).value);
}

// The mesh goes through a file first, as most do.
static void assert_whole_once_baked(Fixture *fixture, lx_app *app, lx_mesh mesh, uint32_t index_type_before) {
    Context *cx = &fixture->cx;
    add_mesh(app, "large", mesh, NO_MATERIAL);
    const char *plain = save(fixture, app, "plain.glb");
    HELD GltfDocument *before = read_document(cx, plain);
    HELD GltfDocument *after = read_document(cx, bake_file(fixture, plain, "baked.glb", OPTIONS()));
    assert_int_equal(accessor_field(before, "meshes/0/primitives/0/indices", "componentType"), index_type_before);
    assert_int_equal(accessor_field(after, "meshes/0/primitives/0/indices", "componentType"), GLTF_UNSIGNED_INT);
    assert_true(accessor_field(after, "meshes/0/primitives/0/attributes/POSITION", "count") > UINT16_MAX);
    assert_near(area_in_file(cx, after) / area_in_file(cx, before), 1, 1e-6);
}

TEST(a_grid_with_32_bit_indices_is_whole) {
    APP lx_app *app = open_deviceless_app(fixture);
    lx_mesh grid = lx_create_ground(app, &LX_DESC(lx_ground_desc, .width = 4, .height = 4, .subdivisions = 256));
    assert_whole_once_baked(fixture, app, grid, GLTF_UNSIGNED_INT);
}

// No tetrahedron lies flat without a cut, so unwrapping adds vertices to each.
TEST(a_mesh_that_outgrows_16_bit_indices_is_whole) {
    enum { TETRAHEDRA = 12000 };
    static const uint32_t faces[12] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
    OWNED lx_vec3 *positions = NEW(cx, lx_vec3, 4 * TETRAHEDRA);
    OWNED uint32_t *indices = NEW(cx, uint32_t, 12 * TETRAHEDRA);
    assert_ok(cx, positions && indices);
    for (uint32_t i = 0; i < 4 * TETRAHEDRA; i++) {
        uint32_t column = i / 4 % 128, row = i / 4 / 128, corner = i % 4;
        positions[i] =
            (lx_vec3){(float)column + 0.25f * (corner == 1), (float)row + 0.25f * (corner == 2), 0.25f * (corner == 3)};
    }
    for (uint32_t i = 0; i < 12 * TETRAHEDRA; i++) indices[i] = i / 12 * 4 + faces[i % 12];
    APP lx_app *app = open_deviceless_app(fixture);
    lx_mesh mesh = lx_create_mesh(app, &LX_DESC(lx_mesh_desc, .vertex_count = 4 * TETRAHEDRA, .positions = positions,
                                                .indices = indices, .index_count = 12 * TETRAHEDRA));
    assert_whole_once_baked(fixture, app, mesh, GLTF_UNSIGNED_SHORT);
}

TEST(a_primitive_is_split_across_pages) {
    write_png(fixture);
    const char *input = write_gltf(
        fixture, ONE_TEXTURE "'scenes': [{'nodes': [0]}], 'nodes': [{'mesh': 0, 'scale': [20, 20, 20]}],"
                             "'materials': [{'emissiveTexture': {'index': 0}}],"
                             "'meshes': [{'primitives': [{'attributes': {'POSITION': 0, 'TEXCOORD_0': 2}, 'indices': 4,"
                             "'material': 0, 'extras': 7}, {'attributes': {'POSITION': 0}, 'mode': 0}]}]");
    HELD GltfDocument *file = read_document(cx, bake_file(fixture, input, "out.glb", OPTIONS(.page_size = 64)));
    json_t *primitives = value_at(file, "meshes/0/primitives");
    json_t *entries = value_at(file, "nodes/0/" LIGHTMAP "/primitives");
    size_t pieces = json_array_size(primitives) - 1;
    assert_true(pieces >= 7 && length_at(file, LIGHTMAP "/pages") >= 7); // 160 texels a side need that many.
    assert_int_equal(json_array_size(entries), pieces + 1);
    for (size_t i = 0; i < pieces; i++)
        assert_int_equal(json_integer_value(json_object_get(json_array_get(primitives, i), "extras")), 7);
    assert_true(json_is_null(json_array_get(entries, pieces))); // The points.
    assert_non_null(json_object_get(json_array_get(primitives, pieces), "mode"));
}

// ---- Loaded files ----

#define TWO_SETS(material)                                                                                        \
    ONE_NODE ONE_TEXTURE "'materials': [" material "], 'meshes': [{'primitives': [{'attributes': {'POSITION': 0," \
                         "'TEXCOORD_0': 2, 'TEXCOORD_1': 3}, 'indices': 4, 'material': 0}]}]"

static const char *name_of_set(const GltfDocument *file, int set) {
    char path[64];
    snprintf(path, sizeof path, "meshes/0/primitives/0/attributes/TEXCOORD_%d", set);
    return gltf_name(gltf_item(file, "accessors", (uint32_t)json_integer_value(value_at(file, path))));
}

TEST(the_lightmap_takes_set_1_unless_a_texture_reads_it) {
    HELD GltfDocument *unread = bake_members(fixture, TWO_SETS("{}"));
    assert_json(unread, "nodes/0/" LIGHTMAP "/primitives/0/texCoord", "1");
    assert_string_equal(name_of_set(unread, 2), "second");

    HELD GltfDocument *read = bake_members(fixture, TWO_SETS("{'occlusionTexture': {'index': 0, 'texCoord': 1}}"));
    assert_json(read, "nodes/0/" LIGHTMAP "/primitives/0/texCoord", "2");
    assert_string_equal(name_of_set(read, 1), "second");

    HELD GltfDocument *foreign =
        bake_members(fixture, TWO_SETS("{'extensions': {'ACME_fur': {'length': {'index': 0, 'texCoord': 1}}}}"));
    assert_json(foreign, "nodes/0/" LIGHTMAP "/primitives/0/texCoord", "2");
}

#define INSTANCES                                                                                       \
    "'extensionsUsed': ['EXT_mesh_gpu_instancing'], 'extensionsRequired': ['EXT_mesh_gpu_instancing']," \
    "'meshes': [{'primitives': [" SQUARE "]}], 'scenes': [{'nodes': [0]}], 'nodes': [{'name': 'posts'," \
    "'mesh': 0, 'extensions': {'EXT_mesh_gpu_instancing': {'attributes': {'TRANSLATION': 5, '_TINT': 5}}}"

TEST(gpu_instances_become_nodes_once_baked) {
    HELD GltfDocument *baked = bake_members(fixture, INSTANCES "}]");
    assert_json(baked, "nodes/0", "{'name': 'posts', 'children': [1, 2]}");
    assert_json(baked, "nodes/2/extras", "{'_TINT': [3.0, 0.0, 0.0]}");
    assert_json(baked, "extensionsUsed", "['LUXEL_lightmap']");
    assert_json(baked, "extensionsRequired", NULL);
    assert_int_equal(length_at(baked, "meshes"), 1);

    HELD GltfDocument *moving = bake_members(fixture, INSTANCES ", 'extras': {'luxel_mobility': 'movable'}}]");
    assert_int_equal(length_at(moving, "nodes"), 1);
    assert_json(moving, "extensionsRequired", "['EXT_mesh_gpu_instancing']");
}

#define HOUSE                                                                                                        \
    ONE_TEXTURE                                                                                                      \
    "'scenes': [{'nodes': [0, 3, 4, 5]}, {'nodes': [3]}], 'materials': [{'normalTexture': {'index': 0}}],"           \
    "'cameras': [{'type': 'orthographic', 'orthographic': {'xmag': 2, 'ymag': 2, 'znear': 1, 'zfar': 9}}],"          \
    "'extensionsUsed': ['KHR_lights_punctual'], 'extensions': {'KHR_lights_punctual': {'lights': [{'type': "         \
    "'point'}]}}, 'nodes': [{'name': 'wall', 'mesh': 0, 'children': [1, 2], 'extras': {'id': 1}},"                   \
    "{'name': 'light', 'extensions': {'KHR_lights_punctual': {'light': 0}}}, {'name': 'eye', 'camera': 0},"          \
    "{'name': 'leaning', 'mesh': 0, 'matrix': [1, 0, 0, 0, 0.5, 1, 0, 0, 0, 0, 1, 0, 4, 0, 0, 1]},"                  \
    "{'name': 'bare', 'mesh': 1}, {'name': 'posts', 'mesh': 1, 'extensions': {'EXT_mesh_gpu_instancing':"            \
    "{'attributes': {'TRANSLATION': 5}}}}], 'meshes': [{'primitives': [{'attributes': {'POSITION': 0,"               \
    "'TEXCOORD_0': 2, 'TEXCOORD_1': 3}, 'indices': 4, 'material': 0}]}, {'primitives': [{'attributes': {'POSITION':" \
    "0}, 'mode': 6}]}]"

static const char *write_house(Fixture *fixture) {
    write_png(fixture);
    return write_gltf(fixture, HOUSE);
}

static void assert_same_counts(Context *cx, const char *path, const char *other) {
    static const char *const LISTS[] = {"nodes",
                                        "meshes",
                                        "accessors",
                                        "bufferViews",
                                        "materials",
                                        "images",
                                        "cameras",
                                        "meshes/0/primitives/0/attributes",
                                        "meshes/1/primitives/0/attributes",
                                        ("extensions/KHR_lights_punctual/lights"),
                                        (LIGHTMAP "/bakedLights"),
                                        (LIGHTMAP "/pages")};
    HELD GltfDocument *a = read_document(cx, path);
    HELD GltfDocument *b = read_document(cx, other);
    for (size_t i = 0; i < COUNT_OF(LISTS); i++)
        if (length_at(a, LISTS[i]) != length_at(b, LISTS[i]))
            fail_msg("%s went from %zu to %zu", LISTS[i], length_at(a, LISTS[i]), length_at(b, LISTS[i]));
    assert_near((double)b->source_bytes, (double)a->source_bytes, 0.02 * (double)a->source_bytes);
}

TEST(nothing_piles_up_in_a_file_that_is_saved_or_baked_again) {
    for (int from_code = 0; from_code < 2; from_code++) {
        APP lx_app *app = open_deviceless_app(fixture);
        from_code ? build_room(app) : (void)add_model(app, "model", write_house(fixture));
        mock_bake(app, OPTIONS());
        char first[256];
        snprintf(first, sizeof first, "%s", save(fixture, app, "first.glb"));

        APP lx_app *loaded = open_deviceless_app(fixture);
        add_model(loaded, "model", first);
        const char *path = assert_round_trip(fixture, loaded, "again.glb");
        assert_same_counts(cx, first, path);
        for (uint32_t seed = 1; seed < 4; seed++) {
            path = bake_file(fixture, path, "again.glb", OPTIONS(.seed = seed));
            assert_same_counts(cx, first, path);
        }
    }
}

TEST(a_receiver_that_becomes_movable_gets_its_own_sets_back) {
    APP lx_app *app = open_deviceless_app(fixture);
    lx_entity model = add_model(app, "model", bake_file(fixture, write_house(fixture), "first.glb", OPTIONS()));
    lx_set_bake_settings(app, model, &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_MOVABLE));
    mock_bake(app, OPTIONS());
    HELD GltfDocument *file = read_document(cx, assert_round_trip(fixture, app, "second.glb"));
    assert_json(file, LIGHTMAP "/pages", "[]");
    assert_json(file, "nodes/0/extensions", NULL);
    assert_int_equal(length_at(file, "meshes/0/primitives/0/attributes"), 3);
    assert_int_equal(length_at(file, "meshes/1/primitives/0/attributes"), 1);
    assert_string_equal(name_of_set(file, 1), "second");
}

static lx_entity find_light(lx_app *app) {
    lx_entity entity = {0};
    do entity = lx_next_entity(app, entity);
    while (lx_get_light(app, entity, &LX_DESC(lx_light)));
    return entity;
}

static bool edit_house(lx_app *app, lx_entity model, int edit) {
    lx_entity wall = lx_find_entity(app, "wall"), post = lx_find_entity(app, "posts#1");
    lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
    lx_model component = LX_DESC(lx_model);
    lx_material material;
    lx_get_mesh_renderer(app, wall, &renderer);
    switch (edit) {
    case 0: return !lx_set_scale(app, model, (lx_vec3){2, 2, 2});
    case 1: return !lx_set_position(app, lx_find_entity(app, "leaning"), (lx_vec3){0, 1, 0});
    case 2: return !lx_set_light(app, find_light(app), &LX_DESC(lx_light, .type = LX_LIGHT_DISC, .radius = 1));
    case 3: return !lx_set_position(app, post, (lx_vec3){0, 0, 5});
    case 4: return !lx_set_parent(app, lx_find_entity(app, "leaning"), wall);
    case 5:
        lx_get_model(app, model, &component);
        component.cast_shadows = false;
        return !lx_set_model(app, model, &component);
    case 6:
        material = textured_material(app);
        renderer.material_count = 1, renderer.materials = &material;
        return !lx_set_mesh_renderer(app, wall, &renderer);
    case 7: return !lx_set_mesh_renderer(app, post, &LX_DESC(lx_mesh_renderer, .mesh = lx_create_box(app, NULL)));
    case 8: return !lx_set_active(app, lx_find_entity(app, "bare"), false);
    case 9: return !lx_set_camera(app, lx_find_main_camera(app), &LX_DESC(lx_camera, .priority = 3));
    case 10: return !lx_despawn(app, lx_find_entity(app, "posts#0"));
    default: return !lx_despawn(app, wall);
    }
}

TEST(edits_to_a_loaded_file_are_saved) {
    enum { EDITS = 12 };
    for (int first = 0; first < EDITS; first++) { // Each alone, and with those after it.
        APP lx_app *app = open_deviceless_app(fixture);
        lx_entity model = add_model(app, "model", write_house(fixture));
        for (int edit = first; edit < EDITS; edit++) {
            assert_ok(&app->cx, edit_house(app, model, edit));
            assert_round_trip(fixture, app, "out.glb");
            if (edit % 3 != first % 3) continue;
            mock_bake(app, OPTIONS());
            assert_round_trip(fixture, app, "out.glb");
        }
    }
}

TEST(a_loaded_material_that_is_changed_in_place_is_saved) {
    APP lx_app *app = open_deviceless_app(fixture);
    add_model(app, "model", write_house(fixture));
    lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
    assert_ok(&app->cx, !lx_get_mesh_renderer(app, lx_find_entity(app, "wall"), &renderer));
    assert_true(renderer.material_count == 1 && renderer.materials[0].generation);
    assert_ok(&app->cx, !lx_set_material(app, renderer.materials[0], &LX_DESC(lx_material_desc, .roughness = 0.2f)));
    assert_round_trip(fixture, app, "out.glb");
}

TEST(a_sky_that_no_bake_holds_is_saved_as_it_stands) {
    APP lx_app *app = open_deviceless_app(fixture);
    build_room(app);
    APP lx_app *loaded = open_deviceless_app(fixture);
    add_model(loaded, "model", save(fixture, app, "unbaked.glb"));
    lx_set_environment(loaded, lx_find_main_environment(loaded), &LX_DESC(lx_environment, .sun_lux = 3));
    assert_round_trip(fixture, loaded, "out.glb");
}

TEST(two_baked_models_keep_their_pages) {
    APP lx_app *room = open_deviceless_app(fixture);
    build_room(room);
    mock_bake(room, OPTIONS(.seed = 9));
    APP lx_app *app = open_deviceless_app(fixture);
    lx_entity house = add_model(app, "model", bake_file(fixture, write_house(fixture), "house.glb", OPTIONS()));
    add_model(app, "model", save(fixture, room, "room.glb"));
    lx_set_environment(app, lx_find_main_environment(app), NULL);
    lx_set_position(app, house, (lx_vec3){10, 0, 0});
    HELD GltfDocument *file = read_document(cx, assert_round_trip(fixture, app, "out.glb"));
    assert_int_equal(length_at(file, LIGHTMAP "/pages"), 2);
}

TEST(a_view_that_is_replaced_may_name_another) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf, "bufferViews/0/extensions/ACME_detail={'bufferView': 9}");
    builder_load(gltf);
    mock_bake(gltf->app, OPTIONS());
    assert_round_trip(fixture, gltf->app, "out.glb");
}

TEST(the_bytes_do_not_depend_on_the_threads) {
    const char *input = write_house(fixture), *two = bake_file(fixture, input, "two.glb", OPTIONS());
    fixture->app_desc.threads = 1;
    assert_same_file(cx, two, bake_file(fixture, input, "one.glb", OPTIONS()));
}

// ---- Failures ----

static int files_in(const char *folder) {
    DIR *list = opendir(folder);
    if (!list) fail_msg("cannot list %s", folder);
    int count = 0;
    while (readdir(list)) count++;
    closedir(list);
    return count;
}

TEST(a_failed_save_leaves_the_earlier_file) {
    APP lx_app *app = open_deviceless_app(fixture);
    const char *path = save(fixture, app, "out.glb"), *copy = save(fixture, app, "copy.glb");
    int files = files_in(fixture->folder);
    build_room(app);

    struct rlimit usual; // As a disk that fills up halfway.
    assert_true(!getrlimit(RLIMIT_FSIZE, &usual) && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    assert_false(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max}));
    bool saved = gltf_save(&app->cx, app->world, path);
    assert_false(setrlimit(RLIMIT_FSIZE, &usual) || saved);
    assert_int_equal(app->cx.error.status, LX_ERROR_IO);
    assert_contains(app->cx.error.message, "out.glb: cannot write");
    assert_same_file(cx, path, copy);
    assert_int_equal(files_in(fixture->folder), files);
}

// The largest mix of what saving does: a baked file, changed, joined by a world from code, and baked again.
static lx_app *open_busy_app(Fixture *fixture) {
    lx_app *app = open_deviceless_app(fixture);
    lx_entity model = add_model(app, "model", bake_file(fixture, write_house(fixture), "house.glb", OPTIONS()));
    for (int edit = 0; edit < 3; edit++) assert_ok(&app->cx, edit_house(app, model, edit));
    build_room(app);
    lx_spawn(app, "caf\xc3\xa9");
    mock_bake(app, &LX_DESC(lx_bake_options, .texels_per_meter = 1));
    return app;
}

static lx_status try_saving(Fixture *fixture, void *user) {
    lx_app *app = user;
    app->cx.error = (lx_error){0};
    return status_of(app, gltf_save(&app->cx, app->world, fixture_path(fixture, "out.glb")));
}

TEST(saving_survives_each_failed_allocation) {
    APP lx_app *app = open_busy_app(fixture);
    fail_each_allocation(fixture, try_saving, app);
    assert_same_file(cx, fixture_path(fixture, "out.glb"), save(fixture, app, "undisturbed.glb"));
}

// Jansson has one allocator for the whole process, so the library leaves that alone and the fixture does not see it.
static long json_blocks, json_allocations_until_failure;

static void *json_allocate(size_t size) {
    if (--json_allocations_until_failure == 0) return NULL;
    json_blocks++;
    return malloc(size);
}

static void json_release(void *block) {
    json_blocks -= block != NULL;
    free(block);
}

TEST(saving_survives_each_failed_allocation_of_json) {
    APP lx_app *app = open_busy_app(fixture);
    char expected[256];
    snprintf(expected, sizeof expected, "%s", save(fixture, app, "undisturbed.glb"));
    json_set_alloc_funcs(json_allocate, json_release);
    for (long nth = 1; json_allocations_until_failure <= 0; nth++) {
        json_allocations_until_failure = nth;
        lx_status status = try_saving(fixture, app);
        if (json_blocks) fail_msg("with allocation %ld failing, %ld blocks leak", nth, json_blocks);
        if (status == LX_OK)
            assert_same_file(cx, fixture_path(fixture, "out.glb"), expected);
        else if (status != LX_ERROR_OUT_OF_MEMORY || json_allocations_until_failure > 0)
            fail_msg("with allocation %ld failing: %s", nth, app->cx.error.message);
    }
    json_set_alloc_funcs(malloc, free);
}

RUN_TESTS(CASE(a_world_built_in_code_comes_back), CASE(a_name_that_is_not_utf8_is_taken_as_latin1),
          CASE(instances_share_a_mesh_and_not_their_texels), CASE(a_grid_with_32_bit_indices_is_whole),
          CASE(a_mesh_that_outgrows_16_bit_indices_is_whole), CASE(a_primitive_is_split_across_pages),
          CASE(the_lightmap_takes_set_1_unless_a_texture_reads_it), CASE(gpu_instances_become_nodes_once_baked),
          CASE(nothing_piles_up_in_a_file_that_is_saved_or_baked_again),
          CASE(a_receiver_that_becomes_movable_gets_its_own_sets_back), CASE(edits_to_a_loaded_file_are_saved),
          CASE(a_loaded_material_that_is_changed_in_place_is_saved),
          CASE(a_sky_that_no_bake_holds_is_saved_as_it_stands), CASE(two_baked_models_keep_their_pages),
          CASE(a_view_that_is_replaced_may_name_another), CASE(the_bytes_do_not_depend_on_the_threads),
          CASE(a_failed_save_leaves_the_earlier_file), CASE(saving_survives_each_failed_allocation),
          CASE(saving_survives_each_failed_allocation_of_json))
