// Stich, Friedrich and Dietrich, "Spatial Splits in Bounding Volume Hierarchies", 2009.
//
// Embree chooses the tree, and this file clips leaves for it and encodes the nodes.
#include "accel/bvh_nodes.h"

#include "accel/embree.h"

enum {
    WIDTH = 4,
    DEEPEST_FIRST_TRY = 48,
    MOST_CELLS = 1 << 26, // Some drivers index an array with 32 bits of bytes.
};

// A node or a leaf of Embree's tree.
typedef struct BuildNode {
    uint32_t child_count; // 0 for a leaf, which ends after `leaf`.
    uint32_t leaf;
    const struct BuildNode *children[WIDTH];
    Bounds boxes[WIDTH];
} BuildNode;

static struct RTCBounds to_embree(Bounds box) {
    return (struct RTCBounds){box.min[0], box.min[1], box.min[2], 0, box.max[0], box.max[1], box.max[2], 0};
}

static Bounds with_margin(Bounds box, const BvhLeaf *leaf) { return bounds_with_margin(box, leaf->bounds); }

static void *create_node(RTCThreadLocalAllocator allocator, unsigned child_count, void *user) {
    (void)user;
    BuildNode *node = rtcThreadLocalAlloc(allocator, sizeof(BuildNode), _Alignof(BuildNode));
    if (node) node->child_count = child_count;
    return node;
}

static void *create_leaf(RTCThreadLocalAllocator allocator, const struct RTCBuildPrimitive *items, size_t count,
                         void *user) {
    (void)count, (void)user;
    BuildNode *leaf = rtcThreadLocalAlloc(allocator, offsetof(BuildNode, children), _Alignof(BuildNode));
    if (!leaf) return NULL;
    leaf->child_count = 0;
    leaf->leaf = items->primID;
    return leaf;
}

static void set_children(void *node, void **children, unsigned count, void *user) {
    (void)user;
    for (unsigned i = 0; node && i < count; i++) ((BuildNode *)node)->children[i] = children[i];
}

static void set_boxes(void *node, const struct RTCBounds **boxes, unsigned count, void *user) {
    (void)user;
    for (unsigned i = 0; node && i < count; i++) ((BuildNode *)node)->boxes[i] = from_embree(boxes[i]);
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
    const BvhLeaf *leaf = (const BvhLeaf *)user + item->primID;
    Bounds whole = {vec3(item->lower_x, item->lower_y, item->lower_z),
                    vec3(item->upper_x, item->upper_y, item->upper_z)};
    Bounds sides[2] = {whole, whole};
    if (!(leaf->cell.leaf.bits & BVH_INSTANCE)) clip_pair(&leaf->cell, axis, plane, sides);
    Lanes on_axis = (Lanes){0, 1, 2, 3} == (int32_t)axis;
    vec3 cut = vec3(plane, plane, plane);
    for (int side = 0; side < 2; side++) {
        Bounds box = bounds_empty(sides[side]) ? whole : with_margin(sides[side], leaf);
        if (side == 0) box.max = select3(on_axis, cut, box.max);
        if (side == 1) box.min = select3(on_axis, cut, box.min);
        box.min = min3(max3(box.min, whole.min), whole.max);
        box.max = max3(min3(box.max, whole.max), box.min);
        *(side ? above : below) = to_embree(box);
    }
}

// The tree lasts until `bvh` is built again or released.
static const BuildNode *build_tree(Context *cx, Builder *builder, RTCBVH bvh, const BvhLeaf *leaves, size_t leaf_count,
                                   uint32_t deepest, bool whole_leaves) {
    size_t capacity = leaf_count + leaf_count / 2; // The rest is for the halves of split leaves.
    OWNED char *block = mem_resize(cx, NULL, capacity + 1, sizeof(struct RTCBuildPrimitive));
    if (!block) return NULL;
    struct RTCBuildPrimitive *items = (void *)(block + -(uintptr_t)block % _Alignof(struct RTCBuildPrimitive));
    for (uint32_t i = 0; i < leaf_count; i++) {
        Bounds box = with_margin(leaves[i].bounds, &leaves[i]);
        items[i] =
            (struct RTCBuildPrimitive){box.min[0], box.min[1], box.min[2], 0, box.max[0], box.max[1], box.max[2], i};
    }
    struct RTCBuildArguments arguments = rtcDefaultBuildArguments();
    arguments.buildQuality = whole_leaves ? RTC_BUILD_QUALITY_MEDIUM : RTC_BUILD_QUALITY_HIGH;
    arguments.maxBranchingFactor = WIDTH;
    arguments.maxDepth = deepest;
    arguments.maxLeafSize = 1;
    arguments.bvh = bvh;
    arguments.primitives = items;
    arguments.primitiveCount = leaf_count;
    arguments.primitiveArrayCapacity = capacity;
    arguments.createNode = create_node;
    arguments.setNodeChildren = set_children;
    arguments.setNodeBounds = set_boxes;
    arguments.createLeaf = create_leaf;
    arguments.splitPrimitive = split_leaf;
    arguments.userPtr = (void *)leaves;
    const BuildNode *root = rtcBuildBVH(&arguments);
    return embree_check(cx, embree_device(builder)) ? root : NULL;
}

