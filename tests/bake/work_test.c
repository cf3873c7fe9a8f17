// How a bake's work is cut up: budgets, steps, cancels, checkpoints and shards. None may change a byte.
#include "support/bake.h"
#include "support/devices.h"
#include "support/files.h"

#include "os/clock.h"

#include <pthread.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

// Over 16,384 texels, and so more than one batch.
#define OPTIONS(...) BAKE_OPTIONS(.texels_per_meter = 36, .samples = 3, .bounces = 2, .probes = true, __VA_ARGS__)

static uint64_t unbroken_hash(Fixture *fixture) {
    static uint64_t hash;
    if (hash) return hash;
    lx_app *app = open_baker(fixture, LX_DEVICE_CPU, 0);
    add_corner(app);
    bake_with(app, &OPTIONS());
    hash = baked_hash(app);
    lx_app_destroy(app);
    return hash;
}

TEST(no_budget_or_thread_count_changes_the_bytes_and_the_seed_does) {
    lx_app *app = open_baker(fixture, LX_DEVICE_CPU, 5);
    add_corner(app);
    lx_bake_report report =
        bake_with(app, &OPTIONS(.ray_budget = 3000, .memory_budget = 1, .scratch_folder = fixture->folder));
    assert_int_equal(baked_hash(app), unbroken_hash(fixture));
    assert_true(report.spilled_bytes > 100 * report.page_texels && report.peak_frame_rays <= 3000);

    report = bake_with(app, &OPTIONS(.memory_budget = 26 << 20, .scratch_folder = fixture->folder));
    assert_int_equal(baked_hash(app), unbroken_hash(fixture));
    assert_true(report.spilled_bytes > 0 && report.peak_held_bytes <= 26 << 20);

    bake_with(app, &OPTIONS(.seed = 1));
    assert_int_not_equal(baked_hash(app), unbroken_hash(fixture));
    assert_refused(
        lx_bake_all(app, &OPTIONS(.memory_budget = 1, .scratch_folder = fixture_path(fixture, "nowhere")), NULL),
        LX_ERROR_IO, "nowhere");
    lx_app_destroy(app);
}

TEST(a_device_that_starts_meanwhile_bakes_the_same_or_fails_each_call_that_needs_it) {
    lx_app_desc desc = test_app_desc(fixture, LX_DEVICE_CPU);
    desc.threads = 2;
    desc.async_device = true;
    lx_app_destroy(open_app(desc));
    lx_app *app = open_app(desc);
    add_corner(app);
    bake_with(app, &OPTIONS());
    assert_int_equal(baked_hash(app), unbroken_hash(fixture));
    lx_app_destroy(app);

    desc.required_memory_bytes = UINT64_MAX;
    app = open_app(desc);
    add_corner(app);
    assert_refused(lx_bake_all(app, &OPTIONS(), NULL), LX_ERROR_NO_DEVICE, "required_memory_bytes");
    assert_refused(lx_render(app), LX_ERROR_NO_DEVICE, "required_memory_bytes");
    assert_refused(lx_get_app_info(app, &LX_DESC(lx_app_info)), LX_ERROR_NO_DEVICE, "required_memory_bytes");
    assert_int_equal(world_info(app).lightmapped, 0);
    lx_app_destroy(app);
}

BAKE_TEST(with_256_soft_lights_every_dispatch_is_inside_a_tiny_budget) {
    add_floor(app, vec3(0, 0, 0), 0.5f, DIFFUSE(app, 0.5f));
    for (int row = 0; row < 16; row++)
        for (int column = 0; column < 16; column++)
            add_light(app, vec3((float)column - 7.5f, 100, (float)row - 7.5f), DOWN,
                      &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = 1e4f * PI / 256, .radius = 0.5f));
    lx_bake_report report = BAKE(app, .ray_budget = 128, .samples = 4);
    assert_true(report.peak_frame_rays <= 128 && report.dispatches >= report.frames);
    assert_true(report.frames * 128 >= report.rays + 40 * report.page_texels); // The denoiser's passes are counted too.
    assert_near(baked_at(app, vec3(0, 0, 0), UP)[0], 1, 0.02);
}

