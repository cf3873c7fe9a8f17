#include "support/files.h"
#include "support/mock_bake.h"
#include "support/scene.h"

#include "api/app.h"
#include "world/changes.h"
#include "world/describe.h"

static const lx_material unset = {0};

static SceneDesc take(lx_app *app) {
    SceneDesc desc = {0};
    assert_ok(&app->cx, world_describe(&app->cx, app->world, &desc));
    return desc;
}

APP_TEST(a_description_outlives_what_it_shows) {
    lx_mesh box = lx_create_box(app, NULL);
    lx_material red = lx_create_material(app, &LX_DESC(lx_material_desc, .name = "red"));
    lx_entity crate = add_mesh(app, "crate", box, red);
    SCOPED(scene_desc_free) SceneDesc desc = take(app);
    assert_done(lx_despawn(app, crate));
    assert_done(lx_release_mesh(app, box));
    assert_done(lx_release_material(app, red));
    assert_string_equal(desc.meshes.at[0].name, "crate");
    assert_string_equal(desc.meshes.at[0].materials[0]->name, "red");
    assert_int_equal(desc.meshes.at[0].mesh->primitives[0].geometry->triangle_count, 12);
}

APP_TEST(a_description_leaves_out_what_cannot_be_drawn) {
    lx_mesh box = lx_create_box(app, NULL);
    lx_entity hidden = lx_spawn(app, "hidden"), vast = lx_spawn(app, "vast");
    assert_done(lx_set_parent(app, add_mesh(app, "under hidden", box, unset), hidden));
    assert_done(lx_set_light(app, hidden, &LX_DESC(lx_light)));
    assert_done(lx_set_active(app, hidden, false));
    assert_done(lx_set_scale(app, add_mesh(app, "flat", box, unset), (lx_vec3){0, 0, 0}));
    for (int i = 0; i < 3; i++) {
        vast = add_child(app, vast, "vast");
        assert_done(lx_set_scale(app, vast, (lx_vec3){1e14f, 1e14f, 1e14f}));
    }
    assert_done(lx_set_parent(app, add_mesh(app, "past floats", box, unset), vast));
    add_mesh(app, "shown", box, unset);

    SCOPED(scene_desc_free) SceneDesc desc = take(app);
    assert_int_equal(desc.lights.count, 0);
    assert_int_equal(desc.meshes.count, 1);
    assert_string_equal(desc.meshes.at[0].name, "shown");
    assert_true(desc.meshes.at[0].materials[0]->metallic == 0);
}

APP_TEST(scale_does_not_reach_a_light) {
    lx_entity light = lx_spawn(app, "light");
    assert_done(lx_set_light(app, light, &LX_DESC(lx_light)));
    assert_done(lx_set_scale(app, light, (lx_vec3){3, 4, -5}));
    SCOPED(scene_desc_free) SceneDesc desc = take(app);
    assert_near(desc.lights.at[0].world_from_local.m[1][1], 1, 1e-12);
    assert_near(desc.lights.at[0].world_from_local.m[2][2], -1, 1e-12);
}

APP_TEST(a_models_switches_reach_its_nodes_alone) {
    const char *path = write_squares(fixture, "floor.gltf", "0", "'nodes': [{'name': 'floor', 'mesh': 0}]");
    assert_done(lx_set_model(app, lx_spawn(app, NULL),
                             &LX_DESC(lx_model, .asset = lx_load_model(app, path), .cast_shadows = false)));
    assert_done(
        lx_set_parent(app, add_mesh(app, "guest", lx_create_box(app, NULL), unset), lx_find_entity(app, "floor")));
    path = write_squares(fixture, "rug.gltf", "0", "'nodes': [{'name': 'rug', 'mesh': 0}]");
    assert_done(lx_set_model(app, lx_spawn(app, NULL), &LX_DESC(lx_model, .asset = lx_load_model(app, path))));
    assert_done(lx_set_parent(app, lx_find_entity(app, "rug"), lx_find_entity(app, "floor")));
    SCOPED(scene_desc_free) SceneDesc desc = take(app);
    assert_false(desc.meshes.at[0].cast_shadows);
    assert_true(desc.meshes.at[1].cast_shadows);
    assert_true(desc.meshes.at[2].cast_shadows);
}

APP_TEST(the_sun_is_a_directional_light_whose_change_makes_a_bake_stale) {
    lx_entity sky = add_mesh(app, "crate", lx_create_box(app, NULL), unset);
    lx_environment noon = LX_DESC(lx_environment, .toward_sun = {0, 2, 0}, .sun_lux = 7);
    assert_done(lx_set_environment(app, sky, &noon));
    assert_true(mock_bake_world(&app->cx, app->world, &LX_DESC(lx_bake_options, .max_texels = 1000)));
    SCOPED(scene_desc_free) SceneDesc desc = {0};
    assert_true(world_update_desc(&app->cx, app->world, &desc, &(SceneChanges){.all = true}));
    world_clear_changes(app->world);
    assert_int_equal(desc.lights.count, 1);
    const LightInstance *sun = &desc.lights.at[0];
    assert_true(sun->light.type == LX_LIGHT_DIRECTIONAL && sun->light.intensity == 7 &&
                sun->world_from_local.m[1][2] < 0);
    assert_ptr_equal(sun->baked_in, world_lighting(app->world));
    assert_int_equal(world_info(app).lights, 0);
    assert_false(desc.bake_is_stale);

    noon.sun_lux = 8;
    assert_done(lx_set_environment(app, sky, &noon));
    SceneChanges changes = *world_changes(app->world);
    assert_true(world_update_desc(&app->cx, app->world, &desc, &changes) && changes.lights);
    assert_true(desc.bake_is_stale);
}

