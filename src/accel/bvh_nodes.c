// Encodes the nodes of the GPU's BVH.
#include "accel/bvh_nodes.h"

#include "accel/hierarchy.h"

enum {
    WIDTH = 4,
    DEEPEST_FIRST_TRY = 48,
    MOST_CELLS = 1 << 26, // Some drivers index an array with 32 bits of bytes.
};

static uint32_t stack_needed(const BuildNode *built) {
    uint32_t most = 0;
    for (uint32_t i = 0; i < built->child_count; i++)
        most = maxu(most, built->child_count - 1 + stack_needed(built->children[i].node));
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
        if (built->children[i].node->child_count) order[count++] = i;
    uint32_t node_count = count;
    for (uint32_t i = 0; i < built->child_count; i++)
        if (!built->children[i].node->child_count) order[count++] = i;

    Bounds boxes[WIDTH] = {0};
    for (uint32_t i = 0; i < count; i++) boxes[i] = built->children[order[i]].box;
    *node = encode_node(boxes, count, node_count, cells->first + place);

    for (uint32_t i = 0; i < count; i++) {
        const BuildNode *child = built->children[order[i]].node;
        BvhCell cell;
        if (i < node_count) {
            if (!write_node(cx, child, leaves, tree, &cell, cells)) return false;
        } else {
            cell = leaves[child->leaves[0]].cell;
            if (tree->leaf_cells && !array_push(cx, tree->leaf_cells, cells->first + place + i)) return false;
        }
        cells->at[place + i] = cell;
    }
    return true;
}

static bool write_lone_node(Context *cx, const BvhLeaf *leaves, uint32_t leaf_count, BvhTree *tree, BvhCells *cells) {
    uint32_t place = (uint32_t)cells->count;
    if (!bvh_add_cells(cx, cells, leaf_count)) return false;
    Bounds boxes[WIDTH] = {0};
    for (uint32_t i = 0; i < leaf_count; i++) {
        boxes[i] = leaf_box(&leaves[i]);
        cells->at[place + i] = leaves[i].cell;
        if (tree->leaf_cells && !array_push(cx, tree->leaf_cells, cells->first + place + i)) return false;
    }
    tree->root = encode_node(boxes, leaf_count, 0, cells->first + place);
    return true;
}

bool bvh_add_tree(Context *cx, Builder *builder, const BvhLeaf *leaves, size_t leaf_count, BvhTree *tree,
                  BvhCells *cells) {
    tree->stack_needed = WIDTH - 1;
    tree->bounds = BOUNDS_EMPTY;
    for (size_t i = 0; i < leaf_count; i++) tree->bounds = bounds_join(tree->bounds, leaf_box(&leaves[i]));
    if (leaf_count <= WIDTH) return write_lone_node(cx, leaves, (uint32_t)leaf_count, tree, cells);

    SCOPED(hierarchy_free) Hierarchy built = {0};
    HierarchyRules rules = {WIDTH, DEEPEST_FIRST_TRY, 1, tree->whole_leaves};
    if (!hierarchy_build(cx, builder, leaves, leaf_count, rules, &built)) return false;
    // Few trees are so lopsided that they need the depth at which any tree fits.
    rules.deepest = tree->stack_limit / (WIDTH - 1);
    if (stack_needed(built.root) > tree->stack_limit &&
        !hierarchy_build(cx, builder, leaves, leaf_count, rules, &built))
        return false;
    tree->stack_needed = stack_needed(built.root);
    return write_node(cx, built.root, leaves, tree, &tree->root, cells);
}
