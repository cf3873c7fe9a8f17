// The sync writes what has changed, and the result is what a sync from scratch gives.
#include "support/frame.h"
#include "support/gpu_scene.h"

#include "api/app.h"
#include "base/map.h"
#include "gpu_scene/store.h"
#include "os/clock.h"
#include "render/scene_sync.h"

#include <sched.h>

enum { CRATES = 24 };

static void spawn_crates(lx_app *app, lx_mesh mesh, lx_entity crates[CRATES]) {
    for (int i = 0; i < CRATES; i++) {
        int row = i / 6;
        crates[i] = add_mesh(app, "crate", mesh, (lx_material){0});
        assert_done(
            lx_set_position(app, crates[i], (lx_vec3){0.61f * (float)(i % 6) - 1.5f, 0.3f, 0.83f * (float)row - 1.2f}));
    }
}

static lx_mesh small_box(lx_app *app) { return lx_create_box(app, &LX_DESC(lx_box_desc, .size = 0.3f)); }

FRAME_TEST(only_what_changed_is_written) {
    SunlitFloor yard = add_sunlit_floor(app);
    lx_entity crates[CRATES];
    spawn_crates(app, small_box(app), crates);
    assert_done(lx_set_environment(app, yard.camera, &LX_DESC(lx_environment, .sky_nits = {1, 1, 1})));
    assert_int_equal(render_frame(app).report.meshes_written, CRATES + 1);
    assert_done(lx_set_position(app, yard.camera, (lx_vec3){0, 9, 0}));
    lx_frame_report report = render_frame(app).report;
    assert_true(report.meshes_written == 0 && report.bytes_sent == 0 && report.tree_updates == 0);

    for (int i = 0; i < 7; i++) assert_done(lx_set_position(app, crates[i], (lx_vec3){(float)i, 1, 0}));
    report = render_frame(app).report;
    assert_true(report.meshes_written == 7 && report.tree_updates == 1 && report.rebuilds == 1);
    assert_true(report.cameras == 1 && report.lights == 1 && report.meshes == CRATES + 1);
}

FRAME_TEST(a_frames_arrivals_are_one_rebuild_and_a_small_one_is_none) {
    add_sunlit_floor(app);
    render_frame(app);
    lx_entity crates[CRATES];
    spawn_crates(app, small_box(app), crates);
    add_light(app, vec3(0, 3, 0), DOWN, &LX_DESC(lx_light, .type = LX_LIGHT_POINT));
    assert_int_equal(render_frame(app).report.rebuilds, 2);
    add_plane(app, 1, (lx_vec3){0, 2, 0}, UNLIT(app, 0, 1, 0));
    assert_done(lx_despawn(app, crates[0]));
    Frame frame = render_frame(app);
    assert_true(frame.report.rebuilds == 2 && frame.report.tree_updates == 1);
    assert_bytes(frame.bytes[MIDDLE][MIDDLE], 0, 255, 0, 255);
}

FRAME_TEST(hiding_frees_nothing_and_showing_sends_no_asset) {
    SET_NO_BOUNCES();
    add_sunlit_floor(app);
    lx_entity ball = add_mesh(app, "ball", lx_create_sphere(app, NULL), UNLIT(app, 1, 0, 0));
    Frame shown = render_frame(app);
    assert_done(lx_set_active(app, ball, false));
    Frame hidden = render_frame(app);
    assert_near(mean_red(&hidden), SUNLIT, 1e-4);
    assert_true(hidden.report.device_bytes >= shown.report.device_bytes && hidden.report.meshes == 1);
    assert_done(lx_set_active(app, ball, true));
    Frame again = render_frame(app);
    assert_near(largest_difference(&shown, &again), 0, 0);
    assert_true(again.report.buffers_made == hidden.report.buffers_made && again.report.rebuilds == 1);
    assert_true(again.report.bytes_sent < 512);
}

