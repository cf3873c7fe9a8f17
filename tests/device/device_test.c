// Buffers, the order of work, limits and failures, on both devices.
#include "support/devices.h"

#include "base/map.h"
#include "shaders/geometry/cast_rays.h"

#include <stdlib.h>

#define BUFFER SCOPED(buffer_free) Buffer
#define TRACER SCOPED(accel_free) Accel

static const Float3 corners[] = {{-1, -1, 0}, {1, -1, 0}, {0, 1, 0}};
static const uint32_t one_triangle[] = {0, 1, 2};

static AccelInstance triangle_instance(void) {
    return (AccelInstance){GEOMETRY_TRIANGLES, corners, one_triangle, 3, 1, AFFINE_IDENTITY, .mask = 1};
}

static RayRecord ray_from(float height) { return (RayRecord){{0, 0, height}, 0, {0, 0, -1}, FAR_AWAY}; }

static uint8_t *noise(Context *cx, size_t size, uint64_t seed) {
    uint8_t *bytes = NEW(cx, uint8_t, size);
    assert_ok(cx, bytes);
    for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)(hash_u64(seed << 32 | i / 8) >> i % 8 * 8);
    return bytes;
}

static void check_contents(Context *cx, const Buffer *buffer, const void *expected) {
    OWNED uint8_t *found = NEW(cx, uint8_t, buffer->size);
    assert_ok(cx, found && buffer_read(cx, buffer, 0, found, buffer->size));
    assert_true(memcmp(found, expected, buffer->size) == 0);
}

// The largest passes through all of the GPU's staging memory, and has a block of its own.
DEVICE_TEST(buffers_of_any_size_keep_their_bytes) {
    const size_t sizes[] = {0, 1, 3, 64, 1001, (2u << 20) + 1, (33u << 20) + 5};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t size = sizes[i];
        OWNED uint8_t *bytes = noise(cx, size, i);
        BUFFER buffer = {0};
        assert_ok(cx, buffer_upload(cx, device, bytes, size, &buffer));
        assert_true(buffer.address && (uintptr_t)buffer.address % 16 == 0);
        check_contents(cx, &buffer, bytes);

        memset(bytes + size / 3, 7, size / 2);
        assert_ok(cx, buffer_write(cx, &buffer, size / 3, bytes + size / 3, size / 2));
        check_contents(cx, &buffer, bytes);

        memset(bytes, 0, size);
        assert_ok(cx, buffer_clear(cx, &buffer));
        check_contents(cx, &buffer, bytes);
    }
}

DEVICE_TEST(buffers_that_come_and_go_start_as_zeros_and_never_overlap) {
    enum { SLOTS = 24, LARGEST = 5000 };
    Buffer buffers[SLOTS] = {0};
    uint8_t expected[SLOTS][LARGEST];
    for (uint32_t turn = 0; turn < 400; turn++) {
        uint64_t random = hash_u64(turn);
        size_t slot = random % SLOTS, size = (random >> 8) % LARGEST;
        if (buffers[slot].device && turn % 4 == 0) check_contents(cx, &buffers[slot], expected[slot]);
        buffer_free(&buffers[slot]);
        memset(expected[slot], random >> 40 & 1 ? (int)(turn % 255 + 1) : 0, size);
        assert_ok(cx, random >> 40 & 1 ? buffer_upload(cx, device, expected[slot], size, &buffers[slot])
                                       : buffer_create(cx, device, size, &buffers[slot]));
    }
    for (size_t slot = 0; slot < SLOTS; slot++) {
        check_contents(cx, &buffers[slot], expected[slot]);
        buffer_free(&buffers[slot]);
    }
}

DEVICE_TEST(a_borrowed_buffer_is_aligned_wherever_its_data_lies) {
    OWNED uint8_t *bytes = noise(cx, 100, 1);
    for (size_t offset = 0; offset <= 4; offset += 4) {
        BUFFER buffer = {0};
        assert_ok(cx, buffer_borrow(cx, device, bytes + offset, 90, &buffer));
        assert_int_equal((uintptr_t)buffer.address % 16, 0);
        check_contents(cx, &buffer, bytes + offset);
    }
}

