// Guttman, "R-Trees: A Dynamic Index Structure for Spatial Searching", 1984.
//
// All leaves are at one depth, and every node but the root has at least two children. So no order of edits makes the
// tree deep, and an edit touches only the nodes above its leaf.
#include "accel/dynamic_tlas.h"

#include "base/prefetch.h"
#include "shaders/layout/bvh_format.h"

typedef struct TlasCentroid {
    float along[3];
    uint32_t leaf;
} TlasCentroid;

// A leaf or a node, on its way to a place.
typedef struct Child {
    Bounds box;
    uint32_t number;
} Child;

static bool holds(Bounds outer, Bounds inner) {
    Lanes within = (outer.min <= inner.min) & (inner.max <= outer.max);
    return within[0] & within[1] & within[2];
}

static Child child_at(const TlasNode *node, uint32_t slot) { return (Child){node->boxes[slot], node->children[slot]}; }

static Child as_child(const DynamicTlas *tree, uint32_t node) {
    return (Child){tlas_node_bounds(&tree->nodes.at[node]), node};
}

// ---- Nodes ----

static uint32_t new_node(DynamicTlas *tree, uint32_t height) {
    bool reused = tree->vacant_nodes.count;
    uint32_t number = reused ? tree->vacant_nodes.at[--tree->vacant_nodes.count] : (uint32_t)tree->nodes.count++;
    TlasNode *node = &tree->nodes.at[number];
    *node = (TlasNode){.place = NONE, .height = (uint8_t)height, .edited_slots = reused ? node->edited_slots : 0};
    return number;
}

static void drop_node(DynamicTlas *tree, uint32_t node) {
    tree->nodes.at[node].count = 0;
    tree->vacant_nodes.at[tree->vacant_nodes.count++] = node;
}

static void set_box(DynamicTlas *tree, uint32_t place, Bounds box) {
    TlasNode *node = &tree->nodes.at[place / TLAS_WIDTH];
    if (!node->edited_slots) tree->edited_nodes.at[tree->edited_nodes.count++] = place / TLAS_WIDTH;
    node->edited_slots |= (uint8_t)(1u << place % TLAS_WIDTH);
    node->boxes[place % TLAS_WIDTH] = box;
}

static void put(DynamicTlas *tree, uint32_t place, Child child) {
    TlasNode *node = &tree->nodes.at[place / TLAS_WIDTH];
    node->children[place % TLAS_WIDTH] = child.number;
    *(node->height ? &tree->nodes.at[child.number].place : &tree->leaves.at[child.number].place) = place;
    set_box(tree, place, child.box);
}

static void append(DynamicTlas *tree, uint32_t node, Child child) {
    put(tree, node * TLAS_WIDTH + tree->nodes.at[node].count++, child);
}

// Carries a change to a node's children upward, for as long as it changes a box.
static void refit(DynamicTlas *tree, uint32_t number) {
    for (const TlasNode *node = &tree->nodes.at[number]; node->place != NONE;) {
        const TlasNode *parent = &tree->nodes.at[node->place / TLAS_WIDTH];
        Bounds before = parent->boxes[node->place % TLAS_WIDTH], after = tlas_node_bounds(node);
        set_box(tree, node->place, after);
        if (holds(before, after) && holds(after, before)) return;
        node = parent;
    }
}

// ---- Editing ----

// The child whose box grows least; and of those that hardly grow, the smallest.
static uint32_t best_child(const DynamicTlas *tree, const TlasNode *node, Bounds box) {
    uint32_t best = UINT32_MAX; // The bits of the cost, which is not negative, with the slot in the lowest.
    for (uint32_t slot = 0; slot < node->count; slot++) {
        prefetch_bytes(&tree->nodes.at[node->children[slot]],
                       sizeof *node); // The way down is mostly a wait for memory.
        float cost = half_area(bounds_join(node->boxes[slot], box)) - 0.99f * half_area(node->boxes[slot]);
        best = minu(best, (float_bits(cost) & -(uint32_t)TLAS_WIDTH) | slot);
    }
    return node->children[best % TLAS_WIDTH];
}

