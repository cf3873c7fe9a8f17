#include "gpu_scene/store.h"

// Of each palette slot.
#define MAX_EMISSIVE_FACES_IN_BAKE (1u << 17)
#define MAX_EMISSIVE_FACES_IN_FRAME (1u << 12)

static void gpu_voxels_destroy(GpuVoxels *grid) {
    table_free(&grid->nodes);
    table_free(&grid->bricks);
    emissive_voxels_free(&grid->emissive);
    buffer_free(&grid->rig.buffer);
    array_free(&grid->rig.tree.groups);
    release_from_cache(grid->voxels);
    mem_free(grid);
}

void grid_cache_free(GridCache *cache) {
    for (size_t i = 0; i < cache->list.count; i++) gpu_voxels_destroy(cache->list.at[i]);
    array_free(&cache->list);
    map_free(&cache->index_by_voxels);
}

size_t grids_to_sweep(size_t count, size_t *added) {
    size_t wanted = entries_to_sweep(count, 0) + 4 * *added;
    *added = 0;
    return smaller_size(wanted, count);
}

void grid_cache_sweep(GridCache *cache) {
    for (size_t left = grids_to_sweep(cache->list.count, &cache->added); left; left--) {
        cache->cursor = sweep_next(cache->cursor, cache->list.count);
        GpuVoxels *grid = cache->list.at[cache->cursor];
        if (!is_only_cached(grid->voxels)) continue;
        GpuVoxels *last = cache->list.at[cache->cursor] = cache->list.at[--cache->list.count];
        map_replace(&cache->index_by_voxels, pointer_key(last->voxels), (uint32_t)cache->cursor);
        map_remove(&cache->index_by_voxels, pointer_key(grid->voxels));
        gpu_voxels_destroy(grid);
    }
}

static GpuVoxels *find_or_add(Context *cx, GridCache *cache, Voxels *voxels) {
    uint32_t index = map_get(&cache->index_by_voxels, pointer_key(voxels));
    if (index != MAP_ABSENT) return cache->list.at[index];
    OWNED GpuVoxels *grid = NEW(cx, GpuVoxels, 1);
    if (!grid || !array_reserve(cx, &cache->list, cache->list.count + 1) ||
        !map_put(cx, &cache->index_by_voxels, pointer_key(voxels), (uint32_t)cache->list.count))
        return NULL;
    grid->voxels = retain_in_cache(voxels);
    cache->added++;
    return cache->list.at[cache->list.count++] = TAKE(grid);
}

// ---- Cells ----

static bool send_rows(Context *cx, GpuScene *scene, Table *table, DirtyRows *dirty, const void *rows, size_t count,
                      size_t row_size) {
    if (dirty->all) table_mark_all_dirty(table);
    for (size_t i = 0; i < dirty->rows.count; i++)
        if (!table_mark_dirty(cx, table, dirty->rows.at[i])) return false;
    dirty->all = false;
    dirty->rows.count = 0;
    return table_send(cx, scene->device, &scene->store->scatter, table, rows, count, row_size);
}

static void measure_emission(GpuVoxels *grid) {
    grid->emits = false;
    grid->brightest_nits = 0;
    for (int slot = 0; slot < VOXEL_SLOTS; slot++) {
        vec3 nits = unpack3(grid->voxels->palette[slot].material->emission_nits);
        grid->emits |= largest(nits) > 0;
        grid->brightest_nits = maxf(grid->brightest_nits, luminance(nits));
    }
}

