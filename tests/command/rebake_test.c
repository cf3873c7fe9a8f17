// luxel bake on a baked file, and with a file's own lightmap UVs.
#include "support/bake.h"
#include "support/command.h"

#include <jansson.h>

#define FEW "--samples 4 --bounces 1 --probes off --texels-per-meter 8 "

static void write_row(Fixture *fixture) {
    write_squares(fixture, "row.gltf", "0, 1, 2, 3",
                  "'nodes': [{'name': 'a', 'mesh': 0}, {'name': 'b1', 'mesh': 0, 'translation': [3, 0, 0]},"
                  "{'name': 'b2', 'mesh': 0, 'translation': [6, 0, 0]},"
                  "{'name': 'cart', 'mesh': 0, 'translation': [9, 0, 0], 'extras': {'luxel_mobility': 'movable'}}]");
}

static Reading read_from(Fixture *fixture, const char *file, const char *name) {
    lx_app *app = open_file(fixture, file);
    Reading reading = read_lightmap(app, name);
    lx_app_destroy(app);
    return reading;
}

// The attributes of the first mesh's first primitive.
static size_t count_uv_sets(Fixture *fixture, const char *name) {
    static char file[1 << 16];
    size_t size = read_start(fixture, name, file, sizeof file), sets = 0;
    json_t *root = json_loadb(file + 20, size - 20, JSON_DISABLE_EOF_CHECK, NULL), *value;
    json_t *mesh = json_array_get(json_object_get(root, "meshes"), 0);
    const char *key;
    json_object_foreach(json_object_get(json_array_get(json_object_get(mesh, "primitives"), 0), "attributes"), key,
                        value) sets += !strncmp(key, "TEXCOORD_", 9);
    json_decref(root);
    return sets;
}

TEST(only_the_named_nodes_are_rebaked) {
    write_row(fixture);
    luxel_succeeds(fixture, "bake row.gltf -o first.glb " FEW "--sky 1,1,1 --intensity 2");
    luxel_succeeds(fixture, "bake first.glb --only b1 b2 -o second.glb --sky 3,3,3 --report report.json");
    assert_near(reported(fixture, "report.json", "bake.relit_receivers"), 2, 0);
    assert_near(reported(fixture, "report.json", "bake.samples"), 4, 0);
    assert_int_equal(read_from(fixture, "second.glb", "a").texels, read_from(fixture, "first.glb", "a").texels);
    assert_int_equal(read_from(fixture, "second.glb", "b2").layout, read_from(fixture, "first.glb", "b2").layout);
    assert_near(read_from(fixture, "second.glb", "b2").mean, 6, 0.05);

    write_quoted(fixture, "finer.json", "{'b1': {'luxel_density': 2}}");
    luxel_succeeds(fixture, "bake --only b* second.glb -o second.glb --settings finer.json --report report.json");
    assert_near(reported(fixture, "report.json", "bake.receivers"), 2, 0);
    assert_near(reported(fixture, "report.json", "bake.relit_receivers"), 1, 0);
    assert_int_equal(read_from(fixture, "second.glb", "a").texels, read_from(fixture, "first.glb", "a").texels);
    assert_near(read_from(fixture, "second.glb", "b1").mean, 6, 0.05);
    assert_int_equal(count_uv_sets(fixture, "second.glb"), count_uv_sets(fixture, "first.glb"));

    luxel_fails(fixture, "bake first.glb -o no.glb --only c", 1, "no node named \"c\"");
    luxel_fails(fixture, "bake first.glb -o no.glb --only cart", 1, "\"cart\" is movable");
    luxel_fails(fixture, "bake first.glb -o no.glb --only", 2, "--only needs a value");
    assert_false(file_exists(fixture, "no.glb"));
}

TEST(shards_of_a_partial_rebake_merge_to_the_same_texels) {
    write_row(fixture);
    luxel_succeeds(fixture, "bake row.gltf -o first.glb " FEW "--sky 1,1,1");
    luxel_succeeds(fixture, "bake first.glb -o whole.glb --only b1 b2 --sky 2,2,2");
    luxel_succeeds(fixture, "bake first.glb -o 1.shard --only b1 b2 --sky 2,2,2 --shard 1/2");
    luxel_succeeds(fixture, "bake first.glb -o 2.shard --only b1 b2 --sky 2,2,2 --shard 2/2");
    luxel_succeeds(fixture, "merge 1.shard 2.shard -o merged.glb");
    assert_int_equal(read_from(fixture, "merged.glb", "a").texels, read_from(fixture, "first.glb", "a").texels);
    assert_int_equal(read_from(fixture, "merged.glb", "b2").texels, read_from(fixture, "whole.glb", "b2").texels);
}

TEST(a_files_own_uvs_are_kept_through_rebakes) {
    // A triangle's corners, then its UVs.
    static const float data[] = {0, 0, 0, 0, 0, 2, 2, 0, 0, 0.25f, 0.25f, 0.25f, 0.75f, 0.75f, 0.25f};
    assert_ok(cx, file_write(cx, fixture_path(fixture, "own.bin"), &(Span){(const uint8_t *)data, sizeof data}, 1));
    write_quoted(fixture, "own.gltf",
                 "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0]}], 'nodes': [{'name': 'own', 'mesh': 0}],"
                 "'buffers': [{'uri': 'own.bin', 'byteLength': 60}],"
                 "'bufferViews': [{'buffer': 0, 'byteLength': 36}, {'buffer': 0, 'byteOffset': 36, 'byteLength': 24}],"
                 "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3', 'min': [0, 0, 0],"
                 " 'max': [2, 0, 2]}, {'bufferView': 1, 'componentType': 5126, 'count': 3, 'type': 'VEC2'}],"
                 "'meshes': [{'primitives': [{'attributes': {'POSITION': 0, 'TEXCOORD_0': 1, 'TEXCOORD_1': 1}}]}]}");
    const char *const lines[] = {"bake own.gltf -o own.glb " FEW "--sky 1,1,1 --lightmap-uvs keep",
                                 "bake own.glb -o own.glb " FEW "--lightmap-uvs keep",
                                 "bake own.glb -o own.glb --only own --resolution 64"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        luxel_succeeds(fixture, lines[i]);
        assert_int_equal(count_uv_sets(fixture, "own.glb"), 2);
        lx_app *app = open_file(fixture, "own.glb");
        assert_memory_equal(lightmap_of(app, "own")->layout->mesh->primitives[0].geometry->lightmap_uvs, &data[9], 24);
        assert_near(read_lightmap(app, "own").mean, 1, 0.01);
        lx_app_destroy(app);
    }
}

RUN_TESTS(CASE(only_the_named_nodes_are_rebaked), CASE(shards_of_a_partial_rebake_merge_to_the_same_texels),
          CASE(a_files_own_uvs_are_kept_through_rebakes))