// Of a full node's children and one more, gives two to a new node: the two that give the least surface area.
static uint32_t split(DynamicTlas *tree, uint32_t number, Child extra) {
    TlasNode *node = &tree->nodes.at[number];
    Child all[TLAS_WIDTH + 1] = {[TLAS_WIDTH] = extra};
    for (uint32_t slot = 0; slot < TLAS_WIDTH; slot++) all[slot] = child_at(node, slot);
    uint32_t leaving = 3;
    float least = INFINITY;
#pragma GCC unroll 4
    for (uint32_t a = 1; a < COUNT_OF(all); a++) {
#pragma GCC unroll 4
        for (uint32_t b = 0; b < a; b++) {
            Bounds rest = BOUNDS_EMPTY;
#pragma GCC unroll 5
            for (uint32_t i = 0; i < COUNT_OF(all); i++)
                if (i != a && i != b) rest = bounds_join(rest, all[i].box);
            float cost = half_area(bounds_join(all[a].box, all[b].box)) + half_area(rest);
            leaving = cost < least ? 1u << a | 1u << b : leaving;
            least = minf(cost, least);
        }
    }
    uint32_t sibling = new_node(tree, node->height);
    node->count = 0;
    for (uint32_t i = 0; i < COUNT_OF(all); i++) append(tree, leaving >> i & 1 ? sibling : number, all[i]);
    return sibling;
}

// Gives the child to a node of that height.
static void insert(DynamicTlas *tree, Child child, uint32_t height) {
    TlasNode *nodes = tree->nodes.at;
    uint32_t node = tree->root;
    while (nodes[node].height > height) node = best_child(tree, &nodes[node], child.box);
    for (; nodes[node].count == TLAS_WIDTH; node = nodes[node].place / TLAS_WIDTH) {
        child = as_child(tree, split(tree, node, child));
        if (node == tree->root) {
            tree->root = new_node(tree, nodes[node].height + 1u);
            append(tree, tree->root, as_child(tree, node));
        }
        set_box(tree, nodes[node].place, tlas_node_bounds(&nodes[node]));
    }
    append(tree, node, child);
    refit(tree, node);
}

// A node that is left with one child goes too, and the child finds another.
static void take_out(DynamicTlas *tree, uint32_t place) {
    uint32_t number = place / TLAS_WIDTH;
    TlasNode *node = &tree->nodes.at[number];
    if (place % TLAS_WIDTH != --node->count) put(tree, place, child_at(node, node->count));
    if (node->count > 1 || (number == tree->root && !node->height)) {
        refit(tree, number);
        return;
    }
    Child orphan = child_at(node, 0);
    uint32_t height = node->height;
    drop_node(tree, number);
    if (number == tree->root) {
        tree->root = orphan.number;
        tree->nodes.at[tree->root].place = NONE;
    } else {
        take_out(tree, node->place);
        insert(tree, orphan, height);
    }
}

static void drop_instance(DynamicTlas *tree, uint32_t instance) {
    uint32_t leaf = instance < tree->leaf_by_instance.count ? tree->leaf_by_instance.at[instance] : NONE;
    if (leaf == NONE) return;
    if (!tree->anew) take_out(tree, tree->leaves.at[leaf].place);
    tree->leaves.at[leaf].instance = tree->leaf_by_instance.at[instance] = NONE;
    tree->vacant_leaves.at[tree->vacant_leaves.count++] = leaf;
}

// ---- Building ----

// Puts the `lower` centres that come first along the longest axis before the others. Hoare, "Find", 1961.
static void instance_centres(TlasCentroid *centres, ptrdiff_t count, ptrdiff_t lower) {
    Bounds all = BOUNDS_EMPTY;
    for (ptrdiff_t i = 0; i < count; i++)
        all = bounds_add(all, vec3(centres[i].along[0], centres[i].along[1], centres[i].along[2]));
    vec3 size = all.max - all.min;
    int axis = size[0] > maxf(size[1], size[2]) ? 0 : size[1] > size[2] ? 1 : 2;
    for (ptrdiff_t first = 0, last = count - 1; first < last;) {
        float pivot = centres[lower].along[axis];
        ptrdiff_t up = first, down = last;
        while (up <= down) {
            while (centres[up].along[axis] < pivot) up++;
            while (centres[down].along[axis] > pivot) down--;
            if (up > down) break;
            TlasCentroid swapped = centres[up];
            centres[up++] = centres[down];
            centres[down--] = swapped;
        }
        if (down < lower) first = up;
        if (lower < up) last = down;
    }
}

static uint32_t build_node(DynamicTlas *tree, TlasCentroid *centres, size_t count, uint32_t height);

