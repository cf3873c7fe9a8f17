// Cameras, the renderer's options and features, and the loss of its device.
#include "support/files.h"
#include "support/frame.h"

#include <luxel/vulkan.h>

#include <unistd.h>
#include <vulkan/vulkan_core.h>

FRAME_TEST(the_clear_colours_rank_and_a_missing_camera_is_logged_once) {
    SET_OPTIONS(.clear_color = {1, 0, 0, 1});
    assert_refused(lx_save_screenshot(app, "none.png"), LX_ERROR_NOTHING_TO_DO, "no frame");
    for (int frame = 0; frame < 2; frame++) assert_bytes(render_frame(app).bytes[0][0], 255, 0, 0, 255);
    assert_string_equal(fixture->log, "warning: no camera is enabled, so the frame is empty\n");

    lx_entity camera = add_top_camera(app), sky = lx_spawn(app, "sky");
    assert_bytes(render_frame(app).bytes[0][0], 255, 0, 0, 255);
    assert_done(lx_set_environment(app, sky, &LX_DESC(lx_environment, .sky_nits = {1, 1, 1})));
    assert_bytes(render_frame(app).bytes[0][0], 255, 255, 255, 255);
    assert_done(lx_set_environment(
        app, sky, &LX_DESC(lx_environment, .has_clear_color = true, .clear_color = {0, 1, 0, 1}, .exposure = 0.1f)));
    assert_bytes(render_frame(app).bytes[0][0], 0, 255, 0, 255);
    assert_done(lx_set_camera(app, camera, &LX_DESC(lx_camera, .has_clear_color = true, .clear_color = {0, 0, 1, 1})));
    assert_bytes(render_frame(app).bytes[0][0], 0, 0, 255, 255);
}

FRAME_TEST(further_cameras_are_drawn_into_their_viewports) {
    add_plane(app, 8, (lx_vec3){0}, UNLIT(app, 1, 0, 0));
    lx_entity left = add_top_camera(app), right = lx_spawn(app, "right"), inset = lx_spawn(app, "inset");
    assert_done(
        lx_set_camera(app, left, &LX_DESC(lx_camera, .fov_degrees = 9, .viewport = {0, 0, 0.5f, 1}, .priority = 9)));
    assert_done(lx_set_camera(app, inset,
                              &LX_DESC(lx_camera, .viewport = {0.25f, 0, 0.5f, 0.25f}, .priority = 2,
                                       .always_drawn = true, .has_clear_color = true, .clear_color = {0, 0, 1, 1})));
    lx_camera camera =
        LX_DESC(lx_camera, .viewport = {0.5f, 0, 0.5f, 1}, .has_clear_color = true, .clear_color = {0, 1, 0, 1});
    assert_done(lx_set_camera(app, right, &camera));
    assert_bytes(render_frame(app).bytes[0][MIDDLE], 0, 0, 0, 255);
    camera.always_drawn = true;
    assert_done(lx_set_camera(app, right, &camera));
    Frame frame = render_frame(app);
    assert_int_equal(frame.report.cameras, 3);
    assert_bytes(frame.bytes[0][MIDDLE - 1], 255, 0, 0, 255);
    assert_bytes(frame.bytes[0][MIDDLE], 0, 255, 0, 255);
    assert_bytes(frame.bytes[SIDE - 1][MIDDLE - 1], 0, 0, 255, 255);
    assert_bytes(frame.bytes[SIDE - 1][MIDDLE], 0, 0, 255, 255);
}

