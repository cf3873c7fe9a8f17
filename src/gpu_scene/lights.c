// Keeps the table of lights, and the trees by which kernels find them, equal to a description.
#include "gpu_scene/store.h"

#include "shaders/frame/light_halos.h"
#include "shaders/light/many_lights.h"

// ---- Rows ----

static float range_of(const GpuLight *light) {
    float size = light->kind == LIGHT_POINT ? 0 : light->half_size.x + light->half_size.y;
    return light->inverse_range > 0 ? 1 / light->inverse_range + size : FAR_AWAY;
}

// A radius of 0 is no place in the tree. It is left alone where that stays as it is.
static bool move_sphere(Context *cx, GpuBoxTree *tree, uint32_t row, vec4 former, vec4 sphere) {
    if ((former[3] == 0 && sphere[3] == 0) || same_bits(&former, &sphere, sizeof sphere)) return true;
    Bounds box = {xyz(sphere) - sphere[3], xyz(sphere) + sphere[3]};
    return edited_tree_set(cx, &tree->items, row, sphere[3] > 0 ? box : BOUNDS_EMPTY);
}

static vec4 sphere_round(const GpuLight *light, float radius) {
    return vec4(light->position.x, light->position.y, light->position.z, gpu_light_is_distant(light) ? 0 : radius);
}

static vec4 range_sphere(const GpuLight *light) { return sphere_round(light, range_of(light)); }
static vec4 halo_sphere(const GpuLight *light) { return sphere_round(light, HALO_REACH * light->halo_radius); }

static const GpuLight NO_LIGHT = {.kind = LIGHT_DIRECTIONAL}; // It is in no tree.

// `place` is NONE for a row that is about to go.
static bool write_row(Context *cx, GpuScene *scene, const SceneDesc *desc, uint32_t row, uint32_t place,
                      const GpuLight *light) {
    LightStore *store = &scene->store->lights;
    const GpuLight former = store->rows.at[row];
    store->rows.at[row] = *light;
    store->place_by_row.at[row] = place;
    if (place != NONE) store->states.at[place].row = row;
    scene->store->lights_written++;
    if (!table_mark_dirty(cx, &store->table, row)) return false;
    if (gpu_light_is_distant(&former) && gpu_light_is_distant(light)) return true;
    LightBound bound = gpu_light_is_distant(light) ? (LightBound){.light = row}
                                                   : light_bound_of(light, desc->lights.at[place].profile, row);
    return dynamic_light_tree_set(cx, &store->tree, &bound) && bulbs_note_light(cx, &scene->store->bulbs, row) &&
           (scene->store->options.for_bake ||
            (move_sphere(cx, &store->ranges, row, range_sphere(&former), range_sphere(light)) &&
             move_sphere(cx, &store->halos, row, halo_sphere(&former), halo_sphere(light))));
}

static bool move_row(Context *cx, GpuScene *scene, const SceneDesc *desc, uint32_t from, uint32_t to) {
    const LightStore *store = &scene->store->lights;
    return from == to || write_row(cx, scene, desc, to, store->place_by_row.at[from], &store->rows.at[from]);
}

static bool remove_row(Context *cx, GpuScene *scene, const SceneDesc *desc, uint32_t row) {
    LightStore *store = &scene->store->lights;
    uint32_t last = (uint32_t)store->rows.count - 1;
    uint32_t gap = row < scene->root.directional_count ? --scene->root.directional_count : row;
    if (!move_row(cx, scene, desc, gap, row) || !move_row(cx, scene, desc, last, gap) ||
        !write_row(cx, scene, desc, last, NONE, &NO_LIGHT))
        return false;
    store->rows.count = store->place_by_row.count = last;
    return true;
}

static bool add_row(Context *cx, GpuScene *scene, const SceneDesc *desc, uint32_t place, const GpuLight *light) {
    LightStore *store = &scene->store->lights;
    uint32_t last = (uint32_t)store->rows.count,
             row = gpu_light_is_distant(light) ? scene->root.directional_count++ : last;
    return array_push(cx, &store->rows, NO_LIGHT) && array_push(cx, &store->place_by_row, NONE) &&
           move_row(cx, scene, desc, row, last) && write_row(cx, scene, desc, row, place, light);
}

