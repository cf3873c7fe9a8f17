// The light tree (light BVH): chooses one light of many, in proportion to a bound on what it gives to a point. The four
// children of a node are weighed at once, one in each lane of a vector.
//
// Conty Estevez and Kulla, "Importance Sampling of Many Lights with Adaptive Tree Splitting", 2018.
#ifndef SHADERS_LIGHT_LIGHT_TREE_H
#define SHADERS_LIGHT_LIGHT_TREE_H

#include "shaders/layout/scene.h"
#include "shaders/sampling/sampler.h"

#define LEAST_IMPORTANCE 1e-37f // Less would be subnormal.

// Both cosines are bounded by moving the light a radius in the best direction, which takes no trigonometry.
FN vec4 child_importances(LightNodes tree, uint node, vec3 position, vec3 normal) {
    vec4 x = unpack4(AT(tree, node).centre_x) - position[0], y = unpack4(AT(tree, node).centre_y) - position[1];
    vec4 z = unpack4(AT(tree, node).centre_z) - position[2], radius = unpack4(AT(tree, node).radius);
    vec4 squared = x * x + y * y + z * z, distance = sqrt4(squared), inverse = 1.0f / max3(distance, radius);

    // How far the point is in front of the lights, along the direction in their cone that faces it best.
    vec4 cosine = unpack4(AT(tree, node).cos_spread);
    vec4 along = min3(cosine * distance, -(x * unpack4(AT(tree, node).axis_x) + y * unpack4(AT(tree, node).axis_y) +
                                           z * unpack4(AT(tree, node).axis_z)));
    vec4 aside = sqrt4(max3(squared - along * along, splat4(0.0f)));
    vec4 ahead = along * cosine + aside * unpack4(AT(tree, node).sin_spread);

    vec4 above = x * normal[0] + y * normal[1] + z * normal[2];
    vec4 in_range = (unpack4(AT(tree, node).reach) - distance) * 1e6f; // A step, in effect.
    vec4 received = saturate4(min3((above + radius) * inverse, in_range));
    return unpack4(AT(tree, node).power) * inverse * inverse * received * saturate4((ahead + radius) * inverse);
}

FN float sum4(vec4 v) { return v[0] + v[1] + v[2] + v[3]; }

STRUCT(LightChoice) {
    uint light; // NONE when no light reaches the point.
    float pmf;
    float u_remapped; // What is left of the random number: uniform again, for sampling the light.
};

// Goes on to one of a node's children, in proportion to `weights`. `light` becomes that child's link.
FN LightChoice choose_child(LightNodes tree, LightChoice choice, vec4 weights) {
    vec4 below = vec4(0.0f, weights[0], weights[0] + weights[1], weights[0] + weights[1] + weights[2]);
    float total = sum4(weights), x = choice.u_remapped * total;
    int slot = to_int(x >= below[1]) + to_int(x >= below[2]) + to_int(x >= below[3]);
    LightChoice next = {total > LEAST_IMPORTANCE ? AT(tree, choice.light).children[slot] : NONE,
                        choice.pmf * (weights[slot] / total),
                        minf((x - below[slot]) / weights[slot], ONE_MINUS_EPSILON)};
    return next;
}

FN LightChoice light_tree_sample(LightNodes tree, vec3 position, vec3 normal, float u) {
    LightChoice choice = {0u, 1.0f, u};
    while (!has(choice.light, LIGHT_LEAF))
        choice = choose_child(tree, choice, child_importances(tree, choice.light, position, normal));
    if (choice.light != NONE) choice.light -= LIGHT_LEAF;
    return choice;
}

// The probability that light_tree_sample() ends at the place `leaf`.
FN float light_tree_pmf(LightNodes tree, uint leaf, vec3 position, vec3 normal) {
    float pmf = 1.0f;
    for (uint place = leaf; place != NONE; place = AT(tree, place >> 2).place) {
        vec4 weights = child_importances(tree, place >> 2, position, normal);
        pmf *= sum4(weights) > LEAST_IMPORTANCE ? weights[to_int(place & 3u)] / sum4(weights) : 0.0f;
    }
    return pmf;
}

FN float light_tree_power(LightNodes tree) { return sum4(unpack4(AT(tree, 0).power)); }

// A light in proportion to its power alone.
FN uint light_tree_sample_power(LightNodes tree, float u) {
    LightChoice choice = {0u, 1.0f, u};
    while (!has(choice.light, LIGHT_LEAF)) choice = choose_child(tree, choice, unpack4(AT(tree, choice.light).power));
    return choice.light == NONE ? 0u : choice.light - LIGHT_LEAF;
}

// The centre and the radius of the sphere round what is at a place.
FN vec4 light_tree_sphere(LightNodes tree, uint place) {
    uint node = place >> 2;
    int slot = to_int(place & 3u);
    return vec4(unpack4(AT(tree, node).centre_x)[slot], unpack4(AT(tree, node).centre_y)[slot],
                unpack4(AT(tree, node).centre_z)[slot], unpack4(AT(tree, node).radius)[slot]);
}

// ---- Finding the lights at a point ----

// A bit for each child whose box is within `gap` of the point, along every axis.
FN uint children_near(LightNodes tree, uint node, vec3 point, float gap) {
    vec4 apart = max3(max3(abs3(unpack4(AT(tree, node).centre_x) - point[0]) - unpack4(AT(tree, node).extent_x),
                           abs3(unpack4(AT(tree, node).centre_y) - point[1]) - unpack4(AT(tree, node).extent_y)),
                      abs3(unpack4(AT(tree, node).centre_z) - point[2]) - unpack4(AT(tree, node).extent_z));
    return to_uint(apart[0] <= gap) | to_uint(apart[1] <= gap) << 1 | to_uint(apart[2] <= gap) << 2 |
           to_uint(apart[3] <= gap) << 3;
}

// A depth-first walk with no stack.
STRUCT(LightWalk) {
    uint node;
    uint left;       // Its children that are still to be visited.
    uint unfinished; // How many of its ancestors have some.
};

FN LightWalk light_walk_from_root(LightNodes tree, vec3 point, float gap) {
    LightWalk walk = {0u, children_near(tree, 0u, point, gap), 0u};
    return walk;
}

// The next light whose box is within `gap` of the point, or NONE.
FN uint next_light_near(LightNodes tree, INOUT(LightWalk) walk, vec3 point, float gap) {
    while ((DEREF(walk).left | DEREF(walk).unfinished) != 0u) {
        bool climbs = DEREF(walk).left == 0u;
        uint wanted = 15u;
        if (climbs) {
            uint place = AT(tree, DEREF(walk).node).place;
            DEREF(walk).node = place >> 2;
            wanted = 14u << (place & 3u);
        } else {
            uint child = AT(tree, DEREF(walk).node).children[lowest_bit(DEREF(walk).left)];
            DEREF(walk).left &= DEREF(walk).left - 1u;
            if (has(child, LIGHT_LEAF)) return child - LIGHT_LEAF;
            DEREF(walk).unfinished += to_uint(DEREF(walk).left != 0u);
            DEREF(walk).node = child;
        }
        DEREF(walk).left = children_near(tree, DEREF(walk).node, point, gap) & wanted;
        if (climbs && DEREF(walk).left != 0u) DEREF(walk).unfinished -= 1u;
    }
    return NONE;
}

#endif
