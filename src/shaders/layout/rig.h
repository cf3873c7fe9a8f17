// Skins and morph targets, as the host keeps them and kernels read them.
#ifndef SHADERS_LAYOUT_RIG_H
#define SHADERS_LAYOUT_RIG_H

#include "shaders/layout/transform.h"

// A joint's weight in a vertex. A vertex's weights add up to 1.
STRUCT(Influence) {
    uint joint; // NONE for a vertex that no joint moves.
    float weight;
};
DEVICE_TABLE(Influences, Influence, 8)

// What a morph target adds to a vertex, at a weight of 1.
STRUCT(Displacement) {
    uint target;
    Float3 position, normal, tangent;
};
DEVICE_TABLE(Displacements, Displacement, 4)

// Each takes the mesh as it was bound to where a joint now puts it, in its entity's space.
DEVICE_TABLE(Joints, Transform, 16)

STRUCT(Vertices) {
    Float3s positions, normals; // Normals and tangents may be null.
    Float4s tangents;
};

STRUCT(RigArrays) {
    Vertices bound;
    Influences influences;       // `influences_each` for each vertex.
    Displacements displacements; // By vertex. Most targets move few vertices, and the rest are not stored.
    Uints displacement_starts;   // For each vertex, and one more. Null where nothing is displaced.
    uint influences_each, padding;
};

#endif
