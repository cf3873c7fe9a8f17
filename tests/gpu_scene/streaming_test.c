// As things come and go in a large level, the work depends on them alone, and the light is that of a fresh scene.
#include "support/bake.h"
#include "support/frame.h"
#include "support/gpu_scene.h"

#include "api/app.h"
#include "base/pool.h"
#include "gpu_scene/store.h"
#include "os/clock.h"
#include "render/scene_sync.h"

#include "shaders/light/light_tree.h"

#include <stdio.h>

#define CPU_TEST(name) TEST_WITH_APP(name, open_app(frame_app_desc(fixture, LX_DEVICE_CPU)))

// A sync of the test's own, in place of the frames'.
static const GpuScene *synced(lx_app *app, Sync *sync) {
    assert_true(sync_run(&app->cx, app->device, app->world, NULL, sync));
    return &sync->scene;
}

CPU_TEST(textures_materials_and_meshes_are_replaced_with_no_rebuild_and_no_garbage) {
    add_sunlit_floor(app);
    add_mesh(app, "ballast", lx_create_sphere(app, NULL), (lx_material){0});
    for (int i = 0; i < 200; i++) add_plane(app, 0.1f, (lx_vec3){0}, DIFFUSE(app, 0.5f));
    assert_done(lx_set_size(app, 1, 1));
    static uint32_t pixels[128 * 128];
    lx_frame_report first = render_frame(app).report;
    lx_entity card = add_plane(app, 1, (lx_vec3){0, 1, 0}, (lx_material){0});
    for (int frame = 0; frame < 100; frame++) {
        lx_texture texture =
            lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = pixels, .width = 128, .height = 128));
        lx_material material = DIFFUSE(app, 1, .base_color_texture = texture);
        lx_mesh mesh = lx_create_box(app, NULL);
        assert_done(lx_set_mesh_renderer(
            app, card, &LX_DESC(lx_mesh_renderer, .mesh = mesh, .material_count = 1, .materials = &material)));
        assert_done(lx_release_texture(app, texture) | lx_release_material(app, material) | lx_release_mesh(app, mesh));
        lx_frame_report report = render_frame(app).report;
        assert_true(report.rebuilds == first.rebuilds && report.meshes_written == 1);
        assert_true(report.device_bytes < first.device_bytes + 8 * sizeof pixels);
    }
}

CPU_TEST(a_grid_that_was_read_back_goes_when_it_is_replaced) {
    lx_entity volume = lx_spawn(app, "volume");
    SCOPED(sync_free) Sync sync = {0};
    for (int round = 0; round < 20; round++) {
        lx_voxels grid = lx_create_voxels(app);
        assert_done(lx_set_voxel(app, grid, (lx_cell){0}, 1) ||
                    lx_set_volume(app, volume, &LX_DESC(lx_volume, .voxels = grid)) || lx_release_voxels(app, grid) ||
                    lx_get_volume(app, volume, &LX_DESC(lx_volume)));
        assert_in_range(synced(app, &sync)->store->volumes.grids.list.count, 1, 2);
        assert_in_range(app->grids.index_by_address.count, 1, 2);
    }
}

