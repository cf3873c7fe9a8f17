// Volumes in frames, picks and bakes.
#include "support/frame.h"

#include "api/app.h"
#include "gpu_scene/store.h"
#include "render/scene_sync.h"
#include "shaders/layout/voxel_tree.h"

#include <stdlib.h>

#define PAINT(voxels, slot, ...) \
    assert_done(lx_set_voxel_material(app, voxels, slot, &LX_DESC(lx_voxel_material, __VA_ARGS__)))

static lx_entity show(lx_app *app, lx_voxels voxels) {
    lx_entity entity = lx_spawn(app, "volume");
    assert_done(lx_set_volume(app, entity, &LX_DESC(lx_volume, .voxels = voxels, .voxel_size = 1)));
    return entity;
}

static void fill(lx_app *app, lx_voxels voxels, lx_cell low, lx_cell high, uint8_t slot) {
    assert_done(lx_fill_voxels(app, voxels, low, high, slot));
}

static void light(FrontView *view, float sky, float lux) {
    set_sky(view->app, vec3(sky, sky, sky), vec3(0.6f, 0.13f, 0.8f), lux);
}

static Float4 seen_at(FrontView *view, int x, int y) {
    return view->frame.radiance[VIEW_MIDDLE - 1 - y][VIEW_MIDDLE + x];
}

static uint64_t render_and_count_bytes(FrontView *view) {
    view_render(view);
    return view->frame.report.bytes_sent;
}

// Cubes of each solid kind and of glass, turned and mirrored, before a mesh wall and behind a mesh card.
static void compare_with_meshes(FrontView *view, lx_app *app) {
    lx_voxels voxels = lx_create_voxels(app);
    PAINT(voxels, 1, .color = {0.7f, 0.3f, 0.1f});
    PAINT(voxels, 2, .kind = LX_VOXEL_METAL, .color = {0.9f, 0.8f, 0.3f});
    PAINT(voxels, 3, .kind = LX_VOXEL_GLASS, .color = {0.1f, 0.8f, 0.3f});
    for (int i = 0; i < 3; i++)
        fill(app, voxels, (lx_cell){16 * i - 22, -7, -5}, (lx_cell){16 * i - 11, 6, 4}, (uint8_t)(i + 1));
    light(view, 0.5f, 3);
    add_card(app, (lx_vec3){0, 0, -30}, 100, 100, 0, DIFFUSE(app, 0.5f));
    add_card(app, (lx_vec3){-5, 3, 8}, 7.3f, 4.3f, 20, DIFFUSE(app, 0.5f));
    lx_entity cubes = show(app, voxels);
    assert_done(lx_set_position(app, cubes, (lx_vec3){0.21f, 0.37f, -14}));
    assert_done(lx_look_at(app, cubes, (lx_vec3){2, 3, -4}, (lx_vec3){0.2f, 1, 0}));
    assert_done(lx_set_scale(app, cubes, (lx_vec3){-1, 1.2f, 0.9f}));

    static Float4 as_voxels[VIEW_PIXELS];
    view_render(view);
    memcpy(as_voxels, view->frame.radiance, sizeof as_voxels);
    assert_done(lx_set_volume(app, cubes, NULL));
    assert_done(
        lx_set_mesh_renderer(app, cubes, &LX_DESC(lx_mesh_renderer, .mesh = lx_create_voxel_mesh(app, voxels, 1))));
    assert_done(lx_invalidate(app));
    view_render(view);
    int unlike = 0, coloured = 0;
    for (int i = 0; i < VIEW_PIXELS; i++) {
        vec3 mesh = unpack4(view->frame.radiance[i / VIEW_SIDE][i % VIEW_SIDE]);
        unlike += !(length(mesh - unpack4(as_voxels[i])) < 0.01f);
        coloured += fabsf(mesh[0] - mesh[2]) > 0.1f;
    }
    assert_in_range(coloured, 300, 2000);
    assert_in_range(unlike, 0, 12); // A ray that grazes an edge may pass either side.
    assert_done(lx_despawn(app, cubes));
}