TEST(a_mesh_that_was_drawn_and_raycast_goes_when_it_is_released) {
    lx_app_desc desc = test_app_desc(fixture, LX_DEVICE_CPU);
    desc.width = desc.height = 4;
    lx_app *app = open_app(desc);
    assert_done(lx_set_camera(app, lx_spawn(app, "eye"), &LX_DESC(lx_camera)));
    lx_app_info early = LX_DESC(lx_app_info), late = early;
    for (int round = 0; round < 60; round++) {
        lx_mesh mesh = lx_create_sphere(app, NULL);
        lx_entity ball = add_mesh(app, "ball", mesh, (lx_material){0});
        assert_done(lx_render(app));
        assert_done(lx_raycast(app, (lx_ray){{0.1f, 2, 0.1f}, {0, -1, 0}, 5}, NULL, &LX_DESC(lx_hit)));
        assert_done(lx_despawn(app, ball));
        assert_done(lx_release_mesh(app, mesh));
        assert_done(lx_get_app_info(app, round < 10 ? &early : &late));
    }
    assert_true(late.live_bytes < early.live_bytes + (2 << 20)); // Fifty balls take 6 MiB.
    lx_app_destroy(app);
}

FRAME_TEST(a_steady_frame_allocates_nothing) {
    SunlitFloor yard = add_sunlit_floor(app);
    lx_entity crates[CRATES];
    spawn_crates(app, small_box(app), crates);
    assert_done(lx_set_environment(app, yard.camera, &LX_DESC(lx_environment, .auto_exposure = true)));
    uint64_t buffers = 0;
    for (int frame = 0; frame < 8; frame++) {
        if (frame == 3) fixture->allocations_until_failure = 1;
        for (int i = 0; i < 8; i++) assert_done(lx_set_position(app, crates[i], (lx_vec3){(float)i, (float)frame, 0}));
        assert_done(lx_set_position(app, yard.sun, (lx_vec3){0, (float)frame, 0}));
        lx_frame_report report = render_frame(app).report;
        if (frame >= 3) assert_int_equal(report.buffers_made, buffers);
        buffers = report.buffers_made;
    }
    assert_int_equal(fixture->allocations_until_failure, 1);
    fixture->allocations_until_failure = 0;
}

FRAME_TEST(a_new_light_and_material_show_at_once_with_nothing_compiled) {
    add_top_camera(app);
    add_plane(app, 8, (lx_vec3){0}, (lx_material){0});
    assert_done(lx_set_size(app, 1, 1));
    for (int frame = 0; frame < 99; frame++) assert_done(lx_render(app));
    uint64_t compiles = render_frame(app).report.compiles;
    assert_done(lx_set_size(app, SIDE, SIDE));
    add_light(app, vec3(0, 2, 0), DOWN, &LX_DESC(lx_light, .type = LX_LIGHT_SPOT, .spot_degrees = 120, .intensity = 9));
    lx_texture blue = lx_create_texture(
        app, &LX_DESC(lx_texture_desc, .pixels = (uint32_t[]){0xffff0000, 0xffff0000}, .width = 2, .height = 1));
    add_plane(app, 1, (lx_vec3){0, 0.1f, 0}, DIFFUSE(app, 1, .base_color_texture = blue, .alpha_mode = LX_ALPHA_MASK));
    Frame image = render_frame(app);
    assert_true(RADIANCE_AT(image, 0, 0).z > 0.5f && RADIANCE_AT(image, 0, 0).x == 0);
    assert_int_equal(image.report.compiles, compiles);
}

FRAME_TEST(memory_stays_flat_as_things_come_and_go) {
    add_sunlit_floor(app);
    uint64_t most[2] = {0};
    for (int round = 0; round < 40; round++) {
        lx_material paint = UNLIT(app, 1, 0, 0);
        lx_entity plane = add_plane(app, 1, (lx_vec3){0, 1, 0}, paint);
        uint64_t bytes = render_frame(app).report.device_bytes;
        if (bytes > most[round / 20]) most[round / 20] = bytes;
        assert_done(lx_despawn(app, plane) | lx_release_material(app, paint));
    }
    assert_true(most[1] <= most[0]);
}