static uint32_t stack_needed(const BuildNode *built) {
    uint32_t most = 0;
    for (uint32_t i = 0; i < built->child_count; i++)
        most = maxu(most, built->child_count - 1 + stack_needed(built->children[i]));
    return most;
}

// The word whose interval holds `low` to `high`, with room for the rounding of a slab test.
static uint32_t encode_interval(double low, double high) {
    const uint32_t centre_step = 1u << (32 - BVH_RADIUS_SHIFT), radius_step = 1u << BVH_RADIUS_SHIFT;
    double margin = fmax(fabs(low), fabs(high)) * 0x1p-20 + 1e-30;
    uint32_t ideal = float_bits((float)((low + high) / 2));
    // The radius's bits are the tail of the centre, so the two are found together. The radius only grows.
    uint32_t radius = 0;
    for (double needed = (high - low) / 2 + margin;;) {
        radius = maxu(radius + 1, (float_bits((float)needed) + radius_step) >> BVH_RADIUS_SHIFT);
        uint32_t magnitude = maxu(ideal & 0x7fffffffu, 0x01000000u); // Never subnormal, which a GPU may flush.
        uint32_t word = (ideal & 0x80000000u) | (((magnitude - radius + centre_step / 2) & -centre_step) + radius);
        double centre = bits_float(word);
        needed = fmax(centre - low, high - centre) + margin;
        if (bits_float(radius << BVH_RADIUS_SHIFT) >= needed) return word;
    }
}

bool bvh_add_cells(Context *cx, BvhCells *cells, uint32_t count) {
    if (cells->first + cells->count + count > MOST_CELLS)
        return fail(cx, LX_ERROR_LIMIT, "the scene has too many triangles for the GPU; use the CPU");
    for (uint32_t i = 0; i < count; i++)
        if (!array_push(cx, cells, (BvhCell){0})) return false;
    return true;
}

// The first `node_count` of its children are nodes.
static BvhCell encode_node(const Bounds *boxes, uint32_t count, uint32_t node_count, uint32_t first_child) {
    Bounds whole = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < count; i++) whole = bounds_join(whole, boxes[i]);
    vec3 origin = count ? (whole.min + whole.max) * 0.5f : vec3(0, 0, 0);
    BvhCell cell = {.node = {.origin = pack3(origin), .link = first_child << BVH_CELL_SHIFT | (WIDTH - node_count)}};
    for (int axis = 0; axis < 3; axis++) {
        for (uint32_t i = 0; i < count; i++)
            cell.node.boxes[axis][i] =
                encode_interval((double)boxes[i].min[axis] - origin[axis], (double)boxes[i].max[axis] - origin[axis]);
        for (uint32_t i = count; i < WIDTH; i++) cell.node.boxes[axis][i] = BVH_NO_BOX;
    }
    return cell;
}

// As encode_interval(), for three axes at once and with no search: the radius allows for the centre's worst rounding.
static Lanes encode_box_roughly(vec3 low, vec3 high) {
    const int32_t centre_step = 1 << (32 - BVH_RADIUS_SHIFT);
    vec3 centre = (low + high) * 0.5f, size = max3(abs3(centre), splat3(0x1p-125f));
    vec3 needed = (high - low) * 0.5f + size * 0x1.01p-9f + max3(abs3(low), abs3(high)) * 0x1p-19f + 1e-30f;
    Lanes radius = ((Lanes)needed >> BVH_RADIUS_SHIFT) + 1;
    return ((Lanes)centre & INT32_MIN) | ((((Lanes)size - radius + centre_step / 2) & -centre_step) + radius);
}

