// world_1.glb, which the first release saved with save_world.c, opens whole.
#include "support/bake.h"

#define SAVED TESTS_FOLDER "/compatibility/world_1.glb"

// The bake's intensity of 3 tells its light from that of the sky alone.
BAKE_TEST(it_has_its_baked_light) {
    assert_done(lx_load_world(app, SAVED));
    assert_string_equal(fixture->log, "");
    assert_done(lx_despawn(app, lx_find_by_key(app, "eye")));
    vec3 seen = seen_from(app, vec3(20, 0.5f, 0), vec3(20, 0, 0), &LX_DESC(lx_render_options));
    assert_near(seen[0], 0.5 * 2 * 3, 0.05);
    assert_near(seen[1], 0, 0);
}

APP_TEST(it_has_every_component) {
    assert_done(lx_load_world(app, SAVED));
    lx_entity crate = lx_find_by_key(app, "crate"), model = lx_find_by_key(app, "model"), parent;
    lx_entity floor = lx_find_by_key(app, "floor"), alarm = lx_find_by_key(app, "alarm"),
              eye = lx_find_by_key(app, "eye");
    lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
    lx_model component = LX_DESC(lx_model);
    lx_light light = LX_DESC(lx_light);
    lx_light_lists lists = LX_DESC(lx_light_lists);
    lx_camera camera = LX_DESC(lx_camera);
    lx_post_process stack = LX_DESC(lx_post_process);
    lx_environment night = LX_DESC(lx_environment);
    lx_point_light point = LX_DESC(lx_point_light);
    uint8_t stencil;
    bool active;
    assert_done(lx_get_mesh_renderer(app, crate, &renderer) | lx_get_parent(app, crate, &parent) |
                lx_get_stencil(app, crate, &stencil) | lx_get_model(app, model, &component) |
                lx_get_active(app, model, &active) | lx_get_light(app, alarm, &light) |
                lx_get_light_lists(app, alarm, &lists) | lx_get_camera(app, eye, &camera) |
                lx_get_post_process(app, eye, &stack) | lx_get_environment(app, lx_find_by_key(app, "night"), &night) |
                lx_get_point_light(app, 0, &point));
    assert_true(!renderer.enabled && stencil == 7 && !component.pickable && !active && !light.enabled &&
                light.intensity == 9);
    assert_true(!camera.enabled && camera.fov_degrees == 35 && stack.bloom && night.exposure == 4 && point.range == 1);
    assert_same_id(parent, floor);
    assert_same_id(lists.exclude[0], floor);
    assert_same_id(lx_find_main_environment(app), lx_find_by_key(app, "sky"));
    assert_done(STATUS_OF(lx_find_node(app, model, "strip")));

    assert_done(lx_set_active(app, model, true));
    lx_world_info world = world_info(app);
    assert_true(world.voxels == 80 && world.lightmapped == 1 && world.lights == 2);
    assert_int_equal(world.receivers + world.occluders + world.movables, 8);
}

RUN_TESTS(CASE(it_has_its_baked_light), CASE(it_has_every_component))
