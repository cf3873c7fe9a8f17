#include "gpu_scene/store.h"

#include "shaders/update/refit_volume_tree.h"

_Static_assert(VOLUME_STACK_SIZE >= 1 + TLAS_STACK + 3 * 4 && LX_MAX_BONES <= 256, "a traversal has room");

enum { ROOT_GROUP, JOINING_GROUP, FIXED_GROUPS };

// How far posed volumes stray from their places in the tree, in their own sizes: one alone, and all that move together.
#define MOST_WANDERED 2.0f
#define MOST_WANDERED_ON_AVERAGE 0.25f

// ---- Trees over parts ----

bool part_tree_build(Context *cx, const VoxelParts *parts, PartTree *tree, uint32_t *leaves) {
    uint32_t numbers[LX_MAX_BONES], count = (uint32_t)parts->list.count;
    for (uint32_t i = 0; i < count; i++) numbers[i] = i;
    SCOPED(dynamic_tlas_free) DynamicTlas tlas = {0};
    if (!dynamic_tlas_begin(cx, &tlas, &(InstanceChanges){.dynamic = numbers, .dynamic_count = count})) return false;
    for (uint32_t i = 0; i < count; i++) dynamic_tlas_set(&tlas, i, cell_box_bounds(parts->list.at[i].cells));
    dynamic_tlas_end(&tlas);

    uint32_t queue[LX_MAX_BONES] = {tlas.root}; // Breadth first.
    tree->groups.count = tree->inner_nodes = 0;
    for (uint32_t i = 0, end = 1; i < end; i++) {
        const TlasNode *node = &tlas.nodes.at[queue[i]];
        NodeGroup group = {0};
        for (uint32_t slot = 0; slot < node->count; slot++) {
            group.nodes[slot].after = node->height ? 4 * end : VOLUME_LEAF;
            if (node->height)
                queue[end++] = node->children[slot];
            else
                leaves[tlas.leaves.at[node->children[slot]].instance] = 4 * i + slot;
        }
        if (node->height) tree->inner_nodes = 4 * i + node->count;
        if (!array_push(cx, &tree->groups, group)) return false;
    }
    return true;
}

static bool grow_to(Context *cx, VolumeTree *tree, size_t count) {
    while (tree->groups.count < count)
        if (!array_push(cx, &tree->groups, (NodeGroup){0})) return false;
    return true;
}

static bool set_group(Context *cx, VolumeTree *tree, uint32_t number, const NodeGroup *group) {
    if (same_bits(group, &tree->groups.at[number], sizeof *group)) return true;
    tree->groups.at[number] = *group;
    return table_mark_dirty(cx, &tree->table, number);
}

bool volume_tree_graft(Context *cx, VolumeTree *tree, const PartTree *parts, RowRun *run) {
    uint32_t count = parts ? (uint32_t)parts->groups.count : 0;
    if (!grow_to(cx, tree, FIXED_GROUPS) || !row_run_resize(cx, &tree->vacant_groups, tree->groups.count, count, run) ||
        !grow_to(cx, tree, run->first + count))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        NodeGroup group = parts->groups.at[i];
        for (BoxNode *node = group.nodes; node < group.nodes + 4; node++)
            if (is_inner_node(*node)) node->after += 4 * run->first;
        if (!set_group(cx, tree, run->first + i, &group)) return false;
    }
    return true;
}

// ---- Placing volumes ----

static VolumeBranch *branch_of(VolumeTree *tree, VolumeKind kind) {
    return kind == VOLUME_POSED ? &tree->posed : &tree->plain;
}

static float wandered(const PlacedGrid *placed) {
    Bounds then = placed->in_tree.bounds;
    return largest(abs3(placed->leaf.bounds.min - then.min)) / largest(then.max - then.min);
}

static bool place_leaf(Context *cx, VolumeStore *store, uint32_t index) {
    PlacedGrid *placed = &store->placed.at[index];
    VolumeKind former = placed->in_tree.kind, kind = placed->leaf.kind;
    placed->in_tree = placed->leaf;
    if (former && former != kind && !edited_tree_set(cx, &branch_of(&store->tree, former)->edited, index, BOUNDS_EMPTY))
        return false;
    Bounds box = placed->leaf.bounds;
    vec3 slack = (abs3(box.min) + abs3(box.max)) * 1e-6f;
    return !kind || edited_tree_set(cx, &branch_of(&store->tree, kind)->edited, index,
                                    (Bounds){box.min - slack, box.max + slack});
}

