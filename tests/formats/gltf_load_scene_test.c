// Scenes, nodes, instances, cameras and lights.
#include "support/gltf_builder.h"

typedef struct Matrix {
    float m[16];
} Matrix;

static Matrix matrix_of(const GltfBuilder *gltf, lx_entity entity) {
    double doubles[16];
    Matrix matrix;
    assert_int_equal(lx_get_world_matrix(gltf->app, entity, doubles), LX_OK);
    for (int i = 0; i < 16; i++) matrix.m[i] = (float)doubles[i];
    return matrix;
}

TEST(transforms_compose_down_the_hierarchy) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf, "scenes/0/nodes=[1]; nodes/0/translation=[1, 0, 0]; nodes/1={'name': 'parent', 'children': [0], "
                       "'translation': [0, 0, 5], 'rotation': [0, 0, 3, 3], 'scale': [2, 2, -2]}");
    builder_load(gltf);
    Matrix matrix = matrix_of(gltf, builder_entity(gltf, "thing"));
    assert_floats(&matrix, 0, 2, 0, 0, -2, 0, 0, 0, 0, 0, -2, 0, 0, 2, 5, 1);
    lx_entity parent;
    assert_int_equal(lx_get_parent(gltf->app, builder_entity(gltf, "thing"), &parent), LX_OK);
    assert_string_equal(lx_get_name(gltf->app, parent), "parent");
}

TEST(the_scene_is_the_default_one_or_the_first_or_every_root) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf, "nodes/1={'name': 'other', 'mesh': 0}; scenes/1/nodes=[1]");
    const struct {
        const char *edit;
        bool thing, other;
    } cases[] = {{"scene=1", false, true}, {"scene=null", true, false}, {"scenes=null", true, true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        builder_edit(gltf, "%s", cases[i].edit);
        builder_load(gltf);
        assert_int_equal(!LX_IS_NULL(lx_find_entity(gltf->app, "thing")), cases[i].thing);
        assert_int_equal(!LX_IS_NULL(lx_find_entity(gltf->app, "other")), cases[i].other);
    }
    builder_load_file(gltf, write_quoted(fixture, "empty.gltf", "{'asset': {'version': '2.0'}}"));
    assert_int_equal(gltf->model->nodes.count, 0);
}

TEST(a_child_that_is_also_listed_as_a_root_appears_once) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf, "nodes/1/children=[0]; scenes/0/nodes=[0, 1, 1]");
    builder_load(gltf);
    assert_int_equal(world_info(gltf->app).triangles, 1);
}

TEST(a_root_whose_parent_is_in_no_scene_is_shown_without_it) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf, "nodes/1={'children': [0, 2], 'translation': [0, 9, 0]}; nodes/2={'name': 'out', 'mesh': 0}; "
                       "nodes/0/children=[3]; nodes/3={'mesh': 0}; scenes/0/nodes=[3, 0]");
    builder_load(gltf);
    assert_int_equal(world_info(gltf->app).triangles, 2);
    assert_true(matrix_of(gltf, builder_entity(gltf, "thing")).m[13] == 0);

    char path[256]; // Under a new root, it must not have two parents.
    snprintf(path, sizeof path, "%s", fixture_path(fixture, "saved.glb"));
    lx_set_scale(gltf->app, gltf->root, (lx_vec3){2, 2, 2});
    assert_int_equal(lx_save_baked(gltf->app, path), LX_OK);
    builder_load_file(gltf, path);
    assert_int_equal(world_info(gltf->app).triangles, 2);
}