FRAME_TEST(the_output_follows_the_options) {
    add_top_camera(app);
    add_plane(app, 2, (lx_vec3){0},
              DIFFUSE(app, 1, .base_color = {1, 0, 0}, .alpha = 0.6f, .alpha_mode = LX_ALPHA_BLEND, .unlit = true));
    add_plane(app, 1, (lx_vec3){0, 1, 0}, UNLIT(app, 0.5029f, 0, 0));
    SET_OPTIONS(.premultiplied_alpha = true, .clear_color = {0}, .format = LX_OUTPUT_BGRA8, .srgb = false,
                .time_passes = true);
    Frame frame = render_frame(app);
    assert_bytes(frame.bytes[0][0], 0, 0, 0, 0);
    assert_bytes(frame.bytes[MIDDLE][MIDDLE + 6], 153, 0, 0, 153);
    uint8_t output[SIDE][SIDE][4];
    assert_done(lx_read_output(app, output, sizeof output));
    assert_bytes(output[MIDDLE][MIDDLE], 0, 0, 128, 255);

    lx_pass_timing pass = LX_DESC(lx_pass_timing);
    uint32_t count = 0, width, height;
    for (; lx_get_pass_timing(app, count, &pass) == LX_OK; count++)
        assert_true(pass.seconds > 0 && (count || !strcmp(pass.name, "sync")));
    assert_string_equal(pass.name, "blit");
    assert_refused(lx_get_pass_timing(app, count, &pass), LX_ERROR_NOT_FOUND, "no pass");

    assert_done(lx_set_size(app, 20, 10));
    SET_OPTIONS(.pixel_ratio = 3, .max_pixel_ratio = 2, .resolution_scale = 0.75f);
    assert_done(lx_get_frame_size(app, &width, &height));
    frame = render_frame(app);
    assert_true(width == 30 && height == 15 && frame.report.width == 30 && frame.report.height == 15);
    assert_refused(lx_get_pass_timing(app, 0, &pass), LX_ERROR_NOTHING_TO_DO, "time_passes");
    assert_refused(lx_set_render_options(app, &LX_DESC(lx_render_options, .resolution_scale = 0.2f)),
                   LX_ERROR_INVALID_ARGUMENT, "resolution_scale");
}

static lx_status count_frame(void *user, lx_app *app) { return ++*(int *)user == 3 ? lx_render(app) : LX_OK; }

static bool stop_half_way(void *calls, const char *stage, float fraction) {
    ++*(int *)calls;
    return !strcmp(stage, "draw") && fraction < 0.5f;
}

TEST(a_long_frame_reports_progress_and_can_be_cancelled) {
    lx_app *app = lx_app_create(&LX_DESC(lx_app_desc, .device = LX_DEVICE_CPU, .width = 8, .height = 8), NULL);
    int calls = 0;
    assert_done(lx_set_camera(app, lx_spawn(app, "eye"), &LX_DESC(lx_camera)));
    assert_done(lx_set_render_options(
        app, &LX_DESC(lx_render_options, .samples = 8, .progress = stop_half_way, .progress_user = &calls)));
    assert_refused(lx_render(app), LX_ERROR_CANCELLED, "cancelled");
    assert_int_equal(calls, 4);
    lx_app_destroy(app);
}

TEST(features_are_settled_at_the_start) {
    for (int required = 0; required < 2; required++) {
        lx_app_desc desc = frame_app_desc(fixture, LX_DEVICE_CPU);
        desc.features = 0;
        lx_app *app = open_app(desc);
        int calls = 0;
        assert_done(lx_add_extension(
            app, &LX_DESC(lx_extension, .name = "dusk", .required_features = required ? LX_FEATURE_SHADOWS : 0,
                          .before_frame = count_frame, .after_frame = count_frame, .user = &calls)));
        SET_NO_BOUNCES();
        add_sunlit_floor(app);
        add_plane(app, 0.5f, (lx_vec3){0, 1, 0}, (lx_material){0});
        assert_false(lx_is_ready(app));
        assert_near(RADIANCE_AT(render_frame(app), 1, 0).x, required ? 0 : SUNLIT, 1e-4);
        assert_true(calls == 2 && lx_is_ready(app));
        assert_refused(lx_render(app), LX_ERROR_BUSY, "extension \"dusk\": a frame is being drawn");
        assert_refused(
            lx_add_extension(app, &LX_DESC(lx_extension, .name = "rig", .required_features = LX_FEATURE_SKELETONS)),
            LX_ERROR_TOO_LATE, "\"rig\": LX_FEATURE_SKELETONS");
        assert_int_equal(lx_require_features(app, LX_FEATURE_SHADOWS), required ? LX_OK : LX_ERROR_TOO_LATE);
        assert_done(lx_inject_device_loss(app));
        for (int frame = 0; frame < 2; frame++) assert_refused(lx_render(app), LX_ERROR_DEVICE_LOST, "lost");
        lx_app_destroy(app);
    }
}

TEST(a_bake_shows_in_the_next_frame_unless_lightmaps_are_off) {
    for (int on = 0; on < 2; on++) {
        lx_app_desc desc = frame_app_desc(fixture, LX_DEVICE_CPU);
        desc.features = on ? LX_FEATURE_LIGHTMAPS : 0;
        lx_app *app = open_app(desc);
        SunlitFloor yard = add_sunlit_floor(app);
        uint64_t bytes[4];
        for (size_t i = 0; i < COUNT_OF(bytes); i++) {
            bytes[i] = render_frame(app).report.device_bytes;
            assert_done(lx_bake_all(app, &LX_DESC(lx_bake_options, .texels_per_meter = 2, .samples = 4), NULL));
        }
        assert_int_equal(bytes[3], bytes[2]);
        assert_done(lx_despawn(app, yard.sun));
        SET_NO_BOUNCES();
        assert_near(RADIANCE_AT(render_frame(app), 0, 0).x, on ? SUNLIT : 0, 0.01);
        lx_app_destroy(app);
    }
}

