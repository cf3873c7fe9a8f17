// Tracing a ray against a whole scene: its meshes, which the device traces, and its voxel volumes.
#ifndef SHADERS_GEOMETRY_TRACE_SCENE_H
#define SHADERS_GEOMETRY_TRACE_SCENE_H

#include "shaders/geometry/voxel_traversal.h"
#include "shaders/layout/scene.h"
#include "shaders/layout/volume_tree.h"

// The bits of the distance at which a ray enters a node, with the node's place in its group as the last two. NONE for a
// miss.
FN uint entry_key(BoxNode node, uint place, Ray ray, vec3 inverse) {
    vec3 a = (unpack3(node.low) - ray.origin) * inverse, b = (unpack3(node.high) - ray.origin) * inverse;
    float enter = maxf(largest(min3(a, b)) * 0.99999f, maxf(ray.near, 0.0f));
    bool is_crossed = node.after != VOLUME_VACANT && enter <= minf(smallest(max3(a, b)) * 1.00001f, ray.far);
    return is_crossed ? (float_bits(enter) & 0x7ffffffcu) | place : NONE;
}

// The children of a node that a ray crosses, nearest first: each a key, above its reference.
STRUCT(CrossedNodes) { uint64_t first, second, third, fourth; };

FN uint64_t keyed_reference(uint key, uint a, uint b, uint c, uint d) {
    uint64_t high = key, low = has(key, 2u) ? (has(key, 1u) ? d : c) : (has(key, 1u) ? b : a);
    return high << 32 | low;
}

FN bool is_crossed_node(uint64_t keyed) { return to_uint(keyed >> 32) != NONE; }

HOT_FN CrossedNodes cross_group(BoxNodes tree, uint group, Ray ray, vec3 inverse) {
    BoxNode a = AT(tree, group), b = AT(tree, group + 1u), c = AT(tree, group + 2u), d = AT(tree, group + 3u);
    uint key_a = entry_key(a, 0u, ray, inverse), key_b = entry_key(b, 1u, ray, inverse);
    uint key_c = entry_key(c, 2u, ray, inverse), key_d = entry_key(d, 3u, ray, inverse);
    uint low_ab = minu(key_a, key_b), high_ab = maxu(key_a, key_b), low_cd = minu(key_c, key_d),
         high_cd = maxu(key_c, key_d);
    uint later_low = maxu(low_ab, low_cd), earlier_high = minu(high_ab, high_cd);
    CrossedNodes crossed = {keyed_reference(minu(low_ab, low_cd), a.after, b.after, c.after, d.after),
                            keyed_reference(minu(later_low, earlier_high), a.after, b.after, c.after, d.after),
                            keyed_reference(maxu(later_low, earlier_high), a.after, b.after, c.after, d.after),
                            keyed_reference(maxu(high_ab, high_cd), a.after, b.after, c.after, d.after)};
    return crossed;
}

// `hit` is the nearest so far.
FN Hit trace_volumes(SceneAddress scene, uint layer, Ray ray, Hit hit, INOUT(bool) near_non_opaque) {
    BoxNodes tree = THE(scene).volume_tree;
    vec3 inverse = inverse_direction(ray.direction);
    if (hit.instance != NONE) ray.far = hit.distance;
    uint64_t stack[VOLUME_STACK_SIZE];
    uint top = 0u;
    for (uint next = AT(tree, 0).after; hit.instance == NONE || !has(ray.flags, RAY_ANY_HIT); next = VOLUME_VACANT) {
        // A GPU's lanes each find a volume before any enters one, so that they step through their voxels together.
        while (!has(next, VOLUME_LEAF)) {
            if (next != VOLUME_VACANT) {
                CrossedNodes crossed = cross_group(tree, next, ray, inverse);
                if (is_crossed_node(crossed.fourth)) stack[top++] = crossed.fourth;
                if (is_crossed_node(crossed.third)) stack[top++] = crossed.third;
                if (is_crossed_node(crossed.second)) stack[top++] = crossed.second;
                next = is_crossed_node(crossed.first) ? to_uint(crossed.first) : VOLUME_VACANT;
            }
            if (next != VOLUME_VACANT) continue;
            next = NONE;
            if (top == 0u) continue;
            uint64_t waiting = stack[--top];
            next = bits_float(to_uint(waiting >> 32) & ~3u) <= ray.far ? to_uint(waiting) : VOLUME_VACANT;
        }
        if (next == NONE) break;
        uint volume = next & ~VOLUME_LEAF;
        if (has(ray.flags, RAY_LEAST_PART_SIZE) && VOLUME(scene, volume).part_size > 0.0f &&
            VOLUME(scene, volume).part_size < bits_float(ray.flags & RAY_LEAST_PART_SIZE))
            continue;
        if (!has(VOLUME(scene, volume).masks[layer], ray.mask)) {
            if (has(VOLUME(scene, volume).masks[GEOMETRY_NON_OPAQUE], ray.mask)) DEREF(near_non_opaque) = true;
            continue;
        }

        Transform cell_from_scene = VOLUME(scene, volume).cell_from_scene;
        Ray local = ray;
        local.origin = from_basis(axes_from(cell_from_scene), ray.origin - unpack3(cell_from_scene.origin));
        local.direction = from_basis(axes_from(cell_from_scene), ray.direction);
        Hit found = trace_voxels(VOLUME(scene, volume).tree, layer, local, near_non_opaque);
        uint instance = VOLUME(scene, volume).instance;
        if (found.instance == NONE || (found.distance == ray.far && instance > hit.instance)) continue;
        hit = found;
        hit.instance = instance;
        ray.far = hit.distance;
    }
    return hit;
}

// `layer` is GEOMETRY_OPAQUE or GEOMETRY_NON_OPAQUE. Tracing the first sets `near_non_opaque` if the ray comes near
// non-opaque voxels, and tracing the second looks for voxels only if it is set.
FN Hit trace_scene_layer(SceneAddress scene, uint layer, Ray ray, INOUT(bool) near_non_opaque) {
    Hit hit = {NONE, NONE, ray.far, vec2(0.0f, 0.0f)};
    if (!WITH_VOLUMES ||
        has(THE(scene).flags, layer == GEOMETRY_OPAQUE ? SCENE_HAS_MESHES : SCENE_HAS_NON_OPAQUE_MESHES))
        hit = trace(layer == GEOMETRY_OPAQUE ? THE(scene).opaque : THE(scene).non_opaque, ray);
    if (WITH_VOLUMES && !is_null(THE(scene).volume_tree) && (layer == GEOMETRY_OPAQUE || DEREF(near_non_opaque)))
        hit = trace_volumes(scene, layer, ray, hit, near_non_opaque);
    return hit;
}

FN Hit trace_scene(SceneAddress scene, uint layer, Ray ray) {
    bool near_non_opaque = true;
    return trace_scene_layer(scene, layer, ray, REF(near_non_opaque));
}

#endif
