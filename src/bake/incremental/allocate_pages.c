// Makes a bake's layout and pages, from the rectangles that it keeps and those that it has just packed.
//
// A kept rectangle never moves, and its page keeps its size. A page on which nothing is kept is dropped. Each newly
// packed page goes whole into the first free space that it fits, or else begins a page.
#include "bake/stages.h"
#include "bake/unwrap/bin_packing.h"
#include "bake/unwrap/footprints.h"

// A page that is added to others is at least this share of them, so that receivers added one by one need few pages.
#define GROWTH 0.25

typedef struct AllocatedPage {
    PageSize size;
    Bitmap taken; // Made only when there is something to fit in.
} AllocatedPage;

typedef struct PageAllocator {
    ARRAY(AllocatedPage) pages;
    Map index_by_former; // From the LightmapPage of an earlier bake.
} PageAllocator;

static void page_allocator_free(PageAllocator *allocator) {
    for (size_t i = 0; i < allocator->pages.count; i++) mem_free(allocator->pages.at[i].taken.words);
    array_free(&allocator->pages);
    map_free(&allocator->index_by_former);
}

static uint32_t kept_page_index(const PageAllocator *allocator, const Lightmap *former, const AtlasRect *rect) {
    return map_get(&allocator->index_by_former, pointer_key(&former->lighting->pages[rect->page]));
}

// Pages stay in their order.
static bool list_kept_pages(Context *cx, const Rebake *rebake, PageAllocator *allocator) {
    OWNED Map used = {0};
    for (size_t i = 0; i < rebake->items.count; i++) {
        const Lightmap *former = rebake->items.at[i].former;
        if (!keeps_its_place(&rebake->items.at[i])) continue;
        FOR_EACH_RECT(former->layout) {
            if (!map_put(cx, &used, pointer_key(&former->lighting->pages[rect->page]), 0)) return false;
        }
    }
    for (size_t i = 0; i < rebake->items.count && used.count; i++) {
        if (!keeps_its_place(&rebake->items.at[i])) continue;
        const BakedLighting *lighting = rebake->items.at[i].former->lighting;
        for (const LightmapPage *page = lighting->pages; page < lighting->pages + lighting->page_count; page++) {
            if (map_get(&used, pointer_key(page)) == MAP_ABSENT) continue;
            map_remove(&used, pointer_key(page));
            if (!map_put(cx, &allocator->index_by_former, pointer_key(page), (uint32_t)allocator->pages.count) ||
                !array_push(cx, &allocator->pages, (AllocatedPage){.size = {page->width, page->height}}))
                return false;
        }
    }
    return true;
}

// The earlier layout, if it serves as it is: nothing is new, and the kept pages are all those of one bake. Else null.
static LightmapLayout *reusable_layout(const Rebake *rebake, const PageAllocator *allocator) {
    const BakedLighting *only = NULL;
    for (size_t i = 0; i < rebake->items.count; i++) {
        const RebakeItem *item = &rebake->items.at[i];
        if (item->action == REBAKE_NONE) continue;
        if (!keeps_its_place(item) || (only && only != item->former->lighting)) return NULL;
        only = item->former->lighting;
    }
    return only && only->page_count == allocator->pages.count ? only->layout : NULL;
}

static MeshLayout *copy_to_kept_pages(Context *cx, const PageAllocator *allocator, const Lightmap *former) {
    MeshLayout *layout = mesh_layout_copy(cx, former->layout, former->layout->mesh);
    if (!layout) return NULL;
    FOR_EACH_RECT(layout) { rect->page = kept_page_index(allocator, former, rect); }
    return layout;
}

static bool keep_rects(Context *cx, const PageAllocator *allocator, const RebakeItem *item, bool reuse) {
    HELD MeshLayout *layout = reuse ? retain(item->former->layout) : copy_to_kept_pages(cx, allocator, item->former);
    Lightmap *lightmap = item->instance->lightmap = layout ? lightmap_create(cx, layout, NULL) : NULL;
    if (!lightmap) return false;
    lightmap->cache_key = item->former->cache_key;
    lightmap->held = item->action == REBAKE_KEEP;
    return true;
}

static void take_texel(void *user, uint32_t triangle, uint32_t x, uint32_t y) {
    (void)triangle;
    bitmap_fill(user, (Run){(uint16_t)x, (uint16_t)y, 1});
}

static bool mark_kept_texels(Context *cx, const Rebake *rebake, PageAllocator *allocator) {
    for (size_t i = 0; i < allocator->pages.count; i++) {
        AllocatedPage *page = &allocator->pages.at[i];
        if (!bitmap_reset(cx, &page->taken, page->size.width, page->size.height)) return false;
    }
    for (size_t i = 0; i < rebake->items.count; i++) {
        if (!keeps_its_place(&rebake->items.at[i])) continue;
        const MeshLayout *layout = rebake->items.at[i].instance->lightmap->layout;
        FOR_EACH_RECT(layout) {
            AllocatedPage *page = &allocator->pages.at[rect->page];
            visit_footprint(layout->mesh->primitives[primitive].geometry, rect, page->size, take_texel, &page->taken);
        }
    }
    return true;
}

