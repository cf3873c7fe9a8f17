// Embree, in version 3 or 4, for src/accel alone.
#pragma once

#include "accel/builder.h"
#include "base/transform.h"

#if LUXEL_EMBREE_VERSION >= 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

static inline RTCDevice embree_device(Builder *builder) { return (RTCDevice)builder; }

static inline Bounds from_embree(const struct RTCBounds *box) {
    return (Bounds){vec3(box->lower_x, box->lower_y, box->lower_z), vec3(box->upper_x, box->upper_y, box->upper_z)};
}

// Fails if a call of this thread has failed since the last check. `device` is null while there is none.
bool embree_check(Context *cx, RTCDevice device);
