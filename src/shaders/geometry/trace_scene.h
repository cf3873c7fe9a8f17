// Tracing a ray against a whole scene: its meshes, which the device traces, and its voxel volumes.
#ifndef SHADERS_GEOMETRY_TRACE_SCENE_H
#define SHADERS_GEOMETRY_TRACE_SCENE_H

#include "shaders/geometry/voxel_traversal.h"
#include "shaders/layout/scene.h"

// `hit` is the nearest so far.
FN Hit trace_volumes(SceneAddress scene, uint layer, Ray ray, Hit hit, INOUT(bool) near_non_opaque) {
    BoxNodes tree = THE(scene).volume_tree;
    vec3 inverse = inverse_direction(ray.direction);
    if (hit.instance != NONE) ray.far = hit.distance;
    for (uint at = 0u, end = AT(tree, 0).after; at < end && (hit.instance == NONE || !has(ray.flags, RAY_ANY_HIT));) {
        // A GPU's lanes each find a volume before any enters one, so that they step through their voxels together.
        BoxNode node;
        bool found_leaf;
        do {
            node = AT(tree, at);
            bool crossed = box_is_crossed(node, ray.origin, inverse, ray.near, ray.far);
            at = crossed ? at + 1u : node.after;
            found_leaf = crossed && node.item != NONE;
        } while (at < end && !found_leaf);
        if (!found_leaf) break;
        if (!has(VOLUME(scene, node.item).masks[layer], ray.mask)) {
            if (has(VOLUME(scene, node.item).masks[GEOMETRY_NON_OPAQUE], ray.mask)) DEREF(near_non_opaque) = true;
            continue;
        }

        Transform cell_from_scene = VOLUME(scene, node.item).cell_from_scene;
        Ray local = ray;
        local.origin = from_basis(axes_from(cell_from_scene), ray.origin - unpack3(cell_from_scene.origin));
        local.direction = from_basis(axes_from(cell_from_scene), ray.direction);
        Hit found = trace_voxels(VOLUME(scene, node.item).tree, layer, local, near_non_opaque);
        uint instance = VOLUME(scene, node.item).instance;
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