// ---- Sets ----

static LightSet set_of(const GpuScene *scene, const SceneDesc *desc, uint32_t place) {
    const LightInstance *light = &desc->lights.at[place];
    const char *name = group_of_light(light->light_group.text, &light->light, light->movable);
    uint32_t group = light_group_index(desc, light);
    return (LightSet){hash_bytes(pointer_key(light->baked_in), name, strlen(name)) | 1, place,
                      bake_index(scene, light->baked_in), group, pack3(group_weight(&desc->groups, group))};
}

static bool join_set(Context *cx, LightStore *store, uint32_t place, LightSet wanted) {
    LightState *states = store->states.at, *state = &states[place];
    if (state->set_key == wanted.key) return true;
    if (state->set_key) {
        *(state->previous == NONE ? &store->sets.at[map_get(&store->set_by_key, state->set_key)].first
                                  : &states[state->previous].next) = state->next;
        if (state->next != NONE) states[state->next].previous = state->previous;
    }
    *state = (LightState){state->row, NONE, NONE, wanted.key};
    uint32_t index = map_get(&store->set_by_key, wanted.key);
    if (index == MAP_ABSENT)
        return array_reserve(cx, &store->sets, store->sets.count + 1) &&
               map_put(cx, &store->set_by_key, wanted.key, (uint32_t)store->sets.count) &&
               array_push(cx, &store->sets, wanted);
    LightSet *set = &store->sets.at[index];
    state->next = set->first;
    if (set->first != NONE) states[set->first].previous = place;
    set->first = place;
    return true;
}

static void drop_set(LightStore *store, size_t index) {
    const LightSet *last = &store->sets.at[--store->sets.count];
    map_replace(&store->set_by_key, last->key, (uint32_t)index);
    map_remove(&store->set_by_key, store->sets.at[index].key);
    store->sets.at[index] = *last;
}

// ---- Lights ----

static bool count_light(Context *cx, LightStore *store, const GpuLight *light, int change) {
    store->soft_count += light->half_size.x > 0 || light->kind == LIGHT_HEMISPHERE ? change : 0;
    if (light->bake >= SEVERAL_BAKES) return true;
    while (store->count_by_bake.count <= light->bake)
        if (!array_push(cx, &store->count_by_bake, 0)) return false;
    store->count_by_bake.at[light->bake] += change;
    return true;
}

static bool set_light(Context *cx, GpuScene *scene, const SceneDesc *desc, uint32_t place) {
    LightStore *store = &scene->store->lights;
    GpuLight light;
    if (!scene_convert_light(cx, scene, desc, place, &light) ||
        !join_set(cx, store, place, set_of(scene, desc, place)) || !scene_set_unbaked_light(cx, scene, place, &light))
        return false;
    bool shines = light_power(&light) > 0;
    uint32_t row = store->states.at[place].row;
    if ((shines && !count_light(cx, store, &light, 1)) ||
        (row != NONE && !count_light(cx, store, &store->rows.at[row], -1)))
        return false;
    if (row != NONE && shines && gpu_light_is_distant(&light) == gpu_light_is_distant(&store->rows.at[row]))
        return same_bits(&light, &store->rows.at[row], sizeof light) || write_row(cx, scene, desc, row, place, &light);
    store->states.at[place].row = NONE;
    return (row == NONE || remove_row(cx, scene, desc, row)) && (!shines || add_row(cx, scene, desc, place, &light));
}

static bool follow_sets(Context *cx, GpuScene *scene, const SceneDesc *desc) {
    LightStore *store = &scene->store->lights;
    for (size_t i = store->sets.count; i--;) {
        LightSet *set = &store->sets.at[i];
        if (set->first == NONE) {
            drop_set(store, i);
            continue;
        }
        LightSet now = set_of(scene, desc, set->first);
        if (same_bits(&now, set, sizeof now)) continue;
        *set = now;
        for (uint32_t place = now.first; place != NONE; place = store->states.at[place].next)
            if (!set_light(cx, scene, desc, place)) return false;
    }
    return true;
}

static bool make_states(Context *cx, LightStore *store, const SceneDesc *desc) {
    while (store->states.count < desc->lights.count)
        if (!array_push(cx, &store->states, (LightState){.row = NONE})) return false;
    return true;
}