// Shares the leaves evenly among that many new children of the node.
static void add_children(DynamicTlas *tree, uint32_t node, TlasCentroid *centres, size_t count, size_t children) {
    if (children == 1) {
        append(tree, node, as_child(tree, build_node(tree, centres, count, tree->nodes.at[node].height - 1u)));
        return;
    }
    size_t lower = count * (children / 2) / children;
    instance_centres(centres, (ptrdiff_t)count, (ptrdiff_t)lower);
    add_children(tree, node, centres, lower, children / 2);
    add_children(tree, node, centres + lower, count - lower, children - children / 2);
}

static size_t most_leaves(uint32_t levels) { return (size_t)1 << 2 * levels; }

static uint32_t build_node(DynamicTlas *tree, TlasCentroid *centres, size_t count, uint32_t height) {
    uint32_t node = new_node(tree, height);
    if (height) add_children(tree, node, centres, count, (count - 1) / most_leaves(height) + 1);
    for (size_t i = 0; !height && i < count; i++)
        append(tree, node, (Child){tree->leaves.at[centres[i].leaf].bounds, centres[i].leaf});
    return node;
}

static void build(DynamicTlas *tree) {
    tree->nodes.count = tree->vacant_nodes.count = tree->edited_nodes.count = tree->centres.count = 0;
    for (uint32_t i = 0; i < tree->leaves.count; i++) {
        const TlasLeaf *leaf = &tree->leaves.at[i];
        vec3 twice = leaf->bounds.min + leaf->bounds.max;
        if (leaf->instance != NONE)
            tree->centres.at[tree->centres.count++] = (TlasCentroid){{twice[0], twice[1], twice[2]}, i};
    }
    uint32_t height = 0;
    while (tree->centres.count > most_leaves(height + 1)) height++;
    tree->root = build_node(tree, tree->centres.at, tree->centres.count, height);
}

// ---- Restructuring ----

enum { MOST_GRANDCHILDREN = TLAS_WIDTH * TLAS_WIDTH };

static Bounds bounds_of(const Child *children, uint32_t count) {
    Bounds box = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < count; i++) box = bounds_join(box, children[i].box);
    return box;
}

static void sort_along(Child *children, uint32_t count, int axis) {
    for (uint32_t i = 1; i < count; i++) {
        Child moved = children[i];
        uint32_t at = i;
        for (float key = (moved.box.min + moved.box.max)[axis];
             at && (children[at - 1].box.min + children[at - 1].box.max)[axis] > key; at--)
            children[at] = children[at - 1];
        children[at] = moved;
    }
}

// Puts the children in an order that shares them among so many nodes, in runs of `sizes`. Returns those nodes' area.
static float partition(Child *children, uint32_t count, uint32_t nodes, uint32_t *sizes) {
    if (nodes == 1) return half_area(bounds_of(children, sizes[0] = count));
    uint32_t left = nodes / 2, right = nodes - left, best = 0;
    uint32_t fewest = count > TLAS_WIDTH * right + 2 * left ? count - TLAS_WIDTH * right : 2 * left;
    uint32_t most = minu(TLAS_WIDTH * left, count - 2 * right);
    Child sorted[MOST_GRANDCHILDREN];
    memcpy(sorted, children, count * sizeof *children);
    float least = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        sort_along(sorted, count, axis);
        for (uint32_t cut = fewest; cut <= most; cut++) {
            float cost = half_area(bounds_of(sorted, cut)) + half_area(bounds_of(sorted + cut, count - cut));
            if (best && cost >= least) continue;
            least = cost;
            best = cut;
            memcpy(children, sorted, count * sizeof *children);
        }
    }
    return partition(children, best, left, sizes) + partition(children + best, count - best, right, sizes + left);
}

// Shares a node's grandchildren among as few children as can hold them, if that gives those less area.
static void restructure(DynamicTlas *tree, uint32_t number) {
    TlasNode *node = &tree->nodes.at[number];
    Child all[MOST_GRANDCHILDREN];
    uint32_t count = 0, sizes[TLAS_WIDTH];
    float area = 0;
    for (uint32_t slot = 0; slot < node->count; slot++) {
        const TlasNode *child = &tree->nodes.at[node->children[slot]];
        for (uint32_t i = 0; i < child->count; i++) all[count++] = child_at(child, i);
        area += half_area(node->boxes[slot]);
    }
    uint32_t children = maxu((count + TLAS_WIDTH - 1) / TLAS_WIDTH, 2);
    if (!(partition(all, count, children, sizes) < 0.999f * area)) return;
    while (node->count > children) drop_node(tree, node->children[--node->count]);
    const Child *next = all;
    for (uint32_t slot = 0; slot < children; slot++) {
        tree->nodes.at[node->children[slot]].count = 0;
        for (uint32_t i = 0; i < sizes[slot]; i++) append(tree, node->children[slot], *next++);
        put(tree, number * TLAS_WIDTH + slot, as_child(tree, node->children[slot]));
    }
    refit(tree, number);
}