static bool keeps_its_place(const PlacedGrid *placed) {
    const VolumeLeaf *now = &placed->leaf, *then = &placed->in_tree;
    if (now->kind != then->kind || now->reference != then->reference || now->inner_nodes != then->inner_nodes)
        return false;
    return now->kind == VOLUME_POSED ? wandered(placed) <= MOST_WANDERED
                                     : same_bits(&now->bounds, &then->bounds, sizeof(Bounds));
}

static bool place_leaves(Context *cx, VolumeStore *store) {
    Indices *shifted = &store->tree.shifted;
    float all_wandered = 0;
    for (size_t i = 0; i < store->changed.count; i++) {
        const PlacedGrid *placed = &store->placed.at[store->changed.at[i]];
        if (!keeps_its_place(placed)) {
            if (!place_leaf(cx, store, store->changed.at[i])) return false;
        } else if (placed->leaf.kind == VOLUME_POSED) {
            all_wandered += wandered(placed);
            if (!array_push(cx, shifted, store->changed.at[i])) return false;
        }
    }
    if (all_wandered <= MOST_WANDERED_ON_AVERAGE * (float)shifted->count) return true;
    while (shifted->count)
        if (!place_leaf(cx, store, shifted->at[--shifted->count])) return false;
    return true;
}

static bool update_branch(Context *cx, VolumeTree *tree, VolumeBranch *branch) {
    if (!edited_tree_has_changes(&branch->edited)) return true;
    if (!edited_tree_update(cx, &branch->edited)) return false;
    while (branch->group_by_node.count < branch->edited.tlas.nodes.count)
        if (!array_push(cx, &branch->group_by_node, (uint32_t)tree->groups.count) ||
            !array_push(cx, &tree->groups, (NodeGroup){0}))
            return false;
    return true;
}

static void mark_shifted(VolumeTree *tree) {
    const DynamicTlas *tlas = &tree->posed.edited.tlas;
    while (tree->shifted.count) {
        uint32_t leaf = tlas->leaf_by_instance.at[tree->shifted.at[--tree->shifted.count]];
        if (leaf != NONE) edited_tree_mark(&tree->posed.edited, tlas->leaves.at[leaf].place / TLAS_WIDTH);
    }
}

// ---- The device's nodes ----

static BoxNode child_node(const VolumeStore *store, const VolumeBranch *branch, const TlasNode *node, uint32_t slot) {
    BoxNode child = {pack3(node->boxes[slot].min), 0, pack3(node->boxes[slot].max), 0};
    if (node->height) {
        child.after = 4 * branch->group_by_node.at[node->children[slot]];
    } else {
        const VolumeLeaf *leaf = &store->placed.at[edited_tree_item(&branch->edited, node, slot)].in_tree;
        child.after = leaf->reference;
        child.item = leaf->inner_nodes;
    }
    return child;
}

// NOLINTNEXTLINE(misc-no-recursion): at most TLAS_MAX_LEVELS deep
static bool write_outdated(Context *cx, VolumeStore *store, VolumeBranch *branch, uint32_t number, bool was_edited) {
    if (!branch->edited.is_outdated.at[number]) return true;
    branch->edited.is_outdated.at[number] = false;
    VolumeTree *tree = &store->tree;
    const TlasNode *node = &branch->edited.tlas.nodes.at[number];
    for (uint32_t slot = 0; node->height && slot < node->count; slot++)
        if (!write_outdated(cx, store, branch, node->children[slot], was_edited)) return false;
    uint32_t row = branch->group_by_node.at[number];
    if (branch == &tree->posed && !array_push(cx, &tree->refits[node->height], 4 * row)) return false;
    if (!was_edited) return true;
    NodeGroup group = {0};
    for (uint32_t slot = 0; slot < node->count; slot++) group.nodes[slot] = child_node(store, branch, node, slot);
    return set_group(cx, tree, row, &group);
}

