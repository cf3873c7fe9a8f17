// A world's connected parts: what is left of each mesh once its vertices are welded, and each voxel volume. A file may
// hold a model and its ground in one mesh, or a ground in a thousand, and its parts are the same.
#pragma once

#include "world/world.h"

typedef struct Part {
    Bounds box;
    vec3 projected;   // Its triangles' areas as seen along each axis, summed.
    vec3 vector_area; // The same with their signs: 0 for a closed surface, and as long as its area for a flat one.
    float level_area; // Of the triangles that face nearly straight up or down.
    float volume;     // Between the triangles and the middle of the box. Negative where they face inward.
    uint32_t triangles;
    bool double_sided, unlit, emits, transparent; // Of its first triangle.
} Part;
typedef ARRAY(Part) Parts;

// Appends the parts of all that is drawn. They are in the space of `level_from_world`, a rotation that makes +Y up.
bool world_find_parts(Context *cx, World *world, const Affine *level_from_world, Parts *parts);
