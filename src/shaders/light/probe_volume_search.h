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

FN float distance_to_node(BoxNodes tree, uint node, vec3 point) {
    return length(way_into_box(AT(tree, node).low, AT(tree, node).high, point));
}

STRUCT(NearestVolume) {
    uint volume;
    float distance;
};

// A greedy descent comes first, so that the search passes over whatever is far away.
FN NearestVolume nearest_probe_volume(SceneAddress scene, vec3 point) {
    BoxNodes tree = THE(scene).probe_tree;
    uint node = 0u;
    while (AT(tree, node).item == NONE) {
        uint second = AT(tree, node + 1u).after;
        node = distance_to_node(tree, node + 1u, point) <= distance_to_node(tree, second, point) ? node + 1u : second;
    }
    NearestVolume nearest = {AT(tree, node).item, length(way_into_volume(scene, AT(tree, node).item, point))};
    for (node = 0u; node < AT(tree, 0).after && nearest.distance > 0.0f;) {
        bool is_near = distance_to_node(tree, node, point) < nearest.distance;
        uint volume = AT(tree, node).item;
        node = is_near ? node + 1u : AT(tree, node).after;
        if (!is_near || volume == NONE) continue;
        NearestVolume other = {volume, length(way_into_volume(scene, volume, point))};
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
    for (uint node = 0u; first < choice.volume && node < AT(tree, 0).after;) {
        bool is_near = distance_to_node(tree, node, point) <= nearest.distance;
        uint volume = AT(tree, node).item;
        node = is_near ? node + 1u : AT(tree, node).after;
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
