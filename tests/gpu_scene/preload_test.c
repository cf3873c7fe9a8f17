// What loads in the background reaches the device a little at a time, so the frame that first shows it does little.
#include "support/bake.h"
#include "support/files.h"
#include "support/frame.h"
#include "support/gpu_scene.h"
#include "support/saved_file.h"

#include "accel/cpu_trees.h"
#include "api/app.h"
#include "formats/image_file.h"
#include "gpu_scene/preload.h"
#include "gpu_scene/store.h"
#include "os/clock.h"

enum { WIDE_SIDE = 1401, SHORT_SIDE = 1203, FEW_BYTES = 8 << 10 };

// Stripes, which are fine enough for a frame to read a coarse mip level.
static Image *striped_image(Context *cx, uint32_t width, uint32_t height, lx_pixel_format format) {
    Image *image = image_create(cx, NULL, width, height, format);
    for (size_t row = 0, size = image_size(image) / height; row < height; row++) {
        uint8_t *at = (uint8_t *)image->pixels + row * size;
        if (format == LX_PIXELS_RGBA8) memset(at, (int)(row % 3 ? 255 * row / height : 255), size);
        for (size_t i = 0; format != LX_PIXELS_RGBA8 && i < 4 * (size_t)width; i++) ((float *)at)[i] = row == 3 ? 9 : 1;
    }
    return image;
}

static lx_texture striped_texture(lx_app *app, uint32_t width, uint32_t height, lx_pixel_format format) {
    HELD Image *image = striped_image(&app->cx, width, height, format);
    return lx_create_texture(
        app, &LX_DESC(lx_texture_desc, .pixels = image->pixels, .width = width, .height = height, .format = format));
}

// A baked floor under a sky's image, with a ball on it, and a copy of that which is not opaque.
static const char *save_level(Fixture *fixture, uint32_t texture_side, uint32_t segments, bool light_groups) {
    APP lx_app *app = open_baker(fixture, LX_DEVICE_CPU, 0);
    lx_texture stripes = striped_texture(app, texture_side, texture_side, LX_PIXELS_RGBA8);
    add_plane(app, 3, (lx_vec3){0}, DIFFUSE(app, 1, .base_color_texture = stripes, .occlusion_texture = stripes));
    lx_mesh ball = lx_create_sphere(app, &LX_DESC(lx_sphere_desc, .segments = segments));
    for (int i = 0; i < 2; i++) {
        lx_entity entity =
            add_mesh(app, i ? "copy" : "ball", ball, DIFFUSE(app, 0.5f, .alpha_mode = i ? LX_ALPHA_MASK : 0));
        assert_done(lx_set_position(app, entity, (lx_vec3){1.3f * (float)i - 0.6f, 0.6f, 0.1f}));
        make_movable(app, entity);
    }
    SET_ENVIRONMENT(app, .sky_nits = {1, 1, 1}, .sky_texture = striped_texture(app, 128, 64, LX_PIXELS_RGBA32F));
    bake_with(app, QUICK(.samples = 1, .texels_per_meter = 12, .light_groups = light_groups));
    return save(fixture, app, "level.glb");
}

// Loads run in turn, so the thread has done with all before one that fails.
static void await_thread(lx_app *app) {
    lx_load last = lx_start_loading_font(app, &LX_DESC(lx_source, .data = "none", .size = 4));
    while (!lx_is_load_done(app, last)) os_sleep(1e-3);
    lx_cancel_load(app, last);
}

static lx_load start_loading(lx_app *app, const char *path) {
    lx_load load = lx_start_loading_model(app, &LX_DESC(lx_source, .path = path), NULL);
    await_thread(app);
    return load;
}

// Returns how many frames it takes.
static int draw_until_done(lx_app *app, lx_load load) {
    int frames = 0;
    for (; !lx_is_load_done(app, load); frames++) {
        uint64_t sent = render_frame(app).report.bytes_sent;
        assert_true(sent < FEW_BYTES || sent - FEW_BYTES <= step_bytes(app_scene(app)));
    }
    return frames;
}

static lx_entity show(lx_app *app, lx_model_asset model) {
    lx_entity entity = lx_spawn(app, "level");
    assert_done(lx_set_model(app, entity, &LX_DESC(lx_model, .asset = model)) || lx_release_model(app, model));
    return entity;
}

static void open_view(lx_app *app) {
    add_top_camera(app);
    SET_NO_BOUNCES();
    render_frame(app);
}

static Frame fresh_frame(lx_app *app) {
    assert_done(lx_invalidate(app));
    return render_frame(app);
}

// The CPU sends no tree, so there its own are counted.
static void assert_no_tree_was_built(lx_app *app) {
    for (AccelKind kind = 0; kind < ACCEL_KINDS && device_info(app->device)->kind == LX_DEVICE_CPU; kind++) {
        const CpuAccel *accel = app_scene(app)->store->accels.accels[kind].handle;
        assert_true(!accel->blases.count && !accel->merged.cells);
    }
}

