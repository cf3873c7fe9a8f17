// BVH traversal and ray-triangle intersection on the host, one ray against eight boxes or triangles at a time.
//
// Wald, Woop, Benthin, Johnson and Ernst, "Embree: A Kernel Framework for Efficient CPU Ray Tracing", 2014.
// Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013.
// Ize, "Robust BVH Ray Traversal", 2013.
//
// A box only ever errs by being hit, and triangles are tested with no fused multiply-add. So every processor finds the
// same bits.
#pragma once

#include "accel/cpu_trees.h"
#include "accel/simd.h"

#include <float.h>

// In units in the last place. It covers the rounding of a distance to a box, and the builder covers the rest.
#define BOX_SLACK 32u
#define SMALLEST_DIRECTION 1e-20f

// A ray in the space of the tree that it is walking.
typedef struct LocalRay {
    Simd scale[3], shift[3];              // The distance to a plane is its place times the scale, plus the shift.
    size_t near_planes[3], far_planes[3]; // Where in a node they are, in floats.

    // These have the axis along which the direction is longest last. The shear lays the direction along it.
    size_t axes[3];
    float origin[3], inverse[3], shear[2];
} LocalRay;

typedef struct Query {
    const CpuAccel *tree;
    Ray ray;
    bool takes_all;           // Neither masks nor culling can reject a triangle.
    const PlacedBlas *inside; // Null among merged triangles.
    Hit hit;
} Query;

static inline bool is_sound(vec3 origin, vec3 direction) {
    Lanes bounded = (abs3(origin) < BVH_LARGEST_VALUE) & (abs3(direction) < BVH_LARGEST_VALUE);
    return (lane_bits(bounded) & 7) == 7 && (lane_bits(direction != 0) & 7);
}

static inline vec3 inverse_of(vec3 direction) {
    return 1.0f / select3(abs3(direction) < SMALLEST_DIRECTION, splat3(SMALLEST_DIRECTION), direction);
}

HOT_FN void set_local_ray(LocalRay *local, vec3 origin, vec3 direction) {
    vec3 inverse = inverse_of(direction), size = abs3(direction);
    vec3 shift = -origin * inverse;
    uint32_t backward = lane_bits((Lanes)inverse);
#pragma GCC unroll 3
    for (size_t axis = 0; axis < 3; axis++) {
        local->scale[axis] = simd_splat(inverse[axis]);
        local->shift[axis] = simd_splat(shift[axis]);
        local->near_planes[axis] = (2 * axis + (backward >> axis & 1)) * WIDE;
        local->far_planes[axis] = local->near_planes[axis] ^ WIDE;
    }
    size_t not_x = size[0] <= maxf(size[1], size[2]), last = not_x + (not_x & (size[1] <= size[2]));
#pragma GCC unroll 3
    for (size_t i = 0; i < 3; i++) {
        size_t axis = local->axes[i] = 0x249 >> 2 * (last + i) & 3; // The cycle 1, 2, 0, 1, 2.
        local->origin[i] = origin[axis];
        local->inverse[i] = inverse[axis];
        if (i < 2) local->shear[i] = -direction[axis] * inverse[last];
    }
}

// ---- Triangles ----

// The ray crosses triangle `lane` of the group. `weights` are those of the strip's corners, and `clockwise` is their
// winding as the ray sees it. Returns whether it has become the query's hit.
HOT_FN bool commit_hit(Query *query, const WideGroup *group, uint32_t lane, float distance, const float weights[3],
                       bool clockwise) {
    Hit *hit = &query->hit;
    uint32_t slot = lane % WIDE_PAIRS, second = lane / WIDE_PAIRS, bits = group->bits[slot];
    uint32_t instance = query->inside ? query->inside->instance : group->instances[slot];
    uint32_t element = group->elements[lane];
    bool wins_tie = instance < hit->instance || (instance == hit->instance && element < hit->element);
    if (distance > hit->distance || (distance == hit->distance && !wins_tie)) return false;
    if (!query->takes_all) {
        bool masked = !query->inside && !has(query->tree->masks.at[instance], query->ray.mask);
        bool two_sided = has(query->inside ? query->inside->bits : bits, BVH_TWO_SIDED);
        bool back = clockwise ^ has(bits, BVH_MIRRORED) ^ second;
        if (masked || (has(query->ray.flags, RAY_CULL_BACKS) && back && !two_sided)) return false;
    }

    // The second triangle's own order is that of the strip, reversed.
    static const uint8_t corners[2][3][2] = {{{1, 2}, {0, 1}, {2, 0}}, {{1, 0}, {2, 1}, {0, 2}}};
    const uint8_t *own = corners[second][bits >> (BVH_TURN_SHIFT + 2 * second) & 3];
    *hit = (Hit){instance, element, distance, vec2(weights[own[0]], weights[own[1]])};
    return true;
}

