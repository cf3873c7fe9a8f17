// Levels of detail: MSFT_lod, and siblings that are named as levels.
#include "support/bake.h"
#include "support/gltf_builder.h"
#include "support/saved_file.h"

// Each mesh is this square, from -1 to 1, which faces up and is black.
static void add_square(GltfBuilder *gltf) {
    int positions = builder_floats(gltf, "VEC3", -1, 0, -1, -1, 0, 1, 1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0, -1);
    builder_edit(gltf,
                 "meshes=[{'primitives': [{'attributes': {'POSITION': %d}, 'material': 0}]}]; "
                 "materials=[{'pbrMetallicRoughness': {'baseColorFactor': [0, 0, 0, 1]}, 'doubleSided': true}]",
                 positions);
}

// A floor, and a table of three levels. The finest, at 2 m, is the smallest. The next has a shelf, and the last lies
// above both. A roof covers a corner of all.
static void add_table(GltfBuilder *gltf, bool by_name) {
    add_square(gltf);
    builder_edit(gltf,
                 "nodes=[{'name': 'floor', 'mesh': 0, 'scale': [3, 1, 3]},"
                 "{'name': 'roof', 'mesh': 0, 'translation': [-1.5, 5, -1.5]},"
                 "{'name': '%s', 'mesh': 0, 'translation': [0, 2, 0]},"
                 "{'name': '%s', 'mesh': 0, 'translation': [0, 1, 0], 'scale': [2, 1, 2], 'children': [5]},"
                 "{'name': '%s', 'mesh': 0, 'translation': [0, 3, 0], 'scale': [2, 1, 2]},"
                 "{'name': 'shelf', 'mesh': 0, 'translation': [0.75, 0.5, 0.75], 'scale': [0.25, 1, 0.25]}]",
                 by_name ? "table_LOD0.001" : "table", by_name ? "table_LOD1.001" : "medium",
                 by_name ? "table_lod2.001" : "low");
    builder_edit(gltf, by_name ? "scenes/0/nodes=[4, 0, 1, 3, 2]"
                               : "scenes/0/nodes=[0, 1, 2]; extensionsUsed=['MSFT_lod']; "
                                 "nodes/2/extensions/MSFT_lod/ids=[3, 4]");
}

static lx_app *open_in_the_sun(Fixture *fixture, const char *path) {
    lx_app *app = open_baker(fixture, LX_DEVICE_CPU, 0);
    add_model(app, "model", path);
    set_sky(app, vec3(0, 0, 0), UP, PI);
    return app;
}

static void check_table(lx_app *app) {
    static const float READINGS[][4] = {{0, 2, 0, 1},         {0, 1, 0, 1},          {0, 3, 0, 1},
                                        {0, 0, 0, 0},         {1.5f, 0, -1.5f, 1},   {1.5f, 0, 1.5f, 1},
                                        {1.5f, 1, 1.5f, 0},   {1.5f, 1.5f, 1.5f, 1}, {-1.5f, 1, -1.5f, 0},
                                        {-1.5f, 3, -1.5f, 0}, {-0.9f, 2, -0.9f, 0}};
    for (size_t i = 0; i < COUNT_OF(READINGS); i++)
        assert_near(baked_at(app, vec3(READINGS[i][0], READINGS[i][1], READINGS[i][2]), UP)[0], READINGS[i][3], 0.01);
}

// Of the first surface that a ray down the table's middle meets.
static float table_height(lx_app *app) {
    lx_hit hit = LX_DESC(lx_hit);
    assert_done(lx_raycast(app, (lx_ray){{0, 10, 0}, {0, -1, 0}, INFINITY}, NULL, &hit));
    return hit.point.y;
}

