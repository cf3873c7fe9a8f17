// Rays through a voxel tree. A layer's surface is the boundary of its cells, so it has a front and a back as a closed
// mesh does. A cell includes its lower faces, and not its upper ones.
//
// Amanatides and Woo, "A Fast Voxel Traversal Algorithm for Ray Tracing", 1987, with steps as long as the empty node.
// Laine and Karras, "Efficient Sparse Voxel Octrees", 2010, for the mirroring and the way back up.
#ifndef KERNELS_VOXEL_WALK_H
#define KERNELS_VOXEL_WALK_H

#include "kernels/box_tree.h"
#include "kernels/trace.h"
#include "kernels/voxel_tree.h"

#define TWO_CUBED 0x00330033u // The bits of the first 2 x 2 x 2 children.
#define FACE_MARGIN 0.004f    // Keeps a hit within its own face, and out of a wall that stands on the next one.

FN ivec3 unit_cell(int axis) { return ivec3(axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0); }
FN int first_axis_at(vec3 times, float time) { return times[0] == time ? 0 : times[1] == time ? 1 : 2; }

FN Hit hit_on_cell(VoxelTree tree, Ray ray, float distance, ivec3 cell, int axis, bool leaving) {
    vec3 corner = to_floats(cell);
    vec3 p = min3(max3(ray.origin + ray.direction * distance, corner + FACE_MARGIN), corner + (1.0f - FACE_MARGIN));
    float along = axis == 0 ? ray.direction[0] : axis == 1 ? ray.direction[1] : ray.direction[2];
    uint face = to_uint(2 * axis) + ((along < 0.0f) == leaving ? 1u : 0u);
    uint slot = slot_under(tree.nodes, tree.bricks, tree.top, tree.top_shift, cell);
    Hit hit = {0u, face_element(slot, face, axis == 0 ? cell[0] : (axis == 1 ? cell[1] : cell[2])), distance,
               axis == 0 ? vec2(p[1], p[2]) : (axis == 1 ? vec2(p[2], p[0]) : vec2(p[0], p[1]))};
    return hit;
}

// The ray is in cells, and its direction of any length. A hit's `part` is 0. Sets `near_clear` if it may have passed
// through a clear cell, which spares most rays a walk of that layer.
FN Hit walk_voxels(VoxelTree tree, uint layer, Ray ray, INOUT(bool) near_clear) {
    Hit hit = {NONE, NONE, ray.far, vec2(0.0f, 0.0f)};
    // The grid is mirrored so that the ray climbs along every axis.
    vec3 direction = abs3(ray.direction), inverse = inverse_direction(direction);
    ivec3 flip =
        ivec3(ray.direction[0] < 0.0f ? -1 : 0, ray.direction[1] < 0.0f ? -1 : 0, ray.direction[2] < 0.0f ? -1 : 0);
    vec3 origin = ray.origin * to_floats(flip | 1);
    ivec3 first = min_ints(lowest_cell(tree) ^ flip, highest_cell(tree) ^ flip);
    ivec3 last = max_ints(lowest_cell(tree) ^ flip, highest_cell(tree) ^ flip);
    vec3 times = (to_floats(first) - origin) * inverse;
    float time = maxf(largest(times), ray.near);
    if (!(time < smallest((to_floats(last + 1) - origin) * inverse) && time <= ray.far && largest(direction) > 0.0f))
        return hit;

    int axis = first_axis_at(times, time), shift = tree.top_shift;
    ivec3 cell = floor_to_ints(min3(max3(origin + direction * time, to_floats(first)), to_floats(last)));
    if (time > ray.near) cell -= (cell - first) * unit_cell(axis);
    uint path[VOXEL_LEVELS], at = tree.top;
    bool inside = false, beyond = false;
    for (;;) {
        uint child = child_holding(cell ^ flip, shift), link = AT(tree.nodes, at).link, bit = 1u << (child & 31u);
        uint mask = beyond ? 0u : AT(tree.nodes, at).masks[2u * layer + (child >> 5)];
        bool filled = has(mask, bit);
        if (filled && shift > 0 && link < VOXEL_UNIFORM) {
            path[shift >> 1] = at;
            at = link + child;
            shift -= 2;
            continue;
        }
        if (filled != inside && time > ray.near && (filled || !has(ray.flags, RAY_CULL_BACKS))) break;
        if (beyond) return hit;
        inside = filled;

        uint octant = TWO_CUBED << (child & 0x0au);
        int side = link >= VOXEL_UNIFORM ? 4 : has(mask, octant) ? 1 : 2;
        if (has(AT(tree.nodes, at).masks[2u * LAYER_CLEAR + (child >> 5)], side == 1 ? bit : octant))
            DEREF(near_clear) = true;
        ivec3 end = cell | ((side << shift) - 1);
        if (shift == VOXEL_ROOT_SHIFT) end = min_ints(end, cell | 0x7fff); // The root's coordinates wrap at 0.
        times = (to_floats(end + 1) - origin) * inverse;
        time = smallest(times);
        if (time > ray.far) return hit;
        axis = first_axis_at(times, time);
        ivec3 next = min_ints(max_ints(floor_to_ints(origin + direction * time), cell), end);
        next += (end + 1 - next) * unit_cell(axis);

        ivec3 changed = next ^ cell;
        int level = highest_bit((to_uint(changed[0] | changed[1] | changed[2]) & 0xffffu) | 1u) >> 1;
        cell = next;
        beyond = any_negative(last - cell);
        if (2 * level > shift && !beyond) {
            at = path[level];
            shift = 2 * level;
        }
    }
    DEREF(near_clear) = DEREF(near_clear) || inside; // Where it leaves a solid, a clear cell may begin.
    hit.part = 0u;
    if (has(ray.flags, RAY_ANY_HIT)) return hit;
    return hit_on_cell(tree, ray, time, (inside ? cell - unit_cell(axis) : cell) ^ flip, axis, inside);
}

#endif
