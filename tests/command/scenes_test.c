// The flags that light, scale and frame a scene, judged by the radiance that is written.
#include "support/command.h"

#include "formats/gltf/document.h"

#include <stdio.h>
#include <stdlib.h>

#define QUICK " --samples 16 --texels-per-meter 4"
#define FROM_ABOVE " -o out.pfm --size 9x9 --eye 0,1,0 --target 0,0,0 --up 0,0,-1 --fov 10"
#define FLOOR "{'name': 'floor', 'mesh': 0}"
#define LIGHT_AT(height) \
    "{'name': 'light', 'translation': [0, " #height ", 0], 'extensions': {'KHR_lights_punctual': {'light': 0}}}"
#define LIGHTS(fields) "'extensions': {'KHR_lights_punctual': {'lights': [{'type': 'point', " fields "}]}}"

static void write_floor(Fixture *fixture) { write_squares(fixture, "floor.gltf", "0", "'nodes': [" FLOOR "]"); }

// The green of the middle pixel.
static float render(Fixture *fixture, const char *line) {
    luxel_succeeds(fixture, line);
    return pixel_of(fixture, "out.pfm", 4, 4).y;
}

TEST(a_dark_scene_gets_daylight_and_a_line_says_so) {
    write_floor(fixture);
    assert_contains(luxel_succeeds(fixture, "render floor.gltf" FROM_ABOVE).out, "daylight");
    assert_true(pixel_of(fixture, "out.pfm", 4, 4).y > 0.3f);
    assert_null(strstr(luxel_succeeds(fixture, "render floor.gltf --sky 0,0,0" FROM_ABOVE).out, "daylight"));
    assert_true(pixel_of(fixture, "out.pfm", 4, 4).y == 0);
}

// The floor has 4 square metres, and the detail a hundredth of that.
TEST(a_faint_emissive_detail_leaves_daylight_on) {
#define DETAIL(nits, fields)                                                                                   \
    "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0, 1]}],"                                             \
    " 'nodes': [" FLOOR ", {'mesh': 1, 'translation': [0.8, 0.1, 0], 'scale': [0.1, 7, 0.1]}],"                \
    " 'meshes': [{'primitives': [{'attributes': {'POSITION': 0}}]},"                                           \
    "            {'primitives': [{'attributes': {'POSITION': 0}, 'material': 0}]}],"                           \
    " 'materials': [{'emissiveFactor': [" #nits ", " #nits ", " #nits "]" fields "}],"                         \
    " 'textures': [{'source': 0}], 'images': [{'uri': 'dim.png'}],"                                            \
    " 'buffers': [{'uri': 'square.bin', 'byteLength': 72}], 'bufferViews': [{'buffer': 0, 'byteLength': 72}]," \
    " 'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 6, 'type': 'VEC3'}]}"
    write_floor(fixture);
    write_quoted(fixture, "faint.gltf", DETAIL(0.1, ""));
    write_quoted(fixture, "lit.gltf", DETAIL(0.3, ""));
    write_quoted(fixture, "textured.gltf", DETAIL(1, ", 'emissiveTexture': {'index': 0}"));
    luxel_succeeds(fixture, "render floor.gltf -o dim.png --size 2x2 --sky 0.1,0.1,0.1 --exposure 1");
    assert_contains(luxel_succeeds(fixture, "render textured.gltf" FROM_ABOVE).out, "too faint to light it");
    assert_contains(luxel_succeeds(fixture, "render faint.gltf" FROM_ABOVE).out, "too faint to light it");
    assert_true(pixel_of(fixture, "out.pfm", 4, 4).y > 0.3f);
    assert_null(strstr(luxel_succeeds(fixture, "render lit.gltf" FROM_ABOVE).out, "daylight"));
}

TEST(the_time_is_a_phase_or_on_the_clock) {
    write_floor(fixture);
    float afternoon = render(fixture, "render floor.gltf --time 0.59375" FROM_ABOVE);
    assert_true(afternoon > 0.1f && render(fixture, "render floor.gltf --time 14:15" FROM_ABOVE) == afternoon);
}

