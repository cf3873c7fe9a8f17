// Builds the tree of shaders/layout/volume_tree.h. In place of a leaf, a posed volume has a tree over its parts, whose
// boxes only the device knows. So the device refits the whole, and the host builds it anew once those volumes have
// wandered.
#include "gpu_scene/store.h"

#include "shaders/update/refit_volume_tree.h"

#define MOST_VOLUMES (1 << 24)

// ---- Building ----

static float twice_centre(const BoxNode *box, int axis) { return (unpack3(box->low) + unpack3(box->high))[axis]; }

// Moves the lower half of the boxes, along their centres' longest axis, to the front. Hoare's quickselect.
static void split_at_median(BoxNode *boxes, int count) {
    if (count <= 2) return;
    Bounds centres = BOUNDS_EMPTY;
    for (int i = 0; i < count; i++) centres = bounds_add(centres, unpack3(boxes[i].low) + unpack3(boxes[i].high));
    vec3 size = centres.max - centres.min;
    int axis = size[0] >= largest(size) ? 0 : size[1] >= size[2] ? 1 : 2, middle = count / 2;
    for (int first = 0, last = count - 1; first < last;) {
        float pivot = twice_centre(&boxes[middle], axis);
        int up = first, down = last;
        while (up <= down) {
            while (twice_centre(&boxes[up], axis) < pivot) up++;
            while (twice_centre(&boxes[down], axis) > pivot) down--;
            if (up > down) break;
            SWAP(boxes[up], boxes[down]);
            up++, down--;
        }
        if (down < middle) first = up;
        if (middle < up) last = down;
    }
}

static bool add_group(Context *cx, VolumeNodes *nodes) {
    if (!array_reserve(cx, nodes, nodes->count + 4)) return false;
    memset(&nodes->at[nodes->count], 0, 4 * sizeof(BoxNode));
    nodes->count += 4;
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): at most 12 deep
static bool build_node(Context *cx, BoxNode *leaves, int count, VolumeNodes *nodes, size_t at) {
    if (count == 1) nodes->at[at] = leaves[0];
    if (count <= 1) return true;
    int half = count / 2, starts[] = {0, half / 2, half, half + (count - half) / 2, count};
    split_at_median(leaves, count);
    split_at_median(leaves, half);
    split_at_median(leaves + half, count - half);
    BoxNode node = {pack3(splat3(FAR_AWAY)), (uint32_t)nodes->count, pack3(splat3(-FAR_AWAY)), 0};
    if (!add_group(cx, nodes)) return false;
    for (uint32_t i = 0; i < 4; i++) {
        if (!build_node(cx, leaves + starts[i], starts[i + 1] - starts[i], nodes, node.after + i)) return false;
        BoxNode child = nodes->at[node.after + i];
        if (child.after == VOLUME_VACANT) continue;
        node = (BoxNode){pack3(min3(unpack3(node.low), unpack3(child.low))), node.after,
                         pack3(max3(unpack3(node.high), unpack3(child.high))), maxu(node.item, child.item + 1)};
    }
    nodes->at[at] = node;
    return true;
}

bool volume_nodes_build(Context *cx, BoxNode *leaves, uint32_t count, VolumeNodes *nodes) {
    nodes->count = 0;
    return add_group(cx, nodes) && build_node(cx, leaves, (int)count, nodes, 0);
}

// ---- The scene's tree ----

static const GpuRig *rig_of(const VolumeStore *store, size_t placed) {
    return &store->grids.at[store->placed.at[placed].grid].rig;
}

static bool still_suits(const VolumeStore *store) {
    const VolumeTree *tree = &store->tree;
    if (tree->leaves.count != store->placed.count) return false;
    float wandered = 0; // In their own sizes.
    for (size_t i = 0; i < store->placed.count; i++) {
        const Bounds *now = &store->placed.at[i].bounds, *then = &tree->leaves.at[i].bounds;
        uint32_t serial = rig_of(store, i)->serial;
        if (serial != tree->leaves.at[i].rig_serial || (!serial && !same_bits(now, then, sizeof *now))) return false;
        if (serial) wandered += largest(abs3(now->min - then->min)) / largest(then->max - then->min);
    }
    return wandered <= 0.25f * (float)store->posed.jobs.count;
}

// Finishes a leaf that names a PlacedGrid. A lone part takes the leaf itself.
static bool graft(Context *cx, VolumeStore *store, uint32_t leaf) {
    VolumeNodes *nodes = &store->tree.nodes;
    uint32_t placed = nodes->at[leaf].after & ~VOLUME_LEAF, shift = (uint32_t)nodes->count - 4;
    const GpuRig *rig = rig_of(store, placed);
    store->tree.leaves.at[placed].first_node = rig->part_count > 1 ? shift : leaf;
    nodes->at[leaf].after = rig->part_count > 1 ? shift + 4 : VOLUME_LEAF | store->placed.at[placed].volume;
    for (size_t i = 4; i < rig->tree.count; i++) {
        BoxNode node = rig->tree.at[i];
        if (node.item) node.after += shift;
        if (!array_push(cx, nodes, node)) return false;
    }
    return true;
}

static bool rebuild(Context *cx, GpuScene *scene) {
    VolumeStore *store = &scene->store->volumes;
    VolumeTree *tree = &store->tree;
    uint32_t count = (uint32_t)store->placed.count;
    if (count > MOST_VOLUMES) return fail(cx, LX_ERROR_LIMIT, "a scene may have %d volumes", MOST_VOLUMES);
    tree->leaves.count = tree->nodes.count = 0;
    OWNED BoxNode *leaves = NEW(cx, BoxNode, count);
    if (!leaves) return false;
    for (uint32_t i = 0; i < count; i++) {
        Bounds box = store->placed.at[i].bounds;
        const GpuRig *rig = rig_of(store, i);
        vec3 slack = (abs3(box.min) + abs3(box.max)) * 1e-6f;
        leaves[i] = (BoxNode){pack3(box.min - slack), VOLUME_LEAF | i, pack3(box.max + slack),
                              rig->serial ? rig->tree.at[0].item : 0};
        if (!array_push(cx, &tree->leaves, (VolumeLeaf){box, rig->serial, 0})) return false;
    }
    if (count && !volume_nodes_build(cx, leaves, count, &tree->nodes)) return false;
    for (uint32_t i = 0, outer = (uint32_t)tree->nodes.count; i < outer; i++)
        if (has(tree->nodes.at[i].after, VOLUME_LEAF) && !graft(cx, store, i)) return false;
    return SEND_ARRAY(cx, scene, tree->nodes, &tree->buffer, &scene->root.volume_tree);
}

bool volume_tree_update(Context *cx, GpuScene *scene) {
    VolumeStore *store = &scene->store->volumes;
    if (!still_suits(store) && !rebuild(cx, scene)) return false;
    PoseJob *job = store->posed.jobs.at;
    for (size_t i = 0; i < store->tree.leaves.count; i++)
        if (store->tree.leaves.at[i].rig_serial) job++->first_node = store->tree.leaves.at[i].first_node;
    return true;
}

// No ray tests the root's own box.
bool volume_tree_refit(Context *cx, GpuScene *scene) {
    const VolumeNodes *nodes = &scene->store->volumes.tree.nodes;
    for (RefitVolumeTreeArgs args = {.nodes = scene->root.volume_tree}; args.fitted_height + 1 < nodes->at[0].item;
         args.fitted_height += 2)
        if (!RUN_BRIEF_KERNEL(cx, scene->device, refit_volume_tree, &args, (uint32_t)nodes->count)) return false;
    return true;
}
