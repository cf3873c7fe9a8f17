// The ray query of a whole scene: its meshes, which the device traces, and its volumes.
#ifndef KERNELS_CAST_H
#define KERNELS_CAST_H

#include "kernels/scene.h"
#include "kernels/voxel_walk.h"

// `hit` is the nearest so far.
FN Hit cast_at_volumes(SceneAddress scene, uint layer, Ray ray, Hit hit, INOUT(bool) near_clear) {
    BoxNodes tree = THE(scene).volume_tree;
    vec3 inverse = inverse_direction(ray.direction);
    if (hit.part != NONE) ray.far = hit.distance;
    for (uint at = 0u, end = AT(tree, 0).after; at < end && (hit.part == NONE || !has(ray.flags, RAY_ANY_HIT));) {
        BoxNode node = AT(tree, at);
        bool crossed = box_is_crossed(node, ray.origin, inverse, ray.near, ray.far);
        at = crossed ? at + 1u : node.after;
        if (!crossed || node.item == NONE) continue;
        if (!has(VOLUME(scene, node.item).masks[layer], ray.mask)) {
            if (has(VOLUME(scene, node.item).masks[LAYER_CLEAR], ray.mask)) DEREF(near_clear) = true;
            continue;
        }

        Transform cell_from_scene = VOLUME(scene, node.item).cell_from_scene;
        Ray local = ray;
        local.origin = from_basis(axes_from(cell_from_scene), ray.origin - unpack3(cell_from_scene.origin));
        local.direction = from_basis(axes_from(cell_from_scene), ray.direction);
        Hit found = walk_voxels(VOLUME(scene, node.item).tree, layer, local, near_clear);
        uint part = VOLUME(scene, node.item).part;
        if (found.part == NONE || (found.distance == ray.far && part > hit.part)) continue;
        hit = found;
        hit.part = part;
        ray.far = hit.distance;
    }
    return hit;
}

// LAYER_SOLID is what stops every ray, and LAYER_CLEAR all that is cut out, blended or transmissive.
// A cast at the first sets `near_clear` if it comes near clear cells, and one at the second looks for them only then.
FN Hit cast_in_turn(SceneAddress scene, uint layer, Ray ray, INOUT(bool) near_clear) {
    Hit hit = {NONE, NONE, ray.far, vec2(0.0f, 0.0f)};
    if (!WITH_VOLUMES || has(THE(scene).flags, layer == LAYER_SOLID ? SCENE_HAS_MESHES : SCENE_HAS_SHEER_MESHES))
        hit = trace(layer == LAYER_SOLID ? THE(scene).solid : THE(scene).sheer, ray);
    if (WITH_VOLUMES && !is_null(THE(scene).volume_tree) && (layer == LAYER_SOLID || DEREF(near_clear)))
        hit = cast_at_volumes(scene, layer, ray, hit, near_clear);
    return hit;
}

FN Hit cast_ray(SceneAddress scene, uint layer, Ray ray) {
    bool near_clear = true;
    return cast_in_turn(scene, layer, ray, REF(near_clear));
}

#endif
