#include "support/files.h"

#include "base/text.h"
#include "os/path.h"
#include "os/thread.h"

#include <errno.h>

typedef struct Handover {
    OsMutex mutex;
    OsCondition condition;
    int turn;
} Handover;

static void take_turns(Handover *handover, int parity) {
    os_mutex_lock(&handover->mutex);
    for (int turn = parity; turn < 100; turn += 2) {
        while (handover->turn != turn) os_condition_wait(&handover->condition, &handover->mutex);
        handover->turn++;
        os_condition_wake_all(&handover->condition);
    }
    os_mutex_unlock(&handover->mutex);
}

static void take_odd_turns(void *handover) { take_turns(handover, 1); }

TEST(zeroed_mutexes_and_conditions_are_initialised) {
    Handover handover = {0};
    OsThread thread;
    assert_true(os_thread_start(&thread, take_odd_turns, &handover));
    take_turns(&handover, 0);
    os_thread_join(&thread);
    assert_int_equal(handover.turn, 100);
}

TEST(a_path_splits_into_its_folder_and_its_name) {
    static const char *const cases[][3] = {
        {"a.glb", ".", "a.glb"}, {"/a", "/", "a"}, {"a/b//c", "a/b", "c"}, {"a/", "a", ""}, {"../a", "..", "a"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        OS_PATH char *folder = os_path_folder(cases[i][0]);
        assert_string_equal(folder, cases[i][1]);
        assert_string_equal(os_path_name(cases[i][0]), cases[i][2]);
    }
    assert_true(os_path_is_within("/a", "/a/b") && os_path_is_within("/a", "/a") && os_path_is_within("/", "/a"));
    assert_false(os_path_is_within("/a", "/ab"));
    assert_true(has_extension("a.b/Room.GLB", ".glb"));
    assert_false(has_extension("a.glb/room", ".glb") || has_extension("room.glbx", ".glb"));
}

TEST(a_file_is_found_in_any_case_and_its_name_is_no_pattern) {
    const char *path = write_quoted(fixture, "Wood[1].PNG", "");
    OS_PATH char *found = os_path_find_file(fixture->folder, "wood[1].png", true);
    assert_string_equal(found, path);
#ifndef _WIN32 // Case never matters there.
    assert_null(os_path_find_file(fixture->folder, "wood[1].png", false));
#endif
    assert_null(os_path_find_file(fixture->folder, "*", true));
    assert_null(os_path_find_file(fixture->folder, ".", true));
}

TEST(a_lock_lasts_until_its_file_is_closed) {
    const char *path = write_quoted(fixture, "locked", "");
    OsFile first, second;
    assert_false(os_file_open(&first, path, OS_OPEN_CREATE_NEW));
    assert_int_equal(errno, EEXIST);
    assert_true(os_file_open(&first, path, OS_OPEN_UPDATE));
    assert_true(os_file_open(&second, path, OS_OPEN_UPDATE));
    assert_true(os_file_try_lock(first));
    assert_false(os_file_try_lock(second));
    os_file_close(&first);
    assert_true(os_file_try_lock(second));
    os_file_close(&second);
}

RUN_TESTS(CASE(zeroed_mutexes_and_conditions_are_initialised), CASE(a_path_splits_into_its_folder_and_its_name),
          CASE(a_file_is_found_in_any_case_and_its_name_is_no_pattern), CASE(a_lock_lasts_until_its_file_is_closed))
