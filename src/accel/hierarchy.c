// Stich, Friedrich and Dietrich, "Spatial Splits in Bounding Volume Hierarchies", 2009.
//
// Embree chooses the tree, and this file clips leaves for it.
#include "accel/hierarchy.h"

#include "accel/embree.h"

// ThreadSanitizer cannot see how Embree orders the work of its threads. So it is told that a build and its callbacks,
// which all know its leaves, follow one another.
#ifdef LUXEL_THREAD_SANITIZER
void __tsan_acquire(void *address), __tsan_release(void *address);
static void *begin_turn(const void *leaves) { return __tsan_acquire((void *)leaves), (void *)leaves; }
static void end_turn(void **leaves) { __tsan_release(*leaves); }
#define TAKES_A_TURN(leaves) SCOPED(end_turn) __attribute__((unused)) void *turn = begin_turn(leaves)
#else
#define TAKES_A_TURN(leaves) (void)(leaves)
#endif

static struct RTCBounds to_embree(Bounds box) {
    return (struct RTCBounds){box.min[0], box.min[1], box.min[2], 0, box.max[0], box.max[1], box.max[2], 0};
}

static void *create_node(RTCThreadLocalAllocator allocator, unsigned child_count, void *user) {
    TAKES_A_TURN(user);
    size_t size = sizeof(BuildNode) + child_count * sizeof(struct BuildChild);
    BuildNode *node = rtcThreadLocalAlloc(allocator, size, _Alignof(BuildNode));
    if (node) *node = (BuildNode){.child_count = child_count};
    return node;
}

static void *create_group(RTCThreadLocalAllocator allocator, const struct RTCBuildPrimitive *items, size_t count,
                          void *user) {
    TAKES_A_TURN(user);
    BuildNode *group = create_node(allocator, 0, user);
    for (size_t i = 0; group && i < count; i++) group->leaves[group->leaf_count++] = items[i].primID;
    return group;
}

static void set_children(void *node, void **children, unsigned count, void *user) {
    TAKES_A_TURN(user);
    for (unsigned i = 0; node && i < count; i++) ((BuildNode *)node)->children[i].node = children[i];
}

static void set_boxes(void *node, const struct RTCBounds **boxes, unsigned count, void *user) {
    TAKES_A_TURN(user);
    for (unsigned i = 0; node && i < count; i++) ((BuildNode *)node)->children[i].box = from_embree(boxes[i]);
}

// The bounds of what lies below and above a plane. Most of a build's time goes here.
static void clip_pair(const BvhCell *pair, unsigned axis, float plane, Bounds sides[2]) {
    static const int edges[][2] = {{0, 1}, {1, 2}, {2, 0}, {3, 2}, {1, 3}};
    const float *places = pair->leaf.rows[axis];
    vec3 corners[4];
    Bounds below = BOUNDS_EMPTY, above = BOUNDS_EMPTY;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        corners[i] = bvh_corner(pair, i);
        if (places[i] <= plane) below = bounds_add(below, corners[i]);
        if (places[i] >= plane) above = bounds_add(above, corners[i]);
    }
#pragma GCC unroll 5
    for (size_t i = 0; i < COUNT_OF(edges); i++) {
        int from = edges[i][0], to = edges[i][1];
        if ((places[from] < plane) == (places[to] < plane)) continue;
        float along = (plane - places[from]) / (places[to] - places[from]);
        vec3 crossing = corners[from] + (corners[to] - corners[from]) * along;
        below = bounds_add(below, crossing);
        above = bounds_add(above, crossing);
    }
    sides[0] = below;
    sides[1] = above;
}

static void split_leaf(const struct RTCBuildPrimitive *item, unsigned axis, float plane, struct RTCBounds *below,
                       struct RTCBounds *above, void *user) {
    TAKES_A_TURN(user);
    const BvhLeaf *leaf = (const BvhLeaf *)user + item->primID;
    Bounds whole = {vec3(item->lower_x, item->lower_y, item->lower_z),
                    vec3(item->upper_x, item->upper_y, item->upper_z)};
    Bounds sides[2] = {whole, whole};
    if (!(leaf->cell.leaf.bits & BVH_INSTANCE)) clip_pair(&leaf->cell, axis, plane, sides);
    Lanes on_axis = (Lanes){0, 1, 2, 3} == (int32_t)axis;
    vec3 cut = vec3(plane, plane, plane);
    for (int side = 0; side < 2; side++) {
        Bounds box = bounds_empty(sides[side]) ? whole : bounds_with_margin(sides[side], leaf->bounds);
        if (side == 0) box.max = select3(on_axis, cut, box.max);
        if (side == 1) box.min = select3(on_axis, cut, box.min);
        box.min = min3(max3(box.min, whole.min), whole.max);
        box.max = max3(min3(box.max, whole.max), box.min);
        *(side ? above : below) = to_embree(box);
    }
}

static void begin_callbacks(const BvhLeaf *leaves) { TAKES_A_TURN(leaves); }

bool hierarchy_build(Context *cx, Builder *builder, const BvhLeaf *leaves, size_t leaf_count, HierarchyRules rules,
                     Hierarchy *hierarchy) {
    if (!hierarchy->memory) hierarchy->memory = rtcNewBVH(embree_device(builder));
    if (!embree_check(cx, embree_device(builder))) return false;
    size_t capacity = leaf_count + leaf_count / 2; // The rest is for the halves of split leaves.
    OWNED char *block = mem_alloc_raw(cx, capacity + 1, sizeof(struct RTCBuildPrimitive));
    if (!block) return false;
    struct RTCBuildPrimitive *items = (void *)(block + -(uintptr_t)block % _Alignof(struct RTCBuildPrimitive));
    for (uint32_t i = 0; i < leaf_count; i++) {
        Bounds box = leaf_box(&leaves[i]);
        items[i] =
            (struct RTCBuildPrimitive){box.min[0], box.min[1], box.min[2], 0, box.max[0], box.max[1], box.max[2], i};
    }
    struct RTCBuildArguments arguments = rtcDefaultBuildArguments();
    arguments.buildQuality = rules.whole_leaves ? RTC_BUILD_QUALITY_MEDIUM : RTC_BUILD_QUALITY_HIGH;
    arguments.maxBranchingFactor = rules.width;
    arguments.maxDepth = rules.deepest;
    arguments.sahBlockSize = arguments.minLeafSize = arguments.maxLeafSize = rules.group_size;
    arguments.bvh = hierarchy->memory;
    arguments.primitives = items;
    arguments.primitiveCount = leaf_count;
    arguments.primitiveArrayCapacity = capacity;
    arguments.createNode = create_node;
    arguments.setNodeChildren = set_children;
    arguments.setNodeBounds = set_boxes;
    arguments.createLeaf = create_group;
    arguments.splitPrimitive = split_leaf;
    arguments.userPtr = (void *)leaves;
    begin_callbacks(leaves);
    hierarchy->root = rtcBuildBVH(&arguments);
    TAKES_A_TURN(leaves);
    return embree_check(cx, embree_device(builder));
}

void hierarchy_free(Hierarchy *hierarchy) {
    if (hierarchy->memory) rtcReleaseBVH(hierarchy->memory);
}
