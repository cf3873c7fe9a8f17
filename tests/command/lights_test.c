// IES profiles, colour temperature and the physical sky, from files and flags to bakes and exports.
#include "support/command.h"
#include "support/ies.h"

#include <stdio.h>
#include <sys/stat.h>

#define QUICK " --samples 16 --texels-per-meter 8 --probes off"
#define ABOVE(x, z) " -o out.pfm --size 9x9 --eye " #x ",0.5," #z " --target " #x ",0," #z " --up 0,0,-1 --fov 1"
#define FLOOR "{'name': 'floor', 'mesh': 0}"
// One metre up, with its -Z down, its +X along +X, and its +Y along -Z.
#define LAMP(members) \
    "{'name': 'lamp', 'translation': [0, 1, 0], 'rotation': [-0.7071068, 0, 0, 0.7071068], " members "}"
#define PUNCTUAL "'KHR_lights_punctual': {'lights': [{'type': 'point', 'intensity': 999}]}"
#define HAS_PUNCTUAL "'KHR_lights_punctual': {'light': 0}"
#define ZURICH " --place 47.37,8.54 --date 2025-06-21 --utc-offset 2"

static lx_vec3 color_seen(Fixture *fixture, const char *line) {
    luxel_succeeds(fixture, line);
    return pixel_of(fixture, "out.pfm", 4, 4);
}

// On the floor, whose albedo is 0.5.
static double lux_seen(Fixture *fixture, const char *line) {
    lx_vec3 nits = color_seen(fixture, line);
    return 2 * M_PI * (0.2126 * nits.x + 0.7152 * nits.y + 0.0722 * nits.z);
}

// Half a metre from the floor's middle.
static double candela_seen(Fixture *fixture, const char *line) { return lux_seen(fixture, line) * pow(1.25, 1.5); }

static const char *write_uneven(Fixture *fixture, const char *name) {
    return write_file(fixture, name, UNEVEN_IES, strlen(UNEVEN_IES));
}

static void write_lamp(Fixture *fixture) {
    write_squares(fixture, "lamp.gltf", "0, 1",
                  "'nodes': [" FLOOR ", " LAMP("'extensions': {" HAS_PUNCTUAL "}") "], 'extensions': {" PUNCTUAL "}");
}

TEST(the_ies_extension_has_its_axes_and_units_and_a_bake_embeds_it) {
    write_uneven(fixture, "uneven.ies");
    write_squares(fixture, "ies.gltf", "0, 1",
                  "'nodes': [" FLOOR ", " LAMP(
                      "'extensions': {" HAS_PUNCTUAL
                      ", 'EXT_lights_ies': {'light': 0, 'multiplier': 3}}") "],"
                                                                            "'extensionsUsed': ['EXT_lights_ies'], "
                                                                            "'extensionsRequired': ['EXT_lights_ies'],"
                                                                            "'extensions': {" PUNCTUAL
                                                                            ", 'EXT_lights_ies': {'lights': [{'uri': "
                                                                            "'uneven.ies'}]}}");
    assert_within(candela_seen(fixture, "render ies.gltf" ABOVE(0.5, 0)), 30, 0.01);
    assert_within(candela_seen(fixture, "render ies.gltf --light-scale 2" ABOVE(0, -0.5)), 120, 0.01);
    luxel_fails(fixture, "bake ies.gltf -o out.glb --report uneven.ies" QUICK, 1, "would overwrite");
    luxel_succeeds(fixture, "bake ies.gltf -o baked.glb" QUICK);
    assert_int_equal(remove(fixture_path(fixture, "uneven.ies")), 0);
    luxel_fails(fixture, "info ies.gltf", 1, "EXT_lights_ies.lights[0].uri: cannot read \"uneven.ies\"");
    assert_within(candela_seen(fixture, "render baked.glb" ABOVE(0, -0.5)), 60, 0.04);
    luxel_succeeds(fixture, "bake baked.glb -o again.glb" QUICK);
    assert_same_files(fixture, "baked.glb", "again.glb");
}