static bool find_room(Context *cx, PageAllocator *allocator, PageSize size, uint32_t longest_side, Place *place) {
    double texels = 0;
    for (uint32_t i = 0;; i++) {
        if (i == allocator->pages.count) {
            uint32_t side = minu((uint32_t)sqrt(GROWTH * texels), longest_side) / 4 * 4;
            if (!array_push(cx, &allocator->pages,
                            (AllocatedPage){.size = {maxu(size.width, side), maxu(size.height, side)}}))
                return false;
            AllocatedPage *added = &allocator->pages.at[i];
            if (!bitmap_reset(cx, &added->taken, added->size.width, added->size.height)) return false;
        }
        AllocatedPage *page = &allocator->pages.at[i];
        if (!bitmap_claim(cx, &page->taken, size, place)) return false;
        if (place->bin != NONE) {
            place->bin = i;
            return true;
        }
        texels += (double)page->size.width * page->size.height;
    }
}

static vec2 vec2_of(PageSize size) { return vec2((float)size.width, (float)size.height); }

static bool place_packed_pages(Context *cx, Bake *bake, const Layout *packed, PageAllocator *allocator) {
    if (!packed->pages.count) return true;
    if (!allocator->pages.count) {
        for (size_t i = 0; i < packed->pages.count; i++)
            if (!array_push(cx, &allocator->pages, (AllocatedPage){.size = packed->pages.at[i]})) return false;
        return true;
    }
    OWNED Place *places = NEW(cx, Place, packed->pages.count);
    if (!places || !mark_kept_texels(cx, &bake->rebake, allocator)) return false;
    for (size_t i = 0; i < packed->pages.count; i++)
        if (!find_room(cx, allocator, packed->pages.at[i], bake->options.page_size, &places[i])) return false;
    for (size_t i = 0; i < packed->lightmaps.count; i++) {
        FOR_EACH_RECT(packed->lightmaps.at[i]) {
            Place place = places[rect->page];
            vec2 block = vec2_of(packed->pages.at[rect->page]), page = vec2_of(allocator->pages.at[place.bin].size);
            rect->page = place.bin;
            rect->scale = pack2(unpack2(rect->scale) * block / page);
            rect->offset = pack2((unpack2(rect->offset) * block + vec2(place.x, place.y)) / page);
        }
    }
    return true;
}

static LightmapLayout *create_layout(Context *cx, const Rebake *rebake, const PageAllocator *allocator) {
    LightmapLayout *layout = lightmap_layout_create(cx, (uint32_t)allocator->pages.count);
    if (!layout) return NULL;
    for (size_t i = 0; i < allocator->pages.count; i++) layout->pages[i] = allocator->pages.at[i].size;
    for (size_t i = 0; i < rebake->items.count; i++) {
        const Lightmap *lightmap = rebake->items.at[i].instance->lightmap;
        if (lightmap) lightmap_layout_add(layout, lightmap->layout);
    }
    return layout;
}

static BakedLighting *create_lighting(Context *cx, const Bake *bake, const LightmapLayout *layout) {
    GroupName names[MAX_LIGHT_GROUPS];
    for (uint32_t i = 0; i < light_group_count(bake); i++) names[i] = bake->desc.groups.at[i].name;
    HELD BakedLighting *lighting = baked_lighting_create(cx, layout);
    if (!lighting || !baked_lighting_name_groups(cx, lighting, names, light_group_count(bake))) return NULL;
    for (uint32_t i = 0; lighting->group_count && i < lighting->page_count; i++)
        if (!page_add_groups(cx, lighting, &lighting->pages[i])) return NULL;
    return TAKE(lighting);
}

static bool keep_lightmap(Context *cx, Bake *bake, const PageAllocator *allocator, const RebakeItem *item) {
    FOR_EACH_RECT(item->former->layout) {
        if (!keep_texels(cx, bake, item, primitive, rect, kept_page_index(allocator, item->former, rect))) return false;
    }
    return true;
}

bool place_on_pages(Context *cx, Bake *bake, const Layout *packed) {
    Rebake *rebake = &bake->rebake;
    SCOPED(page_allocator_free) PageAllocator allocator = {0};
    if (!list_kept_pages(cx, rebake, &allocator)) return false;
    HELD LightmapLayout *layout = retain(reusable_layout(rebake, &allocator));
    for (size_t i = 0; i < rebake->items.count; i++)
        if (keeps_its_place(&rebake->items.at[i]) && !keep_rects(cx, &allocator, &rebake->items.at[i], layout != NULL))
            return false;
    if (!place_packed_pages(cx, bake, packed, &allocator)) return false;
    if (!layout) layout = create_layout(cx, rebake, &allocator);
    if (!layout) return false;

    bake->lighting = create_lighting(cx, bake, layout);
    rebake->held = create_lighting(cx, bake, layout);
    if (!bake->lighting || !rebake->held) return false;
    for (size_t i = 0; i < rebake->items.count; i++) {
        Lightmap *lightmap = rebake->items.at[i].instance->lightmap;
        if (!lightmap) continue;
        lightmap->lighting = retain(bake->lighting);
        if (lightmap->held && !keep_lightmap(cx, bake, &allocator, &rebake->items.at[i])) return false;
    }
    return true;
}
