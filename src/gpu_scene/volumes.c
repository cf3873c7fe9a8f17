#include "gpu_scene/store.h"

#include "base/prefetch.h"

#define MOST_VOLUMES (1 << 24) // With the parts of posed ones.

void placed_grid_free(PlacedGrid *placed) {
    array_free(&placed->patches);
    palette_leave(&placed->palette);
}

void volume_store_empty(VolumeStore *store) {
    for (size_t i = 0; i < store->placed.count; i++) placed_grid_free(&store->placed.at[i]);
    store->placed.count = store->changed_emitters.count = store->rows.count = 0;
    scene_palettes_free(&store->palettes);
    table_mark_all_dirty(&store->table);
    vacant_runs_free(&store->vacant_instances);
    vacant_runs_free(&store->vacant_rows);
    volume_tree_free(&store->tree);
    pose_batch_free(&store->poses);
}

void volume_store_free(VolumeStore *store) {
    volume_store_empty(store);
    grid_cache_free(&store->grids);
    array_free(&store->placed);
    array_free(&store->changed_emitters);
    array_free(&store->rows);
    table_free(&store->table);
}

// ---- Rows ----

// The host's copies of those that it gives up are made vacant, as the device may write over its own.
static bool resize_rows(Context *cx, GpuScene *scene, PlacedGrid *placed, uint32_t count) {
    VolumeStore *store = &scene->store->volumes;
    if (placed->rows.count == count) return true;
    if (placed->rows.count) {
        scene->store->instances.at[placed->instances.first] = (GpuInstance){.first_deformed_emitter = NONE};
        store->rows.at[placed->rows.first] = (Volume){0};
        if (!scene_set_unbaked_instance(cx, scene, placed->instances.first, BOUNDS_EMPTY, false, 0)) return false;
    }
    placed->arrived_in = store->commits + 1;
    backdrops_note_change(&scene->store->backdrops, false);
    if (!row_run_resize(cx, &store->vacant_instances, scene->instance_count, count, &placed->instances) ||
        (placed->instances.first == scene->instance_count && !scene_add_instances(cx, scene, count)) ||
        !row_run_resize(cx, &store->vacant_rows, store->rows.count, count, &placed->rows))
        return false;
    while (store->rows.count < placed->rows.first + count)
        if (!array_push(cx, &store->rows, (Volume){0})) return false;
    return store->rows.count <= MOST_VOLUMES || fail(cx, LX_ERROR_LIMIT, "a scene may have %d volumes", MOST_VOLUMES);
}

static bool vacate(Context *cx, GpuScene *scene, PlacedGrid *placed) {
    VolumeStore *store = &scene->store->volumes;
    palette_leave(&placed->palette);
    placed->leaf = (VolumeLeaf){0};
    return resize_rows(cx, scene, placed, 0) &&
           (!placed->groups.count || volume_tree_graft(cx, &store->tree, NULL, &placed->groups));
}

static uint32_t instance_flags(const VolumeInstance *source) {
    return INSTANCE_VOLUME | (source->movable ? INSTANCE_MOVABLE : 0) |
           (source->settings.receive_shadows ? INSTANCE_RECEIVES_SHADOWS : 0) |
           (source->settings.cast_shadows ? 0 : INSTANCE_HIDDEN_EMITTER);
}

static uint32_t mask_of(const VolumeInstance *source) {
    uint32_t blocks = !source->settings.cast_shadows ? 0
                      : source->movable              ? MASK_SHADOW
                                                     : MASK_SHADOW | MASK_STATIC_SHADOW;
    return MASK_VISIBLE | (blocks ? blocks | MASK_SHADOW_RAY : 0) | (source->settings.pickable ? MASK_PICKABLE : 0);
}

// ---- Plain volumes ----

static bool write_instance(Context *cx, GpuScene *scene, const VolumeInstance *source, uint32_t group,
                           const PlacedGrid *placed) {
    SceneStore *store = scene->store;
    GpuInstance instance = {.scene_from_local = transform_from(&placed->scene_from_cell),
                            .material = placed->rows.first,
                            .flags = instance_flags(source) |
                                     (affine_determinant(&placed->scene_from_cell) < 0 ? INSTANCE_MIRRORED : 0),
                            .first_deformed_emitter = NONE,
                            .bake = NONE,
                            .group = group,
                            .sides = {{.page = NONE}, {.page = NONE}},
                            .entity = source->entity.index,
                            .generation = source->entity.generation};
    GpuInstance *row = &store->instances.at[placed->instances.first];
    scene_note_motion(scene, row, &instance);
    if (same_bits(&instance, row, sizeof instance)) return true;
    *row = instance;
    return table_mark_dirty(cx, &store->instance_table, placed->instances.first);
}

