// Turns the finished light into pages, and leaves out the sides that got none.
#include "bake/stages.h"
#include "base/pool.h"

#define HALF_ONE 0x3c00

// One, where halves can hold the light as it is, since that is the easiest for other engines.
float light_scale_for(float brightest) {
    if (brightest == 0 || (brightest >= 1.0f / 16 && brightest <= 65504)) return 1;
    return clampf(exp2f(ceilf(log2f(brightest / 32768))), 0x1p-100f, MAX_LIGHT_SCALE);
}

static bool fill_tile(Context *cx, void *user, size_t index) {
    (void)cx;
    const Bake *bake = user;
    const Tile *tile = &bake->atlas.tiles.at[index];
    const LightmapPage *page = &bake->lighting->pages[tile->page];
    FOR_EACH_CELL(tile) {
        uint32_t owner = bake->atlas.owners[cell];
        if (!owner) continue;
        size_t at = 4 * (size_t)((uint32_t)cell - tile->first_cell);
        vec3 light = unpack4(bake->light[cell]) / page->scale;
        for (size_t i = 0; i < 3; i++) page->light[at + i] = (uint16_t)float_to_half(light[i]);
        page->light[at + 3] = has(owner, TOUCHED) ? HALF_ONE : 0;
        if (!page->direction) continue;
        uint32_t bytes = pack_bytes(with_w(unpack4(bake->direction[cell]) * 0.5f + 0.5f, has(owner, TOUCHED)));
        memcpy(&page->direction[at], &bytes, sizeof bytes);
    }
    return true;
}

static bool drop_black_sides(Context *cx, Bake *bake) {
    const Atlas *atlas = &bake->atlas;
    OWNED bool *lit = NEW(cx, bool, atlas->owner_count / 2);
    if (!lit) return false;
    for (uint32_t cell = 0; cell < atlas->cell_count; cell++)
        if (largest(unpack4(bake->light[cell])) > 0) lit[atlas->owners[cell] / 2] = true;
    for (size_t i = 0; i < atlas->sheets.count; i++) {
        const Sheet *sheet = &atlas->sheets.at[i];
        uint32_t end = i + 1 < atlas->sheets.count ? sheet[1].first_owner : atlas->owner_count;
        sheet->region->lit = memchr(&lit[sheet->first_owner / 2], true, (end - sheet->first_owner) / 2) != NULL;
    }
    return true;
}

bool fill_pages(Context *cx, Bake *bake) {
    const Float4 *light = bake->light;
    for (uint32_t i = 0; i < bake->lighting->page_count; i++) {
        LightmapPage *page = &bake->lighting->pages[i];
        size_t cells = (size_t)page->width * page->height;
        vec3 brightest = splat3(0);
        for (size_t k = 0; k < cells; k++) brightest = max3(unpack4(*light++), brightest);
        page->scale = light_scale_for(largest(brightest));
        page->light = NEW(cx, uint16_t, 4 * cells);
        if (bake->direction) page->direction = NEW(cx, uint8_t, 4 * cells);
        if (!page->light || (bake->direction && !page->direction)) return false;
    }
    return parallel_for(cx, bake->atlas.tiles.count, fill_tile, bake) && drop_black_sides(cx, bake);
}