TEST(a_device_without_the_required_memory_is_refused) {
    lx_error error;
    assert_null(
        lx_app_create(&LX_DESC(lx_app_desc, .device = LX_DEVICE_CPU, .required_memory_bytes = 1ull << 60), &error));
    assert_int_equal(error.status, LX_ERROR_NO_DEVICE);
    assert_contains(error.message, "required_memory_bytes");
}

TEST(warming_up_leaves_a_frame_nothing_to_do_and_a_damaged_cache_is_replaced_on_gpu) {
    lx_app_desc desc = frame_app_desc(fixture, LX_DEVICE_GPU);
    desc.pipeline_cache_path = write_quoted(fixture, "pipelines", "no driver wrote this");
    desc.features &= ~(uint32_t)LX_FEATURE_UBERSHADERS; // The test of weather waits for those.
    for (int run = 0; run < 2; run++) {
        lx_app *app = open_app(desc);
        add_sunlit_floor(app);
        assert_done(lx_start_renderer(app));
        while (!lx_is_ready(app)) usleep(1000);
        assert_done(lx_warm_up(app));
        OWNED Bytes file = {0};
        assert_ok(cx, file_read(cx, desc.pipeline_cache_path, SIZE_MAX, &file));
        assert_true(file.count >= sizeof(uint64_t) + sizeof(VkPipelineCacheHeaderVersionOne));
        Frame frame = render_frame(app);
        assert_near(mean_red(&frame), SUNLIT, 1e-4);
        assert_int_equal(frame.report.bytes_sent, 0);
        lx_app_destroy(app);
    }
}

typedef struct Signals {
    char heard[8];
    Fixture *starved; // If set, the recovery's first allocation fails.
} Signals;

static void hear(void *user, lx_device_event event, const lx_error *error) {
    Signals *signals = user;
    assert_true(event == LX_DEVICE_EVENT_RECOVERED ? !error : error->status == LX_ERROR_DEVICE_LOST);
    signals->heard[strlen(signals->heard)] = "LRF"[event];
    if (event == LX_DEVICE_EVENT_LOST && signals->starved) signals->starved->allocations_until_failure = 1;
}

static void lose_device(Fixture *fixture, lx_device_kind kind) {
    Signals signals = {0};
    lx_app_desc desc = frame_app_desc(fixture, kind);
    desc.device_event = hear;
    desc.device_event_user = &signals;
    lx_app *app = open_app(desc);
    add_sunlit_floor(app);
    add_mesh(app, "box", lx_create_box(app, NULL), DIFFUSE(app, 1, .metallic = 1, .roughness = 0.2f));
    const float sky[] = {9, 1, 1, 1, 0, 1, 2, 1};
    lx_texture image = lx_create_texture(
        app, &LX_DESC(lx_texture_desc, .format = LX_PIXELS_RGBA32F, .pixels = sky, .width = 2, .height = 1));
    assert_done(lx_set_environment(app, lx_spawn(app, "sky"),
                                   &LX_DESC(lx_environment, .sky_nits = {1, 1, 1}, .sky_texture = image)));
    if (kind == LX_DEVICE_CPU)
        assert_done(lx_bake_all(app, &LX_DESC(lx_bake_options, .texels_per_meter = 3, .samples = 8), NULL));
    Frame before = render_frame(app);
    lx_pick pick = lx_start_pick(app, 1, 1, NULL);
    retire_shared_gpu();
    assert_done(lx_inject_device_loss(app));
    Frame after = render_frame(app);
    assert_string_equal(signals.heard, "LR");
    assert_memory_equal(before.radiance, after.radiance, sizeof after.radiance);
    assert_refused(lx_finish_pick(app, pick, &LX_DESC(lx_hit)), LX_ERROR_DEVICE_LOST, "during the pick");

    signals.starved = fixture;
    assert_done(lx_inject_device_loss(app));
    assert_refused(lx_render(app), LX_ERROR_DEVICE_LOST, "could not be replaced");
    assert_string_equal(signals.heard, "LRLF");
    lx_app_destroy(app);
}

TEST(the_image_after_a_loss_is_the_one_before_on_cpu) { lose_device(fixture, LX_DEVICE_CPU); }
TEST(the_image_after_a_loss_is_the_one_before_on_gpu) { lose_device(fixture, LX_DEVICE_GPU); }