TEST(settings_give_a_profile_and_a_temperature_which_bakes_and_exports_keep) {
    write_lamp(fixture);
    assert_int_equal(mkdir(fixture_path(fixture, "spec"), 0700), 0);
    write_uneven(fixture, "spec/uneven.ies");
    write_quoted(fixture, "spec/lights.json",
                 "{'lamp': {'luxel_ies': 'uneven.ies', 'luxel_ies_multiplier': 2, 'luxel_temperature': 3000,"
                 " 'luxel_light_mode': 'mixed'}}");
    assert_contains(luxel_succeeds(fixture, "info lamp.gltf --settings spec/lights.json").out,
                    "lamp: point, an IES profile of 314.16 lm and up to 80 cd, 3000 K, mixed");
    luxel_succeeds(fixture, "bake lamp.gltf -o baked.glb --settings spec/lights.json" QUICK);
    luxel_succeeds(fixture, "bake baked.glb -o again.glb --settings spec/lights.json" QUICK);
    assert_same_files(fixture, "baked.glb", "again.glb");

    luxel_succeeds(fixture, "bake lamp.gltf -o one.shard --shard 1/1 --settings spec/lights.json" QUICK);
    luxel_succeeds(fixture, "merge one.shard -o merged.glb");
    assert_same_files(fixture, "baked.glb", "merged.glb");
    write_file(fixture, "spec/uneven.ies", DOWNLIGHT_IES, strlen(DOWNLIGHT_IES));
    assert_int_equal(run_luxel(fixture, "merge one.shard -o merged.glb").exit_code, 1);
    assert_contains(luxel_succeeds(fixture, "info baked.glb --settings spec/lights.json").out, "up to 200 cd");

    assert_int_equal(remove(fixture_path(fixture, "spec/uneven.ies")), 0);
    luxel_succeeds(fixture, "export baked.glb -o web.glb");
    const char *lines[] = {"render baked.glb" ABOVE(-0.5, 0), "render web.glb" ABOVE(-0.5, 0)};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        assert_within(candela_seen(fixture, lines[i]), 60, 0.01);
        lx_vec3 color = color_seen(fixture, lines[i]);
        assert_within(color.z / color.x, 0.154, 0.03);
    }
}

TEST(extras_name_a_file_beside_the_scene_and_lights_inherit_it) {
#define GROUP(file)                                                         \
    "'nodes': [" FLOOR ", {'children': [2], 'extras': {'luxel_ies': '" file \
    "'}}, " LAMP("'extras': {'luxel_light_shape': 'disc', 'luxel_light_size': 0.05}") "]"
    write_uneven(fixture, "uneven.ies");
    write_squares(fixture, "group.gltf", "0, 1", GROUP("uneven.ies"));
    luxel_succeeds(fixture, "bake group.gltf -o baked.glb" QUICK);
    assert_int_equal(remove(fixture_path(fixture, "uneven.ies")), 0);
    assert_within(candela_seen(fixture, "render baked.glb --reference 64" ABOVE(-0.5, 0)), 30, 0.02);
    luxel_succeeds(fixture, "bake baked.glb -o again.glb" QUICK);
    assert_same_files(fixture, "baked.glb", "again.glb");

    write_squares(fixture, "group.gltf", "0, 1", GROUP("../uneven.ies"));
    luxel_fails(fixture, "info group.gltf", 1,
                "nodes[1].extras.luxel_ies: \"../uneven.ies\" is outside the scene's folder");
    write_squares(fixture, "group.gltf", "0, 1", GROUP("square.bin"));
    luxel_fails(fixture, "info group.gltf", 1, "is not an IES LM-63 file");
}

