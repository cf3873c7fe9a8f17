// BVH traversal and ray-triangle intersection: trace() on a GPU, over the two-level, four-wide BVH of bvh_format.h.
//
// Aila and Laine, "Understanding the Efficiency of Ray Traversal on GPUs", 2009.
// Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013.
// Ize, "Robust BVH Ray Traversal", 2013.
#include "shaders/layout/bvh_format.h"
#include "shaders/layout/ray.h"

#extension GL_EXT_control_flow_attributes : require

layout(buffer_reference, scalar, buffer_reference_align = 16) restrict readonly buffer BvhRows { uvec4 at[]; };

// References that are no cell's. Both count as leaves.
#define BVH_DONE 0xffffffffu
#define BVH_LEAVE_INSTANCE 0xfffffffeu

#define BVH_MISSED 0xffffffffu // The key of a child whose box the ray misses.
#define BVH_SLACK 0.999998f    // Covers the rounding of a distance to a box. The builder covers the rest.

// The rays of a warp that have reached a leaf wait for those that have not, but for no more than this many nodes.
#define BVH_NODES_PER_TURN 3

// A ray in the space of the tree that it is walking.
struct BvhRay {
    vec3 origin, inverse;
    uint axis;  // Along which the direction is longest.
    vec3 shear; // Takes the direction to (0, 0, 1), once `axis` is last.
};

uint bvh_row(uint reference) { return (reference >> BVH_CELL_SHIFT) * 4u; }

vec3 bvh_axis_last(vec3 v, uint axis) { return axis == 0u ? v.yzx : axis == 1u ? v.zxy : v; }

// False for NaN too.
bool bvh_is_valid_ray(vec3 origin, vec3 direction) {
    uvec3 bits = max(floatBitsToUint(origin) & 0x7fffffffu, floatBitsToUint(direction) & 0x7fffffffu);
    return max(max(bits.x, bits.y), bits.z) < floatBitsToUint(BVH_LARGEST_VALUE) && direction != vec3(0.0);
}

BvhRay bvh_ray(vec3 origin, vec3 direction) {
    vec3 size = abs(direction);
    BvhRay ray;
    ray.origin = origin;
    ray.inverse = 1.0 / mix(direction, vec3(1e-20), lessThan(size, vec3(1e-20)));
    ray.axis = size.x > max(size.y, size.z) ? 0u : size.y > size.z ? 1u : 2u;
    ray.shear = vec3(-bvh_axis_last(direction, ray.axis).xy, 1.0) * bvh_axis_last(ray.inverse, ray.axis).z;
    return ray;
}

void bvh_slabs(uvec4 words, float inverse, float offset, inout vec4 enter, inout vec4 leave) {
    vec4 middle = uintBitsToFloat(words) * inverse + offset;
    vec4 radius = abs(uintBitsToFloat(words << BVH_RADIUS_SHIFT));
    enter = max(enter, middle - radius * abs(inverse));
    leave = min(leave, middle + radius * abs(inverse));
}

// A key for each child: the bits of its distance, with its step from the link in the lowest five.
uvec4 bvh_test_node(BvhRows rows, uint row, BvhRay ray, float near, float far, out uint link) {
    uvec4 head = rows.at[row + 3u];
    link = head.w;
    precise vec3 offset = (uintBitsToFloat(head.xyz) - ray.origin) * ray.inverse;
    vec4 enter = vec4(near), leave = vec4(far);
    bvh_slabs(rows.at[row], ray.inverse.x, offset.x, enter, leave);
    bvh_slabs(rows.at[row + 1u], ray.inverse.y, offset.y, enter, leave);
    bvh_slabs(rows.at[row + 2u], ray.inverse.z, offset.z, enter, leave);
    enter *= BVH_SLACK;
    uvec4 keys = floatBitsToUint(enter) & ~31u | uvec4(0u, 1u, 2u, 3u) * BVH_CHILD_STEP;
    return mix(uvec4(BVH_MISSED), keys, lessThanEqual(enter, leave));
}

