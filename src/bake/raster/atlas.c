#include "bake/raster/atlas.h"

#include "bake/unwrap/footprints.h"
#include "base/pool.h"

static bool add_side(Context *cx, Atlas *atlas, const BakedLighting *lighting, ChartFinder *finder,
                     PrimitiveSide side) {
    const LightmapPage *page = &lighting->pages[side.rect->page];
    vec2 size = vec2((float)page->width, (float)page->height);
    side.scale = unpack2(side.rect->scale) * size;
    side.offset = unpack2(side.rect->offset) * size;

    OWNED uint32_t *found = NULL;
    if (!side.geometry->charts)
        found = find_charts(cx, finder, side.geometry, side.rect, (PageSize){page->width, page->height});
    side.charts = found ? found : side.geometry->charts;
    if (!side.charts || !array_reserve(cx, &atlas->primitive_sides, atlas->primitive_sides.count + 1)) return false;

    uint32_t last_chart = 0;
    side.first_chart = UINT32_MAX;
    for (uint32_t i = 0; i < side.geometry->triangle_count; i++) {
        side.first_chart = minu(side.first_chart, side.charts[i]);
        last_chart = maxu(last_chart, side.charts[i]);
    }
    side.first_owner = atlas->owner_count;
    if (__builtin_add_overflow(atlas->owner_count, 2 * ((uint64_t)last_chart - side.first_chart + 1),
                               &atlas->owner_count))
        return fail(cx, LX_ERROR_LIMIT, "there are over 2^31 charts");
    atlas->primitive_sides.at[atlas->primitive_sides.count++] = side;
    found = NULL;
    return true;
}

static bool list_sides(Context *cx, Atlas *atlas, const SceneDesc *set, const BakedLighting *lighting) {
    OWNED ChartFinder finder = {0};
    atlas->owner_count = 2;
    uint32_t instance = 0;
    for (size_t i = 0; i < set->meshes.count; i++) {
        const MeshInstance *placed = &set->meshes.at[i];
        const Mesh *mesh = drawn_mesh(placed);
        for (uint32_t k = 0; k < mesh->primitive_count; k++, instance++) {
            if (!placed->lightmap || placed->lightmap->held || !placed->lightmap->layout->primitives[k].baked) continue;
            float factor = placed->materials[mesh->primitives[k].slot]->density;
            float density = placed->lightmap->cache_key.texels_per_meter * placed->density * (factor > 0 ? factor : 1);
            for (int which = 0; which < SIDES; which++) {
                PrimitiveSide side = {.placed = placed,
                                      .geometry = mesh->primitives[k].geometry,
                                      .rect = &placed->lightmap->layout->primitives[k].sides[which],
                                      .instance = instance,
                                      .back = which == SIDE_BACK,
                                      .authored = placed->lightmap->cache_key.own_uvs,
                                      .texel_size = density > 0 ? 1 / density : 0.1f};
                if (has_place(side.rect) && !add_side(cx, atlas, lighting, &finder, side)) return false;
            }
        }
    }
    return true;
}

static bool list_tiles(Context *cx, Atlas *atlas, const BakedLighting *lighting, size_t *first_tiles) {
    atlas->first_texels = NEW(cx, uint32_t, lighting->page_count);
    if (!atlas->first_texels) return false;
    for (uint32_t i = 0; i < lighting->page_count; i++) {
        const LightmapPage *page = &lighting->pages[i];
        first_tiles[i] = atlas->tiles.count;
        atlas->first_texels[i] = atlas->texel_count;
        for (uint32_t y = 0; y < page->height; y += ATLAS_TILE_SIZE) {
            for (uint32_t x = 0; x < page->width; x += ATLAS_TILE_SIZE) {
                Tile tile = {.page = i,
                             .page_width = page->width,
                             .page_height = page->height,
                             .first_texel = atlas->texel_count,
                             .x = x,
                             .y = y,
                             .width = minu(page->width - x, ATLAS_TILE_SIZE),
                             .height = minu(page->height - y, ATLAS_TILE_SIZE)};
                if (!array_push(cx, &atlas->tiles, tile)) return false;
            }
        }
        atlas->texel_count += page->width * page->height;
    }
    return true;
}

