#include "bake/atlas.h"

#include "bake/footprints.h"
#include "base/pool.h"

Outline outline_of(const Sheet *sheet, uint32_t triangle, vec2 origin) {
    Outline outline = {.low = vec2(INFINITY, INFINITY), .high = vec2(-INFINITY, -INFINITY)};
    const Geometry *geometry = sheet->geometry;
    for (int i = 0; i < 3; i++) {
        vec2 corner =
            unpack2(geometry->lightmap_uvs[geometry->indices[3 * (size_t)triangle + (size_t)i]]) * sheet->scale +
            sheet->offset - origin;
        outline.corners[i] = corner;
        outline.low = vec2(minf(outline.low[0], corner[0]), minf(outline.low[1], corner[1]));
        outline.high = vec2(maxf(outline.high[0], corner[0]), maxf(outline.high[1], corner[1]));
    }
    for (int i = 0; i < 3; i++) {
        vec2 from = outline.corners[i], edge = outline.corners[(i + 1) % 3] - from;
        float on_edge = cross2(edge, from), opposite = cross2(edge, outline.corners[(i + 2) % 3]);
        outline.normals_x[i] = -edge[1];
        outline.normals_y[i] = edge[0];
        outline.least[i] = minf(on_edge, opposite);
        outline.most[i] = maxf(on_edge, opposite);
    }
    return outline;
}

CellRange cells_near(const Tile *tile, int margin, const Outline *outline, float reach) {
    vec2 low = outline->low - (0.5f + reach), high = outline->high - (0.5f - reach);
    return (CellRange){maxi((int)ceilf(low[0]), -margin), maxi((int)ceilf(low[1]), -margin),
                       mini((int)floorf(high[0]) + 1, (int)tile->width + margin),
                       mini((int)floorf(high[1]) + 1, (int)tile->height + margin)};
}

static bool add_sheet(Context *cx, Atlas *atlas, const BakedLighting *lighting, ChartFinder *finder, Sheet sheet) {
    const LightmapPage *page = &lighting->pages[sheet.region->page];
    vec2 size = vec2((float)page->width, (float)page->height);
    sheet.scale = unpack2(sheet.region->scale) * size;
    sheet.offset = unpack2(sheet.region->offset) * size;

    OWNED uint32_t *found = NULL;
    if (!sheet.geometry->charts)
        found = find_charts(cx, finder, sheet.geometry, sheet.region, (PageSize){page->width, page->height});
    sheet.charts = found ? found : sheet.geometry->charts;
    if (!sheet.charts || !array_reserve(cx, &atlas->sheets, atlas->sheets.count + 1)) return false;

    uint32_t last_chart = 0;
    sheet.first_chart = UINT32_MAX;
    for (uint32_t i = 0; i < sheet.geometry->triangle_count; i++) {
        sheet.first_chart = minu(sheet.first_chart, sheet.charts[i]);
        last_chart = maxu(last_chart, sheet.charts[i]);
    }
    sheet.first_owner = atlas->owner_count;
    if (__builtin_add_overflow(atlas->owner_count, 2 * ((uint64_t)last_chart - sheet.first_chart + 1),
                               &atlas->owner_count))
        return fail(cx, LX_ERROR_LIMIT, "there are over 2^31 charts");
    atlas->sheets.at[atlas->sheets.count++] = sheet;
    found = NULL;
    return true;
}

static bool list_sheets(Context *cx, Atlas *atlas, const Snapshot *set, const BakedLighting *lighting) {
    OWNED ChartFinder finder = {0};
    atlas->owner_count = 2;
    uint32_t part = 0;
    for (size_t i = 0; i < set->meshes.count; i++) {
        const PlacedMesh *placed = &set->meshes.at[i];
        const Mesh *mesh = drawn_mesh(placed);
        for (uint32_t k = 0; k < mesh->primitive_count; k++, part++) {
            if (!placed->lightmap || placed->lightmap->held || !placed->lightmap->primitives[k].baked) continue;
            float factor = placed->materials[mesh->primitives[k].slot]->density;
            float density = placed->lightmap->provenance.texels_per_meter * placed->density * (factor > 0 ? factor : 1);
            for (int side = 0; side < SIDES; side++) {
                Sheet sheet = {.placed = placed,
                               .geometry = mesh->primitives[k].geometry,
                               .region = &placed->lightmap->primitives[k].sides[side],
                               .part = part,
                               .back = side == SIDE_BACK,
                               .texel_size = density > 0 ? 1 / density : 0.1f};
                if (sheet.region->lit && !add_sheet(cx, atlas, lighting, &finder, sheet)) return false;
            }
        }
    }
    return true;
}

static bool list_tiles(Context *cx, Atlas *atlas, const BakedLighting *lighting, size_t *first_tiles) {
    for (uint32_t i = 0; i < lighting->page_count; i++) {
        const LightmapPage *page = &lighting->pages[i];
        first_tiles[i] = atlas->tiles.count;
        for (uint32_t y = 0; y < page->height; y += TILE_SIDE) {
            for (uint32_t x = 0; x < page->width; x += TILE_SIDE) {
                Tile tile = {.page = i,
                             .page_width = page->width,
                             .page_height = page->height,
                             .first_cell = atlas->cell_count,
                             .x = x,
                             .y = y,
                             .width = minu(page->width - x, TILE_SIDE),
                             .height = minu(page->height - y, TILE_SIDE)};
                if (!array_push(cx, &atlas->tiles, tile)) return false;
            }
        }
        atlas->cell_count += page->width * page->height;
    }
    return true;
}

