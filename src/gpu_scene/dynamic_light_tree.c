#include "gpu_scene/dynamic_light_tree.h"

#include "shaders/light/light_tree.h"

enum { STATIC_ROOT = 1 };

// ---- The static tree ----

// `dynamic_bounds` has no use yet, and holds the lights while they are reordered.
static bool build_static_tree(Context *cx, DynamicLightTree *tree) {
    size_t count = 0;
    if (!array_reserve(cx, &tree->dynamic_bounds, tree->lights.count) ||
        !array_reserve(cx, &tree->nodes, STATIC_ROOT + light_tree_size(tree->lights.count)))
        return false;
    LightBound *lights = tree->dynamic_bounds.at;
    for (size_t i = 0; i < tree->lights.count; i++)
        if (tree->lights.at[i].power > 0) lights[count++] = tree->lights.at[i];
    if (count) tree->static_bound = light_bound_over(lights, count);
    tree->static_lights = (uint32_t)count;
    tree->nodes.count = STATIC_ROOT + light_tree_build_at(lights, count, tree->nodes.at, STATIC_ROOT);
    tree->first_dynamic_node = (uint32_t)tree->nodes.count;
    for (uint32_t place = 4 * STATIC_ROOT; place < 4 * tree->first_dynamic_node; place++) {
        uint32_t child = tree->nodes.at[place / 4].children[place % 4];
        if (child != NONE && has(child, LIGHT_LEAF)) tree->static_leaves.at[child - LIGHT_LEAF] = place;
    }
    tree->is_built = true;
    table_mark_all_dirty(&tree->table);
    return true;
}

static bool set_static_power(Context *cx, DynamicLightTree *tree, uint32_t leaf, float power) {
    for (uint32_t place = leaf;; place = tree->nodes.at[place / 4].place) {
        LightNode *node = &tree->nodes.at[place / 4];
        light_node_set_power(node, place % 4, power);
        power = light_tree_power(node);
        if (!table_mark_dirty(cx, &tree->table, place / 4)) return false;
        if (place / 4 == STATIC_ROOT) return true;
    }
}

static bool differs_only_in_power(const LightBound *a, const LightBound *b) {
    vec3 apart = abs3(a->box.min - b->box.min) + abs3(a->box.max - b->box.max) + abs3(a->axis - b->axis);
    return largest(apart) == 0 && a->spread_radians == b->spread_radians && a->range == b->range;
}

bool dynamic_light_tree_set(Context *cx, DynamicLightTree *tree, const LightBound *bound) {
    while (tree->lights.count <= bound->light)
        if (!array_push(cx, &tree->static_leaves, NONE) || !array_push(cx, &tree->lights, (LightBound){0}))
            return false;
    LightBound former = tree->lights.at[bound->light];
    tree->lights.at[bound->light] = *bound;
    tree->has_changed = true;
    if (!tree->is_built) return true;

    uint32_t leaf = tree->static_leaves.at[bound->light];
    if (leaf != NONE && bound->power > 0 && differs_only_in_power(&former, bound))
        return set_static_power(cx, tree, leaf, bound->power);
    if (leaf != NONE) {
        light_node_set_bound(&tree->nodes.at[leaf / 4], leaf % 4, NULL, 0);
        tree->nodes.at[leaf / 4].children[leaf % 4] = tree->static_leaves.at[bound->light] = NONE;
        tree->static_lights--;
    }
    return (leaf == NONE || set_static_power(cx, tree, leaf, 0)) &&
           edited_tree_set(cx, &tree->dynamic, bound->light, bound->power > 0 ? bound->box : BOUNDS_EMPTY);
}

// ---- The dynamic tree ----

static bool write_node(Context *cx, DynamicLightTree *tree, uint32_t at, const LightBound *bounds,
                       const uint32_t *children, uint32_t count) {
    LightNode *node = &tree->nodes.at[at];
    for (uint32_t lane = 0; lane < 4; lane++) {
        light_node_set_bound(node, lane, &bounds[lane], lane < count);
        node->children[lane] = lane < count ? children[lane] : NONE;
        if (lane >= count || has(children[lane], LIGHT_LEAF)) continue;
        uint32_t *place = &tree->nodes.at[children[lane]].place;
        if (*place != 4 * at + lane && !table_mark_dirty(cx, &tree->table, children[lane])) return false;
        *place = 4 * at + lane;
    }
    return table_mark_dirty(cx, &tree->table, at);
}