BAKE_TEST(a_bad_option_is_refused_by_name_with_its_range) {
    assert_done(lx_check_bake_options(app, NULL));
    assert_refused(lx_check_bake_options(app, &OPTIONS(.bounces = 0)), LX_ERROR_INVALID_ARGUMENT,
                   "bounces is 0, and must be from 1 to 64");
    assert_refused(lx_check_bake_options(app, &OPTIONS(.samples = 1u << 21)), LX_ERROR_INVALID_ARGUMENT, "samples");
    assert_refused(lx_check_bake_options(app, &OPTIONS(.resolution = 48)), LX_ERROR_INVALID_ARGUMENT,
                   "a power of two from 32");
    assert_refused(lx_check_bake_options(app, &OPTIONS(.intensity = NAN)), LX_ERROR_INVALID_ARGUMENT, "intensity");
    assert_refused(lx_check_bake_options(app, &OPTIONS(.memory_budget = 0)), LX_ERROR_INVALID_ARGUMENT,
                   "memory_budget");
    assert_refused(lx_start_bake(app, &OPTIONS(.max_frames_in_flight = 0)), LX_ERROR_INVALID_ARGUMENT,
                   "max_frames_in_flight");
}

BAKE_TEST(a_stepped_bake_does_a_frame_a_step_and_ignores_changes_to_the_world) {
    add_corner(app);
    assert_done(lx_start_bake(app, &OPTIONS(.ray_budget = 100000, .max_frames_in_flight = 3)));
    assert_refused(lx_bake_all(app, NULL, NULL), LX_ERROR_BUSY, "a stepped bake is running");
    lx_mesh_renderer wall = LX_DESC(lx_mesh_renderer);
    assert_done(lx_get_mesh_renderer(app, lx_find_entity(app, "wall"), &wall));
    assert_done(lx_set_material(app, wall.materials[0], &LX_DESC(lx_material_desc, .emission_nits = {0, 9, 0})));
    assert_done(lx_despawn(app, lx_find_entity(app, "block")));

    lx_bake_report report = LX_DESC(lx_bake_report);
    uint64_t granted = 0;
    float fraction = 0;
    for (lx_bake_progress progress; (progress = bake_progress(app)).running; sched_yield()) {
        assert_true(progress.frames <= granted && progress.frames_in_flight <= 3 && progress.fraction >= fraction);
        assert_int_equal(baked_hash(app), 0);
        fraction = progress.fraction;
        if (progress.frames_in_flight == 3) continue;
        assert_done(lx_step_bake(app, &report));
        if (granted++ % 16 == 0) seen_from(app, vec3(0, 1, 2), vec3(0, 0, 0), &LX_DESC(lx_render_options));
    }
    assert_int_equal(baked_hash(app), unbroken_hash(fixture));
    assert_true(report.frames > 10 && report.frames <= granted && report.peak_frame_rays <= 100000);
    assert_done(lx_step_bake(app, NULL));
}

BAKE_TEST(a_stepped_bake_can_be_finished_cancelled_or_left_running) {
    add_corner(app);
    assert_refused(lx_finish_bake(app, NULL), LX_ERROR_NOTHING_TO_DO, "no stepped bake");
    lx_bake_report report = LX_DESC(lx_bake_report);
    assert_done(lx_prepare_stepping(app));
    assert_done(lx_start_bake(app, &OPTIONS()));
    assert_done(lx_finish_bake(app, &report));
    assert_int_equal(baked_hash(app), unbroken_hash(fixture));
    assert_true(report.peak_frame_rays <= 1 << 20 && report.peak_frame_rays > 1 << 19);

    assert_done(lx_start_bake(app, &OPTIONS(.seed = 1)));
    assert_done(lx_step_bake(app, NULL));
    assert_done(lx_cancel_bake(app));
    assert_false(bake_progress(app).running);
    assert_int_equal(baked_hash(app), unbroken_hash(fixture));
    assert_done(lx_start_bake(app, &OPTIONS()));
}

// An allocator that holds up all threads but the test's own while it is shut, or for a minute.
typedef struct Gate {
    pthread_t test_thread;
    atomic_bool is_shut;
} Gate;

static void *allocate_through_gate(void *user, void *block, size_t size) {
    Gate *gate = user;
    for (int waits = 0; gate->is_shut && !pthread_equal(pthread_self(), gate->test_thread); os_sleep(1e-3))
        if (++waits == 60000) gate->is_shut = false;
    if (size) return realloc(block, size);
    free(block);
    return NULL;
}