CPU_TEST(baked_levels_come_and_go_with_no_rebuild) {
    char paths[2][512];
    for (int i = 0; i < 2; i++) {
        snprintf(paths[i], sizeof *paths, "%s", fixture_path(fixture, i ? "b.glb" : "a.glb"));
        add_tile(app, "tile", 1, (lx_vec3){0});
        add_point_light(app, "lamp", (lx_vec3){0, 0.5f, 0}, i ? 1 : 3);
        bake_with(app, QUICK(.texels_per_meter = i ? 8 : 40));
        assert_done(lx_save_baked(app, paths[i]) || lx_clear_world(app));
    }
    add_top_camera(app);
    add_sphere(app, (lx_vec3){9, 0, 0}, 1, (lx_material){0});
    SET_NO_BOUNCES();
    uint64_t rebuilds = render_frame(app).report.rebuilds, most_bytes[2] = {0};
    lx_entity levels[3] = {0};
    Frame followed;
    for (int round = 0; round < 24; round++) {
        lx_entity *level = &levels[round % 3];
        if (!LX_IS_NULL(*level)) assert_done(lx_despawn(app, *level));
        lx_model_asset model = lx_load_model(app, paths[round % 2]);
        *level = lx_spawn(app, "level");
        assert_done(lx_set_model(app, *level, &LX_DESC(lx_model, .asset = model)) || lx_release_model(app, model) ||
                    lx_set_position(app, *level, (lx_vec3){1.25f * (float)(round % 3 - 1), 0, 0}));
        followed = render_frame(app);
        assert_int_equal(followed.report.rebuilds, rebuilds);
        if (followed.report.device_bytes > most_bytes[round / 12])
            most_bytes[round / 12] = followed.report.device_bytes;
    }
    assert_true(most_bytes[1] <= most_bytes[0] && mean_red(&followed) > 0.01);
    assert_done(lx_inject_device_loss(app));
    Frame fresh = render_frame(app);
    assert_near(largest_difference(&followed, &fresh), 0, 1e-3);
}

CPU_TEST(the_origin_follows_a_travelling_camera_with_no_build_in_a_frame) {
    SET_NO_BOUNCES();
    lx_entity camera = add_top_camera(app);
    add_plane(app, 1, (lx_vec3){0}, (lx_material){0});
    add_plane(app, 1, (lx_vec3){1500, 0, 0}, UNLIT(app, 1, 0, 0));
    uint64_t rebuilds = render_frame(app).report.rebuilds;
    assert_done(lx_set_position(app, camera, (lx_vec3){1500, 10, 0}));
    Frame before = render_frame(app);
    for (int frame = 0; app_scene(app)->origin[0] != 1500; frame++) {
        assert_true(lx_render(app) == LX_OK && frame < 60000);
        os_sleep(0.001);
    }
    Frame after = render_frame(app);
    assert_true(after.report.rebuilds == rebuilds && RADIANCE_AT(after, 0, 0).x > 0);
    assert_near(largest_difference(&before, &after), 0, 1e-3);
}

// ---- Emitters ----

// Returns the power of the emitters that are on, having checked that the tree has just those.
static double check_emitters(const GpuScene *scene) {
    const EmitterRuns *runs = &scene->store->emitters;
    LightNodes tree = scene->root.emitter_tree;
    double power = 0;
    uint32_t live = 0, found = 0;
    for (const EmitterGroup *group = runs->groups.at; group < runs->groups.at + runs->groups.count; group++) {
        for (uint32_t i = group->first; i < group->first + group->count; i++, live++) {
            const EmissiveTriangle *emitter = &scene->root.emitters[i];
            uint32_t child = LIGHT_LEAF + i;
            for (uint32_t place = emitter->leaf; place != NONE; child = place / 4, place = tree[child].place) {
                assert_int_equal(tree[place / 4].children[place % 4], child);
                assert_true(has(children_near(tree, place / 4, unpack3(emitter->a), 1e-3f), 1u << place % 4));
                if (child < LIGHT_LEAF)
                    assert_within(unpack4(tree[place / 4].power)[place % 4], light_tree_power(&tree[child]), 1e-3);
            }
            assert_int_equal(child, 0);
            power += unpack4(tree[emitter->leaf / 4].power)[emitter->leaf % 4];
        }
    }
    LightWalk walk = light_walk_from_root(tree, splat3(0), 1e6f);
    while (next_light_near(tree, &walk, splat3(0), 1e6f) != NONE) found++;
    assert_int_equal(found, live);
    assert_within(light_tree_power(tree), power, 1e-3);
    return power;
}