DEVICE_TEST(bad_requests_fail_and_leave_the_device_working) {
    uint8_t bytes[16] = {1, 2, 3};
    BUFFER buffer = {0};
    BUFFER huge = {0};
    assert_ok(cx, buffer_upload(cx, device, bytes, sizeof bytes, &buffer));
    assert_false(buffer_write(cx, &buffer, 1, bytes, sizeof bytes));
    assert_false(buffer_read(cx, &buffer, SIZE_MAX, bytes, 2));
    assert_contains(cx->error.message, "pass the end of a buffer of 16");
    assert_false(device_run(cx, device, KERNEL_cast_rays, bytes, sizeof bytes, 1));
    assert_contains(cx->error.message, "kernel cast_rays takes");
    assert_false(buffer_create(cx, device, SIZE_MAX - 8, &huge));
    assert_int_equal(cx->error.status, LX_ERROR_OUT_OF_MEMORY);
    assert_null(huge.device);
    check_contents(cx, &buffer, bytes);
}

// Nothing waits until the end. There are more rounds than the GPU has batches, and each reuses the last one's memory.
DEVICE_TEST(work_takes_effect_in_order_even_on_what_has_been_freed) {
    enum { ROUNDS = 40 };
    BUFFER rays = {0};
    BUFFER hits = {0};
    assert_ok(cx, buffer_create(cx, device, sizeof(RayRecord), &rays));
    assert_ok(cx, buffer_create(cx, device, ROUNDS * sizeof(HitRecord), &hits));
    for (uint32_t round = 0; round < ROUNDS; round++) {
        AccelInstance instance = triangle_instance();
        instance.world_from_local.m[2][3] = -100.0 * round;
        RayRecord ray = ray_from((float)round + 1);
        TRACER accel = {0};
        assert_ok(cx, accel_build(cx, device, &instance, 1, &accel) && buffer_write(cx, &rays, 0, &ray, sizeof ray));
        CastRaysArgs args = {accel.address, rays.address, (HitRecord *)hits.address + round, 1, 0};
        assert_ok(cx, RUN_KERNEL(cx, device, cast_rays, &args, 1));
    }
    HitRecord found[ROUNDS];
    assert_ok(cx, buffer_read(cx, &hits, 0, found, sizeof found));
    for (uint32_t round = 0; round < ROUNDS; round++) assert_near(found[round].distance, 101.0 * round + 1, 1e-2);
}

// The largest count takes two dispatches on the GPU. A ray of zeros misses, which changes a hit of zeros.
DEVICE_TEST(a_kernel_runs_for_each_index_below_its_count_and_no_other) {
    const uint32_t counts[] = {0, 1, 63, 65, 1000, 65535 * 64 + 3};
    TRACER accel = {0};
    assert_ok(cx, accel_build(cx, device, NULL, 0, &accel) && device_prepare(cx, device, KERNEL_cast_rays));
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        size_t room = counts[i] + 70;
        BUFFER rays = {0};
        BUFFER hits = {0};
        OWNED HitRecord *found = NEW(cx, HitRecord, room);
        assert_ok(cx, found && buffer_create(cx, device, room * sizeof(RayRecord), &rays) &&
                          buffer_create(cx, device, room * sizeof(HitRecord), &hits));
        CastRaysArgs args = {accel.address, rays.address, hits.address, 1, 0};
        assert_ok(cx, RUN_KERNEL(cx, device, cast_rays, &args, counts[i]));
        assert_ok(cx, buffer_read(cx, &hits, 0, found, hits.size));
        for (size_t j = 0; j < room; j++)
            if (found[j].instance != (j < counts[i] ? NONE : 0)) fail_msg("index %zu of %u is wrong", j, counts[i]);
    }
}

static bool cast_one(Context *cx, Device *device, const AccelInstance *instances, uint32_t count, RayRecord ray,
                     HitRecord *hit) {
    TRACER accel = {0};
    BUFFER rays = {0};
    BUFFER hits = {0};
    if (!accel_build(cx, device, instances, count, &accel) || !buffer_upload(cx, device, &ray, sizeof ray, &rays) ||
        !buffer_create(cx, device, sizeof *hit, &hits))
        return false;
    CastRaysArgs args = {accel.address, rays.address, hits.address, 1, 0};
    return RUN_KERNEL(cx, device, cast_rays, &args, 1) && buffer_read(cx, &hits, 0, hit, sizeof *hit);
}

