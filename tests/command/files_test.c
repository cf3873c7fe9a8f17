// No output replaces a file that the run reads, or another output.
#include "support/command.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define QUICK " --samples 1 --texels-per-meter 4"
#define READ "would overwrite a file that this command reads"

static void write_house(Fixture *fixture) {
    write_squares(fixture, "floor.gltf", "0", "'nodes': [{'mesh': 0}]");
    luxel_succeeds(fixture, "render floor.gltf -o house.png --size 2x2");
    luxel_succeeds(fixture, "render floor.gltf -o sky.exr --size 2x1");
    write_quoted(fixture, "settings.json", "{}");
    write_quoted(fixture, "house.gltf",
                 "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0]}], 'nodes': [{'mesh': 0}],"
                 " 'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'material': 0}]}],"
                 " 'materials': [{'pbrMetallicRoughness': {'baseColorTexture': {'index': 0}}}],"
                 " 'textures': [{'source': 0}], 'images': [{'uri': 'house.png'}],"
                 " 'buffers': [{'uri': 'square.bin', 'byteLength': 72}],"
                 " 'bufferViews': [{'buffer': 0, 'byteLength': 72}],"
                 " 'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 6, 'type': 'VEC3'}]}");
}

static void assert_spares(Fixture *fixture, const char *name, const char *line, int exit_code, const char *words) {
    Context *cx = &fixture->cx;
    OWNED Bytes before = {0}, after = {0};
    assert_ok(cx, file_read(cx, fixture_path(fixture, name), 1 << 24, &before));
    luxel_fails(fixture, line, exit_code, words);
    assert_ok(cx, file_read(cx, fixture_path(fixture, name), 1 << 24, &after));
    assert_int_equal(before.count, after.count);
    assert_memory_equal(before.at, after.at, before.count);
}

static void make_link(Fixture *fixture, const char *name, const char *target) {
    assert_int_equal(symlink(target, fixture_path(fixture, name)), 0);
}

TEST(no_output_replaces_what_the_scene_is_made_of) {
    write_house(fixture);
    make_link(fixture, "link.png", "house.png");
    make_link(fixture, "link.glb", "square.bin");
    make_link(fixture, "here", ".");
    assert_int_equal(link(fixture_path(fixture, "house.png"), fixture_path(fixture, "hard.png")), 0);
    assert_spares(fixture, "house.png", "render house.gltf -o house.png --size 2x2", 1, "house.png: the image " READ);
    assert_spares(fixture, "house.png", "render house.gltf -o link.png --size 2x2", 1, READ);
    assert_spares(fixture, "hard.png", "render house.gltf -o here/hard.png --size 2x2", 1, READ);
    assert_spares(fixture, "square.bin", "info house.gltf --report square.bin" QUICK, 1, READ);
    assert_spares(fixture, "square.bin", "bake house.gltf -o link.glb" QUICK, 1, READ);
    assert_spares(fixture, "square.bin", "bake house.gltf -o square.bin --shard 1/1" QUICK, 1, READ);
    assert_spares(fixture, "sky.exr", "render house.gltf --sky sky.exr -o ./sky.exr", 2, READ);
    assert_spares(fixture, "settings.json", "info house.gltf --settings settings.json --report settings.json", 2, READ);
}

TEST(no_output_replaces_another) {
    write_squares(fixture, "floor.gltf", "0", "'nodes': [{'mesh': 0}]");
    make_link(fixture, "here", ".");
    luxel_fails(fixture, "bake floor.gltf -o a.glb --report here/a.glb", 2, "the report would overwrite the bake");
    luxel_fails(fixture, "bake floor.gltf -o a.glb --report a.glb.checkpoint", 2, "would overwrite the checkpoint");
    luxel_fails(fixture, "demo --report demo.png", 2, "the report would overwrite the image");
    assert_false(file_exists(fixture, "a.glb"));

    make_link(fixture, "link.json", "a.glb"); // It leads nowhere until the bake is written.
    luxel_fails(fixture, "bake floor.gltf -o a.glb --report link.json" QUICK, 1, "the report would overwrite the bake");
    luxel_succeeds(fixture, "bake a.glb -o here/a.glb" QUICK);
}

