#include "gpu_scene/light_tree.h"

#define MAX_UNEVEN_DEPTH 20 // Past this, parts are equal, which bounds the recursion.
#define LEAST_RADIUS 1e-6f

typedef struct Part {
    LightBound *lights;
    size_t count;
} Part;

static vec3 centre_of(const LightBound *light) { return (light->box.min + light->box.max) * 0.5f; }

LightBound light_bound_over(const LightBound *lights, size_t count) {
    LightBound all = {.box = BOUNDS_EMPTY};
    for (const LightBound *light = lights; light < lights + count; light++) {
        all.box = bounds_join(all.box, light->box);
        all.axis += light->axis;
        all.power += light->power;
        all.range = maxf(all.range, light->range);
    }
    all.axis = unit_or(all.axis, lights[0].axis);
    for (const LightBound *light = lights; light < lights + count; light++) {
        float apart = acosf(clampf(dot(all.axis, light->axis), -1, 1));
        all.spread_radians = minf(maxf(all.spread_radians, apart + light->spread_radians), PI);
    }
    return all;
}

static void set_lane(Float4 *row, uint32_t lane, float value) {
    vec4 lanes = unpack4(*row);
    lanes[lane] = value;
    *row = pack4(lanes);
}

void light_node_set_bound(LightNode *node, uint32_t lane, const LightBound *lights, size_t count) {
    Bounds placed = BOUNDS_EMPTY;
    for (size_t i = 0; i < count; i++)
        if (!lights[i].wanders) placed = bounds_join(placed, lights[i].box);
    LightBound all = count ? light_bound_over(lights, count) : (LightBound){0};
    vec3 centre = centre_of(&all);
    vec3 extent = max3(placed.max - centre, centre - placed.min) * (1 + 0x1p-22f);
    float radius = maxf(0.5f * bounds_diagonal(all.box), LEAST_RADIUS);
    Float4 *rows[3][3] = {{&node->centre_x, &node->axis_x, &node->extent_x},
                          {&node->centre_y, &node->axis_y, &node->extent_y},
                          {&node->centre_z, &node->axis_z, &node->extent_z}};
    for (int axis = 0; axis < 3; axis++) {
        set_lane(rows[axis][0], lane, centre[axis]);
        set_lane(rows[axis][1], lane, all.axis[axis]);
        set_lane(rows[axis][2], lane, maxf(extent[axis], -FAR_AWAY));
    }
    set_lane(&node->radius, lane, radius);
    set_lane(&node->cos_spread, lane, cosf(all.spread_radians));
    set_lane(&node->sin_spread, lane, maxf(sinf(all.spread_radians), 0));
    set_lane(&node->power, lane, all.power);
    set_lane(&node->reach, lane, minf(all.range + radius, FAR_AWAY));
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

// Fills nodes from `*used` on, and returns the first.
static uint32_t build(Part whole, uint32_t place, int depth, LightNode *nodes, uint32_t *used) {
    Part parts[4] = {whole};
    for (uint32_t count = 1; count < 4 && count < whole.count; count++) {
        uint32_t most = 0;
        for (uint32_t i = 1; i < count; i++)
            if (parts[i].count > parts[most].count) most = i;
        Part part = parts[most];
        size_t first = depth < MAX_UNEVEN_DEPTH ? split(part.lights, part.count) : part.count / 2;
        // Neighbours stay side by side, so that near random numbers choose near lights.
        memmove(&parts[most + 1], &parts[most], (count - most) * sizeof *parts);
        parts[most].count = first;
        parts[most + 1] = (Part){part.lights + first, part.count - first};
    }
    uint32_t at = (*used)++;
    nodes[at] = (LightNode){.place = place};
    for (uint32_t lane = 0; lane < 4; lane++) {
        light_node_set_bound(&nodes[at], lane, parts[lane].lights, parts[lane].count);
        nodes[at].children[lane] = parts[lane].count > 1 ? build(parts[lane], 4 * at + lane, depth + 1, nodes, used)
                                   : parts[lane].count   ? LIGHT_LEAF + parts[lane].lights->light
                                                         : NONE;
    }
    return at;
}

size_t light_tree_build_at(LightBound *lights, size_t light_count, LightNode *nodes, uint32_t root) {
    uint32_t used = root;
    if (light_count) build((Part){lights, light_count}, NONE, 0, nodes, &used);
    return used - root;
}

void light_node_set_power(LightNode *node, uint32_t lane, float power) { set_lane(&node->power, lane, power); }
