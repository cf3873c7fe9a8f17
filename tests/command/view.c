// `luxel view`, on an X server that tests/CMakeLists.txt starts for this program alone.
#include "command/desktop.h"
#include "support/gltf_builder.h"

#include <stdio.h>
#include <unistd.h>

#define WIDTH 96
#define HEIGHT 72
#define SIZE " --size 96x72"
#define CAMERA " --eye 0,3,3 --target 0,0,0 --fov 40"
#define LIGHT " --sky 0.2,0.4,0.8 --sun 1,2,0,2 --exposure 1"
#define BAKE " --samples 16 --texels-per-meter 8 --probes off"
#define ALIKE 0.5 // Of bytes, on average. Edges are sampled differently.

// A floor of 2 m, and a shelf above it.
static void write_scene(Fixture *fixture, const char *shelf_x) {
    char nodes[256];
    snprintf(nodes, sizeof nodes,
             "'nodes': [{'name': 'floor', 'mesh': 0},"
             " {'name': 'shelf', 'mesh': 0, 'translation': [%s, 0.5, 0], 'scale': [0.3, 0.3, 0.3]}]",
             shelf_x);
    write_squares(fixture, "scene.gltf", "0, 1", nodes);
}

// Beside a viewer, whose standard output must stay its own.
static void render(Fixture *fixture, const char *name, const char *format, ...) PRINTF_LIKE(3);
static void render(Fixture *fixture, const char *name, const char *format, ...) {
    char words[512], line[640];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    snprintf(line, sizeof line, "render %s -o %s", words, name);
    rename(fixture_path(fixture, "stdout"), fixture_path(fixture, "viewer.out"));
    rename(fixture_path(fixture, "stderr"), fixture_path(fixture, "viewer.err"));
    luxel_succeeds(fixture, line);
    rename(fixture_path(fixture, "viewer.out"), fixture_path(fixture, "stdout"));
    rename(fixture_path(fixture, "viewer.err"), fixture_path(fixture, "stderr"));
}

static Outcome quit(Desktop *desktop) {
    tap_with_control(desktop, XK_q);
    Outcome outcome = await_exit(desktop);
    assert_int_equal(outcome.exit_code, 0);
    return outcome;
}

static lx_vec3 point_from(const char *text) {
    char *end;
    lx_vec3 point = {.x = strtof(text, &end)};
    point.y = strtof(end + 1, &end);
    point.z = strtof(end + 1, &end);
    return point;
}

typedef struct Aim {
    lx_vec3 eye, target;
} Aim;

// It leaves the flags in the desktop's line.
static Aim ask_aim(Desktop *desktop) {
    tap_key(desktop, XK_c);
    const char *flags = await_words(desktop, "Camera: ");
    return (Aim){point_from(flags + strlen("--eye ")), point_from(strstr(flags, "--target ") + strlen("--target "))};
}

static float apart(lx_vec3 a, lx_vec3 b) { return hypotf(hypotf(a.x - b.x, a.y - b.y), a.z - b.z); }

static bool is_sky(int red, int green, int blue) { return abs(red - 124) + abs(green - 170) + abs(blue - 231) < 6; }
static bool is_dimmed_sky(int red, int green, int blue) { return red < green && green < blue && blue < 120; }
static bool is_black(int red, int green, int blue) { return red + green + blue == 0; }
static bool is_bright(int red, int green, int blue) { return red + green + blue > 400; }

TEST(without_glfw_or_a_display_one_line_says_so) {
    write_scene(fixture, "0.5");
    luxel_fails(fixture, "view scene.gltf -o baked.png", 2, "a bake is a .glb file");
    luxel_fails(fixture, "view missing.glb", 1, "missing.glb");

    char display[64];
    snprintf(display, sizeof display, "%s", getenv("DISPLAY"));
    unsetenv("DISPLAY");
    unsetenv("WAYLAND_DISPLAY");
    luxel_fails(fixture, "view scene.gltf", 1, "view needs a display");

    // The loader stops at these, so the command would not even start if it were linked to either.
    write_quoted(fixture, "libglfw.so.3", "");
    write_quoted(fixture, "libX11.so.6", "");
    setenv("LD_LIBRARY_PATH", fixture->folder, true);
    luxel_fails(fixture, "view scene.gltf", 1, "view needs GLFW");
    luxel_succeeds(fixture, "render scene.gltf -o out.png --size 8x8");
    unsetenv("LD_LIBRARY_PATH");
    setenv("DISPLAY", display, true);
}

