// The containers, and what their URIs may lead to.
#include "support/gltf_builder.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

// The builder's positions and indices.
#define BASE64 "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAABAAIAAAA="

static void assert_triangle(GltfBuilder *gltf, const char *path) {
    builder_load_file(gltf, path);
    assert_floats(builder_primitive(gltf, "thing")->geometry->positions, 0, 0, 0, 1, 0, 0, 0, 1, 0);
}

static const char *put_binary(GltfBuilder *gltf, const char *name) {
    return write_file(gltf->fixture, name, gltf->binary.at, gltf->binary.count);
}

static void make_folder(Fixture *fixture, const char *name) {
    assert_int_equal(mkdir(fixture_path(fixture, name), 0700), 0);
}

// Saves a .gltf in the folder "scene", whose buffer is at `uri`.
static const char *save_with_uri(GltfBuilder *gltf, const char *uri) {
    builder_edit(gltf, "buffers/0/uri='%s'", uri);
    return builder_save_json(gltf, "scene/scene.gltf");
}

TEST(the_kind_of_file_goes_by_content) {
    GLTF_BUILDER(gltf);
    const char *names[] = {"SCENE.GLB", "binary.gltf", "no extension"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_int_equal(rename(builder_save(gltf), fixture_path(fixture, names[i])), 0);
        assert_triangle(gltf, fixture_path(fixture, names[i]));
    }
    builder_edit(gltf, "buffers/0/uri='data:application/octet-stream;base64," BASE64 "'");
    assert_triangle(gltf, builder_save_json(gltf, "text.glb"));
}

TEST(text_may_have_a_byte_order_mark_and_any_line_ends) {
    GLTF_BUILDER(gltf);
    builder_load_file(gltf, write_quoted(fixture, "a.gltf",
                                         "\xef\xbb\xbf\r\n{'asset': {'version': '2.0'},\r\n\t'scene': 0.0, 'scenes': "
                                         "[{'nodes': [0]}], 'nodes': [{'name': 'caf\\u00e9', "
                                         "'extras': 100000000000000000000}]}\r\n"));
    builder_entity(gltf, "café");
    static const uint16_t wide[] = u"\ufeff{\"asset\": {\"version\": \"2.0\"}, \"scenes\": [{\"nodes\": [0]}],\r\n"
                                   u"\"nodes\": [{\"name\": \"t\u00fcr\"}]}\r\n";
    builder_load_file(gltf, write_file(fixture, "a.gltf", wide, sizeof wide - 2));
    builder_entity(gltf, "tür");
    builder_refuse_file(gltf, write_file(fixture, "a.gltf", wide, sizeof wide - 3), LX_ERROR_BAD_FILE, "is not UTF-16");
}

TEST(data_uris_may_be_base64_or_escaped) {
    GLTF_BUILDER(gltf);
    make_folder(fixture, "scene");
    assert_triangle(gltf, save_with_uri(gltf, "DATA:application/gltf-buffer;BASE64," BASE64));
    char escaped[256] = "data:,";
    for (size_t i = 0; i < gltf->binary.count; i++) sprintf(escaped + 6 + 3 * i, "%%%02X", gltf->binary.at[i]);
    assert_triangle(gltf, save_with_uri(gltf, escaped));
    builder_refuse_file(gltf, save_with_uri(gltf, "data:;base64,AA!A"), LX_ERROR_BAD_FILE,
                        "buffers[0].uri: character 3 of the data is not base64");
    builder_refuse_file(gltf, save_with_uri(gltf, "data:;base64,AAAA"), LX_ERROR_BAD_FILE,
                        "buffers[0]: its data is cut off: it has 3 of 44 bytes");
}

