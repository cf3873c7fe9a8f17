// The flags that choose a camera and a white balance.
#include "support/command.h"

#include <stdio.h>

#define LOOKING_DOWN "'rotation': [-0.7071068, 0, 0, 0.7071068]"
#define LENS "'type': 'perspective', 'perspective': {'yfov': 0.5, 'znear': 0.1}"

// The first two see the sky, and the last two the floor.
static void write_shots(Fixture *fixture) {
    write_squares(fixture, "shots.gltf", "0, 1, 2, 3, 4",
                  "'nodes': [{'mesh': 0}, {'name': 'Sky', 'camera': 0, 'translation': [0, 1, 0]},"
                  " {'camera': 1, 'translation': [0, 1, 0]},"
                  " {'name': 'Top', 'camera': 2, 'translation': [0, 1, 0], " LOOKING_DOWN "},"
                  " {'name': 'Crane', 'translation': [0, 2, 0], 'children': [5]},"
                  " {'name': 'Head', 'camera': 1, " LOOKING_DOWN "}],"
                  "'cameras': [{'name': 'Head', " LENS "}, {" LENS "}, {'name': 'Long lens', " LENS "}]");
}

static float seen_by(Fixture *fixture, const char *scene, const char *flags) {
    char line[256];
    snprintf(line, sizeof line, "render %s -o out.pfm --size 9x9 --sky 2,2,2 %s", scene, flags);
    luxel_succeeds(fixture, line);
    return pixel_of(fixture, "out.pfm", 4, 4).y;
}

TEST(a_camera_is_chosen_by_any_of_its_names_or_its_number) {
    write_shots(fixture);
    luxel_succeeds(fixture, "bake shots.gltf -o baked.glb --sky 2,2,2 --samples 16 --texels-per-meter 4");
    static const struct {
        const char *flags;
        float nits;
    } cases[] = {{"-q", 2},
                 {"--camera Sky", 2},
                 {"--camera Top", 1},
                 {"--camera 1", 2},
                 {"--camera 2", 1},
                 {"--camera Head", 1},
                 {"--camera Crane", 1},
                 {"--camera Top --fov 120", 1},
                 {"--camera Top --target 0,1,-1", 2}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_near(seen_by(fixture, "baked.glb", cases[i].flags), cases[i].nits, 0.05);

    write_squares(fixture, "lens.gltf", "0, 1, 2",
                  "'nodes': [{'mesh': 0}, {'camera': 0, 'translation': [0, 1, 0]}, {'camera': 1, 'translation': [0, 1, "
                  "0], " LOOKING_DOWN "}], 'cameras': [{" LENS "}, {'name': 'Plan', " LENS "}]");
    assert_near(seen_by(fixture, "lens.gltf", "--camera Plan"), 1, 0.05);
}

TEST(info_and_a_wrong_name_list_the_cameras) {
    write_shots(fixture);
    write_squares(fixture, "floor.gltf", "0", "'nodes': [{'mesh': 0}]");
    assert_contains(luxel_succeeds(fixture, "info shots.gltf --texels-per-meter 4").out,
                    "Cameras    0: Sky (Head)\n           1: (unnamed)\n           2: Top (Long lens)\n");
    luxel_fails(fixture, "render shots.gltf -o out.png --camera Side", 1,
                "no camera \"Side\"; it has 0: Sky (Head), 1: (unnamed), 2: Top (Long lens), 3: Head");
    luxel_fails(fixture, "render floor.gltf -o out.png --camera 0", 1, "has no cameras");
}

static double kelvin_with(Fixture *fixture, const char *flags) {
    char line[256];
    snprintf(line, sizeof line, "render lamp.gltf --size 9x9 --report r.json %s", flags);
    luxel_succeeds(fixture, line);
    return reported(fixture, "r.json", "frame.white_balance_kelvin");
}

TEST(a_png_is_white_balanced_unless_flags_say_otherwise) {
    write_squares(
        fixture, "lamp.gltf", "0, 1",
        "'nodes': [{'mesh': 0}, {'translation': [0, 2, 0], 'extensions': {'KHR_lights_punctual': {'light': 0}}}],"
        "'extensions': {'KHR_lights_punctual': {'lights': [{'type': 'point', 'color': [1, 0.5, 0.2]}]}}");
    assert_in_range(kelvin_with(fixture, "-o auto.png"), 3000, 4000);
    assert_true(kelvin_with(fixture, "-o a.png --white-balance off") == 0);
    assert_true(kelvin_with(fixture, "-o a.png --exposure 2") == 0);
    assert_in_range(kelvin_with(fixture, "-o a.png --exposure 2 --white-balance auto --tone-map agx"), 3000, 4000);
    assert_true(kelvin_with(fixture, "-o a.pfm --white-balance 2700,-12") == 2700);
    assert_true(reported(fixture, "r.json", "frame.white_balance_tint") == -12);
    lx_vec3 nits = pixel_of(fixture, "a.pfm", 4, 4);
    assert_near(nits.z / nits.x, 0.2, 1e-4);
    luxel_fails(fixture, "render lamp.gltf -o a.png --white-balance 65", 2, "from 1000 to 20000 kelvin");
    luxel_fails(fixture, "render lamp.gltf -o a.png --white-balance warm", 2, "auto|off|KELVIN");
}

RUN_TESTS(CASE(a_camera_is_chosen_by_any_of_its_names_or_its_number), CASE(info_and_a_wrong_name_list_the_cameras),
          CASE(a_png_is_white_balanced_unless_flags_say_otherwise))
