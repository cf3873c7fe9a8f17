// Makes a bake's pages from the places that are kept and those that are new.
//
// A kept place never moves, and its page keeps its size. A page on which nothing is kept goes. Each page of the new
// layout goes whole into the first room that it fits, or else begins a page.
#include "bake/stages.h"
#include "bake/unwrap/bin_packing.h"
#include "bake/unwrap/footprints.h"

// A page that is added to others is at least this share of them, so that receivers added one by one need few pages.
#define GROWTH 0.25

typedef struct Lot {
    PageSize size;
    Bitmap taken; // Made only when there is something to fit in.
} Lot;

typedef struct Lots {
    ARRAY(Lot) list;
    Map index_by_former;
} Lots;

static void lots_free(Lots *lots) {
    for (size_t i = 0; i < lots->list.count; i++) mem_free(lots->list.at[i].taken.words);
    array_free(&lots->list);
    map_free(&lots->index_by_former);
}

// Pages stay in their order.
static bool list_kept_pages(Context *cx, const Rebake *rebake, Lots *lots) {
    OWNED Map used = {0};
    for (size_t i = 0; i < rebake->items.count; i++) {
        const Lightmap *former = rebake->items.at[i].former;
        if (!keeps_its_place(&rebake->items.at[i])) continue;
        FOR_EACH_RECT(former) {
            if (!map_put(cx, &used, pointer_key(&former->lighting->pages[rect->page]), 0)) return false;
        }
    }
    for (size_t i = 0; i < rebake->items.count && used.count; i++) {
        if (!keeps_its_place(&rebake->items.at[i])) continue;
        const BakedLighting *lighting = rebake->items.at[i].former->lighting;
        for (const LightmapPage *page = lighting->pages; page < lighting->pages + lighting->page_count; page++) {
            if (map_get(&used, pointer_key(page)) == MAP_ABSENT) continue;
            map_remove(&used, pointer_key(page));
            if (!map_put(cx, &lots->index_by_former, pointer_key(page), (uint32_t)lots->list.count) ||
                !array_push(cx, &lots->list, (Lot){.size = {page->width, page->height}}))
                return false;
        }
    }
    return true;
}

// For the length of a bake every place counts as lit.
static bool keep_place(Context *cx, const Lots *lots, const RebakeItem *item) {
    Lightmap *lightmap = item->placed->lightmap = lightmap_copy(cx, item->former, item->former->mesh);
    if (!lightmap) return false;
    lightmap->held = item->action == REBAKE_KEEP;
    FOR_EACH_RECT(lightmap) {
        rect->page = map_get(&lots->index_by_former, pointer_key(&item->former->lighting->pages[rect->page]));
        rect->lit = true;
    }
    return true;
}

static void take_cell(void *user, uint32_t triangle, uint32_t x, uint32_t y) {
    (void)triangle;
    bitmap_fill(user, (Run){(uint16_t)x, (uint16_t)y, 1});
}

static bool mark_kept_cells(Context *cx, const Rebake *rebake, Lots *lots) {
    for (size_t i = 0; i < lots->list.count; i++) {
        Lot *lot = &lots->list.at[i];
        if (!bitmap_reset(cx, &lot->taken, lot->size.width, lot->size.height)) return false;
    }
    for (size_t i = 0; i < rebake->items.count; i++) {
        const Lightmap *lightmap = rebake->items.at[i].placed->lightmap;
        if (!keeps_its_place(&rebake->items.at[i])) continue;
        FOR_EACH_RECT(lightmap) {
            Lot *lot = &lots->list.at[rect->page];
            visit_footprint(lightmap->mesh->primitives[primitive].geometry, rect, lot->size, take_cell, &lot->taken);
        }
    }
    return true;
}

static bool find_room(Context *cx, Lots *lots, PageSize size, uint32_t longest_side, Place *place) {
    double texels = 0;
    for (uint32_t i = 0;; i++) {
        if (i == lots->list.count) {
            uint32_t edge_length = minu((uint32_t)sqrt(GROWTH * texels), longest_side) / 4 * 4;
            if (!array_push(cx, &lots->list,
                            (Lot){.size = {maxu(size.width, edge_length), maxu(size.height, edge_length)}}))
                return false;
            Lot *added = &lots->list.at[i];
            if (!bitmap_reset(cx, &added->taken, added->size.width, added->size.height)) return false;
        }
        Lot *lot = &lots->list.at[i];
        if (!bitmap_claim(cx, &lot->taken, size, place)) return false;
        if (place->bin != NONE) {
            place->bin = i;
            return true;
        }
        texels += (double)lot->size.width * lot->size.height;
    }
}