// Counts each tile's triangles and, once there is room for them, lists them.
static void deal_triangles(Atlas *atlas, const size_t *first_tiles) {
    for (uint32_t i = 0; i < atlas->sheets.count; i++) {
        const Sheet *sheet = &atlas->sheets.at[i];
        Tile *tiles = &atlas->tiles.at[first_tiles[sheet->region->page]];
        Tile whole_page = {.width = tiles->page_width, .height = tiles->page_height};
        int columns = (int)(tiles->page_width + TILE_SIDE - 1) / TILE_SIDE;
        for (uint32_t triangle = 0; triangle < sheet->geometry->triangle_count; triangle++) {
            if (!(world_area(sheet->geometry, triangle, &sheet->placed->world_from_local) > 0)) continue;
            Outline outline = outline_of(sheet, triangle, vec2(0, 0));
            CellRange near = cells_near(&whole_page, 0, &outline, 1.5f);
            for (int row = near.top / TILE_SIDE; row * TILE_SIDE < near.bottom; row++) {
                for (int column = near.left / TILE_SIDE; column * TILE_SIDE < near.right; column++) {
                    Tile *tile = &tiles[row * columns + column];
                    if (atlas->triangles)
                        atlas->triangles[tile->first_triangle + tile->triangle_count] = (SheetTriangle){i, triangle};
                    tile->triangle_count++;
                }
            }
        }
    }
}

static bool claim_cells(Context *cx, void *user, size_t index) {
    (void)cx;
    Atlas *atlas = user;
    Tile *tile = &atlas->tiles.at[index];
    uint32_t unkept[TILE_SIDE][TILE_SIDE];
    if (!atlas->owners) memset(unkept, 0, sizeof unkept);
    for (size_t i = 0; i < tile->triangle_count; i++) {
        SheetTriangle listed = atlas->triangles[tile->first_triangle + i];
        const Sheet *sheet = &atlas->sheets.at[listed.sheet];
        Outline outline = outline_of(sheet, listed.triangle, tile_origin(tile));
        CellRange near = cells_near(tile, 0, &outline, FETCH_REACH), under = cells_near(tile, 0, &outline, 0.5f);
        for (int y = near.top; y < near.bottom; y++) {
            for (int x = near.left; x < near.right; x++) {
                uint32_t *owner = atlas->owners ? &atlas->owners[cell_of(tile, x, y)] : &unkept[y][x];
                if (has(*owner, TOUCHED) || !outline_meets(&outline, x, y, FETCH_REACH)) continue;
                bool touched = x >= under.left && x < under.right && y >= under.top && y < under.bottom &&
                               outline_meets(&outline, x, y, 0.5f);
                *owner = owner_of(sheet, listed.triangle) | touched;
                tile->texel_count += touched;
            }
        }
    }
    return true;
}

static bool list_triangles(Context *cx, const Snapshot *set, const BakedLighting *lighting, Atlas *atlas) {
    OWNED size_t *first_tiles = NEW(cx, size_t, lighting->page_count);
    if (!first_tiles || !list_sheets(cx, atlas, set, lighting) || !list_tiles(cx, atlas, lighting, first_tiles))
        return false;

    deal_triangles(atlas, first_tiles);
    size_t total = 0;
    for (size_t i = 0; i < atlas->tiles.count; i++) {
        Tile *tile = &atlas->tiles.at[i];
        tile->first_triangle = total;
        total += tile->triangle_count;
        tile->triangle_count = 0;
    }
    atlas->triangles = NEW(cx, SheetTriangle, total);
    if (atlas->triangles) deal_triangles(atlas, first_tiles);
    return atlas->triangles;
}

bool atlas_build(Context *cx, const Snapshot *set, const BakedLighting *lighting, Atlas *atlas) {
    if (!list_triangles(cx, set, lighting, atlas)) return false;
    atlas->owners = NEW(cx, uint32_t, atlas->cell_count);
    return atlas->owners && parallel_for(cx, atlas->tiles.count, claim_cells, atlas);
}

bool atlas_sketch(Context *cx, const Snapshot *set, const BakedLighting *lighting, Atlas *atlas) {
    return list_triangles(cx, set, lighting, atlas) && parallel_for(cx, atlas->tiles.count, claim_cells, atlas);
}

void atlas_free(Atlas *atlas) {
    for (size_t i = 0; i < atlas->sheets.count; i++)
        if (!atlas->sheets.at[i].geometry->charts) mem_free((void *)atlas->sheets.at[i].charts);
    array_free(&atlas->sheets);
    array_free(&atlas->tiles);
    mem_free(TAKE(atlas->triangles));
    mem_free(TAKE(atlas->owners));
}

uint64_t atlas_texel_count(const Atlas *atlas) {
    uint64_t count = 0;
    for (size_t i = 0; i < atlas->tiles.count; i++) count += atlas->tiles.at[i].texel_count;
    return count;
}

Sheet *atlas_sheet_of(const Atlas *atlas, uint32_t owner) {
    size_t low = 0, high = atlas->sheets.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(atlas->sheets.at[middle].first_owner <= owner ? &low : &high) = middle;
    }
    return &atlas->sheets.at[low];
}
