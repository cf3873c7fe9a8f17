// Raycasts and lookups visit only what is near, and find what a visit to every entity would.
#include "support/frame.h"

#include "api/app.h"
#include "base/map.h"

static lx_hit cast_down(lx_app *app, float x, float z, const lx_pick_options *options) {
    lx_hit hit = LX_DESC(lx_hit);
    assert_done(lx_raycast(app, (lx_ray){{x, 50, z}, {0, -1, 0}, 100}, options, &hit));
    return hit;
}

static bool count_visit(void *visits, lx_entity entity) {
    (void)entity;
    return ++*(int *)visits;
}

APP_TEST(a_ray_visits_only_the_entities_along_it) {
    lx_mesh mesh = lx_create_box(app, NULL);
    lx_entity boxes[1000];
    for (int i = 0; i < 1000; i++) {
        boxes[i] = add_mesh(app, "box", mesh, (lx_material){0});
        int row = i / 10 % 10, layer = i / 100;
        assert_done(lx_set_position(app, boxes[i], (lx_vec3){2 * (float)(i % 10), 2 * (float)layer, 2 * (float)row}));
    }
    int visits = 0;
    lx_pick_options counting = LX_DESC(lx_pick_options, .filter = count_visit, .filter_user = &visits);
    assert_same_id(cast_down(app, 6, 8, &counting).entity, boxes[943]);
    assert_in_range(visits, 1, 3);
    assert_true(LX_IS_NULL(cast_down(app, 7, 8, &counting).entity));
    assert_in_range(visits, 1, 3);
}

enum { CRATES = 40 };

static void change_at_random(lx_app *app, uint64_t rng, lx_entity crates[CRATES], const lx_entity carts[2],
                             lx_mesh mesh) {
    lx_entity *crate = &crates[rng % CRATES];
    uint32_t choice = (uint32_t)(rng >> 8) % 7, bits = (uint32_t)(rng >> 32);
    lx_vec3 place = {(float)(bits % 4), (float)(bits / 4 % 4), (float)(bits / 16 % 4)};
    if (choice == 0) assert_done(lx_despawn(app, *crate));
    if (choice == 0) *crate = add_mesh(app, "crate", mesh, (lx_material){0});
    if (choice <= 2) assert_done(lx_set_position(app, *crate, place));
    if (choice == 3) assert_done(lx_set_active(app, bits & 4 ? carts[bits >> 3 & 1] : *crate, bits & 3));
    if (choice == 4) assert_done(lx_set_parent(app, *crate, bits & 2 ? carts[bits & 1] : (lx_entity){0}));
    if (choice == 5) assert_done(lx_set_position(app, carts[bits >> 8 & 1], place));
    if (choice == 6) assert_done(lx_set_scale(app, *crate, (lx_vec3){1, (float)(bits % 3 != 0), 1}));
}

// The oldest of the highest crates over a point.
static lx_entity top_crate(lx_app *app, float x, float z) {
    lx_entity best = {0};
    float top = -1;
    for (lx_entity at = {0}; !LX_IS_NULL(at = lx_next_entity(app, at));) {
        lx_bounds box;
        if (strcmp(lx_get_name(app, at), "crate") != 0 || lx_get_bounds(app, at, &box) != LX_OK) continue;
        if (x < box.min.x || x > box.max.x || z < box.min.z || z > box.max.z || box.max.y <= top) continue;
        best = at;
        top = box.max.y;
    }
    return best;
}

TEST_WITH_APP(rays_follow_any_run_of_changes, open_app(frame_app_desc(fixture, LX_DEVICE_CPU))) {
    lx_mesh mesh = lx_create_box(app, NULL);
    lx_entity crates[CRATES], carts[2] = {lx_spawn(app, "cart"), lx_spawn(app, "cart")};
    for (int i = 0; i < CRATES; i++) crates[i] = add_mesh(app, "crate", mesh, (lx_material){0});
    assert_done(lx_set_size(app, 1, 1));
    int hits = 0;
    for (uint64_t round = 0, change = 0; round < 150; round++) {
        for (uint64_t i = 0; i <= round % 9; i++) change_at_random(app, hash_u64(++change), crates, carts, mesh);
        if (round % 3 == 0) assert_done(lx_render(app)); // Which reads the changes too.
        for (int i = 0; round % 4 && i < 16; i++) {
            int row = i / 4;
            float x = (float)(i % 4) + 0.25f, z = (float)row + 0.125f;
            lx_entity hit = cast_down(app, x, z, NULL).entity;
            assert_same_id(hit, top_crate(app, x, z));
            hits += !LX_IS_NULL(hit);
        }
    }
    assert_true(hits > 500);
}

APP_TEST(a_ray_meets_voxels_beyond_the_former_box_of_their_grid) {
    lx_voxels grid = lx_create_voxels(app);
    lx_entity volume = lx_spawn(app, "volume");
    assert_done(lx_set_voxel(app, grid, (lx_cell){0}, 1) |
                lx_set_volume(app, volume, &LX_DESC(lx_volume, .voxels = grid, .voxel_size = 1)));
    assert_true(LX_IS_NULL(cast_down(app, 300.5f, 0.5f, NULL).entity));
    assert_done(lx_set_voxel(app, grid, (lx_cell){300, 0, 0}, 1));
    assert_same_id(cast_down(app, 300.5f, 0.5f, NULL).entity, volume);
}

TEST_WITH_APP(no_tree_is_built_after_warming_up, open_app(frame_app_desc(fixture, LX_DEVICE_CPU))) {
    lx_entity ball = add_sphere(app, (lx_vec3){0}, 1, (lx_material){0});
    lx_entity hidden = add_plane(app, 1, (lx_vec3){3, 0, 0}, (lx_material){0});
    assert_done(lx_set_active(app, hidden, false) | lx_warm_up(app));
    assert_int_equal(raycaster_trees_built(app->raycaster), 2);
    assert_done(lx_set_active(app, hidden, true));
    fixture->allocations_until_failure = 1;
    assert_same_id(cast_down(app, 0.1f, 0.1f, NULL).entity, ball);
    assert_same_id(cast_down(app, 3.1f, 0.1f, NULL).entity, hidden);
    fixture->allocations_until_failure = 0;
    assert_int_equal(raycaster_trees_built(app->raycaster), 2);
}

APP_TEST(a_name_finds_its_oldest_entity) {
    lx_entity twins[4];
    for (int i = 0; i < 4; i++) twins[i] = lx_spawn(app, "twin");
    assert_done(lx_despawn(app, twins[1]));
    assert_same_id(lx_find_entity(app, "twin"), twins[0]);
    assert_done(lx_despawn(app, twins[0]));
    lx_entity youngest = lx_spawn(app, "twin");
    assert_same_id(lx_find_entity(app, "twin"), twins[2]);
    assert_done(lx_despawn(app, twins[3]) | lx_despawn(app, twins[2]));
    assert_same_id(lx_find_entity(app, "twin"), youngest);
    assert_done(lx_despawn(app, youngest));
    assert_refused(STATUS_OF(lx_find_entity(app, "twin")), LX_ERROR_NOT_FOUND, "twin");
}

RUN_TESTS(CASE(a_ray_visits_only_the_entities_along_it), CASE(rays_follow_any_run_of_changes),
          CASE(a_ray_meets_voxels_beyond_the_former_box_of_their_grid), CASE(no_tree_is_built_after_warming_up),
          CASE(a_name_finds_its_oldest_entity))
