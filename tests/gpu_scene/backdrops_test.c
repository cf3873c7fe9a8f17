// In a large level, backdrops are found at once, and by a look at a small part of it.
#include "support/frame.h"

#include "api/app.h"
#include "gpu_scene/store.h"
#include "render/scene_sync.h"

#define CPU_TEST(name) TEST_WITH_APP(name, open_app(frame_app_desc(fixture, LX_DEVICE_CPU)))

enum { ROW = 72, MOST_VISITED = 1100 };

static lx_entity add_scaled(lx_app *app, lx_mesh mesh, lx_material material, lx_vec3 at, float size) {
    lx_entity entity = add_mesh(app, "thing", mesh, material);
    assert_done(lx_set_position(app, entity, at) || lx_set_scale(app, entity, (lx_vec3){size, size, size}));
    return entity;
}

// Syncs, and checks how much of the level that looked at.
static bool is_backdrop(lx_app *app, Sync *sync, lx_entity entity) {
    uint64_t before = sync->scene.store->backdrops.visited;
    assert_true(sync_run(&app->cx, app->device, app->world, NULL, sync));
    assert_in_range(sync->scene.store->backdrops.visited - before, 0, MOST_VISITED);
    return gpu_scene_is_backdrop(&sync->scene, gpu_scene_instances_of(&sync->scene, entity.index).first);
}

CPU_TEST(a_dome_in_a_large_level_is_judged_as_it_comes_and_changes) {
    lx_mesh box = lx_create_box(app, &LX_DESC(lx_box_desc, .size = 1));
    lx_material matt = DIFFUSE(app, 0.5f), paint = UNLIT(app, 1, 1, 1);
    for (int i = 0; i < ROW * ROW; i++) {
        int row = i / ROW;
        add_scaled(app, box, i % 20 ? matt : paint,
                   (lx_vec3){(float)(i % ROW) - ROW / 2.0f, 0, (float)row - ROW / 2.0f}, 2);
    }
    SCOPED(sync_free) Sync sync = {0};
    assert_true(sync_run(&app->cx, app->device, app->world, NULL, &sync));
    Bounds level = sync.scene.bounds;

    lx_entity sky = add_scaled(app, box, paint, (lx_vec3){0}, 1e5f),
              skyline = add_scaled(app, box, paint, (lx_vec3){0}, 100);
    lx_entity roof = add_scaled(app, box, paint, (lx_vec3){0}, 30);
    assert_true(is_backdrop(app, &sync, sky) && is_backdrop(app, &sync, skyline) && !is_backdrop(app, &sync, roof));
    assert_true(sync.scene.bounds.min[0] == level.min[0] && sync.scene.bounds.max[2] == level.max[2]);

    // One lit thing among thousands runs out of the skyline, which is hardly larger than the rest.
    add_scaled(app, box, matt, (lx_vec3){0, -500, 0}, 999);
    assert_done(lx_set_scale(app, roof, (lx_vec3){5000, 5000, 5000}));
    assert_true(is_backdrop(app, &sync, roof) && !is_backdrop(app, &sync, skyline));

    assert_done(lx_set_mesh_renderer(app, sky,
                                     &LX_DESC(lx_mesh_renderer, .mesh = box, .material_count = 1, .materials = &matt)));
    assert_false(is_backdrop(app, &sync, sky));
}

CPU_TEST(a_dome_becomes_a_backdrop_as_a_level_of_volumes_streams_in) {
    lx_voxels grid = lx_create_voxels(app);
    assert_done(lx_set_voxel(app, grid, (lx_cell){0}, 1));
    lx_entity sky = add_scaled(app, lx_create_box(app, NULL), UNLIT(app, 1, 1, 1), (lx_vec3){0}, 1000);
    SCOPED(sync_free) Sync sync = {0};
    assert_true(sync_run(&app->cx, app->device, app->world, NULL, &sync));
    assert_false(is_backdrop(app, &sync, sky));
    for (int row = 0; row < ROW; row++) {
        for (int i = 0; i < ROW; i++) {
            lx_entity chunk = lx_spawn(app, "chunk");
            assert_done(lx_set_volume(app, chunk, &LX_DESC(lx_volume, .voxels = grid)) ||
                        lx_set_position(app, chunk, (lx_vec3){(float)i, 0, (float)row}));
        }
        if (row > 2 * 1024 / ROW)
            assert_true(is_backdrop(app, &sync, sky));
        else
            assert_true(sync_run(&app->cx, app->device, app->world, NULL, &sync));
    }
    assert_near(sync.scene.bounds.max[2], ROW, 1);
}

CPU_TEST(a_crate_that_falls_out_of_the_level_does_not_make_a_dome_seem_small) {
    lx_mesh box = lx_create_box(app, &LX_DESC(lx_box_desc, .size = 1));
    lx_material matt = DIFFUSE(app, 0.5f), paint = UNLIT(app, 1, 1, 1);
    for (int boxes = 20; boxes <= 2000; boxes *= 100) {
        for (int i = 0; i < boxes; i++)
            add_scaled(app, box, i < 1000 || i % 10 ? matt : paint, (lx_vec3){(float)(i % ROW), 0, 0}, 1);
        lx_entity crate = add_scaled(app, box, matt, (lx_vec3){0, -5e4f, 0}, 1);
        SCOPED(sync_free) Sync sync = {0};
        assert_true(sync_run(&app->cx, app->device, app->world, NULL, &sync));
        assert_done(lx_despawn(app, crate));
        assert_true(sync_run(&app->cx, app->device, app->world, NULL, &sync));
        assert_true(is_backdrop(app, &sync, add_scaled(app, box, paint, (lx_vec3){0}, 400)));
        assert_done(lx_clear_world(app));
    }
}

RUN_TESTS(CASE(a_crate_that_falls_out_of_the_level_does_not_make_a_dome_seem_small),
          CASE(a_dome_in_a_large_level_is_judged_as_it_comes_and_changes),
          CASE(a_dome_becomes_a_backdrop_as_a_level_of_volumes_streams_in))
