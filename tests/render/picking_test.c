// A camera's queries, the raycast and the device's pick.
#include "support/frame.h"

static void transform(const double m[16], double v[4]) {
    double in[4] = {v[0], v[1], v[2], v[3]};
    for (int row = 0; row < 4; row++)
        v[row] = m[row] * in[0] + m[4 + row] * in[1] + m[8 + row] * in[2] + m[12 + row] * in[3];
}

APP_TEST(the_six_queries_agree_with_no_device) {
    assert_done(lx_set_size(app, 400, 100));
    lx_entity camera = add_top_camera(app);
    for (lx_projection projection = LX_PROJECTION_PERSPECTIVE; projection <= LX_PROJECTION_ORTHOGRAPHIC; projection++) {
        // Either way, the right half of the screen is 8 m by 4 m at a depth of 2 m.
        assert_done(
            lx_set_camera(app, camera,
                          &LX_DESC(lx_camera, .projection = projection, .fov_degrees = 90, .orthographic_size = 2,
                                   .near_plane = 2, .far_plane = 6, .viewport = {0.5f, 0, 0.5f, 1})));
        lx_vec3 point, screen;
        lx_ray ray;
        assert_done(lx_screen_to_world(app, camera, 350, 0, 2, &point));
        assert_vec3(point, 2, 8, -2);
        assert_done(lx_viewport_to_world(app, camera, 0.75f, 1, 2, &point));
        assert_vec3(point, 2, 8, -2);
        assert_done(lx_world_to_screen(app, camera, point, &screen));
        assert_vec3(screen, 350, 0, 2);
        assert_done(lx_screen_to_ray(app, camera, 350, 0, &ray));
        assert_vec3(ray.origin, 2, 8, -2);
        assert_near(ray.direction.y * ray.length, -4, 1e-5);
        assert_near(ray.direction.x * ray.length, projection == LX_PROJECTION_PERSPECTIVE ? 4 : 0, 1e-5);

        double view[16], clip[16], v[4] = {2, 8, -2, 1};
        assert_done(lx_get_view_matrix(app, camera, view) | lx_get_projection_matrix(app, camera, clip));
        transform(view, v);
        transform(clip, v);
        assert_vec3(((lx_vec3){(float)(v[0] / v[3]), (float)(v[1] / v[3]), (float)(v[2] / v[3])}), 0.5f, 1, -1);
        assert_refused(lx_world_to_screen(app, camera, (lx_vec3){0, 11, 0}, &screen), LX_ERROR_NOT_FOUND, "in front");
    }
    assert_done(lx_set_camera(app, camera, &LX_DESC(lx_camera, .viewport = {0})));
    assert_refused(lx_screen_to_ray(app, camera, 0, 0, &(lx_ray){0}), LX_ERROR_NOTHING_TO_DO, "no pixel");
}

APP_TEST(a_raycast_needs_no_device) {
    lx_entity box = add_mesh(app, "box", lx_create_box(app, NULL), (lx_material){0});
    assert_done(lx_set_scale(app, box, (lx_vec3){4, 1, 1}));
    lx_hit hit = LX_DESC(lx_hit);
    assert_done(lx_raycast(app, (lx_ray){{9, 0.1f, 0}, {-3, 0, -0.0f}, INFINITY}, NULL, &hit));
    assert_same_id(hit.entity, box);
    assert_vec3(hit.point, 2, 0.1f, 0);
    assert_vec3(hit.normal, 1, 0, 0);
    assert_near(hit.distance, 7, 1e-5);
    assert_done(lx_raycast(app, (lx_ray){{9, 0.1f, 0}, {-3, 0, 0}, 6.9f}, NULL, &hit));
    assert_true(LX_IS_NULL(hit.entity));
    assert_refused(lx_raycast(app, (lx_ray){.length = 1}, NULL, &hit), LX_ERROR_INVALID_ARGUMENT, "ray.direction");
    assert_refused(STATUS_OF(lx_start_pick(app, 0, 0, NULL)), LX_ERROR_NO_DEVICE, "");
}

APP_TEST(a_key_names_one_entity) {
    lx_entity a = lx_spawn(app, "a"), b = lx_spawn(app, "b");
    assert_done(lx_set_key(app, a, "door/3"));
    assert_refused(lx_set_key(app, b, "door/3"), LX_ERROR_INVALID_ARGUMENT, "\"a\" has the key");
    assert_same_id(lx_find_by_key(app, "door/3"), a);
    assert_string_equal(lx_get_key(app, b), "");
    assert_done(lx_despawn(app, a));
    assert_refused(STATUS_OF(lx_find_by_key(app, "door/3")), LX_ERROR_NOT_FOUND, "door/3");
    assert_done(lx_set_key(app, b, "door/3"));
    assert_string_equal(lx_get_key(app, b), "door/3");
}