// Counts each tile's triangles and, once there is room for them, lists them.
static void bin_triangles(Atlas *atlas, const size_t *first_tiles) {
    for (uint32_t i = 0; i < atlas->primitive_sides.count; i++) {
        const PrimitiveSide *side = &atlas->primitive_sides.at[i];
        Tile *tiles = &atlas->tiles.at[first_tiles[side->rect->page]];
        Tile whole_page = {.width = tiles->page_width, .height = tiles->page_height};
        int columns = (int)(tiles->page_width + ATLAS_TILE_SIZE - 1) / ATLAS_TILE_SIZE;
        for (uint32_t triangle = 0; triangle < side->geometry->triangle_count; triangle++) {
            if (!(world_area(side->geometry, triangle, &side->placed->world_from_local) > 0)) continue;
            Outline outline = outline_of(side, triangle, vec2(0, 0));
            TexelRange near = texels_near(whole_page.width, whole_page.height, 0, &outline, 1.5f);
            for (int row = near.top / ATLAS_TILE_SIZE; row * ATLAS_TILE_SIZE < near.bottom; row++) {
                for (int column = near.left / ATLAS_TILE_SIZE; column * ATLAS_TILE_SIZE < near.right; column++) {
                    Tile *tile = &tiles[row * columns + column];
                    if (atlas->triangles)
                        atlas->triangles[tile->first_triangle + tile->triangle_count] = (SideTriangle){i, triangle};
                    tile->triangle_count++;
                }
            }
        }
    }
}

static bool claim_texels(Context *cx, void *user, size_t index) {
    (void)cx;
    Atlas *atlas = user;
    Tile *tile = &atlas->tiles.at[index];
    uint32_t unkept[ATLAS_TILE_SIZE][ATLAS_TILE_SIZE];
    if (!atlas->owners) memset(unkept, 0, sizeof unkept);
    for (size_t i = 0; i < tile->triangle_count; i++) {
        SideTriangle listed = atlas->triangles[tile->first_triangle + i];
        const PrimitiveSide *side = &atlas->primitive_sides.at[listed.side];
        Outline outline = outline_of(side, listed.triangle, tile_origin(tile));
        TexelRange near = texels_near(tile->width, tile->height, 0, &outline, FETCH_REACH),
                   under = texels_near(tile->width, tile->height, 0, &outline, 0.5f);
        for (int y = near.top; y < near.bottom; y++) {
            for (int x = near.left; x < near.right; x++) {
                uint32_t *owner = atlas->owners ? &atlas->owners[texel_at(tile, x, y)] : &unkept[y][x];
                if (has(*owner, TOUCHED) || !outline_meets(&outline, x, y, FETCH_REACH)) continue;
                bool touched = x >= under.left && x < under.right && y >= under.top && y < under.bottom &&
                               outline_meets(&outline, x, y, 0.5f);
                *owner = owner_of(side, listed.triangle) | touched;
                tile->touched_count += touched;
            }
        }
    }
    return true;
}

static bool list_triangles(Context *cx, const SceneDesc *set, const BakedLighting *lighting, Atlas *atlas) {
    OWNED size_t *first_tiles = NEW(cx, size_t, lighting->page_count);
    if (!first_tiles || !list_sides(cx, atlas, set, lighting) || !list_tiles(cx, atlas, lighting, first_tiles))
        return false;

    bin_triangles(atlas, first_tiles);
    size_t total = 0;
    for (size_t i = 0; i < atlas->tiles.count; i++) {
        Tile *tile = &atlas->tiles.at[i];
        tile->first_triangle = total;
        total += tile->triangle_count;
        tile->triangle_count = 0;
    }
    atlas->triangles = NEW(cx, SideTriangle, total);
    if (atlas->triangles) bin_triangles(atlas, first_tiles);
    return atlas->triangles;
}

bool atlas_build(Context *cx, const SceneDesc *set, const BakedLighting *lighting, Atlas *atlas) {
    if (!list_triangles(cx, set, lighting, atlas)) return false;
    atlas->owners = NEW(cx, uint32_t, atlas->texel_count);
    return atlas->owners && parallel_for(cx, atlas->tiles.count, claim_texels, atlas);
}

bool atlas_sketch(Context *cx, const SceneDesc *set, const BakedLighting *lighting, Atlas *atlas) {
    return list_triangles(cx, set, lighting, atlas) && parallel_for(cx, atlas->tiles.count, claim_texels, atlas);
}

void atlas_free(Atlas *atlas) {
    for (size_t i = 0; i < atlas->primitive_sides.count; i++)
        if (!atlas->primitive_sides.at[i].geometry->charts) mem_free((void *)atlas->primitive_sides.at[i].charts);
    array_free(&atlas->primitive_sides);
    array_free(&atlas->tiles);
    mem_free(TAKE(atlas->triangles));
    mem_free(TAKE(atlas->owners));
    mem_free(TAKE(atlas->first_texels));
}

uint64_t atlas_texel_count(const Atlas *atlas) {
    uint64_t count = 0;
    for (size_t i = 0; i < atlas->tiles.count; i++) count += atlas->tiles.at[i].touched_count;
    return count;
}

PrimitiveSide *atlas_side_of(const Atlas *atlas, uint32_t owner) {
    size_t low = 0, high = atlas->primitive_sides.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(atlas->primitive_sides.at[middle].first_owner <= owner ? &low : &high) = middle;
    }
    return &atlas->primitive_sides.at[low];
}
