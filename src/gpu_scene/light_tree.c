#include "gpu_scene/light_tree.h"

#define MAX_UNEVEN_DEPTH 40 // Past this, halves are equal, which bounds the recursion.

static vec3 centre_of(const LightBound *light) { return (light->box.min + light->box.max) * 0.5f; }

static LightNode node_over(const LightBound *lights, size_t count) {
    LightBound all = {.box = BOUNDS_EMPTY};
    for (size_t i = 0; i < count; i++) {
        all.box = bounds_join(all.box, lights[i].box);
        all.axis += lights[i].axis;
        all.power += lights[i].power;
        all.range = maxf(all.range, lights[i].range);
    }
    all.axis = unit_or(all.axis, lights[0].axis);
    for (size_t i = 0; i < count; i++) {
        float apart = acosf(clampf(dot(all.axis, lights[i].axis), -1, 1));
        all.spread_radians = maxf(all.spread_radians, apart + lights[i].spread_radians);
    }
    return (LightNode){.centre = pack3(centre_of(&all)),
                       .radius = 0.5f * length(all.box.max - all.box.min),
                       .axis = pack3(all.axis),
                       .spread = cosf(minf(all.spread_radians, PI)),
                       .power = all.power,
                       .range = all.range,
                       .second_child = NONE,
                       .light = lights[0].light};
}

// Parts the lights at the middle of their longest extent, and returns how many come first.
static size_t split(LightBound *lights, size_t count) {
    Bounds centres = BOUNDS_EMPTY;
    for (size_t i = 0; i < count; i++) centres = bounds_add(centres, centre_of(&lights[i]));
    vec3 extent = centres.max - centres.min;
    int axis = extent[0] == largest(extent) ? 0 : extent[1] == largest(extent) ? 1 : 2;
    float middle = centres.min[axis] + 0.5f * extent[axis];

    size_t first = 0;
    for (size_t i = 0; i < count; i++) {
        if (centre_of(&lights[i])[axis] >= middle) continue;
        LightBound moved = lights[i];
        lights[i] = lights[first];
        lights[first++] = moved;
    }
    return first && first < count ? first : count / 2;
}

static void build(LightBound *lights, size_t count, LightNode *nodes, size_t at, int depth) {
    nodes[at] = node_over(lights, count);
    if (count == 1) return;
    size_t first = depth < MAX_UNEVEN_DEPTH ? split(lights, count) : count / 2;
    nodes[at].second_child = (uint32_t)(at + 1 + light_tree_size(first));
    build(lights, first, nodes, at + 1, depth + 1);
    build(lights + first, count - first, nodes, nodes[at].second_child, depth + 1);
}

void light_tree_build(LightBound *lights, size_t light_count, LightNode *nodes) {
    if (light_count) build(lights, light_count, nodes, 0, 0);
}
