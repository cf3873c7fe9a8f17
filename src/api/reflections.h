#pragma once

#include "api/app.h"

bool check_reflection_box(Context *cx, lx_vec3 box);
bool check_reflection_size(Context *cx, uint32_t size);

// As lx_get_reflections(), for any lighting, which may be null.
bool get_reflections(Context *cx, const BakedLighting *lighting, const char *group, lx_reflections *result);
