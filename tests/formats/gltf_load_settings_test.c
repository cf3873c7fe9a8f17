// The luxel_* settings, from extras and from a settings file.
#include "support/gltf_builder.h"

#include "base/glob.h"
#include "base/map.h"
#include "formats/gltf/load/name_index.h"

#include <fnmatch.h>
#include <stdio.h>

// house > (door > thing), wall_collision, bulb. The mesh of "thing" and the wall has the material "paint", and the bulb
// has the light "warm".
static void build_house(GltfBuilder *gltf) {
    builder_edit(gltf, "scenes/0/nodes=[1]; nodes/1={'name': 'house', 'children': [2, 3, 4]}; "
                       "nodes/2={'name': 'door', 'children': [0]}; nodes/3={'name': 'wall_collision', 'mesh': 0}; "
                       "nodes/4={'name': 'bulb', 'extensions': {'KHR_lights_punctual': {'light': 0}}}; "
                       "extensions/KHR_lights_punctual/lights=[{'name': 'warm', 'type': 'point', 'intensity': 12}]; "
                       "materials/0/name='paint'; " PRIMITIVE "/material=0");
}

static void use_rules(GltfBuilder *gltf, const char *rules) {
    static char path[256];
    snprintf(path, sizeof path, "%s", write_quoted(gltf->fixture, "rules.json", rules));
    gltf->options.settings_path = path;
}

static lx_bake_settings resolved(const GltfBuilder *gltf, const char *name) {
    lx_bake_settings settings = LX_DESC(lx_bake_settings);
    assert_int_equal(lx_resolve_bake_settings(gltf->app, builder_entity(gltf, name), &settings), LX_OK);
    return settings;
}

static const Material *material_on(const GltfBuilder *gltf, const char *name) {
    return builder_primitive(gltf, name)->material;
}

TEST(a_settings_file_may_be_utf16) {
    GLTF_BUILDER(gltf);
    build_house(gltf);
    static const uint16_t rules[] = u"\ufeff{\"door\": {\"luxel_density\": 3}}\r\n";
    use_rules(gltf, "");
    write_file(fixture, "rules.json", rules, sizeof rules - 2);
    builder_load(gltf);
    assert_near(resolved(gltf, "thing").density, 3, 0);
}

TEST(children_inherit_extras_until_they_say_otherwise) {
    GLTF_BUILDER(gltf);
    build_house(gltf);
    builder_edit(gltf, "nodes/1/extras={'luxel_role': 'occluder', 'luxel_density': 4, 'luxel_light_mode': 'mixed', "
                       "'luxel_light_radius': 0.5, 'other': 1}; nodes/2/extras/luxel_mobility='movable'; "
                       "nodes/3/extras={'luxel_role': 'receiver', 'luxel_density': 0.25}; nodes/0/extras='text'");
    builder_load(gltf);
    lx_bake_settings thing = resolved(gltf, "thing"), wall = resolved(gltf, "wall_collision");
    assert_true(thing.mobility == LX_MOBILITY_MOVABLE && thing.role == LX_ROLE_OCCLUDER && thing.density == 4);
    assert_true(wall.mobility == LX_MOBILITY_STATIC && wall.role == LX_ROLE_RECEIVER && wall.density == 0.25f);
    assert_true(builder_light(gltf, "bulb").mode == LX_LIGHT_MODE_MIXED && builder_light(gltf, "bulb").radius == 0.5f);
    assert_string_equal(fixture->log, "");

    builder_edit(gltf, "extensions/KHR_lights_punctual/lights/0/extras={'luxel_light_mode': 'realtime', "
                       "'luxel_light_radius': 0}");
    builder_load(gltf);
    assert_true(builder_light(gltf, "bulb").mode == LX_LIGHT_MODE_REALTIME && builder_light(gltf, "bulb").radius == 0);
    builder_edit(gltf, "nodes/4/extras/luxel_light_mode='baked'");
    builder_load(gltf);
    assert_int_equal(builder_light(gltf, "bulb").mode, LX_LIGHT_MODE_BAKED);
}