static bool send_edits(Context *cx, GpuScene *scene, GpuVoxels *grid, bool is_atlas) {
    Voxels *voxels = grid->voxels;
    bool palette_changed = !grid->is_sent || grid->palette_edits != voxels->palette_edits;
    if (!palette_changed && grid->cell_edits == voxels->cell_edits) return true;
    grid->is_sent = false;
    grid->cell_edits = voxels->cell_edits;
    grid->palette_edits = voxels->palette_edits;
    if (palette_changed) measure_emission(grid);
    uint32_t max_faces = scene->store->options.for_bake ? MAX_EMISSIVE_FACES_IN_BAKE : MAX_EMISSIVE_FACES_IN_FRAME;
    if (!grid->emits) emissive_voxels_free(&grid->emissive);
    if (grid->emits && !is_atlas && !emissive_voxels_update(cx, voxels, palette_changed, max_faces, &grid->emissive))
        return false;
    voxels->has_dirty_cells = false;
    grid->is_sent = send_rows(cx, scene, &grid->nodes, &voxels->dirty_nodes, voxels->nodes.at, voxels->nodes.count,
                              sizeof(VoxelNode)) &&
                    send_rows(cx, scene, &grid->bricks, &voxels->dirty_bricks, voxels->bricks.at, voxels->bricks.count,
                              sizeof(Brick));
    return grid->is_sent;
}

static GpuVoxels *send_grid(Context *cx, GpuScene *scene, Voxels *voxels, GpuVoxels *known, bool is_atlas) {
    GpuVoxels *grid = known && known->voxels == voxels ? known : find_or_add(cx, &scene->store->volumes.grids, voxels);
    return grid && send_edits(cx, scene, grid, is_atlas) ? grid : NULL;
}

GpuVoxels *scene_send_grid(Context *cx, GpuScene *scene, Voxels *voxels, GpuVoxels *known) {
    return send_grid(cx, scene, voxels, known, false);
}

// ---- Rigs ----

// One buffer has the pivots, the parts and the keys, in order of alignment.
static bool send_rig(Context *cx, GpuScene *scene, const VoxelParts *parts, GpuVoxels *atlas) {
    GpuRig *rig = &atlas->rig;
    const VoxelRig *source = parts->atlas->rig ? parts->atlas->rig : &(VoxelRig){0};
    rig->part_count = (uint32_t)parts->list.count;
    rig->bone_count = maxu((uint32_t)source->bones.count, 1);
    uint32_t leaves[LX_MAX_BONES];
    if (!part_tree_build(cx, parts, &rig->tree, leaves)) return false;
    GpuVoxelPart listed[LX_MAX_BONES];
    for (uint32_t i = 0; i < rig->part_count; i++) {
        const VoxelPart *part = &parts->list.at[i];
        ivec3 low = part->cells.low;
        listed[i] =
            (GpuVoxelPart){voxel_part_tree(parts, part), {low[0], low[1], low[2]}, part->bone, .leaf = leaves[i]};
        listed[i].tree.nodes = atlas->nodes.buffer.address;
        listed[i].tree.bricks = atlas->bricks.buffer.address;
    }
    size_t parts_at = source->pivots.count * sizeof(Pivot), keys_at = parts_at + rig->part_count * sizeof *listed;
    OWNED Bytes bytes = {0};
    if (!bytes_append(cx, &bytes, source->pivots.at, parts_at) ||
        !bytes_append(cx, &bytes, listed, keys_at - parts_at) ||
        !bytes_append(cx, &bytes, source->keys.at, source->keys.count * sizeof(BoneKey)) ||
        !buffer_upload(cx, scene->device, bytes.at, bytes.count, &rig->buffer))
        return false;
    char *address = rig->buffer.address;
    rig->parts = (GpuVoxelPart *)(address + parts_at);
    rig->clips = (ClipPose){.pivots = (Pivot *)address, .keys = (BoneKey *)(address + keys_at)};
    return true;
}

GpuVoxels *scene_send_parts(Context *cx, GpuScene *scene, const VoxelParts *parts, GpuVoxels *known) {
    GpuVoxels *atlas = send_grid(cx, scene, parts->atlas, known, true);
    return atlas && (atlas->rig.parts || send_rig(cx, scene, parts, atlas)) ? atlas : NULL;
}