CPU_TEST(an_emitter_that_changes_leaves_the_others_alone) {
    lx_material glow = EMISSIVE(app, 1, 1, 1);
    lx_mesh ball = lx_create_sphere(app, &LX_DESC(lx_sphere_desc, .segments = 5));
    add_sphere(app, (lx_vec3){0}, 1, (lx_material){0});
    lx_entity lamps[60];
    for (int i = 0; i < 60; i++) {
        lamps[i] = add_mesh(app, "lamp", ball, glow);
        assert_done(lx_set_position(app, lamps[i], (lx_vec3){(float)i, 0, 0}));
    }
    SCOPED(sync_free) Sync sync = {0};
    double each = check_emitters(synced(app, &sync)) / 60;
    uint64_t per_lamp = gpu_scene_counts(&sync.scene).emitters_written / 60;
    bool hidden[60] = {0};
    int shown = 60;
    for (uint64_t round = 1; round < 200; round++) {
        uint64_t rng = hash_u64(round), before = gpu_scene_counts(&sync.scene).emitters_written;
        size_t lamp = rng % 60;
        bool hides = (rng >> 8) % 4 == 0;
        shown += hidden[lamp] - hides;
        hidden[lamp] = hides;
        assert_done(lx_set_active(app, lamps[lamp], !hides) |
                    lx_set_position(app, lamps[lamp], (lx_vec3){(float)(rng >> 16 & 63), (float)round, 0}));
        assert_within(check_emitters(synced(app, &sync)), shown * each, 1e-3);
        assert_int_equal(gpu_scene_counts(&sync.scene).emitters_written - before, hides ? 0 : per_lamp);
    }
    for (int i = 0; i < 60; i++) assert_done(lx_despawn(app, lamps[i]));
    assert_null(synced(app, &sync)->root.emitters);
    assert_null(sync.scene.root.emitter_tree);
}

CPU_TEST(emitters_that_have_changed_give_the_light_of_fresh_ones) {
    add_top_camera(app);
    add_plane(app, 8, (lx_vec3){0}, DIFFUSE(app, 0.5f));
    lx_entity lamps[4];
    lx_mesh ball = lx_create_sphere(app, &LX_DESC(lx_sphere_desc, .segments = 16));
    for (int i = 0; i < 4; i++) lamps[i] = add_mesh(app, "lamp", ball, EMISSIVE(app, 9, 9, 9));
    SET_OPTIONS(.reference = true, .bounces = 1, .samples = 8);
    for (int i = 0; i < 4; i++) assert_done(lx_set_position(app, lamps[i], (lx_vec3){3, 1, (float)i - 1.5f}));
    render_frame(app);
    assert_done(lx_set_position(app, lamps[1], (lx_vec3){-3, 1, 0}) || lx_set_active(app, lamps[2], false));
    Frame followed = render_frame(app);
    assert_done(lx_inject_device_loss(app));
    Frame fresh = render_frame(app);
    assert_within(mean_red(&followed), mean_red(&fresh), 0.04);
}

enum { CELLS = 72 };

static uint64_t key_of_face(ivec3 cell, uint32_t face) {
    return (uint64_t)((cell[0] * 256 + cell[1]) * 256 + cell[2]) * 6 + face;
}

// Listed faces lie on cells of slot 2, and do not overlap. Returns how many cells' faces they cover that are open.
static size_t count_open_faces(Context *cx, const Voxels *voxels, const EmissiveVoxels *emissive) {
    OWNED Map covered = {0};
    size_t open = 0;
    for (const VoxelFace *face = emissive->faces.at; face < emissive->faces.at + emissive->faces.count; face++) {
        for (int i = 0, side = (int)face->side; i < side * side; i++) {
            int row = i / side;
            ivec3 cell = cell_under(face->element, unpack2(face->low) + vec2((float)(i % side), (float)row) + 0.5f);
            uint64_t key = key_of_face(cell, face_of(face->element));
            assert_true(voxels_get(voxels, cell) == 2 && map_get(&covered, key) == MAP_ABSENT);
            assert_true(map_put(cx, &covered, key, 0));
            open += !voxels_get(voxels, cell + floor_to_ints(face_normal(face_of(face->element))));
        }
    }
    return open;
}

