// A device that is being opened on another thread. A GPU's driver takes tenths of a second to start.
#pragma once

#include "base/side_job.h"
#include "device/device.h"

// With only `device` set, it stands for one that is open already.
typedef struct DeviceOpening {
    Device *device; // Which `job` sets.
    SideJob job;
    OsMutex lock;
} DeviceOpening;

// Null, with the job's error, if it could not be opened. Any thread may call it, and more than once.
static inline Device *device_await(Context *cx, DeviceOpening *opening) {
    os_mutex_lock(&opening->lock);
    bool opened = side_job_finish(cx, &opening->job);
    os_mutex_unlock(&opening->lock);
    return opened ? opening->device : NULL;
}
