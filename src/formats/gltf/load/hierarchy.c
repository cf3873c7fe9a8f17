#include "formats/gltf/load/hierarchy.h"

static bool columns_lean(const Affine *affine, int a, int b, double cosine) {
    return fabs(column_dot(affine, a, b)) > cosine * sqrt(column_dot(affine, a, a) * column_dot(affine, b, b));
}

// Hestenes' one-sided Jacobi method: turns pairs of columns until all three are perpendicular, and so make a pose.
// The inner pose undoes the turns.
static GltfTransform factor_shear(Affine outer) {
    Affine inner = AFFINE_IDENTITY;
    for (int step = 0; step < 30; step++) {
        int a = step % 3, b = (step + 1) % 3;
        if (!columns_lean(&outer, a, b, 1e-15)) continue;
        double angle = atan(2 * column_dot(&outer, a, b) / (column_dot(&outer, a, a) - column_dot(&outer, b, b))) / 2;
        Affine turn = AFFINE_IDENTITY, back = AFFINE_IDENTITY;
        turn.m[a][a] = turn.m[b][b] = back.m[a][a] = back.m[b][b] = cos(angle);
        turn.m[b][a] = back.m[a][b] = sin(angle);
        turn.m[a][b] = back.m[b][a] = -sin(angle);
        outer = affine_multiply(&outer, &turn);
        inner = affine_multiply(&back, &inner);
    }
    // Where the matrix flattens, what is left of a column is rounding, and points anywhere.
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
        if (columns_lean(&affine, a, (a + 1) % 3, rounding)) *transform = factor_shear(affine);
    return true;
}

static bool link_parents(Context *cx, const GltfDocument *document, GltfNode *nodes) {
    uint32_t count = gltf_count(document, "nodes");
    for (uint32_t i = 0; i < count; i++) nodes[i].parent = NO_INDEX;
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

// Places the tree under `root`, and appends its nodes to `order`.
static bool walk_tree(Context *cx, const GltfDocument *document, GltfNode *nodes, uint32_t root, Indices *stack,
                      Indices *order) {
    if (!array_push(cx, stack, root)) return false;
    while (stack->count) {
        uint32_t index = stack->at[--stack->count];
        Json json = gltf_item(document, "nodes", index), children = member_of(json, "children");
        if (!place_node(cx, json, nodes, index) || !array_push(cx, order, index)) return false;
        for (uint32_t k = length_of(children); k--;)
            if (!array_push(cx, stack, index_at(children, k))) return false;
    }
    return true;
}

bool gltf_hierarchy_read(Context *cx, const GltfDocument *document, GltfHierarchy *hierarchy) {
    uint32_t count = gltf_count(document, "nodes"), scene_index;
    GltfNode *nodes = hierarchy->nodes = NEW(cx, GltfNode, count);
    if (!nodes || !link_parents(cx, document, nodes) ||
        !gltf_reference(cx, document, document->json, "scene", "scenes", &scene_index))
        return false;
    Json scene = gltf_item(document, "scenes", scene_index == NO_INDEX ? 0 : scene_index), roots;
    if (!field_indices(cx, scene, "nodes", count, &roots)) return false;

    OWNED Indices stack = {0};
    OWNED Indices others = {0};
    for (uint32_t k = 0; k < length_of(roots); k++) {
        uint32_t root = index_at(roots, k);
        if (nodes[root].parent != NO_INDEX || nodes[root].depth) continue;
        if (!walk_tree(cx, document, nodes, root, &stack, &hierarchy->shown)) return false;
    }
    // Some exporters list children among a scene's roots. That is harmless as long as their parents are there too.
    uint32_t stray = NO_INDEX;
    for (uint32_t k = 0; k < length_of(roots); k++)
        if (!nodes[index_at(roots, k)].depth) stray = index_at(roots, k);

    for (uint32_t i = 0; i < count; i++) {
        if (nodes[i].parent != NO_INDEX || nodes[i].depth) continue;
        if (!walk_tree(cx, document, nodes, i, &stack, scene.value ? &others : &hierarchy->shown)) return false;
    }
    for (uint32_t i = 0; i < count; i++)
        if (!nodes[i].depth) return fail(cx, LX_ERROR_BAD_FILE, "nodes[%u]: its parents form a cycle", i);
    return stray == NO_INDEX ||
           fail_field(cx, scene, "nodes", LX_ERROR_BAD_FILE, "nodes[%u] is no root, but a child of nodes[%u]", stray,
                      nodes[stray].parent);
}

void gltf_hierarchy_free(GltfHierarchy *hierarchy) {
    mem_free(hierarchy->nodes);
    array_free(&hierarchy->shown);
}
