// What shading asks of the weather.
#pragma once

#include "render/frame.h"

// Before the materials of some visibility samples are evaluated.
bool weather_find_shelter(Context *cx, Frame *frame, const View *view, const FrameArgs *args);
