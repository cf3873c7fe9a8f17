// What shading asks of the weather.
#pragma once

#include "render/frame.h"

bool weather_map_shelter(Context *cx, Frame *frame, const View *view);       // Before a view is shaded.
bool weather_find_shelter(Context *cx, Frame *frame, const FrameArgs *args); // Before its materials are evaluated.