static void animate_pointer(GltfBuilder *gltf, const char *pointer) {
    int times = builder_floats(gltf, "SCALAR", 0, 1), values = builder_floats(gltf, "VEC3", 0, 0, 0, 1, 1, 1);
    builder_edit(gltf,
                 "animations/0={'samplers': [{'input': %d, 'output': %d}], 'channels': [{'sampler': 0, 'target': "
                 "{'path': 'pointer', 'extensions': {'KHR_animation_pointer': {'pointer': '%s'}}}}]}",
                 times, values, pointer);
    builder_load(gltf);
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
    GLTF_BUILDER(gltf);
    builder_edit(gltf, "materials/0={}; " PRIMITIVE "/material=0; scenes/0/nodes=[0, 1]; "
                       "nodes/1={'name': 'bulb', 'extensions': {'KHR_lights_punctual': {'light': 0}}}; "
                       "extensions/KHR_lights_punctual/lights=[{'type': 'point'}]");
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        animate_pointer(gltf, CASES[i].pointer);
        assert_int_equal(world_info(gltf->app).movables, CASES[i].movables);
        assert_int_equal(builder_light(gltf, "bulb").mode, CASES[i].mode);
    }
    assert_int_equal(gltf->model->clips.at[0].tracks.count, 1); // The last one also plays.
    assert_string_equal(fixture->log, "");

    builder_edit(gltf, "meshes/0/primitives/1={'attributes': {'POSITION': 0}}");
    animate_pointer(gltf, "/materials/0/emissiveFactor");
    assert_int_equal(world_info(gltf->app).movables, 0);
    assert_contains(fixture->log, "is baked as it is at rest where it shares a mesh, as in \"shape\"");
}

TEST(gpu_instances_become_children_that_share_the_mesh) {
    GLTF_BUILDER(gltf);
    builder_floats(gltf, "VEC3", 0, 0, 0, 5, 0, 0);
    builder_accessor(gltf, "VEC4", GLTF_SHORT, VALUES(int16_t, 0, 0, 0, 32767, 0, 0, 23170, 23170));
    builder_floats(gltf, "VEC3", 1, 1, 1, 2, 3, 4);
    builder_edit(gltf, "accessors/3/normalized=true; nodes/0/translation=[0, 0, 1]; "
                       "nodes/0/extensions/EXT_mesh_gpu_instancing/attributes={'TRANSLATION': 2, 'ROTATION': 3, "
                       "'SCALE': 4}; extensionsRequired=['EXT_mesh_gpu_instancing']");
    builder_load(gltf);
    assert_int_equal(world_info(gltf->app).receivers, 2);
    assert_ptr_equal(builder_primitive(gltf, "thing#0"), builder_primitive(gltf, "thing#1"));
    Matrix matrix = matrix_of(gltf, builder_entity(gltf, "thing#1"));
    assert_floats(&matrix, 0, 2, 0, 0, -3, 0, 0, 0, 0, 0, 4, 0, 5, 0, 1, 1);

    builder_edit(gltf, "accessors/4/count=1");
    builder_refuse(gltf, LX_ERROR_BAD_FILE, "attributes.SCALE: has 1 elements, for 2 instances");
}

TEST(a_hidden_node_hides_the_meshes_and_lights_below_it) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf, "nodes/1={'children': [0], 'extensions': {'KHR_node_visibility': {'visible': false}}}; "
                       "scenes/0/nodes=[1]; nodes/0/extensions/KHR_lights_punctual/light=0; "
                       "extensions/KHR_lights_punctual/lights=[{'type': 'point'}]");
    builder_load(gltf);
    assert_int_equal(world_info(gltf->app).triangles, 0);
    assert_int_equal(world_info(gltf->app).lights, 0);
}

TEST(a_camera_looks_down_its_nodes_negative_z) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf, "nodes/0/camera=0; nodes/0/translation=[1, 2, 3]; "
                       "cameras/0={'type': 'perspective', 'perspective': {'yfov': 0.785398, 'znear': 0.25}}");
    builder_load(gltf);
    lx_camera camera = LX_DESC(lx_camera);
    assert_int_equal(lx_get_camera(gltf->app, lx_find_main_camera(gltf->app), &camera), LX_OK);
    assert_near(camera.fov_degrees, 45, 1e-3);
    assert_near(camera.near_plane, 0.25, 0);
    assert_true(camera.projection == LX_PROJECTION_PERSPECTIVE && camera.far_plane > 1e9f);
    Matrix matrix = matrix_of(gltf, lx_find_main_camera(gltf->app));
    assert_floats(&matrix.m[4], 0, 1, 0, 0, 0, 0, -1, 0, 1, 2, 3, 1);

    builder_edit(gltf, "cameras/0={'type': 'orthographic', 'orthographic': {'ymag': 7, 'znear': 0, 'zfar': 9}}");
    builder_load(gltf);
    assert_int_equal(lx_get_camera(gltf->app, lx_find_main_camera(gltf->app), &camera), LX_OK);
    assert_true(camera.projection == LX_PROJECTION_ORTHOGRAPHIC && camera.orthographic_size == 7 &&
                camera.far_plane == 9);
    assert_int_equal(lx_set_camera(gltf->app, gltf->root, &camera), LX_OK);
}

