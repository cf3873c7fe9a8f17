// How work is cut into dispatches, on a simulated GPU whose clock is the sum of what its invocations cost.
#include "support/devices.h"

#include "device/backend.h"
#include "shaders/geometry/cast_rays.h"

#define AIM 0.05

typedef struct Simulation {
    Device device;
    double (*cost)(uint32_t index, uint32_t count); // Seconds a sample.
    uint32_t first_sample, end_sample;
    uint32_t count;
    uint32_t *samples_done; // For each index.
    uint32_t dispatches;
    uint64_t most_rays;
    double seconds;
} Simulation;

static bool simulate(Context *cx, Device *device, const Dispatch *dispatch) {
    (void)cx;
    Simulation *gpu = (Simulation *)device;
    double seconds = 1e-5;
    for (const Grid *grid = dispatch->grids; grid < dispatch->grids + dispatch->count; grid++) {
        if (grid->rows > 1) assert_true(grid->columns % WORKGROUP_SIZE == 0 && grid->columns <= grid->stride);
        for (uint32_t i = 0; i < grid->rows * grid->columns; i++) {
            uint32_t index = grid->first + i / grid->columns * grid->stride + i % grid->columns;
            if (index >= gpu->count || gpu->samples_done[index] != gpu->first_sample)
                fail_msg("index %u is out of turn", index);
            gpu->samples_done[index] = gpu->end_sample;
            seconds += gpu->cost(index, gpu->count) * (gpu->end_sample - gpu->first_sample);
        }
    }
    gpu->dispatches++;
    gpu->seconds += seconds;
    dispatch_timed(device, &dispatch->load, seconds);
    return true;
}

static Simulation simulated_gpu(void) {
    static const Backend backend = {.run = simulate};
    DeviceInfo info = {.kind = LX_DEVICE_GPU, .width = 1 << 12, .rays_per_invocation = 4096, .dispatch_seconds = AIM};
    return (Simulation){.device = {.backend = &backend, .info = info}};
}

// Returns the longest dispatch. With no samples, the work goes through device_run(), as a frame's does.
static double run_work(Context *cx, Simulation *gpu, uint32_t count, uint32_t samples,
                       double (*cost)(uint32_t, uint32_t)) {
    enum { RAYS = 8 };
    OWNED uint32_t *done = gpu->samples_done = NEW(cx, uint32_t, count);
    assert_ok(cx, done);
    gpu->cost = cost;
    gpu->count = count;
    gpu->seconds = gpu->dispatches = gpu->first_sample = 0;
    gpu->end_sample = 1;
    CastRaysArgs args = {0};
    if (!samples) assert_ok(cx, RUN_KERNEL(cx, &gpu->device, cast_rays, &args, count));
    Dispatcher dispatcher = dispatcher_for(WORK(&gpu->device, cast_rays, &args, count, RAYS),
                                           &(Samples){samples, &gpu->first_sample, &gpu->end_sample}, gpu->most_rays);
    while (dispatcher_plan(&dispatcher)) {
        assert_true(!gpu->most_rays || dispatcher.rays <= maxu((uint32_t)gpu->most_rays, RAYS));
        assert_ok(cx, dispatcher_run(cx, &dispatcher));
    }
    for (uint32_t i = 0; i < count; i++)
        if (done[i] != maxu(samples, 1)) fail_msg("index %u of %u has %u samples", i, count, done[i]);
    return device_take_longest_dispatch(&gpu->device);
}

#define COST(name, seconds)                              \
    static double name(uint32_t index, uint32_t count) { \
        (void)index, (void)count;                        \
        return seconds;                                  \
    }
COST(idle, 0)
COST(cheap, 5e-8)
COST(dear, 1e-6)
COST(very_slow, 1e-3)
COST(idle_then_dear, index < count / 4 * 3 ? 0 : 1e-6)

TEST(each_sample_of_each_index_runs_once_and_in_order) {
    const uint32_t counts[] = {0, 1, 63, 1024, 1025, 5000, 70001}, samples[] = {0, 1, 7, 130};
    const uint64_t limits[] = {0, 1, 3000, 100000};
    for (size_t i = 0; i < COUNT_OF(counts) * COUNT_OF(samples) * COUNT_OF(limits); i++) {
        Simulation gpu = simulated_gpu();
        gpu.most_rays = limits[i % 4];
        uint32_t count = counts[i / 16];
        if (gpu.most_rays != 1 || count <= 1024)
            run_work(cx, &gpu, count, samples[i / 4 % 4], i % 3 ? dear : very_slow);
    }
}

TEST(dispatches_start_short_and_grow_to_their_aim) {
    Simulation gpu = simulated_gpu();
    assert_true(run_work(cx, &gpu, 50000, 128, dear) < 1.05 * AIM);
    assert_true(gpu.seconds / gpu.dispatches > 0.8 * AIM);
    gpu = simulated_gpu();
    assert_true(run_work(cx, &gpu, 2000000, 0, dear) < 1.05 * AIM);
    assert_true(gpu.seconds / gpu.dispatches > 0.8 * AIM);
}

TEST(work_that_costs_far_more_than_the_last_does_not_overshoot_badly) {
    Simulation gpu = simulated_gpu();
    run_work(cx, &gpu, 50000, 128, cheap);
    assert_true(run_work(cx, &gpu, 50000, 128, dear) < 3 * AIM);
    run_work(cx, &gpu, 50000, 128, idle);
    assert_true(run_work(cx, &gpu, 50000, 128, dear) < 3 * AIM);
}

TEST(a_dear_stretch_after_an_idle_one_does_not_overshoot) {
    Simulation gpu = simulated_gpu();
    assert_true(run_work(cx, &gpu, 50000, 128, idle_then_dear) < 1.5 * AIM);
    gpu = simulated_gpu();
    assert_true(run_work(cx, &gpu, 2000000, 0, idle_then_dear) < 1.5 * AIM);
}

TEST(short_work_that_has_been_timed_is_one_dispatch) {
    Simulation gpu = simulated_gpu();
    run_work(cx, &gpu, 100000, 0, cheap);
    run_work(cx, &gpu, 10, 0, dear);
    run_work(cx, &gpu, 100000, 0, cheap);
    assert_int_equal(gpu.dispatches, 1);
}

TEST(dispatches_that_are_long_whatever_their_size_still_fill_the_device) {
    Simulation gpu = simulated_gpu();
    run_work(cx, &gpu, 1 << 14, 1, very_slow);
    assert_true(gpu.dispatches <= (1 << 14) / (gpu.device.info.width / 16));
}

RUN_TESTS(CASE(each_sample_of_each_index_runs_once_and_in_order), CASE(dispatches_start_short_and_grow_to_their_aim),
          CASE(work_that_costs_far_more_than_the_last_does_not_overshoot_badly),
          CASE(a_dear_stretch_after_an_idle_one_does_not_overshoot),
          CASE(short_work_that_has_been_timed_is_one_dispatch),
          CASE(dispatches_that_are_long_whatever_their_size_still_fill_the_device))