CPU_TEST(digging_finds_anew_only_the_emissive_faces_near_it) {
    lx_voxels grid = lx_create_voxels(app);
    assert_done(lx_set_voxel_material(app, grid, 2, &LX_DESC(lx_voxel_material, .kind = LX_VOXEL_EMIT)) ||
                lx_fill_voxels(app, grid, (lx_cell){0}, (lx_cell){63, 63, 63}, 2) ||
                lx_fill_voxels(app, grid, (lx_cell){100, 0, 0}, (lx_cell){100, 0, 200}, 2) ||
                lx_set_volume(app, lx_spawn(app, "lava"), &LX_DESC(lx_volume, .voxels = grid)));
    SCOPED(sync_free) Sync sync = {0};
    uint64_t all = gpu_scene_counts(synced(app, &sync)).emitters_written;
    assert_done(lx_set_voxel(app, grid, (lx_cell){100, 0, 70}, 0));
    assert_in_range(gpu_scene_counts(synced(app, &sync)).emitters_written - all, 1, all / 10);

    for (uint64_t round = 1; round <= 12; round++) { // Which split the large block, and fold it again.
        uint64_t rng = hash_u64(round);
        lx_cell cell = {(int)(rng % CELLS), 60 + (int)(rng >> 8 & 3), (int)(rng >> 16 & 63)};
        assert_done(lx_fill_voxels(app, grid, cell, (lx_cell){cell.x + 1, cell.y + 4, cell.z}, round % 3));
        if (round % 6 == 0) assert_done(lx_fill_voxels(app, grid, (lx_cell){0, 60, 0}, (lx_cell){63, 63, 63}, 2));
        check_emitters(synced(app, &sync));
        const GpuVoxels *followed = sync.scene.store->volumes.grids.list.at[0];
        SCOPED(emissive_voxels_free) EmissiveVoxels fresh = {0};
        assert_true(emissive_voxels_update(&app->cx, followed->voxels, true, UINT32_MAX, &fresh));
        assert_int_equal(count_open_faces(&app->cx, followed->voxels, &followed->emissive),
                         count_open_faces(&app->cx, followed->voxels, &fresh));
    }
}

// ---- Threads ----

typedef struct Crowding {
    atomic_int running, most;
} Crowding;

static bool note_crowding(Context *cx, void *user, size_t index) {
    (void)cx, (void)index;
    Crowding *crowding = user;
    int running = ++crowding->running, most = crowding->most;
    while (running > most && !atomic_compare_exchange_weak(&crowding->most, &most, running)) continue;
    os_sleep(0.001);
    crowding->running--;
    return true;
}

TEST_WITH_APP(a_background_pool_leaves_cores_free, open_baker(fixture, LX_DEVICE_CPU, 4)) {
    Context cx = context_fork(&app->cx);
    cx.pool = pool_create_background(&app->cx);
    Crowding crowding = {0};
    while (crowding.most < 3) assert_true(parallel_for(&cx, 40, note_crowding, &crowding));
    assert_int_equal(crowding.most, 3);
    pool_use_every_thread(cx.pool, true);
    while (crowding.most < 4) assert_true(parallel_for(&cx, 40, note_crowding, &crowding));
    pool_destroy(cx.pool);
}

RUN_TESTS(CASE(textures_materials_and_meshes_are_replaced_with_no_rebuild_and_no_garbage),
          CASE(a_grid_that_was_read_back_goes_when_it_is_replaced), CASE(baked_levels_come_and_go_with_no_rebuild),
          CASE(an_emitter_that_changes_leaves_the_others_alone),
          CASE(the_origin_follows_a_travelling_camera_with_no_build_in_a_frame),
          CASE(emitters_that_have_changed_give_the_light_of_fresh_ones),
          CASE(digging_finds_anew_only_the_emissive_faces_near_it), CASE(a_background_pool_leaves_cores_free))
