// Among many volumes, a change visits only those that it touches, and rays then find what a fresh scene has.
#include "support/creature.h"
#include "support/frame.h"

#include "api/app.h"
#include "gpu_scene/store.h"
#include "render/scene_sync.h"
#include "world/describe.h"
#include "world/internal.h"

#include "shaders/geometry/trace_scene.h"
#include "shaders/light/light_tree.h"

#define CPU_TEST(name) TEST_WITH_APP(name, open_app(frame_app_desc(fixture, LX_DEVICE_CPU)))

enum { STONE = 1, TORCH };

typedef struct Work {
    uint64_t volumes, emitters, bytes;
} Work;

static Work work_so_far(const lx_app *app, const Sync *sync) {
    const SceneStore *store = sync->scene.store;
    return store ? (Work){store->volumes.volumes_set, store->emitters_written, device_counts(app->device).bytes_sent}
                 : (Work){0};
}

// A sync of the test's own, in place of the frames'.
static Work sync_once(lx_app *app, Sync *sync) {
    Work before = work_so_far(app, sync);
    assert_true(sync_run(&app->cx, app->device, app->world, NULL, sync));
    Work after = work_so_far(app, sync);
    return (Work){after.volumes - before.volumes, after.emitters - before.emitters, after.bytes - before.bytes};
}

static lx_voxels create_chunk(lx_app *app) {
    lx_voxels grid = lx_create_voxels(app);
    assert_done(lx_set_voxel_material(app, grid, TORCH, &LX_DESC(lx_voxel_material, .kind = LX_VOXEL_EMIT)) ||
                lx_fill_voxels(app, grid, (lx_cell){0}, (lx_cell){15, 5, 15}, STONE) ||
                lx_set_voxel(app, grid, (lx_cell){8, 6, 8}, TORCH));
    return grid;
}

static lx_entity add_at(lx_app *app, lx_voxels grid, int column, int row) {
    lx_entity entity = add_arm(app, grid);
    assert_done(lx_set_position(app, entity, (lx_vec3){16 * (float)column, 0, 16 * (float)row}));
    return entity;
}

// ---- Work ----

CPU_TEST(a_change_among_many_volumes_sets_only_its_own) {
    enum { ROW = 32, SMALL = 24 << 10 }; // Bytes. The level's volumes take twenty times that.
    lx_voxels chunk = create_chunk(app), own = create_chunk(app), arm = create_arm(app);
    lx_entity dug = add_at(app, own, -1, 0), walker = add_at(app, arm, 3, 3);
    for (int i = 0; i < ROW * ROW; i++) {
        add_at(app, chunk, i % ROW, i / ROW);
        if (i % 4 == 0) hold_pose(app, add_at(app, arm, i % ROW, i / ROW), BEND, 0.5);
    }
    assert_done(lx_set_animator(app, walker, &LX_DESC(lx_animator, .loop = false)));
    SCOPED(sync_free) Sync sync = {0};
    assert_int_equal(sync_once(app, &sync).volumes, ROW * ROW * 5 / 4 + 2);

    assert_done(lx_set_voxel(app, own, (lx_cell){1, 5, 1}, 0) || lx_set_voxel(app, own, (lx_cell){2, 5, 1}, 0));
    Work work = sync_once(app, &sync);
    assert_true(work.volumes == 1 && work.emitters == 0 && work.bytes < SMALL);

    assert_done(lx_set_position(app, dug, (lx_vec3){100, 9, 100}));
    work = sync_once(app, &sync);
    assert_true(work.volumes == 1 && work.emitters == 10 && work.bytes < SMALL);

    uint64_t buffers = device_counts(app->device).buffers_made;
    for (int shown = 0; shown < 2; shown++) {
        assert_done(lx_set_active(app, dug, shown));
        assert_int_equal(sync_once(app, &sync).volumes, 1);
    }
    assert_int_equal(device_counts(app->device).buffers_made, buffers);

    assert_done(lx_despawn(app, dug));
    add_at(app, chunk, ROW, 0);
    work = sync_once(app, &sync);
    assert_true(work.volumes == 1 && work.emitters == 10 && work.bytes < SMALL); // It has the other's index.

    for (int step = 0; step < 5; step++) {
        assert_done(lx_animate(app, 0.5));
        work = sync_once(app, &sync);
        assert_true(work.volumes == (step < 2) && work.bytes < SMALL / 8);
        assert_in_range(sync.scene.store->volumes.tree.sent_refits.count, 1, 6);
    }
    assert_int_equal(app->world->animators.list.count, 0);
}