uvec2 bvh_ordered(uvec2 keys) { return uvec2(min(keys.x, keys.y), max(keys.x, keys.y)); }

uvec4 bvh_nearest_first(uvec4 keys) {
    keys.xy = bvh_ordered(keys.xy);
    keys.zw = bvh_ordered(keys.zw);
    keys.xz = bvh_ordered(keys.xz);
    keys.yw = bvh_ordered(keys.yw);
    keys.yz = bvh_ordered(keys.yz);
    return keys;
}

// Unfused, so that the two triangles on an edge get exact opposites and no ray passes between them.
float bvh_edge(vec2 p, vec2 q) {
    precise float area = p.x * q.y - p.y * q.x;
    return area;
}

bool bvh_is_inside(vec3 weights) {
    return min(min(weights.x, weights.y), weights.z) >= 0.0 || max(max(weights.x, weights.y), weights.z) <= 0.0;
}

// Takes a triangle that the ray's line passes through, if it is nearer than `hit`. `back` has the sign that the sum of
// the weights has on a side to be culled, or is 0.
void bvh_commit_hit(vec3 weights, vec3 depths, float back, uint instance, uint element, uint turn, float near, inout Hit hit) {
    float sum = weights.x + weights.y + weights.z;
    weights *= 1.0 / sum;
    // Taken from the first corner, the distance to a face that is square to the ray's axis is the same all over it.
    precise float distance = depths.x + fma(weights.y, depths.y - depths.x, weights.z * (depths.z - depths.x));
    bool wins_tie = instance < hit.instance || (instance == hit.instance && element < hit.element);
    bool nearer = distance < hit.distance || (distance == hit.distance && wins_tie);
    if (sum != 0.0 && sum * back <= 0.0 && distance > near && nearer)
        hit = Hit(instance, element, distance, turn == 0u ? weights.yz : turn == 1u ? weights.xy : weights.zx);
}

void bvh_test_pair(BvhRows rows, uint row, uvec4 head, BvhRay ray, bool cull, float near, inout Hit hit) {
    // Reading the rows in another order permutes the axes at no cost.
    uvec3 order = (uvec3(0x09u, 0x12u, 0x24u) >> 2u * ray.axis) & 3u;
    vec3 origin = bvh_axis_last(ray.origin, ray.axis);
    precise vec4 z = uintBitsToFloat(rows.at[row + order.z]) - origin.z;
    precise vec4 x = fma(z, vec4(ray.shear.x), uintBitsToFloat(rows.at[row + order.x]) - origin.x);
    precise vec4 y = fma(z, vec4(ray.shear.y), uintBitsToFloat(rows.at[row + order.y]) - origin.y);
    vec2 a = vec2(x[0], y[0]), b = vec2(x[1], y[1]), c = vec2(x[2], y[2]), d = vec2(x[3], y[3]);
    vec3 first = vec3(bvh_edge(b, c), bvh_edge(c, a), bvh_edge(a, b));
    vec3 second = vec3(-first.x, bvh_edge(b, d), bvh_edge(d, c));
    bool in_first = bvh_is_inside(first), in_second = bvh_is_inside(second);
    if (!in_first && !in_second) return;

    z *= ray.shear.z;
    float back = !cull ? 0.0 : (head.w & BVH_MIRRORED) != 0u ? -sign(ray.shear.z) : sign(ray.shear.z);
    uint turns = head.w >> BVH_TURN_SHIFT;
    bvh_commit_hit(in_first ? first : second, in_first ? z.xyz : z.wzy, back, head.x, in_first ? head.y : head.z,
              in_first ? turns & 3u : turns >> 2u, near, hit);
    if (in_first && in_second) bvh_commit_hit(second, z.wzy, back, head.x, head.z, turns >> 2u, near, hit);
}

