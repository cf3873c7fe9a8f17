// Automatic exposure.
#pragma once

#include "render/renderer.h"

// The multiplier that makes a frame's radiance look right. 1 for a black frame.
bool meter_exposure(Context *cx, Device *device, const Frame *frame, float *exposure);
