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
    bool wanders; // It is somewhere in its box, so it is not to be found by position.
} LightBound;

// The most nodes that a tree needs. Each has four children, or else two or more that are all lights.
static inline size_t light_tree_size(size_t light_count) { return (2 * light_count + 1) / 3; }

// Reorders `lights`, and returns how many nodes it has filled.
size_t light_tree_build(LightBound *lights, size_t light_count, LightNode *nodes);
