// The command on a machine with little memory.
#include "support/command.h"

#include "base/machine.h"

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

RUN_TESTS(CASE(a_containers_limit_is_the_least_of_its_groups), CASE(a_frame_that_memory_cannot_hold_is_refused),
          CASE(a_warning_says_when_the_machine_sets_the_density))