static void edit_and_pick(FrontView *view, lx_app *app) {
    lx_voxels voxels = lx_create_voxels(app);
    PAINT(voxels, 1, .kind = LX_VOXEL_EMIT, .color = {0}, .nits = 0);
    PAINT(voxels, 2, .kind = LX_VOXEL_EMIT, .color = {1, 0.5f, 0}, .nits = 7);
    fill(app, voxels, (lx_cell){-99, -99, -9}, (lx_cell){98, 98, -2}, 1);
    lx_entity wall = show(app, voxels);
    light(view, 0, 0);
    uint64_t whole = render_and_count_bytes(view);
    for (uint8_t slot = 2, turn = 0; turn < 3; turn++, slot ^= 2) {
        for (int i = 0; i < 6; i++) assert_done(lx_set_voxel(app, voxels, (lx_cell){-1 - 5 * i, -1, -1}, slot));
        // An emissive cell has five exposed faces, each of two emitters, which their tree has four to a node.
        size_t emitters = slot ? 6 * 5 * 2 * (sizeof(EmissiveTriangle) + sizeof(LightNode) * 2 / 3) : 0;
        assert_in_range(render_and_count_bytes(view), emitters / 2 + 1, emitters + whole / 50);
        assert_near(seen_at(view, -1, -1).x, slot ? 7 : 0, 0);
        assert_near(seen_at(view, -26, -1).y, slot ? 3.5 : 0, 0);
        assert_near(seen_at(view, 0, -1).x, 0, 0);
    }
    lx_hit hits[] = {LX_DESC(lx_hit), LX_DESC(lx_hit)};
    assert_done(
        lx_finish_pick(app, lx_start_pick(app, VIEW_SIDE / 2.0f - 0.5f, VIEW_SIDE / 2.0f + 0.5f, NULL), &hits[0]));
    assert_done(lx_raycast(app, (lx_ray){{-0.5f, -0.5f, 9}, {0, 0, -1}, INFINITY}, NULL, &hits[1]));
    for (int i = 0; i < 2; i++) {
        assert_same_id(hits[i].entity, wall);
        assert_same_id(hits[i].cell, ((lx_cell){-1, -1, -1}));
        assert_same_id(hits[i].face, ((lx_cell){0, 0, 1}));
        assert_vec3(hits[i].normal, 0, 0, 1);
        assert_int_equal(hits[i].slot, 2);
    }
    assert_done(lx_clear_voxels(app, voxels));
    view_render(view);
    assert_near(seen_at(view, -1, -1).x, 0, 0);
}

static void check_frames(Fixture *fixture, lx_device_kind kind) {
    FrontView *view = view_open(fixture, kind, LX_FEATURE_ALL & ~(uint32_t)LX_FEATURE_ASYNC_PIPELINES);
    lx_app *app = view->app;
    compare_with_meshes(view, app);
    edit_and_pick(view, app);
    view_close(view);
}

TEST(voxels_shade_as_meshes_do_and_follow_edits_on_cpu) { check_frames(fixture, LX_DEVICE_CPU); }
TEST(voxels_shade_as_meshes_do_and_follow_edits_on_gpu) { check_frames(fixture, LX_DEVICE_GPU); }