TEST(the_mouse_and_the_keys_move_the_camera_and_pick) {
    write_scene(fixture, "0.5");
    Desktop desktop = open_viewer(fixture, "view scene.gltf" SIZE CAMERA LIGHT);
    const lx_vec3 origin = {0, 0, 0}, start = {0, 3, 3};
    tap_key(&desktop, XK_Tab);
    click_at(&desktop, Button1, WIDTH / 2, HEIGHT / 2);
    assert_near(apart(point_from(await_words(&desktop, "Picked floor at ")), origin), 0, 0.06);
    click_at(&desktop, Button1, 1, HEIGHT / 2);
    await_words(&desktop, "Picked nothing");

    drag_by(&desktop, Button1, 15, 5);
    Aim aim = ask_aim(&desktop);
    assert_true(aim.eye.x < -1 && aim.eye.y > 3.3);
    assert_near(apart(aim.target, origin), 0, 1e-3);
    assert_near(apart(aim.eye, origin), apart(start, origin), 1e-3);
    click_at(&desktop, Button4, WIDTH / 2, HEIGHT / 2);
    assert_near(apart(ask_aim(&desktop).eye, origin), apart(start, origin) / 1.2, 1e-3);
    drag_by(&desktop, Button1, 0, 200);
    assert_near(ask_aim(&desktop).eye.y, apart(start, origin) / 1.2, 1e-3); // It stops straight above.

    tap_key(&desktop, XK_Home);
    drag_by(&desktop, Button2, 18, 0);
    assert_near(ask_aim(&desktop).target.x, -2 * apart(start, origin) * tan(20 * M_PI / 180) * 18 / HEIGHT, 1e-3);
    tap_key(&desktop, XK_Home);
    drag_by(&desktop, Button3, 5, 0);
    aim = ask_aim(&desktop);
    assert_true(apart(aim.eye, start) < 1e-3 && aim.target.x > 0.2);

    tap_key(&desktop, XK_Home);
    hold_key(&desktop, XK_d, true);
    await_pixel(&desktop, 2, HEIGHT / 2, is_sky);
    await_pixel(&desktop, WIDTH / 2, HEIGHT / 2, is_sky); // The floor has gone by.
    hold_key(&desktop, XK_d, false);
    aim = ask_aim(&desktop);
    assert_true(aim.eye.x > 0.9 && fabsf(aim.eye.y - 3) < 1e-3);

    tap_key(&desktop, XK_Home);
    click_at(&desktop, Button1, 61, 28);
    await_words(&desktop, "Picked shelf");
    tap_key(&desktop, XK_f);
    assert_near(apart(ask_aim(&desktop).target, (lx_vec3){0.5f, 0.5f, 0}), 0, 1e-3);
    quit(&desktop);
}