static vec2 vec2_of(PageSize size) { return vec2((float)size.width, (float)size.height); }

static bool place_layout(Context *cx, Bake *bake, const Layout *layout, Lots *lots) {
    if (!layout->pages.count) return true;
    if (!lots->list.count) {
        for (size_t i = 0; i < layout->pages.count; i++)
            if (!array_push(cx, &lots->list, (Lot){.size = layout->pages.at[i]})) return false;
        return true;
    }
    OWNED Place *places = NEW(cx, Place, layout->pages.count);
    if (!places || !mark_kept_cells(cx, &bake->rebake, lots)) return false;
    for (size_t i = 0; i < layout->pages.count; i++)
        if (!find_room(cx, lots, layout->pages.at[i], bake->options.page_size, &places[i])) return false;
    for (size_t i = 0; i < layout->lightmaps.count; i++) {
        FOR_EACH_RECT(layout->lightmaps.at[i]) {
            Place place = places[rect->page];
            vec2 block = vec2_of(layout->pages.at[rect->page]), page = vec2_of(lots->list.at[place.bin].size);
            rect->page = place.bin;
            rect->scale = pack2(unpack2(rect->scale) * block / page);
            rect->offset = pack2((unpack2(rect->offset) * block + vec2(place.x, place.y)) / page);
        }
    }
    return true;
}

typedef struct Copy {
    const LightmapPage *from;
    LightmapPage *to;
} Copy;

static void copy_cell(void *user, uint32_t triangle, uint32_t x, uint32_t y) {
    (void)triangle;
    const Copy *copy = user;
    size_t at = 4 * ((size_t)y * copy->to->width + x);
    memcpy(&copy->to->light[at], &copy->from->light[at], 4 * sizeof *copy->to->light);
    if (copy->from->direction) memcpy(&copy->to->direction[at], &copy->from->direction[at], 4);
}

// Only footprints are copied, so nothing stays of what has gone.
static bool hold_texels(Context *cx, Rebake *rebake, const Lots *lots, const Lightmap *former) {
    FOR_EACH_RECT(former) {
        const LightmapPage *from = &former->lighting->pages[rect->page];
        LightmapPage *page = &rebake->held->pages[map_get(&lots->index_by_former, pointer_key(from))];
        if (!page->light) {
            size_t cells = (size_t)page->width * page->height;
            page->scale = from->scale;
            page->light = NEW(cx, uint16_t, 4 * cells);
            if (from->direction) page->direction = NEW(cx, uint8_t, 4 * cells);
            if (!page->light || !page->direction != !from->direction) return false;
        }
        visit_footprint(former->mesh->primitives[primitive].geometry, rect, (PageSize){page->width, page->height},
                        copy_cell, &(Copy){from, page});
    }
    return true;
}

static BakedLighting *create_pages(Context *cx, const Lots *lots) {
    BakedLighting *lighting = baked_lighting_create(cx, (uint32_t)lots->list.count);
    for (size_t i = 0; lighting && i < lots->list.count; i++) {
        PageSize size = lots->list.at[i].size;
        lighting->pages[i] = (LightmapPage){.width = size.width, .height = size.height, .scale = 1};
    }
    return lighting;
}

bool place_on_pages(Context *cx, Bake *bake, const Layout *layout) {
    Rebake *rebake = &bake->rebake;
    SCOPED(lots_free) Lots lots = {0};
    if (!list_kept_pages(cx, rebake, &lots)) return false;
    for (size_t i = 0; i < rebake->items.count; i++)
        if (keeps_its_place(&rebake->items.at[i]) && !keep_place(cx, &lots, &rebake->items.at[i])) return false;
    if (!place_layout(cx, bake, layout, &lots)) return false;

    bake->lighting = create_pages(cx, &lots);
    rebake->held = create_pages(cx, &lots);
    if (!bake->lighting || !rebake->held) return false;
    for (size_t i = 0; i < rebake->items.count; i++) {
        Lightmap *lightmap = rebake->items.at[i].placed->lightmap;
        if (!lightmap) continue;
        lightmap->lighting = retain(bake->lighting);
        if (lightmap->held && !hold_texels(cx, rebake, &lots, rebake->items.at[i].former)) return false;
    }
    return true;
}