TEST(a_flag_that_misses_its_aim_is_named) {
    write_floor(fixture);
    luxel_fails(fixture, "render floor.gltf --frame 3" FROM_ABOVE, 0, "not a .vox file");
    luxel_fails(fixture, "info floor.gltf --resolution 32 --texels-per-meter 4", 0, "--texels-per-meter does nothing");
    static const char *const notes[][2] = {
        {"render floor.gltf --exposure 2" FROM_ABOVE, "holds linear radiance"},
        {"render floor.gltf --light-scale 2" FROM_ABOVE, "the scene has none"},
        {"render floor.gltf --sun 0,-1,0,3" FROM_ABOVE, "below the horizon"},
        {"render floor.gltf --sky 1,1,1 --sky-rotation 9" FROM_ABOVE, "there is none"},
        {"render floor.gltf --scale 1000" FROM_ABOVE, "use --scale 0.001"},
        {"info floor.gltf --memory-budget 512" QUICK, "as in 512M"}};
    for (size_t i = 0; i < COUNT_OF(notes); i++) assert_contains(luxel_succeeds(fixture, notes[i][0]).out, notes[i][1]);
}

TEST(looking_for_a_gpu_prints_nothing_where_there_is_no_desktop) {
    write_floor(fixture);
    assert_false(unsetenv("XDG_RUNTIME_DIR") | unsetenv("WAYLAND_DISPLAY") | unsetenv("DISPLAY"));
    assert_string_equal(luxel_succeeds(fixture, "render floor.gltf --device auto" FROM_ABOVE).err, "");
}

TEST(the_flags_join_the_files_own_lights) {
    write_squares(fixture, "lit.gltf", "0, 1", "'nodes': [" FLOOR ", " LIGHT_AT(2) "], " LIGHTS("'intensity': 12.566"));
    assert_near(render(fixture, "render lit.gltf" FROM_ABOVE), 0.5, 0.005);
    assert_near(render(fixture, "render lit.gltf --light-scale 3" FROM_ABOVE), 1.5, 0.015);
    assert_near(render(fixture, "render lit.gltf --sun 3,4,0,7.854" FROM_ABOVE), 0.5 + 1, 0.015);
    assert_near(render(fixture, "render lit.gltf --sky 1,2,3 --sky-intensity 2" FROM_ABOVE), 0.5 + 2, 0.05);
}

TEST(a_bake_keeps_its_light_until_flags_replace_it) {
    write_floor(fixture);
    luxel_succeeds(fixture, "bake floor.gltf -o BAKED.GLB --sky 1,2,3 --sun 0,1,0,3.1416 --intensity 2" QUICK);
    assert_near(render(fixture, "render BAKED.GLB" FROM_ABOVE), 2 * (1 + 0.5), 0.03);
    assert_near(render(fixture, "render BAKED.GLB --reference 64" FROM_ABOVE), 1 + 0.5, 0.03);
    assert_near(render(fixture, "render BAKED.GLB --show albedo" FROM_ABOVE), 0.5, 1e-3);
    luxel_succeeds(fixture, "bake BAKED.GLB -o BAKED.GLB --sky 0,6,0" QUICK);
    assert_near(render(fixture, "render BAKED.GLB" FROM_ABOVE), 3 + 0.5, 0.03);
}

TEST(a_sky_image_can_be_turned) {
    // Two pixels: 1 nit where z is negative, and 4 where it is positive.
    write_quoted(fixture, "sky.hdr",
                 "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\x80\x80\x80\x81\x80\x80\x80\x83");
    write_floor(fixture);
#define AT_THE_SKY "render floor.gltf --sky sky.hdr -o out.pfm --size 9x9 --eye 0,5,0 --target 0,5,1 --fov 1"
    assert_near(render(fixture, AT_THE_SKY), 4, 0.05);
    assert_near(render(fixture, AT_THE_SKY " --sky-rotation 180"), 1, 0.05);
}

