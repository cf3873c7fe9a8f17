// Path guiding: sending some of a diffuse vertex's rays toward the hot spots that it is likely to see. A hot spot is
// small and bright but is no light, as a patch of sun or a window is.
//
// Surfaces are divided into cells, by the axis that they face and then by a k-d tree. A cell has a few lobes, each of
// which aims at a point in space, and so has no parallax. They are mixed with the cosine by one-sample MIS, so a wrong
// lobe adds noise but no bias. bake/trace/path_guide.c trains them.
//
// Rath, Yazici and Slusallek, "Focal Path Guiding for Light Transport Simulation", 2023.
#ifndef SHADERS_INTEGRATOR_PATH_GUIDE_H
#define SHADERS_INTEGRATOR_PATH_GUIDE_H

#include "shaders/sampling/sampler.h"
#include "shaders/sampling/warps.h"

#define GUIDE_LOBES 4u // In a cell.
#define FACINGS 6u     // The first nodes are the roots of their trees.
#define GUIDE_LEAF 3u  // As an axis.

STRUCT(GuideNode) {
    uint axis;
    float split;
    uint first; // Of its two children. In a leaf, of its cell's lobes, or NONE.
};
DEVICE_TABLE(GuideNodes, GuideNode, 4)

STRUCT(GuideLobe) {
    Float3 centre;
    float variance; // The mean squared distance of its hot spots from the centre.
    float pmf;      // The share of rays that it takes.
};
DEVICE_TABLE(GuideLobes, GuideLobe, 4)

STRUCT(PathGuide) {
    GuideNodes nodes;
    GuideLobes lobes;
};
DEVICE_TABLE(PathGuideAddress, PathGuide, 8)

FN uint facing_of(vec3 normal) {
    vec3 size = abs3(normal);
    int axis = size[0] == largest(size) ? 0 : size[1] == largest(size) ? 1 : 2;
    return 2u * to_uint(axis) + (normal[axis] < 0.0f ? 1u : 0u);
}

// The first of a cell's lobes, or NONE if it has none. `guide` may be null.
FN uint guide_cell(PathGuideAddress guide, vec3 position, uint facing) {
    if (is_null(guide)) return NONE;
    GuideNode node = AT(AT(guide, 0).nodes, facing);
    while (node.axis != GUIDE_LEAF)
        node = AT(AT(guide, 0).nodes, node.first + (position[to_int(node.axis)] < node.split ? 0u : 1u));
    return node.first;
}

// A lobe as a point sees it. Its pdf is proportional to 1 / (width + 1 - cos)^2, whose long tail forgives a poor fit.
STRUCT(AimedLobe) {
    vec3 axis;
    float width;
};

// For a uniform disk, 0.58 gives the least variance. Other shapes want a little more.
#define WIDTH_PER_VARIANCE 0.7f

HOT_FN AimedLobe aim_lobe(GuideLobe lobe, vec3 origin) {
    vec3 to_centre = unpack3(lobe.centre) - origin;
    float inverse = 1.0f / maxf(dot(to_centre, to_centre), 1e-30f);
    AimedLobe aimed = {to_centre * sqrtf(inverse), clampf(WIDTH_PER_VARIANCE * lobe.variance * inverse, 1e-7f, 4.0f)};
    return aimed;
}

// The pdf of the mixture, given that of the sampling which takes the rest of the rays.
HOT_FN float guided_pdf(PathGuideAddress guide, uint cell, vec3 origin, vec3 direction, float unguided_pdf) {
    if (cell == NONE) return unguided_pdf; // In a loop's condition, lavapipe 26 would read through a null guide.
    float pdf = unguided_pdf;
    for (uint i = 0u; i < GUIDE_LOBES; i++) {
        GuideLobe lobe = AT(AT(guide, 0).lobes, cell + i);
        AimedLobe aimed = aim_lobe(lobe, origin);
        float drop = 0.5f * dot(direction - aimed.axis, direction - aimed.axis); // 1 - cos, with no cancellation.
        pdf +=
            lobe.pmf * (aimed.width * (aimed.width + 2.0f) / (4.0f * PI * square(aimed.width + drop)) - unguided_pdf);
    }
    return pdf;
}

STRUCT(GuideSample) {
    bool guided;
    vec3 direction; // If so.
    vec2 u;         // If not: the random numbers, uniform again.
};

HOT_FN GuideSample guide_sample(PathGuideAddress guide, uint cell, vec3 origin, vec2 u) {
    GuideSample sampled = {false, splat3(0.0f), u};
    if (cell == NONE) return sampled;
    float below = 0.0f;
    for (uint i = 0u; i < GUIDE_LOBES; i++) {
        GuideLobe lobe = AT(AT(guide, 0).lobes, cell + i);
        if (u[0] < below + lobe.pmf) {
            AimedLobe aimed = aim_lobe(lobe, origin);
            u[0] = minf((u[0] - below) / lobe.pmf, ONE_MINUS_EPSILON);
            sampled.guided = true;
            sampled.direction = sample_cone(aimed.axis, 2.0f * aimed.width / (aimed.width + 2.0f * (1.0f - u[0])), u);
            return sampled;
        }
        below += lobe.pmf;
    }
    sampled.u[0] = minf((u[0] - below) / (1.0f - below), ONE_MINUS_EPSILON);
    return sampled;
}

#endif
