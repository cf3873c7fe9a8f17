// Assimp walks an FBX file's hierarchy by recursion, and overflows the stack if it has a cycle. So the models and the
// connections between them are found first, by the bytes with which their records begin.
#include "formats/assimp/converter.h"
#include "formats/bytes.h"

#include <stdlib.h>

#define TEXT_SPAN(text) ((Span){(const uint8_t *)(text), sizeof(text) - 1})

typedef struct Link {
    uint32_t child, next; // `next` is the parent's next link, or NO_INDEX.
} Link;

typedef struct FbxModel {
    uint32_t first_link, parents, depth;
} FbxModel;

typedef struct Graph {
    Map model_by_id;
    ARRAY(FbxModel) models;
    ARRAY(Link) links;
} Graph;

static void graph_free(Graph *graph) {
    map_free(&graph->model_by_id);
    array_free(&graph->models);
    array_free(&graph->links);
}

static bool skip_past(Span *rest, Span pattern) {
    for (size_t at = 0; span_holds(*rest, at, pattern.size); at++)
        if (rest->at[at] == pattern.at[0] && !memcmp(rest->at + at, pattern.at, pattern.size))
            return span_take(rest, at + pattern.size);
    return false;
}

// Text ends with a line break, which ends any number.
static uint64_t take_id(Span *rest, bool binary) {
    if (binary) {
        const uint8_t *property = span_take(rest, 9); // The letter L, and 64 bits.
        return property ? load_u64(property + 1) : 0;
    }
    while (rest->size && strchr(", \t\n", rest->at[0])) span_take(rest, 1);
    char *end = NULL;
    uint64_t id = rest->size && rest->at[0] > ' ' ? strtoull((const char *)rest->at, &end, 10) : 0;
    if (end) span_take(rest, (size_t)(end - (const char *)rest->at));
    return id;
}

static bool read_graph(Context *cx, Span file, bool binary, Graph *graph) {
    for (Span rest = file; skip_past(&rest, binary ? TEXT_SPAN("\x05Model") : TEXT_SPAN("\nModel:"));) {
        uint64_t id = take_id(&rest, binary);
        if (!id) continue; // FBX 6 has names in place of ids. Assimp refuses it by its version.
        if (!map_put(cx, &graph->model_by_id, id, (uint32_t)graph->models.count) ||
            !array_push(cx, &graph->models, (FbxModel){.first_link = NO_INDEX}))
            return false;
    }
    for (Span rest = file; skip_past(&rest, binary ? TEXT_SPAN("S\x02\0\0\0OO") : TEXT_SPAN("\"OO\""));) {
        uint32_t child = map_get(&graph->model_by_id, take_id(&rest, binary));
        uint32_t parent = map_get(&graph->model_by_id, take_id(&rest, binary));
        if (child >= graph->models.count || parent >= graph->models.count) continue;
        if (!array_push(cx, &graph->links, (Link){child, graph->models.at[parent].first_link})) return false;
        graph->models.at[parent].first_link = (uint32_t)graph->links.count - 1;
        graph->models.at[child].parents++;
    }
    return true;
}

// Kahn, "Topological sorting of large networks", 1962: what cannot be sorted lies on or below a cycle.
bool check_fbx_hierarchy(Context *cx, Span file, bool binary) {
    SCOPED(graph_free) Graph graph = {0};
    OWNED Indices sorted = {0};
    if (!read_graph(cx, file, binary, &graph)) return false;
    for (uint32_t i = 0; i < graph.models.count; i++)
        if (!graph.models.at[i].parents && !array_push(cx, &sorted, i)) return false;
    for (size_t i = 0; i < sorted.count; i++) {
        FbxModel parent = graph.models.at[sorted.at[i]];
        if (parent.depth > MAX_NODE_NESTING)
            return fail(cx, LX_ERROR_LIMIT, "its nodes are nested more than %d deep", MAX_NODE_NESTING);
        for (uint32_t l = parent.first_link; l < graph.links.count; l = graph.links.at[l].next) {
            FbxModel *child = &graph.models.at[graph.links.at[l].child];
            child->depth = maxu(child->depth, parent.depth + 1);
            if (!--child->parents && !array_push(cx, &sorted, graph.links.at[l].child)) return false;
        }
    }
    return sorted.count == graph.models.count || fail(cx, LX_ERROR_BAD_FILE, "bad FBX: a node is its own ancestor");
}