TEST(a_setting_that_misses_its_aim_is_named) {
    write_lamp(fixture);
    write_uneven(fixture, "uneven.ies");
    write_quoted(fixture, "floor.json", "{'floor': {'luxel_ies': 'uneven.ies'}}");
    luxel_fails(fixture, "info lamp.gltf --settings floor.json", 0, "gives \"uneven.ies\" to no light");
    write_quoted(fixture, "cold.json", "{'lamp': {'luxel_temperature': 27}}");
    luxel_fails(fixture, "info lamp.gltf --settings cold.json", 1, "luxel_temperature");
}

static void write_floor(Fixture *fixture) { write_squares(fixture, "floor.gltf", "0", "'nodes': [" FLOOR "]"); }

TEST(a_baked_file_keeps_its_physical_sky_and_its_place) {
    write_floor(fixture);
    assert_contains(luxel_succeeds(fixture, "bake floor.gltf -o baked.glb --time 13:28" ZURICH QUICK).out,
                    "azimuth 180.2 and elevation 66.1");
    double live = lux_seen(fixture, "render floor.gltf --samples 256 --time 13:28" ZURICH ABOVE(0, 0));
    assert_within(live, 108000, 0.03);
    assert_within(lux_seen(fixture, "render baked.glb" ABOVE(0, 0)), live, 0.01);
    assert_contains(luxel_succeeds(fixture, "info baked.glb").out, "at 47.37, 8.54 on 2025-06-21, 13:28 UTC+2");
    luxel_succeeds(fixture, "bake baked.glb -o again.glb" QUICK);
    assert_same_files(fixture, "baked.glb", "again.glb");

    luxel_succeeds(fixture, "bake baked.glb -o turned.glb --sky-rotation 40 --sky-intensity 2" QUICK);
    luxel_succeeds(fixture, "bake turned.glb -o relit.glb --time 19:00" QUICK);
    luxel_succeeds(fixture,
                   "bake floor.gltf -o evening.glb --time 19:00 --sky-rotation 40 --sky-intensity 2" ZURICH QUICK);
    assert_same_files(fixture, "relit.glb", "evening.glb");
    luxel_succeeds(fixture, "export baked.glb -o web.glb");
    assert_contains(luxel_succeeds(fixture, "info web.glb").out, "13:28 UTC+2");
}

TEST(the_sun_of_a_physical_sky_is_placed_in_each_way) {
    write_floor(fixture);
    static const char *const cases[][2] = {
        {"info floor.gltf --sun-direction 1,1,0 --north 30", "azimuth 60.00 and elevation 45.00"},
        {"info floor.gltf --daylight clear --sun 0,1,1,500", "500 lux from"},
        {"info floor.gltf --sun-direction 135,0.01 --sky-rotation 90", "from 0.707107, 0.000174533, -0.707107"},
        {"info floor.gltf --place -33.9,151.2", "12:00 on 2025-03-20, UTC+10"},
        {"info floor.gltf --place 47.6,-52.7 --utc-offset -3:30 --daylight overcast", "UTC-3.5"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_contains(luxel_succeeds(fixture, cases[i][0]).out, cases[i][1]);
    luxel_fails(fixture, "info floor.gltf --daylight clear --time 9:00", 1, "needs --place");
    luxel_fails(fixture, "info floor.gltf --place 0,0 --sun-direction 9,9", 2, "cannot go with");
    luxel_fails(fixture, "info floor.gltf --place 151.2,-33.9", 2, "a latitude and a longitude");
    luxel_fails(fixture, "info floor.gltf --place 0,0 --date 01-02-2025", 2, "YYYY-MM-DD");
    luxel_fails(fixture, "info floor.gltf --place 0,0 --date 2025-02-29", 2, "a day that the month has");
}

RUN_TESTS(CASE(the_ies_extension_has_its_axes_and_units_and_a_bake_embeds_it),
          CASE(settings_give_a_profile_and_a_temperature_which_bakes_and_exports_keep),
          CASE(extras_name_a_file_beside_the_scene_and_lights_inherit_it), CASE(a_setting_that_misses_its_aim_is_named),
          CASE(a_baked_file_keeps_its_physical_sky_and_its_place),
          CASE(the_sun_of_a_physical_sky_is_placed_in_each_way))