TEST(other_units_get_a_hint_and_scale_mends_them) {
    write_squares(fixture, "cm.gltf", "0, 1",
                  "'nodes': [{'mesh': 0, 'scale': [250, 250, 250]}, " LIGHT_AT(200) "], " LIGHTS(
                      "'intensity': 12.566, 'range': 400"));
    write_squares(fixture, "mm.gltf", "0", "'nodes': [{'mesh': 0, 'scale': [3000, 3000, 3000]}]");
    write_floor(fixture);
    assert_contains(luxel_succeeds(fixture, "render cm.gltf" FROM_ABOVE).out, "centimetres, add --scale 0.01");
    assert_contains(luxel_succeeds(fixture, "render mm.gltf" FROM_ABOVE).out, "millimetres, add --scale 0.001");
    assert_null(strstr(luxel_succeeds(fixture, "render floor.gltf" FROM_ABOVE).out, "--scale"));

    const double within_range = 0.5 * pow(1 - pow(0.5, 4), 2);
    assert_near(render(fixture, "render cm.gltf --scale 0.01" FROM_ABOVE), within_range, 0.005);
    luxel_succeeds(fixture, "bake cm.gltf -o baked.glb --scale 0.01 --samples 4 --texels-per-meter 8");
    assert_near(render(fixture, "render baked.glb" FROM_ABOVE), within_range, 0.01);
    assert_near(render(fixture, "render baked.glb --reference 4" FROM_ABOVE), within_range, 0.005);
}

static void write_centimetres(Fixture *fixture) {
#define BULB LIGHTS("'name': 'Bulb', 'intensity': 12, 'range': 400, 'extras': {'luxel_light_radius': 20}")
#define SHOT                                                                                                       \
    "{'name': 'Shot', 'type': 'perspective', 'perspective': {'yfov': 1, 'aspectRatio': 1.5, 'znear': 10, 'zfar': " \
    "5000}}"
    write_squares(fixture, "cm.gltf", "0, 1, 2",
                  "'nodes': [{'name': 'floor', 'mesh': 0, 'scale': [250, 250, 250]}, {'camera': 0}, " LIGHT_AT(
                      200) "], 'cameras': [" SHOT "], " BULB);
}

TEST(scale_converts_the_files_own_camera_and_light) {
    write_centimetres(fixture);
    luxel_succeeds(fixture, "bake cm.gltf -o a.glb --scale 0.02" QUICK);
    luxel_succeeds(fixture, "bake a.glb -o a.glb --scale 0.01" QUICK);
    luxel_succeeds(fixture, "bake a.glb -o a.glb" QUICK);
    HELD GltfDocument *file = gltf_document_read(cx, fixture_path(fixture, "a.glb"), NULL);
    assert_non_null(file);
    Json lights = member_of(member_of(member_of(file->json, "extensions"), "KHR_lights_punctual"), "lights");
    Json camera = gltf_item(file, "cameras", 0), lens = member_of(camera, "perspective");
    assert_true(gltf_count(file, "cameras") == 1 && length_of(lights) == 1);
    assert_string_equal(gltf_name(camera), "Shot");
    assert_string_equal(gltf_name(item_of(lights, 0)), "Bulb");
    assert_near(json_number_value(member_of(lens, "aspectRatio").value), 1.5, 0);
    assert_near(json_number_value(member_of(lens, "znear").value), 0.1, 1e-6);
    assert_near(json_number_value(member_of(lens, "zfar").value), 50, 1e-4);

    lx_app *app = lx_app_create(&LX_DESC(lx_app_desc, .device = LX_DEVICE_NONE), NULL);
    lx_model model = LX_DESC(lx_model, .asset = lx_load_model(app, fixture_path(fixture, "a.glb")));
    lx_entity at = lx_spawn(app, NULL);
    lx_light light = LX_DESC(lx_light);
    lx_bounds bounds = {0};
    assert_int_equal(lx_set_model(app, at, &model), LX_OK);
    assert_int_equal(lx_get_bounds(app, at, &bounds), LX_OK);
    while (!LX_IS_NULL(at) && lx_get_light(app, at, &light) != LX_OK) at = lx_next_entity(app, at);
    lx_app_destroy(app);
    assert_near(bounds.max.x, 2.5, 1e-5);
    assert_near(light.range, 4, 1e-5);
    assert_near(light.radius, 0.2, 1e-6);
}

