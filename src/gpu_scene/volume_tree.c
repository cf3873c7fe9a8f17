#include "gpu_scene/store.h"

#include "shaders/update/refit_volume_tree.h"

_Static_assert(VOLUME_STACK_SIZE >= 1 + TLAS_STACK + 3 * 4 && LX_MAX_BONES <= 256, "a traversal has room");
_Static_assert(TLAS_MAX_LEVELS % LEVELS_PER_REFIT == 0, "the last level ends a dispatch");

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
            if (is_group(node->after)) node->after += 4 * run->first;
        if (!set_group(cx, tree, run->first + i, &group)) return false;
    }
    return true;
}

// ---- Placing volumes ----

static VolumeBranch *branch_of(VolumeTree *tree, VolumeKind kind) {
    return kind == VOLUME_POSED ? &tree->posed : &tree->plain;
}

static bool place_leaf(Context *cx, VolumeTree *tree, uint32_t volume, VolumeLeaf *leaf) {
    Bounds box = leaf->placed_by = leaf->bounds;
    vec3 slack = (abs3(box.min) + abs3(box.max)) * 1e-6f;
    return !leaf->kind || edited_tree_set(cx, &branch_of(tree, leaf->kind)->edited, volume,
                                          (Bounds){box.min - slack, box.max + slack});
}

bool volume_tree_follow(Context *cx, VolumeTree *tree, uint32_t volume, const VolumeLeaf *former, VolumeLeaf *leaf) {
    if (former->kind && former->kind != leaf->kind &&
        !edited_tree_set(cx, &branch_of(tree, former->kind)->edited, volume, BOUNDS_EMPTY))
        return false;
    if (leaf->kind != former->kind || leaf->reference != former->reference || leaf->inner_nodes != former->inner_nodes)
        return place_leaf(cx, tree, volume, leaf);
    Bounds then = leaf->placed_by = former->placed_by;
    if (leaf->kind != VOLUME_POSED)
        return same_bits(&leaf->bounds, &then, sizeof then) || place_leaf(cx, tree, volume, leaf);
    float wandered = largest(abs3(leaf->bounds.min - then.min)) / largest(then.max - then.min);
    if (!(wandered <= MOST_WANDERED)) return place_leaf(cx, tree, volume, leaf);
    tree->wandered += wandered;
    return array_push(cx, &tree->shifted, volume);
}

static bool place_wanderers(Context *cx, VolumeStore *store) {
    VolumeTree *tree = &store->tree;
    bool are_near = tree->wandered <= MOST_WANDERED_ON_AVERAGE * (float)tree->shifted.count;
    tree->wandered = 0;
    while (!are_near && tree->shifted.count) {
        uint32_t volume = tree->shifted.at[--tree->shifted.count];
        if (!place_leaf(cx, tree, volume, &store->placed.at[volume].leaf)) return false;
    }
    return true;
}

static bool update_branch(Context *cx, VolumeTree *tree, VolumeBranch *branch) {
    branch->edited.is_restructured = true;
    if (!edited_tree_update(cx, &branch->edited)) return false;
    while (branch->group_by_node.count < branch->edited.tlas.nodes.count)
        if (!array_push(cx, &branch->group_by_node, (uint32_t)tree->groups.count) ||
            !array_push(cx, &tree->groups, (NodeGroup){0}))
            return false;
    return true;
}

// ---- The device's nodes ----

static BoxNode child_node(const VolumeStore *store, const VolumeBranch *branch, const TlasNode *node, uint32_t slot) {
    BoxNode child = {pack3(node->boxes[slot].min), 0, pack3(node->boxes[slot].max), 0};
    if (node->height) {
        child.after = 4 * branch->group_by_node.at[node->children[slot]];
    } else {
        const VolumeLeaf *leaf = &store->placed.at[edited_tree_item(&branch->edited, node, slot)].leaf;
        child.after = leaf->reference;
        child.item = leaf->inner_nodes;
    }
    return child;
}

// NOLINTNEXTLINE(misc-no-recursion): at most TLAS_MAX_LEVELS deep
static bool write_outdated(Context *cx, VolumeStore *store, VolumeBranch *branch, uint32_t number) {
    if (!branch->edited.is_outdated.at[number]) return true;
    branch->edited.is_outdated.at[number] = false;
    VolumeTree *tree = &store->tree;
    const TlasNode *node = &branch->edited.tlas.nodes.at[number];
    NodeGroup group = {0};
    for (uint32_t slot = 0; slot < node->count; slot++) {
        if (node->height && !write_outdated(cx, store, branch, node->children[slot])) return false;
        group.nodes[slot] = child_node(store, branch, node, slot);
    }
    uint32_t row = branch->group_by_node.at[number];
    return set_group(cx, tree, row, &group) &&
           (branch != &tree->posed || array_push(cx, &tree->refits[node->height], 4 * row));
}

static bool write_branch(Context *cx, VolumeStore *store, VolumeBranch *branch) {
    return edited_tree_is_empty(&branch->edited) || write_outdated(cx, store, branch, branch->edited.tlas.root);
}

// The lowest level has a dispatch of its own, since it fits the trees over parts too.
static uint32_t unfitted_below(uint32_t height) { return height ? (height - 1) % LEVELS_PER_REFIT : 0; }