TEST(many_things_that_have_stopped_moving_are_built_in_again) {
    APP lx_app *app = open_app(frame_app_desc(fixture, LX_DEVICE_CPU));
    lx_entity heap = lx_spawn(app, "heap"), fly = add_plane(app, 1, (lx_vec3){0}, (lx_material){0});
    lx_mesh mesh = lx_create_plane(app, NULL);
    for (int i = 0; i < 2100; i++) {
        lx_entity leaf = add_mesh(app, "leaf", mesh, (lx_material){0});
        assert_done(lx_set_parent(app, leaf, heap) | lx_set_position(app, leaf, (lx_vec3){(float)i, 0, 0}));
    }
    SCOPED(sync_free) Sync sync = {0};
    for (int frame = 0; frame < 250; frame++) {
        if (frame == 1) assert_done(lx_set_position(app, heap, (lx_vec3){0, 1, 0}));
        assert_true(sync_run(&app->cx, app->device, app->world, NULL, &sync));
        assert_int_equal(gpu_scene_counts(&sync.scene).background_builds, 0);
    }
    for (int frame = 0; !gpu_scene_counts(&sync.scene).background_builds; frame++) {
        assert_done(lx_set_position(app, fly, (lx_vec3){0, (float)frame, 0}));
        assert_true(sync_run(&app->cx, app->device, app->world, NULL, &sync) && frame < 60000);
        os_sleep(0.001);
    }
    assert_int_equal(gpu_scene_counts(&sync.scene).rebuilds, 1);
    assert_int_equal(sync.scene.store->accels.dynamic_instances, 1);
}

static void edit_at_random(lx_app *app, uint64_t rng, lx_entity crates[CRATES], const lx_mesh meshes[2],
                           lx_material paint) {
    lx_entity *crate = &crates[rng % CRATES];
    uint32_t choice = (uint32_t)(rng >> 8) % 7, bits = (uint32_t)(rng >> 32);
    float x = (float)(bits % 1009) / 300 - 1.7f, z = (float)(bits % 997) / 300 - 1.7f;
    if (choice == 0) {
        assert_done(lx_despawn(app, *crate));
        *crate = add_mesh(app, "new", meshes[bits & 1], paint);
    }
    if (choice <= 2) assert_done(lx_set_position(app, *crate, (lx_vec3){x, 0.3f + (float)(bits % 991) / 1000, z}));
    if (choice == 3) assert_done(lx_set_active(app, *crate, bits & 1));
    if (choice == 4) assert_done(lx_set_scale(app, *crate, (lx_vec3){(float)(bits % 3) - 1, 1, 1}));
    if (choice == 5)
        assert_done(lx_set_mesh_renderer(app, *crate,
                                         &LX_DESC(lx_mesh_renderer, .mesh = meshes[bits & 1], .cast_shadows = bits & 2,
                                                  .material_count = bits >> 2 & 1, .materials = &paint)));
    if (choice == 6)
        assert_done(
            lx_set_material(app, paint,
                            &LX_DESC(lx_material_desc, .metallic = 0, .specular = 0, .base_color = {1, x * x / 4, 0},
                                     .alpha = 0.6f, .alpha_mode = bits % 3, .double_sided = bits & 4)));
}