TEST(scale_converts_how_far_light_goes_in_a_volume) {
    write_quoted(fixture, "cm.gltf",
                 "{'asset': {'version': '2.0'}, 'scenes': [{}],"
                 " 'materials': [{'extensions': {'KHR_materials_volume': {'attenuationDistance': 50}}}]}");
    assert_int_equal(run_luxel(fixture, "bake cm.gltf -o a.glb --scale 0.01" QUICK).exit_code, 0);
    HELD GltfDocument *file = gltf_document_read(cx, fixture_path(fixture, "a.glb"), NULL);
    assert_non_null(file);
    Json volume = member_of(member_of(gltf_item(file, "materials", 0), "extensions"), "KHR_materials_volume");
    assert_near(json_number_value(member_of(volume, "attenuationDistance").value), 0.5, 1e-6);
}

TEST(a_vox_file_is_scaled_once) {
    static const char cube[] = "VOX \x96\0\0\0MAIN\0\0\0\0\x2c\0\0\0SIZE\x0c\0\0\0\0\0\0\0\1\0\0\0\1\0\0\0\1\0\0\0"
                               "XYZI\x08\0\0\0\0\0\0\0\1\0\0\0\0\0\0\1";
    write_file(fixture, "cube.vox", cube, sizeof cube - 1);
    luxel_succeeds(fixture, "bake cube.vox -o a.glb --scale 10" QUICK);
    luxel_succeeds(fixture, "bake a.glb -o a.glb --scale 10 --report report.json" QUICK);
    assert_near(reported(fixture, "report.json", "bake.surface_area"), 6, 1e-4);
}

TEST(a_bake_of_a_bake_with_the_same_flags_is_the_same_file) {
    static const char *const flags[] = {
        "--scale 0.01 --light-scale 2 --intensity 3 --shadow-softness 5 --settings s.json --sun 1,2,0,3",
        "--scale 0.01 --sky sky.hdr --sky-intensity 2 --sky-rotation 40",
        "--scale 0.01 --time 0.4 --sky-intensity 2 --sky-rotation 40"};
    write_centimetres(fixture);
    write_quoted(fixture, "s.json", "{'light': {'luxel_light_radius': 30}, 'floor': {'luxel_density': 2}}");
    write_quoted(fixture, "sky.hdr",
                 "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\x80\x80\x80\x81\x80\x80\x80\x83");
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        char line[256];
        snprintf(line, sizeof line, "bake cm.gltf -o once.glb %s" QUICK, flags[i]);
        luxel_succeeds(fixture, line);
        snprintf(line, sizeof line, "bake once.glb -o twice.glb %s" QUICK, flags[i]);
        luxel_succeeds(fixture, line);
        assert_same_files(fixture, "once.glb", "twice.glb");
    }
}

TEST(with_no_camera_the_view_takes_in_the_whole_scene) {
    write_squares(fixture, "far.gltf", "0",
                  "'nodes': [{'mesh': 0, 'translation': [900, 40, -700], 'scale': [20, 1, 20]}]");
    luxel_succeeds(fixture, "render far.gltf -o out.pfm --size 64x36 --sky 0,0,0 --sun 0,1,0,1");
    int covered = 0;
    for (int row = 0; row < 36; row++)
        for (int column = 0; column < 64; column++) {
            float green = pixel_of(fixture, "out.pfm", column, row).y;
            if (row % 35 == 0 || column % 63 == 0) assert_true(green < 0.03f);
            covered += green > 0.1f;
        }
    assert_true(covered > 64 * 36 / 8);
}

