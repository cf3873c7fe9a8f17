// Builds the trees that shaders/light/light_tree.h walks.
#pragma once

#include "base/transform.h"
#include "shaders/layout/scene.h"

// A light, or a group of them.
typedef struct LightBound {
    Bounds box;
    vec3 axis;
    float spread_radians; // It shines up to a right angle beyond this, about `axis`.
    float power;          // Its greatest intensity.
    float range;
    uint32_t light;
} LightBound;

static inline size_t light_tree_size(size_t light_count) { return light_count ? 2 * light_count - 1 : 0; }

// Reorders `lights`, and fills light_tree_size() nodes.
void light_tree_build(LightBound *lights, size_t light_count, LightNode *nodes);