TEST(meshes_and_materials_have_settings_too) {
    GLTF_BUILDER(gltf);
    build_house(gltf);
    builder_edit(gltf, "meshes/0/extras/luxel_mobility='movable'; nodes/3/extras/luxel_mobility='static'; "
                       "materials/0/extras={'luxel_role': 'occluder', 'luxel_density': 2}");
    builder_load(gltf);
    assert_int_equal(resolved(gltf, "thing").mobility, LX_MOBILITY_MOVABLE);
    assert_int_equal(resolved(gltf, "wall_collision").mobility, LX_MOBILITY_STATIC);
    assert_true(material_on(gltf, "thing")->role == LX_ROLE_OCCLUDER && material_on(gltf, "thing")->density == 2);
}

TEST(glass_on_a_node_leaves_other_users_of_the_material_alone) {
    GLTF_BUILDER(gltf);
    build_house(gltf);
    builder_edit(gltf, "nodes/2/extras/luxel_glass=1"); // Blender's older versions have no true and false.
    builder_load(gltf);
    assert_true(material_on(gltf, "thing")->transmission == 1 && material_on(gltf, "thing")->metallic == 0);
    assert_true(material_on(gltf, "wall_collision")->transmission == 0);

    builder_edit(gltf, "materials/0/extras/luxel_glass=true");
    builder_load(gltf);
    assert_true(material_on(gltf, "wall_collision")->transmission == 1);
    builder_edit(gltf, "materials/0/extras/luxel_glass=false");
    builder_load(gltf);
    assert_true(material_on(gltf, "thing")->transmission == 0);
    builder_edit(gltf, PRIMITIVE "/material=null");
    builder_load(gltf);
    assert_true(material_on(gltf, "thing")->transmission == 1 && material_on(gltf, "thing")->roughness == 0);
}

TEST(a_shape_makes_an_area_light_of_a_node_or_a_punctual_light) {
    GLTF_BUILDER(gltf);
    build_house(gltf);
    builder_edit(gltf, "nodes/2/extras={'luxel_light_shape': 'rectangle', 'luxel_light_size': [2, 3], "
                       "'luxel_light_nits': 50}; nodes/4/extras={'luxel_light_shape': 'disc', 'luxel_light_size': 4}");
    builder_load(gltf);
    assert_int_equal(world_info(gltf->app).lights, 2); // The door's child makes none.
    lx_light panel = builder_light(gltf, "door"), disc = builder_light(gltf, "bulb");
    assert_true(panel.type == LX_LIGHT_RECTANGLE && panel.width == 2 && panel.height == 3 && panel.intensity == 50);
    assert_true(disc.type == LX_LIGHT_DISC && disc.radius == 2);
    assert_near(disc.intensity * PI * 4, 12, 1e-4);

    builder_edit(gltf, "nodes/2/extras/luxel_light_nits=null");
    builder_refuse(gltf, LX_ERROR_BAD_FILE, "nodes[2]: \"door\" has luxel_light_shape, and needs luxel_light_nits");
}

TEST(a_file_matches_names_by_glob_and_overrides_extras) {
    GLTF_BUILDER(gltf);
    build_house(gltf);
    builder_edit(gltf, "nodes/2/extras={'luxel_mobility': 'static', 'luxel_density': 3}");
    use_rules(gltf, "\xef\xbb\xbf{'d??r': {'luxel_mobility': 'movable'}, '*_collision': {'luxel_role': 'ignore'}, "
                    "'warm': {'luxel_light_mode': 'mixed'}, '[op]aint': {'luxel_glass': true}}");
    builder_load(gltf);
    assert_true(resolved(gltf, "thing").mobility == LX_MOBILITY_MOVABLE && resolved(gltf, "thing").density == 3);
    assert_int_equal(resolved(gltf, "wall_collision").role, LX_ROLE_IGNORE);
    assert_int_equal(world_info(gltf->app).triangles, 1);
    assert_int_equal(builder_light(gltf, "bulb").mode, LX_LIGHT_MODE_MIXED);
    assert_true(material_on(gltf, "thing")->transmission == 1);
}

