// How much light a world's emissive surfaces give.
#pragma once

#include "world/describe.h"

// The mean illuminance if their flux were spread over all surfaces. 0 for a world that has no area.
bool estimate_emitted_lux(Context *cx, const SceneDesc *desc, float *lux);
