// Voxel volumes. Each is an instance that no acceleration structure holds. After an edit, only the dirty rows of its
// grid are sent.
#include "gpu_scene/store.h"

#define LEAST_ATTENUATION 0.01f

// Of each palette slot.
#define MAX_EMISSIVE_FACES_IN_BAKE (1u << 17)
#define MAX_EMISSIVE_FACES_IN_FRAME (1u << 12)

static void gpu_voxels_free(GpuVoxels *grid) {
    table_free(&grid->nodes);
    table_free(&grid->bricks);
    buffer_free(&grid->palette);
    emissive_voxels_free(&grid->emissive);
    gpu_rig_free(&grid->rig);
    release_from_cache(grid->voxels);
}

void volume_store_empty(VolumeStore *store) {
    store->placed.count = store->tree.leaves.count = 0;
    posed_volumes_free(&store->posed);
    for (size_t i = 0; i < store->grids.count; i++) store->grids.at[i].has_palette = false;
}

void volume_store_free(VolumeStore *store) {
    for (size_t i = 0; i < store->grids.count; i++) gpu_voxels_free(&store->grids.at[i]);
    array_free(&store->grids);
    map_free(&store->grid_by_voxels);
    array_free(&store->volumes);
    array_free(&store->placed);
    buffer_free(&store->buffer);
    array_free(&store->tree.leaves);
    array_free(&store->tree.nodes);
    buffer_free(&store->tree.buffer);
    posed_volumes_free(&store->posed);
}

static bool sweep_grids(Context *cx, VolumeStore *store) {
    for (size_t i = store->grids.count; i--;) {
        GpuVoxels *grid = &store->grids.at[i];
        if (!is_only_cached(grid->voxels)) continue;
        const GpuVoxels *last = &store->grids.at[store->grids.count - 1];
        if (!map_put(cx, &store->grid_by_voxels, pointer_key(last->voxels), (uint32_t)i)) return false;
        map_remove(&store->grid_by_voxels, pointer_key(grid->voxels));
        gpu_voxels_free(grid);
        *grid = store->grids.at[--store->grids.count];
    }
    return true;
}

static GpuVoxels *find_grid(Context *cx, VolumeStore *store, Voxels *voxels) {
    if (store->latest_grid >= store->grids.count || store->grids.at[store->latest_grid].voxels != voxels)
        store->latest_grid = map_get(&store->grid_by_voxels, pointer_key(voxels));
    if (store->latest_grid != MAP_ABSENT) return &store->grids.at[store->latest_grid];
    if (!array_reserve(cx, &store->grids, store->grids.count + 1) ||
        !map_put(cx, &store->grid_by_voxels, pointer_key(voxels), (uint32_t)store->grids.count))
        return NULL;
    store->grids.at[store->grids.count] = (GpuVoxels){.voxels = retain_in_cache(voxels)};
    return &store->grids.at[store->grids.count++];
}

static bool send_rows(Context *cx, GpuScene *scene, Table *table, DirtyRows *dirty, const void *rows, size_t count,
                      size_t row_size) {
    if (dirty->all) table_mark_all_dirty(table);
    for (size_t i = 0; i < dirty->rows.count; i++)
        if (!table_mark_dirty(cx, table, dirty->rows.at[i])) return false;
    dirty->all = false;
    dirty->rows.count = 0;
    return table_send(cx, scene->device, &scene->store->scatter, table, rows, count, row_size);
}

static bool send_palette(Context *cx, GpuScene *scene, GpuVoxels *grid) {
    const Voxels *voxels = grid->voxels;
    if (grid->has_palette && grid->palette_edits == voxels->palette_edits) return true;
    GpuPaletteEntry entries[VOXEL_SLOTS];
    grid->emits = false;
    grid->brightest_nits = 0;
    for (int slot = 0; slot < VOXEL_SLOTS; slot++) {
        const PaletteEntry *entry = &voxels->palette[slot];
        const lx_voxel_material *settings = &entry->settings;
        bool water = settings->kind == LX_VOXEL_WATER && layer_of(entry) == GEOMETRY_NON_OPAQUE;
        entries[slot] = (GpuPaletteEntry){.color = {settings->color.x, settings->color.y, settings->color.z},
                                          .attenuation = water ? maxf(settings->attenuation, LEAST_ATTENUATION) : 0,
                                          .layer = layer_of(entry)};
        grid->emits |= largest(unpack3(entry->material->emission_nits)) > 0;
        grid->brightest_nits = maxf(grid->brightest_nits, luminance(unpack3(entry->material->emission_nits)));
        if (!scene_use_material(cx, scene, entry->material, &entries[slot].material)) return false;
    }
    grid->palette_edits = voxels->palette_edits;
    grid->has_palette = scene_send(cx, scene, entries, sizeof entries, &grid->palette, &(GpuPalette){0});
    return grid->has_palette;
}

