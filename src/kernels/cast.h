// The ray query of a whole scene: its meshes, which the device traces, and its volumes.
#ifndef KERNELS_CAST_H
#define KERNELS_CAST_H

#include "kernels/scene.h"
#include "kernels/voxel_walk.h"

// `hit` is the nearest so far.
FN Hit cast_at_volumes(SceneAddress scene, uint layer, Ray ray, Hit hit) {
    BoxNodes tree = THE(scene).volume_tree;
    vec3 inverse = inverse_direction(ray.direction);
    if (hit.part != NONE) ray.far = hit.distance;
    for (uint at = 0u, end = AT(tree, 0).after; at < end && (hit.part == NONE || !has(ray.flags, RAY_ANY_HIT));) {
        BoxNode node = AT(tree, at);
        bool crossed = box_is_crossed(node, ray.origin, inverse, ray.near, ray.far);
        at = crossed ? at + 1u : node.after;
        if (!crossed || node.item == NONE || !has(VOLUME(scene, node.item).masks[layer], ray.mask)) continue;

        Transform cell_from_scene = VOLUME(scene, node.item).cell_from_scene;
        Ray local = ray;
        local.origin = from_basis(axes_from(cell_from_scene), ray.origin - unpack3(cell_from_scene.origin));
        local.direction = from_basis(axes_from(cell_from_scene), ray.direction);
        Hit found = walk_voxels(VOLUME(scene, node.item).tree, layer, local);
        uint part = VOLUME(scene, node.item).part;
        if (found.part == NONE || (found.distance == ray.far && part > hit.part)) continue;
        hit = found;
        hit.part = part;
        ray.far = hit.distance;
    }
    return hit;
}

// LAYER_SOLID is what stops every ray, and LAYER_CLEAR all that is cut out, blended or transmissive.
FN Hit cast_ray(SceneAddress scene, uint layer, Ray ray) {
    Hit hit = trace(layer == LAYER_SOLID ? THE(scene).solid : THE(scene).sheer, ray);
    if (WITH_VOLUMES && !is_null(THE(scene).volume_tree)) hit = cast_at_volumes(scene, layer, ray, hit);
    return hit;
}

#endif
