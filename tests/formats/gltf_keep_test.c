// What a bake and its exports keep of a file: all that a scene uses, understood or not, and nothing else.
#include "support/saved_file.h"

#include "formats/image_file.h"
#include "support/gltf_builder.h"

#include <stdio.h>

#define SECRET "not-for-the-web!"
#define OUTLINE "CESIUM_primitive_outline"

typedef struct Path {
    char text[256];
} Path;

static Path path_of(Fixture *fixture, const char *name) {
    Path path;
    snprintf(path.text, sizeof path.text, "%s", fixture_path(fixture, name));
    return path;
}

// Pages are small, so a large triangle is cut and its primitive split.
static Path bake(GltfBuilder *gltf) {
    builder_load(gltf);
    mock_bake(gltf->app, &LX_DESC(lx_bake_options, .texels_per_meter = 8, .page_size = 64));
    save(gltf->fixture, gltf->app, "baked.glb");
    return path_of(gltf->fixture, "baked.glb");
}

static Path export_as(GltfBuilder *gltf, const char *input, lx_export_form form) {
    Path path = path_of(gltf->fixture, "export.glb");
    builder_load_file(gltf, input);
    assert_ok(&gltf->app->cx,
              !lx_export_baked(gltf->app, gltf->asset, path.text, &LX_DESC(lx_export_options, .form = form), NULL));
    return path;
}

static bool has_secret(Context *cx, const char *path) {
    OWNED Bytes file = {0};
    assert_ok(cx, file_read(cx, path, SIZE_MAX, &file));
    return memmem(file.at, file.count, SECRET, strlen(SECRET)) != NULL;
}

// Buffer 1 and view 2 are a private file, and accessor 2 reads them. Image 0 is a PNG with the secret after its end,
// and image 1 is the private file. Each has a texture. Nothing uses any of these.
static void add_private_files(GltfBuilder *gltf) {
    write_file(gltf->fixture, ".env", SECRET, strlen(SECRET));
    static const char PNG[] = "\x89PNG\r\n\x1a\n" SECRET;
    write_file(gltf->fixture, "private.png", PNG, sizeof PNG);
    builder_edit(gltf, "buffers/1={'uri': '.env', 'byteLength': 16}; bufferViews/2={'buffer': 1, 'byteLength': 16}; "
                       "accessors/2={'bufferView': 2, 'componentType': 5126, 'count': 4, 'type': 'SCALAR'}; "
                       "images=[{'uri': 'private.png'}, {'uri': '.env'}]; textures=[{'source': 0}, {'source': 1}]");
}

#define UNREAD_TEXTURE "materials/0/extensions/KHR_materials_coat/coatTexture/index"
#define SECRET_MESH "meshes/1/primitives=[{'attributes': {'_X': 2}, 'mode': 0}]; "

TEST(what_no_scene_uses_stays_out) {
    static const char *const EDITS[] = {
        "extras/count=2",
        "materials/0/emissiveTexture/index=0",
        SECRET_MESH "meshes/2/primitives=[{'attributes': {'POSITION': 0}}]; nodes/0/mesh=2; nodes/1/mesh=1",
        "skins/0={'joints': [0], 'inverseBindMatrices': 2}",
        "animations/0={'channels': [{'sampler': 1, 'target': {}}], 'samplers': [{'input': 2, 'output': 2}, "
        "{'input': 1, 'output': 1}]}",
        PRIMITIVE "/material=0; " UNREAD_TEXTURE "=1",
        "extensions/KHR_lights_punctual/lights=[{'type': 'point', 'intensity': 2, 'color': [1, 0, 0]}]",
        "extensions/ACME_fog={'mode': 1, 'texCoord': 2}",
        "nodes/0/extensions/OMI_physics_body/motion={'mass': 2, 'centerOfMass': [0, 0, 0]}",
        "nodes/0/extensions/ACME_glow/glowTexture/index=1"};
    for (size_t i = 0; i < COUNT_OF(EDITS); i++) {
        GLTF_BUILDER(gltf);
        add_private_files(gltf);
        builder_edit(gltf, "%s", EDITS[i]);
        Path baked = bake(gltf);
        if (has_secret(cx, baked.text)) fail_msg("it is in the bake, with %s", EDITS[i]);
        if (strstr(EDITS[i], "/index=1")) assert_contains(fixture->log, "images[1] \".env\" is no image");
        builder_load_file(gltf, baked.text);
    }
}

