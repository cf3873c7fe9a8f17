// Embree, in version 3 or 4, for src/accel alone.
#pragma once

#include "accel/builder.h"

#if LUXEL_EMBREE_VERSION >= 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

static inline RTCDevice embree_device(Builder *builder) { return (RTCDevice)builder; }

// Fails if a call of this thread has failed since the last check. `device` is null while there is none.
bool embree_check(Context *cx, RTCDevice device);
