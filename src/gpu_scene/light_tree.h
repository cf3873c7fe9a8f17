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

// Reorders `lights`, and returns how many nodes it has filled, from the index `root` on.
size_t light_tree_build_at(LightBound *lights, size_t light_count, LightNode *nodes, uint32_t root);

static inline size_t light_tree_build(LightBound *lights, size_t light_count, LightNode *nodes) {
    return light_tree_build_at(lights, light_count, nodes, 0);
}

LightBound light_bound_over(const LightBound *lights, size_t count); // Of one or more.

// Neither sets the lane's child. With no lights, the first leaves it unused.
void light_node_set_bound(LightNode *node, uint32_t lane, const LightBound *lights, size_t count);
void light_node_set_power(LightNode *node, uint32_t lane, float power);
