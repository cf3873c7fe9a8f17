// The world is the default scene. The file's other scenes must stay valid beside it.
#include "formats/gltf/save/steps.h"

json_t *empty_default_scene(Writer *writer) {
    if (!count_in(writer, "scenes")) put(writer, writer->root, "scene", add_item(writer, "scenes", json_object()));
    uint32_t index = index_from(json_object_get(writer->root, "scene"));
    json_t *scene = item_in(writer, "scenes", index == NO_INDEX ? 0 : index);
    json_array_clear(json_object_get(scene, "nodes"));
    return scene;
}

static void drop_if_empty(json_t *object, const char *key) {
    if (!json_array_size(json_object_get(object, key))) json_object_del(object, key);
}

static void remove_index(json_t *list, uint32_t index) {
    for (size_t i = json_array_size(list); i--;)
        if (index_from(json_array_get(list, i)) == index) json_array_remove(list, i);
}

// A new root with the wrapper's transform, over `node` alone.
static uint32_t wrap_alone(Writer *writer, uint32_t node, uint32_t wrapper) {
    static const char *const KEYS[] = {"name", "translation", "rotation", "scale", "extras"};
    uint32_t index = count_in(writer, "nodes");
    json_t *copy = push(writer, list_in(writer, writer->root, "nodes"), json_object());
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        json_t *value = json_object_get(item_in(writer, "nodes", wrapper), KEYS[i]);
        if (value) put(writer, copy, KEYS[i], json_incref(value));
    }
    push(writer, list_in(writer, copy, "children"), json_integer(node));
    return index;
}

typedef struct Roots {
    uint32_t *parents;      // For each node that the world made or kept.
    uint32_t *own_wrappers; // The root that has been put over each, or NO_INDEX.
    uint32_t count;
    json_t *shown; // The default scene.
    uint32_t wrapper;
} Roots;

static bool shares_wrapped_root(const Writer *writer, const Roots *roots) {
    for (uint32_t i = 0; roots->wrapper != NO_INDEX && i < count_in(writer, "scenes"); i++) {
        json_t *list = json_object_get(item_in(writer, "scenes", i), "nodes");
        for (size_t k = 0; k < json_array_size(list); k++) {
            uint32_t node = index_from(json_array_get(list, k));
            if (node < roots->count && roots->parents[node] == roots->wrapper)
                return roots->parents[roots->wrapper] == NO_INDEX;
        }
    }
    return false;
}

// A scene may list only roots. If scenes share one that is now under the model's transform, then each of their roots
// gets that transform for itself. A node that the program has moved elsewhere leaves the other scenes.
static void repair_scene(Writer *writer, const Roots *roots, json_t *list, bool wrap) {
    for (size_t i = json_array_size(list); i--;) {
        uint32_t node = index_from(json_array_get(list, i));
        if (node >= roots->count) continue;
        uint32_t parent = roots->parents[node];
        if (parent != NO_INDEX && !(wrap && parent == roots->wrapper)) {
            json_array_remove(list, i);
        } else if (wrap) {
            if (roots->own_wrappers[node] == NO_INDEX) {
                roots->own_wrappers[node] = wrap_alone(writer, node, roots->wrapper);
                remove_index(json_object_get(item_in(writer, "nodes", parent), "children"), node);
                if (parent != NO_INDEX)
                    push(writer, list_in(writer, roots->shown, "nodes"), json_integer(roots->own_wrappers[node]));
            }
            json_array_remove(list, i);
            succeeds(writer, !json_array_insert_new(list, i, json_integer(roots->own_wrappers[node])) ||
                                 fail(writer->cx, LX_ERROR_OUT_OF_MEMORY, "out of memory, writing JSON"));
        }
    }
}

void repair_scenes(Writer *writer, json_t *shown, uint32_t wrapper) {
    uint32_t count = count_in(writer, "nodes");
    OWNED uint32_t *table = NEW(writer->cx, uint32_t, 2 * (size_t)count);
    if (!succeeds(writer, table)) return;
    memset(table, 0xff, 2 * sizeof *table * count);
    Roots roots = {table, table + count, count, shown, wrapper};
    for (uint32_t i = 0; i < count; i++) {
        json_t *children = json_object_get(item_in(writer, "nodes", i), "children");
        for (size_t k = 0; k < json_array_size(children); k++)
            if (index_from(json_array_get(children, k)) < count) table[index_from(json_array_get(children, k))] = i;
    }

    bool wrap = shares_wrapped_root(writer, &roots);
    for (uint32_t i = 0; i < count_in(writer, "scenes"); i++) {
        json_t *scene = item_in(writer, "scenes", i);
        if (scene != shown) repair_scene(writer, &roots, json_object_get(scene, "nodes"), wrap);
    }
    for (uint32_t i = 0; i < count_in(writer, "scenes"); i++) drop_if_empty(item_in(writer, "scenes", i), "nodes");
    for (uint32_t i = 0; i < count; i++) drop_if_empty(item_in(writer, "nodes", i), "children");
}
