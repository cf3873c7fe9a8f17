#include "support/files.h"

#include "base/text.h"
#include "os/path.h"
#include "os/thread.h"

#include <errno.h>
#include <pthread.h>

TEST(zeroed_mutexes_and_conditions_are_initialised) {
    static const pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static const pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    assert_memory_equal(&mutex, &(OsMutex){0}, sizeof mutex);
    assert_memory_equal(&condition, &(OsCondition){0}, sizeof condition);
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
    assert_null(os_path_find_file(fixture->folder, "wood[1].png", false));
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
