// Scenes, nodes, instances, cameras and lights.
#include "support/gltf_draft.h"

typedef struct Matrix {
    float m[16];
} Matrix;

static Matrix matrix_of(const Draft *draft, lx_entity entity) {
    double doubles[16];
    Matrix matrix;
    assert_int_equal(lx_get_world_matrix(draft->app, entity, doubles), LX_OK);
    for (int i = 0; i < 16; i++) matrix.m[i] = (float)doubles[i];
    return matrix;
}

TEST(transforms_compose_down_the_hierarchy) {
    DRAFT(draft);
    draft_edit(draft, "scenes/0/nodes=[1]; nodes/0/translation=[1, 0, 0]; nodes/1={'name': 'parent', 'children': [0], "
                      "'translation': [0, 0, 5], 'rotation': [0, 0, 3, 3], 'scale': [2, 2, -2]}");
    draft_load(draft);
    Matrix matrix = matrix_of(draft, draft_entity(draft, "thing"));
    assert_floats(&matrix, 0, 2, 0, 0, -2, 0, 0, 0, 0, 0, -2, 0, 0, 2, 5, 1);
    lx_entity parent;
    assert_int_equal(lx_get_parent(draft->app, draft_entity(draft, "thing"), &parent), LX_OK);
    assert_string_equal(lx_get_name(draft->app, parent), "parent");
}

TEST(the_scene_is_the_default_one_or_the_first_or_every_root) {
    DRAFT(draft);
    draft_edit(draft, "nodes/1={'name': 'other', 'mesh': 0}; scenes/1/nodes=[1]");
    const struct {
        const char *edit;
        bool thing, other;
    } cases[] = {{"scene=1", false, true}, {"scene=null", true, false}, {"scenes=null", true, true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        draft_edit(draft, "%s", cases[i].edit);
        draft_load(draft);
        assert_int_equal(!LX_IS_NULL(lx_find_entity(draft->app, "thing")), cases[i].thing);
        assert_int_equal(!LX_IS_NULL(lx_find_entity(draft->app, "other")), cases[i].other);
    }
    draft_load_file(draft, draft_put_text(draft, "empty.gltf", "{'asset': {'version': '2.0'}}"));
    assert_int_equal(draft->model->nodes.count, 0);
}

TEST(a_child_that_is_also_listed_as_a_root_appears_once) {
    DRAFT(draft);
    draft_edit(draft, "nodes/1/children=[0]; scenes/0/nodes=[0, 1, 1]");
    draft_load(draft);
    assert_int_equal(draft_info(draft).triangles, 1);
}

TEST(a_root_whose_parent_is_in_no_scene_is_shown_without_it) {
    DRAFT(draft);
    draft_edit(draft, "nodes/1={'children': [0, 2], 'translation': [0, 9, 0]}; nodes/2={'name': 'out', 'mesh': 0}; "
                      "nodes/0/children=[3]; nodes/3={'mesh': 0}; scenes/0/nodes=[3, 0]");
    draft_load(draft);
    assert_int_equal(draft_info(draft).triangles, 2);
    assert_true(matrix_of(draft, draft_entity(draft, "thing")).m[13] == 0);

    char path[256]; // Under a new root, it must not have two parents.
    snprintf(path, sizeof path, "%s", fixture_path(fixture, "saved.glb"));
    lx_set_scale(draft->app, draft->root, (lx_vec3){2, 2, 2});
    assert_int_equal(lx_save_baked(draft->app, path), LX_OK);
    draft_load_file(draft, path);
    assert_int_equal(draft_info(draft).triangles, 2);
}

static void animate_pointer(Draft *draft, const char *pointer) {
    int times = draft_floats(draft, "SCALAR", 0, 1), values = draft_floats(draft, "VEC3", 0, 0, 0, 1, 1, 1);
    draft_edit(draft,
               "animations/0={'samplers': [{'input': %d, 'output': %d}], 'channels': [{'sampler': 0, 'target': "
               "{'path': 'pointer', 'extensions': {'KHR_animation_pointer': {'pointer': '%s'}}}}]}",
               times, values, pointer);
    draft_load(draft);
}

TEST(what_a_pointer_animates_is_left_out_of_a_bake) {
    static const struct {
        const char *pointer;
        uint32_t movables;
        lx_light_mode mode;
    } CASES[] = {{"/nodes/0/extensions/KHR_node_visibility/visible", 1, LX_LIGHT_MODE_BAKED},
                 {"/nodes/0/extensions/KHR_node_selectability/selectable", 0, LX_LIGHT_MODE_BAKED},
                 {"/nodes/70/scale", 0, LX_LIGHT_MODE_BAKED},
                 {"/materials/0/emissiveFactor", 1, LX_LIGHT_MODE_BAKED},
                 {"/materials/0/pbrMetallicRoughness/baseColorFactor", 0, LX_LIGHT_MODE_BAKED},
                 {"/extensions/KHR_lights_punctual/lights/0/color", 0, LX_LIGHT_MODE_REALTIME},
                 {"/nodes/0/translation", 1, LX_LIGHT_MODE_BAKED}};
    DRAFT(draft);
    draft_edit(draft, "materials/0={}; " PRIMITIVE "/material=0; scenes/0/nodes=[0, 1]; "
                      "nodes/1={'name': 'bulb', 'extensions': {'KHR_lights_punctual': {'light': 0}}}; "
                      "extensions/KHR_lights_punctual/lights=[{'type': 'point'}]");
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        animate_pointer(draft, CASES[i].pointer);
        assert_int_equal(draft_info(draft).movables, CASES[i].movables);
        assert_int_equal(draft_light(draft, "bulb").mode, CASES[i].mode);
    }
    assert_int_equal(draft->model->clips.at[0].tracks.count, 1); // The last one also plays.
    assert_string_equal(fixture->log, "");

    draft_edit(draft, "meshes/0/primitives/1={'attributes': {'POSITION': 0}}");
    animate_pointer(draft, "/materials/0/emissiveFactor");
    assert_int_equal(draft_info(draft).movables, 0);
    assert_contains(fixture->log, "is baked as it is at rest where it shares a mesh, as in \"shape\"");
}