static bool has_changes(const World *world) {
    const SceneChanges *changes = world_changes(world);
    return changes->meshes.count || changes->lights || changes->environment || changes->materials;
}

#define assert_revises(wanted, call) \
    (world_clear_changes(app->world), assert_done(call), assert_int_equal(has_changes(app->world), wanted))

APP_TEST(all_changes_are_recorded_but_those_of_cameras) {
    lx_material paint = lx_create_material(app, NULL);
    lx_entity group = lx_spawn(app, "group"), eye = lx_spawn(app, "eye");
    lx_entity crate = add_mesh(app, "crate", lx_create_box(app, NULL), paint);
    assert_revises(false, lx_set_camera(app, eye, &LX_DESC(lx_camera)));
    assert_revises(false, lx_set_position(app, eye, (lx_vec3){1, 2, 3}));
    assert_revises(true, lx_set_parent(app, crate, group));
    assert_revises(true, lx_set_position(app, group, (lx_vec3){1, 2, 3}));
    assert_revises(true, lx_set_position(app, group, (lx_vec3){3, 2, 1}));
    assert_revises(true, lx_set_material(app, paint, &LX_DESC(lx_material_desc, .roughness = 0)));
    assert_revises(true, lx_set_bake_settings(app, group, &LX_DESC(lx_bake_settings, .role = LX_ROLE_IGNORE)));
    assert_revises(true, lx_set_environment(app, group, &LX_DESC(lx_environment)));
    assert_revises(true, lx_set_light(app, eye, &LX_DESC(lx_light)));
    assert_revises(true, lx_set_position(app, eye, (lx_vec3){0}));
    assert_revises(true, lx_set_active(app, group, false));
    assert_revises(true, lx_despawn(app, eye));
}

APP_TEST(a_bake_skips_what_changed_while_it_ran) {
    lx_mesh box = lx_create_box(app, NULL), ball = lx_create_sphere(app, NULL);
    lx_entity kept = add_mesh(app, "kept", box, unset), swapped = add_mesh(app, "swapped", box, unset);
    lx_entity gone = add_mesh(app, "gone", box, unset);
    SCOPED(scene_desc_free) SceneDesc desc = take(app);
    SCOPED(bake_result_free) BakeResult baked = {.lighting = baked_lighting_create(&app->cx, NULL)};
    for (size_t i = 0; i < desc.meshes.count; i++) {
        HELD MeshLayout *layout = mesh_layout_create(&app->cx, desc.meshes.at[i].mesh);
        HELD Lightmap *lightmap = lightmap_create(&app->cx, layout, baked.lighting);
        assert_true(bake_result_add_mesh(&app->cx, &baked, desc.meshes.at[i].entity, layout->mesh, lightmap));
    }
    assert_done(lx_despawn(app, gone));
    assert_done(lx_set_mesh_renderer(app, swapped, &LX_DESC(lx_mesh_renderer, .mesh = ball)));
    world_apply_bake(app->world, &baked);
    assert_ptr_equal(entity_lightmap(world_find(app->world, kept)), baked.meshes.at[0].lightmap);
    assert_int_equal(world_info(app).lightmapped, 1);

    assert_done(lx_set_mesh_renderer(app, kept, &LX_DESC(lx_mesh_renderer, .mesh = box, .cast_shadows = false)));
    assert_int_equal(world_info(app).lightmapped, 1);
    assert_done(lx_set_mesh_renderer(app, kept, &LX_DESC(lx_mesh_renderer, .mesh = ball)));
    assert_int_equal(world_info(app).lightmapped, 0);
}

// Placements are computed lazily. This holds them against a sum up the parents, through random edits.
APP_TEST(placements_never_go_stale) {
    enum { ENTITIES = 24 };
    lx_entity entities[ENTITIES] = {0};
    for (uint64_t step = 0; step < 20000; step++) {
        uint64_t rng = hash_u64(step);
        lx_entity *one = &entities[rng % ENTITIES], other = entities[(rng >> 16) % ENTITIES];
        if (!lx_is_alive(app, *one)) *one = lx_spawn(app, NULL);
        if (!lx_is_alive(app, other)) other = (lx_entity){0};
        unsigned action = (rng >> 32) % 32;
        if (action == 0) {
            assert_done(lx_despawn(app, *one));
        } else if (action < 8) {
            lx_set_parent(app, *one, other); // A cycle is refused.
        } else if (action < 16) {
            assert_done(lx_set_position(app, *one, (lx_vec3){(float)(rng >> 56), 0, 0}));
        } else if (action < 18) {
            assert_done(lx_set_active(app, *one, rng >> 62));
        } else {
            Entity *entity = world_find(app->world, *one);
            double x = 0;
            bool active = true;
            for (const Entity *at = entity; at; at = at->parent) x += at->pose.position[0], active &= at->active;
            assert_near(entity_placement(entity)->world_from_local.m[0][3], x, 0);
            assert_int_equal(entity_is_shown(entity), active);
        }
    }
}

RUN_TESTS(CASE(the_sun_is_a_directional_light_whose_change_makes_a_bake_stale),
          CASE(a_description_outlives_what_it_shows), CASE(a_description_leaves_out_what_cannot_be_drawn),
          CASE(scale_does_not_reach_a_light), CASE(a_models_switches_reach_its_nodes_alone),
          CASE(all_changes_are_recorded_but_those_of_cameras), CASE(a_bake_skips_what_changed_while_it_ran),
          CASE(placements_never_go_stale))