TEST(the_window_shows_what_render_draws) {
    write_scene(fixture, "0.5");
    Desktop desktop = open_viewer(fixture, "view scene.gltf" SIZE CAMERA LIGHT);
    await_pixel(&desktop, 6, 6, is_dimmed_sky); // Under the frame's time.
    await_pixel(&desktop, 6, 45, is_sky);
    tap_key(&desktop, XK_Escape);
    tap_key(&desktop, XK_h);
    await_pixel(&desktop, 6, 45, is_dimmed_sky);
    tap_key(&desktop, XK_Tab);
    drag_by(&desktop, Button1, 10, 0);
    ask_aim(&desktop);
    char camera[sizeof desktop.line];
    memcpy(camera, desktop.line, sizeof camera);
    render(fixture, "lit.png", "scene.gltf %s" SIZE LIGHT, camera);
    await_image(&desktop, "lit.png", ALIKE);

    XResizeWindow(desktop.display, desktop.window, 60, 90);
    tap_key(&desktop, XK_3);
    render(fixture, "normal.png", "scene.gltf %s --size 60x90 --show normal" LIGHT, camera);
    await_image(&desktop, "normal.png", ALIKE);
    tap_key(&desktop, XK_p);
    await_words(&desktop, "Wrote scene-view.png");
    tap_key(&desktop, XK_p);
    await_words(&desktop, "Wrote scene-view-2.png");
    await_image(&desktop, "scene-view.png", ALIKE);

    tap_key(&desktop, XK_1);
    for (int i = 0; i < 3; i++) tap_key(&desktop, XK_period);
    render(fixture, "later.png", "scene.gltf %s --size 60x90 --time 0.53125 --exposure 1", camera);
    await_image(&desktop, "later.png", ALIKE);
    quit(&desktop);
}

TEST(the_time_of_a_physical_sky_moves_within_its_day) {
#define PLACE " --place 47,8 --date 2025-06-21 --exposure 1e-4"
    write_scene(fixture, "0.5");
    render(fixture, "later.png", "scene.gltf" SIZE CAMERA PLACE " --time 18:30");
    Desktop desktop = open_viewer(fixture, "view scene.gltf" SIZE CAMERA PLACE " --time 18:00");
    tap_key(&desktop, XK_Tab);
    for (int i = 0; i < 2; i++) tap_key(&desktop, XK_period);
    await_image(&desktop, "later.png", ALIKE);
    quit(&desktop);
}

TEST(a_key_changes_the_weather_that_a_flag_has_set) {
    write_scene(fixture, "0.5");
    render(fixture, "clear.png", "scene.gltf" SIZE CAMERA LIGHT);
    render(fixture, "fog.png", "scene.gltf --weather fog" SIZE CAMERA LIGHT);
    Desktop desktop = open_viewer(fixture, "view scene.gltf --weather fog" SIZE CAMERA LIGHT);
    tap_key(&desktop, XK_Tab);
    tap_key(&desktop, XK_space);
    await_image(&desktop, "fog.png", ALIKE);
    assert_true(difference_from(&desktop, "clear.png") > 10 * ALIKE);
    tap_key(&desktop, XK_v);
    await_image(&desktop, "clear.png", ALIKE);
    await_idle(&desktop);
    quit(&desktop);
}

TEST(it_reloads_and_a_broken_file_keeps_the_scene) {
    write_scene(fixture, "-0.5");
    render(fixture, "left.png", "scene.gltf" SIZE CAMERA LIGHT);
    write_scene(fixture, "0.5");
    render(fixture, "right.png", "scene.gltf" SIZE CAMERA LIGHT);
    Desktop desktop = open_viewer(fixture, "view scene.gltf" SIZE CAMERA LIGHT);
    tap_key(&desktop, XK_Tab);
    await_image(&desktop, "right.png", ALIKE);
    assert_true(difference_from(&desktop, "left.png") > 2 * ALIKE);

    assert_int_equal(truncate(fixture_path(fixture, "scene.gltf"), 100), 0);
    await_words(&desktop, "Kept the earlier scene");
    await_pixel(&desktop, 6, HEIGHT - 7, is_dimmed_sky); // Under the reason.
    click_at(&desktop, Button1, 61, 28);
    await_words(&desktop, "Picked shelf");
    write_scene(fixture, "-0.5");
    await_words(&desktop, "Reloaded");
    await_image(&desktop, "left.png", ALIKE);

    assert_int_equal(unlink(fixture_path(fixture, "square.bin")), 0);
    await_words(&desktop, "Kept the earlier scene");
    Outcome outcome = quit(&desktop);
    assert_contains(outcome.err, "luxel: scene.gltf");
    assert_contains(outcome.err, "square.bin");
}