FRAME_TEST(any_run_of_edits_gives_the_image_of_a_fresh_scene) {
    add_sunlit_floor(app);
    add_mesh(app, "ballast", lx_create_sphere(app, &LX_DESC(lx_sphere_desc, .diameter = 0.2f)), (lx_material){0});
    lx_entity crates[CRATES];
    lx_mesh meshes[2] = {small_box(app), lx_create_cylinder(app, &LX_DESC(lx_cylinder_desc, .height = 0.2f,
                                                                          .diameter = 0.4f, .tessellation = 5))};
    lx_material paint = DIFFUSE(app, 1, .base_color = {1, 0, 0});
    spawn_crates(app, meshes[0], crates);
    SET_NO_BOUNCES(.coverage_samples = 1);
    render_frame(app);
    for (uint64_t round = 0, edit = 0; round < 4; round++) {
        Frame followed;
        for (int frame = 0; frame < 6; frame++) {
            for (int i = 0; i < 9; i++) edit_at_random(app, hash_u64(++edit), crates, meshes, paint);
            followed = render_frame(app);
        }
        assert_true(followed.report.tree_updates >= 4);
        assert_done(lx_inject_device_loss(app));
        Frame fresh = render_frame(app);
        assert_near(largest_difference(&followed, &fresh), 0, 1e-3);
    }
}

FRAME_TEST(edits_during_a_build_in_the_background_give_the_image_of_a_fresh_scene) {
    add_sunlit_floor(app);
    lx_entity ballast = add_mesh(app, "ballast", lx_create_sphere(app, NULL), (lx_material){0}), crates[CRATES];
    lx_mesh meshes[2] = {small_box(app), lx_create_cylinder(app, &LX_DESC(lx_cylinder_desc, .height = 0.2f,
                                                                          .diameter = 0.4f, .tessellation = 5))};
    lx_material paint = DIFFUSE(app, 1, .base_color = {1, 0, 0});
    spawn_crates(app, meshes[0], crates);
    add_mesh(app, "ball", lx_create_sphere(app, &LX_DESC(lx_sphere_desc, .diameter = 0.5f, .segments = 16)), paint);
    SET_NO_BOUNCES(.coverage_samples = 1);
    uint64_t rebuilds = render_frame(app).report.rebuilds;
    assert_done(lx_despawn(app, ballast));
    for (uint64_t edit = 0; !gpu_scene_counts(app_scene(app)).background_builds;) {
        for (int i = 0; i < 9; i++) edit_at_random(app, hash_u64(++edit), crates, meshes, paint);
        assert_done(lx_render(app));
        os_sleep(0.001);
    }
    Frame followed = render_frame(app);
    assert_int_equal(followed.report.rebuilds, rebuilds);
    assert_done(lx_inject_device_loss(app));
    Frame fresh = render_frame(app);
    assert_near(largest_difference(&followed, &fresh), 0, 1e-3);
}

FRAME_TEST(an_updated_texture_and_mesh_give_the_image_of_fresh_ones) {
    enum { WIDE = 1301, HIGH = 45 };
    static uint32_t pixels[WIDE * HIGH];
    add_sunlit_floor(app);
    SET_NO_BOUNCES(.coverage_samples = 1);
    memset(pixels, 0, sizeof pixels);
    lx_texture texture =
        lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = pixels, .width = WIDE, .height = HIGH));
    lx_mesh mesh = lx_create_ground(app, &LX_DESC(lx_ground_desc, .width = 2, .height = 2, .subdivisions = 3));
    assert_done(lx_set_position(app, add_mesh(app, "sheet", mesh, DIFFUSE(app, 1, .base_color_texture = texture)),
                                (lx_vec3){0, 0.5f, 0}));
    Frame followed = render_frame(app), black = followed;
    memset(pixels, 0xff, sizeof pixels);
    for (uint32_t round = 1; round <= 4; round++) {
        lx_mesh_desc desc = LX_DESC(lx_mesh_desc);
        lx_vec3 positions[16];
        assert_done(lx_get_mesh(app, mesh, 0, &desc));
        for (uint32_t i = 0; i < 16; i++)
            positions[i] = (lx_vec3){desc.positions[i].x * 1.04f, 0.02f * (float)(i * round % 5), desc.positions[i].z};
        desc.positions = positions;
        if (round == 2) desc.index_count -= 3;
        assert_done(lx_update_mesh(app, mesh, 0, &desc) ||
                    lx_update_texture(app, texture,
                                      &LX_DESC(lx_texture_update, .pixels = pixels, .x = 200 * round, .y = 7 * round,
                                               .width = round % 2 ? 150 : 400, .height = 5)));
        followed = render_frame(app);
        assert_true(followed.report.rebuilds == 1 && followed.report.bytes_sent < sizeof pixels / 4);
        assert_int_equal(app_scene(app)->store->states.at[1].is_refitted, round != 2);
    }
    assert_done(lx_inject_device_loss(app));
    Frame fresh = render_frame(app);
    assert_near(largest_difference(&followed, &fresh), 0, 1e-3);
    assert_true(RADIANCE_AT(fresh, 0.6, -0.35).x + RADIANCE_AT(fresh, 0.6, 0.35).x >
                RADIANCE_AT(black, 0.6, 0.35).x + 0.1f);
}

