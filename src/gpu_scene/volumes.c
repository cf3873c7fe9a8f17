// Voxel volumes. Each is a part that no tracer holds, and its grid is mirrored by sending the rows that edits touched.
#include "gpu_scene/box_tree.h"

#define LEAST_ATTENUATION 0.01f

static void mirror_free(Mirror *mirror) {
    table_free(&mirror->nodes);
    table_free(&mirror->bricks);
    buffer_free(&mirror->palette);
    release(mirror->voxels);
}

void volume_store_empty(VolumeStore *store) {
    store->instances.count = 0;
    for (size_t i = 0; i < store->mirrors.count; i++) store->mirrors.at[i].has_palette = false;
}

void volume_store_free(VolumeStore *store) {
    for (size_t i = 0; i < store->mirrors.count; i++) mirror_free(&store->mirrors.at[i]);
    array_free(&store->mirrors);
    map_free(&store->mirror_by_voxels);
    array_free(&store->volumes);
    array_free(&store->instances);
    buffer_free(&store->buffer);
    buffer_free(&store->tree);
}

static bool sweep_mirrors(Context *cx, VolumeStore *store) {
    for (size_t i = store->mirrors.count; i--;) {
        Mirror *mirror = &store->mirrors.at[i];
        if (mirror->voxels->shared.holders > 1) continue;
        const Mirror *last = &store->mirrors.at[store->mirrors.count - 1];
        if (!map_put(cx, &store->mirror_by_voxels, pointer_key(last->voxels), (uint32_t)i)) return false;
        map_remove(&store->mirror_by_voxels, pointer_key(mirror->voxels));
        mirror_free(mirror);
        *mirror = store->mirrors.at[--store->mirrors.count];
    }
    return true;
}

static Mirror *find_mirror(Context *cx, VolumeStore *store, Voxels *voxels) {
    uint32_t index = map_get(&store->mirror_by_voxels, pointer_key(voxels));
    if (index != MAP_ABSENT) return &store->mirrors.at[index];
    if (!array_reserve(cx, &store->mirrors, store->mirrors.count + 1) ||
        !map_put(cx, &store->mirror_by_voxels, pointer_key(voxels), (uint32_t)store->mirrors.count))
        return NULL;
    store->mirrors.at[store->mirrors.count] = (Mirror){.voxels = retain(voxels)};
    return &store->mirrors.at[store->mirrors.count++];
}

static bool send_rows(Context *cx, GpuScene *scene, Table *table, Touched *touched, const void *rows, size_t count,
                      size_t row_size) {
    if (touched->all) table_touch_all(table);
    for (size_t i = 0; i < touched->rows.count; i++)
        if (!table_touch(cx, table, touched->rows.at[i])) return false;
    touched->all = false;
    touched->rows.count = 0;
    return table_send(cx, scene->device, &scene->store->parcel, table, rows, count, row_size);
}

static bool send_palette(Context *cx, GpuScene *scene, Mirror *mirror) {
    const Voxels *voxels = mirror->voxels;
    if (mirror->has_palette && mirror->palette_edits == voxels->palette_edits) return true;
    GpuPaletteEntry entries[VOXEL_SLOTS];
    mirror->emits = false;
    for (int slot = 0; slot < VOXEL_SLOTS; slot++) {
        const PaletteEntry *entry = &voxels->palette[slot];
        const lx_voxel_material *settings = &entry->settings;
        bool water = settings->kind == LX_VOXEL_WATER && layer_of(entry) == GEOMETRY_NON_OPAQUE;
        entries[slot] = (GpuPaletteEntry){.color = {settings->color.x, settings->color.y, settings->color.z},
                                          .attenuation = water ? maxf(settings->attenuation, LEAST_ATTENUATION) : 0,
                                          .layer = layer_of(entry)};
        mirror->emits |= largest(unpack3(entry->material->emission_nits)) > 0;
        if (!scene_use_material(cx, scene, entry->material, &entries[slot].material)) return false;
    }
    mirror->palette_edits = voxels->palette_edits;
    mirror->has_palette = scene_send(cx, scene, entries, sizeof entries, &mirror->palette, &(GpuPalette){0});
    return mirror->has_palette;
}

static bool send_grid(Context *cx, GpuScene *scene, Mirror *mirror) {
    Voxels *voxels = mirror->voxels;
    return send_palette(cx, scene, mirror) &&
           send_rows(cx, scene, &mirror->nodes, &voxels->touched_nodes, voxels->nodes.at, voxels->nodes.count,
                     sizeof(VoxelNode)) &&
           send_rows(cx, scene, &mirror->bricks, &voxels->touched_bricks, voxels->bricks.at, voxels->bricks.count,
                     sizeof(Brick));
}