DEVICE_TEST(a_device_finds_the_cells_that_the_host_does_after_each_edit) {
    lx_app *app = open_deviceless_app(fixture);
    lx_voxels voxels = lx_create_voxels(app);
    PAINT(voxels, 3, .kind = LX_VOXEL_GLASS);
    fill(app, voxels, (lx_cell){-50, -50, -30}, (lx_cell){50, 50, -20}, 1);
    show(app, voxels);
    Sync sync = {0};
    Picker picker = {0};
    for (int i = 0; i < 40; i++) {
        lx_cell low = {i * 7 % 23 - 14, i * 5 % 19 - 12, i * 3 % 17 - 22};
        fill(app, voxels, low, (lx_cell){low.x + 9, low.y + 9, low.z + i % 5}, (uint8_t)(i % 4));
        lx_ray ray = {{(float)(i % 9) - 1.3f, (float)(i % 7) - 3.4f, 9}, {-0.28f, 0, -0.96f}, 99};
        WorldRay exact = {{ray.origin.x, ray.origin.y, ray.origin.z}, {-0.28, 0, -0.96}, 99};
        WorldHit found;
        lx_hit wanted = LX_DESC(lx_hit);
        assert_ok(cx, sync_run(cx, device, app->world, NULL, &sync) &&
                          picker_begin(cx, &picker, 0, &sync.scene, app->world, &exact, NULL) &&
                          device_wait(cx, device) && picker_poll(cx, &picker, 0, &(bool){false}, &found));
        assert_done(lx_raycast(app, ray, NULL, &wanted));
        assert_in_range(wanted.slot, 1, 3);
        assert_int_equal(slot_of(found.voxel), wanted.slot);
        assert_near(found.distance, wanted.distance, 1e-3);
    }
    picker_free(&picker);
    sync_free(&sync);
    lx_app_destroy(app);
}

TEST(the_emissive_faces_after_each_edit_are_those_of_a_new_scene) {
    Device *device = device_create(cx, LX_DEVICE_CPU, NULL);
    lx_app *app = open_deviceless_app(fixture);
    lx_voxels voxels = lx_create_voxels(app);
    PAINT(voxels, 2, .kind = LX_VOXEL_EMIT, .nits = 5);
    show(app, voxels);
    Voxels *grid = FIND(app, grids, voxels)->asset;
    Sync sync = {0};
    size_t most = 0;
    for (int i = 0; i < 300; i++) {
        lx_cell low = {i * 7 % 23 - 14, i * 5 % 19 - 12, i * 3 % 17 - 8};
        uint8_t slot = i % 25 == 0 ? 2 : (uint8_t)(i % 2);
        fill(app, voxels, low, (lx_cell){low.x + i % 4, low.y + i % 3, low.z + i % 7}, slot);
        assert_ok(cx, sync_run(cx, device, app->world, NULL, &sync));
        SCOPED(emissive_voxels_free) EmissiveVoxels fresh = {0};
        assert_ok(cx, emissive_voxels_update(cx, grid, true, UINT32_MAX, &fresh));
        const EmitterRuns *emitters = &sync.scene.store->emitters;
        size_t listed = 0;
        for (size_t k = 0; k < emitters->groups.count; k++) listed += emitters->groups.at[k].count;
        assert_int_equal(listed, 2 * fresh.faces.count);
        most = fresh.faces.count > most ? fresh.faces.count : most;
    }
    assert_true(most > 100);
    sync_free(&sync);
    lx_app_destroy(app);
    device_destroy(device);
}

VIEW_TEST(deep_water_hides_its_bed) {
    lx_voxels voxels = lx_create_voxels(app);
    PAINT(voxels, 1, .kind = LX_VOXEL_WATER, .color = {1, 1, 1}, .alpha = 0, .attenuation = 0.1f);
    PAINT(voxels, 2, .kind = LX_VOXEL_EMIT, .color = {1, 1, 1});
    fill(app, voxels, (lx_cell){-20, -20, -16}, (lx_cell){20, 20, -1}, 2);
    fill(app, voxels, (lx_cell){-10, -5, -2}, (lx_cell){-1, 5, -1}, 1);
    fill(app, voxels, (lx_cell){0, -5, -12}, (lx_cell){10, 5, -1}, 1);
    show(app, voxels);
    SET_OPTIONS(.coverage_samples = 1, .quality = LX_QUALITY_MEDIUM); // So that the bed does not light the water.
    view_render(view);
    assert_near(seen_at(view, -5, 0).x, 0.98 * exp(-0.2), 0.01);
    assert_near(seen_at(view, 5, 0).x, 0.98 * exp(-1.2), 0.01);
}

