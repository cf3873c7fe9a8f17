// A sparse grid of voxels, as the host edits it and both devices read it.
//
// It is a tree eight levels deep, in which each node has 4 x 4 x 4 children and a bit for each that holds anything. A
// cell's path is its three 16-bit coordinates, two bits at a time. The lowest nodes' children are cells, a byte each in
// a brick. A node that is all one slot has no children at any level.
#ifndef SHADERS_LAYOUT_VOXEL_TREE_H
#define SHADERS_LAYOUT_VOXEL_TREE_H

#include "shaders/layout/math.h"

#define VOXEL_LEVELS 8
#define VOXEL_ROOT_SHIFT 14 // A node's shift is the log of its children's side.
#define VOXEL_UNIFORM 0x80000000u

#define GEOMETRY_OPAQUE 0u
#define GEOMETRY_NON_OPAQUE 1u // Glass and water.

STRUCT(VoxelNode) {
    uint masks[4]; // For each half of its children, a word for each layer.
    uint link;     // The first of its 64 children, or its brick; or else VOXEL_UNIFORM and the slot.
    uint parent;
};
DEVICE_TABLE(VoxelNodes, VoxelNode, 8)

#define BRICK_WORDS 16u

FN uint mask_word(uint child, uint layer) { return 2u * (child >> 5) + layer; }

FN uint child_holding(ivec3 cell, int shift) {
    ivec3 within = cell >> shift & 3;
    return to_uint(within[0] | within[1] << 2 | within[2] << 4);
}

// The cell lies within the node `at`.
FN uint slot_under(VoxelNodes nodes, UintTable bricks, uint at, int shift, ivec3 cell) {
    uint link = AT(nodes, at).link;
    for (; shift > 0 && link < VOXEL_UNIFORM; shift -= 2) link = AT(nodes, link + child_holding(cell, shift)).link;
    if (link >= VOXEL_UNIFORM) return link & 255u;
    uint child = child_holding(cell, 0);
    return AT(bricks, link * BRICK_WORDS + (child >> 2)) >> 8u * (child & 3u) & 255u;
}

// All of a tree that holds anything.
STRUCT(VoxelTree) {
    VoxelNodes nodes;
    UintTable bricks;
    int low[3], high[3]; // Cells, both included.
    uint top;            // The lowest node that holds that box.
    int top_shift;
};

FN ivec3 lowest_cell(VoxelTree tree) { return ivec3(tree.low[0], tree.low[1], tree.low[2]); }
FN ivec3 highest_cell(VoxelTree tree) { return ivec3(tree.high[0], tree.high[1], tree.high[2]); }
FN bool any_negative(ivec3 v) { return (v[0] | v[1] | v[2]) < 0; }

// The part of a tree that lies in a box, where cells are then found in fewer steps.
FN VoxelTree tree_within(VoxelTree tree, ivec3 low, ivec3 high) {
    low = max_ints(low, lowest_cell(tree));
    high = min_ints(high, highest_cell(tree));
    uint differing = 0u;
    for (int axis = 0; axis < 3; axis++) {
        tree.low[axis] = low[axis];
        tree.high[axis] = high[axis];
        differing |= to_uint(low[axis] ^ high[axis]) & 0xffffu;
    }
    for (; tree.top_shift > 0 && differing >> tree.top_shift == 0u; tree.top_shift -= 2) {
        uint link = AT(tree.nodes, tree.top).link;
        if (link >= VOXEL_UNIFORM) break;
        tree.top = link + child_holding(low, tree.top_shift);
    }
    return tree;
}

FN uint slot_at(VoxelTree tree, ivec3 cell) {
    if (any_negative((cell - lowest_cell(tree)) | (highest_cell(tree) - cell))) return 0u;
    return slot_under(tree.nodes, tree.bricks, tree.top, tree.top_shift, cell);
}

// A hit's `element` is a slot, a face and a coordinate along the face's axis. Its `barycentrics` are on the next two
// axes, in cells. So flush faces of one slot count as one. Face 2 a looks along axis a, and 2 a + 1 against it.
FN uint face_element(uint slot, uint face, int depth) { return slot << 24 | face << 16 | (to_uint(depth) & 0xffffu); }
FN uint slot_of(uint element) { return element >> 24; }
FN uint face_of(uint element) { return element >> 16 & 7u; }

// From (along the face's axis, and the next two) to (x, y, z).
FN vec3 from_face_axes(uint face, vec3 v) {
    return face < 2u ? v : face < 4u ? vec3(v[2], v[0], v[1]) : vec3(v[1], v[2], v[0]);
}

FN vec3 face_normal(uint face) { return from_face_axes(face, vec3(has(face, 1u) ? -1.0f : 1.0f, 0.0f, 0.0f)); }

// In cells. `height` is above the face.
FN vec3 point_on_face(uint element, vec2 barycentrics, float height) {
    float depth = to_float(to_int(element << 16) >> 16);
    uint face = face_of(element);
    return from_face_axes(
        face, vec3(has(face, 1u) ? depth - height : depth + 1.0f + height, barycentrics[0], barycentrics[1]));
}

FN ivec3 cell_under(uint element, vec2 barycentrics) {
    return floor_to_ints(point_on_face(element, barycentrics, -0.5f));
}

#endif