static bool write_instance(Context *cx, GpuScene *scene, const VolumeInstance *placed, const Affine *scene_from_cell,
                           uint32_t *index) {
    SceneStore *store = scene->store;
    uint32_t number = (uint32_t)store->volumes.volumes.count;
    if (number == store->volumes.instances.count &&
        !(scene_add_instances(cx, scene, 1) && array_push(cx, &store->volumes.instances, scene->instance_count - 1)))
        return false;
    *index = store->volumes.instances.at[number];
    GpuInstance instance = {.place = transform_from(scene_from_cell),
                            .material = number,
                            .flags = INSTANCE_VOLUME |
                                     (affine_determinant(scene_from_cell) < 0 ? INSTANCE_MIRRORED : 0) |
                                     (placed->settings.receive_shadows ? INSTANCE_RECEIVES_SHADOWS : 0),
                            .first_emitter = NONE,
                            .bake = NONE,
                            .sides = {{.page = NONE}, {.page = NONE}},
                            .entity = placed->entity.index,
                            .generation = placed->entity.generation};
    if (same_bits(&instance, &store->instances.at[*index], sizeof instance)) return true;
    store->instances.at[*index] = instance;
    return table_touch(cx, &store->instance_table, *index);
}

static uint32_t mask_of(const VolumeInstance *placed) {
    uint32_t blocks = !placed->settings.cast_shadows ? 0
                      : placed->movable              ? MASK_SHADOW
                                                     : MASK_SHADOW | MASK_STATIC_SHADOW;
    return MASK_VISIBLE | blocks | (placed->settings.pickable ? MASK_PICKABLE : 0);
}

static bool add_volume(Context *cx, GpuScene *scene, const VolumeInstance *placed) {
    SceneStore *store = scene->store;
    Affine scene_from_cell = gpu_scene_from_world(scene, &placed->world_from_cell), cell_from_scene;
    if (!affine_invert(&scene_from_cell, &cell_from_scene)) return true;
    Mirror *mirror = find_mirror(cx, &store->volumes, placed->voxels);
    if (!mirror || !send_grid(cx, scene, mirror)) return false;

    Volume volume = {.tree = voxels_tree(placed->voxels),
                     .palette = mirror->palette.address,
                     .cell_from_scene = transform_from(&cell_from_scene),
                     .occlusion = placed->settings.ambient_occlusion,
                     .seconds = placed->settings.seconds};
    volume.tree.nodes = mirror->nodes.buffer.address;
    volume.tree.bricks = mirror->bricks.buffer.address;
    volume.cell_from_scene.origin = transform_from(&scene_from_cell).origin;
    for (uint32_t layer = 0; layer < 2; layer++)
        volume.masks[layer] = voxels_have_layer(placed->voxels, layer) ? mask_of(placed) : 0;
    scene->root.flags |= (volume.masks[GEOMETRY_NON_OPAQUE] ? SCENE_HAS_NON_OPAQUE | SCENE_HAS_TRANSPARENCY : 0) |
                         (mirror->emits ? SCENE_HAS_EMISSIVE_VOXELS : 0);

    Bounds bounds = affine_bounds(&scene_from_cell, voxels_bounds(placed->voxels));
    vec3 slack = (abs3(bounds.min) + abs3(bounds.max)) * 1e-6f;
    scene->bounds = bounds_join(scene->bounds, bounds);
    return write_instance(cx, scene, placed, &scene_from_cell, &volume.instance) &&
           scene_add_box(cx, store, (Bounds){bounds.min - slack, bounds.max + slack},
                         (uint32_t)store->volumes.volumes.count) &&
           array_push(cx, &store->volumes.volumes, volume);
}

bool scene_set_volumes(Context *cx, GpuScene *scene, const SceneDesc *desc) {
    VolumeStore *store = &scene->store->volumes;
    store->volumes.count = scene->store->boxes.count = 0;
    if (desc->volumes.count) device_expect_volumes(scene->device);
    if (!sweep_mirrors(cx, store)) return false;
    for (size_t i = 0; i < desc->volumes.count; i++)
        if (!add_volume(cx, scene, &desc->volumes.at[i])) return false;
    return SEND_ARRAY(cx, scene, store->volumes, &store->buffer, &scene->root.volumes) &&
           scene_send_box_tree(cx, scene, &store->tree, &scene->root.volume_tree);
}