TEST(each_level_is_lit_alone_and_the_rest_sees_the_finest) {
    for (int by_name = 0; by_name < 2; by_name++) {
        GLTF_BUILDER(gltf);
        add_table(gltf, by_name);
        lx_app *app = open_in_the_sun(fixture, builder_save(gltf));
        bake_with(app, QUICK());
        check_table(app);
        assert_near(table_height(app), 2, 1e-4);

        const char *path = save(fixture, app, "baked.glb");
        HELD GltfDocument *document = read_document(cx, path);
        assert_json(document, "nodes/2/extensions/MSFT_lod/ids", by_name ? NULL : "[3, 4]");
        assert_json(document, "scenes/0/nodes", by_name ? "[4, 0, 1, 3, 2]" : "[0, 1, 2]");
        lx_app *other = open_file(fixture, "baked.glb");
        check_table(other);
        assert_near(table_height(other), 2, 1e-4);
        lx_app_destroy(other);
        lx_app_destroy(app);
    }
}

TEST(a_frame_draws_the_finest_level_that_is_active) {
    for (int by_name = 0; by_name < 2; by_name++) {
        GLTF_BUILDER(gltf);
        add_table(gltf, by_name);
        builder_edit(gltf, "materials/0/pbrMetallicRoughness={'metallicFactor': 0}");
        lx_app *app = open_in_the_sun(fixture, builder_save(gltf));
        const lx_render_options *options = &LX_DESC(lx_render_options);
        assert_true(seen_from(app, vec3(0.1f, 2.5f, 0), vec3(0, 2, 0), options)[0] > 0.9f);
        lx_entity finest = lx_find_entity(app, by_name ? "table_LOD0.001" : "table");
        assert_done(lx_set_active(app, finest, false));
        assert_near(table_height(app), by_name ? 1 : 0, 1e-4); // MSFT_lod's levels go with their node.
        assert_done(lx_set_active(app, finest, true));
        assert_near(table_height(app), 2, 1e-4);
        assert_done(lx_despawn(app, finest));
        assert_near(table_height(app), by_name ? 1 : 0, 1e-4);
        lx_app_destroy(app);
    }
}

TEST(a_coarse_level_sees_the_finest_of_another_object) {
    GLTF_BUILDER(gltf);
    add_square(gltf);
    builder_edit(gltf, "nodes=[{'name': 'rug_LOD0', 'mesh': 0},"
                       "{'name': 'rug_LOD1', 'mesh': 0, 'translation': [0, 0.5, 0]},"
                       "{'name': 'tree_LOD0', 'mesh': 0, 'translation': [1, 2, 0]},"
                       "{'name': 'tree_LOD1', 'mesh': 0, 'translation': [-1, 3, 0]},"
                       "{'name': 'alone_LOD1', 'mesh': 0, 'translation': [0, 4, 1.5]}]; "
                       "scenes/0/nodes=[0, 1, 2, 3, 4]");
    lx_app *app = open_in_the_sun(fixture, builder_save(gltf));
    bake_with(app, QUICK());
    assert_near(baked_at(app, vec3(-0.5f, 0.5f, 0), UP)[0], 1, 0.01);
    assert_near(baked_at(app, vec3(0.5f, 0.5f, 0), UP)[0], 0, 0.01);
    assert_near(baked_at(app, vec3(-0.5f, 0.5f, 0.8f), UP)[0], 0, 0.01);
    lx_app_destroy(app);
}

// Two squares that cross are each cut in two by the other, if that is there.
TEST(a_level_is_cut_only_by_what_it_meets) {
    static const struct {
        const char *names[2];
        uint32_t charts;
    } PAIRS[] = {{{"a", "b"}, 4}, {{"a_LOD0", "a_LOD1"}, 2}, {{"a", "b_LOD1"}, 3}};
    for (size_t i = 0; i < COUNT_OF(PAIRS); i++) {
        GLTF_BUILDER(gltf);
        add_square(gltf);
        builder_edit(gltf,
                     "nodes=[{'name': '%s', 'mesh': 0}, {'name': '%s', 'mesh': 0, 'rotation': [0.7071, 0, 0, 0.7071]},"
                     "{'name': 'b_LOD0'}]; scenes/0/nodes=[0, 1, 2]",
                     PAIRS[i].names[0], PAIRS[i].names[1]);
        lx_app *app = open_in_the_sun(fixture, builder_save(gltf));
        assert_int_equal(bake_with(app, QUICK()).charts, PAIRS[i].charts);
        lx_app_destroy(app);
    }
}