TEST(punctual_lights_keep_their_units) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf,
                 "scenes/0/nodes=[0, 1, 2, 3]; extensions/KHR_lights_punctual/lights=["
                 "{'type': 'directional', 'intensity': 1e5}, {'type': 'point', 'color': [1, 0.5, 0], 'range': 4}, "
                 "{'type': 'spot', 'intensity': 30, 'spot': {'innerConeAngle': 0.174533}}]");
    const char *names[] = {"sun", "bulb", "spot"};
    for (int i = 0; i < 3; i++)
        builder_edit(gltf, "nodes/%d={'name': '%s', 'extensions': {'KHR_lights_punctual': {'light': %d}}}", i + 1,
                     names[i], i);
    builder_load(gltf);
    lx_light sun = builder_light(gltf, "sun"), bulb = builder_light(gltf, "bulb"), spot = builder_light(gltf, "spot");
    assert_true(sun.type == LX_LIGHT_DIRECTIONAL && sun.intensity == 1e5f && sun.mode == LX_LIGHT_MODE_BAKED);
    assert_true(bulb.type == LX_LIGHT_POINT && bulb.intensity == 1 && bulb.range == 4 && bulb.cast_shadows);
    assert_floats(&bulb.color, 1, 0.5f, 0);
    assert_true(spot.type == LX_LIGHT_SPOT && spot.intensity == 30 && spot.range == 0);
    assert_near(spot.spot_degrees, 90, 1e-3);
    assert_near(spot.spot_inner_degrees, 20, 1e-3);

    gltf->options.light_scale = 0.5f;
    builder_load(gltf);
    assert_near(builder_light(gltf, "spot").intensity, 15, 0);
}

TEST(what_is_animated_is_movable_with_all_below_it) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf, "nodes/1/children=[0]; nodes/2/mesh=0; scenes/0/nodes=[1, 2]; "
                       "animations/0/channels/0/target={'node': 1, 'path': 'rotation'}");
    builder_load(gltf);
    assert_true(world_info(gltf->app).movables == 1 && world_info(gltf->app).receivers == 1);
    builder_edit(gltf, "nodes/1/extras/luxel_mobility='static'");
    builder_load(gltf);
    assert_int_equal(world_info(gltf->app).receivers, 2);
}

TEST(an_unknown_extension_is_a_warning_unless_it_is_required) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf, "extensionsUsed=['KHR_materials_dispersion', 'KHR_materials_sheen', 'MSFT_texture_dds']");
    builder_load(gltf);
    assert_contains(fixture->log, "warning: ");
    assert_contains(fixture->log, "keeps: KHR_materials_dispersion, MSFT_texture_dds\n");
    builder_edit(gltf, "extensionsRequired=['KHR_materials_ior', 'ACME_fog']");
    builder_refuse(gltf, LX_ERROR_UNSUPPORTED, "requires ACME_fog, which Luxel does not read; export");
}

RUN_TESTS(CASE(a_root_whose_parent_is_in_no_scene_is_shown_without_it),
          CASE(what_a_pointer_animates_is_left_out_of_a_bake), CASE(transforms_compose_down_the_hierarchy),
          CASE(the_scene_is_the_default_one_or_the_first_or_every_root),
          CASE(a_child_that_is_also_listed_as_a_root_appears_once),
          CASE(gpu_instances_become_children_that_share_the_mesh),
          CASE(a_hidden_node_hides_the_meshes_and_lights_below_it), CASE(a_camera_looks_down_its_nodes_negative_z),
          CASE(punctual_lights_keep_their_units), CASE(what_is_animated_is_movable_with_all_below_it),
          CASE(an_unknown_extension_is_a_warning_unless_it_is_required))