TEST(a_named_camera_is_shown_and_stays_out_of_a_saved_bake) {
    write_squares(fixture, "scene.gltf", "0, 1, 2",
                  "'nodes': [{'mesh': 0}, {'camera': 0, 'translation': [0, 1, 9]},"
                  " {'name': 'Near', 'camera': 0, 'translation': [0, 0.5, 2]}],"
                  "'cameras': [{'type': 'perspective', 'perspective': {'yfov': 1, 'znear': 0.1}}]");
    luxel_succeeds(fixture, "bake scene.gltf -o baked.glb --sky 0.2,0.4,0.8 --sun 1,2,0,2" BAKE);
    render(fixture, "near.png", "baked.glb --camera Near --exposure 1" SIZE);
    Desktop desktop = open_viewer(fixture, "view scene.gltf --camera Near" SIZE LIGHT BAKE);
    tap_key(&desktop, XK_Tab);
    tap_key(&desktop, XK_r);
    await_words(&desktop, "Reloaded");
    tap_key(&desktop, XK_b);
    await_words(&desktop, "Baked ");
    tap_with_control(&desktop, XK_s);
    await_words(&desktop, "Wrote scene-baked.glb");
    assert_same_files(fixture, "scene-baked.glb", "baked.glb");
    await_image(&desktop, "near.png", ALIKE);
    assert_near(apart(ask_aim(&desktop).eye, (lx_vec3){0, 0.5f, 2}), 0, 1e-3);
    quit(&desktop);
}

TEST(it_reloads_when_an_objs_material_library_changes) {
    write_quoted(fixture, "floor.obj", "mtllib paint.mtl\nusemtl paint\nv -1 0 1\nv 1 0 1\nv 0 0 -1\nf 1 2 3\n");
    write_quoted(fixture, "paint.mtl", "newmtl paint\nKd 0 1 0\n");
    render(fixture, "green.png", "floor.obj" SIZE CAMERA LIGHT);
    write_quoted(fixture, "paint.mtl", "newmtl paint\nKd 1 0 0\n");
    Desktop desktop = open_viewer(fixture, "view floor.obj" SIZE CAMERA LIGHT);
    tap_key(&desktop, XK_Tab);
    write_quoted(fixture, "paint.mtl", "newmtl paint\nKd 0 1 0\n");
    await_words(&desktop, "Reloaded");
    await_image(&desktop, "green.png", ALIKE);
    quit(&desktop);
}

TEST(its_bake_is_that_of_the_command) {
    write_scene(fixture, "0.5");
    luxel_succeeds(fixture, "bake scene.gltf -o baked.glb --sky 0.2,0.4,0.8 --sun 1,2,0,2" BAKE);
    luxel_succeeds(fixture, "bake scene.gltf -o night.glb --time 0" BAKE);
    render(fixture, "night.png", "night.glb --show lightmap --exposure 1" SIZE CAMERA);
    render(fixture, "light.png", "baked.glb --show lightmap --exposure 1" SIZE CAMERA);
    Desktop desktop = open_viewer(fixture, "view scene.gltf" SIZE CAMERA LIGHT BAKE);
    tap_key(&desktop, XK_Tab);
    tap_key(&desktop, XK_4);
    tap_with_control(&desktop, XK_s);
    await_words(&desktop, "There is no bake to save");
    tap_key(&desktop, XK_b);
    double coarse = strtod(await_words(&desktop, "Lit by a preview of "), NULL);
    double finer = strtod(await_words(&desktop, "Lit by a preview of "), NULL);
    assert_true(coarse < finer && finer < strtod(await_words(&desktop, "Baked "), NULL));
    await_image(&desktop, "light.png", ALIKE);

    tap_with_control(&desktop, XK_q);
    await_words(&desktop, "The bake is not saved");
    tap_with_control(&desktop, XK_s);
    await_words(&desktop, "Wrote scene-baked.glb");
    assert_same_file(cx, fixture_path(fixture, "scene-baked.glb"), fixture_path(fixture, "baked.glb"));

    // The light follows the slider, here to midnight.
    click_at(&desktop, Button1, 3, 20);
    tap_key(&desktop, XK_Tab);
    await_words(&desktop, "Baked ");
    await_image(&desktop, "night.png", ALIKE);
    tap_key(&desktop, XK_r);
    await_words(&desktop, "Reloaded");
    quit(&desktop);
}