CPU_TEST(emitters_that_came_one_by_one_change_alone) {
    enum { CHUNKS = 600 };
    lx_voxels chunk = create_chunk(app);
    lx_entity chunks[CHUNKS];
    SCOPED(sync_free) Sync sync = {0};
    for (int i = 0; i < CHUNKS; i++) {
        chunks[i] = add_at(app, chunk, i % 25, i / 25);
        sync_once(app, &sync);
    }
    float each = light_tree_power(sync.scene.root.emitter_tree) / CHUNKS;
    uint64_t bytes = 0;
    for (int i = 0; i < CHUNKS - 1; i++) {
        assert_done(lx_despawn(app, chunks[i * 7 % CHUNKS]));
        bytes += sync_once(app, &sync).bytes;
        assert_within(light_tree_power(sync.scene.root.emitter_tree), each * (float)(CHUNKS - 1 - i), 1e-3);
    }
    assert_in_range(bytes / CHUNKS, 1, 20 * sizeof(LightNode));
}

CPU_TEST(a_joint_that_moves_stirs_only_its_own_skeleton) {
    lx_voxels grid = create_arm(app);
    lx_entity elbow;
    for (int i = 0; i < 20; i++) {
        lx_entity arm = add_at(app, grid, i, 0), shoulder = add_child(app, arm, "shoulder");
        elbow = add_child(app, shoulder, "elbow");
        assert_done(lx_set_position(app, elbow, (lx_vec3){0, 8, 0}) ||
                    lx_set_skeleton(app, arm,
                                    &LX_DESC(lx_skeleton, .joint_count = 2, .joints = (lx_entity[]){shoulder, elbow})));
        hold_pose(app, arm, BEND, 1);
    }
    SCOPED(sync_free) Sync sync = {0};
    for (int round = 0; round < 2; round++) {
        for (int step = 0; step < 4; step++) {
            assert_done(lx_animate(app, 1));
            sync_once(app, &sync);
        }
        assert_int_equal(app->world->animators.list.count, 0);
        assert_int_equal(hit_from_front(app, 16 * 19 + 6.5f, 8.5f).slot, FOREARM_SLOT); // Its clip has bent it back.

        assert_done(lx_set_rotation(app, elbow, (lx_quat){0, 0, 0, 1}));
        assert_true(app->world->outdated_deformers && !app->world->outdated_deformers->next);
        assert_int_equal(app->world->animators.list.count, 1);
        assert_int_equal(sync_once(app, &sync).volumes, 1);
        assert_int_equal(hit_from_front(app, 16 * 19 + 0.5f, 14.5f).slot, FOREARM_SLOT);
    }
}

// In proportion to how many groups a ray tests.
static float area_of_nodes(const Sync *sync) {
    const DynamicTlas *tlas = &sync->scene.store->volumes.tree.plain.edited.tlas;
    float area = 0;
    for (const TlasNode *node = tlas->nodes.at; node < tlas->nodes.at + tlas->nodes.count; node++)
        area += node->count ? half_area(tlas_node_bounds(node)) : 0;
    return area;
}

CPU_TEST(a_tree_that_grew_a_volume_at_a_time_is_nearly_as_good_as_a_built_one) {
    lx_voxels chunk = create_bar(app);
    SCOPED(sync_free) Sync sync = {0};
    for (int i = 0; i < 1024; i++) {
        add_at(app, chunk, i % 32, i / 32);
        sync_once(app, &sync);
    }
    float grown = area_of_nodes(&sync);
    sync_drop_description(&sync);
    sync_once(app, &sync);
    assert_true(grown < 1.4f * area_of_nodes(&sync));
}

// ---- Random edits ----

enum { THINGS = 90, GRIDS = 3, FIELD = 96 };

typedef struct Level {
    lx_voxels grids[GRIDS + 1]; // The last is an arm.
    lx_entity things[THINGS];
    uint64_t state;
} Level;

static uint32_t below(Level *level, uint32_t limit) { return (uint32_t)(hash_u64(++level->state) % limit); }