// Moves the ray into an instance's space, unless it cannot hit anything there.
bool bvh_enter(BvhRows rows, uint row, Ray ray, inout BvhRay local) {
    mat3x4 local_from_world = mat3x4(uintBitsToFloat(rows.at[row]), uintBitsToFloat(rows.at[row + 1u]),
                                     uintBitsToFloat(rows.at[row + 2u]));
    vec3 origin = vec4(ray.origin, 1.0) * local_from_world, direction = vec4(ray.direction, 0.0) * local_from_world;
    if (!bvh_is_valid_ray(origin, direction)) return false;
    local = bvh_ray(origin, direction);
    return true;
}

// In the larger kernels that trace voxels too, NVIDIA's compiler moves a stack of 32-bit words into registers, and the
// traversal then runs at a tenth of its speed. It leaves 64-bit ones in memory.
uint bvh_stack[BVH_STACK_SIZE], bvh_top;
uint64_t bvh_wide_stack[BVH_STACK_SIZE];

void bvh_push(uint reference) {
    if (WITH_VOLUMES)
        bvh_wide_stack[bvh_top] = packUint2x32(uvec2(reference ^ bvh_top, bvh_top));
    else
        bvh_stack[bvh_top] = reference;
    bvh_top++;
}

uint bvh_pop() {
    bvh_top--;
    if (!WITH_VOLUMES) return bvh_stack[bvh_top];
    uvec2 halves = unpackUint2x32(bvh_wide_stack[bvh_top]);
    return halves.x ^ halves.y;
}

Hit trace(AccelAddress accel, Ray ray) {
    BvhRows rows = BvhRows(accel);
    Hit hit = Hit(NONE, NONE, min(ray.far, 3e38), vec2(0.0));
    float near = ray.near > 0.0 ? ray.near : 0.0;
    BvhRay local = bvh_ray(ray.origin, ray.direction);
    uint entered = NONE; // The instance that the traversal is inside.
    bool instance_two_sided = false, any_hit = (ray.flags & RAY_ANY_HIT) != 0u;

    bvh_top = 0u;
    bvh_push(BVH_DONE);
    uint at = bvh_is_valid_ray(ray.origin, ray.direction) && near < ray.far ? 0u : BVH_DONE;
    while (at != BVH_DONE) {
        [[dont_unroll]] for (int i = 0; i < BVH_NODES_PER_TURN && (at & BVH_LEAF) == 0u; i++) {
            uint link;
            uvec4 keys = bvh_test_node(rows, bvh_row(at), local, near, hit.distance, link);
            if (!any_hit) keys = bvh_nearest_first(keys);
            if (keys.w != BVH_MISSED) bvh_push(link + (keys.w & 31u));
            if (keys.z != BVH_MISSED) bvh_push(link + (keys.z & 31u));
            if (keys.y != BVH_MISSED) bvh_push(link + (keys.y & 31u));
            at = keys.x != BVH_MISSED ? link + (keys.x & 31u) : bvh_pop();
        }
        if ((at & BVH_LEAF) == 0u || at == BVH_DONE) continue;

        if (at == BVH_LEAVE_INSTANCE) {
            local = bvh_ray(ray.origin, ray.direction);
            entered = NONE;
            instance_two_sided = false;
        } else {
            uint row = bvh_row(at);
            uvec4 head = rows.at[row + 3u];
            bool wanted = (head.w & ray.mask & 0xffu) != 0u, two_sided = (head.w & BVH_TWO_SIDED) != 0u;
            if (wanted && (head.w & BVH_INSTANCE) == 0u) {
                head.x = min(head.x, entered);
                bool cull = (ray.flags & RAY_CULL_BACKS) != 0u && !two_sided && !instance_two_sided;
                bvh_test_pair(rows, row, head, local, cull, near, hit);
                if (any_hit && hit.instance != NONE) bvh_top = 1u;
            } else if (wanted && bvh_enter(rows, row, ray, local)) {
                entered = head.x;
                instance_two_sided = two_sided;
                bvh_push(BVH_LEAVE_INSTANCE);
                bvh_push(head.y);
            }
        }
        at = bvh_pop();
    }
    return hit;
}