TEST(a_stepped_bake_that_is_cancelled_stops_alone_and_silently_and_the_next_waits_for_it) {
    Gate gate = {.test_thread = pthread_self()};
    lx_app_desc desc = test_app_desc(fixture, LX_DEVICE_CPU);
    desc.allocate = allocate_through_gate;
    desc.allocate_user = &gate;
    lx_app *app = open_app(desc);
    add_corner(app);
    const lx_bake_options *too_few_texels = &BAKE_OPTIONS(.texels_per_meter = 0, .max_texels = 1);
    gate.is_shut = true;
    assert_done(lx_start_bake(app, too_few_texels) || lx_cancel_bake(app));
    assert_done(lx_start_bake(app, &OPTIONS()) || lx_step_bake(app, NULL));
    assert_true(atomic_exchange(&gate.is_shut, false));
    assert_done(lx_finish_bake(app, NULL));
    assert_int_equal(baked_hash(app), unbroken_hash(fixture));
    assert_null(strstr(fixture->log, "so many charts"));
    assert_done(lx_start_bake(app, too_few_texels) || lx_finish_bake(app, NULL));
    assert_non_null(strstr(fixture->log, "so many charts"));

    for (int i = 0; i < 20; i++) assert_done(lx_start_bake(app, &OPTIONS()) || lx_cancel_bake(app));
    assert_done(lx_prepare_stepping(app) || lx_start_bake(app, &OPTIONS()) || lx_cancel_bake(app));
    lx_app_destroy(app);
}

static bool stop_past(void *limit, const char *stage, float fraction) {
    return *stage && fraction < *(const float *)limit;
}

static void interrupt(lx_app *app, lx_bake_options options, float fraction) {
    options.progress = stop_past;
    options.progress_user = &fraction;
    assert_refused(lx_bake_all(app, &options, NULL), LX_ERROR_CANCELLED, "cancelled");
}

BAKE_TEST(a_bake_goes_on_from_its_checkpoint_even_one_that_was_cut_off) {
    add_corner(app);
    const char *path = fixture_path(fixture, "checkpoint");
    lx_bake_options options = OPTIONS(.checkpoint_path = path);
    interrupt(app, options, 0.5f);
    assert_int_equal(baked_hash(app), 0);
    assert_int_equal(truncate(path, size_of_file(path) - 1000), 0);
    lx_bake_report resumed = bake_with(app, &options);
    assert_int_equal(baked_hash(app), unbroken_hash(fixture));
    assert_true(resumed.resumed_blocks > 0 && resumed.paths > 0 && resumed.paths < 3 * resumed.texels);

    assert_int_equal(bake_with(app, &options).paths, 0);
    assert_int_equal(baked_hash(app), unbroken_hash(fixture));
}

BAKE_TEST(a_checkpoint_of_other_options_or_another_scene_is_not_used) {
    add_corner(app);
    lx_bake_options options = OPTIONS(.checkpoint_path = fixture_path(fixture, "checkpoint")), other = options;
    other.bounces = 1;
    interrupt(app, other, 0.5f);
    assert_int_equal(bake_with(app, &options).resumed_blocks, 0);
    assert_int_equal(baked_hash(app), unbroken_hash(fixture));
    assert_contains(fixture->log, "starts afresh");
    lx_light light = LX_DESC(lx_light);
    assert_done(lx_get_light(app, lx_find_entity(app, "light"), &light));
    light.ground_color.x += 1;
    assert_done(lx_set_light(app, lx_find_entity(app, "light"), &light));
    assert_int_equal(bake_with(app, &options).resumed_blocks, 0);
}

BAKE_TEST(a_file_that_is_no_checkpoint_is_left_alone) {
    add_floor(app, vec3(0, 0, 0), 0.5f, DIFFUSE(app, 0.5f));
    const char *path = write_quoted(fixture, "notes", "my own notes");
    BAKE(app, .checkpoint_path = path);
    assert_contains(fixture->log, "is not a checkpoint; the bake goes on");
    assert_int_equal(size_of_file(path), 12);
}

static uint64_t trace_shard(lx_app *app, const lx_bake_options *options, uint32_t index, const char *path) {
    lx_bake_report report = LX_DESC(lx_bake_report);
    assert_done(lx_bake_shard(
        app, options, &LX_DESC(lx_shard, .index = index, .count = 3, .note = "note", .note_size = 5, .path = path),
        &report));
    return report.paths;
}

