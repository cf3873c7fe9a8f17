// Opening, emptying, committing and freeing a SceneStore.
#include "gpu_scene/store.h"

#include "gpu_scene/kernel_features.h"

static bool set_address(void *member, const void *address) {
    memcpy(member, &address, sizeof address);
    return true;
}

bool scene_borrow(Context *cx, GpuScene *scene, const void *asset, const void *data, size_t size, void *member) {
    if (!data) return set_address(member, NULL);
    const Buffer *there = asset_cache_find(&scene->store->asset_cache, asset, pointer_key(data));
    if (there) return set_address(member, there->address);
    Buffer buffer;
    return buffer_borrow(cx, scene->device, data, size, &buffer) &&
           asset_cache_add(cx, &scene->store->asset_cache, asset, pointer_key(data), buffer) &&
           set_address(member, buffer.address);
}

bool scene_send(Context *cx, GpuScene *scene, const void *data, size_t size, Buffer *buffer, void *member) {
    if (!size) return set_address(member, NULL);
    return buffer_reserve(cx, scene->device, size, 0, buffer) && buffer_write(cx, buffer, 0, data, size) &&
           set_address(member, buffer->address);
}

bool gpu_scene_open(Context *cx, Device *device, const SceneOptions *options, GpuScene *scene) {
    scene->device = device;
    scene->frame = 1;
    SceneStore *store = scene->store = NEW(cx, SceneStore, 1);
    if (!store) return false;
    store->options = *options;
    float decode[2][256];
    for (int byte = 0; byte < 256; byte++) {
        decode[0][byte] = (float)byte / 255;
        decode[1][byte] = linear_from_srgb((float)byte / 255);
    }
    return buffer_upload(cx, device, decode, sizeof decode, &store->decode_tables) &&
           buffer_create(cx, device, sizeof(uint32_t) * RAY_COUNTERS * RAY_COUNTER_STRIDE, &scene->ray_counts) &&
           buffer_create(cx, device, sizeof(Scene), &store->root) && set_address(&scene->address, store->root.address);
}

static void drop_instances(GpuScene *scene) {
    SceneStore *store = scene->store;
    scene_drop_accels(store);
    for (size_t i = 0; i < store->states.count; i++) buffer_free(&store->states.at[i].former_vertices);
    scene_free_skinning(store);
    while (store->used_materials.count)
        release_from_cache(store->used_materials.at[--store->used_materials.count].material);
    scene_drop_bakes(scene);
    map_free(&store->index_by_material);
    volume_store_empty(&store->volumes);
    instance_ranges_clear(&store->ranges);
    scene->instance_count = store->shown_instances = 0;
    store->instances.count = store->states.count = store->traced.count = 0;
    store->shown_triangles = store->arrived_triangles = 0;
    store->vacant_materials.count = store->materials.count = store->textures.count = 0;
    unbaked_store_empty(&store->unbaked);
    store->retraced_meshes.count = store->changed_emitters.count = 0;
}

void scene_empty(GpuScene *scene, const double origin[3]) {
    SceneStore *store = scene->store;
    drop_instances(scene);
    Table *tables[] = {&store->instance_table, &store->material_table, &store->texture_table, &store->page_table};
    for (size_t i = 0; i < COUNT_OF(tables); i++) table_mark_all_dirty(tables[i]);
    scene_drop_emitters(store);
    backdrop_store_empty(&store->backdrops);
    store->has_unlit = false;
    store->bulbs.all_changed = true;
    memmove(scene->origin, origin, sizeof scene->origin);
    scene->bounds = BOUNDS_EMPTY;
    scene->root = (Scene){.ray_counts = scene->ray_counts.address,
                          .ray_max = store->options.ray_max > 0 ? store->options.ray_max : FAR_AWAY,
                          .softness = cone_height(store->options.softness_degrees)};
    asset_cache_sweep(&store->asset_cache, 1);
}

#define SEND_TABLE(table, array)                                                                        \
    (table_send(cx, scene->device, &store->scatter, &store->table, store->array.at, store->array.count, \
                sizeof *store->array.at) &&                                                             \
     set_address(&root->array, store->table.buffer.address))

bool scene_commit(Context *cx, GpuScene *scene) {
    SceneStore *store = scene->store;
    Scene *root = &scene->root;
    if (!scene_find_backdrops(cx, scene) || !scene_send_unbaked_objects(cx, scene) || !scene_find_emitters(cx, scene) ||
        !scene_run_skinning(cx, scene) || !scene_send_dfg_tables(cx, scene) || !scene_commit_accels(cx, scene))
        return false;
    if (!SEND_TABLE(instance_table, instances) || !scene_commit_volumes(cx, scene) ||
        !SEND_TABLE(material_table, materials) || !SEND_TABLE(texture_table, textures) ||
        !SEND_TABLE(page_table, pages))
        return false;
    if (bounds_empty(scene->bounds) && store->stage != SCENE_FILLING) scene->bounds = (Bounds){0};
    // Surfaces that were modelled as coplanar differ by about a rounding of the scene's size.
    root->least_offset = minf(5e-7f * length(scene->bounds.max - scene->bounds.min), 1e-4f);
    if (!same_bits(root, &store->sent_root, sizeof *root) && !buffer_write(cx, &store->root, 0, root, sizeof *root))
        return false;
    store->sent_root = *root;
    scene_expect_common_features(scene);
    return store->stage != SCENE_BUILT || scene_find_bulbs(cx, scene);
}

void gpu_scene_free(GpuScene *scene) {
    SceneStore *store = scene->store;
    if (!store) return;
    drop_instances(scene);
    scene_free_rebuild(store);
    array_free(&store->bake_slots);
    array_free(&store->retraced_meshes);
    release(store->dfg_source);
    release(store->sharp_sky);
    release(store->blurred_sky);
    asset_cache_free(&store->asset_cache);
    scatter_buffer_free(&store->scatter);
    volume_store_free(&store->volumes);
    group_store_free(&store->groups);
    weather_store_free(&store->weather);
    emission_map_cache_free(&store->emission_maps);
    light_store_free(&store->lights);
    bulb_store_free(&store->bulbs);
    backdrop_store_free(&store->backdrops);
    emitter_runs_free(&store->emitters);
    image_users_free(&store->mapped_emitters);
    array_free(&store->changed_emitters);
    unbaked_store_free(&store->unbaked);
    array_free(&store->ranked_probes);
    array_free(&store->probe_volumes);
    array_free(&store->holds_sun);
    buffer_free(&store->probe_volume_buffer);
    gpu_box_tree_free(&store->probe_tree);
    buffer_free(&store->holds_sun_buffer);
    Table *tables[] = {&store->instance_table, &store->material_table, &store->texture_table, &store->page_table};
    for (size_t i = 0; i < COUNT_OF(tables); i++) table_free(tables[i]);
    Buffer *buffers[] = {&scene->ray_counts, &store->root,      &store->decode_tables,
                         &store->ggx_dfg,    &store->sheen_dfg, &store->anisotropic_dfg};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) buffer_free(buffers[i]);
    void *blocks[] = {
        store->instances.at, store->states.at,   store->traced.at, store->used_materials.at, store->vacant_materials.at,
        store->materials.at, store->textures.at, store->pages.at,  scene->bakes.at,          store};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) mem_free(blocks[i]);
    *scene = (GpuScene){0};
}
