#include "accel/embree.h"

#include "base/pool.h"

#include <stdio.h>

bool embree_check(Context *cx, RTCDevice device) {
    enum RTCError error = rtcGetDeviceError(device);
    switch (error) {
    case RTC_ERROR_NONE: return true;
    case RTC_ERROR_OUT_OF_MEMORY: return fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory for a ray-tracing structure");
    case RTC_ERROR_UNSUPPORTED_CPU: return fail(cx, LX_ERROR_NO_DEVICE, "Embree does not support this processor");
    default: return fail(cx, LX_ERROR_DEVICE_LOST, "Embree failed with error %d", (int)error);
    }
}

Builder *builder_create(Context *cx) {
    char config[64];
    snprintf(config, sizeof config, "threads=%u,set_affinity=0", pool_threads(cx->pool));
    RTCDevice device = rtcNewDevice(config);
    if (!device && embree_check(cx, NULL)) error_set(cx, LX_ERROR_NO_DEVICE, "Embree could not start");
    return (Builder *)device;
}

void builder_destroy(Builder *builder) {
    if (builder) rtcReleaseDevice(embree_device(builder));
}