// Returns whether it has found a hit.
HOT_FN bool test_group(Query *query, const LocalRay *local, const WideGroup *group, bool any_hit) {
    bool found = false;
#pragma GCC unroll 2
    for (uint32_t first = 0; first < WIDE; first += SIMD_LANES) {
        Simd corners[3][3], x[3], y[3], *z = corners[2]; // By axis, from the ray's origin.
#pragma GCC unroll 3
        for (uint32_t i = 0; i < 3; i++) {
#pragma GCC unroll 3
            for (int axis = 0; axis < 3; axis++)
                corners[axis][i] =
                    simd_load(&group->rows[local->axes[axis]][i * WIDE_PAIRS + first]) - local->origin[axis];
            x[i] = corners[0][i] + z[i] * local->shear[0];
            y[i] = corners[1][i] + z[i] * local->shear[1];
        }
        // The two triangles on an edge get exact opposites, so no ray passes between them.
        Simd u = x[1] * y[2] - y[1] * x[2], v = x[2] * y[0] - y[2] * x[0], w = x[0] * y[1] - y[0] * x[1];
        SimdInts inside = ((u >= 0) & (v >= 0) & (w >= 0)) ^ ((u <= 0) & (v <= 0) & (w <= 0));
        Simd scale = 1 / (u + v + w);
        // All faces in a plane that is square to an axis get one distance, so they tie however they are triangulated.
        Simd distance = (z[0] + (v * (z[1] - z[0]) + w * (z[2] - z[0])) * scale) * local->inverse[2];
#pragma GCC unroll 2
        for (int axis = 0; axis < 2; axis++) {
            const Simd *at = corners[axis];
            distance = simd_select((at[0] == at[1]) & (at[0] == at[2]), at[0] * local->inverse[axis], distance);
        }
        uint32_t crossed = simd_bits(inside & (distance > query->ray.near) & (distance <= query->hit.distance));
        if (any_hit && crossed && query->takes_all) {
            query->hit.instance = 0;
            return true;
        }
        for (; crossed; crossed &= crossed - 1) {
            uint32_t i = (uint32_t)lowest_bit(crossed);
            float weights[3] = {u[i] * scale[i], v[i] * scale[i], w[i] * scale[i]};
            found |=
                commit_hit(query, group, first + i, distance[i], weights, (scale[i] > 0) == (local->inverse[2] > 0));
            if (any_hit && found) return true;
        }
    }
    return found;
}

// ---- Trees ----

// Returns a bit for each child whose box the ray enters, and sets the distances at which it does.
HOT_FN uint32_t test_node(const LocalRay *local, const WideNode *node, Simd near, Simd far, float distances[WIDE]) {
    uint32_t missed = 0;
#pragma GCC unroll 2
    for (uint32_t first = 0; first < WIDE; first += SIMD_LANES) {
        const float *planes = (const float *)node + first;
        Simd in[3], out[3];
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            Simd scale = local->scale[axis], shift = local->shift[axis];
            in[axis] = simd_multiply_add(simd_load(planes + local->near_planes[axis]), scale, shift);
            out[axis] = simd_multiply_add(simd_load(planes + local->far_planes[axis]), scale, shift);
        }
        SimdInts enter = (SimdInts)simd_later(simd_later(in[0], in[1]), simd_later(in[2], near)) - (int32_t)BOX_SLACK;
        Simd leave = simd_sooner(simd_sooner(out[0], out[1]), simd_sooner(out[2], far));
        simd_store(distances + first, (Simd)enter);
        missed |= simd_bits(enter > (SimdInts)leave) << first;
    }
    return missed ^ ((1u << WIDE) - 1);
}

// A child that waits on the stack: the bits of its distance, and under them its reference.
typedef uint64_t Waiting;

// Also starts to fetch it.
HOT_FN Waiting take_child(WideCell *cells, const WideNode *node, const float *distances, uint32_t *entered) {
    int slot = lowest_bit(*entered);
    *entered &= *entered - 1;
    const char *child = (const char *)cells + (size_t)node->children[slot] * WIDE_UNIT;
    for (size_t line = 0; line < sizeof(WideCell); line += 64) __builtin_prefetch(child + line);
    return (Waiting)float_bits(distances[slot]) << 32 | node->children[slot];
}

HOT_FN void order_children(Waiting *farther, Waiting *nearer) {
    Waiting a = *farther, b = *nearer;
    *farther = a > b ? a : b;
    *nearer = a > b ? b : a;
}

// Returns one of the children that the ray enters, and pushes the rest. If `in_order`, the nearest come first.
HOT_FN uint32_t descend(WideCell *cells, const WideNode *node, const float *distances, uint32_t entered, bool in_order,
                        Waiting **top) {
    Waiting next = take_child(cells, node, distances, &entered), *bottom = *top;
    while (entered) {
        Waiting other = next;
        next = take_child(cells, node, distances, &entered);
        if (in_order) {
            order_children(&other, &next);
            for (Waiting *at = bottom; at < *top; at++) order_children(at, &other);
        }
        *(*top)++ = in_order ? other : (uint32_t)other;
    }
    return (uint32_t)next;
}

static bool search_instance(Query *query, const PlacedBlas *placed, uint32_t mask);