// The ray passes through the boxes of a tall pile of triangles, and beside all of them but the lowest.
DEVICE_TEST(a_very_long_loop_is_run_to_its_end_or_reported) {
    enum { PILE = 70000 };
    OWNED Float3 *positions = NEW(cx, Float3, 3 * PILE);
    OWNED uint32_t *indices = NEW(cx, uint32_t, 3 * PILE);
    assert_ok(cx, positions && indices);
    for (uint32_t i = 0; i < 3 * PILE; i++) {
        uint32_t level = i / 3;
        positions[i] = (Float3){corners[i % 3].x + (level ? 0.8f : 0), corners[i % 3].y, (float)level};
        indices[i] = i;
    }
    AccelInstance pile = {GEOMETRY_TRIANGLES, positions, indices, 3 * PILE, PILE, AFFINE_IDENTITY, .mask = 1};
    HitRecord hit;
    if (cast_one(cx, device, &pile, 1, ray_from(PILE), &hit)) {
        assert_true(hit.instance == 0 && hit.element == 0);
    } else {
        assert_contains(device_info(device)->name, "llvmpipe");
        assert_int_equal(cx->error.status, LX_ERROR_LIMIT);
        assert_contains(cx->error.message, "cut the loops of kernel cast_rays short");
    }
    assert_ok(cx, cast_one(cx, device, &pile, 1, ray_from(3), &hit));
    assert_int_equal(hit.element, 0);
}

static lx_status open_and_cast(Fixture *fixture, void *user) {
    Context *cx = &fixture->cx;
    AccelInstance instances[8];
    for (uint32_t i = 0; i < COUNT_OF(instances); i++) {
        instances[i] = triangle_instance();
        instances[i].world_from_local.m[2][3] = i;
        instances[i].movable = i & 1;
    }
    Device *device = device_create(cx, *(const lx_device_kind *)user, false);
    HitRecord hit;
    bool ok = device && cast_one(cx, device, instances, COUNT_OF(instances), ray_from(3.5f), &hit);
    device_destroy(device);
    if (ok) assert_int_equal(hit.instance, 3);
    return ok ? LX_OK : cx->error.status;
}

TEST(any_allocation_may_fail) {
    fail_each_allocation(fixture, open_and_cast, &(lx_device_kind){LX_DEVICE_CPU});
    fail_each_allocation(fixture, open_and_cast, &(lx_device_kind){LX_DEVICE_GPU});
}

TEST(auto_never_takes_software_vulkan) {
    Device *device = test_device_open(fixture, LX_DEVICE_AUTO);
    assert_null(strstr(device_info(device)->name, "llvmpipe"));
    test_device_close(fixture, device);
}

// tests/ray_queries/run looks for this test's name, to know that it is testing them.
TEST(ray_queries_are_named_and_can_be_turned_off) {
    for (int off = 0; off < 2; off++) {
        if (off) setenv("LUXEL_RAY_QUERIES", "0", 1);
        Device *device = test_device_open(fixture, LX_DEVICE_GPU);
        if (off) unsetenv("LUXEL_RAY_QUERIES");
        DeviceInfo info = *device_info(device);
        AccelInstance instance = triangle_instance();
        HitRecord hit;
        assert_ok(cx, cast_one(cx, device, &instance, 1, ray_from(1), &hit));
        test_device_close(fixture, device);
        assert_int_equal(hit.instance, 0);
        assert_int_equal(strstr(info.name, " with ray queries") != NULL, info.ray_queries);
        if (!off && !info.ray_queries) fail_msg("this driver has no ray queries; use tests/ray_queries/run");
        assert_int_equal(info.ray_queries, !off);
    }
}

// The last test, since it changes the environment. The loader has had two names for its list of drivers.
TEST(with_no_driver_the_gpu_is_refused_and_auto_is_the_cpu) {
    setenv("VK_DRIVER_FILES", fixture_path(fixture, "none.json"), 1);
    setenv("VK_ICD_FILENAMES", fixture_path(fixture, "none.json"), 1);
    assert_null(device_create(cx, LX_DEVICE_GPU, false));
    assert_int_equal(cx->error.status, LX_ERROR_NO_DEVICE);
    assert_contains(cx->error.message, "no GPU");
    Device *device = test_device_open(fixture, LX_DEVICE_AUTO);
    assert_int_equal(device_info(device)->kind, LX_DEVICE_CPU);
    test_device_close(fixture, device);
}

RUN_TESTS(DEVICE_CASES(buffers_of_any_size_keep_their_bytes),
          DEVICE_CASES(buffers_that_come_and_go_start_as_zeros_and_never_overlap),
          DEVICE_CASES(a_borrowed_buffer_is_aligned_wherever_its_data_lies),
          DEVICE_CASES(bad_requests_fail_and_leave_the_device_working),
          DEVICE_CASES(work_takes_effect_in_order_even_on_what_has_been_freed),
          DEVICE_CASES(a_kernel_runs_for_each_index_below_its_count_and_no_other),
          DEVICE_CASES(a_very_long_loop_is_run_to_its_end_or_reported), CASE(any_allocation_may_fail),
          CASE(auto_never_takes_software_vulkan), CASE(ray_queries_are_named_and_can_be_turned_off),
          CASE(with_no_driver_the_gpu_is_refused_and_auto_is_the_cpu))
