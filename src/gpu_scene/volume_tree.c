// The box tree over a scene's volumes. The leaf of a posed volume is replaced by a tree over its parts, whose boxes
// only the device knows. So the device refits the whole, and the host builds it anew only once those volumes have
// wandered.
#include "gpu_scene/box_tree.h"

#define REFIT_GROWTH 16 // Each pass of a refit takes subtrees this many times as large.

static bool still_suits(const VolumeStore *store) {
    const VolumeTree *tree = &store->tree;
    if (tree->leaves.count != store->placed.count) return false;
    float wandered = 0; // In their own sizes.
    for (size_t i = 0; i < store->placed.count; i++) {
        const PlacedGrid *placed = &store->placed.at[i];
        const VolumeLeaf *leaf = &tree->leaves.at[i];
        if (leaf->rig_serial != store->grids.at[placed->grid].rig.serial) return false;
        if (!leaf->rig_serial && !same_bits(&leaf->bounds, &placed->bounds, sizeof(Bounds))) return false;
        if (leaf->rig_serial)
            wandered +=
                largest(abs3(placed->bounds.min - leaf->bounds.min)) / largest(leaf->bounds.max - leaf->bounds.min);
    }
    return wandered <= 0.25f * (float)store->posed.jobs.count;
}

static const GpuRig *rig_of(const VolumeStore *store, uint32_t placed) {
    return &store->grids.at[store->placed.at[placed].grid].rig;
}

// `outer` has a leaf for each volume, whose item is its place in `placed`.
static bool expand(Context *cx, VolumeStore *store, const BoxNode *outer, uint32_t count) {
    VolumeTree *tree = &store->tree;
    OWNED uint32_t *places = NEW(cx, uint32_t, (size_t)count + 1);
    if (!places) return false;
    for (uint32_t i = 0; i < count; i++)
        places[i + 1] =
            places[i] + (outer[i].item == NONE ? 1 : maxu((uint32_t)rig_of(store, outer[i].item)->tree.count, 1));
    if (!array_reserve(cx, &tree->nodes, places[count])) return false;
    tree->nodes.count = places[count];
    for (uint32_t i = 0; i < count; i++) {
        BoxNode *node = &tree->nodes.at[places[i]];
        *node = outer[i];
        node->after = places[outer[i].after];
        if (outer[i].item == NONE) continue;
        tree->leaves.at[outer[i].item].node = places[i];
        node->item = store->placed.at[outer[i].item].volume;
        const GpuRig *rig = rig_of(store, outer[i].item);
        for (size_t k = 0; k < rig->tree.count; k++)
            node[k] = (BoxNode){.after = places[i] + rig->tree.at[k].after, .item = NONE};
    }
    return true;
}

static bool rebuild(Context *cx, GpuScene *scene) {
    VolumeStore *store = &scene->store->volumes;
    VolumeTree *tree = &store->tree;
    uint32_t count = (uint32_t)store->placed.count;
    tree->leaves.count = tree->nodes.count = 0;
    OWNED BoxNode *boxes = NEW(cx, BoxNode, 3 * (size_t)count);
    if (!boxes) return false;
    for (uint32_t i = 0; i < count; i++) {
        Bounds box = store->placed.at[i].bounds;
        vec3 slack = (abs3(box.min) + abs3(box.max)) * 1e-6f;
        boxes[i] = (BoxNode){pack3(box.min - slack), 0, pack3(box.max + slack), i};
        if (!array_push(cx, &tree->leaves, (VolumeLeaf){box, rig_of(store, i)->serial, 0})) return false;
    }
    if (count) build_box_nodes(boxes, count, boxes + count);
    return (!count || expand(cx, store, boxes + count, 2 * count - 1)) &&
           SEND_ARRAY(cx, scene, tree->nodes, &tree->buffer, &scene->root.volume_tree);
}

bool volume_tree_update(Context *cx, GpuScene *scene) {
    VolumeStore *store = &scene->store->volumes;
    if (!still_suits(store) && !rebuild(cx, scene)) return false;
    PoseJob *job = store->posed.jobs.at;
    for (size_t i = 0; i < store->tree.leaves.count; i++)
        if (store->tree.leaves.at[i].rig_serial) job++->first_node = store->tree.leaves.at[i].node;
    return true;
}

bool volume_tree_refit(Context *cx, GpuScene *scene) {
    uint32_t count = (uint32_t)scene->store->volumes.tree.nodes.count;
    RefitBoxTreeArgs args = {scene->root.volume_tree, 1, 2 * REFIT_GROWTH};
    for (; args.fitted_size < count; args.size = args.size < count / REFIT_GROWTH ? args.size * REFIT_GROWTH : count) {
        if (!RUN_KERNEL(cx, scene->device, refit_box_tree, &args, count)) return false;
        args.fitted_size = args.size;
    }
    return true;
}