// Two closed rooms with a card and a moving volume in each: one has emissive walls, and the other is dark.
VIEW_TEST(a_bake_is_lit_and_blocked_by_voxels_and_its_probes_light_them) {
    SET_NO_BOUNCES(.coverage_samples = 1);
    lx_voxels rooms = lx_create_voxels(app), crates = lx_create_voxels(app);
    PAINT(rooms, 1, .kind = LX_VOXEL_EMIT, .color = {0.5f, 0.5f, 0.5f}, .nits = 2);
    PAINT(crates, 1, .color = {1, 1, 1});
    for (int i = 0; i < 2; i++) {
        fill(app, rooms, (lx_cell){20 * i - 19, -9, -6}, (lx_cell){20 * i - 2, 9, 12}, (uint8_t)(1 + i));
        fill(app, rooms, (lx_cell){20 * i - 18, -8, -5}, (lx_cell){20 * i - 3, 8, 11}, 0);
        fill(app, crates, (lx_cell){20 * i - 11, -5, 0}, (lx_cell){20 * i - 10, -4, 1}, 1);
        add_card(app, (lx_vec3){20 * (float)i - 10, 3, 0}, 2, 2, 0, DIFFUSE(app, 1));
    }
    show(app, rooms);
    assert_done(
        lx_set_bake_settings(app, show(app, crates), &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_MOVABLE)));
    light(view, 5, 5);
    assert_done(lx_bake_all(app, &LX_DESC(lx_bake_options, .samples = 64, .bounces = 2, .texels_per_meter = 2), NULL));
    view_render(view);
    for (int y = -4; y <= 3; y += 7) {
        assert_near(seen_at(view, -10, y).x, 1 + 0.5 + 0.25, 0.08);
        assert_near(seen_at(view, 10, y).x, 0, 1e-3);
    }
}

APP_TEST(voxel_calls_check_and_read_back) {
    lx_voxels voxels = lx_create_voxels(app);
    uint8_t slot;
    assert_refused(lx_set_voxel(app, voxels, (lx_cell){0, 32768, 0}, 1), LX_ERROR_INVALID_ARGUMENT,
                   "cell is (0, 32768, 0)");
    assert_refused(lx_set_voxel_list(app, voxels, (lx_voxel[]){{{0}, 1}, {{0}, 256}}, 2), LX_ERROR_INVALID_ARGUMENT,
                   "list[1]");
    assert_refused(lx_set_voxel_material(app, voxels, 0, NULL), LX_ERROR_INVALID_ARGUMENT, "slot");
    assert_refused(STATUS_OF(lx_create_voxel_mesh(app, voxels, 1)), LX_ERROR_NOTHING_TO_DO, "no voxels");
    fill(app, voxels, (lx_cell){3, 3, 3}, (lx_cell){-1, 0, 1}, 9);
    assert_done(lx_get_voxel(app, voxels, (lx_cell){-1, 3, 2}, &slot));
    assert_int_equal(slot, 9);

    lx_entity entity = show(app, voxels);
    assert_done(lx_release_voxels(app, voxels));
    assert_refused(lx_clear_voxels(app, voxels), LX_ERROR_STALE_ID, "voxels");
    lx_volume volume = LX_DESC(lx_volume);
    lx_voxels_info info = LX_DESC(lx_voxels_info);
    assert_done(lx_get_volume(app, entity, &volume));
    assert_done(lx_get_voxels_info(app, volume.voxels, &info));
    assert_int_equal(info.count, 5 * 4 * 3);
    assert_same_id(info.min, ((lx_cell){-1, 0, 1}));
}

RUN_TESTS(CASE(the_emissive_faces_after_each_edit_are_those_of_a_new_scene),
          CASE(voxels_shade_as_meshes_do_and_follow_edits_on_cpu),
          CASE(voxels_shade_as_meshes_do_and_follow_edits_on_gpu),
          DEVICE_CASES(a_device_finds_the_cells_that_the_host_does_after_each_edit), CASE(deep_water_hides_its_bed),
          CASE(a_bake_is_lit_and_blocked_by_voxels_and_its_probes_light_them), CASE(voxel_calls_check_and_read_back))
