#include "gpu_scene/store.h"

static size_t light_size(const LightmapPage *page) { return 8 * (size_t)page->width * page->height; }
static size_t direction_size(const LightmapPage *page) { return 4 * (size_t)page->width * page->height; }

uint32_t bake_index(const GpuScene *scene, const BakedLighting *lighting) {
    for (uint32_t i = 0; lighting && i < scene->store->bake_slots.count; i++)
        if (scene->store->bake_slots.at[i].lighting == lighting) return i;
    return NONE;
}

static BakeSlot *vacant_slot(Context *cx, SceneStore *store, uint32_t pages) {
    for (size_t i = 0; i < store->bake_slots.count; i++)
        if (!store->bake_slots.at[i].lighting && store->bake_slots.at[i].page_room >= pages)
            return &store->bake_slots.at[i];
    if (!array_push(cx, &store->bake_slots, (BakeSlot){.first_page = (uint32_t)store->pages.count, .page_room = pages}))
        return NULL;
    for (uint32_t i = 0; i < pages; i++)
        if (!array_push(cx, &store->pages, (Page){0})) return NULL;
    return &store->bake_slots.at[store->bake_slots.count - 1];
}

static bool add_bake(Context *cx, GpuScene *scene, const BakedLighting *lighting) {
    SceneStore *store = scene->store;
    BakeSlot *slot = vacant_slot(cx, store, lighting->page_count);
    if (!slot || !array_push(cx, &scene->bakes, lighting)) return false;
    slot->lighting = retain(lighting);
    store->bakes_changed = true;
    for (uint32_t i = 0; i < lighting->page_count; i++) {
        const LightmapPage *source = &lighting->pages[i];
        Page *page = &store->pages.at[slot->first_page + i];
        const Page *last = slot->first_page + i ? page - 1 : &(Page){0};
        *page = (Page){.width = source->width,
                       .height = source->height,
                       .scale = source->scale,
                       .first_texel = last->first_texel + last->width * last->height,
                       .groups = {.first = NONE}};
        if (!scene_borrow(cx, scene, lighting, source->light, light_size(source), &page->light) ||
            !scene_borrow(cx, scene, lighting, source->direction, direction_size(source), &page->direction) ||
            !table_mark_dirty(cx, &store->page_table, slot->first_page + i))
            return false;
    }
    return true;
}

bool scene_use_bake(Context *cx, GpuScene *scene, const BakedLighting *lighting, uint32_t *slot) {
    SceneStore *store = scene->store;
    if (*slot != NONE && store->bake_slots.at[*slot].lighting == lighting) return true;
    if (*slot != NONE) store->bakes_changed |= !--store->bake_slots.at[*slot].users;
    if (lighting && bake_index(scene, lighting) == NONE && !add_bake(cx, scene, lighting)) return false;
    *slot = bake_index(scene, lighting);
    if (lighting) store->bake_slots.at[*slot].users++;
    return true;
}

void scene_drop_unused_bakes(GpuScene *scene) {
    size_t kept = 0;
    for (size_t i = 0; i < scene->bakes.count; i++) {
        BakeSlot *slot = &scene->store->bake_slots.at[bake_index(scene, scene->bakes.at[i])];
        if (slot->users)
            scene->bakes.at[kept++] = slot->lighting;
        else
            release(TAKE(slot->lighting));
    }
    scene->bakes.count = kept;
}

void scene_drop_bakes(GpuScene *scene) {
    SceneStore *store = scene->store;
    while (store->bake_slots.count) release(store->bake_slots.at[--store->bake_slots.count].lighting);
    scene->bakes.count = store->pages.count = 0;
}

static bool uploads_add_page(Context *cx, Uploads *uploads, const BakedLighting *lighting, const LightmapPage *page) {
    return uploads_add(cx, uploads, (Upload){lighting, page->light, light_size(page)}) &&
           uploads_add(cx, uploads, (Upload){lighting, page->direction, direction_size(page)});
}

static bool uploads_add_probes(Context *cx, Uploads *uploads, const BakedLighting *lighting,
                               const ProbeVolume *volume) {
    return uploads_add(cx, uploads, (Upload){lighting, volume->probes, volume->probe_count * sizeof(Probe)}) &&
           uploads_add(cx, uploads, (Upload){lighting, volume->lobes, volume->probe_count * sizeof(ProbeLobes)});
}

// With its light groups, which weather or a weight would otherwise send all at once.
bool uploads_add_lighting(Context *cx, Uploads *uploads, const BakedLighting *lighting) {
    for (const LightmapPage *page = lighting->pages; page < lighting->pages + lighting->page_count; page++) {
        if (!uploads_add_page(cx, uploads, lighting, page)) return false;
        for (uint32_t i = 0; page->groups && i < lighting->group_count; i++)
            if (!uploads_add_page(cx, uploads, lighting, &page->groups[i])) return false;
    }
    const ProbeVolume *volume = &lighting->probes;
    for (uint32_t i = 0; volume->groups && i < lighting->group_count; i++)
        if (!uploads_add_probes(cx, uploads, lighting, &volume->groups[i])) return false;
    return uploads_add_probes(cx, uploads, lighting, volume) &&
           uploads_add(cx, uploads, (Upload){lighting, volume->cells, volume->cell_count * sizeof(ProbeCell)});
}
