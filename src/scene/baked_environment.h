// Whether a bake was made under a scene's sky and sun.
#pragma once

#include "asset/lighting.h"
#include "shaders/layout/math.h"

#define SAME_LIGHT 0.01f // Light that differs by less than this share gives the same picture.

static inline bool is_as_baked(vec3 baked, vec3 now) {
    return largest(abs3(now - baked)) <= SAME_LIGHT * largest(baked);
}

// The caller has found their sky images equal. A sky that its options gave it is meant to differ.
bool bake_has_environment(const BakedLighting *bake, const Affine *world_from_bake, const Environment *environment);
