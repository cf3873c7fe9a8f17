#include "support/devices.h"

#include <stdlib.h>

// The validation layers of Debian 12 never free their own records of submitted command buffers.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): LeakSanitizer looks for this name
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) { return "leak:libVkLayer_khronos_validation.so"; }
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static bool validation_wanted(void) { return !getenv("LUXEL_TEST_NO_VALIDATION"); }

Device *test_device_open(Fixture *fixture, lx_device_kind kind) {
    Device *device = device_create(&fixture->cx, kind, validation_wanted());
    assert_ok(&fixture->cx, device);
    return device;
}

void test_device_close(Fixture *fixture, Device *device) {
    assert_ok(&fixture->cx, device_wait(&fixture->cx, device));
    device_destroy(device);
}

lx_app_desc test_app_desc(const Fixture *fixture, lx_device_kind kind) {
    lx_app_desc desc = fixture->app_desc;
    desc.device = kind;
    desc.validate_gpu = validation_wanted();
    return desc;
}
