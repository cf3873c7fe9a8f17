// What only Windows has: drives, backslashes, a limit on the length of paths, and names that are devices.
#include "support/files.h"

#include "formats/gltf/uri.h"

#include <stdio.h>

TEST(a_path_may_have_a_drive_and_backslashes) {
    static const char *const cases[][3] = {
        {"C:\\a.glb", "C:\\", "a.glb"}, {"C:a", "C:", "a"}, {"d:/a\\b/c", "d:/a\\b", "c"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        OS_PATH char *folder = os_path_folder(cases[i][0]);
        assert_string_equal(folder, cases[i][1]);
        assert_string_equal(os_path_name(cases[i][0]), cases[i][2]);
    }
    assert_true(os_path_is_absolute("C:\\a") && os_path_is_absolute("c:/a") && os_path_is_absolute("\\a"));
    assert_false(os_path_is_absolute("a\\b") || os_path_is_absolute("C:a"));
    assert_true(os_path_is_within("C:/", "C:/a"));
}

TEST(a_long_path_of_any_letters_is_written_replaced_and_read) {
    char *path = os_path_format("%s", fixture->folder);
    enum { DEPTH = 12 };
    for (int i = 0; i < DEPTH; i++) {
        OS_PATH char *parent = path;
        path = os_path_format("%s\\Ярус %d — 部屋 🏠 of a long name", parent, i);
        assert_true(os_make_folder(path));
    }
    OS_PATH char *file = os_path_format("%s/é.bin", path);
    OWNED Bytes bytes = {0};
    assert_ok(cx, file_write(cx, file, &(Span){(const uint8_t *)"old", 3}, 1));
    assert_ok(cx, file_write(cx, file, &(Span){(const uint8_t *)"\n\x1a\r\n", 4}, 1));
    assert_ok(cx, file_read(cx, file, 99, &bytes));
    assert_int_equal(bytes.count, 4);
    assert_memory_equal(bytes.at, "\n\x1a\r\n", 4);
    OS_PATH char *resolved = os_path_resolve(file);
    assert_non_null(resolved);
    assert_contains(resolved, "/Ярус 11 — 部屋 🏠 of a long name/é.bin");
    assert_true(strlen(resolved) > 500 && os_remove_file(file));
    for (int i = 0; i < DEPTH; i++) {
        OS_PATH char *folder = path;
        assert_true(os_remove_folder(folder)); // So no temporary file is left either.
        path = os_path_folder(folder);
    }
    os_path_free(&path);
}

TEST(a_uri_may_have_a_drive_but_stays_in_its_folder) {
    assert_true(os_make_folder(fixture_path(fixture, "scene")) && os_make_folder(fixture_path(fixture, "scene/maps")));
    write_quoted(fixture, "secret", "");
    OS_PATH char *wood = os_path_format("%s", write_quoted(fixture, "scene/maps/wood.png", ""));
    SCOPED(uri_scope_close) UriScope scope = {0};
    const lx_source scene = {.path = fixture_path(fixture, "scene\\a.gltf")};
    assert_ok(cx, uri_scope_open(cx, &scene, NULL, &scope));
    const char *const found[] = {"maps\\wood.png", "MAPS/Wood.PNG", wood,
                                 fixture_path(fixture, "scene\\maps\\wood.png")};
    for (size_t i = 0; i < COUNT_OF(found); i++) {
        OS_PATH char *path = uri_resolve(cx, &scope, found[i]);
        assert_ok(cx, path);
        assert_string_equal(path, wood);
    }
    const char *const refused[] = {"..\\secret", fixture_path(fixture, "secret"), fixture_path(fixture, "missing"),
                                   "C:secret", "C:/missing"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        assert_null(uri_resolve(cx, &scope, refused[i]));
        assert_int_equal(cx->error.status, LX_ERROR_FORBIDDEN_URI);
    }
}

TEST(nul_is_a_device) {
    OWNED Bytes bytes = {0};
    assert_ok(cx, file_write(cx, "NUL", &(Span){(const uint8_t *)"x", 1}, 1));
    assert_false(file_read(cx, "NUL", 99, &bytes));
    assert_contains(cx->error.message, "not a regular file");
}

RUN_TESTS(CASE(a_path_may_have_a_drive_and_backslashes), CASE(a_long_path_of_any_letters_is_written_replaced_and_read),
          CASE(a_uri_may_have_a_drive_but_stays_in_its_folder), CASE(nul_is_a_device))