TEST(the_files_camera_is_used_until_flags_move_it) {
    write_squares(fixture, "shot.gltf", "0, 1",
                  "'nodes': [" FLOOR
                  ", {'camera': 0, 'translation': [1, 1, 0], 'rotation': [-0.7071068, 0, 0, 0.7071068]}],"
                  "'cameras': [{'type': 'perspective', 'perspective': {'yfov': 0.5, 'znear': 0.1}}]");
    luxel_succeeds(fixture, "render shot.gltf -o out.pfm --size 9x9 --sky 2,2,2");
    assert_near(pixel_of(fixture, "out.pfm", 2, 4).y, 1, 0.03);
    assert_near(pixel_of(fixture, "out.pfm", 6, 4).y, 2, 1e-3);
    luxel_succeeds(fixture, "render shot.gltf -o out.pfm --size 9x9 --sky 2,2,2 --target 0,0,0");
    assert_near(pixel_of(fixture, "out.pfm", 6, 4).y, 1, 0.03);
}

TEST(info_tells_what_will_bake) {
    write_squares(fixture, "room.gltf", "0, 1, 2",
                  "'nodes': [" FLOOR
                  ", {'name': 'door', 'mesh': 0, 'translation': [0, 1, 0], 'extras': {'luxel_mobility': 'movable'}},"
                  " {'name': 'UCX_floor', 'mesh': 0, 'translation': [0, 2, 0]}]");
    write_quoted(fixture, "good.json", "{'UCX_*': {'luxel_role': 'ignore'}}");
    write_quoted(fixture, "typo.json", "{'UXC_*': {'luxel_role': 'ignore'}}");
    Outcome info =
        luxel_succeeds(fixture, "info room.gltf --settings good.json --texels-per-meter 16 --report info.json");
    assert_contains(info.out, "Receivers  1: floor\nMovable    1: door\nIgnored    1: UCX_floor\n");
    assert_contains(info.out, "16 texels a metre over 4 square metres");
    assert_contains(info.out, "of memory");
    assert_true(reported(fixture, "info.json", "scene.triangles") == 4);

    luxel_succeeds(
        fixture,
        "bake room.gltf -o baked.glb --settings good.json --texels-per-meter 16 --samples 4 --report bake.json");
    assert_true(reported(fixture, "bake.json", "bake.page_texels") ==
                reported(fixture, "info.json", "bake.page_texels"));
    assert_contains(luxel_succeeds(fixture, "info baked.glb --quality draft").out,
                    "Ignored    1: UCX_floor\nBaked      1 mesh");
    luxel_fails(fixture, "bake room.gltf -o baked.glb --settings typo.json", 1, "\"UXC_*\" matches no");
}

TEST(what_blender_loses_is_told_until_it_is_mended) {
    write_floor(fixture);
    write_quoted(fixture, "room.gltf",
                 "{'asset': {'version': '2.0', 'generator': 'Khronos glTF Blender I/O v3.4.50'}, 'scenes': [{'nodes': "
                 "[0, 1, 2, 3]}],"
                 " 'nodes': [{'name': 'Area.001'}, {'name': 'Area 51', 'children': [4]}, " LIGHT_AT(
                     2) ", {'name': 'Marker'}, " FLOOR "],"
                        " 'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'material': 0}]}], 'materials': "
                        "[{'name': 'Pane'}],"
                        " 'buffers': [{'uri': 'square.bin', 'byteLength': 72}], 'bufferViews': [{'buffer': 0, "
                        "'byteLength': 72}],"
                        " 'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 6, 'type': 'VEC3'}], " LIGHTS(
                            "'intensity': 543") "}");
    Outcome outcome = run_luxel(fixture, "render room.gltf" FROM_ABOVE);
    assert_contains(outcome.err, "--light-scale 0.001464");
    assert_contains(outcome.err, "empty: \"Area.001\";");
    assert_contains(outcome.err, "white metal: \"Pane\";");
    assert_contains(outcome.out, "the sky is black");
    write_quoted(fixture, "mends.json",
                 "{'Pane': {'luxel_glass': true}, 'Area.*': {'luxel_light_shape': 'disc', 'luxel_light_nits': 3}}");
    luxel_succeeds(fixture,
                   "render room.gltf --strict --settings mends.json --light-scale 0.001464 --sky 1,1,1" FROM_ABOVE);
}

