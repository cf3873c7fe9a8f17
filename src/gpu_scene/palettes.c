#include "gpu_scene/store.h"

#define LEAST_ATTENUATION 0.01f

void scene_palettes_drop(ScenePalettes *palettes, size_t index) {
    ScenePalette *dropped = palettes->list.at[index];
    const ScenePalette *last = palettes->list.at[index] = palettes->list.at[--palettes->list.count];
    map_replace(&palettes->index_by_voxels, pointer_key(last->voxels), (uint32_t)index);
    map_remove(&palettes->index_by_voxels, pointer_key(dropped->voxels));
    buffer_free(&dropped->buffer);
    release_from_cache(dropped->voxels);
    mem_free(dropped);
}

void scene_palettes_free(ScenePalettes *palettes) {
    while (palettes->list.count) scene_palettes_drop(palettes, palettes->list.count - 1);
    array_free(&palettes->list);
    map_free(&palettes->index_by_voxels);
}

void scene_palettes_sweep(ScenePalettes *palettes) {
    for (size_t left = grids_to_sweep(palettes->list.count, &palettes->added); left; left--) {
        palettes->cursor = sweep_next(palettes->cursor, palettes->list.count);
        if (is_only_cached(palettes->list.at[palettes->cursor]->voxels))
            scene_palettes_drop(palettes, palettes->cursor);
    }
}

void palette_leave(ScenePalette **palette) {
    if (*palette) release(TAKE(*palette)->voxels);
}

static ScenePalette *find_or_add(Context *cx, ScenePalettes *palettes, Voxels *voxels) {
    uint32_t index = map_get(&palettes->index_by_voxels, pointer_key(voxels));
    if (index != MAP_ABSENT) return palettes->list.at[index];
    OWNED ScenePalette *palette = NEW(cx, ScenePalette, 1);
    if (!palette || !array_reserve(cx, &palettes->list, palettes->list.count + 1) ||
        !map_put(cx, &palettes->index_by_voxels, pointer_key(voxels), (uint32_t)palettes->list.count))
        return NULL;
    palette->voxels = retain_in_cache(voxels);
    palettes->added++;
    return palettes->list.at[palettes->list.count++] = TAKE(palette);
}

static bool send_palette(Context *cx, GpuScene *scene, ScenePalette *palette) {
    GpuPaletteEntry entries[VOXEL_SLOTS];
    for (int slot = 0; slot < VOXEL_SLOTS; slot++) {
        const PaletteEntry *entry = &palette->voxels->palette[slot];
        const lx_voxel_material *settings = &entry->settings;
        bool water = settings->kind == LX_VOXEL_WATER && layer_of(entry) == GEOMETRY_NON_OPAQUE;
        entries[slot] = (GpuPaletteEntry){.color = {settings->color.x, settings->color.y, settings->color.z},
                                          .attenuation = water ? maxf(settings->attenuation, LEAST_ATTENUATION) : 0,
                                          .layer = layer_of(entry)};
        if (!scene_use_material(cx, scene, entry->material, &entries[slot].material)) return false;
    }
    palette->edits = palette->voxels->palette_edits;
    return scene_send(cx, scene, entries, sizeof entries, &palette->buffer, &(GpuPalette){0});
}

bool scene_use_palette(Context *cx, GpuScene *scene, GpuVoxels *grid, ScenePalette **palette) {
    if (!*palette || (*palette)->grid != grid) {
        palette_leave(palette);
        *palette = find_or_add(cx, &scene->store->volumes.palettes, grid->voxels);
        if (!*palette) return false;
        (*palette)->grid = grid;
        retain(grid->voxels);
    }
    return ((*palette)->buffer.address && (*palette)->edits == grid->palette_edits) ||
           send_palette(cx, scene, *palette);
}