// Returns whether the query is answered, which only one for any hit can be before the end.
HOT_FN bool walk(Query *query, WideCell *cells, vec3 origin, vec3 direction, bool any_hit, bool over_instances) {
    LocalRay local;
    set_local_ray(&local, origin, direction);
    Simd near = simd_splat(bits_float(float_bits(query->ray.near) + BOX_SLACK)); // So that no distance is below 0.
    Simd far = simd_splat(query->hit.distance);
    Waiting stack[WIDE_DEEPEST * (WIDE - 1) + 1], *top = stack;
    for (uint32_t at = 0;;) {
        if (!has(at, WIDE_LEAF)) {
            const WideNode *node = &wide_cell(cells, at)->node;
            float distances[WIDE];
            uint32_t entered = test_node(&local, node, near, far, distances);
            if (entered) {
                at = descend(cells, node, distances, entered, !any_hit, &top);
                continue;
            }
        } else if (over_instances) {
            const PlacedBlas *placed = &query->tree->placed.at[at >> 1];
            if (search_instance(query, placed, query->tree->masks.at[placed->instance])) return true;
            far = simd_splat(query->hit.distance);
        } else if (test_group(query, &local, &wide_cell(cells, at)->group, any_hit)) {
            if (any_hit) return true;
            far = simd_splat(query->hit.distance);
        }
        do {
            if (top == stack) return false;
            top--;
            at = (uint32_t)*top;
        } while (!any_hit && *top >> 32 > float_bits(query->hit.distance));
    }
}

HOT_FN bool search_triangles(Query *query, WideCell *cells, vec3 origin, vec3 direction) {
    return has(query->ray.flags, RAY_ANY_HIT) ? walk(query, cells, origin, direction, true, false)
                                              : walk(query, cells, origin, direction, false, false);
}

static bool search_instance(Query *query, const PlacedBlas *placed, uint32_t mask) {
    if (!(mask & query->ray.mask & 0xffu)) return false;
    vec3 origin = affine_point(&placed->local_from_world, query->ray.origin);
    vec3 direction = affine_vector(&placed->local_from_world, query->ray.direction);
    query->inside = placed;
    return is_sound(origin, direction) && search_triangles(query, placed->blas, origin, direction);
}

// A node or a leaf of the dynamic TLAS, whose box the ray enters.
typedef struct DynamicWaiting {
    uint32_t number;
    bool is_leaf;
    float enter;
} DynamicWaiting;

static void search_dynamic(Query *query) {
    const CpuAccel *tree = query->tree;
    const vec3 origin = query->ray.origin, inverse = inverse_of(query->ray.direction);
    DynamicWaiting stack[TLAS_STACK + 1];
    stack[0] = (DynamicWaiting){tree->dynamic.root, false, 0};
    for (uint32_t top = 1; top;) {
        DynamicWaiting next = stack[--top];
        if (next.enter > query->hit.distance) continue;
        if (next.is_leaf) {
            const PlacedBlas *placed = &tree->dynamic_placed.at[next.number];
            if (search_instance(query, placed, placed->bits)) return;
            continue;
        }
        const TlasNode *node = &tree->dynamic.nodes.at[next.number];
        for (uint32_t slot = 0, bottom = top; slot < node->count; slot++) {
            vec3 low = (node->boxes[slot].min - origin) * inverse, high = (node->boxes[slot].max - origin) * inverse;
            float enter = maxf(largest(min3(low, high)), query->ray.near) * (1 - BOX_SLACK * 0x1p-24f);
            if (enter > -largest(-max3(low, high))) continue;
            uint32_t at = top++;
            for (; at > bottom && stack[at - 1].enter < enter; at--) stack[at] = stack[at - 1];
            stack[at] = (DynamicWaiting){node->children[slot], !node->height, enter};
        }
    }
}

static __attribute__((noinline)) Hit search_instances(Query query) {
    WideCell *built = query.tree->instances.cells;
    bool answered = built && walk(&query, built, query.ray.origin, query.ray.direction, false, true);
    if (!answered && !dynamic_tlas_is_empty(&query.tree->dynamic)) search_dynamic(&query);
    return query.hit;
}

// One wide store, since the caller may copy it with one wide load.
HOT_FN Hit written_whole(Hit hit) {
    Lanes head = {(int32_t)hit.instance, (int32_t)hit.element, (int32_t)float_bits(hit.distance), 0};
    memcpy(&hit, &head, sizeof head);
    return hit;
}

HOT_FN Hit traverse(const CpuAccel *tree, Ray ray) {
    ray.near = maxf(ray.near, 0);
    bool takes_all = has(tree->common_mask, ray.mask) && !has(ray.flags, RAY_CULL_BACKS);
    Query query = {tree, ray, takes_all, NULL, {NONE, NONE, minf(ray.far, FLT_MAX), vec2(0, 0)}};
    if (!is_sound(ray.origin, ray.direction) || !(ray.near < ray.far)) return query.hit;
    bool answered = tree->merged.cells && search_triangles(&query, tree->merged.cells, ray.origin, ray.direction);
    if (!answered && (tree->instances.cells || !dynamic_tlas_is_empty(&tree->dynamic))) return search_instances(query);
    return written_whole(query.hit);
}
