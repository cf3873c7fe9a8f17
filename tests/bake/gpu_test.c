// Bakes on the GPU: against the CPU, cut up in other ways, and with the device lost beneath them.
#include "support/bake.h"

#include "device/vulkan/stream.h"

#include <unistd.h>

#define OPTIONS(...) BAKE_OPTIONS(.texels_per_meter = 8, .samples = 4, .bounces = 2, .probes = true, __VA_ARGS__)

// The linker sends stream_open() here, so that Vulkan's own waits can be made to fail.
static PFN_vkWaitForFences real_wait_for_fences;
static PFN_vkQueueWaitIdle real_wait_for_queue;
static atomic_long waits_until_loss; // Negative for never. Once lost, a device stays so.

static VkResult unless_lost(VkResult result) {
    if (waits_until_loss > 0) waits_until_loss--;
    return waits_until_loss == 0 ? VK_ERROR_DEVICE_LOST : result;
}

static VkResult wait_for_fences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                                uint64_t timeout) {
    return unless_lost(real_wait_for_fences(device, count, fences, all, timeout));
}

static VkResult wait_for_queue(VkQueue queue) { return unless_lost(real_wait_for_queue(queue)); }

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
bool __real_stream_open(Context *cx, Stream *stream, Driver *vk);
bool __wrap_stream_open(Context *cx, Stream *stream, Driver *vk);
bool __wrap_stream_open(Context *cx, Stream *stream, Driver *vk) {
    real_wait_for_fences = vk->table.vkWaitForFences;
    real_wait_for_queue = vk->table.vkQueueWaitIdle;
    vk->table.vkWaitForFences = wait_for_fences;
    vk->table.vkQueueWaitIdle = wait_for_queue;
    return __real_stream_open(cx, stream, vk);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static double mean_probe(lx_app *app) {
    const ProbeVolume *volume = &baked_lighting(app)->probes;
    double sum = 0;
    for (uint32_t i = 0; i < volume->probe_count; i++)
        sum += half_to_float(volume->probes[i].light[0][1]) * volume->scale;
    return sum / volume->probe_count;
}

// Of one level of the last reflection probe.
static double mean_reflection(lx_app *app, uint32_t level) {
    const Reflections *reflections = &baked_lighting(app)->probes.reflections;
    ReflectionLevel square = reflection_level(reflections, reflections->probe_count - 1, level);
    double sum = 0;
    for (size_t y = square.y; y < square.y + square.side; y++)
        for (size_t x = square.x; x < square.x + square.side; x++)
            sum += half_to_float(reflections->images->radiance[4 * (y * reflections->width + x) + 1]);
    return sum * reflections->images->scale / (square.side * square.side);
}

static double mean_over(lx_app *app, float height, vec3 normal) {
    double sum = 0;
    for (int i = 0; i < 20; i++) sum += baked_at(app, vec3(0.12f * (float)i - 1.2f, height, 0.6f), normal)[0];
    return sum / 20;
}

TEST(the_gpu_guides_paths_and_traces_photons_as_the_cpu_does) {
    waits_until_loss = -1;
    lx_app *cpu = open_baker(fixture, LX_DEVICE_CPU, 0), *app = open_baker(fixture, LX_DEVICE_GPU, 0);
    add_hall_of_hard_light(cpu);
    add_hall_of_hard_light(app);
    lx_bake_options options = BAKE_OPTIONS(.texels_per_meter = 10, .samples = 64);
    bake_with(cpu, &options);
    bake_with(app, &options);
    assert_near(mean_over(app, 0, UP), mean_over(cpu, 0, UP), 0.02 * mean_over(cpu, 0, UP));
    assert_near(mean_over(app, 2, DOWN), mean_over(cpu, 2, DOWN), 0.03 * mean_over(cpu, 2, DOWN));
    uint64_t hash = baked_hash(app);
    options.ray_budget = 200000;
    bake_with(app, &options);
    assert_int_equal(baked_hash(app), hash);
    lx_app_destroy(app);
    lx_app_destroy(cpu);
}

TEST(the_gpu_agrees_with_the_cpu_and_with_itself_however_the_work_is_cut) {
    waits_until_loss = -1;
    lx_app *cpu = open_baker(fixture, LX_DEVICE_CPU, 0), *app = open_baker(fixture, LX_DEVICE_GPU, 0);
    add_corner(cpu);
    add_corner(app);
    lx_bake_report on_cpu = bake_with(cpu, &OPTIONS()), on_gpu = bake_with(app, &OPTIONS());
    assert_int_equal(on_gpu.texels, on_cpu.texels);
    assert_near((double)on_gpu.rays, (double)on_cpu.rays, 0.02 * (double)on_cpu.rays);
    assert_near(mean_probe(app), mean_probe(cpu), 0.02 * mean_probe(cpu));
    assert_int_equal(on_gpu.reflection_probes, on_cpu.reflection_probes);
    for (uint32_t level = 0; level < LX_REFLECTION_LEVELS; level++)
        assert_within(mean_reflection(app, level), mean_reflection(cpu, level), 0.02);
    for (int i = 0; i < 40; i++) {
        vec3 at = vec3(0.1f * (float)i - 1.95f, 0, 0.6f), wanted = baked_at(cpu, at, UP);
        assert_near(baked_at(app, at, UP)[0], wanted[0], 0.05 * wanted[0]);
    }

    uint64_t hash = baked_hash(app);
    bake_with(app, &OPTIONS(.ray_budget = 20000, .memory_budget = 1, .scratch_folder = fixture->folder));
    assert_int_equal(baked_hash(app), hash);
    bake_with(app, &OPTIONS(.samples = 0));
    assert_done(lx_start_bake(app, &OPTIONS()));
    for (lx_bake_progress progress = LX_DESC(lx_bake_progress, .running = true); progress.running; usleep(100)) {
        assert_done(lx_step_bake(app, NULL));
        assert_done(lx_get_bake_progress(app, &progress));
    }
    assert_int_equal(baked_hash(app), hash);
    lx_app_destroy(cpu);
    lx_app_destroy(app);
}

static size_t count_of(const char *text, const char *instance) {
    size_t count = 0;
    for (; (text = strstr(text, instance)); text++) count++;
    return count;
}

// Returns whether the bake got through before its `nth` wait.
static bool bake_until_lost(Fixture *fixture, long nth, bool stepped) {
    waits_until_loss = -1;
    fixture->log[0] = 0;
    long blocks = fixture->blocks;
    lx_app_desc desc =
        fixture->app_desc; // No validation: the layers would see waits that succeed, and work that stops.
    desc.device = LX_DEVICE_GPU;
    lx_app *app = open_app(desc);
    add_floor(app, vec3(0, 0, 0), 0.5f, DIFFUSE(app, 0.5f));
    set_sky(app, vec3(1, 1, 1), UP, 0);

    waits_until_loss = nth;
    lx_bake_options options = BAKE_OPTIONS(.samples = 1, .bounces = 1, .texels_per_meter = 4);
    lx_status status = stepped ? lx_start_bake(app, &options) : lx_bake_all(app, &options, NULL);
    if (stepped && status == LX_OK) status = lx_finish_bake(app, NULL);
    bool lost = waits_until_loss == 0;
    if (lost) {
        assert_refused(status, LX_ERROR_DEVICE_LOST, "the device was lost during the bake: ");
        assert_int_equal(count_of(fixture->log, "lost"), 1);
        assert_int_equal(world_info(app).lightmapped, 0);
    } else {
        assert_done(status);
    }
    lx_app_destroy(app);
    assert_int_equal(fixture->blocks, blocks);
    return !lost;
}

TEST(a_device_lost_at_any_wait_gives_one_error_and_one_notice_and_applies_nothing) {
    long nth = 1;
    while (!bake_until_lost(fixture, nth, false)) nth++;
    assert_true(nth > 8);
    assert_false(bake_until_lost(fixture, 3, true));
}

RUN_TESTS(CASE(the_gpu_guides_paths_and_traces_photons_as_the_cpu_does),
          CASE(the_gpu_agrees_with_the_cpu_and_with_itself_however_the_work_is_cut),
          CASE(a_device_lost_at_any_wait_gives_one_error_and_one_notice_and_applies_nothing))