TEST(later_patterns_win_and_a_prefix_picks_a_kind) {
    GLTF_BUILDER(gltf);
    build_house(gltf);
    builder_edit(gltf, "materials/0/name='thing'; nodes/3/name='wall [2]'");
    use_rules(gltf, "{'*': {'luxel_density': 2}, 'node:thing': {'luxel_density': 8}, "
                    "'material:thing': {'luxel_role': 'occluder'}, 'wall [2]': {'luxel_density': 5}}");
    builder_load(gltf);
    assert_true(resolved(gltf, "thing").density == 8 && resolved(gltf, "thing").role == LX_ROLE_RECEIVER);
    assert_true(resolved(gltf, "door").density == 2 && resolved(gltf, "wall [2]").density == 5);
    assert_int_equal(material_on(gltf, "thing")->role, LX_ROLE_OCCLUDER);
    assert_true(material_on(gltf, "thing")->density == 0); // It would multiply the node's.
}

TEST(a_later_pattern_wins_whatever_kind_of_object_each_names) {
    GLTF_BUILDER(gltf);
    build_house(gltf);
    use_rules(gltf, "{'*': {'luxel_role': 'occluder', 'luxel_light_mode': 'mixed', 'luxel_mobility': 'movable'}, "
                    "'thing': {'luxel_role': 'receiver'}, 'warm': {'luxel_light_mode': 'realtime'}, "
                    "'shape': {'luxel_mobility': 'static'}}");
    builder_load(gltf);
    assert_true(world_info(gltf->app).receivers == 1 && world_info(gltf->app).occluders == 1);
    assert_int_equal(builder_light(gltf, "bulb").mode, LX_LIGHT_MODE_REALTIME);

    builder_edit(gltf, "meshes/0/name='warm'");
    use_rules(gltf, "{'warm': {'luxel_light_shape': 'disc', 'luxel_light_nits': 1}}");
    builder_load(gltf);
    assert_int_equal(world_info(gltf->app).lights, 1);
}

TEST(globs_match_as_a_shells_do) {
    const char *parts[] = {"a", "b", "/", ".", "*", "*", "?", "[ab]", "[!a]", "[a-b]", "[]a]", "[a-]", "\\*"};
    uint64_t state = 0;
    unsigned matches = 0;
    for (int trial = 0; trial < 100000; trial++) {
        char pattern[64] = "", name[8] = "", *end = pattern;
        for (uint64_t n = hash_u64(++state) % 6; n--;) end = stpcpy(end, parts[hash_u64(++state) % COUNT_OF(parts)]);
        for (uint64_t n = hash_u64(++state) % 7; n--;) name[n] = "aaabb/.*]-"[hash_u64(++state) % 10];
        bool expected = !fnmatch(pattern, name, 0);
        if (glob_matches(pattern, name) != expected) fail_msg("\"%s\" on \"%s\"", pattern, name);
        matches += expected;
    }
    assert_in_range(matches, 5000, 95000);
    assert_true(glob_matches("T?r.*", "Tür.001") && glob_matches("[а-я]?", "д屋"));
    assert_false(glob_matches("T??r", "Tür") || glob_matches("[а-я]", "Д") || glob_matches("[a", "a"));
}

TEST(a_value_may_be_typed_in_any_case) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf, "nodes/0/extras={'luxel_mobility': 'Movable', 'luxel_role': ' OCCLUDER '}");
    builder_load(gltf);
    assert_int_equal(resolved(gltf, "thing").mobility, LX_MOBILITY_MOVABLE);
    assert_int_equal(resolved(gltf, "thing").role, LX_ROLE_OCCLUDER);
}

