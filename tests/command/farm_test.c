// Shards, merging and checkpoints, through the command.
#include "support/command.h"

#include "bake/farm/shared_work.h"
#include "base/map.h"
#include "os/path.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SCENE "scene.gltf --sky 1,1,1 --sun 1,2,0,3 --texels-per-meter=64 --samples 2"

static void write_scene(Fixture *fixture) {
    write_squares(fixture, "scene.gltf", "0, 1", "'nodes': [{'mesh': 0}, {'mesh': 0, 'translation': [1, 0.5, 0]}]");
}

TEST(merged_shards_have_the_bytes_of_one_run) {
    write_scene(fixture);
    luxel_succeeds(fixture, "bake " SCENE " -o whole.glb");
    luxel_succeeds(fixture, "bake " SCENE " --shard 1/2 -o one.shard --threads 1");
    luxel_succeeds(fixture, "bake --shard=2/2 -o two.shard " SCENE " --memory-budget 1MiB");
    luxel_succeeds(fixture, "merge two.shard -o merged.glb one.shard --ray-budget 1e5 --report report.json");
    assert_same_files(fixture, "whole.glb", "merged.glb");
    assert_near(reported(fixture, "report.json", "bake.paths"), 0, 0);
    assert_false(file_exists(fixture, "one.shard.checkpoint"));

    luxel_fails(fixture, "merge one.shard -o merged.glb", 1, "shard 2/2 is missing");
    luxel_fails(fixture, "merge one.shard one.shard two.shard -o merged.glb", 1, "one.shard: is shard 1/2, and so is");
    luxel_fails(fixture, "merge one.shard whole.glb -o merged.glb", 1, "whole.glb: is not a shard");
    write_squares(fixture, "scene.gltf", "0", "'nodes': [{'mesh': 0}]");
    luxel_fails(fixture, "merge one.shard two.shard -o merged.glb", 1, "one.shard: was traced from another scene");
    assert_same_files(fixture, "whole.glb", "merged.glb");
}

static double trace_shard(Fixture *fixture, int index, const char *name) {
    char line[256];
    snprintf(line, sizeof line, "bake " SCENE " --shard %d/3 -o %s --report report.json", index, name);
    luxel_succeeds(fixture, line);
    return reported(fixture, "report.json", "bake.rays");
}

TEST(shards_share_what_all_need_and_do_without_what_they_cannot_read) {
    write_scene(fixture);
    luxel_succeeds(fixture, "bake " SCENE " -o whole.glb --report whole.json");
    double rays = trace_shard(fixture, 3, "3.shard") + trace_shard(fixture, 1, "1.shard");
    double second = trace_shard(fixture, 2, "2.shard");
    assert_true(rays + second <= reported(fixture, "whole.json", "bake.rays"));

    assert_int_equal(mkdir(fixture_path(fixture, "apart"), 0777), 0);
    assert_true(trace_shard(fixture, 2, "apart/2.shard") > second);
    assert_same_files(fixture, "2.shard", "apart/2.shard");

    // The first piece is cut off, and somebody else holds it for a while.
    SCOPED(checkpoint_file_close) CheckpointFile file = {0};
    SCOPED(shared_folder_close) SharedFolder folder = {0};
    assert_ok(cx, checkpoint_file_open(cx, &file, fixture_path(fixture, "2.shard")));
    assert_ok(cx, shared_folder_open(cx, fixture_path(fixture, "2.shard"), &file.header, &folder));
    checkpoint_file_close(&file);
    OS_PATH char *piece = os_path_format("%s/0", folder.path);
    assert_int_equal(truncate(piece, sizeof(CheckpointHeader) + 20), 0);
    assert_ok(cx, checkpoint_file_open_to_write(cx, &file, piece));
    pid_t process = start_luxel(fixture, "bake " SCENE " --shard 2/3 -o again.shard --report report.json", -1);
    while (!file_exists(fixture, "again.shard.checkpoint") && !file_exists(fixture, "again.shard")) usleep(10000);
    usleep(100000);
    checkpoint_file_close(&file);
    assert_int_equal(finish_luxel(fixture, process).exit_code, 0);
    assert_true(reported(fixture, "report.json", "bake.rays") > second);
    assert_same_files(fixture, "2.shard", "again.shard");

    luxel_succeeds(fixture, "merge 1.shard apart/2.shard 3.shard -o merged.glb");
    assert_same_files(fixture, "whole.glb", "merged.glb");
    assert_false(os_exists(folder.path));
}