FRAME_TEST(a_model_from_the_background_is_shown_with_no_upload_and_no_build) {
    const char *path = save_level(fixture, 1001, 48, kind == LX_DEVICE_CPU);
    open_view(app);
    lx_entity level = show(app, lx_load_model(app, path));
    Frame wanted = fresh_frame(app);
    assert_true(wanted.report.bytes_sent > 4000000 && mean_red(&wanted) > 0.1);

    // First in place of a level that has been cleared, and then beside one that is hidden.
    assert_done(lx_despawn(app, level));
    for (int round = 0; round < 2; round++) {
        lx_load load = start_loading(app, path);
        assert_in_range(draw_until_done(app, load), 2, 6);
        uint64_t rebuilds = render_frame(app).report.rebuilds, sent = device_counts(app->device).bytes_sent;
        assert_done(round ? lx_set_active(app, level, false) : lx_clear_world(app));
        if (!round) add_top_camera(app);
        level = show(app, lx_finish_loading_model(app, load));
        Frame shown = fresh_frame(app);
        assert_in_range(device_counts(app->device).bytes_sent - sent, 1, FEW_BYTES);
        assert_int_equal(shown.report.rebuilds, rebuilds + !round);
        if (!round) assert_no_tree_was_built(app);
        assert_near(largest_difference(&shown, &wanted), 0, 1e-3);
    }
}

// It may be kept for long before it is shown, or be shown while new acceleration structures are under way.
TEST_WITH_APP(a_loaded_tree_outlasts_rebuilds_and_is_merged_in_the_background,
              open_app(frame_app_desc(fixture, LX_DEVICE_CPU))) {
    const char *path = save_level(fixture, 4, 64, false);
    open_view(app);
    lx_model_asset model = lx_finish_loading_model(app, start_loading(app, path));
    add_sphere(app, (lx_vec3){9, 0, 0}, 1, (lx_material){0});
    uint64_t rebuilds = render_frame(app).report.rebuilds;
    assert_int_equal(rebuilds, 2);

    lx_entity level = show(app, model);
    assert_done(lx_set_bake_settings(app, lx_find_entity(app, "ball"),
                                     &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_STATIC)));
    Frame dynamic = fresh_frame(app);
    const CpuAccel *accel = app_scene(app)->store->accels.accels[ACCEL_OPAQUE].handle;
    assert_true(!accel->blases.count && !dynamic_tlas_is_empty(&accel->dynamic));
    while (!gpu_scene_counts(app_scene(app)).background_builds) {
        assert_non_null(app_scene(app)->store->rebuild);
        os_sleep(1e-3);
        assert_int_equal(render_frame(app).report.rebuilds, rebuilds);
    }
    Frame merged = fresh_frame(app);
    assert_near(largest_difference(&dynamic, &merged), 0, 1e-3);
    assert_done(lx_set_position(app, level, (lx_vec3){0, 1, 0}));
    render_frame(app);
    accel = app_scene(app)->store->accels.accels[ACCEL_OPAQUE].handle;
    assert_true(!accel->blases.count && !dynamic_tlas_is_empty(&accel->dynamic));
}

TEST_WITH_APP(after_a_warm_up_no_material_makes_a_frame_compute_a_table,
              open_app(frame_app_desc(fixture, LX_DEVICE_CPU))) {
    add_plane(app, 1, (lx_vec3){0}, DIFFUSE(app, 1));
    assert_done(lx_warm_up(app));
    render_frame(app);
    const DfgTables *tables = &app_scene(app)->root.dfg; // A matt scene has none, and so no reflections to denoise.
    assert_true(!tables->ggx && !tables->sheen && !tables->anisotropic);
    add_plane(app, 1, (lx_vec3){0}, PBR(app, .sheen_color = {1, 1, 1}, .anisotropy = 0.5f));
    assert_in_range(render_frame(app).report.bytes_sent, 1, FEW_BYTES);
    assert_true(tables->ggx && tables->sheen && tables->anisotropic);
}

static lx_source encoded(Context *cx, uint32_t width, uint32_t height, lx_pixel_format format, Bytes *file) {
    HELD Image *image = striped_image(cx, width, height, format);
    assert_ok(cx, (format == LX_PIXELS_RGBA8 ? png_encode : hdr_encode)(cx, image, file));
    return LX_DESC(lx_source, .data = file->at, .size = file->count);
}