TEST(what_a_scene_or_an_unknown_extension_refers_to_is_kept) {
    static const char *const EDITS[] = {PRIMITIVE "/material=0; " UNREAD_TEXTURE "=0",
                                        SECRET_MESH "nodes/1/mesh=1; scenes/1/nodes=[1]",
                                        SECRET_MESH "nodes/1/mesh=1; nodes/0/extensions/MSFT_lod/ids=[1]",
                                        "extensions/ACME_data/bufferView=2",
                                        "extensions/ACME_data/tables=[{'values': 2}]",
                                        "extensions/ACME_sky/faces=[[0]]",
                                        "extras/additionalTextures=[{'index': 0}]",
                                        "textures/0={'extensions': {'ACME_codec': {'source': 1}}}; " PRIMITIVE
                                        "/material=0; " UNREAD_TEXTURE "=0"};
    for (size_t i = 0; i < COUNT_OF(EDITS); i++) {
        GLTF_BUILDER(gltf);
        add_private_files(gltf);
        builder_edit(gltf, "%s", EDITS[i]);
        Path baked = bake(gltf);
        if (strstr(EDITS[i], "ACME_sky")) assert_contains(fixture->log, "\"private.png\" is copied only because");
        if (!has_secret(cx, baked.text) || !has_secret(cx, export_as(gltf, baked.text, LX_EXPORT_FORM_LIGHTMAP).text))
            fail_msg("it is lost, with %s", EDITS[i]);
    }
}

TEST(an_unused_item_leaves_a_placeholder_so_that_indices_hold) {
    GLTF_BUILDER(gltf);
    add_private_files(gltf);
    int texture = builder_png(gltf, 1, 1, (const uint8_t[]){1, 2, 3, 4});
    builder_edit(
        gltf,
        "materials=[{'name': 'spare', 'normalTexture': {'index': 0}}, {'emissiveTexture': {'index': %d}}]; " PRIMITIVE
        "/material=1",
        texture);
    Path baked = bake(gltf);
    HELD GltfDocument *file = read_document(cx, baked.text);
    assert_json(file, "materials/0", "{'name': 'spare'}");
    assert_json(file, "textures", "[{'name': 'LUXEL_unused'}, {'name': 'LUXEL_unused'}, {'source': 2}]");
    HELD Image *placeholder = image_decode(cx, "", file->images[0]);
    assert_ok(cx, placeholder);
    builder_load_file(gltf, baked.text);
    assert_memory_equal(builder_primitive(gltf, "thing")->material->textures[TEXTURE_EMISSION].image->pixels,
                        "\1\2\3\4", 4);
}

TEST(bytes_of_a_view_that_no_accessor_reads_stay_out) {
    static const struct {
        char before[16];
        struct {
            float position[3];
            char between[16];
        } vertices[3];
        char after[28];
    } DATA = {SECRET, {{{0, 0, 0}, SECRET}, {{5, 0, 0}, SECRET}, {{0, 7, 0}, SECRET}}, SECRET};
    for (int interleaved = 0; interleaved < 2; interleaved++) {
        GLTF_BUILDER(gltf);
        int view = builder_view(gltf, &DATA, sizeof DATA);
        builder_edit(gltf, "accessors/0/bufferView=%d; nodes/0/extras/luxel_mobility='movable'", view);
        if (interleaved)
            builder_edit(gltf, "accessors/0/byteOffset=16; bufferViews/%d/byteStride=28", view);
        else // The second vertex alone, as a sparse value.
            builder_edit(gltf,
                         "accessors/0/bufferView=0; accessors/0/sparse={'count': 1, 'indices': {'bufferView': 1, "
                         "'byteOffset': 2, 'componentType': 5123}, 'values': {'bufferView': %d, 'byteOffset': 44}}",
                         view);
        Path baked = bake(gltf);
        assert_false(has_secret(cx, baked.text));
        builder_load_file(gltf, baked.text);
        const Geometry *geometry = builder_primitive(gltf, "thing")->geometry;
        assert_floats(geometry->positions, 0, 0, 0, 5, 0, 0, 0, interleaved ? 7 : 1, 0);
    }
}