static bool send_grid(Context *cx, GpuScene *scene, GpuVoxels *grid, bool is_atlas) {
    Voxels *voxels = grid->voxels;
    if (grid->sent_in == scene->store->volumes.updates) return true;
    grid->sent_in = scene->store->volumes.updates;
    bool palette_changed = !grid->has_palette || grid->palette_edits != voxels->palette_edits;
    uint32_t max_faces = scene->store->options.for_bake ? MAX_EMISSIVE_FACES_IN_BAKE : MAX_EMISSIVE_FACES_IN_FRAME;
    if (!send_palette(cx, scene, grid)) return false;
    if (!grid->emits) emissive_voxels_free(&grid->emissive);
    if (grid->emits && !is_atlas && !emissive_voxels_update(cx, voxels, palette_changed, max_faces, &grid->emissive))
        return false;
    voxels->has_dirty_cells = false;
    return send_rows(cx, scene, &grid->nodes, &voxels->dirty_nodes, voxels->nodes.at, voxels->nodes.count,
                     sizeof(VoxelNode)) &&
           send_rows(cx, scene, &grid->bricks, &voxels->dirty_bricks, voxels->bricks.at, voxels->bricks.count,
                     sizeof(Brick));
}

static uint32_t instance_flags(const VolumeInstance *source) {
    return INSTANCE_VOLUME | (source->movable ? INSTANCE_MOVABLE : 0) |
           (source->settings.receive_shadows ? INSTANCE_RECEIVES_SHADOWS : 0) |
           (source->settings.cast_shadows ? 0 : INSTANCE_HIDDEN_EMITTER);
}

static bool write_instance(Context *cx, GpuScene *scene, const VolumeInstance *source, const Affine *scene_from_cell,
                           uint32_t group, uint32_t *index) {
    SceneStore *store = scene->store;
    uint32_t number = (uint32_t)store->volumes.volumes.count;
    if (!scene_keep_volume_instance(cx, scene, source->entity, index)) return false;
    GpuInstance instance = {.scene_from_local = transform_from(scene_from_cell),
                            .material = number,
                            .flags = instance_flags(source) |
                                     (affine_determinant(scene_from_cell) < 0 ? INSTANCE_MIRRORED : 0),
                            .first_deformed_emitter = NONE,
                            .bake = NONE,
                            .group = group,
                            .sides = {{.page = NONE}, {.page = NONE}},
                            .entity = source->entity.index,
                            .generation = source->entity.generation};
    scene_note_motion(scene, &store->instances.at[*index], &instance);
    if (same_bits(&instance, &store->instances.at[*index], sizeof instance)) return true;
    store->instances.at[*index] = instance;
    return table_mark_dirty(cx, &store->instance_table, *index);
}

static uint32_t mask_of(const VolumeInstance *source) {
    uint32_t blocks = !source->settings.cast_shadows ? 0
                      : source->movable              ? MASK_SHADOW
                                                     : MASK_SHADOW | MASK_STATIC_SHADOW;
    return MASK_VISIBLE | (blocks ? blocks | MASK_SHADOW_RAY : 0) | (source->settings.pickable ? MASK_PICKABLE : 0);
}

// As affine_bounds() to within a few roundings, and several times as quick.
static Bounds placed_bounds(const Affine *scene_from_cell, Bounds cells) {
    Bounds placed = {unpack3(column_of(scene_from_cell, 3)), unpack3(column_of(scene_from_cell, 3))};
    for (int axis = 0; axis < 3; axis++) {
        vec3 column = unpack3(column_of(scene_from_cell, axis)), a = column * cells.min[axis],
             b = column * cells.max[axis];
        placed = (Bounds){placed.min + min3(a, b), placed.max + max3(a, b)};
    }
    return placed;
}

static bool place_grid(Context *cx, GpuScene *scene, const GpuVoxels *grid, PlacedGrid *placed) {
    VolumeStore *store = &scene->store->volumes;
    placed->grid = (uint32_t)(grid - store->grids.at);
    scene->bounds = bounds_join(scene->bounds, placed->bounds);
    scene->root.flags |=
        (voxels_have_layer(grid->voxels, GEOMETRY_NON_OPAQUE) ? SCENE_HAS_NON_OPAQUE | SCENE_HAS_TRANSPARENCY : 0) |
        (grid->emits ? SCENE_HAS_EMISSIVE_VOXELS : 0);
    bool casts_shadows = !has(scene->store->instances.at[placed->instance].flags, INSTANCE_HIDDEN_EMITTER);
    return array_push(cx, &store->placed, *placed) &&
           (!placed->is_unbaked || scene_set_unbaked_instance(cx, scene, placed->instance, placed->bounds,
                                                              casts_shadows, grid->brightest_nits));
}