static lx_vec3 somewhere(Level *level) {
    float x = (float)below(level, 100 * FIELD), y = (float)below(level, 2000), z = (float)below(level, 100 * FIELD);
    return (lx_vec3){0.01f * x, 0.01f * y, 0.01f * z};
}

static void replace_thing(lx_app *app, Level *level, lx_entity *thing) {
    if (!LX_IS_NULL(*thing)) assert_done(lx_despawn(app, *thing));
    uint32_t grid = minu(below(level, 2 * GRIDS), GRIDS);
    *thing = add_arm(app, level->grids[grid]);
    assert_done(lx_set_position(app, *thing, somewhere(level)));
    if (grid == GRIDS) hold_pose(app, *thing, BEND, 0.01 * below(level, 100));
}

static void edit_at_random(lx_app *app, Level *level) {
    lx_entity *thing = &level->things[below(level, THINGS)];
    lx_voxels grid = level->grids[below(level, GRIDS + 1)];
    lx_cell cell = {0};
    cell.x = (int)below(level, 20), cell.y = (int)below(level, 9);
    uint8_t slot = (uint8_t)below(level, 3);
    lx_volume volume = LX_DESC(lx_volume, .voxels = grid, .voxel_size = 1);
    switch (below(level, 10)) {
    case 0: replace_thing(app, level, thing); break;
    case 1: assert_done(lx_set_position(app, *thing, somewhere(level))); break;
    case 2: assert_done(lx_set_active(app, *thing, slot != 0)); break;
    case 3: assert_done(lx_fill_voxels(app, grid, cell, (lx_cell){cell.x + 2, cell.y + 1, 3}, slot)); break;
    case 4: assert_done(lx_set_volume(app, *thing, slot ? &volume : NULL)); break;
    case 5: assert_done(lx_set_animator(app, *thing, NULL)); break;
    case 6: (void)lx_wound_volume(app, *thing, &LX_DESC(lx_wound, .center = cell, .radius = 6)); break; // It may miss.
    case 7:
        assert_done(
            lx_set_voxel_material(app, grid, TORCH, &LX_DESC(lx_voxel_material, .kind = LX_VOXEL_EMIT, .nits = slot)));
        break;
    default:
        volume.voxels = level->grids[GRIDS];
        assert_done(lx_set_volume(app, *thing, &volume) ||
                    lx_set_animator(app, *thing, &LX_DESC(lx_animator, .clip = slot % 2, .loop = slot == 1)));
    }
}

static Hit cast(const GpuScene *scene, Ray ray) {
    Hit hit = {NONE, NONE, ray.far, vec2(0, 0)};
    return scene->root.volume_tree ? trace_volumes(scene->address, GEOMETRY_OPAQUE, ray, hit, &(bool){0}) : hit;
}

static float emitted_power(const GpuScene *scene) {
    return scene->root.emitter_tree ? light_tree_power(scene->root.emitter_tree) : 0;
}

// Returns how many rays hit.
static int compare_with_fresh(lx_app *app, Level *level, const GpuScene *followed) {
    SCOPED(scene_desc_free) SceneDesc desc = {0};
    SCOPED(gpu_scene_free) GpuScene fresh = {0};
    assert_true(world_describe(&app->cx, app->world, &desc) &&
                gpu_scene_build(&app->cx, app->device, &desc, &(SceneOptions){0}, &fresh) &&
                device_wait(&app->cx, app->device));
    assert_near(emitted_power(followed), emitted_power(&fresh), 1e-3 * emitted_power(&fresh));
    int hits = 0;
    for (int i = 0; i < 400; i++) {
        vec3 from = unpack3(float3_from(somewhere(level))) + vec3(0, 30, 0),
             to = unpack3(float3_from(somewhere(level)));
        Ray ray = {.origin = from, .direction = normalize(to - from), .far = 1e3f, .mask = MASK_VISIBLE};
        Hit a = cast(followed, ray);
        ray.origin +=
            vec3((float)(followed->origin[0] - fresh.origin[0]), (float)(followed->origin[1] - fresh.origin[1]),
                 (float)(followed->origin[2] - fresh.origin[2]));
        Hit b = cast(&fresh, ray);
        assert_int_equal(a.instance == NONE, b.instance == NONE);
        if (a.instance == NONE) continue;
        assert_near(a.distance, b.distance, 1e-2);
        const GpuInstance *instance = &followed->root.instances[a.instance];
        assert_int_equal(followed->root.volumes[instance->material].instance, a.instance);
        hits += instance->entity == fresh.root.instances[b.instance].entity;
    }
    return hits;
}

