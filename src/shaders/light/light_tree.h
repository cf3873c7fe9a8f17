// The light tree (light BVH): chooses one light of many, in proportion to a bound on what it gives to a point.
//
// Conty Estevez and Kulla, "Importance Sampling of Many Lights with Adaptive Tree Splitting", 2018.
#ifndef SHADERS_LIGHT_LIGHT_TREE_H
#define SHADERS_LIGHT_LIGHT_TREE_H

#include "shaders/layout/scene.h"
#include "shaders/sampling/sampler.h"

// The cosine of max(a - b, 0), from the cosines of a and b.
FN float cos_of_difference(float a, float b) { return a >= b ? 1.0f : a * b + sine_from(a) * sine_from(b); }

FN float node_importance(LightNode node, vec3 position, vec3 normal) {
    vec3 to_node = unpack3(node.centre) - position;
    float squared = dot(to_node, to_node), radius_squared = maxf(square(node.radius), 1e-12f);
    if (squared <= radius_squared) return node.power / radius_squared;
    float distance = sqrtf(squared);
    if (distance - node.radius >= node.range) return 0.0f;

    vec3 direction = to_node * (1.0f / distance);
    float cos_subtended = sqrtf(1.0f - radius_squared / squared);
    float cos_emitted =
        cos_of_difference(cos_of_difference(-dot(direction, unpack3(node.axis)), node.spread), cos_subtended);
    float cos_received = cos_of_difference(dot(direction, normal), cos_subtended);
    return node.power * maxf(cos_emitted, 0.0f) * maxf(cos_received, 0.0f) / squared;
}

// The probability of going to a node's first child. Negative when neither child can give any light.
FN float first_child_pmf(LightNodes tree, uint node, vec3 position, vec3 normal) {
    float first = node_importance(AT(tree, node + 1u), position, normal);
    float both = first + node_importance(AT(tree, AT(tree, node).second_child), position, normal);
    return both > 0.0f ? first / both : -1.0f;
}

STRUCT(LightChoice) {
    uint light; // NONE when no light reaches the point.
    float pmf;
    float u_remapped; // What is left of the random number: uniform again, for sampling the light.
};

FN LightChoice light_tree_sample(LightNodes tree, vec3 position, vec3 normal, float u) {
    LightChoice choice = {NONE, 1.0f, u};
    uint node = 0u;
    while (AT(tree, node).second_child != NONE) {
        float split = first_child_pmf(tree, node, position, normal);
        if (split < 0.0f) return choice;
        bool first = choice.u_remapped < split;
        float pmf = first ? split : 1.0f - split;
        choice.u_remapped = minf((first ? choice.u_remapped : choice.u_remapped - split) / pmf, ONE_MINUS_EPSILON);
        choice.pmf *= pmf;
        node = first ? node + 1u : AT(tree, node).second_child;
    }
    choice.light = AT(tree, node).light;
    return choice;
}

// The probability that light_tree_sample() ends at the node `leaf`.
FN float light_tree_pmf(LightNodes tree, uint leaf, vec3 position, vec3 normal) {
    float pmf = 1.0f;
    for (uint node = 0u; node != leaf;) {
        float split = first_child_pmf(tree, node, position, normal);
        if (split < 0.0f) return 0.0f;
        bool first = leaf < AT(tree, node).second_child;
        pmf *= first ? split : 1.0f - split;
        node = first ? node + 1u : AT(tree, node).second_child;
    }
    return pmf;
}

#endif