static bool is_not(void *user, lx_entity entity) { return !same_bytes(entity, *(lx_entity *)user); }

FRAME_TEST(the_pick_and_the_raycast_agree) {
    SunlitFloor yard = add_sunlit_floor(app);
    assert_done(lx_set_camera(app, yard.camera, &LX_DESC(lx_camera, .fov_degrees = 50)));
    lx_entity lid = add_plane(app, 3, (lx_vec3){0, 3, 0}, DIFFUSE(app, 1, .alpha_mode = LX_ALPHA_BLEND, .alpha = 0.5f));
    lx_entity ring = add_mesh(app, "ring", lx_create_torus(app, &LX_DESC(lx_torus_desc, .diameter = 3, .thickness = 1)),
                              (lx_material){0});
    assert_done(lx_set_scale(app, ring, (lx_vec3){-1, 2, 1.3f}));
    lx_texture holes = lx_create_texture(
        app, &LX_DESC(lx_texture_desc, .pixels = (uint32_t[]){~0u, 0, 0, ~0u}, .width = 2, .height = 2));
    lx_entity leaf = add_plane(app, 6, (lx_vec3){0, 5, 0},
                               DIFFUSE(app, 1, .alpha_mode = LX_ALPHA_MASK, .base_color_texture = holes));
    lx_entity ghost = lx_spawn(app, "ghost"), hidden = add_plane(app, 9, (lx_vec3){0, 4, 0}, (lx_material){0});
    assert_done(lx_set_mesh_renderer(
        app, ghost,
        &LX_DESC(lx_mesh_renderer, .mesh = lx_create_box(app, &LX_DESC(lx_box_desc, .size = 9)), .pickable = false)));
    assert_done(lx_set_active(app, hidden, false));

    for (int round = 0; round < 3; round++) {
        bool filtered = round == 1, leafy = round == 2;
        assert_done(lx_set_active(app, leaf, leafy));
        lx_pick_options options = LX_DESC(lx_pick_options, .filter = filtered ? is_not : NULL, .filter_user = &lid);
        lx_pick picks[LX_MAX_PICKS];
        lx_ray rays[LX_MAX_PICKS];
        for (int i = 0; i < LX_MAX_PICKS; i++) {
            float x = (float)(i & 7) * 4 + 1.3f, y = (float)(i >> 3) * 4 + 1.9f;
            picks[i] = lx_start_pick(app, x, y, &options);
            assert_done(STATUS_OF(picks[i]) | lx_screen_to_ray(app, yard.camera, x, y, &rays[i]));
        }
        assert_refused(STATUS_OF(lx_start_pick(app, 0, 0, NULL)), LX_ERROR_LIMIT, "under way");
        int leaves = 0, lids = 0, rings = 0, misses = 0;
        for (int i = 0; i < LX_MAX_PICKS; i++) {
            lx_hit picked = LX_DESC(lx_hit), cast = picked;
            for (bool done = false; !done;) assert_done(lx_poll_pick(app, picks[i], &done, &picked));
            assert_done(lx_raycast(app, rays[i], &options, &cast));
            assert_same_id(picked.entity, cast.entity);
            assert_near(picked.distance, cast.distance, 1e-4);
            assert_vec3(picked.normal, cast.normal.x, cast.normal.y, cast.normal.z);
            assert_false(same_bytes(picked.entity, ghost) || same_bytes(picked.entity, hidden));
            leaves += same_bytes(picked.entity, leaf);
            lids += same_bytes(picked.entity, lid), rings += same_bytes(picked.entity, ring),
                misses += LX_IS_NULL(picked.entity);
        }
        assert_int_equal(leaves, leafy ? LX_MAX_PICKS / 2 : 0);
        assert_true(misses > 0 && (filtered ? lids == 0 && rings > 4 : lids > (leafy ? 0 : 4)));
        assert_refused(lx_finish_pick(app, picks[0], &LX_DESC(lx_hit)), LX_ERROR_STALE_ID, "pick");
    }
}

RUN_TESTS(CASE(the_six_queries_agree_with_no_device), CASE(a_raycast_needs_no_device), CASE(a_key_names_one_entity),
          DEVICE_CASES(the_pick_and_the_raycast_agree))