static bool write_row(Context *cx, VolumeStore *store, const VolumeInstance *source, const Affine *cell_from_scene,
                      const PlacedGrid *placed) {
    Volume volume = {.tree = voxels_tree(source->voxels),
                     .palette = placed->palette->buffer.address,
                     .cell_from_scene = transform_from(cell_from_scene),
                     .instance = placed->instances.first,
                     .occlusion = source->settings.ambient_occlusion,
                     .seconds = source->settings.seconds};
    volume.tree.nodes = placed->palette->grid->nodes.buffer.address;
    volume.tree.bricks = placed->palette->grid->bricks.buffer.address;
    volume.cell_from_scene.origin = transform_from(&placed->scene_from_cell).origin;
    for (uint32_t layer = 0; layer < 2; layer++)
        volume.masks[layer] = voxels_have_layer(source->voxels, layer) ? mask_of(source) : 0;
    if (same_bits(&volume, &store->rows.at[placed->rows.first], sizeof volume)) return true;
    store->rows.at[placed->rows.first] = volume;
    return table_mark_dirty(cx, &store->table, placed->rows.first);
}

static bool set_plain(Context *cx, GpuScene *scene, const VolumeInstance *source, uint32_t group, PlacedGrid *placed) {
    Affine cell_from_scene;
    placed->scene_from_cell = gpu_scene_from_world(scene, &source->world_from_cell);
    if (!affine_invert(&placed->scene_from_cell, &cell_from_scene)) return vacate(cx, scene, placed);
    GpuVoxels *grid = scene_send_grid(cx, scene, source->voxels, placed->palette ? placed->palette->grid : NULL);
    if (!grid || !scene_use_palette(cx, scene, grid, &placed->palette) || !resize_rows(cx, scene, placed, 1))
        return false;
    Bounds bounds = affine_bounds(&placed->scene_from_cell, voxels_bounds(source->voxels));
    if (!same_bits(&bounds, &placed->leaf.bounds, sizeof bounds))
        backdrops_note_change(&scene->store->backdrops, false);
    placed->leaf = (VolumeLeaf){VOLUME_PLAIN, VOLUME_LEAF | placed->rows.first, .bounds = bounds};
    return write_instance(cx, scene, source, group, placed) &&
           write_row(cx, &scene->store->volumes, source, &cell_from_scene, placed);
}

// ---- Posed volumes ----

// As gpu_scene_from_world() and affine_bounds() are, to within a few roundings, and several times as quick.
static Bounds place_cells(const GpuScene *scene, const Affine *world_from_cell, Bounds cells,
                          Transform *scene_from_cell) {
    const double(*m)[4] = world_from_cell->m, *origin = scene->origin;
    vec3 corner = vec3((float)(m[0][3] - origin[0]), (float)(m[1][3] - origin[1]), (float)(m[2][3] - origin[2]));
    Float3 *axes[] = {&scene_from_cell->x_axis, &scene_from_cell->y_axis, &scene_from_cell->z_axis};
    Bounds placed = {corner, corner};
    for (int axis = 0; axis < 3; axis++) {
        vec3 column = vec3((float)m[0][axis], (float)m[1][axis], (float)m[2][axis]);
        vec3 a = column * cells.min[axis], b = column * cells.max[axis];
        placed = (Bounds){placed.min + min3(a, b), placed.max + max3(a, b)};
        *axes[axis] = pack3(column);
    }
    scene_from_cell->origin = pack3(corner);
    return placed;
}

static bool set_posed(Context *cx, GpuScene *scene, const VolumeInstance *source, uint32_t group, PlacedGrid *placed) {
    VolumeStore *store = &scene->store->volumes;
    const VoxelParts *parts = voxels_split(cx, source->voxels);
    GpuVoxels *former = placed->palette ? placed->palette->grid : NULL;
    GpuVoxels *atlas = parts ? scene_send_parts(cx, scene, parts, former) : NULL;
    if (!atlas || !scene_use_palette(cx, scene, atlas, &placed->palette) ||
        !resize_rows(cx, scene, placed, atlas->rig.bone_count) ||
        (atlas != former && !volume_tree_graft(cx, &store->tree, &atlas->rig.tree, &placed->groups)))
        return false;
    store->table.has_device_rows = scene->store->instance_table.has_device_rows = true;

    placed->job = (uint32_t)store->poses.jobs.count;
    placed->posed_in = store->commits + 1;
    PoseJob *job = pose_batch_add(cx, &store->poses, source, &atlas->rig);
    if (!job) return false;
    Bounds cells = source->pose.animator ? parts->in_clips : voxel_pose_bounds(source->voxels, &source->pose);
    placed->leaf = (VolumeLeaf){VOLUME_POSED, 4 * placed->groups.first, atlas->rig.tree.inner_nodes,
                                .bounds = place_cells(scene, &source->world_from_cell, cells, &job->scene_from_cell)};
    job->palette = placed->palette->buffer.address;
    job->first_node = placed->leaf.reference;
    job->first_instance = placed->instances.first;
    job->first_volume = placed->rows.first;
    job->is_new = placed->arrived_in == placed->posed_in;
    job->mask = mask_of(source);
    job->flags = instance_flags(source);
    job->group = group;
    job->entity = source->entity.index;
    job->generation = source->entity.generation;
    job->occlusion = source->settings.ambient_occlusion;
    job->seconds = source->settings.seconds;
    return true;
}