TEST(voxels_are_shown_as_volumes_and_baked_as_meshes) {
    assert_int_equal(symlink(TESTS_FOLDER "/fuzz/vox/scene.vox", fixture_path(fixture, "scene.vox")), 0);
    luxel_succeeds(fixture, "bake scene.vox -q -o baked.glb --samples 4 --max-texels 5000 --probes off");
    render(fixture, "albedo.png", "scene.vox -q --show albedo" SIZE);
    Desktop desktop = open_viewer(fixture, "view scene.vox --show albedo --clip-time 0" SIZE); // Its frames would play.
    tap_key(&desktop, XK_Tab);
    await_image(&desktop, "albedo.png", ALIKE);
    quit(&desktop);
    desktop = open_viewer(fixture, "view scene.vox -o out.glb --samples 4 --max-texels 5000 --probes off" SIZE);
    tap_key(&desktop, XK_b);
    tap_with_control(&desktop, XK_s);
    await_words(&desktop, "Wrote out.glb");
    assert_same_file(cx, fixture_path(fixture, "out.glb"), fixture_path(fixture, "baked.glb"));
    quit(&desktop);
}

TEST(it_draws_only_while_there_is_something_new) {
    write_scene(fixture, "0.5");
    Desktop desktop = open_viewer(fixture, "view scene.gltf --report report.json" SIZE CAMERA LIGHT);
    await_pixel(&desktop, 2, HEIGHT / 2, is_sky);
    await_idle(&desktop);
    tap_key(&desktop, XK_h);
    click_at(&desktop, Button1, WIDTH / 2, HEIGHT / 2);
    await_words(&desktop, "Picked floor");
    await_idle(&desktop);
    quit(&desktop);
    double reduced = reported(fixture, "report.json", "view.reduced_frames");
    assert_true(reduced > 0);
    assert_in_range(reported(fixture, "report.json", "view.frames") - reduced, 0, 33);
}

TEST(an_animation_plays) {
    GLTF_BUILDER(gltf);
    int times = builder_floats(gltf, "SCALAR", 0, 0.3f, 1000); // The triangle leaves, and stays away.
    builder_edit(gltf,
                 "animations/0={'samplers': [{'input': %d, 'output': %d}], "
                 "'channels': [{'sampler': 0, 'target': {'node': 0, 'path': 'translation'}}]}",
                 times, builder_floats(gltf, "VEC3", 0, 0, 0, 9, 0, 0, 9, 0, 0));
    builder_save(gltf);
    Desktop desktop =
        open_viewer(fixture, "view scene.glb --clip-time 0 --show albedo --eye 0.3,0.3,2 --target 0.3,0.3,0" SIZE);
    tap_key(&desktop, XK_Tab);
    await_pixel(&desktop, WIDTH / 2, HEIGHT / 2, is_bright);
    await_idle(&desktop);
    tap_key(&desktop, XK_space);
    await_pixel(&desktop, WIDTH / 2, HEIGHT / 2, is_black);
    tap_key(&desktop, XK_b); // What is animated is movable.
    await_words(&desktop, "Nothing gets a lightmap");
    tap_key(&desktop, XK_space);
    await_idle(&desktop);
    quit(&desktop);
}

RUN_TESTS(CASE(without_glfw_or_a_display_one_line_says_so), CASE(the_mouse_and_the_keys_move_the_camera_and_pick),
          CASE(a_named_camera_is_shown_and_stays_out_of_a_saved_bake), CASE(the_window_shows_what_render_draws),
          CASE(the_time_of_a_physical_sky_moves_within_its_day), CASE(it_reloads_and_a_broken_file_keeps_the_scene),
          CASE(it_reloads_when_an_objs_material_library_changes), CASE(its_bake_is_that_of_the_command),
          CASE(voxels_are_shown_as_volumes_and_baked_as_meshes), CASE(it_draws_only_while_there_is_something_new),
          CASE(an_animation_plays), CASE(a_key_changes_the_weather_that_a_flag_has_set))
