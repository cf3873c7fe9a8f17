#include "support/scene.h"

#include "base/vector.h"

static const lx_entity none = {0};
static const lx_vec3 up = {0, 1, 0};

// Column 3 is the position.
static lx_vec3 world_column(lx_app *app, lx_entity entity, int column) {
    double m[16];
    assert_done(lx_get_world_matrix(app, entity, m));
    assert_true(m[4 * column + 3] == (column == 3));
    return (lx_vec3){(float)m[4 * column], (float)m[4 * column + 1], (float)m[4 * column + 2]};
}

APP_TEST(an_id_goes_stale_though_its_slot_is_used_again) {
    lx_entity first = lx_spawn(app, "first");
    assert_done(lx_despawn(app, first));
    lx_entity second = lx_spawn(app, "second");
    assert_int_equal(second.index, first.index);
    assert_false(lx_is_alive(app, first));
    assert_null(lx_get_name(app, first));
    assert_refused(lx_despawn(app, first), LX_ERROR_STALE_ID, "entity has been destroyed");
    assert_refused(lx_set_parent(app, second, first), LX_ERROR_STALE_ID, "parent");
    assert_refused(lx_set_active(app, (lx_entity){UINT32_MAX, 1}, true), LX_ERROR_STALE_ID, "entity");
    assert_string_equal(lx_get_name(app, second), "second");
}

APP_TEST(two_apps_share_no_ids) {
    lx_app *other = open_deviceless_app(fixture);
    lx_entity own = lx_spawn(app, "own"), foreign = lx_spawn(other, "foreign");
    assert_int_equal(own.index, foreign.index);
    assert_refused(lx_despawn(app, foreign), LX_ERROR_STALE_ID, "another app");
    assert_int_equal(lx_last_error(other)->status, LX_OK);
    lx_app_destroy(other);
    assert_true(lx_is_alive(app, own));
}

APP_TEST(a_null_id_tells_of_the_failure_that_made_it) {
    lx_model model = LX_DESC(lx_model, .asset = lx_load_model(app, fixture_path(fixture, "absent.glb")));
    assert_refused(lx_set_model(app, lx_spawn(app, "room"), &model), LX_ERROR_STALE_ID, "absent.glb");
}

APP_TEST(entities_are_walked_and_found_oldest_first) {
    lx_entity gone = lx_spawn(app, "twin"), older = lx_spawn(app, "twin");
    assert_done(lx_despawn(app, gone));
    lx_entity newer = lx_spawn(app, "twin"), unnamed = lx_spawn(app, NULL);
    assert_same_id(lx_find_entity(app, "twin"), older);
    assert_same_id(lx_next_entity(app, none), older);
    assert_same_id(lx_next_entity(app, older), newer);
    assert_same_id(lx_next_entity(app, unnamed), none);
    assert_string_equal(lx_get_name(app, unnamed), "");
    assert_refused(STATUS_OF(lx_find_entity(app, "red\033[31m\n")), LX_ERROR_NOT_FOUND, "red");
    assert_null(strpbrk(lx_last_error(app)->message, "\033\n"));
}

APP_TEST(a_child_follows_its_parent) {
    lx_entity parent = lx_spawn(app, "parent"), child = add_child(app, parent, "child");
    assert_done(lx_set_position(app, child, (lx_vec3){1, 0, 0}));
    assert_vec3(world_column(app, child, 3), 1, 0, 0);
    assert_done(lx_set_scale(app, parent, (lx_vec3){2, 1, 1}));
    assert_done(lx_set_rotation(app, parent, lx_quat_from_axis(up, 90)));
    assert_done(lx_set_position(app, parent, (lx_vec3){0, 5, 0}));
    assert_vec3(world_column(app, child, 3), 0, 5, -2);
    assert_done(lx_set_parent(app, child, none));
    assert_vec3(world_column(app, child, 3), 1, 0, 0);
}

APP_TEST(a_cycle_is_refused_and_changes_nothing) {
    lx_entity top = lx_spawn(app, "top"), bottom = add_child(app, add_child(app, top, "middle"), "bottom"), parent;
    assert_refused(lx_set_parent(app, top, bottom), LX_ERROR_INVALID_ARGUMENT, "cycle");
    assert_refused(lx_set_parent(app, bottom, bottom), LX_ERROR_INVALID_ARGUMENT, "cycle");
    assert_done(lx_get_parent(app, top, &parent));
    assert_same_id(parent, none);
}

APP_TEST(a_hierarchy_may_be_of_any_depth) {
    enum { DEPTH = 100000 };
    lx_entity root = lx_spawn(app, "root"), tip = root, bystander = lx_spawn(app, "bystander");
    for (int i = 0; i < DEPTH; i++) {
        tip = add_child(app, tip, NULL);
        assert_done(lx_set_position(app, tip, up));
    }
    assert_vec3(world_column(app, tip, 3), 0, DEPTH, 0);
    assert_done(lx_despawn(app, root));
    assert_int_equal(world_info(app).entities, 1);
    assert_true(lx_is_alive(app, bystander));
}