TEST(gpu_instances_become_children_that_share_the_mesh) {
    DRAFT(draft);
    draft_floats(draft, "VEC3", 0, 0, 0, 5, 0, 0);
    draft_accessor(draft, "VEC4", GLTF_SHORT, VALUES(int16_t, 0, 0, 0, 32767, 0, 0, 23170, 23170));
    draft_floats(draft, "VEC3", 1, 1, 1, 2, 3, 4);
    draft_edit(draft, "accessors/3/normalized=true; nodes/0/translation=[0, 0, 1]; "
                      "nodes/0/extensions/EXT_mesh_gpu_instancing/attributes={'TRANSLATION': 2, 'ROTATION': 3, "
                      "'SCALE': 4}; extensionsRequired=['EXT_mesh_gpu_instancing']");
    draft_load(draft);
    assert_int_equal(draft_info(draft).receivers, 2);
    assert_ptr_equal(draft_primitive(draft, "thing#0"), draft_primitive(draft, "thing#1"));
    Matrix matrix = matrix_of(draft, draft_entity(draft, "thing#1"));
    assert_floats(&matrix, 0, 2, 0, 0, -3, 0, 0, 0, 0, 0, 4, 0, 5, 0, 1, 1);

    draft_edit(draft, "accessors/4/count=1");
    draft_refuse(draft, LX_ERROR_BAD_FILE, "attributes.SCALE: has 1 elements, for 2 instances");
}

TEST(a_hidden_node_hides_the_meshes_and_lights_below_it) {
    DRAFT(draft);
    draft_edit(draft, "nodes/1={'children': [0], 'extensions': {'KHR_node_visibility': {'visible': false}}}; "
                      "scenes/0/nodes=[1]; nodes/0/extensions/KHR_lights_punctual/light=0; "
                      "extensions/KHR_lights_punctual/lights=[{'type': 'point'}]");
    draft_load(draft);
    assert_int_equal(draft_info(draft).triangles, 0);
    assert_int_equal(draft_info(draft).lights, 0);
}

TEST(a_camera_looks_down_its_nodes_negative_z) {
    DRAFT(draft);
    draft_edit(draft, "nodes/0/camera=0; nodes/0/translation=[1, 2, 3]; "
                      "cameras/0={'type': 'perspective', 'perspective': {'yfov': 0.785398, 'znear': 0.25}}");
    draft_load(draft);
    lx_camera camera = LX_DESC(lx_camera);
    assert_int_equal(lx_get_camera(draft->app, lx_find_main_camera(draft->app), &camera), LX_OK);
    assert_near(camera.fov_degrees, 45, 1e-3);
    assert_near(camera.near_plane, 0.25, 0);
    assert_true(camera.projection == LX_PROJECTION_PERSPECTIVE && camera.far_plane > 1e9f);
    Matrix matrix = matrix_of(draft, lx_find_main_camera(draft->app));
    assert_floats(&matrix.m[4], 0, 1, 0, 0, 0, 0, -1, 0, 1, 2, 3, 1);

    draft_edit(draft, "cameras/0={'type': 'orthographic', 'orthographic': {'ymag': 7, 'znear': 0, 'zfar': 9}}");
    draft_load(draft);
    assert_int_equal(lx_get_camera(draft->app, lx_find_main_camera(draft->app), &camera), LX_OK);
    assert_true(camera.projection == LX_PROJECTION_ORTHOGRAPHIC && camera.orthographic_size == 7 &&
                camera.far_plane == 9);
    assert_int_equal(lx_set_camera(draft->app, draft->root, &camera), LX_OK);
}