CPU_TEST(any_run_of_edits_gives_the_hits_and_the_light_of_a_fresh_scene) {
    Level level = {{create_chunk(app), create_chunk(app), create_chunk(app), create_arm(app)}, .state = 1};
    for (int i = 0; i < THINGS; i++) replace_thing(app, &level, &level.things[i]);
    SCOPED(sync_free) Sync sync = {0};
    int hits = 0;
    for (int round = 0; round < 300; round++) {
        for (uint32_t edits = round % 50 == 49 ? 200 : below(&level, 5); edits; edits--) edit_at_random(app, &level);
        assert_done(lx_animate(app, 0.13));
        sync_once(app, &sync);
        if (round % 4 == 0) hits += compare_with_fresh(app, &level, &sync.scene);
    }
    assert_true(hits > 5000);
    for (int i = 0; i < THINGS; i++) {
        assert_done(lx_despawn(app, level.things[i]));
        sync_once(app, &sync);
        if (i > THINGS - 8) compare_with_fresh(app, &level, &sync.scene);
    }
    assert_true(!sync.scene.root.volume_tree && !sync.scene.root.emitters);
}

// The host does not have what the device has written of it, and so must not send its tables whole.
CPU_TEST(a_still_creature_stays_while_everything_else_moves) {
    Level level = {{create_chunk(app)}, .state = 1};
    lx_entity arm = add_arm(app, create_arm(app));
    hold_pose(app, arm, BEND, 1);
    for (int i = 0; i < THINGS; i++) level.things[i] = add_arm(app, level.grids[0]);
    SCOPED(sync_free) Sync sync = {0};
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < THINGS; i++) assert_done(lx_set_position(app, level.things[i], somewhere(&level)));
        assert_int_equal(sync_once(app, &sync).volumes, THINGS + !round);
        assert_true(device_wait(&app->cx, app->device));
        Hit hit = cast(&sync.scene,
                       (Ray){.origin = vec3(6, 8.5f, -9), .direction = vec3(0, 0, 1), .far = 99, .mask = MASK_VISIBLE});
        assert_near(hit.distance, 7, 1e-3);
        assert_int_equal(sync.scene.root.instances[hit.instance].entity, arm.index);
    }
}

CPU_TEST(a_sync_that_runs_out_of_memory_leaves_the_next_whole) {
    Level level = {{create_chunk(app), create_chunk(app), create_chunk(app), create_arm(app)}, .state = 1};
    for (int i = 0; i < 60; i++) add_at(app, level.grids[0], i, 9); // So many emitters have a top tree.
    for (int i = 0; i < THINGS; i++) replace_thing(app, &level, &level.things[i]);
    SCOPED(sync_free) Sync sync = {0};
    sync_once(app, &sync);
    int failures = 0;
    for (long nth = 1; nth < 16; nth++) {
        for (int i = 0; i < 60; i++) edit_at_random(app, &level);
        fixture->allocations_until_failure = nth * nth / 2 + 1;
        bool is_synced = sync_run(&app->cx, app->device, app->world, NULL, &sync);
        assert_int_equal(is_synced, atomic_exchange(&fixture->allocations_until_failure, 0) > 0);
        failures += !is_synced;
        sync_once(app, &sync);
        compare_with_fresh(app, &level, &sync.scene);
    }
    assert_true(failures > 8);
}

RUN_TESTS(CASE(a_sync_that_runs_out_of_memory_leaves_the_next_whole),
          CASE(a_joint_that_moves_stirs_only_its_own_skeleton),
          CASE(a_tree_that_grew_a_volume_at_a_time_is_nearly_as_good_as_a_built_one),
          CASE(a_still_creature_stays_while_everything_else_moves), CASE(a_change_among_many_volumes_sets_only_its_own),
          CASE(emitters_that_came_one_by_one_change_alone),
          CASE(any_run_of_edits_gives_the_hits_and_the_light_of_a_fresh_scene))