TEST(a_level_that_two_nodes_list_is_lit_in_both_places) {
    GLTF_BUILDER(gltf);
    add_square(gltf);
    builder_edit(gltf, "nodes=[{'children': [1]}, {'mesh': 0, 'extensions': {'MSFT_lod': {'ids': [4]}}},"
                       "{'children': [3], 'translation': [5, 0, 0]},"
                       "{'mesh': 0, 'extensions': {'MSFT_lod': {'ids': [4]}}},"
                       "{'children': [5]}, {'mesh': 0, 'translation': [0, 1, 0]},"
                       "{'mesh': 0, 'translation': [5, 3, 0], 'scale': [2, 1, 2]}]; "
                       "scenes/0/nodes=[0, 2, 6]; extensionsUsed=['MSFT_lod']");
    lx_app *app = open_in_the_sun(fixture, builder_save(gltf));
    bake_with(app, QUICK());
    save(fixture, app, "baked.glb");
    lx_app *other = open_file(fixture, "baked.glb");
    assert_near(baked_at(other, vec3(0, 1, 0), UP)[0], 1, 0.01);
    assert_near(baked_at(other, vec3(5, 1, 0), UP)[0], 0, 0.01);
    lx_app_destroy(other);
    lx_app_destroy(app);
}

TEST(a_saved_world_keeps_its_levels) {
    for (int by_name = 0; by_name < 2; by_name++) {
        GLTF_BUILDER(gltf);
        add_table(gltf, by_name);
        lx_app *app = open_in_the_sun(fixture, builder_save(gltf)), *other = open_baker(fixture, LX_DEVICE_CPU, 0);
        const char *path = fixture_path(fixture, "world.glb");
        assert_done(lx_save_world(app, path));
        assert_int_equal(lx_load_world(other, path), LX_OK);
        assert_near(table_height(other), 2, 1e-4);
        bake_with(other, QUICK());
        check_table(other);
        lx_app_destroy(other);
        lx_app_destroy(app);
    }
}

TEST(lists_of_levels_that_make_no_sense_do_no_harm) {
    static const char *const LISTS[] = {"[2]",
                                        "[3, 3]",
                                        "[0, 3]",
                                        "[5]",
                                        "[]; nodes/3/extensions/MSFT_lod/ids=[2, 4]",
                                        "[3]; nodes/3/extensions/MSFT_lod/ids=[2]",
                                        "[0]; nodes/0/extensions/MSFT_lod/ids=[2]"};
    for (size_t i = 0; i < COUNT_OF(LISTS); i++) {
        GLTF_BUILDER(gltf);
        add_table(gltf, false);
        builder_edit(gltf, "nodes/2/extensions/MSFT_lod/ids=%s", LISTS[i]);
        builder_load(gltf);
        assert_false(LX_IS_NULL(builder_entity(gltf, "table")));
        builder_edit(gltf, "nodes/2/extensions/MSFT_lod/ids=[6]");
        builder_refuse(gltf, LX_ERROR_BAD_FILE, "ids");
    }
}

RUN_TESTS(CASE(a_level_is_cut_only_by_what_it_meets), CASE(each_level_is_lit_alone_and_the_rest_sees_the_finest),
          CASE(a_frame_draws_the_finest_level_that_is_active), CASE(a_coarse_level_sees_the_finest_of_another_object),
          CASE(a_level_that_two_nodes_list_is_lit_in_both_places), CASE(a_saved_world_keeps_its_levels),
          CASE(lists_of_levels_that_make_no_sense_do_no_harm))