// The rows then have the description's order, whatever has happened before.
static bool set_all_lights(Context *cx, GpuScene *scene, const SceneDesc *desc) {
    LightStore *store = &scene->store->lights;
    for (size_t place = desc->lights.count; place < store->states.count; place++)
        if (!scene_set_unbaked_light(cx, scene, (uint32_t)place, &NO_LIGHT)) return false;
    while (store->sets.count) drop_set(store, 0);
    store->rows.count = store->place_by_row.count = store->states.count = store->count_by_bake.count = 0;
    store->soft_count = scene->root.directional_count = 0;
    table_mark_all_dirty(&store->table);
    dynamic_light_tree_empty(&store->tree);
    edited_tree_empty(&store->ranges.items);
    edited_tree_empty(&store->halos.items);
    scene->store->bulbs.all_changed = true;
    if (!make_states(cx, store, desc)) return false;
    for (int distant = 1; distant >= 0; distant--)
        for (uint32_t place = 0; place < desc->lights.count; place++)
            if (light_is_distant(&desc->lights.at[place].light) == distant && !set_light(cx, scene, desc, place))
                return false;
    return true;
}

static bool set_changed_lights(Context *cx, GpuScene *scene, const SceneDesc *desc, const Indices *changed) {
    if (!make_states(cx, &scene->store->lights, desc)) return false;
    for (size_t i = 0; i < changed->count; i++)
        if (!set_light(cx, scene, desc, changed->at[i])) return false;
    return true;
}

static bool send_lights(Context *cx, GpuScene *scene) {
    LightStore *store = &scene->store->lights;
    ScatterBuffer *scatter = &scene->store->scatter;
    Scene *root = &scene->root;
    uint32_t count = root->light_count = (uint32_t)store->rows.count, bake = count ? store->rows.at[0].bake : NONE;
    root->lights_bake = bake < SEVERAL_BAKES && store->count_by_bake.at[bake] == count ? bake : NONE;
    bool noisy = scene->store->options.softness_degrees > 0 || has_many_lights(root) || store->soft_count;
    root->flags = (root->flags & ~SCENE_HAS_STOCHASTIC_LIGHTS) | (noisy ? SCENE_HAS_STOCHASTIC_LIGHTS : 0);

    store->table.has_device_rows = true; // Only those have their bulbs.
    if (!table_send(cx, scene->device, scatter, &store->table, store->rows.at, count, sizeof(GpuLight))) return false;
    root->lights = count ? store->table.buffer.address : NULL;
    return dynamic_light_tree_send(cx, scene->device, scatter, &store->tree, &root->light_tree) &&
           gpu_box_tree_send(cx, scene->device, scatter, &store->ranges, &root->range_tree) &&
           gpu_box_tree_send(cx, scene->device, scatter, &store->halos, &root->halo_tree);
}

bool scene_update_lights(Context *cx, GpuScene *scene, const SceneDesc *desc, const SceneChanges *changes,
                         bool bakes_changed) {
    if (!changes->lights && !bakes_changed) return true;
    const Indices *changed = &desc->light_places.changed;
    bool all = changes->all_lights || 4 * changed->count >= desc->lights.count;
    if (!(all ? set_all_lights(cx, scene, desc) : set_changed_lights(cx, scene, desc, changed))) return false;
    if (!all && (bakes_changed || changes->environment) &&
        !(set_light(cx, scene, desc, 0) && follow_sets(cx, scene, desc)))
        return false;
    return send_lights(cx, scene) &&
           (!(changes->all_lights || changes->light_lists) ||
            SEND_ARRAY(cx, scene, desc->listed, &scene->store->lights.listed_buffer, &scene->root.listed));
}

void light_store_free(LightStore *store) {
    void *arrays[] = {store->rows.at, store->place_by_row.at, store->states.at, store->sets.at,
                      store->count_by_bake.at};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) mem_free(arrays[i]);
    table_free(&store->table);
    map_free(&store->set_by_key);
    buffer_free(&store->listed_buffer);
    dynamic_light_tree_free(&store->tree);
    gpu_box_tree_free(&store->ranges);
    gpu_box_tree_free(&store->halos);
}
