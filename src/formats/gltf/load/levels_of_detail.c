// Links a model's levels of detail: the nodes that MSFT_lod lists, and siblings that are named NAME_LOD0, NAME_LOD1...
#include "formats/gltf/load/loader.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct Levels {
    const Loader *loader;
    uint32_t *model_nodes; // For each of the file's, or NO_INDEX if it is not loaded or is hidden.
    bool *linked;          // For each of the model's.
} Levels;

static void link_levels(const Levels *levels, uint32_t finer, uint32_t coarser) {
    levels->loader->model->nodes.at[finer].coarser = coarser;
    levels->linked[finer] = levels->linked[coarser] = true;
}

static void link_listed(const Levels *levels, uint32_t index) {
    const Loader *loader = levels->loader;
    Json ids = gltf_coarser_levels(gltf_item(loader->document, "nodes", index));
    uint32_t finer = levels->model_nodes[index];
    if (finer == NO_INDEX || levels->linked[finer]) return;
    for (uint32_t i = 0; i < length_of(ids); i++) {
        uint32_t level = index_at(ids, i), coarser = levels->model_nodes[level];
        uint32_t replaced = loader->hierarchy.nodes[level].replaces;
        if (coarser == NO_INDEX || coarser == finer || levels->linked[coarser]) continue;
        if (replaced != NO_INDEX && replaced != index) continue;
        link_levels(levels, finer, coarser);
        finer = coarser;
    }
}

typedef struct NamedLevel {
    uint64_t object; // A hash of its parent, the rest of its name, and how many siblings have had the same name.
    uint32_t level, model_node;
} NamedLevel;

// Reads "_LOD" in either case, or "LOD" at the start, and one or two digits. Other text may follow, such as ".001".
static bool parse_name(const char *name, uint32_t parent, NamedLevel *named) {
    for (const char *at = name; *at; at++) {
        if ((at > name && at[-1] != '_') || !prefix_equal_ignoring_case(at, "lod", 3) || !isdigit((unsigned char)at[3]))
            continue;
        char *rest;
        named->level = (uint32_t)strtoul(at + 3, &rest, 10);
        named->object = hash_bytes(hash_bytes(parent, name, (size_t)(at - name)), rest, strlen(rest));
        return rest - at <= 5;
    }
    return false;
}

static int compare_levels(const void *first, const void *second) {
    const NamedLevel *a = first, *b = second;
    return a->object != b->object ? (a->object > b->object) - (a->object < b->object) : (int)a->level - (int)b->level;
}

static bool link_named(Context *cx, const Levels *levels) {
    const Loader *loader = levels->loader;
    OWNED ARRAY(NamedLevel) list = {0};
    OWNED Map uses = {0};
    for (size_t i = 0; i < loader->hierarchy.shown.count; i++) {
        uint32_t index = loader->hierarchy.shown.at[i];
        NamedLevel named = {.model_node = levels->model_nodes[index]};
        if (named.model_node == NO_INDEX || levels->linked[named.model_node] ||
            !parse_name(loader->model->nodes.at[named.model_node].name, loader->hierarchy.nodes[index].parent, &named))
            continue;
        uint64_t name = hash_u64(named.object) + named.level;
        uint32_t earlier = map_get(&uses, name) == MAP_ABSENT ? 0 : map_get(&uses, name);
        named.object += earlier;
        if (!map_put(cx, &uses, name, earlier + 1) || !array_push(cx, &list, named)) return false;
    }
    if (list.count) qsort(list.at, list.count, sizeof(NamedLevel), compare_levels);
    for (size_t i = 1; i < list.count; i++)
        if (list.at[i].object == list.at[i - 1].object)
            link_levels(levels, list.at[i - 1].model_node, list.at[i].model_node);
    return true;
}

bool link_levels_of_detail(Context *cx, const Loader *loader, uint32_t *model_nodes) {
    OWNED bool *linked = NEW(cx, bool, loader->model->nodes.count);
    if (!linked) return false;
    Levels levels = {loader, model_nodes, linked};
    for (size_t i = 0; i < loader->hierarchy.shown.count; i++) link_listed(&levels, loader->hierarchy.shown.at[i]);
    return link_named(cx, &levels);
}