// Sets `top` to the node that stands for it, which is a volume's own if that is alone.
static bool write_branch(Context *cx, VolumeStore *store, VolumeBranch *branch, BoxNode *top) {
    const DynamicTlas *tlas = &branch->edited.tlas;
    bool is_edited = edited_tree_has_changes(&branch->edited);
    if (!update_branch(cx, &store->tree, branch)) return false;
    if (branch == &store->tree.posed) mark_shifted(&store->tree);
    *top = (BoxNode){0};
    if (edited_tree_is_empty(&branch->edited)) return true;
    const TlasNode *root = &tlas->nodes.at[tlas->root];
    Bounds box = tlas_node_bounds(root);
    *top = root->count == 1 ? child_node(store, branch, root, 0)
                            : (BoxNode){pack3(box.min), 4 * branch->group_by_node.at[tlas->root], pack3(box.max), 0};
    return write_outdated(cx, store, branch, tlas->root, is_edited);
}

// No ray tests the root's own box.
bool scene_edit_volume_tree(Context *cx, GpuScene *scene) {
    VolumeStore *store = &scene->store->volumes;
    VolumeTree *tree = &store->tree;
    BoxNode plain, posed;
    if (!grow_to(cx, tree, FIXED_GROUPS) || !place_leaves(cx, store) ||
        !write_branch(cx, store, &tree->plain, &plain) || !write_branch(cx, store, &tree->posed, &posed))
        return false;
    bool has_both = plain.after && posed.after;
    BoxNode root = {.after = has_both ? 4 * JOINING_GROUP : plain.after | posed.after};
    tree->table.has_device_rows = posed.after != VOLUME_VACANT;
    if ((has_both && !(set_group(cx, tree, JOINING_GROUP, &(NodeGroup){{plain, posed}}) &&
                       array_push(cx, &tree->refits[TLAS_MAX_LEVELS], 4 * JOINING_GROUP))) ||
        !set_group(cx, tree, ROOT_GROUP, &(NodeGroup){{root}}) ||
        !table_send(cx, scene->device, &scene->store->scatter, &tree->table, tree->groups.at, tree->groups.count,
                    sizeof(NodeGroup)))
        return false;
    scene->root.volume_tree = root.after ? tree->table.buffer.address : NULL;
    return true;
}

// A dispatch for each level, from the lowest.
bool scene_refit_volume_tree(Context *cx, GpuScene *scene) {
    VolumeTree *tree = &scene->store->volumes.tree;
    tree->sent_refits.count = 0;
    for (const Indices *level = tree->refits; level < tree->refits + COUNT_OF(tree->refits); level++)
        for (size_t i = 0; i < level->count; i++)
            if (!array_push(cx, &tree->sent_refits, level->at[i])) return false;
    RefitVolumeTreeArgs args = {.nodes = scene->root.volume_tree};
    if (!SEND_ARRAY(cx, scene, tree->sent_refits, &tree->refit_buffer, &args.groups)) return false;
    for (Indices *level = tree->refits; level < tree->refits + COUNT_OF(tree->refits); level++) {
        uint32_t count = (uint32_t)level->count;
        if (count && !RUN_BRIEF_KERNEL(cx, scene->device, refit_volume_tree, &args, 4 * count)) return false;
        args.first += count;
        level->count = 0;
    }
    return true;
}

void volume_tree_free(VolumeTree *tree) {
    edited_tree_free(&tree->plain.edited);
    edited_tree_free(&tree->posed.edited);
    Indices *lists[] = {&tree->plain.group_by_node, &tree->posed.group_by_node, &tree->shifted, &tree->sent_refits};
    for (size_t i = 0; i < COUNT_OF(lists); i++) array_free(lists[i]);
    for (size_t i = 0; i < COUNT_OF(tree->refits); i++) array_free(&tree->refits[i]);
    array_free(&tree->groups);
    vacant_runs_free(&tree->vacant_groups);
    table_free(&tree->table);
    buffer_free(&tree->refit_buffer);
    *tree = (VolumeTree){0};
}
