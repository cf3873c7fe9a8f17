#include "gpu_scene/store.h"

#include "shaders/light/bake_validity.h"

#define BOUNCE_REACH 2        // Times a light's range.
#define WAITING_PER_STEP 1024 // That join the tree in a commit, besides as many as have just changed.

static bool is_vacant(const UnbakedObject *object) { return object->area <= 0 && object->candela <= 0; }

static bool take_row(Context *cx, UnbakedStore *store, uint32_t *row) {
    bool reused = store->vacant_rows.count;
    *row = reused ? store->vacant_rows.at[--store->vacant_rows.count] : (uint32_t)store->rows.count;
    return reused || (array_push(cx, &store->rows, (UnbakedObject){0}) && array_push(cx, &store->is_waiting, false));
}

static bool set_object(Context *cx, GpuScene *scene, size_t key, Bounds box, float area, float candela, float reach) {
    UnbakedStore *store = &scene->store->unbaked;
    bool goes = area <= 0 && candela <= 0;
    if (scene->store->options.for_bake ||
        (goes && (key >= store->row_by_key.count || store->row_by_key.at[key] == NONE)))
        return true;
    while (store->row_by_key.count <= key)
        if (!array_push(cx, &store->row_by_key, NONE)) return false;
    if (store->row_by_key.at[key] == NONE && !take_row(cx, store, &store->row_by_key.at[key])) return false;
    uint32_t row = store->row_by_key.at[key];
    if (goes) store->row_by_key.at[key] = NONE;
    if (goes && !array_push(cx, &store->vacant_rows, row)) return false;

    UnbakedObject *object = &store->rows.at[row];
    candela = minf(candela, 1e20f);
    vec3 moved = abs3(unpack3(object->low) - box.min) + abs3(unpack3(object->high) - box.max);
    if (largest(moved) == 0 && object->area == area && object->candela == candela && object->reach == reach)
        return true;
    *object = goes ? (UnbakedObject){0} : (UnbakedObject){pack3(box.min), area, pack3(box.max), candela, reach};
    store->changes++;
    if (store->is_waiting.at[row]) return true;
    store->is_waiting.at[row] = true;
    return array_push(cx, &store->waiting, row);
}

bool scene_set_unbaked_instance(Context *cx, GpuScene *scene, uint32_t instance, Bounds box, bool casts_shadows,
                                float nits) {
    vec3 size = bounds_empty(box) ? splat3(0) : box.max - box.min;
    float area = dot(size, yzx(size)) / 2; // A quarter of its surface, by Cauchy's formula.
    return set_object(cx, scene, 2 * (size_t)instance, box, casts_shadows ? area : 0, nits * area, FAR_AWAY);
}

bool scene_set_unbaked_light(Context *cx, GpuScene *scene, uint32_t place, const GpuLight *light) {
    bool counts = has(light->flags, LIGHT_UNBAKED) && !gpu_light_is_distant(light);
    float candela = counts ? BOUNCED_SHARE * light_power(light) : 0;
    float reach = light->inverse_range > 0 ? BOUNCE_REACH / light->inverse_range : FAR_AWAY;
    return set_object(cx, scene, 2 * (size_t)place + 1, (Bounds){unpack3(light->position), unpack3(light->position)}, 0,
                      candela, reach);
}

// Where it may change baked light.
static Bounds affected_by(const UnbakedObject *object) {
    if (is_vacant(object)) return BOUNDS_EMPTY;
    float margin = maxf(sqrtf(object->area / (PI * UNSEEN_CHANGE)), object->candela > 0 ? object->reach : 0);
    return (Bounds){unpack3(object->low) - margin, unpack3(object->high) + margin};
}

static bool has_bake_to_correct(const GpuScene *scene) {
    bool found = scene->store->has_unscaled_probes;
    for (size_t i = 0; i < scene->bakes.count; i++) found |= !bake_is_scaled(scene->bakes.at[i]);
    return found;
}

static float unbaked_lux(const GpuScene *scene) {
    float lux = 0;
    for (uint32_t i = 0; i < scene->root.directional_count; i++) {
        const GpuLight *light = &scene->store->lights.rows.at[i];
        if (has(light->flags, LIGHT_UNBAKED)) lux += light_power(light);
    }
    return lux;
}

// A first bake may find many waiting. Until they have all joined, no baked light is trusted.
bool scene_send_unbaked_objects(Context *cx, GpuScene *scene) {
    UnbakedStore *store = &scene->store->unbaked;
    Scene *root = &scene->root;
    size_t budget = WAITING_PER_STEP + store->changes;
    store->changes = 0;
    root->unbaked_tree = NULL;
    root->unbaked_lux = 0;
    if (scene->store->options.for_bake || !has_bake_to_correct(scene)) return true;
    for (; store->next_waiting < store->waiting.count && budget; budget--) {
        uint32_t row = store->waiting.at[store->next_waiting++];
        store->rows_in_use = maxu(store->rows_in_use, row + 1);
        store->is_waiting.at[row] = false;
        if (!table_mark_dirty(cx, &store->table, row) ||
            !edited_tree_set(cx, &store->tree.items, row, affected_by(&store->rows.at[row])))
            return false;
    }
    if (store->next_waiting == store->waiting.count) store->next_waiting = store->waiting.count = 0;
    ScatterBuffer *scatter = &scene->store->scatter;
    if (!table_send(cx, scene->device, scatter, &store->table, store->rows.at, store->rows_in_use,
                    sizeof(UnbakedObject)))
        return false;
    root->unbaked = store->table.buffer.address;
    root->unbaked_lux = store->waiting.count ? 1e20f : unbaked_lux(scene);
    return gpu_box_tree_send(cx, scene->device, scatter, &store->tree, &root->unbaked_tree);
}

void unbaked_store_empty(UnbakedStore *store) {
    store->rows.count = store->row_by_key.count = store->vacant_rows.count = 0;
    store->waiting.count = store->next_waiting = store->is_waiting.count = store->rows_in_use = 0;
    table_mark_all_dirty(&store->table);
    edited_tree_empty(&store->tree.items);
}

void unbaked_store_free(UnbakedStore *store) {
    void *arrays[] = {store->rows.at, store->row_by_key.at, store->vacant_rows.at, store->waiting.at,
                      store->is_waiting.at};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) mem_free(arrays[i]);
    table_free(&store->table);
    gpu_box_tree_free(&store->tree);
}