// The edited nodes come first. One that gains lets its neighbours gain too, so the rest take turns.
void dynamic_tlas_restructure(DynamicTlas *tree, size_t most) {
    size_t next_edited = 0;
    for (size_t turns = tree->anew ? 0 : tree->nodes.count; most && turns;) {
        bool is_edited = next_edited < tree->edited_nodes.count;
        if (!is_edited) tree->cursor = sweep_next(tree->cursor, tree->nodes.count), turns--;
        uint32_t number = is_edited ? tree->edited_nodes.at[next_edited++] : (uint32_t)tree->cursor;
        if (!tree->nodes.at[number].height || !tree->nodes.at[number].count) continue;
        restructure(tree, number);
        most--;
    }
}

// ---- An update ----

bool dynamic_tlas_begin(Context *cx, DynamicTlas *tree, const InstanceChanges *changes) {
    size_t arriving = 0;
    for (uint32_t i = 0; i < changes->dynamic_count; i++) {
        while (tree->leaf_by_instance.count <= changes->dynamic[i])
            if (!array_push(cx, &tree->leaf_by_instance, NONE)) return false;
        arriving += tree->leaf_by_instance.at[changes->dynamic[i]] == NONE;
    }
    size_t most = tree->leaves.count + arriving + 1;    // There are never more nodes than leaves, or one.
    if (most > tree->leaves.capacity) most += most / 4; // Or after many have come at once, the next would copy them.
    if (!array_reserve(cx, &tree->leaves, most) || !array_reserve(cx, &tree->vacant_leaves, most) ||
        !array_reserve(cx, &tree->nodes, most) || !array_reserve(cx, &tree->vacant_nodes, most) ||
        !array_reserve(cx, &tree->edited_nodes, most) || !array_reserve(cx, &tree->centres, most))
        return false;

    while (tree->edited_nodes.count) tree->nodes.at[tree->edited_nodes.at[--tree->edited_nodes.count]].edited_slots = 0;
    tree->anew = 2 * ((size_t)changes->dynamic_count + changes->gone_count) >= tree->leaves.count;
    for (uint32_t i = 0; i < changes->gone_count; i++) drop_instance(tree, changes->gone[i]);
    return true;
}

uint32_t dynamic_tlas_set(DynamicTlas *tree, uint32_t instance, Bounds bounds) {
    Lanes in_range = (abs3(bounds.min) < BVH_LARGEST_VALUE) & (abs3(bounds.max) < BVH_LARGEST_VALUE);
    if (!(in_range[0] & in_range[1] & in_range[2])) {
        drop_instance(tree, instance);
        return NONE;
    }
    uint32_t *number = &tree->leaf_by_instance.at[instance];
    bool arrives = *number == NONE;
    if (arrives)
        *number = tree->vacant_leaves.count ? tree->vacant_leaves.at[--tree->vacant_leaves.count]
                                            : (uint32_t)tree->leaves.count++;
    TlasLeaf *leaf = &tree->leaves.at[*number];
    leaf->bounds = bounds_with_margin(bounds, bounds);
    leaf->instance = instance;
    if (tree->anew) return *number;

    if (!arrives && holds(tlas_node_bounds(&tree->nodes.at[leaf->place / TLAS_WIDTH]), leaf->bounds)) {
        set_box(tree, leaf->place, leaf->bounds);
        refit(tree, leaf->place / TLAS_WIDTH);
    } else {
        if (!arrives) take_out(tree, leaf->place);
        insert(tree, (Child){leaf->bounds, *number}, 0);
    }
    return *number;
}

void dynamic_tlas_end(DynamicTlas *tree) {
    if (tree->anew || tree->nodes.at[tree->root].height >= TLAS_MAX_LEVELS) build(tree);
}

void dynamic_tlas_empty(DynamicTlas *tree) {
    tree->leaves.count = tree->vacant_leaves.count = tree->leaf_by_instance.count = 0;
}

void dynamic_tlas_free(DynamicTlas *tree) {
    void *arrays[] = {tree->nodes.at,        tree->leaves.at,        tree->edited_nodes.at, tree->leaf_by_instance.at,
                      tree->vacant_nodes.at, tree->vacant_leaves.at, tree->centres.at};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) mem_free(arrays[i]);
    *tree = (DynamicTlas){0};
}
