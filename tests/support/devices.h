// Tests that run on both devices. The GPU runs under the validation layers, on software Vulkan where there is no other;
// with no Vulkan at all its tests fail. LUXEL_TEST_NO_VALIDATION=1 leaves the layers out, for a machine without them.
#pragma once

#include "support/test.h"

#include "device/device.h"

// Fails the test if there is no such device.
Device *test_device_open(Fixture *fixture, lx_device_kind kind);

// Fails the test if any of the device's work failed, or broke a rule of Vulkan's.
void test_device_close(Fixture *fixture, Device *device);

// Outside tests/device, a program's GPUs are one VkDevice, lent in turn. After this call the next is really new.
void retire_shared_gpu(void);

// The fixture's app_desc, on that device.
lx_app_desc test_app_desc(const Fixture *fixture, lx_device_kind kind);

// Defines a test with `fixture`, `cx` and `device` in scope. List it with DEVICE_CASES(name).
#define DEVICE_TEST(name)                                                 \
    static void name##_on(Fixture *fixture, Context *cx, Device *device); \
    static void name##_on_kind(Fixture *fixture, lx_device_kind kind) {   \
        Device *device = test_device_open(fixture, kind);                 \
        name##_on(fixture, &fixture->cx, device);                         \
        test_device_close(fixture, device);                               \
    }                                                                     \
    TEST(name##_on_cpu) { name##_on_kind(fixture, LX_DEVICE_CPU); }       \
    TEST(name##_on_gpu) { name##_on_kind(fixture, LX_DEVICE_GPU); }       \
    static void name##_on(__attribute__((unused)) Fixture *fixture, __attribute__((unused)) Context *cx, Device *device)
#define DEVICE_CASES(name) CASE(name##_on_cpu), CASE(name##_on_gpu)
