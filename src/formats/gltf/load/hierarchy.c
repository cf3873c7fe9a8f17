#include "formats/gltf/load/hierarchy.h"

#define BYTES_A_COPIED_NODE 1024.0

static bool columns_are_skewed(const Affine *affine, int a, int b, double cosine) {
    return fabs(column_dot(affine, a, b)) > cosine * sqrt(column_dot(affine, a, a) * column_dot(affine, b, b));
}

// Hestenes' one-sided Jacobi method: rotates pairs of columns until all three are perpendicular, and so make a pose.
// The inner pose undoes the rotations.
static GltfTransform factor_shear(Affine outer) {
    Affine inner = AFFINE_IDENTITY;
    for (int step = 0; step < 30; step++) {
        int a = step % 3, b = (step + 1) % 3;
        if (!columns_are_skewed(&outer, a, b, 1e-15)) continue;
        double angle = atan(2 * column_dot(&outer, a, b) / (column_dot(&outer, a, a) - column_dot(&outer, b, b))) / 2;
        Affine rotation = AFFINE_IDENTITY, inverse = AFFINE_IDENTITY;
        rotation.m[a][a] = rotation.m[b][b] = inverse.m[a][a] = inverse.m[b][b] = cos(angle);
        rotation.m[b][a] = inverse.m[a][b] = sin(angle);
        rotation.m[a][b] = inverse.m[b][a] = -sin(angle);
        outer = affine_multiply(&outer, &rotation);
        inner = affine_multiply(&inverse, &inner);
    }
    // In a singular matrix, what is left of a column is rounding error, with no direction.
    double size = column_dot(&outer, 0, 0) + column_dot(&outer, 1, 1) + column_dot(&outer, 2, 2);
    for (int a = 0; a < 3; a++)
        if (column_dot(&outer, a, a) < 1e-28 * size) outer.m[0][a] = outer.m[1][a] = outer.m[2][a] = 0;
    return (GltfTransform){true, pose_from_affine(&outer), pose_from_affine(&inner)};
}

