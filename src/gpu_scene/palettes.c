#include "gpu_scene/store.h"

#define LEAST_ATTENUATION 0.01f

static void palette_destroy(ScenePalette *palette) {
    buffer_free(&palette->buffer);
    release(palette->voxels);
    mem_free(palette);
}

void scene_palettes_free(ScenePalettes *palettes) {
    for (size_t i = 0; i < palettes->list.count; i++) palette_destroy(palettes->list.at[i]);
    array_free(&palettes->list);
    map_free(&palettes->index_by_grid);
}

void scene_leave_palette(ScenePalettes *palettes, ScenePalette **palette) {
    ScenePalette *left = TAKE(*palette);
    if (!left || --left->users) return;
    uint32_t index = map_get(&palettes->index_by_grid, pointer_key(left->grid));
    const ScenePalette *last = palettes->list.at[index] = palettes->list.at[--palettes->list.count];
    map_replace(&palettes->index_by_grid, pointer_key(last->grid), index);
    map_remove(&palettes->index_by_grid, pointer_key(left->grid));
    palette_destroy(left);
}

static ScenePalette *find_or_add(Context *cx, ScenePalettes *palettes, GpuVoxels *grid) {
    uint32_t index = map_get(&palettes->index_by_grid, pointer_key(grid));
    if (index != MAP_ABSENT) return palettes->list.at[index];
    OWNED ScenePalette *palette = NEW(cx, ScenePalette, 1);
    if (!palette || !array_reserve(cx, &palettes->list, palettes->list.count + 1) ||
        !map_put(cx, &palettes->index_by_grid, pointer_key(grid), (uint32_t)palettes->list.count))
        return NULL;
    *palette = (ScenePalette){grid, .voxels = retain(grid->voxels)};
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
        scene_leave_palette(&scene->store->volumes.palettes, palette);
        *palette = find_or_add(cx, &scene->store->volumes.palettes, grid);
        if (!*palette) return false;
        (*palette)->users++;
    }
    return ((*palette)->buffer.address && (*palette)->edits == grid->palette_edits) ||
           send_palette(cx, scene, *palette);
}