BvhCell bvh_quick_node(const Bounds *boxes, uint32_t count, uint32_t node_count, uint32_t first_child) {
    Bounds whole = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < count; i++) whole = bounds_join(whole, boxes[i]);
    vec3 origin = count ? (whole.min + whole.max) * 0.5f : vec3(0, 0, 0);
    BvhCell cell = {.node = {.origin = pack3(origin), .link = first_child << BVH_CELL_SHIFT | (WIDTH - node_count)}};
    for (uint32_t i = 0; i < WIDTH; i++) {
        Lanes words = i < count ? encode_box_roughly(boxes[i].min - origin, boxes[i].max - origin)
                                : (Lanes){0} + (int32_t)BVH_NO_BOX;
        for (int axis = 0; axis < 3; axis++) cell.node.boxes[axis][i] = (uint32_t)words[axis];
    }
    return cell;
}

static bool write_node(Context *cx, const BuildNode *built, const BvhLeaf *leaves, const BvhTree *tree, BvhCell *node,
                       BvhCells *cells) {
    uint32_t place = (uint32_t)cells->count, order[WIDTH], count = 0;
    if (!bvh_add_cells(cx, cells, built->child_count)) return false;
    for (uint32_t i = 0; i < built->child_count; i++)
        if (built->children[i]->child_count) order[count++] = i;
    uint32_t node_count = count;
    for (uint32_t i = 0; i < built->child_count; i++)
        if (!built->children[i]->child_count) order[count++] = i;

    Bounds boxes[WIDTH] = {0};
    for (uint32_t i = 0; i < count; i++) boxes[i] = built->boxes[order[i]];
    *node = encode_node(boxes, count, node_count, cells->first + place);

    for (uint32_t i = 0; i < count; i++) {
        const BuildNode *child = built->children[order[i]];
        BvhCell cell;
        if (i < node_count) {
            if (!write_node(cx, child, leaves, tree, &cell, cells)) return false;
        } else {
            cell = leaves[child->leaf].cell;
            if (tree->leaf_cells && !array_push(cx, tree->leaf_cells, cells->first + place + i)) return false;
        }
        cells->at[place + i] = cell;
    }
    return true;
}

static bool write_lone_node(Context *cx, const BvhLeaf *leaves, size_t leaf_count, BvhTree *tree, BvhCells *cells) {
    BuildNode node = {.child_count = (uint32_t)leaf_count}, children[WIDTH];
    for (uint32_t i = 0; i < leaf_count; i++) {
        children[i] = (BuildNode){.leaf = i};
        node.children[i] = &children[i];
        node.boxes[i] = with_margin(leaves[i].bounds, &leaves[i]);
    }
    return write_node(cx, &node, leaves, tree, &tree->root, cells);
}

bool bvh_add_tree(Context *cx, Builder *builder, const BvhLeaf *leaves, size_t leaf_count, BvhTree *tree,
                  BvhCells *cells) {
    tree->stack_needed = WIDTH - 1;
    tree->bounds = BOUNDS_EMPTY;
    for (size_t i = 0; i < leaf_count; i++)
        tree->bounds = bounds_join(tree->bounds, with_margin(leaves[i].bounds, &leaves[i]));
    if (leaf_count <= WIDTH) return write_lone_node(cx, leaves, leaf_count, tree, cells);

    RTCBVH bvh = rtcNewBVH(embree_device(builder));
    if (!embree_check(cx, embree_device(builder))) return false;
    const BuildNode *root = build_tree(cx, builder, bvh, leaves, leaf_count, DEEPEST_FIRST_TRY, tree->whole_leaves);
    // Few trees are so lopsided that they need the depth at which any tree fits.
    if (root && stack_needed(root) > tree->stack_limit)
        root = build_tree(cx, builder, bvh, leaves, leaf_count, tree->stack_limit / (WIDTH - 1), tree->whole_leaves);
    if (root) tree->stack_needed = stack_needed(root);
    bool ok = root && write_node(cx, root, leaves, tree, &tree->root, cells);
    rtcReleaseBVH(bvh);
    return ok;
}