TEST(file_names_may_have_spaces_escapes_and_other_scripts) {
    GLTF_BUILDER(gltf);
    make_folder(fixture, "scene");
    make_folder(fixture, "scene/sub");
    const char *cases[][2] = {{"scene/a b.bin", "a b.bin"},        {"scene/c d.bin", "c%20d.bin"},
                              {"scene/部屋.bin", "部屋.bin"},      {"scene/дом.bin", "%D0%B4%d0%be%D0%BC.bin"},
                              {"scene/100%.bin", "100%.bin"},      {"scene/e%20f.bin", "e%20f.bin"},
                              {"scene/g+h#1.bin", "g+h#1.bin"},    {"scene/sub/i.bin", "./sub/../sub/i.bin"},
                              {"scene/sub/j.bin", "sub\\\\j.bin"}, {"scene/k.bin", "../scene/k.bin"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_binary(gltf, cases[i][0]);
        assert_triangle(gltf, save_with_uri(gltf, cases[i][1]));
    }
}

TEST(a_uri_stays_in_the_scenes_folder_unless_the_root_is_wider) {
    GLTF_BUILDER(gltf);
    make_folder(fixture, "scene");
    make_folder(fixture, "scenery");
    char absolute[256];
    snprintf(absolute, sizeof absolute, "%s", put_binary(gltf, "outside.bin"));
    put_binary(gltf, "scenery/a.bin");
    assert_int_equal(symlink("../outside.bin", fixture_path(fixture, "scene/link.bin")), 0);
    assert_int_equal(symlink("..", fixture_path(fixture, "scene/up")), 0);

    const char *uris[] = {
        "../outside.bin", "%2e%2E%2foutside.bin", "..\\\\outside.bin", "../scenery/a.bin", "link.bin", "up/outside.bin",
        absolute};
    for (size_t i = 0; i < COUNT_OF(uris); i++) {
        const char *path = save_with_uri(gltf, uris[i]);
        gltf->options.uri_root = NULL;
        builder_refuse_file(gltf, path, LX_ERROR_FORBIDDEN_URI,
                            "is outside the scene's folder; --uri-root allows more");
        gltf->options.uri_root = fixture->folder;
        assert_triangle(gltf, path);
    }
    gltf->options.uri_root = fixture_path(fixture, "nowhere");
    builder_refuse(gltf, LX_ERROR_NOT_FOUND, "nowhere does not exist");
}

TEST(a_wider_root_still_has_the_scenes_own_folder) {
    GLTF_BUILDER(gltf);
    make_folder(fixture, "scene");
    make_folder(fixture, "library");
    put_binary(gltf, "scene/own.bin");
    put_binary(gltf, "library/shared.bin");
    put_binary(gltf, "outside.bin");
    char library[256];
    snprintf(library, sizeof library, "%s", fixture_path(fixture, "library"));
    gltf->options.uri_root = library;
    assert_triangle(gltf, save_with_uri(gltf, "own.bin"));
    assert_triangle(gltf, save_with_uri(gltf, "../library/shared.bin"));
    builder_refuse_file(gltf, save_with_uri(gltf, "../outside.bin"), LX_ERROR_FORBIDDEN_URI, "is outside");
}

TEST(a_refusal_does_not_tell_what_exists_outside) {
    GLTF_BUILDER(gltf);
    make_folder(fixture, "scene");
    builder_refuse_file(gltf, save_with_uri(gltf, "../missing.bin"), LX_ERROR_FORBIDDEN_URI, "is outside");
    builder_refuse_file(gltf, save_with_uri(gltf, "../no/such/folder.bin"), LX_ERROR_FORBIDDEN_URI, "is outside");
    builder_refuse_file(gltf, save_with_uri(gltf, "no/such/folder.bin"), LX_ERROR_NOT_FOUND, "cannot read");
}

TEST(a_uri_with_a_scheme_or_a_host_is_refused_whatever_the_root) {
    GLTF_BUILDER(gltf);
    make_folder(fixture, "scene");
    gltf->options.uri_root = fixture->folder;
    char file[300], host[300];
    snprintf(file, sizeof file, "file://%s", put_binary(gltf, "scene/a.bin"));
    snprintf(host, sizeof host, "/%s", fixture_path(fixture, "scene/a.bin"));
    const char *uris[] = {"https:a.bin", "HTTP:a.bin", "C:\\\\a.bin", file, host};
    for (size_t i = 0; i < COUNT_OF(uris); i++)
        builder_refuse_file(gltf, save_with_uri(gltf, uris[i]), LX_ERROR_FORBIDDEN_URI, "is not a relative path");
}

TEST(only_regular_files_are_read) {
    GLTF_BUILDER(gltf);
    make_folder(fixture, "scene");
    assert_int_equal(mkfifo(fixture_path(fixture, "scene/pipe"), 0600), 0);
    put_binary(gltf, "scene/a.bin");
    builder_refuse_file(gltf, save_with_uri(gltf, "pipe"), LX_ERROR_IO, "is not a regular file");
    builder_refuse_file(gltf, save_with_uri(gltf, ""), LX_ERROR_IO, "is a folder");
    builder_refuse_file(gltf, save_with_uri(gltf, "a.bin%00.png"), LX_ERROR_BAD_FILE, "is not a file's name");
    builder_refuse_file(gltf, fixture_path(fixture, "scene"), LX_ERROR_IO, "is a folder");
    builder_refuse_file(gltf, fixture_path(fixture, "missing.glb"), LX_ERROR_NOT_FOUND, "No such file");
}

TEST(a_foreign_file_is_told_apart) {
    GLTF_BUILDER(gltf);
    const struct {
        const char *text, *message;
        lx_status status;
    } cases[] = {
        {"", "is empty", LX_ERROR_BAD_FILE},
        {"v 0 0 0\n", "is not a glTF file", LX_ERROR_BAD_FILE},
        {"version https://git-lfs", "`git lfs pull`", LX_ERROR_BAD_FILE},
        {"{'name': 'a package'}", "is JSON but not glTF", LX_ERROR_BAD_FILE},
        {"{'asset':\n{'version': '2.0'}, 'x': NaN}", "JSON, line 2, column 28", LX_ERROR_BAD_FILE},
        {"{'asset': {'version': '2.0'}, 'x': 1e999}", "real number overflow", LX_ERROR_BAD_FILE},
        {"{'asset': {'version': '1.0'}}", "is glTF 1.0; export it as glTF 2.0", LX_ERROR_UNSUPPORTED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        builder_refuse_file(gltf, write_quoted(fixture, "a.glb", cases[i].text), cases[i].status, cases[i].message);
    builder_refuse_file(gltf, write_file(fixture, "a.glb", VALUES(uint32_t, 0x46546c67, 1, 12)), LX_ERROR_UNSUPPORTED,
                        "is binary glTF version 1");
    builder_refuse_file(gltf, write_file(fixture, "a.glb", VALUES(uint32_t, 0x46546c67, 2, 20, ~0u, 0x4e4f534a)),
                        LX_ERROR_BAD_FILE, "the chunk at byte 12 runs past the end");
}

TEST(a_file_that_is_cut_off_anywhere_says_so) {
    GLTF_BUILDER(gltf);
    OWNED Bytes binary = {0};
    OWNED Bytes text = {0};
    assert_ok(cx, file_read(cx, builder_save(gltf), SIZE_MAX, &binary));
    assert_ok(cx, file_read(cx, builder_save_json(gltf, "a.gltf"), SIZE_MAX, &text));
    for (size_t size = 4; size < binary.count; size++)
        builder_refuse_file(gltf, write_file(fixture, "cut", binary.at, size), LX_ERROR_BAD_FILE, "is cut off");
    for (size_t size = 1; size < text.count; size++)
        builder_refuse_file(gltf, write_file(fixture, "cut", text.at, size), LX_ERROR_BAD_FILE, "is cut off");
}

TEST(names_stay_text_in_errors_and_warnings) {
    GLTF_BUILDER(gltf);
    const char *name = "%s%n\\u001b[2J\\n\\u009b\\u202e部屋", *shown = "%s%n?[2J??????部屋";
    builder_edit(gltf, "meshes/0/name='%s'; " PRIMITIVE "/mode=1", name);
    builder_load(gltf);
    assert_contains(fixture->log, shown);
    builder_edit(gltf, "images/0/uri='%s'", name);
    builder_refuse(gltf, LX_ERROR_NOT_FOUND, shown);
    builder_edit(gltf, "extensionsRequired=['%s']", name);
    builder_refuse(gltf, LX_ERROR_UNSUPPORTED, shown);
}

RUN_TESTS(CASE(the_kind_of_file_goes_by_content), CASE(text_may_have_a_byte_order_mark_and_any_line_ends),
          CASE(data_uris_may_be_base64_or_escaped), CASE(file_names_may_have_spaces_escapes_and_other_scripts),
          CASE(a_uri_stays_in_the_scenes_folder_unless_the_root_is_wider),
          CASE(a_wider_root_still_has_the_scenes_own_folder), CASE(a_refusal_does_not_tell_what_exists_outside),
          CASE(a_uri_with_a_scheme_or_a_host_is_refused_whatever_the_root), CASE(only_regular_files_are_read),
          CASE(a_foreign_file_is_told_apart), CASE(a_file_that_is_cut_off_anywhere_says_so),
          CASE(names_stay_text_in_errors_and_warnings))
