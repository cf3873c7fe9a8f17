// Bins the overlay's quads and triangles into tiles, a row of tiles at a time, so that the cost follows what they
// cover.
#include "render/frame.h"

#define MAX_ENTRIES (1u << 26)

static uint32_t tiles_in(uint32_t pixels) { return (pixels + OVERLAY_TILE_SIZE - 1) / OVERLAY_TILE_SIZE; }

// The first tile that starts at or after a pixel's coordinate.
static uint32_t tile_from(float at, uint32_t pixels) {
    return (uint32_t)clampf(ceilf(at / OVERLAY_TILE_SIZE), 0, (float)tiles_in(pixels));
}

typedef struct Binner {
    const Frame *frame;
    uint32_t entry;
    uint32_t *entries; // Null while they are only counted.
    size_t count;
} Binner;

// Advances the `end` of each tile in a run of a row, and lists the entry there.
static void bin_run(Binner *binner, uint32_t row, uint32_t first, uint32_t end) {
    OverlayTile *tiles = &binner->frame->quad_list.tiles.at[row * tiles_in(binner->frame->width)];
    for (uint32_t column = first; column < end; column++, binner->count++) {
        if (binner->entries) binner->entries[tiles[column].end] = binner->entry;
        tiles[column].end++;
    }
}

static void bin_quad(Binner *binner, const OverlayQuad *quad) {
    vec2 centre = unpack2(quad->centre), half = unpack2(quad->half_size) + 0.5f;
    float c = fabsf(quad->axis.x), s = fabsf(quad->axis.y), side = OVERLAY_TILE_SIZE;
    vec2 extent = vec2(half[0] * c + half[1] * s, half[0] * s + half[1] * c);
    for (uint32_t row = tile_from(centre[1] - extent[1] - side, binner->frame->height);
         row < tile_from(centre[1] + extent[1], binner->frame->height); row++) {
        float left = centre[0] - extent[0], right = centre[0] + extent[0];
        if (s > 0.01f) { // A slanted line touches few of the tiles in its box.
            float crossing = centre[0] + (((float)row + 0.5f) * side - centre[1]) * quad->axis.x / quad->axis.y;
            left = maxf(left, crossing - (half[1] + c * side / 2) / s);
            right = minf(right, crossing + (half[1] + c * side / 2) / s);
        }
        bin_run(binner, row, tile_from(left - side, binner->frame->width), tile_from(right, binner->frame->width));
    }
}

// In a row of tiles, each edge bounds the columns on one side, at whichever of the row's pixels is furthest inside it.
// A narrow triangle is not worth the divisions.
static void bin_triangle(Binner *binner, const OverlayTriangle *triangle) {
    uint32_t top = triangle->top_left >> 16, bottom = triangle->bottom_right >> 16;
    for (uint32_t row = top / OVERLAY_TILE_SIZE; row < tiles_in(bottom); row++) {
        int64_t first = maxu(row * OVERLAY_TILE_SIZE, top), last = minu((row + 1) * OVERLAY_TILE_SIZE, bottom) - 1;
        int64_t left = triangle->top_left & 65535, right = (triangle->bottom_right & 65535) - 1;
        for (int i = 0; i < 3 && right - left >= 2 * (int64_t)OVERLAY_TILE_SIZE; i++) {
            const TriangleEdge *edge = &triangle->edges[i];
            int64_t inside = edge->at_origin + edge->step_y * (edge->step_y > 0 ? last : first);
            int64_t crossing = edge->step_x ? -inside / edge->step_x : 0;
            if (edge->step_x > 0 && crossing > left) left = crossing;
            if (edge->step_x < 0 && crossing < right) right = crossing;
        }
        if (left <= right)
            bin_run(binner, row, (uint32_t)left / OVERLAY_TILE_SIZE, (uint32_t)right / OVERLAY_TILE_SIZE + 1);
    }
}

static size_t bin_all(const Frame *frame, uint32_t *entries) {
    const OverlayQuadList *list = &frame->quad_list;
    Binner binner = {.frame = frame, .entries = entries};
    for (size_t i = 0; i < list->order.count && binner.count <= MAX_ENTRIES; i++) {
        binner.entry = list->order.at[i];
        if (has(binner.entry, ENTRY_TRIANGLE))
            bin_triangle(&binner, &list->triangles.at[binner.entry - ENTRY_TRIANGLE]);
        else
            bin_quad(&binner, &list->quads.at[binner.entry]);
    }
    return binner.count;
}

bool bin_overlay(Context *cx, Frame *frame) {
    OverlayQuadList *quad_list = &frame->quad_list;
    uint32_t across = tiles_in(frame->width), all = across * tiles_in(frame->height);
    if (!array_reserve(cx, &quad_list->tiles, all)) return false;
    OverlayTile *tiles = quad_list->tiles.at;
    for (uint32_t i = 0; i < all; i++)
        tiles[i] = (OverlayTile){i % across * OVERLAY_TILE_SIZE, i / across * OVERLAY_TILE_SIZE, 0, 0};
    size_t entries = bin_all(frame, NULL);
    if (entries > MAX_ENTRIES)
        return fail(cx, LX_ERROR_LIMIT, "the overlay covers more than %u tiles of %u pixels a side", MAX_ENTRIES,
                    OVERLAY_TILE_SIZE);
    if (!array_reserve(cx, &quad_list->entries, entries)) return false;
    quad_list->entries.count = entries;

    for (uint32_t i = 0, first = 0; i < all; i++) {
        uint32_t count = tiles[i].end;
        tiles[i].first = tiles[i].end = first;
        first += count;
    }
    bin_all(frame, quad_list->entries.at);
    quad_list->tiles.count = 0;
    for (uint32_t i = 0; i < all; i++)
        if (tiles[i].end > tiles[i].first) tiles[quad_list->tiles.count++] = tiles[i];
    return true;
}