FRAME_TEST(a_texture_and_a_sky_from_the_background_are_shown_with_no_upload) {
    OWNED Bytes png = {0};
    OWNED Bytes hdr = {0};
    const lx_source sources[] = {encoded(&fixture->cx, WIDE_SIDE, SHORT_SIDE, LX_PIXELS_RGBA8, &png),
                                 encoded(&fixture->cx, 128, 64, LX_PIXELS_RGBA32F, &hdr)};
    lx_material material = DIFFUSE(app, 1);
    add_plane(app, 4, (lx_vec3){0}, material);
    open_view(app);
    Frame frames[2];
    for (int later = 0; later < 2; later++) {
        lx_texture textures[2];
        for (int i = 0; i < 2; i++) {
            lx_load load = later ? lx_start_loading_texture(app, &sources[i]) : (lx_load){0};
            await_thread(app);
            if (later) assert_in_range(draw_until_done(app, load), i ? 1 : 3, i ? 1 : 6);
            textures[i] = later ? lx_finish_loading_texture(app, load) : lx_load_texture_from(app, &sources[i]);
        }
        DeviceCounts before = device_counts(app->device);
        assert_done(lx_set_material(
            app, material,
            &LX_DESC(lx_material_desc, .base_color_texture = textures[0], .metallic = 0, .specular = 0)));
        SET_ENVIRONMENT(app, .sky_nits = {1, 1, 1}, .sky_texture = textures[1]);
        frames[later] = fresh_frame(app);
        DeviceCounts after = device_counts(app->device);
        if (!later) continue;
        assert_true(after.bytes_sent - before.bytes_sent < FEW_BYTES && after.buffers_made == before.buffers_made);
        assert_true(after.buffer_bytes < before.buffer_bytes - (size_t)WIDE_SIDE * SHORT_SIDE); // The spare mip levels.
    }
    assert_true(mean_red(&frames[0]) > 0.1);
    assert_near(largest_difference(&frames[0], &frames[1]), 0, 0);
}

FRAME_TEST(a_preload_may_be_cancelled_cut_short_or_lost_at_any_frame) {
    const char *path = save_level(fixture, 1001, 8, false);
    open_view(app);
    lx_entity level = show(app, lx_load_model(app, path));
    Frame wanted = fresh_frame(app);
    assert_done(lx_despawn(app, level));
    for (int frames = 0; frames < 3; frames++) {
        enum { CANCEL, RELEASE_UNSHOWN, FINISH_EARLY, LOSE_DEVICE };
        for (int end = CANCEL; end <= (frames == 1 ? LOSE_DEVICE : FINISH_EARLY); end++) {
            for (int i = 0; i < 2; i++) render_frame(app);
            size_t cached = app_scene(app)->store->asset_cache.bytes;
            assert_true(cached < 1000000);
            lx_load load = start_loading(app, path);
            for (int i = 0; i < frames; i++) render_frame(app);
            if (end == CANCEL) assert_done(lx_cancel_load(app, load));
            if (end == RELEASE_UNSHOWN) assert_done(lx_release_model(app, lx_finish_loading_model(app, load)));
            if (end < FINISH_EARLY) continue;
            if (end == LOSE_DEVICE) assert_done(lx_inject_device_loss(app));
            if (end == LOSE_DEVICE) draw_until_done(app, load);
            level = show(app, lx_finish_loading_model(app, load));
            Frame shown = fresh_frame(app);
            assert_true(shown.report.bytes_sent < 1000000);
            assert_near(largest_difference(&shown, &wanted), 0, 1e-3);
            assert_done(lx_despawn(app, level));
        }
    }
    // The app is destroyed with one that is half sent, and one that waits.
    start_loading(app, path);
    start_loading(app, path);
    render_frame(app);
}

TEST_WITH_APP(a_load_is_done_for_a_program_that_draws_no_frame, open_app(frame_app_desc(fixture, LX_DEVICE_CPU))) {
    const char *path = save_level(fixture, 4, 8, false);
    lx_load load = start_loading(app, path);
    assert_true(lx_is_load_done(app, load));
    assert_done(STATUS_OF(lx_finish_loading_model(app, load)));
    open_view(app);
    load = start_loading(app, path);
    assert_false(lx_is_load_done(app, load));
    while (!lx_is_load_done(app, load)) os_sleep(0.01);
    show(app, lx_finish_loading_model(app, load));
    render_frame(app);
}

TEST_WITH_APP(any_allocation_of_a_preload_may_fail, open_app(frame_app_desc(fixture, LX_DEVICE_CPU))) {
    lx_model_asset model = lx_load_model(app, save_level(fixture, 4, 4, false));
    const ModelAsset *asset = FIND(app, models, model)->asset;
    bool met_failure = true;
    for (long nth = 1; met_failure; nth++) {
        GpuScene scene = {0};
        assert_ok(&app->cx, gpu_scene_open(&app->cx, app->device, &(SceneOptions){0}, &scene));
        fixture->allocations_until_failure = nth;
        bool is_done = false;
        Preload *preload = preload_model(&app->cx, device_info(app->device), asset);
        bool sent = preload && preload_step(&app->cx, preload, &scene, &WHOLE_PRELOAD, &is_done);
        met_failure = atomic_exchange(&fixture->allocations_until_failure, 0) <= 0;
        assert_true(sent == !met_failure && is_done == sent);
        preload_free(preload);
        gpu_scene_free(&scene);
    }
}

RUN_TESTS(DEVICE_CASES(a_model_from_the_background_is_shown_with_no_upload_and_no_build),
          CASE(a_loaded_tree_outlasts_rebuilds_and_is_merged_in_the_background),
          DEVICE_CASES(a_texture_and_a_sky_from_the_background_are_shown_with_no_upload),
          DEVICE_CASES(a_preload_may_be_cancelled_cut_short_or_lost_at_any_frame),
          CASE(after_a_warm_up_no_material_makes_a_frame_compute_a_table),
          CASE(a_load_is_done_for_a_program_that_draws_no_frame), CASE(any_allocation_of_a_preload_may_fail))