TEST(a_mistake_in_a_settings_file_is_an_error) {
    GLTF_BUILDER(gltf);
    build_house(gltf);
    const struct {
        const char *rules, *message;
        lx_status status;
    } cases[] = {
        {"{'Door*': {'luxel_role': 'ignore'}}", "rules.json: \"Door*\" matches no node", LX_ERROR_NOT_FOUND},
        {"{'material:door': {}}", "\"material:door\" matches no", LX_ERROR_NOT_FOUND},
        {"{'door': {'mobility': 'movable'}}", "door.mobility: is no setting; there are luxel_", LX_ERROR_BAD_FILE},
        {"{'door': {'luxel_role': 'hidden'}}", "must be one of receiver, occluder, ignore", LX_ERROR_BAD_FILE},
        {"{'door': {'luxel_density': 0}}", "door.luxel_density: is 0, and must be a number from", LX_ERROR_BAD_FILE},
        {"{'door': {'luxel_light_size': [1, -1]}}", "luxel_light_size: must be one length or two", LX_ERROR_BAD_FILE},
        {"{'paint': {'luxel_mobility': 'movable'}}", "does nothing on a material", LX_ERROR_BAD_FILE},
        {"{'door': 'movable'}", "rules.json: door: is the text \"movable\", and must be an object", LX_ERROR_BAD_FILE},
        {"{'door': {},\r\n}", "JSON has no comma after the last item", LX_ERROR_BAD_FILE},
        {"// doors\n{'door': {}}", "JSON has no comments", LX_ERROR_BAD_FILE},
        {"{'t\xfcr': {}}", "save the file as UTF-8", LX_ERROR_BAD_FILE},
        {"{'door': {},}", "rules.json: JSON, line 1, column 13", LX_ERROR_BAD_FILE},
        {"['door']", "rules.json: JSON: is a list", LX_ERROR_BAD_FILE},
        {"{'door': {'luxel_role': 'ignore'}, 'door': {'luxel_density': 2}}", "duplicate object key", LX_ERROR_BAD_FILE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        use_rules(gltf, cases[i].rules);
        builder_refuse(gltf, cases[i].status, cases[i].message);
    }
    gltf->options.settings_path = fixture_path(fixture, "missing.json");
    builder_refuse(gltf, LX_ERROR_NOT_FOUND, "missing.json: cannot read");
}

TEST(a_stray_extra_is_a_warning_and_a_bad_value_an_error) {
    GLTF_BUILDER(gltf);
    build_house(gltf);
    builder_edit(gltf, "nodes/2/extras/Luxel_movable=true; materials/0/extras/luxel_mobility='movable'");
    builder_load(gltf);
    assert_contains(fixture->log, "node \"door\": Luxel_movable is no setting; there are luxel_mobility");
    assert_contains(fixture->log, "material \"paint\": luxel_mobility does nothing on a material");
    builder_edit(gltf, "nodes/2/extras/luxel_mobility='dynamic'");
    builder_refuse(gltf, LX_ERROR_BAD_FILE,
                   "nodes[2].extras.luxel_mobility: is the text \"dynamic\", and must be one of static, movable");
}

TEST(the_name_index_finds_what_trying_every_name_would) {
    static const char *const PARTS[] = {"a", "b", "\xc3\xa9", "\xc3\xa8", "[", "]", "\\", "*", "?", "[!a]", "[a-b]"};
    enum { NAMES = 300, PATTERNS = 3000 };
    json_t *objects = json_array();
    SCOPED(name_index_free) NameIndex index = {0};
    for (uint64_t i = 0; i < NAMES + PATTERNS; i++) {
        char text[32] = "";
        for (uint64_t k = 0, size = 0; k < hash_u64(i) % 6; k++)
            size += (size_t)snprintf(text + size, sizeof text - size, "%s",
                                     PARTS[hash_u64(8 * i + k + 1000) % (i < NAMES ? 8 : COUNT_OF(PARTS))]);
        if (i < NAMES) json_array_append_new(objects, json_pack("{ss}", "name", text));
        if (i == NAMES) assert_ok(cx, name_index_build(cx, (Json){objects, objects}, &index));
        if (i < NAMES) continue;
        OWNED Indices matches = {0};
        bool found[NAMES] = {0};
        assert_ok(cx, name_index_match(cx, &index, text, &matches));
        for (size_t k = 0; k < matches.count; k++) found[matches.at[k]] = true;
        for (size_t k = 0; k < NAMES; k++) {
            const char *name = gltf_name((Json){json_array_get(objects, k), objects});
            if (found[k] != (!strcmp(text, name) || glob_matches(text, name))) fail_msg("%s on %s", text, name);
        }
    }
    json_decref(objects);
}

// Trying each of these patterns on each name would pass the limit on matching many times over.
TEST(a_settings_file_may_have_a_line_for_each_of_10000_objects) {
    enum { COUNT = 10000 };
    GLTF_BUILDER(gltf);
    json_t *nodes = json_array(), *rules = json_object();
    for (int i = 0; i < COUNT; i++) {
        char name[64], pattern[80];
        snprintf(name, sizeof name, "Wall_Segment [%05d].%05d", i, i);
        int form = i % 4;
        if (form == 0) snprintf(pattern, sizeof pattern, "%s", name);
        if (form == 1) snprintf(pattern, sizeof pattern, "node:Wall_Segment ?%05d*", i);
        if (form == 2) snprintf(pattern, sizeof pattern, "*.%05d", i);
        if (form == 3) snprintf(pattern, sizeof pattern, "[VW]all_Segment \\[%05d].????\?", i);
        json_array_append_new(nodes, json_pack("{sssi}", "name", name, "mesh", 0));
        json_object_set_new(rules, pattern, json_pack("{si}", "luxel_density", 1 + i % 999));
    }
    json_object_set_new(gltf->json, "nodes", nodes);
    json_object_del(gltf->json, "scenes");
    char path[256];
    snprintf(path, sizeof path, "%s", fixture_path(fixture, "rules.json"));
    assert_false(json_dump_file(rules, path, 0));
    json_decref(rules);
    gltf->options.settings_path = path;
    builder_load(gltf);
    for (int i = 0; i < COUNT; i++) assert_int_equal(gltf->model->nodes.at[i].settings.density, 1 + i % 999);
}

TEST(what_is_ignored_neither_shines_nor_is_a_camera) {
    static const char *const EDITS[] = {"nodes/4/extras/luxel_role='ignore'", "nodes/1/extras/luxel_role='ignore'",
                                        "extensions/KHR_lights_punctual/lights/0/extras/luxel_role='ignore'",
                                        ("extensions/LUXEL_lightmap={'version': 1, 'pages': [], 'settings': "
                                         "{'light:warm': {'luxel_role': 'ignore'}}}")};
    for (size_t i = 0; i < COUNT_OF(EDITS); i++) {
        GLTF_BUILDER(gltf);
        build_house(gltf);
        builder_edit(gltf, "nodes/4/camera=0; cameras/0={'type': 'perspective', 'perspective': {'yfov': 1}}");
        builder_load(gltf);
        assert_true(world_info(gltf->app).lights == 1 && world_info(gltf->app).cameras == 1);
        builder_edit(gltf, "%s", EDITS[i]);
        builder_load(gltf);
        assert_true(world_info(gltf->app).lights == 0 && world_info(gltf->app).cameras == 0);
        assert_true(LX_IS_NULL(lx_find_main_camera(gltf->app)));
    }
}

RUN_TESTS(CASE(a_settings_file_may_be_utf16), CASE(the_name_index_finds_what_trying_every_name_would),
          CASE(a_settings_file_may_have_a_line_for_each_of_10000_objects),
          CASE(what_is_ignored_neither_shines_nor_is_a_camera), CASE(children_inherit_extras_until_they_say_otherwise),
          CASE(meshes_and_materials_have_settings_too), CASE(glass_on_a_node_leaves_other_users_of_the_material_alone),
          CASE(a_shape_makes_an_area_light_of_a_node_or_a_punctual_light),
          CASE(a_file_matches_names_by_glob_and_overrides_extras), CASE(later_patterns_win_and_a_prefix_picks_a_kind),
          CASE(a_later_pattern_wins_whatever_kind_of_object_each_names), CASE(globs_match_as_a_shells_do),
          CASE(a_value_may_be_typed_in_any_case), CASE(a_mistake_in_a_settings_file_is_an_error),
          CASE(a_stray_extra_is_a_warning_and_a_bad_value_an_error))