// ---- Extensions that name vertices ----

// A square of side 1 that is drawn 20 m wide, after three vertices that no triangle uses. Two sides are outlined.
static void build_square(GltfBuilder *gltf) {
    int positions = builder_floats(gltf, "VEC3", 9, 9, 9, 9, 9, 9, 9, 9, 9, 1, 1, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0);
    int indices = builder_accessor(gltf, "SCALAR", GLTF_UNSIGNED_BYTE, VALUES(uint8_t, 5, 6, 3, 5, 3, 4));
    int outline = builder_accessor(gltf, "SCALAR", GLTF_UNSIGNED_BYTE, VALUES(uint8_t, 6, 5, 4, 5));
    int ids = builder_floats(gltf, "SCALAR", 0, 0, 0, 30, 40, 50, 60);
    builder_edit(gltf,
                 "nodes/0/scale=[20, 20, 20]; " PRIMITIVE
                 "={'attributes': {'POSITION': %d, '_FEATURE_ID_0': %d}, 'indices': %d, "
                 "'extensions': {'" OUTLINE "': {'indices': %d}, 'EXT_mesh_features': {'featureIds': "
                 "[{'featureCount': 7}, {'featureCount': 4, 'attribute': 0}]}}}",
                 positions, ids, indices, outline);
}

static float *read_floats(Context *cx, const GltfDocument *file, Json object, const char *key, uint32_t *count) {
    OWNED GltfElements elements = {0};
    assert_ok(cx, gltf_read_accessor(cx, file, object, key, &elements));
    *count = elements.count;
    float *values = gltf_elements_to_floats(cx, &elements, elements.width);
    assert_ok(cx, values);
    return values;
}

// Returns the length of its outline.
static float check_piece(Context *cx, const GltfDocument *file, Json primitive) {
    Json attributes = member_of(primitive, "attributes"), extensions = member_of(primitive, "extensions");
    uint32_t count;
    OWNED Float3 *positions = (Float3 *)read_floats(cx, file, attributes, "POSITION", &count);
    OWNED float *given = read_floats(cx, file, attributes, "_FEATURE_ID_0", &count);
    OWNED float *implicit = read_floats(cx, file, attributes, "_FEATURE_ID_1", &count);
    for (uint32_t i = 0; i < count; i++) {
        static const Float3 CORNERS[] = {[3] = {1, 1, 0}, {0, 1, 0}, {0, 0, 0}, {1, 0, 0}};
        assert_in_range(implicit[i], 3, 6);
        assert_true(given[i] == 10 * implicit[i]);
        assert_true(length(unpack3(positions[i]) - unpack3(CORNERS[(int)implicit[i]])) < 0.75f);
    }
    if (!has_field(extensions, OUTLINE)) return 0;
    OWNED float *ends = read_floats(cx, file, member_of(extensions, OUTLINE), "indices", &count);
    float total = 0;
    for (uint32_t i = 0; i < count; i += 2) {
        Float3 a = positions[(int)ends[i]], b = positions[(int)ends[i + 1]];
        assert_true((a.x == 0 && b.x == 0) || (a.y == 0 && b.y == 0));
        total += length(unpack3(a) - unpack3(b));
    }
    return total;
}

static void check_square(Context *cx, const char *path) {
    HELD GltfDocument *file = read_document(cx, path);
    Json primitives = member_of(gltf_item(file, "meshes", 0), "primitives");
    float total = 0;
    assert_true(length_of(primitives) > 2);
    for (uint32_t i = 0; i < length_of(primitives); i++) total += check_piece(cx, file, item_of(primitives, i));
    assert_near(total, 2, 1e-4);
    assert_json(file, PRIMITIVE "/extensions/EXT_mesh_features/featureIds/0/attribute", "1");
}

TEST(outlines_and_feature_ids_follow_vertices_that_are_renumbered_and_cut) {
    GLTF_BUILDER(gltf);
    build_square(gltf);
    Path baked = bake(gltf);
    check_square(cx, baked.text);
    check_square(cx, export_as(gltf, baked.text, LX_EXPORT_FORM_WEB).text);
    check_square(cx, export_as(gltf, baked.text, LX_EXPORT_FORM_LIGHTMAP).text);
    check_square(cx, export_as(gltf, baked.text, LX_EXPORT_FORM_UNLIT).text);
}