static size_t count_matches(Fixture *fixture, const char *pattern) {
    glob_t found = {0};
    glob(fixture_path(fixture, pattern), 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

TEST(shared_work_is_hidden_from_wildcards_and_does_not_pile_up) {
    write_scene(fixture);
    assert_int_equal(mkdir(fixture_path(fixture, "shards"), 0777), 0);
    const char *lines[] = {"bake " SCENE " --shard 1/3 -o shards/1", "bake " SCENE " --shard 1/3 -o shards/1",
                           "bake " SCENE " --shard 1/3 -o shards/1 --seed 5"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        luxel_succeeds(fixture, lines[i]);
        assert_int_equal(count_matches(fixture, "shards/*"), 1);
        assert_int_equal(count_matches(fixture, "shards/.luxel-*.shared"), 1);
    }
}

TEST(wrong_usage_of_shards_and_budgets_is_named) {
    luxel_fails(fixture, "bake scene.gltf -o x --shard 3/2", 2, "--shard takes I/N");
    luxel_fails(fixture, "bake scene.gltf -o x --shard 0/2", 2, "--shard is 0/2");
    luxel_fails(fixture, "bake scene.gltf -o scene.gltf --shard 1/2", 2, "would overwrite the scene");
    luxel_fails(fixture, "bake scene.gltf -o x.glb --memory-budget lots", 2, "--memory-budget takes a number of bytes");
    luxel_fails(fixture, "merge -o x.glb", 2, "merge needs the shards");
    luxel_fails(fixture, "merge a b -o x.glb --samples 4", 2, "--samples is not a flag of this command");
}

TEST(a_killed_shard_goes_on_from_what_it_had_written) {
    write_scene(fixture);
    luxel_succeeds(fixture, "bake " SCENE " --shard 1/1 -o whole.shard");
    luxel_succeeds(fixture, "bake " SCENE " --shard 1/1 -o cut.shard");
    struct stat status;
    assert_int_equal(stat(fixture_path(fixture, "cut.shard"), &status), 0);
    assert_int_equal(rename(fixture_path(fixture, "cut.shard"), fixture_path(fixture, "cut.shard.checkpoint")), 0);
    assert_int_equal(truncate(fixture_path(fixture, "cut.shard.checkpoint"), status.st_size / 2), 0);
    luxel_succeeds(fixture, "bake " SCENE " --shard 1/1 -o cut.shard --report report.json");
    assert_true(reported(fixture, "report.json", "bake.resumed_blocks") > 0);
    assert_same_files(fixture, "whole.shard", "cut.shard");
}

static void mark_as_of_another_build(Fixture *fixture, const char *name) {
    Context *cx = &fixture->cx;
    OWNED Bytes file = {0};
    assert_ok(cx, file_read(cx, fixture_path(fixture, name), 1 << 24, &file));
    CheckpointHeader *header = (CheckpointHeader *)file.at;
    header->build++;
    header->checksum =
        hash_bytes(hash_bytes(0, header, offsetof(CheckpointHeader, checksum)), header + 1, header->note_size);
    assert_ok(cx, file_write(cx, fixture_path(fixture, name), &(Span){file.at, file.count}, 1));
}

TEST(the_work_of_another_build_is_not_mixed_in) {
    write_scene(fixture);
    luxel_succeeds(fixture, "bake " SCENE " --shard 1/1 -o a.shard");
    mark_as_of_another_build(fixture, "a.shard");
    luxel_fails(fixture, "merge a.shard -o merged.glb", 1, "a.shard: was traced by another build");
    assert_int_equal(rename(fixture_path(fixture, "a.shard"), fixture_path(fixture, "a.shard.checkpoint")), 0);
    assert_contains(luxel_succeeds(fixture, "bake " SCENE " --shard 1/1 -o a.shard --report r.json").out,
                    "another build");
    assert_true(reported(fixture, "r.json", "bake.resumed_blocks") == 0);
}

// The bake is mostly held still, so that a checkpoint falls due early in it.
TEST(a_killed_bake_goes_on_and_ends_with_the_bytes_of_an_unbroken_one) {
#define LONG_BAKE "bake scene.gltf --sky 1,1,1 --texels-per-meter 150 --samples 4 --probes off --threads 1"
    write_scene(fixture);
    luxel_succeeds(fixture, LONG_BAKE " -o whole.glb");
    pid_t process = start_luxel(fixture, LONG_BAKE " -o resumed.glb", -1);
    struct stat status = {0};
    while (status.st_size < 1 << 20 && !file_exists(fixture, "resumed.glb")) {
        kill(process, SIGSTOP);
        usleep(100000);
        kill(process, SIGCONT);
        usleep(2000);
        stat(fixture_path(fixture, "resumed.glb.checkpoint"), &status);
    }
    kill(process, SIGKILL);
    waitpid(process, NULL, 0);
    assert_false(file_exists(fixture, "resumed.glb"));

    assert_contains(luxel_succeeds(fixture, LONG_BAKE " -o resumed.glb").out, "Going on from resumed.glb.checkpoint");
    assert_same_files(fixture, "whole.glb", "resumed.glb");
    assert_false(file_exists(fixture, "resumed.glb.checkpoint"));
}

RUN_TESTS(CASE(merged_shards_have_the_bytes_of_one_run),
          CASE(shards_share_what_all_need_and_do_without_what_they_cannot_read),
          CASE(shared_work_is_hidden_from_wildcards_and_does_not_pile_up),
          CASE(wrong_usage_of_shards_and_budgets_is_named), CASE(the_work_of_another_build_is_not_mixed_in),
          CASE(a_killed_shard_goes_on_from_what_it_had_written),
          CASE(a_killed_bake_goes_on_and_ends_with_the_bytes_of_an_unbroken_one))