TEST(punctual_lights_keep_their_units) {
    DRAFT(draft);
    draft_edit(draft, "scenes/0/nodes=[0, 1, 2, 3]; extensions/KHR_lights_punctual/lights=["
                      "{'type': 'directional', 'intensity': 1e5}, {'type': 'point', 'color': [1, 0.5, 0], 'range': 4}, "
                      "{'type': 'spot', 'intensity': 30, 'spot': {'innerConeAngle': 0.174533}}]");
    const char *names[] = {"sun", "bulb", "spot"};
    for (int i = 0; i < 3; i++)
        draft_edit(draft, "nodes/%d={'name': '%s', 'extensions': {'KHR_lights_punctual': {'light': %d}}}", i + 1,
                   names[i], i);
    draft_load(draft);
    lx_light sun = draft_light(draft, "sun"), bulb = draft_light(draft, "bulb"), spot = draft_light(draft, "spot");
    assert_true(sun.type == LX_LIGHT_DIRECTIONAL && sun.intensity == 1e5f && sun.mode == LX_LIGHT_MODE_BAKED);
    assert_true(bulb.type == LX_LIGHT_POINT && bulb.intensity == 1 && bulb.range == 4 && bulb.cast_shadows);
    assert_floats(&bulb.color, 1, 0.5f, 0);
    assert_true(spot.type == LX_LIGHT_SPOT && spot.intensity == 30 && spot.range == 0);
    assert_near(spot.spot_degrees, 90, 1e-3);
    assert_near(spot.spot_inner_degrees, 20, 1e-3);

    draft->options.light_scale = 0.5f;
    draft_load(draft);
    assert_near(draft_light(draft, "spot").intensity, 15, 0);
}

TEST(what_is_animated_is_movable_with_all_below_it) {
    DRAFT(draft);
    draft_edit(draft, "nodes/1/children=[0]; nodes/2/mesh=0; scenes/0/nodes=[1, 2]; "
                      "animations/0/channels/0/target={'node': 1, 'path': 'rotation'}");
    draft_load(draft);
    assert_true(draft_info(draft).movables == 1 && draft_info(draft).receivers == 1);
    draft_edit(draft, "nodes/1/extras/luxel_mobility='static'");
    draft_load(draft);
    assert_int_equal(draft_info(draft).receivers, 2);
}

TEST(an_unknown_extension_is_a_warning_unless_it_is_required) {
    DRAFT(draft);
    draft_edit(draft, "extensionsUsed=['KHR_materials_sheen', 'KHR_materials_ior', 'KHR_texture_basisu']");
    draft_load(draft);
    assert_contains(fixture->log, "warning: ");
    assert_contains(fixture->log, "keeps: KHR_materials_sheen, KHR_texture_basisu\n");
    draft_edit(draft, "extensionsRequired=['KHR_materials_ior', 'KHR_texture_basisu']");
    draft_refuse(draft, LX_ERROR_UNSUPPORTED, "requires KHR_texture_basisu, which Luxel does not read; convert");
    draft_edit(draft, "extensionsRequired=['ACME_fog']");
    draft_refuse(draft, LX_ERROR_UNSUPPORTED, "requires ACME_fog, which Luxel does not read; export");
}

RUN_TESTS(CASE(a_root_whose_parent_is_in_no_scene_is_shown_without_it),
          CASE(what_a_pointer_animates_is_left_out_of_a_bake), CASE(transforms_compose_down_the_hierarchy),
          CASE(the_scene_is_the_default_one_or_the_first_or_every_root),
          CASE(a_child_that_is_also_listed_as_a_root_appears_once),
          CASE(gpu_instances_become_children_that_share_the_mesh),
          CASE(a_hidden_node_hides_the_meshes_and_lights_below_it), CASE(a_camera_looks_down_its_nodes_negative_z),
          CASE(punctual_lights_keep_their_units), CASE(what_is_animated_is_movable_with_all_below_it),
          CASE(an_unknown_extension_is_a_warning_unless_it_is_required))