TEST(the_uv_set_of_a_feature_texture_is_not_displaced) {
    GLTF_BUILDER(gltf);
    int uvs = builder_floats(gltf, "VEC2", 0, 0, 1, 0, 0, 1), texture = builder_png(gltf, 1, 1, (const uint8_t[4]){0});
    builder_edit(gltf,
                 ATTRIBUTES "/TEXCOORD_0=%d; " ATTRIBUTES "/TEXCOORD_1=%d; " PRIMITIVE
                            "/extensions/EXT_mesh_features/featureIds=[{'texture': {'index': %d, 'texCoord': 1}}]",
                 uvs, uvs, texture);
    Path baked = bake(gltf);
    HELD GltfDocument *file = read_document(cx, baked.text);
    assert_json(file, "nodes/0/extensions/LUXEL_lightmap/primitives/0/texCoord", "2");
    assert_json(file, "textures/0", "{'source': 0}");
    export_as(gltf, baked.text, LX_EXPORT_FORM_UNLIT);
    assert_contains(fixture->log, "EXT_mesh_features is removed where it has textures on an unlit surface");
}

TEST(what_cannot_be_kept_is_removed_and_named) {
    static const struct {
        const char *holder, *name, *value;
    } CASES[] = {
        {PRIMITIVE, "FB_ngon_encoding", "{}"},      {PRIMITIVE, "ACME_creases", "{'sharp': {'indices': 1}}"},
        {PRIMITIVE, OUTLINE, "{'indices': 0}"},     {"meshes/0", "EXT_mesh_manifold", "{}"},
        {"nodes/0", "EXT_instance_features", "{}"}, {"scenes/0", "ACME_raw", "{'buffer': 0, 'byteLength': 4}"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        GLTF_BUILDER(gltf);
        char text[128];
        snprintf(text, sizeof text, "%s/extensions/%s", CASES[i].holder, CASES[i].name);
        builder_edit(gltf, "%s=%s; extensionsUsed=['%s']", text, CASES[i].value, CASES[i].name);
        HELD GltfDocument *file = read_document(cx, bake(gltf).text);
        assert_json(file, text, NULL);
        assert_json(file, "extensionsUsed", "['LUXEL_lightmap']");
        snprintf(text, sizeof text, "%s is removed where", CASES[i].name);
        assert_contains(fixture->log, text);
    }
}

TEST(an_export_animates_its_copy_of_a_material_and_drops_an_ignored_light) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf,
                 "materials/0={}; " PRIMITIVE "/material=0; animations/0={'samplers': [{'input': 1, 'output': 0}], "
                 "'channels': [{'sampler': 0, 'target': {'path': 'pointer', 'extensions': {'KHR_animation_pointer': "
                 "{'pointer': '/materials/0/pbrMetallicRoughness/baseColorFactor'}}}}]}; scenes/0/nodes=[0, 1]; "
                 "nodes/1={'extras': {'luxel_role': 'ignore'}, 'extensions': {'KHR_lights_punctual': {'light': 0}}}; "
                 "extensions/KHR_lights_punctual/lights=[{'type': 'point'}]");
    HELD GltfDocument *file = read_document(cx, export_as(gltf, bake(gltf).text, LX_EXPORT_FORM_LIGHTMAP).text);
    assert_json(file, PRIMITIVE "/material", "1");
    assert_json(file, "animations/0/channels/1/target/extensions/KHR_animation_pointer/pointer",
                "'/materials/1/pbrMetallicRoughness/baseColorFactor'");
    assert_json(file, "nodes/1/extensions", NULL);
}

RUN_TESTS(CASE(what_no_scene_uses_stays_out), CASE(what_a_scene_or_an_unknown_extension_refers_to_is_kept),
          CASE(an_unused_item_leaves_a_placeholder_so_that_indices_hold),
          CASE(bytes_of_a_view_that_no_accessor_reads_stay_out),
          CASE(outlines_and_feature_ids_follow_vertices_that_are_renumbered_and_cut),
          CASE(the_uv_set_of_a_feature_texture_is_not_displaced), CASE(what_cannot_be_kept_is_removed_and_named),
          CASE(an_export_animates_its_copy_of_a_material_and_drops_an_ignored_light))