// A host clears the frame's first row, with commands of its own.
FRAME_TEST(a_hosts_vulkan_code_reaches_the_frame) {
    SET_OPTIONS(.clear_color = {1, 0, 0, 1});
    render_frame(app);
    uint8_t output[SIDE][SIDE][4];
    lx_vulkan_frame frame = LX_DESC(lx_vulkan_frame);
    assert_int_equal(lx_get_vulkan_frame(app, &frame), kind == LX_DEVICE_GPU ? LX_OK : LX_ERROR_NO_DEVICE);
    if (kind != LX_DEVICE_GPU) return;
    assert_true(frame.format == VK_FORMAT_R8G8B8A8_SRGB && frame.size == sizeof output);
#define VK(name) ((PFN_vk##name)((PFN_vkGetInstanceProcAddr)frame.get_instance_proc_addr)(frame.instance, "vk" #name))
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                         .queueFamilyIndex = frame.queue_family};
    assert_false(VK(CreateCommandPool)(frame.device, &pool_info, NULL, &pool));
    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1};
    assert_false(VK(AllocateCommandBuffers)(frame.device, &info, &commands));
    VK(BeginCommandBuffer)(commands, &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO});
    VK(CmdFillBuffer)(commands, frame.buffer, frame.offset, sizeof output[0], 0);
    VK(EndCommandBuffer)(commands);
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    assert_false(VK(QueueSubmit)(frame.queue, 1, &submit, NULL));
    assert_done(lx_read_output(app, output, sizeof output));
    VK(DestroyCommandPool)(frame.device, pool, NULL);
    assert_bytes(output[0][SIDE - 1], 0, 0, 0, 0);
    assert_bytes(output[1][0], 255, 0, 0, 255);
}

FRAME_TEST(a_models_materials_can_be_overridden_and_its_nodes_carry_things) {
    add_top_camera(app);
    const char *path =
        write_squares(fixture, "model.gltf", "0", "'nodes': [{'name': 'deck', 'mesh': 0, 'translation': [1, 0, 0]}]");
    lx_entity model = lx_spawn(app, "model"), flag = add_plane(app, 0.5f, (lx_vec3){0, 1, 0}, UNLIT(app, 0, 1, 0));
    assert_done(lx_set_model(app, model, &LX_DESC(lx_model, .asset = lx_load_model(app, path))));
    lx_material red = UNLIT(app, 1, 0, 0), read;
    assert_done(lx_set_material_override(app, model, "grey", red) | lx_attach_to_node(app, model, "deck", flag));
    Frame frame = render_frame(app);
    assert_true(RADIANCE_AT(frame, 0.3, 0).x == 1 && RADIANCE_AT(frame, 1, 0).y == 1);
    assert_done(lx_get_material_override(app, model, "grey", &read));
    assert_same_id(read, red);
    assert_done(lx_set_material_override(app, model, "grey", (lx_material){0}));
    assert_near(RADIANCE_AT(render_frame(app), 0.3, 0).x, 0, 0);
    assert_refused(lx_set_material_override(app, model, "gold", red), LX_ERROR_NOT_FOUND, "no material named \"gold\"");
    assert_refused(lx_attach_to_node(app, model, "mast", flag), LX_ERROR_NOT_FOUND, "no node named \"mast\"");

    lx_hit hit = LX_DESC(lx_hit);
    assert_done(lx_raycast(app, (lx_ray){{0.3f, 1, 0}, {0, -1, 0}, 5}, NULL, &hit));
    assert_same_id(hit.entity, lx_find_node(app, model, "deck"));
    assert_same_id(hit.model, model);
}

RUN_TESTS(DEVICE_CASES(the_clear_colours_rank_and_a_missing_camera_is_logged_once),
          DEVICE_CASES(further_cameras_are_drawn_into_their_viewports), DEVICE_CASES(the_output_follows_the_options),
          CASE(a_long_frame_reports_progress_and_can_be_cancelled), CASE(features_are_settled_at_the_start),
          CASE(a_bake_shows_in_the_next_frame_unless_lightmaps_are_off),
          CASE(a_device_without_the_required_memory_is_refused),
          CASE(warming_up_leaves_a_frame_nothing_to_do_and_a_damaged_cache_is_replaced_on_gpu),
          DEVICE_CASES(the_image_after_a_loss_is_the_one_before), DEVICE_CASES(a_hosts_vulkan_code_reaches_the_frame),
          DEVICE_CASES(a_models_materials_can_be_overridden_and_its_nodes_carry_things))