APP_TEST(a_transform_reads_back_and_refuses_what_is_no_number) {
    lx_entity entity = lx_spawn(app, NULL);
    lx_vec3 position, scale;
    lx_quat rotation;
    assert_done(lx_set_position(app, entity, (lx_vec3){1, 2, 3}));
    assert_done(lx_set_scale(app, entity, (lx_vec3){-1, 0, 4}));
    assert_done(lx_set_rotation(app, entity, (lx_quat){0, 3, 0, 4}));
    assert_refused(lx_set_position(app, entity, (lx_vec3){NAN, 0, 0}), LX_ERROR_INVALID_ARGUMENT, "position");
    assert_refused(lx_set_scale(app, entity, (lx_vec3){1, INFINITY, 1}), LX_ERROR_INVALID_ARGUMENT, "scale");
    assert_refused(lx_set_rotation(app, entity, (lx_quat){0}), LX_ERROR_INVALID_ARGUMENT, "rotation");
    assert_refused(lx_get_position(app, entity, NULL), LX_ERROR_INVALID_ARGUMENT, "position is null");
    assert_done(lx_get_position(app, entity, &position));
    assert_done(lx_get_scale(app, entity, &scale));
    assert_done(lx_get_rotation(app, entity, &rotation));
    assert_vec3(position, 1, 2, 3);
    assert_vec3(scale, -1, 0, 4);
    assert_near(rotation.y, 0.6, 1e-7);
    assert_near(rotation.w, 0.8, 1e-7);
}

static vec3 world_axis(lx_app *app, lx_entity entity, int column) {
    lx_vec3 axis = world_column(app, entity, column);
    return normalize(vec3(axis.x, axis.y, axis.z));
}

APP_TEST(look_at_aims_through_any_mirroring) {
    lx_entity parent = lx_spawn(app, "parent"), child = add_child(app, parent, "child");
    assert_done(lx_set_rotation(app, parent, lx_quat_from_axis((lx_vec3){1, 2, 3}, 70)));
    for (int signs = 0; signs < 64; signs++) {
        float s[6];
        for (int i = 0; i < 6; i++) s[i] = signs >> i & 1 ? -2.0f : 2.0f;
        assert_done(lx_set_scale(app, parent, (lx_vec3){s[0], s[1], s[2]}));
        assert_done(lx_set_scale(app, child, (lx_vec3){s[3], s[4], s[5]}));
        assert_done(lx_look_at(app, child, (lx_vec3){3, 0, -4}, up));
        assert_near(dot(world_axis(app, child, 2), vec3(0.6f, 0, -0.8f)), 1, 1e-6);
        assert_near(world_axis(app, child, 1)[1], 1, 1e-6);
    }
}

APP_TEST(look_at_copes_with_looking_along_up) {
    lx_entity entity = lx_spawn(app, "eye");
    assert_done(lx_look_at(app, entity, (lx_vec3){0, -9, 0}, up));
    assert_vec3(world_column(app, entity, 2), 0, -1, 0);
    assert_refused(lx_look_at(app, entity, (lx_vec3){0}, up), LX_ERROR_INVALID_ARGUMENT, "target");
    assert_refused(lx_look_at(app, entity, up, (lx_vec3){0}), LX_ERROR_INVALID_ARGUMENT, "up");
}

APP_TEST(bounds_hold_only_what_is_drawn) {
    lx_bounds bounds;
    assert_refused(lx_get_bounds(app, none, &bounds), LX_ERROR_NOT_FOUND, "no mesh");
    lx_mesh box = lx_create_box(app, NULL);
    lx_entity near = add_mesh(app, "near", box, (lx_material){0}), far = add_mesh(app, "far", box, (lx_material){0});
    assert_done(lx_set_position(app, far, (lx_vec3){10, 0, 0}));
    assert_done(lx_get_bounds(app, none, &bounds));
    assert_vec3(bounds.max, 10.5f, 0.5f, 0.5f);
    assert_done(lx_get_bounds(app, far, &bounds));
    assert_vec3(bounds.min, 9.5f, -0.5f, -0.5f);
    assert_done(lx_set_parent(app, far, near));
    assert_done(lx_set_active(app, far, false));
    assert_done(lx_get_bounds(app, near, &bounds));
    assert_vec3(bounds.max, 0.5f, 0.5f, 0.5f);
}

APP_TEST(bake_settings_are_inherited_field_by_field) {
    lx_entity door = lx_spawn(app, "door"), handle = add_child(app, door, "handle");
    lx_bake_settings settings = LX_DESC(lx_bake_settings);
    assert_done(lx_resolve_bake_settings(app, handle, &settings));
    assert_true(settings.mobility == LX_MOBILITY_STATIC && settings.role == LX_ROLE_RECEIVER && settings.density == 1);
    assert_done(
        lx_set_bake_settings(app, door, &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_MOVABLE, .density = 3)));
    assert_done(lx_set_bake_settings(app, handle, &LX_DESC(lx_bake_settings, .role = LX_ROLE_OCCLUDER)));
    assert_done(lx_resolve_bake_settings(app, handle, &settings));
    assert_true(settings.mobility == LX_MOBILITY_MOVABLE && settings.role == LX_ROLE_OCCLUDER && settings.density == 3);
    assert_done(lx_get_bake_settings(app, handle, &settings));
    assert_true(settings.mobility == LX_MOBILITY_INHERIT && settings.role == LX_ROLE_OCCLUDER && settings.density == 0);
}

RUN_TESTS(CASE(an_id_goes_stale_though_its_slot_is_used_again), CASE(two_apps_share_no_ids),
          CASE(a_null_id_tells_of_the_failure_that_made_it), CASE(entities_are_walked_and_found_oldest_first),
          CASE(a_child_follows_its_parent), CASE(a_cycle_is_refused_and_changes_nothing),
          CASE(a_hierarchy_may_be_of_any_depth), CASE(a_transform_reads_back_and_refuses_what_is_no_number),
          CASE(look_at_aims_through_any_mirroring), CASE(look_at_copes_with_looking_along_up),
          CASE(bounds_hold_only_what_is_drawn), CASE(bake_settings_are_inherited_field_by_field))