// ---- Any volume ----

static uint64_t hash_emitters(const PlacedGrid *placed) {
    const GpuVoxels *grid = placed->palette ? placed->palette->grid : NULL;
    if (!grid || !grid->emissive.faces.count) return 0;
    uint64_t hash = hash_u64(pointer_key(grid->voxels)) ^ hash_u64(grid->emissive.hash + placed->instances.first);
    return HASH(placed->scene_from_cell) | 1;
}

static bool follow_source(Context *cx, GpuScene *scene, const SceneDesc *desc, const VolumeInstance *source,
                          PlacedGrid *placed) {
    VolumeKind kind = !source ? VOLUME_ABSENT : is_posed(&source->pose) ? VOLUME_POSED : VOLUME_PLAIN;
    bool is_another = !source || kind != placed->leaf.kind || !LX_IS_SAME(source->entity, placed->entity);
    if (placed->leaf.kind && is_another && !vacate(cx, scene, placed)) return false;
    if (!source) return true;
    device_expect(scene->device, FEATURE_VOLUMES);
    placed->entity = source->entity;
    uint32_t group = volume_group_index(desc, source);
    if (!(kind == VOLUME_POSED ? set_posed : set_plain)(cx, scene, source, group, placed)) return false;
    if (!placed->leaf.kind) return true;
    const GpuVoxels *grid = placed->palette->grid;
    scene->bounds = bounds_join(scene->bounds, placed->leaf.bounds);
    scene->root.flags |=
        (voxels_have_layer(grid->voxels, GEOMETRY_NON_OPAQUE) ? SCENE_HAS_NON_OPAQUE | SCENE_HAS_TRANSPARENCY : 0) |
        (grid->emits ? SCENE_HAS_EMISSIVE_VOXELS : 0);
    return scene_set_unbaked_instance(cx, scene, placed->instances.first,
                                      source->is_unbaked ? placed->leaf.bounds : BOUNDS_EMPTY,
                                      source->settings.cast_shadows, grid->brightest_nits);
}

static bool set_volume(Context *cx, GpuScene *scene, const SceneDesc *desc, uint32_t index) {
    VolumeStore *store = &scene->store->volumes;
    const VolumeInstance *source =
        index < desc->volumes.count && desc->volumes.at[index].voxels ? &desc->volumes.at[index] : NULL;
    if (!source && (index >= store->placed.count || !store->placed.at[index].leaf.kind)) return true;
    while (store->placed.count <= index)
        if (!array_push(cx, &store->placed, (PlacedGrid){0})) return false;
    PlacedGrid *placed = &store->placed.at[index];
    if (placed->posed_in > store->commits) store->poses.jobs.at[placed->job].part_count = 0;
    store->has_changed = true;
    store->volumes_set++;
    VolumeLeaf former = placed->leaf;
    if (!follow_source(cx, scene, desc, source, placed) ||
        !volume_tree_follow(cx, &store->tree, index, &former, &placed->leaf))
        return false;
    if (placed->leaf.kind) backdrops_note_lit(&scene->store->backdrops, LIT_VOLUME | index, placed->leaf.bounds);
    uint64_t former_hash = placed->emitters_hash;
    placed->emitters_hash = hash_emitters(placed);
    return placed->emitters_hash == former_hash || scene_note_volume_emitters(cx, store, index);
}

bool scene_set_volumes(Context *cx, GpuScene *scene, const SceneDesc *desc, const SceneChanges *changes) {
    size_t count = changes->all ? desc->volumes.count : changes->volumes.count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t ahead = i + PREFETCH_AHEAD < changes->volumes.count ? changes->volumes.at[i + PREFETCH_AHEAD] : NONE;
        if (ahead < scene->store->volumes.placed.count)
            prefetch_bytes(&scene->store->volumes.placed.at[ahead], offsetof(PlacedGrid, scene_from_cell));
        if (!set_volume(cx, scene, desc, changes->all ? i : changes->volumes.at[i])) return false;
    }
    return true;
}

bool scene_commit_volumes(Context *cx, GpuScene *scene) {
    VolumeStore *store = &scene->store->volumes;
    scene_palettes_sweep(&store->palettes);
    grid_cache_sweep(&store->grids);
    if (!store->has_changed) return true;
    store->has_changed = false;
    store->commits++;
    if (!table_send(cx, scene->device, &scene->store->scatter, &store->table, store->rows.at, store->rows.count,
                    sizeof(Volume)))
        return false;
    scene->root.volumes = store->table.buffer.address;
    return scene_edit_volume_tree(cx, scene) && scene_run_pose_batch(cx, scene) && scene_refit_volume_tree(cx, scene);
}
