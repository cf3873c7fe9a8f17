// Choosing one light of many, in proportion to a bound on what it gives to a point.
//
// Conty Estevez and Kulla, "Importance Sampling of Many Lights with Adaptive Tree Splitting", 2018.
#ifndef SHADERS_LIGHT_LIGHT_TREE_H
#define SHADERS_LIGHT_LIGHT_TREE_H

#include "shaders/layout/scene.h"
#include "shaders/sampling/sampler.h"

// The cosine of max(a - b, 0), from the cosines of a and b.
FN float cosine_less(float a, float b) { return a >= b ? 1.0f : a * b + sine_from(a) * sine_from(b); }

FN float importance(LightNode node, vec3 position, vec3 normal) {
    vec3 to_centre = unpack3(node.centre) - position;
    float squared = dot(to_centre, to_centre), radius_squared = maxf(square(node.radius), 1e-12f);
    if (squared <= radius_squared) return node.power / radius_squared;
    float apart = sqrtf(squared);
    if (apart - node.radius >= node.range) return 0.0f;

    vec3 direction = to_centre * (1.0f / apart);
    float subtended = sqrtf(1.0f - radius_squared / squared);
    float leaving = cosine_less(cosine_less(-dot(direction, unpack3(node.axis)), node.spread), subtended);
    float arriving = cosine_less(dot(direction, normal), subtended);
    return node.power * maxf(leaving, 0.0f) * maxf(arriving, 0.0f) / squared;
}

// The chance of going to a node's first child. Negative when neither child can give any light.
FN float first_child_chance(LightNodes tree, uint node, vec3 position, vec3 normal) {
    float first = importance(AT(tree, node + 1u), position, normal);
    float both = first + importance(AT(tree, AT(tree, node).second_child), position, normal);
    return both > 0.0f ? first / both : -1.0f;
}

STRUCT(Choice) {
    uint light; // NONE when no light reaches the point.
    float chance;
    float leftover; // Of the random number, uniform again.
};

FN Choice choose_light(LightNodes tree, vec3 position, vec3 normal, float u) {
    Choice choice = {NONE, 1.0f, u};
    uint node = 0u;
    while (AT(tree, node).second_child != NONE) {
        float split = first_child_chance(tree, node, position, normal);
        if (split < 0.0f) return choice;
        bool first = choice.leftover < split;
        float chance = first ? split : 1.0f - split;
        choice.leftover = minf((first ? choice.leftover : choice.leftover - split) / chance, ONE_MINUS_EPSILON);
        choice.chance *= chance;
        node = first ? node + 1u : AT(tree, node).second_child;
    }
    choice.light = AT(tree, node).light;
    return choice;
}

FN float chance_of_leaf(LightNodes tree, uint leaf, vec3 position, vec3 normal) {
    float chance = 1.0f;
    for (uint node = 0u; node != leaf;) {
        float split = first_child_chance(tree, node, position, normal);
        if (split < 0.0f) return 0.0f;
        bool first = leaf < AT(tree, node).second_child;
        chance *= first ? split : 1.0f - split;
        node = first ? node + 1u : AT(tree, node).second_child;
    }
    return chance;
}

#endif
