// Voxel traversal: a hierarchical DDA through a voxel tree. A layer's surface is the boundary of its cells, so it has a
// front and a back as a closed mesh does. A cell includes its lower faces, and not its upper ones.
//
// Amanatides and Woo, "A Fast Voxel Traversal Algorithm for Ray Tracing", 1987, with steps as long as the empty node.
// Laine and Karras, "Efficient Sparse Voxel Octrees", 2010, for the mirroring.
#ifndef SHADERS_GEOMETRY_VOXEL_TRAVERSAL_H
#define SHADERS_GEOMETRY_VOXEL_TRAVERSAL_H

#include "shaders/layout/box_tree.h"
#include "shaders/layout/ray.h"
#include "shaders/layout/voxel_tree.h"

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

FN Hit moved_by_cells(Hit hit, ivec3 cells) {
    uint face = face_of(hit.element);
    ivec3 by = face < 2u   ? cells
               : face < 4u ? ivec3(cells[1], cells[2], cells[0])
                           : ivec3(cells[2], cells[0], cells[1]);
    hit.element = face_element(slot_of(hit.element), face, to_int(hit.element & 0xffffu) + by[0]);
    hit.barycentrics += vec2(to_float(by[1]), to_float(by[2]));
    return hit;
}

// The ray is in cell coordinates, and its direction of any length. A hit's `instance` is 0. Sets `near_non_opaque` if
// the ray may have passed through a non-opaque cell, which spares most rays a traversal of that layer.
FN Hit trace_voxels(VoxelTree tree, uint layer, Ray ray, INOUT(bool) near_non_opaque) {
    Hit hit = {NONE, NONE, ray.far, vec2(0.0f, 0.0f)};
    // The grid is mirrored so that the ray climbs along every axis.
    vec3 direction = abs3(ray.direction), inverse = inverse_direction(direction);
    ivec3 flip =
        ivec3(ray.direction[0] < 0.0f ? -1 : 0, ray.direction[1] < 0.0f ? -1 : 0, ray.direction[2] < 0.0f ? -1 : 0);
    vec3 origin = ray.origin * to_floats(flip | 1);
    ivec3 first = min_ints(lowest_cell(tree) ^ flip, highest_cell(tree) ^ flip);
    ivec3 last = max_ints(lowest_cell(tree) ^ flip, highest_cell(tree) ^ flip);
    vec3 times = (to_floats(first) - origin) * inverse;
    float time = maxf(largest(times), ray.near), exit = smallest((to_floats(last + 1) - origin) * inverse);
    if (!(time < exit && time <= ray.far && largest(direction) > 0.0f)) return hit;

    ivec3 cell = floor_to_ints(min3(max3(origin + direction * time, to_floats(first)), to_floats(last)));
    cell -= (cell - first) * unit_cell(time > ray.near ? first_axis_at(times, time) : -1);
    float far = minf(ray.far, bits_float(float_bits(exit) - 1u));
    uint at = tree.top, mirror = child_holding(flip, 0), non_opaque_passed = 0u;
    int shift = tree.top_shift;
    bool inside = false, filled, meets_backs = !has(ray.flags, RAY_CULL_BACKS);
    for (uint crossed = 0u;;) { // The bits in which the cell differs from one that lies in the node `at`.
        // Climbing and descending are one loop, with no branch in it, so that a GPU's lanes stay together.
        uint child, link, parent, bit, mask;
        for (bool moves = true; moves;) {
            child = child_holding(cell, shift) ^ mirror;
            bit = 1u << (child & 31u);
            link = AT(tree.nodes, at).link;
            parent = AT(tree.nodes, at).parent;
            mask = AT(tree.nodes, at).masks[mask_word(child, layer)];
            filled = has(mask, bit);
            bool climbs = crossed >> shift > 3u, descends = filled && shift > 0 && link < VOXEL_UNIFORM;
            at = climbs ? parent : descends ? link + child : at;
            shift += climbs ? 2 : descends ? -2 : 0;
            crossed = climbs ? crossed : 0u;
            moves = climbs || descends;
        }
        if (filled != inside && time > ray.near && (filled || meets_backs)) break;
        inside = filled;

        uint octant = TWO_CUBED << (child & 0x0au);
        int side = link >= VOXEL_UNIFORM ? 4 : has(mask, octant) ? 1 : 2;
        non_opaque_passed |=
            AT(tree.nodes, at).masks[mask_word(child, GEOMETRY_NON_OPAQUE)] & (side == 1 ? bit : octant);
        ivec3 end = cell | (((side << shift) - 1) & 0x7fff); // The root's coordinates wrap at 0.
        times = (to_floats(end + 1) - origin) * inverse;
        time = smallest(times);
        ivec3 next = min_ints(max_ints(floor_to_ints(origin + direction * time), cell), end);
        bool x = times[0] == time, y = !x && times[1] == time;
        next = ivec3(x ? end[0] + 1 : next[0], y ? end[1] + 1 : next[1], x || y ? next[2] : end[2] + 1);
        ivec3 changed = next ^ cell;
        cell = next;
        filled = false;
        if (time > far) break;
        crossed = to_uint(changed[0] | changed[1] | changed[2]) & 0xffffu;
        bool leaves_node = crossed >> shift > 3u;
        at = leaves_node ? parent : at;
        shift += leaves_node ? 2 : 0;
    }
    // Where the ray leaves opaque cells, a non-opaque one may begin.
    DEREF(near_non_opaque) = DEREF(near_non_opaque) || non_opaque_passed != 0u || inside;
    if (time > ray.far || !(filled || (inside && meets_backs))) return hit;
    hit.instance = 0u;
    if (has(ray.flags, RAY_ANY_HIT)) return hit;
    int axis = first_axis_at(times, time);
    return hit_on_cell(tree, ray, time, (inside ? cell - unit_cell(axis) : cell) ^ flip, axis, inside);
}

#endif