// Steps a bake until the next step would light the world.
static void step_to_the_brink(lx_app *app, float density) {
    assert_done(lx_start_bake(
        app, &LX_DESC(lx_bake_options, .samples = 0, .texels_per_meter = density, .denoise = LX_DENOISE_OFF)));
    while (!bake_progress(app).done) {
        assert_done(lx_step_bake(app, NULL));
        sched_yield();
    }
}

FRAME_TEST(a_stepped_bake_is_sent_ahead_of_its_frame_and_the_world_may_change_meanwhile) {
    add_sunlit_floor(app);
    lx_entity crates[CRATES];
    lx_mesh meshes[2] = {small_box(app), lx_create_cylinder(app, &LX_DESC(lx_cylinder_desc, .height = 0.2f,
                                                                          .diameter = 0.4f, .tessellation = 5))};
    lx_material paint = DIFFUSE(app, 1, .base_color = {1, 0, 0});
    add_mesh(app, "ballast", lx_create_sphere(app, &LX_DESC(lx_sphere_desc, .diameter = 0.2f)), (lx_material){0});
    spawn_crates(app, meshes[0], crates);
    SET_NO_BOUNCES(.coverage_samples = 1);
    app->second_device.device = device_create(&app->cx, LX_DEVICE_CPU, false); // Spares the GPU a bake's kernels.
    for (uint64_t round = 0, edit = 0; round < 3; round++) {
        lx_frame_report former = render_frame(app).report;
        step_to_the_brink(app, round ? 8 : 68); // The first is too large to send in one step.
        for (uint64_t i = 0; i < 20 * round; i++) edit_at_random(app, hash_u64(++edit), crates, meshes, paint);
        assert_done(lx_step_bake(app, NULL));
        assert_false(bake_progress(app).running);
        Frame followed = render_frame(app);
        assert_int_equal(followed.report.rebuilds, former.rebuilds);
        assert_done(lx_inject_device_loss(app));
        Frame fresh = render_frame(app);
        assert_near(largest_difference(&followed, &fresh), 0, 1e-3);
        if (!round)
            assert_true(followed.report.device_bytes > former.device_bytes + (2 << 20) &&
                        followed.report.bytes_sent < 32 << 10);
    }
    step_to_the_brink(app, 8);
    Frame before = render_frame(app);
    assert_done(lx_cancel_bake(app));
    Frame after = render_frame(app);
    assert_near(largest_difference(&before, &after), 0, 0);
    step_to_the_brink(app, 8); // The app is destroyed with it waiting.
}

FRAME_TEST(an_emitter_that_moves_takes_its_light_along) {
    add_top_camera(app);
    add_plane(app, 8, (lx_vec3){0}, (lx_material){0});
    lx_entity emitter = add_plane(app, 0.1f, (lx_vec3){-1, 0.5f, 0},
                                  DIFFUSE(app, 1, .emission_nits = {99, 99, 99}, .double_sided = true));
    Frame before = render_frame(app);
    assert_done(lx_set_position(app, emitter, (lx_vec3){1, 0.5f, 0}));
    Frame after = render_frame(app);
    assert_true(RADIANCE_AT(before, -1, 0.3).x > 20 * RADIANCE_AT(before, 1, 0.3).x);
    assert_true(RADIANCE_AT(after, 1, 0.3).x > 20 * RADIANCE_AT(after, -1, 0.3).x);
}

