// Pass: lays the overlay over the picture. Each tile gets a list of the stamps that touch it.
#include "render/frame.h"

#define MAX_ENTRIES (1u << 26)

void overlay_clear(Overlay *overlay) {
    for (size_t i = 0; i < overlay->textures.count; i++) release(overlay->textures.at[i].image);
    overlay->marks.count = overlay->textures.count = 0;
}

void overlay_free(Overlay *overlay) {
    overlay_clear(overlay);
    array_free(&overlay->marks);
    array_free(&overlay->textures);
}

void stamping_free(Stamping *stamping) {
    array_free(&stamping->stamps);
    array_free(&stamping->textures);
    array_free(&stamping->strokes);
    array_free(&stamping->tiles);
    array_free(&stamping->entries);
}

static uint32_t tiles_in(uint32_t pixels) { return (pixels + STAMP_TILE_SIDE - 1) / STAMP_TILE_SIDE; }

// The first tile that starts at or after a pixel's coordinate.
static uint32_t tile_from(float at, uint32_t pixels) {
    return (uint32_t)clampf(ceilf(at / STAMP_TILE_SIDE), 0, (float)tiles_in(pixels));
}

// Advances the `end` of each tile that a stamp may touch, and enters the stamp there unless `entries` is null.
static size_t enter_stamp(const Frame *frame, uint32_t index, uint32_t *entries) {
    const Stamp *stamp = &frame->stamping.stamps.at[index];
    vec2 centre = unpack2(stamp->centre), half = unpack2(stamp->half_size) + 0.5f;
    float c = fabsf(stamp->axis.x), s = fabsf(stamp->axis.y), side = STAMP_TILE_SIDE;
    vec2 reach = vec2(half[0] * c + half[1] * s, half[0] * s + half[1] * c);
    size_t count = 0;
    for (uint32_t row = tile_from(centre[1] - reach[1] - side, frame->height);
         row < tile_from(centre[1] + reach[1], frame->height); row++) {
        float left = centre[0] - reach[0], right = centre[0] + reach[0];
        if (s > 0.01f) { // A slanted line touches few of the tiles in its box.
            float crossing = centre[0] + (((float)row + 0.5f) * side - centre[1]) * stamp->axis.x / stamp->axis.y;
            left = maxf(left, crossing - (half[1] + c * side / 2) / s);
            right = minf(right, crossing + (half[1] + c * side / 2) / s);
        }
        StampTile *tiles = &frame->stamping.tiles.at[row * tiles_in(frame->width)];
        for (uint32_t column = tile_from(left - side, frame->width), end = tile_from(right, frame->width); column < end;
             column++, count++) {
            if (entries) entries[tiles[column].end] = index;
            tiles[column].end++;
        }
    }
    return count;
}

// Leaves only the tiles that have a stamp.
static bool sort_into_tiles(Context *cx, Frame *frame) {
    Stamping *stamping = &frame->stamping;
    uint32_t across = tiles_in(frame->width), all = across * tiles_in(frame->height);
    if (!array_reserve(cx, &stamping->tiles, all)) return false;
    StampTile *tiles = stamping->tiles.at;
    for (uint32_t i = 0; i < all; i++)
        tiles[i] = (StampTile){i % across * STAMP_TILE_SIDE, i / across * STAMP_TILE_SIDE, 0, 0};
    size_t entries = 0;
    for (uint32_t i = 0; i < stamping->stamps.count && entries <= MAX_ENTRIES; i++)
        entries += enter_stamp(frame, i, NULL);
    if (entries > MAX_ENTRIES)
        return fail(cx, LX_ERROR_LIMIT, "the overlay covers more than %u tiles of %u pixels a side", MAX_ENTRIES,
                    STAMP_TILE_SIDE);
    if (!array_reserve(cx, &stamping->entries, entries)) return false;
    stamping->entries.count = entries;

    for (uint32_t i = 0, first = 0; i < all; i++) {
        uint32_t count = tiles[i].end;
        tiles[i].first = tiles[i].end = first;
        first += count;
    }
    for (uint32_t i = 0; i < stamping->stamps.count; i++) enter_stamp(frame, i, stamping->entries.at);
    stamping->tiles.count = 0;
    for (uint32_t i = 0; i < all; i++)
        if (tiles[i].end > tiles[i].first) tiles[stamping->tiles.count++] = tiles[i];
    return true;
}

// Their colours stay encoded, as the picture's are.
static bool place_textures(Context *cx, Frame *frame) {
    frame->stamping.textures.count = 0;
    for (size_t i = 0; i < frame->overlay->textures.count; i++) {
        Texture map;
        if (!device_scene_place_texture(cx, &frame->sync.scene, &frame->overlay->textures.at[i], false, &map) ||
            !array_push(cx, &frame->stamping.textures, map))
            return false;
    }
    return true;
}

static bool send(Context *cx, Frame *frame, FrameBuffer which, const void *data, size_t size) {
    return !size || (buffer_reserve(cx, frame->device, size, 0, &frame->buffers[which]) &&
                     buffer_write(cx, &frame->buffers[which], 0, data, size));
}
#define SEND(which, array) send(cx, frame, which, (array).at, (array).count * sizeof *(array).at)

static bool lay_overlay(Context *cx, Frame *frame) {
    const Stamping *stamping = &frame->stamping;
    if (!place_stamps(cx, frame) || !sort_into_tiles(cx, frame)) return false;
    if (!stamping->tiles.count) return true;
    if (!place_textures(cx, frame) || !SEND(FRAME_STAMPS, stamping->stamps) ||
        !SEND(FRAME_STAMP_TEXTURES, stamping->textures) || !SEND(FRAME_STROKES, stamping->strokes) ||
        !SEND(FRAME_STAMP_TILES, stamping->tiles) || !SEND(FRAME_STAMP_ENTRIES, stamping->entries))
        return false;
    StampPixelsArgs args = {.picture = frame_address(frame, FRAME_PICTURE),
                            .sights = frame_address(frame, FRAME_SIGHTS),
                            .views = frame_address(frame, FRAME_VIEWS),
                            .stamps = frame_address(frame, FRAME_STAMPS),
                            .textures = frame_address(frame, FRAME_STAMP_TEXTURES),
                            .strokes = frame_address(frame, FRAME_STROKES),
                            .tiles = frame_address(frame, FRAME_STAMP_TILES),
                            .entries = frame_address(frame, FRAME_STAMP_ENTRIES),
                            .view_count = (uint32_t)frame->viewports.count,
                            .width = frame->width,
                            .height = frame->height};
    return RUN_KERNEL(cx, frame->device, stamp_pixels, &args,
                      (uint32_t)stamping->tiles.count * STAMP_TILE_SIDE * STAMP_TILE_SIDE);
}

static bool has_marks(const Frame *frame) { return frame->overlay->marks.count > 0; }

const Pass overlay_pass = {"overlay", .wanted = has_marks, .run = lay_overlay, PASS_KERNELS(KERNEL_stamp_pixels)};