TEST(an_exports_side_files_are_outputs_too) {
    write_squares(fixture, "floor.gltf", "0", "'nodes': [{'mesh': 0}]");
    luxel_succeeds(fixture, "bake floor.gltf -o a.glb" QUICK);
    assert_spares(fixture, "a.glb", "export a.glb -o ./a.glb", 2, "the export would overwrite the scene");
    luxel_succeeds(fixture, "export a.glb -o pages --form pages");
    assert_spares(fixture, "pages/manifest.json", "export a.glb -o pages --form pages --report pages/manifest.json", 1,
                  "would overwrite the report");
    assert_int_equal(mkdir(fixture_path(fixture, "linked"), 0700), 0);
    make_link(fixture, "linked/manifest.json", "../a.glb");
    assert_spares(fixture, "a.glb", "export a.glb -o linked --form pages", 1, "would overwrite the scene");
}

TEST(an_export_to_a_folder_spares_what_is_not_an_earlier_export) {
    write_squares(fixture, "floor.gltf", "0", "'nodes': [{'mesh': 0}]");
    luxel_succeeds(fixture, "bake floor.gltf -o a.glb" QUICK);
    write_quoted(fixture, "sky.hdr", "the sky that the scene was baked with");
    assert_spares(fixture, "sky.hdr", "export a.glb -o . --form pages", 1, "sky.hdr: is not from an export");
    write_quoted(fixture, "manifest.json", "{'version': 1, 'name': 'A web app'}");
    assert_spares(fixture, "manifest.json", "export a.glb -o . --form pages", 1, "manifest.json: is not from an");
    luxel_succeeds(fixture, "export a.glb -o pages --form pages");
    luxel_succeeds(fixture, "export a.glb -o pages --form pages --page-format exr");
}

TEST(a_bake_does_not_replace_a_scene_of_another_format) {
    write_quoted(fixture, "floor.obj", "v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n");
    make_link(fixture, "link.glb", "floor.obj");
    assert_spares(fixture, "floor.obj", "bake floor.obj -o link.glb" QUICK, 2, "the bake would overwrite the scene");
}

TEST(a_shard_replaces_only_a_shard_and_a_merge_only_its_scene) {
    write_house(fixture);
    luxel_succeeds(fixture, "bake house.gltf -o a.glb" QUICK);
    assert_spares(fixture, "a.glb", "bake house.gltf -o a.glb --shard 1/1" QUICK, 1, "a.glb: is not a shard");
    luxel_succeeds(fixture, "bake house.gltf -o shard.glb --shard 1/1" QUICK);
    assert_spares(fixture, "shard.glb", "merge shard.glb -o shard.glb", 2, READ);
    assert_spares(fixture, "house.png", "merge shard.glb -o b.glb --report house.png", 1, READ);
    assert_spares(fixture, "house.gltf", "merge shard.glb -o b.glb --report house.gltf", 1, "overwrite the scene");
    luxel_succeeds(fixture, "bake a.glb -o shard.glb --shard 1/1" QUICK);
    luxel_succeeds(fixture, "merge shard.glb -o a.glb");
    luxel_succeeds(fixture, "bake house.gltf -o shard.glb --shard 1/2" QUICK);
    assert_spares(fixture, "shard.glb", "bake house.gltf -o shard.glb --shard 2/2" QUICK, 1, "holds shard 1/2");
}

// The test holds the checkpoint as a running bake does.
TEST(a_second_bake_leaves_the_running_ones_checkpoint) {
    write_squares(fixture, "floor.gltf", "0", "'nodes': [{'mesh': 0}]");
    luxel_succeeds(fixture, "bake floor.gltf -o a.glb.checkpoint --shard 1/1" QUICK);
    int held = open(fixture_path(fixture, "a.glb.checkpoint"), O_RDWR | O_CLOEXEC);
    assert_int_equal(flock(held, LOCK_EX), 0);
    assert_spares(fixture, "a.glb.checkpoint", "bake floor.gltf -o a.glb" QUICK, 0, "another bake is writing it");
    close(held);
    luxel_succeeds(fixture, "bake floor.gltf -o a.glb" QUICK);
    assert_false(file_exists(fixture, "a.glb.checkpoint"));
}

RUN_TESTS(CASE(an_export_to_a_folder_spares_what_is_not_an_earlier_export),
          CASE(a_bake_does_not_replace_a_scene_of_another_format), CASE(no_output_replaces_what_the_scene_is_made_of),
          CASE(no_output_replaces_another), CASE(an_exports_side_files_are_outputs_too),
          CASE(a_shard_replaces_only_a_shard_and_a_merge_only_its_scene),
          CASE(a_second_bake_leaves_the_running_ones_checkpoint))