static bool add_posed_volume(Context *cx, GpuScene *scene, const VolumeInstance *source, uint32_t group) {
    const VoxelParts *parts = voxels_split(cx, source->voxels);
    GpuVoxels *atlas = parts ? find_grid(cx, &scene->store->volumes, parts->atlas) : NULL;
    if (!atlas || !send_grid(cx, scene, atlas, true) ||
        (!atlas->rig.serial && !scene_send_rig(cx, scene, parts, atlas)))
        return false;
    PlacedGrid placed = {.scene_from_cell = gpu_scene_from_world(scene, &source->world_from_cell),
                         .is_unbaked = source->is_unbaked};
    PoseJob job = {.palette = atlas->palette.address,
                   .scene_from_cell = transform_from(&placed.scene_from_cell),
                   .mask = mask_of(source),
                   .flags = instance_flags(source),
                   .group = group,
                   .entity = source->entity.index,
                   .generation = source->entity.generation,
                   .occlusion = source->settings.ambient_occlusion,
                   .seconds = source->settings.seconds};
    if (!scene_add_pose_job(cx, scene, source, &atlas->rig, &job)) return false;
    placed.instance = job.first_instance;
    Bounds cells = source->pose.animator ? parts->in_clips : voxel_pose_bounds(source->voxels, &source->pose);
    placed.bounds = placed_bounds(&placed.scene_from_cell, cells);
    return place_grid(cx, scene, atlas, &placed);
}

static bool add_volume(Context *cx, GpuScene *scene, const VolumeInstance *source, uint32_t group) {
    if (is_posed(&source->pose)) return add_posed_volume(cx, scene, source, group);
    SceneStore *store = scene->store;
    Affine scene_from_cell = gpu_scene_from_world(scene, &source->world_from_cell), cell_from_scene;
    if (!affine_invert(&scene_from_cell, &cell_from_scene)) return true;
    GpuVoxels *grid = find_grid(cx, &store->volumes, source->voxels);
    if (!grid || !send_grid(cx, scene, grid, false)) return false;

    Volume volume = {.tree = voxels_tree(source->voxels),
                     .palette = grid->palette.address,
                     .cell_from_scene = transform_from(&cell_from_scene),
                     .occlusion = source->settings.ambient_occlusion,
                     .seconds = source->settings.seconds};
    volume.tree.nodes = grid->nodes.buffer.address;
    volume.tree.bricks = grid->bricks.buffer.address;
    volume.cell_from_scene.origin = transform_from(&scene_from_cell).origin;
    for (uint32_t layer = 0; layer < 2; layer++)
        volume.masks[layer] = voxels_have_layer(source->voxels, layer) ? mask_of(source) : 0;
    if (!write_instance(cx, scene, source, &scene_from_cell, group, &volume.instance)) return false;
    PlacedGrid placed = {.instance = volume.instance,
                         .scene_from_cell = scene_from_cell,
                         .bounds = affine_bounds(&scene_from_cell, voxels_bounds(source->voxels)),
                         .is_unbaked = source->is_unbaked,
                         .volume = (uint32_t)store->volumes.volumes.count};
    return place_grid(cx, scene, grid, &placed) && array_push(cx, &store->volumes.volumes, volume);
}

static bool send_volumes(Context *cx, GpuScene *scene) {
    VolumeStore *store = &scene->store->volumes;
    size_t plain = store->volumes.count * sizeof(Volume), all = plain + store->posed.part_count * sizeof(Volume);
    if (all && !buffer_reserve(cx, scene->device, all, 0, &store->buffer)) return false;
    scene->root.volumes = all ? store->buffer.address : NULL;
    return !plain || buffer_write(cx, &store->buffer, 0, store->volumes.at, plain);
}

static uint64_t hash_emitters(const VolumeStore *store) {
    uint64_t hash = 0;
    for (size_t i = 0; i < store->placed.count; i++) {
        const PlacedGrid *placed = &store->placed.at[i];
        const GpuVoxels *grid = &store->grids.at[placed->grid];
        if (!grid->emissive.faces.count) continue;
        hash = hash_u64(hash ^ pointer_key(grid->voxels)) ^ hash_u64(grid->emissive.hash + placed->instance);
        hash = hash_bytes(hash, &placed->scene_from_cell, sizeof placed->scene_from_cell);
    }
    return hash;
}

bool scene_set_volumes(Context *cx, GpuScene *scene, const SceneDesc *desc) {
    VolumeStore *store = &scene->store->volumes;
    for (size_t i = 0; i < store->placed.count; i++)
        if (!scene_set_unbaked_instance(cx, scene, store->placed.at[i].instance, BOUNDS_EMPTY, false, 0)) return false;
    store->volumes.count = store->placed.count = 0;
    store->updates++;
    posed_volumes_begin(&store->posed);
    if (desc->volumes.count) device_expect(scene->device, FEATURE_VOLUMES);
    if (!sweep_grids(cx, store)) return false;
    for (size_t i = 0; i < desc->volumes.count; i++)
        if (!add_volume(cx, scene, &desc->volumes.at[i], volume_group_index(desc, &desc->volumes.at[i]))) return false;
    uint64_t emitters_hash = hash_emitters(store);
    scene->store->emitters_changed |= emitters_hash != store->emitters_hash;
    scene->store->backdrops_changed = true;
    store->emitters_hash = emitters_hash;
    return send_volumes(cx, scene) && volume_tree_update(cx, scene) && scene_send_pose_jobs(cx, scene);
}