FRAME_TEST(the_origin_follows_a_camera_far_from_home) {
    SET_NO_BOUNCES();
    SunlitFloor yard = add_sunlit_floor(app);
    lx_entity stage = lx_spawn(app, "stage"), home = add_plane(app, 1, (lx_vec3){-30, 0, 0}, (lx_material){0});
    lx_entity instances[] = {yard.camera, yard.floor,
                             add_plane(app, 0.7f, (lx_vec3){0.02f, 0.3f, 0}, UNLIT(app, 1, 0, 0))};
    for (size_t i = 0; i < COUNT_OF(instances); i++) assert_done(lx_set_parent(app, instances[i], stage));
    Frame near = render_frame(app);
    assert_done(lx_set_precise_position(app, stage, (double[]){40000000.123, 0, -9000000.456}));
    Frame far = render_frame(app);
    assert_true(lx_is_alive(app, home));
    assert_near(largest_difference(&near, &far), 0, 1e-4);
}

static lx_status draw_a_changing_scene(Fixture *fixture, void *user) {
    (void)user;
    long countdown = atomic_exchange(&fixture->allocations_until_failure, 0);
    lx_app *app = open_app(frame_app_desc(fixture, LX_DEVICE_CPU));
    add_sunlit_floor(app);
    lx_texture white =
        lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = (uint32_t[]){~0u, ~0u}, .width = 2, .height = 1));
    lx_entity plane =
        add_plane(app, 1, (lx_vec3){0, 1, 0},
                  DIFFUSE(app, 1, .emission_nits = {1, 1, 1}, .emission_texture = white, .alpha_mode = LX_ALPHA_MASK));
    assert_done(lx_set_environment(
        app, plane, &LX_DESC(lx_environment, .sky_nits = {1, 1, 1}, .sky_texture = white, .auto_exposure = true)));
    fixture->allocations_until_failure = countdown;
    lx_status status = lx_render(app);
    assert_done(lx_set_position(app, plane, (lx_vec3){1, 1, 0}));
    if (!status) status = lx_render(app);

    countdown = atomic_exchange(&fixture->allocations_until_failure, 0);
    assert_true(RADIANCE_AT(render_frame(app), 1, 0).x > 3); // The next frame is whole.
    lx_app_destroy(app);
    fixture->allocations_until_failure = countdown;
    return status;
}

TEST(each_allocation_of_a_frame_may_fail) { fail_each_allocation(fixture, draw_a_changing_scene, NULL); }

RUN_TESTS(CASE(a_mesh_that_was_drawn_and_raycast_goes_when_it_is_released), DEVICE_CASES(only_what_changed_is_written),
          DEVICE_CASES(a_frames_arrivals_are_one_rebuild_and_a_small_one_is_none),
          DEVICE_CASES(hiding_frees_nothing_and_showing_sends_no_asset), DEVICE_CASES(a_steady_frame_allocates_nothing),
          DEVICE_CASES(a_new_light_and_material_show_at_once_with_nothing_compiled),
          DEVICE_CASES(memory_stays_flat_as_things_come_and_go),
          DEVICE_CASES(any_run_of_edits_gives_the_image_of_a_fresh_scene),
          DEVICE_CASES(a_stepped_bake_is_sent_ahead_of_its_frame_and_the_world_may_change_meanwhile),
          DEVICE_CASES(edits_during_a_build_in_the_background_give_the_image_of_a_fresh_scene),
          DEVICE_CASES(an_updated_texture_and_mesh_give_the_image_of_fresh_ones),
          DEVICE_CASES(an_emitter_that_moves_takes_its_light_along),
          DEVICE_CASES(the_origin_follows_a_camera_far_from_home),
          CASE(many_things_that_have_stopped_moving_are_built_in_again), CASE(each_allocation_of_a_frame_may_fail))