// NOLINTNEXTLINE(misc-no-recursion): at most TLAS_MAX_LEVELS deep
static bool write_dynamic_node(Context *cx, DynamicLightTree *tree, uint32_t number) {
    if (!tree->dynamic.is_outdated.at[number]) return true;
    tree->dynamic.is_outdated.at[number] = false;
    const TlasNode *node = &tree->dynamic.tlas.nodes.at[number];
    LightBound bounds[TLAS_WIDTH] = {0};
    uint32_t children[TLAS_WIDTH];
    for (uint32_t slot = 0; slot < node->count; slot++) {
        uint32_t child = node->height ? node->children[slot] : edited_tree_item(&tree->dynamic, node, slot);
        if (node->height && !write_dynamic_node(cx, tree, child)) return false;
        bounds[slot] = node->height ? tree->dynamic_bounds.at[child] : tree->lights.at[child];
        children[slot] = (node->height ? tree->first_dynamic_node : LIGHT_LEAF) + child;
    }
    tree->dynamic_bounds.at[number] = light_bound_over(bounds, node->count);
    return write_node(cx, tree, tree->first_dynamic_node + number, bounds, children, node->count);
}

static bool update_dynamic_tree(Context *cx, DynamicLightTree *tree) {
    const DynamicTlas *tlas = &tree->dynamic.tlas;
    if (!edited_tree_has_changes(&tree->dynamic)) return true;
    if (!edited_tree_update(cx, &tree->dynamic) || !array_reserve(cx, &tree->dynamic_bounds, tlas->nodes.count))
        return false;
    while (tree->nodes.count < tree->first_dynamic_node + tlas->nodes.count)
        if (!array_push(cx, &tree->nodes, (LightNode){0})) return false;
    return write_dynamic_node(cx, tree, tlas->root);
}

// ---- Both ----

// A static tree that is alone is a level less deep with a copy of its own root.
static bool write_root(Context *cx, DynamicLightTree *tree) {
    LightNode *nodes = tree->nodes.at;
    if (edited_tree_is_empty(&tree->dynamic)) {
        nodes[STATIC_ROOT].place = NONE;
        nodes[0] = nodes[STATIC_ROOT];
        return table_mark_dirty(cx, &tree->table, 0) && table_mark_dirty(cx, &tree->table, STATIC_ROOT);
    }
    uint32_t dynamic_root = tree->dynamic.tlas.root;
    LightBound bounds[4] = {tree->dynamic_bounds.at[dynamic_root], tree->static_bound};
    if (tree->static_lights) bounds[1].power = light_tree_power(&nodes[STATIC_ROOT]);
    nodes[0] = (LightNode){.place = NONE};
    const uint32_t roots[] = {tree->first_dynamic_node + dynamic_root, STATIC_ROOT};
    return write_node(cx, tree, 0, bounds, roots, tree->static_lights ? 2 : 1);
}

bool dynamic_light_tree_send(Context *cx, Device *device, ScatterBuffer *scatter, DynamicLightTree *tree,
                             LightNodes *address) {
    if (!(tree->is_built ? update_dynamic_tree : build_static_tree)(cx, tree)) return false;
    *address = NULL;
    if (!tree->static_lights && edited_tree_is_empty(&tree->dynamic)) return true;
    if (tree->has_changed && !(write_root(cx, tree) && table_send(cx, device, scatter, &tree->table, tree->nodes.at,
                                                                  tree->nodes.count, sizeof(LightNode))))
        return false;
    tree->has_changed = false;
    *address = tree->table.buffer.address;
    return true;
}

void dynamic_light_tree_empty(DynamicLightTree *tree) {
    tree->lights.count = tree->static_leaves.count = 0;
    tree->is_built = false;
    edited_tree_empty(&tree->dynamic);
}

void dynamic_light_tree_free(DynamicLightTree *tree) {
    array_free(&tree->nodes);
    table_free(&tree->table);
    array_free(&tree->lights);
    array_free(&tree->static_leaves);
    edited_tree_free(&tree->dynamic);
    array_free(&tree->dynamic_bounds);
}