bool gltf_node_transform(Context *cx, Json node, GltfTransform *transform) {
    *transform = (GltfTransform){false, POSE_IDENTITY, POSE_IDENTITY};
    Pose *pose = &transform->inner;
    double m[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    if (!field_doubles(cx, node, "translation", 3, pose->position) ||
        !field_doubles(cx, node, "rotation", 4, pose->rotation) || !field_doubles(cx, node, "scale", 3, pose->scale) ||
        !field_doubles(cx, node, "matrix", 16, m))
        return false;
    normalize_rotation(pose->rotation);
    if (!length_of(member_of(node, "matrix"))) return true;

    if (fabs(m[3]) + fabs(m[7]) + fabs(m[11]) + fabs(m[15] - 1) > 1e-3)
        return fail_field(cx, node, "matrix", LX_ERROR_BAD_FILE, "its last row must be 0, 0, 0, 1; glTF lists columns");
    Affine affine = {{{m[0], m[4], m[8], m[12]}, {m[1], m[5], m[9], m[13]}, {m[2], m[6], m[10], m[14]}}};
    *pose = pose_from_affine(&affine);
    const double rounding = 2e-6; // Of a rotation written with six digits.
    for (int a = 0; a < 3 && !transform->shears; a++)
        if (columns_are_skewed(&affine, a, (a + 1) % 3, rounding)) *transform = factor_shear(affine);
    return true;
}

static bool link_parents(Context *cx, const GltfDocument *document, GltfNode *nodes) {
    uint32_t count = gltf_count(document, "nodes");
    for (uint32_t i = 0; i < count; i++) nodes[i] = (GltfNode){.parent = NO_INDEX, .replaces = NO_INDEX};
    for (uint32_t i = 0; i < count; i++) {
        Json json = gltf_item(document, "nodes", i), children;
        if (!field_indices(cx, json, "children", count, &children)) return false;
        for (uint32_t k = 0; k < length_of(children); k++) {
            uint32_t child = index_at(children, k);
            if (nodes[child].parent != NO_INDEX)
                return fail_field(cx, json, "children", LX_ERROR_BAD_FILE,
                                  "nodes[%u] is already a child of nodes[%u]; nodes must form a tree, with no cycle",
                                  child, nodes[child].parent);
            nodes[child].parent = i;
        }
    }
    return true;
}

static bool place_node(Context *cx, Json json, GltfNode *nodes, uint32_t index) {
    GltfTransform transform;
    if (!gltf_node_transform(cx, json, &transform)) return false;
    GltfNode *node = &nodes[index];
    GltfNode parent = node->parent == NO_INDEX ? (GltfNode){.world_from_local = AFFINE_IDENTITY} : nodes[node->parent];
    Affine outer = affine_from_pose(&transform.outer), inner = affine_from_pose(&transform.inner);
    Affine local = affine_multiply(&outer, &inner);
    node->world_from_local = affine_multiply(&parent.world_from_local, &local);
    node->depth = parent.depth + 1;

    if (node->depth > MAX_NODE_DEPTH)
        return fail_field(cx, json, NULL, LX_ERROR_LIMIT, "is nested more than %d nodes deep", MAX_NODE_DEPTH);
    for (int i = 0; i < 12; i++)
        if (!(fabs(node->world_from_local.m[i / 4][i % 4]) <= MAX_COORDINATE))
            return fail_field(cx, json, NULL, LX_ERROR_LIMIT, "is moved or scaled by more than %g", MAX_COORDINATE);
    return true;
}

static bool push_substitutes(Context *cx, const GltfDocument *document, GltfNode *nodes, uint32_t index,
                             Indices *stack) {
    Json extension, ids;
    if (!field_extension(cx, gltf_item(document, "nodes", index), "MSFT_lod", &extension) ||
        !field_indices(cx, extension, "ids", gltf_count(document, "nodes"), &ids))
        return false;
    if (length_of(ids) > MAX_COARSER_LEVELS)
        return fail_field(cx, extension, "ids", LX_ERROR_LIMIT, "lists more than %d levels", MAX_COARSER_LEVELS);
    for (uint32_t k = nodes[index].replaces == NO_INDEX ? length_of(ids) : 0; k--;) {
        GltfNode *level = &nodes[index_at(ids, k)];
        if (level->parent != NO_INDEX || level->replaces != NO_INDEX || level->in_scene || level->depth) continue;
        level->parent = nodes[index].parent;
        level->replaces = index;
        if (!array_push(cx, stack, index_at(ids, k))) return false;
    }
    return true;
}

// Places the tree under `root`, and appends its nodes to `order`.
static bool walk_tree(Context *cx, const GltfDocument *document, GltfNode *nodes, uint32_t root, Indices *stack,
                      Indices *order) {
    if (!array_push(cx, stack, root)) return false;
    while (stack->count) {
        uint32_t index = stack->at[--stack->count];
        Json json = gltf_item(document, "nodes", index), children = member_of(json, "children");
        if (!place_node(cx, json, nodes, index) || !array_push(cx, order, index) ||
            !push_substitutes(cx, document, nodes, index, stack))
            return false;
        for (uint32_t k = length_of(children); k--;)
            if (!array_push(cx, stack, index_at(children, k))) return false;
    }
    return true;
}

// Walks the trees of `scene`, and then all others.
static bool walk_forest(Context *cx, const GltfDocument *document, Json scene, GltfHierarchy *hierarchy) {
    GltfNode *nodes = hierarchy->nodes;
    uint32_t count = gltf_count(document, "nodes");
    Json roots;
    if (!link_parents(cx, document, nodes) || !field_indices(cx, scene, "nodes", count, &roots)) return false;

    OWNED Indices stack = {0};
    OWNED Indices others = {0};
    hierarchy->shown.count = 0;
    for (uint32_t k = 0; k < length_of(roots); k++) nodes[index_at(roots, k)].in_scene = true;
    for (uint32_t k = 0; k < length_of(roots); k++) {
        uint32_t root = index_at(roots, k);
        if (nodes[root].parent != NO_INDEX || nodes[root].depth) continue;
        if (!walk_tree(cx, document, nodes, root, &stack, &hierarchy->shown)) return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (nodes[i].parent != NO_INDEX || nodes[i].depth) continue;
        if (!walk_tree(cx, document, nodes, i, &stack, scene.value ? &others : &hierarchy->shown)) return false;
    }
    for (uint32_t i = 0; i < count; i++)
        if (!nodes[i].depth) return fail(cx, LX_ERROR_BAD_FILE, "nodes[%u]: its parents form a cycle", i);
    return true;
}

// The flags of a node that scenes list among their roots.
enum { IN_ANY_SCENE = 1, IN_DEFAULT_SCENE = 2 };

// Takes from `parent` the children that a scene would not reach through it. Returns whether there were any.
static bool detach_listed(const GltfDocument *document, const GltfNode *nodes, const uint8_t *listed, uint32_t parent) {
    Json json = gltf_item(document, "nodes", parent), children = member_of(json, "children");
    uint32_t count = length_of(children), above = 0, kept = 0;
    for (uint32_t at = count ? parent : NO_INDEX; at != NO_INDEX; at = nodes[at].parent) above |= listed[at];
    for (uint32_t k = 0; k < count; k++)
        if (!(listed[index_at(children, k)] & ~above))
            json_array_set(children.value, kept++, item_of(children, k).value);
    for (uint32_t k = count; k > kept; k--) json_array_remove(children.value, k - 1);
    if (count && !kept) json_object_del(json.value, "children");
    return kept < count;
}

// glTF allows a scene to list only roots. Some exporters list children too, which is harmless under a parent in the
// same scene. UniGLTF leaves roots under a parent that is in no scene; viewers then show them without it, and so does
// this.
static bool detach_scene_roots(Context *cx, GltfDocument *document, Json shown, const GltfNode *nodes, bool *changed) {
    uint32_t count = gltf_count(document, "nodes");
    OWNED uint8_t *listed = NEW(cx, uint8_t, count);
    if (!listed) return false;
    for (uint32_t i = 0; i < gltf_count(document, "scenes"); i++) {
        Json scene = gltf_item(document, "scenes", i), roots = member_of(scene, "nodes");
        for (uint32_t k = 0; k < length_of(roots); k++) {
            double root = json_number_value(item_of(roots, k).value);
            if (root >= 0 && root < count)
                listed[(uint32_t)root] |= IN_ANY_SCENE | (scene.value == shown.value ? IN_DEFAULT_SCENE : 0);
        }
    }
    for (uint32_t i = 0; i < count; i++) *changed |= detach_listed(document, nodes, listed, i);
    return true;
}

// Appends copies of the nodes in the tree that `list[place]` names, and puts the new root there. The trees are valid.
static bool copy_tree(Context *cx, const GltfDocument *document, json_t *list, size_t place, double *bytes) {
    json_t *nodes = gltf_list(document, "nodes").value;
    size_t next = json_array_size(nodes);
    for (size_t end = place + 1;; place = 0, end = json_array_size(list)) {
        for (; place < end; place++) {
            json_t *node = json_array_get(nodes, (size_t)json_number_value(json_array_get(list, place)));
            *bytes += BYTES_A_COPIED_NODE + 16.0 * (double)json_dumpb(node, NULL, 0, JSON_COMPACT);
            if (!gltf_check_expansion(cx, document, *bytes)) return fail_within(cx, "MSFT_lod");
            if (json_array_set_new(list, place, json_integer((json_int_t)json_array_size(nodes))) ||
                json_array_append_new(nodes, json_deep_copy(node)))
                return fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory, copying a level of detail");
        }
        if (next == json_array_size(nodes)) return true;
        list = json_object_get(json_array_get(nodes, next++), "children");
    }
}

static bool copy_shared_levels(Context *cx, const GltfDocument *document, GltfHierarchy *hierarchy, bool *changed) {
    double bytes = 0;
    for (size_t i = 0; i < hierarchy->shown.count; i++) {
        uint32_t index = hierarchy->shown.at[i];
        Json ids = gltf_coarser_levels(gltf_item(document, "nodes", index));
        for (uint32_t k = 0; hierarchy->nodes[index].replaces == NO_INDEX && k < length_of(ids); k++) {
            uint32_t replaced = hierarchy->nodes[index_at(ids, k)].replaces;
            if (replaced != NO_INDEX && replaced != index && !copy_tree(cx, document, ids.value, k, &bytes))
                return false;
        }
    }
    if (bytes == 0) return true;
    *changed = true;
    mem_free(hierarchy->nodes);
    hierarchy->nodes = NEW(cx, GltfNode, gltf_count(document, "nodes"));
    return hierarchy->nodes;
}

bool gltf_hierarchy_read(Context *cx, GltfDocument *document, GltfHierarchy *hierarchy) {
    uint32_t scene_index;
    hierarchy->nodes = NEW(cx, GltfNode, gltf_count(document, "nodes"));
    if (!hierarchy->nodes || !gltf_reference(cx, document, document->json, "scene", "scenes", &scene_index))
        return false;
    Json scene = gltf_item(document, "scenes", scene_index == NO_INDEX ? 0 : scene_index);
    bool changed = false;
    return walk_forest(cx, document, scene, hierarchy) &&
           detach_scene_roots(cx, document, scene, hierarchy->nodes, &changed) &&
           copy_shared_levels(cx, document, hierarchy, &changed) &&
           (!changed || walk_forest(cx, document, scene, hierarchy));
}

void gltf_hierarchy_free(GltfHierarchy *hierarchy) {
    mem_free(hierarchy->nodes);
    array_free(&hierarchy->shown);
}
