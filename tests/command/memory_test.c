// Memory, as Linux counts it: the command on a machine with little, and what a block touches as it grows.
#include "support/command.h"

#include "os/posix/cgroup.h"

#include <jansson.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>

static void make_folder(Fixture *fixture, const char *name) {
    assert_int_equal(mkdir(fixture_path(fixture, name), 0700), 0);
}

static uint64_t limit_of(Fixture *fixture, const char *membership) {
    write_quoted(fixture, "cgroup", membership);
    return cgroup_memory_limit(fixture_path(fixture, "cgroup"), fixture->folder);
}

TEST(a_containers_limit_is_the_least_of_its_groups) {
    make_folder(fixture, "pod");
    make_folder(fixture, "pod/job");
    make_folder(fixture, "memory");
    write_quoted(fixture, "pod/job/memory.max", "max\n");
    assert_true(limit_of(fixture, "0::/pod/job\n") == UINT64_MAX);
    write_quoted(fixture, "pod/memory.max", "2000\n");
    assert_int_equal(limit_of(fixture, "0::/pod/job\n"), 2000);
    write_quoted(fixture, "memory/memory.limit_in_bytes", "3000\n");
    assert_int_equal(limit_of(fixture, "5:cpu:/pod\n4:memory:/docker/unseen\n0::/\n"), 3000);
    write_quoted(fixture, "memory.max", "1000\n");
    assert_int_equal(limit_of(fixture, "0::/\n"), 1000);
}

static Outcome run_within(Fixture *fixture, uint64_t bytes, const char *line) {
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_AS, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){bytes, usual.rlim_max}), 0);
    pid_t process = start_luxel(fixture, line, -1);
    assert_int_equal(setrlimit(RLIMIT_AS, &usual), 0);
    return finish_luxel(fixture, process);
}

TEST(a_frame_that_memory_cannot_hold_is_refused) {
    write_squares(fixture, "floor.gltf", "0", "'nodes': [{'mesh': 0}]");
    Outcome outcome = run_within(fixture, 2u << 30, "render floor.gltf -o a.png --size 16384x16384 --threads 2");
    assert_int_equal(outcome.exit_code, 1);
    assert_contains(outcome.err, "a frame of 16384 x 16384 pixels takes");
}

TEST(a_warning_says_when_the_machine_sets_the_density) {
    write_squares(fixture, "floor.gltf", "0", "'nodes': [{'mesh': 0, 'scale': [50, 1, 50]}]");
    Outcome outcome = run_within(fixture, 2u << 30, "info floor.gltf --max-texels 1e7 --threads 2");
    assert_contains(outcome.err, "max_texels is cut from 10000000");
    assert_contains(outcome.err, "2 GiB of memory");
    assert_string_equal(run_within(fixture, 2u << 30, "info floor.gltf --threads 2").err, "");
}

static void assert_estimate_holds(Fixture *fixture, const char *flags) {
    char line[128];
    snprintf(line, sizeof line, "info a.gltf --report info.json --samples 0 --probes off %s", flags);
    luxel_succeeds(fixture, line);
    snprintf(line, sizeof line, "bake a.gltf -o a.glb --report bake.json --samples 0 --probes off %s", flags);
    luxel_succeeds(fixture, line);
    double ratio =
        reported(fixture, "info.json", "bake.memory_bytes") / reported(fixture, "bake.json", "peak_memory_bytes");
    if (ratio < 0.75 || ratio > 1.6) fail_msg("the estimate is %.2f times what the bake took", ratio);
}

TEST(info_estimates_the_memory_of_many_objects) {
    write_squares(fixture, "a.gltf", "0", "'nodes': []");
    json_t *gltf = json_load_file(fixture_path(fixture, "a.gltf"), 0, NULL);
    json_t *roots = json_object_get(json_array_get(json_object_get(gltf, "scenes"), 0), "nodes");
    json_array_clear(roots);
    for (int i = 0; i < 10000; i++) {
        json_array_append_new(roots, json_integer(i));
        json_array_append_new(json_object_get(gltf, "nodes"),
                              json_pack("{s:i, s:[i,i,i]}", "mesh", 0, "translation", i % 100 * 3, 0, i / 100 * 3));
    }
    assert_int_equal(json_dump_file(gltf, fixture_path(fixture, "a.gltf"), 0), 0);
    json_decref(gltf);
    assert_estimate_holds(fixture, "--max-texels 1e5 --threads 2");
}

static long page_faults(void) {
    struct rusage usage;
    assert_int_equal(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_minflt;
}

// glibc would keep such a block on its heap, once it has seen a larger one freed, and copy it past its neighbour.
TEST(a_large_block_grows_without_being_copied) {
    enum { SIZE = 24 << 20 };
    SCOPED(context_close) Context own;
    assert_ok(&own, context_open(&own, &LX_DESC(lx_app_desc, .threads = 1)));
    mem_free(mem_alloc_raw(&own, 1, SIZE + (4 << 20)));
    OWNED char *block = mem_extend(&own, NULL, 1, SIZE);
    OWNED char *neighbour = mem_extend(&own, NULL, 1, SIZE);
    assert_true(block && neighbour);
    memset(block, 1, SIZE);
    long faults = page_faults();
    block = mem_extend(&own, block, 2, SIZE);
    assert_in_range(page_faults() - faults, 0, 7);
    assert_true(block && block[SIZE - 1] == 1 && block[SIZE] == 0);
}

RUN_TESTS(CASE(a_large_block_grows_without_being_copied), CASE(info_estimates_the_memory_of_many_objects),
          CASE(a_containers_limit_is_the_least_of_its_groups), CASE(a_frame_that_memory_cannot_hold_is_refused),
          CASE(a_warning_says_when_the_machine_sets_the_density))
