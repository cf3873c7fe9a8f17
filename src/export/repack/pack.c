// Packs the charts' cells onto blocks and pages, as the bake packs their texels.
#include "export/repack/steps.h"

#include "base/pool.h"

static bool list_chart_items(Context *cx, UvLayout *layout, Items *items) {
    for (Chart *chart = layout->charts.at; chart && chart < layout->charts.at + layout->charts.count; chart++)
        if (!array_push(cx, items, (Item){.upright = &chart->cells, .place = &chart->place, .set = layout}))
            return false;
    return true;
}

static bool splits_a_set(const Items *items) {
    for (const Item *item = items->at + 1; item < items->at + items->count; item++)
        if (item->set && item->set == item[-1].set && item->place->bin != item[-1].place->bin) return true;
    return false;
}

// A primitive reads one page. So a page is larger than the bake would have made it, where a primitive now needs that.
static bool pack_whole_sets(Context *cx, const Repack *repack, const Items *items, Bins *bins) {
    uint32_t limit = MAX_IMAGE_SIDE / cell_side(repack), first_bin = (uint32_t)bins->count;
    uint32_t side = maxu(repack->lighting->options.page_size / cell_side(repack), 1);
    for (size_t i = 0; i < items->count; i++)
        side = maxu(side, maxu(items->at[i].upright->width, items->at[i].upright->height));
    while (side <= limit) {
        bins->count = first_bin;
        if (!items->count) return true;
        if (!pack_sets(cx, items, side, bins)) return false;
        if (!splits_a_set(items)) return true;
        side = side < limit ? minu(side + side / 4 + 1, limit) : limit + 1;
    }
    return fail(cx, LX_ERROR_LIMIT,
                "with room for %u mip levels, a primitive is larger than a page of %d texels can be", repack->levels,
                MAX_IMAGE_SIDE);
}

static bool pack_block(Context *cx, void *user, size_t index) {
    const Repack *repack = user;
    UvLayout *layout = &repack->layouts.at[index];
    OWNED Items items = {0};
    OWNED Bins bins = {0};
    OWNED Bitmap bitmap = {0};
    if (is_loose(layout) || !layout->charts.count) return true;
    if (!list_chart_items(cx, layout, &items) || !pack_whole_sets(cx, repack, &items, &bins) ||
        !bitmap_reset(cx, &bitmap, bins.at->width, bins.at->height))
        return false;
    for (size_t i = 0; i < items.count; i++) bitmap_stamp(&bitmap, &items.at[i], *items.at[i].place);
    if (!bitmap_append_runs(cx, &bitmap, &layout->block_runs)) return false;
    layout->block = (Footprint){layout->block_runs.at, (uint32_t)layout->block_runs.count, (uint16_t)bitmap.width,
                                (uint16_t)bitmap.height};
    return true;
}

typedef ARRAY(Items) ItemsByPage;

static void free_items(ItemsByPage *pages) {
    for (size_t i = 0; i < pages->count; i++) array_free(&pages->at[i]);
    array_free(pages);
}

static bool list_page_items(Context *cx, UvLayout *layout, Items *by_page) {
    if (is_loose(layout)) return list_chart_items(cx, layout, &by_page[layout->copies.at->rect->page]);
    for (Copy *copy = layout->copies.at; copy && copy < layout->copies.at + layout->copies.count; copy++)
        if (!array_push(cx, &by_page[copy->rect->page], (Item){.upright = &layout->block, .place = &copy->place}))
            return false;
    return true;
}

bool pack_cells(Context *cx, Repack *repack) {
    uint32_t count = repack->lighting->page_count;
    UvLayout *first = repack->layouts.at, *end = first ? first + repack->layouts.count : NULL;
    SCOPED(free_items) ItemsByPage items = {.at = NEW(cx, Items, count)};
    if (!items.at || !parallel_for(cx, repack->layouts.count, pack_block, repack)) return false;
    items.count = count;
    for (UvLayout *layout = first; layout < end; layout++)
        if (layout->charts.count && !list_page_items(cx, layout, items.at)) return false;

    for (uint32_t page = 0; page < count; page++) {
        if (!pack_whole_sets(cx, repack, &items.at[page], &repack->pages)) return false;
        while (repack->source_pages.count < repack->pages.count)
            if (!array_push(cx, &repack->source_pages, page)) return false;
    }
    for (UvLayout *layout = first; layout < end; layout++) {
        if (!is_loose(layout) || !layout->charts.count) continue;
        uint32_t page = layout->copies.at->place.bin = layout->charts.at->place.bin;
        layout->block.width = (uint16_t)repack->pages.at[page].width;
        layout->block.height = (uint16_t)repack->pages.at[page].height;
    }
    return true;
}
