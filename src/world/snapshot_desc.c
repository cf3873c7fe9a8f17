// From a snapshot to a scene description. It reads nothing of the world, and first makes the hierarchy anew.
#include "world/snapshot_entities.h"

#include <stdlib.h>

// An entity's place in the hierarchy.
typedef struct Node {
    SnapshotEntity *entity; // Null where an index has none.
    struct Node *parent, *first_child, *last_child, *next_sibling;
    uint64_t identity;
} Node;

static Node *next_within(const Node *node, const Node *root) {
    if (node->first_child) return node->first_child;
    while (node != root && !node->next_sibling) node = node->parent;
    return node == root ? NULL : node->next_sibling;
}

static int earlier_attached_first(const void *a, const void *b) {
    uint64_t left = ((const SnapshotEntity *)a)->attached, right = ((const SnapshotEntity *)b)->attached;
    return (left > right) - (left < right);
}

static int older_first(const void *a, const void *b) {
    uint64_t left = ((const SnapshotEntity *)a)->serial, right = ((const SnapshotEntity *)b)->serial;
    return (left > right) - (left < right);
}

// `nodes` go by the indices of ids. It leaves the entities in order of creation.
static void link_nodes(SnapshotEntity *entities, size_t count, Node *nodes) {
    if (!count) return;
    qsort(entities, count, sizeof *entities, earlier_attached_first);
    for (size_t i = 0; i < count; i++) {
        if (LX_IS_NULL(entities[i].parent)) continue;
        Node *node = &nodes[entities[i].id.index], *parent = &nodes[entities[i].parent.index];
        node->parent = parent;
        *(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = node;
        parent->last_child = node;
    }
    qsort(entities, count, sizeof *entities, older_first);
    for (size_t i = 0; i < count; i++) nodes[entities[i].id.index].entity = &entities[i];
}

// Identities, and the selection.
static bool inherit(Context *cx, const Snapshot *snapshot, Node *nodes) {
    OWNED Map uses = {0};
    for (size_t i = 0; i < snapshot->entities.count; i++) {
        Node *root = &nodes[snapshot->entities.at[i].id.index];
        for (Node *node = root->parent ? NULL : root; node; node = next_within(node, root)) {
            SnapshotEntity *entity = node->entity;
            if (node->parent) entity->selected |= node->parent->entity->selected;
            uint64_t above = node->parent ? node->parent->identity : 0;
            if (!identify(cx, &uses, entity->identity, entity->name, above, &node->identity)) return false;
        }
    }
    return true;
}

static bool add_listed(Context *cx, const Snapshot *snapshot, const Node *nodes, const SnapshotEntity *light,
                       Indices *listed) {
    size_t first = listed->count;
    for (uint32_t i = light->first.listed; i < light->end.listed; i++) {
        lx_entity id = snapshot->listed.at[i];
        const Node *root = id.index < snapshot->index_limit ? &nodes[id.index] : NULL;
        if (!root || !root->entity || !LX_IS_SAME(root->entity->id, id)) continue;
        for (const Node *node = root; node; node = next_within(node, root))
            if (node->entity->identity.has_mesh && !array_push(cx, listed, node->entity->id.index)) return false;
    }
    if (listed->count > first) qsort(&listed->at[first], listed->count - first, sizeof *listed->at, compare_indices);
    return true;
}

// Moves an item from the snapshot's parts to the end of the description's, which has room.
#define MOVE(kind, index)                                          \
    ({                                                             \
        __auto_type moved = &desc->kind.at[desc->kind.count++];    \
        *moved = snapshot->parts.kind.at[index];                   \
        memset(&snapshot->parts.kind.at[index], 0, sizeof *moved); \
        moved;                                                     \
    })

static bool move_parts(Context *cx, Snapshot *snapshot, const Node *nodes, SnapshotEntity *entity, SceneDesc *desc) {
    if (entity->first.meshes < entity->end.meshes) {
        MeshInstance *mesh = MOVE(meshes, entity->first.meshes);
        mesh->name = TAKE(entity->name);
        mesh->identity = nodes[entity->id.index].identity;
        mesh->selected = entity->selected;
    }
    for (uint32_t i = entity->first.volumes; i < entity->end.volumes; i++) MOVE(volumes, i);
    for (uint32_t i = entity->first.reflection_probes; i < entity->end.reflection_probes; i++)
        MOVE(reflection_probes, i);
    if (entity->first.lights == entity->end.lights) return true;
    LightInstance *light = MOVE(lights, entity->first.lights);
    light->first_listed = (uint32_t)desc->listed.count;
    if (!add_listed(cx, snapshot, nodes, entity, &desc->listed)) return false;
    light->listed_count = (uint32_t)desc->listed.count - light->first_listed;
    return true;
}

static bool describe(Context *cx, Snapshot *snapshot, SceneDesc *desc) {
    SceneDesc *parts = &snapshot->parts;
    SWAP(desc->environment, parts->environment);
    desc->sky_edits = parts->sky_edits;
    desc->has_selection = parts->has_selection;
    desc->awaits_weather = parts->awaits_weather;
    OWNED Node *nodes = NEW(cx, Node, snapshot->index_limit);
    if (!nodes) return false;
    link_nodes(snapshot->entities.at, snapshot->entities.count, nodes);
#define RESERVE(kind) array_reserve(cx, &desc->kind, desc->kind.count + parts->kind.count)
    if (!inherit(cx, snapshot, nodes) || !scene_desc_begin_lights(cx, desc) || !RESERVE(meshes) || !RESERVE(volumes) ||
        !RESERVE(lights) || !RESERVE(reflection_probes))
        return false;
    for (size_t i = 0; i < snapshot->entities.count; i++)
        if (!move_parts(cx, snapshot, nodes, &snapshot->entities.at[i], desc)) return false;
    return true;
}

bool snapshot_describe(Context *cx, Snapshot *snapshot, SceneDesc *desc) {
    bool described = describe(cx, snapshot, desc);
    snapshot_free(snapshot);
    return described;
}
