// Finding the probe volumes that light a point, where several levels are loaded. The one whose box is nearest always
// does. Another does if its box is farther by less than its `fade`, so the choice changes smoothly everywhere.
#ifndef SHADERS_LIGHT_PROBE_VOLUME_SEARCH_H
#define SHADERS_LIGHT_PROBE_VOLUME_SEARCH_H

#include "shaders/geometry/surface.h"

FN vec3 way_into_box(Float3 low, Float3 high, vec3 point) {
    return min3(max3(point, unpack3(low)), unpack3(high)) - point;
}

// From a point to the nearest one in a volume's box.
FN vec3 way_into_volume(SceneAddress scene, uint volume, vec3 point) {
    vec3 in_bake = transformed(PROBE_VOLUME(scene, volume).bake_from_scene, point);
    return from_basis(axes_from(PROBE_VOLUME(scene, volume).scene_from_bake),
                      way_into_box(PROBE_VOLUME(scene, volume).low, PROBE_VOLUME(scene, volume).high, in_bake));
}

FN float distance_to_node(BoxNode node, vec3 point) { return length(way_into_box(node.low, node.high, point)); }

FN BoxNode nearest_child(BoxNodes tree, BoxNode parent, vec3 point) {
    BoxNode nearest = AT(tree, next_box(parent, true));
    for (uint at = nearest.after; at != parent.after; at = AT(tree, at).after)
        if (distance_to_node(AT(tree, at), point) < distance_to_node(nearest, point)) nearest = AT(tree, at);
    return nearest;
}

STRUCT(NearestVolume) {
    uint volume;
    float distance;
};

// A greedy descent comes first, so that the search passes over whatever is far away.
FN NearestVolume nearest_probe_volume(SceneAddress scene, vec3 point) {
    BoxNodes tree = THE(scene).probe_tree;
    BoxNode node = AT(tree, 0);
    while (!is_leaf_box(node)) node = nearest_child(tree, node, point);
    NearestVolume nearest = {node.item, length(way_into_volume(scene, node.item, point))};
    for (uint at = 0u; at != NONE && nearest.distance > 0.0f;) {
        node = AT(tree, at);
        bool is_near = distance_to_node(node, point) < nearest.distance;
        at = next_box(node, is_near);
        if (!is_near || !is_leaf_box(node)) continue;
        NearestVolume other = {node.item, length(way_into_volume(scene, node.item, point))};
        if (other.distance < nearest.distance) nearest = other;
    }
    return nearest;
}

STRUCT(VolumeChoice) {
    uint volume;
    float weight; // Its share of what the volumes before it have left.
    vec3 shift;   // It is read this far from the point: at its box's edge, if the point is in another's.
};

// The first volume from `first` on that lights the point. `first` is not past the nearest.
FN VolumeChoice next_probe_volume(SceneAddress scene, vec3 point, NearestVolume nearest, uint first) {
    BoxNodes tree = THE(scene).probe_tree;
    VolumeChoice choice = {nearest.volume, 1.0f, splat3(0.0f)};
    for (uint at = 0u; first < choice.volume && at != NONE;) {
        BoxNode node = AT(tree, at);
        bool is_near = distance_to_node(node, point) <= nearest.distance;
        uint volume = node.item; // An inner node's is past any volume.
        at = next_box(node, is_near);
        if (!is_near || volume < first || volume >= choice.volume) continue;
        vec3 way = way_into_volume(scene, volume, point);
        float excess = maxf(length(way) - nearest.distance, 0.0f);
        VolumeChoice other = {volume, smooth_step(PROBE_VOLUME(scene, volume).fade, 0.0f, excess),
                              way * (excess / maxf(length(way), 1e-30f))};
        if (other.weight > 0.0f) choice = other;
    }
    return choice;
}

#endif
