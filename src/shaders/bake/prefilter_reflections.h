// Kernel: a texel of one of a reflection probe's rough levels. It is the mean of the captured radiance under a GGX lobe
// whose view and normal both lie along the texel's direction, weighted by the cosine.
//
// The integral is a sum over a quadtree of the captured texels, which is opened further toward the lobe's peak. So it
// has no noise, and a small bright source keeps its energy and its place.
//
// Karis, "Real Shading in Unreal Engine 4", 2013.
// Barnes and Hut, "A Hierarchical O(N log N) Force-Calculation Algorithm", 1986.
#ifndef SHADERS_BAKE_PREFILTER_REFLECTIONS_H
#define SHADERS_BAKE_PREFILTER_REFLECTIONS_H

#include "shaders/bake/octahedral_map.h"
#include "shaders/material/ggx.h"

#define RADIANCE_ROOTS_A_SIDE 16u
#define RADIANCE_ROOTS (RADIANCE_ROOTS_A_SIDE * RADIANCE_ROOTS_A_SIDE)
#define OPENING_ANGLE 0.4f // A node is opened if it is wider than this share of its distance from the peak.

// The roots come first, and the children of node i start at RADIANCE_ROOTS + 4 i.
STRUCT(RadianceNode) {
    Float3 flux; // Radiance times solid angle.
    float solid_angle;
    Float3 direction; // The centroid of its light.
    float width;      // Radians. 0 in a leaf.
};
DEVICE_TABLE(RadianceNodes, RadianceNode, 16)

STRUCT(PrefilterArgs) {
    RadianceNodes trees;
    Float4s radiance; // `side` squared a tree.
    uint tree_size, side;
    float roughness;
};

FN void prefilter_reflections(PrefilterArgs args, uint index) {
    uint texels = args.side * args.side, tree = index / texels * args.tree_size;
    vec3 peak = normalize(octahedron_point(unmirrored_texel(index % texels, args.side), args.side, vec2(0.0f, 0.0f)));
    float alpha = ggx_alpha(args.roughness);
    vec4 sum = with_w(splat3(0.0f), 0.0f);
    for (uint root = 0u; root < RADIANCE_ROOTS; root++) {
        for (uint at = root;; at++) {
            RadianceNode node = AT(args.trees, tree + at);
            while (node.width > OPENING_ANGLE * (length(unpack3(node.direction) - peak) + alpha)) {
                at = RADIANCE_ROOTS + 4u * at;
                node = AT(args.trees, tree + at);
            }
            float cosine = saturate(dot(unpack3(node.direction), peak));
            vec3 halfway = vec3(sqrtf(0.5f - 0.5f * cosine), 0.0f, sqrtf(0.5f + 0.5f * cosine));
            sum +=
                with_w(unpack3(node.flux), node.solid_angle) * (ggx_distribution(vec2(alpha, alpha), halfway) * cosine);
            while (at != root && at % 4u == 3u) at = (at - RADIANCE_ROOTS) / 4u;
            if (at == root) break;
        }
    }
    AT(args.radiance, index) = pack4(sum * (1.0f / sum[3]));
}

#endif