BAKE_TEST(shards_merge_to_the_bytes_of_one_bake_and_a_wrong_set_is_named) {
    add_corner(app);
    const char *one = fixture_path(fixture, "one"), *two = fixture_path(fixture, "two"),
               *three = fixture_path(fixture, "three"), *stray = fixture_path(fixture, "stray");
    trace_shard(app, &OPTIONS(), 3, three);
    trace_shard(app, &OPTIONS(), 1, one);
    trace_shard(app, &OPTIONS(), 2, two);
    trace_shard(app, &OPTIONS(.seed = 1), 2, stray);
    assert_int_equal(baked_hash(app), 0);

    char note[8];
    lx_shard read = LX_DESC(lx_shard, .path = two);
    assert_done(lx_read_shard(app, &read, note, sizeof note));
    assert_true(read.index == 2 && read.count == 3 && !strcmp(note, "note"));

#define MERGE(options, ...) \
    lx_merge_shards(app, &(options), (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})), NULL)
    assert_refused(MERGE(OPTIONS(), one, three), LX_ERROR_NOT_FOUND, "shard 2/3 is missing");
    assert_refused(MERGE(OPTIONS(), one, two, three, two), LX_ERROR_INVALID_ARGUMENT, "two: is shard 2/3, and so is");
    assert_refused(MERGE(OPTIONS(), stray, one, three), LX_ERROR_BAD_FILE, "stray: is a shard of another bake");
    assert_refused(MERGE(OPTIONS(), one, three, stray), LX_ERROR_BAD_FILE, "stray: is a shard of another bake");
    assert_refused(MERGE(OPTIONS(.samples = 4), one, two, three), LX_ERROR_BAD_FILE, "another scene or other options");
    assert_done(MERGE(OPTIONS(), two, three, one));
    assert_int_equal(baked_hash(app), unbroken_hash(fixture));
    assert_int_equal(truncate(three, size_of_file(three) - 1), 0);
    assert_refused(MERGE(OPTIONS(), one, two, three), LX_ERROR_BAD_FILE, "three: is cut off or damaged");
}

BAKE_TEST(a_level_that_is_one_mesh_is_shared_evenly) {
    add_floor(app, vec3(0, 0, 0), 9, DIFFUSE(app, 0.5f));
    set_sky(app, vec3(1, 1, 1), UP, 0);
    for (uint32_t index = 1; index <= 3; index++) {
        const char *path = fixture_path(fixture, (const char *[]){"first", "second", "third"}[index - 1]);
        assert_near((double)trace_shard(app, &BAKE_OPTIONS(.samples = 1), index, path), 289 * 289 / 3.0, 2500);
    }
}

static lx_status try_to_bake(Fixture *fixture, void *user) {
    lx_app *app = user;
    const char *path = write_quoted(fixture, "checkpoint", "");
    lx_status status = lx_bake_all(
        app, &BAKE_OPTIONS(.texels_per_meter = 2, .samples = 1, .bounces = 1, .probes = true, .checkpoint_path = path),
        NULL);
    if (status != LX_OK) assert_int_equal(baked_hash(app), 0);
    return status;
}

TEST(each_allocation_of_a_bake_may_fail) {
    lx_app *app = open_baker(fixture, LX_DEVICE_CPU, 1);
    add_floor(app, vec3(0, 0, 0), 1, DIFFUSE(app, 0.5f, .double_sided = true, .emission_nits = {1, 1, 1}));
    add_light(app, vec3(0, 1, 0), DOWN, &LX_DESC(lx_light, .type = LX_LIGHT_POINT));
    fail_each_allocation(fixture, try_to_bake, app);
    assert_int_not_equal(baked_hash(app), 0);
    lx_app_destroy(app);
}

RUN_TESTS(CASE(no_budget_or_thread_count_changes_the_bytes_and_the_seed_does),
          CASE(a_device_that_starts_meanwhile_bakes_the_same_or_fails_each_call_that_needs_it),
          CASE(with_256_soft_lights_every_dispatch_is_inside_a_tiny_budget),
          CASE(a_bad_option_is_refused_by_name_with_its_range),
          CASE(a_stepped_bake_does_a_frame_a_step_and_ignores_changes_to_the_world),
          CASE(a_stepped_bake_can_be_finished_cancelled_or_left_running),
          CASE(a_stepped_bake_that_is_cancelled_stops_alone_and_silently_and_the_next_waits_for_it),
          CASE(a_bake_goes_on_from_its_checkpoint_even_one_that_was_cut_off),
          CASE(a_checkpoint_of_other_options_or_another_scene_is_not_used),
          CASE(a_file_that_is_no_checkpoint_is_left_alone),
          CASE(shards_merge_to_the_bytes_of_one_bake_and_a_wrong_set_is_named),
          CASE(a_level_that_is_one_mesh_is_shared_evenly), CASE(each_allocation_of_a_bake_may_fail))