static bool send_refits(Context *cx, GpuScene *scene, VolumeTree *tree) {
    const DynamicTlas *tlas = &tree->posed.edited.tlas;
    if (!array_push(cx, &tree->refits[tlas->nodes.at[tlas->root].height + 1], 4 * JOINING_GROUP)) return false;
    tree->sent_refits.count = 0;
    for (uint32_t height = 0; height < COUNT_OF(tree->refits); height++)
        for (size_t i = 0; i < tree->refits[height].count; i++)
            if (!array_push(cx, &tree->sent_refits, tree->refits[height].at[i] + unfitted_below(height))) return false;
    return SEND_ARRAY(cx, scene, tree->sent_refits, &tree->refit_buffer, &(UintTable){0});
}

// From one frame to the next, it is mostly the same volumes that move, and then the same nodes are refitted.
static bool follow_posed(Context *cx, GpuScene *scene) {
    VolumeStore *store = &scene->store->volumes;
    VolumeTree *tree = &store->tree;
    EditedTree *edited = &tree->posed.edited;
    Indices *shifted = &tree->shifted;
    bool is_edited = edited_tree_has_changes(edited);
    if (!is_edited && shifted->count && shifted->count == tree->refitted_for.count &&
        same_bits(shifted->at, tree->refitted_for.at, shifted->count * sizeof *shifted->at))
        return true;
    if (is_edited && !update_branch(cx, tree, &tree->posed)) return false;
    for (size_t i = 0; i < shifted->count; i++) {
        uint32_t leaf = edited->tlas.leaf_by_instance.at[shifted->at[i]];
        if (leaf != NONE) edited_tree_mark(edited, edited->tlas.leaves.at[leaf].place / TLAS_WIDTH);
    }
    SWAP(tree->refitted_for, *shifted);
    for (Indices *level = tree->refits; level < tree->refits + COUNT_OF(tree->refits); level++) level->count = 0;
    return edited_tree_is_empty(edited) || (write_branch(cx, store, &tree->posed) && send_refits(cx, scene, tree));
}

// A volume that is alone stands for its whole branch.
static BoxNode top_node(const VolumeStore *store, const VolumeBranch *branch) {
    if (edited_tree_is_empty(&branch->edited)) return (BoxNode){0};
    const DynamicTlas *tlas = &branch->edited.tlas;
    const TlasNode *root = &tlas->nodes.at[tlas->root];
    if (root->count == 1) return child_node(store, branch, root, 0);
    Bounds box = tlas_node_bounds(root);
    return (BoxNode){pack3(box.min), 4 * branch->group_by_node.at[tlas->root], pack3(box.max), 0};
}

// No ray tests the root's own box.
bool scene_edit_volume_tree(Context *cx, GpuScene *scene) {
    VolumeStore *store = &scene->store->volumes;
    VolumeTree *tree = &store->tree;
    if (!grow_to(cx, tree, FIXED_GROUPS) || !place_wanderers(cx, store) || !follow_posed(cx, scene) ||
        (edited_tree_has_changes(&tree->plain.edited) && !update_branch(cx, tree, &tree->plain)) ||
        !write_branch(cx, store, &tree->plain))
        return false;
    tree->shifted.count = 0;
    BoxNode plain = top_node(store, &tree->plain), posed = top_node(store, &tree->posed);
    BoxNode root = {.after = plain.after && posed.after ? 4 * JOINING_GROUP : plain.after | posed.after};
    tree->table.has_device_rows = posed.after != VOLUME_VACANT;
    if (!set_group(cx, tree, JOINING_GROUP, &(NodeGroup){{posed, plain}}) ||
        !set_group(cx, tree, ROOT_GROUP, &(NodeGroup){{root}}) ||
        !table_send(cx, scene->device, &scene->store->scatter, &tree->table, tree->groups.at, tree->groups.count,
                    sizeof(NodeGroup)))
        return false;
    scene->root.volume_tree = root.after ? tree->table.buffer.address : NULL;
    return true;
}

bool scene_refit_volume_tree(Context *cx, GpuScene *scene) {
    const VolumeTree *tree = &scene->store->volumes.tree;
    RefitVolumeTreeArgs args = {scene->root.volume_tree, tree->refit_buffer.address, .first = 0};
    for (uint32_t height = 0, count = 0; height < COUNT_OF(tree->refits); height++) {
        count += (uint32_t)tree->refits[height].count;
        if (!count || unfitted_below(height + 1)) continue;
        if (!RUN_BRIEF_KERNEL(cx, scene->device, refit_volume_tree, &args, 4 * count)) return false;
        args.first += count;
        count = 0;
    }
    return true;
}

void volume_tree_free(VolumeTree *tree) {
    edited_tree_free(&tree->plain.edited);
    edited_tree_free(&tree->posed.edited);
    Indices *lists[] = {&tree->plain.group_by_node, &tree->posed.group_by_node, &tree->shifted, &tree->refitted_for,
                        &tree->sent_refits};
    for (size_t i = 0; i < COUNT_OF(lists); i++) array_free(lists[i]);
    for (size_t i = 0; i < COUNT_OF(tree->refits); i++) array_free(&tree->refits[i]);
    array_free(&tree->groups);
    vacant_runs_free(&tree->vacant_groups);
    table_free(&tree->table);
    buffer_free(&tree->refit_buffer);
    *tree = (VolumeTree){0};
}