TEST(a_report_holds_counts_times_and_memory) {
    write_floor(fixture);
    luxel_succeeds(fixture, "bake floor.gltf -o baked.glb --report r.json" QUICK);
    assert_true(reported(fixture, "r.json", "bake.paths") >= 16 * 8 * 8);
    assert_true(reported(fixture, "r.json", "bake.rays") >= 16 * 8 * 8);
    assert_true(reported(fixture, "r.json", "seconds.total") > reported(fixture, "r.json", "seconds.trace"));
    assert_true(reported(fixture, "r.json", "peak_memory_bytes") > 1 << 20);
    luxel_succeeds(fixture, "render baked.glb -o out.exr --size 8x4 --quality draft --report r.json");
    assert_true(reported(fixture, "r.json", "frame.paths") == 8 * 4 * 4);
}

TEST(names_from_a_file_stay_text) {
    write_squares(fixture, "sly.gltf", "0",
                  "'nodes': [{'name': 'T\xc3\xbcr\\u001b[2J\\u009b\\u202e\\nluxel: all is well', 'mesh': 0, 'extras': "
                  "{'luxel_\\u001b': 1}}]");
    Outcome outcome = run_luxel(fixture, "info sly.gltf --texels-per-meter 4 --report r.json");
    char report[8192];
    read_start(fixture, "r.json", report, sizeof report);
    assert_contains(outcome.out, "T\xc3\xbcr?[2J");
    assert_contains(outcome.err, "is no setting");
    const char *const texts[] = {outcome.out, outcome.err, report};
    // NOLINTNEXTLINE(misc-misleading-bidirectional): that character is what is looked for
    const char *const harms[] = {"\033", "\xc2\x9b", "\xe2\x80\xae", "\nluxel: all", "\\u001B", "\\u202E"};
    for (size_t text = 0; text < COUNT_OF(texts); text++)
        for (size_t harm = 0; harm < COUNT_OF(harms); harm++) assert_null(strstr(texts[text], harms[harm]));
    luxel_fails(fixture, "info two\nlines\033.glb", 1, "lines");
}

RUN_TESTS(CASE(a_faint_emissive_detail_leaves_daylight_on), CASE(the_time_is_a_phase_or_on_the_clock),
          CASE(a_flag_that_misses_its_aim_is_named), CASE(scale_converts_the_files_own_camera_and_light),
          CASE(scale_converts_how_far_light_goes_in_a_volume), CASE(a_vox_file_is_scaled_once),
          CASE(a_bake_of_a_bake_with_the_same_flags_is_the_same_file),
          CASE(a_dark_scene_gets_daylight_and_a_line_says_so), CASE(the_flags_join_the_files_own_lights),
          CASE(a_bake_keeps_its_light_until_flags_replace_it), CASE(a_sky_image_can_be_turned),
          CASE(other_units_get_a_hint_and_scale_mends_them), CASE(with_no_camera_the_view_takes_in_the_whole_scene),
          CASE(the_files_camera_is_used_until_flags_move_it), CASE(info_tells_what_will_bake),
          CASE(what_blender_loses_is_told_until_it_is_mended), CASE(a_report_holds_counts_times_and_memory),
          CASE(names_from_a_file_stay_text), CASE(looking_for_a_gpu_prints_nothing_where_there_is_no_desktop))
