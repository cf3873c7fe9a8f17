// Pass: draws the overlay over the image. Its quads are binned into tiles.
#include "render/frame.h"

#define MAX_ENTRIES (1u << 26)

void overlay_clear(Overlay *overlay) {
    for (size_t i = 0; i < overlay->textures.count; i++) release(overlay->textures.at[i].image);
    overlay->commands.count = overlay->textures.count = 0;
}

void overlay_free(Overlay *overlay) {
    overlay_clear(overlay);
    array_free(&overlay->commands);
    array_free(&overlay->textures);
}

void quad_list_free(OverlayQuadList *quad_list) {
    array_free(&quad_list->quads);
    array_free(&quad_list->lights);
    array_free(&quad_list->textures);
    array_free(&quad_list->strokes);
    array_free(&quad_list->tiles);
    array_free(&quad_list->entries);
}

static uint32_t tiles_in(uint32_t pixels) { return (pixels + OVERLAY_TILE_SIZE - 1) / OVERLAY_TILE_SIZE; }

// The first tile that starts at or after a pixel's coordinate.
static uint32_t tile_from(float at, uint32_t pixels) {
    return (uint32_t)clampf(ceilf(at / OVERLAY_TILE_SIZE), 0, (float)tiles_in(pixels));
}

// Advances the `end` of each tile that a quad may touch, and lists the quad there unless `entries` is null.
static size_t bin_quad(const Frame *frame, uint32_t index, uint32_t *entries) {
    const OverlayQuad *quad = &frame->quad_list.quads.at[index];
    vec2 centre = unpack2(quad->centre), half = unpack2(quad->half_size) + 0.5f;
    float c = fabsf(quad->axis.x), s = fabsf(quad->axis.y), side = OVERLAY_TILE_SIZE;
    vec2 extent = vec2(half[0] * c + half[1] * s, half[0] * s + half[1] * c);
    size_t count = 0;
    for (uint32_t row = tile_from(centre[1] - extent[1] - side, frame->height);
         row < tile_from(centre[1] + extent[1], frame->height); row++) {
        float left = centre[0] - extent[0], right = centre[0] + extent[0];
        if (s > 0.01f) { // A slanted line touches few of the tiles in its box.
            float crossing = centre[0] + (((float)row + 0.5f) * side - centre[1]) * quad->axis.x / quad->axis.y;
            left = maxf(left, crossing - (half[1] + c * side / 2) / s);
            right = minf(right, crossing + (half[1] + c * side / 2) / s);
        }
        OverlayTile *tiles = &frame->quad_list.tiles.at[row * tiles_in(frame->width)];
        for (uint32_t column = tile_from(left - side, frame->width), end = tile_from(right, frame->width); column < end;
             column++, count++) {
            if (entries) entries[tiles[column].end] = index;
            tiles[column].end++;
        }
    }
    return count;
}

// Leaves only the tiles that have a quad.
static bool bin_quads(Context *cx, Frame *frame) {
    OverlayQuadList *quad_list = &frame->quad_list;
    uint32_t across = tiles_in(frame->width), all = across * tiles_in(frame->height);
    if (!array_reserve(cx, &quad_list->tiles, all)) return false;
    OverlayTile *tiles = quad_list->tiles.at;
    for (uint32_t i = 0; i < all; i++)
        tiles[i] = (OverlayTile){i % across * OVERLAY_TILE_SIZE, i / across * OVERLAY_TILE_SIZE, 0, 0};
    size_t entries = 0;
    for (uint32_t i = 0; i < quad_list->quads.count && entries <= MAX_ENTRIES; i++) entries += bin_quad(frame, i, NULL);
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
    for (uint32_t i = 0; i < quad_list->quads.count; i++) bin_quad(frame, i, quad_list->entries.at);
    quad_list->tiles.count = 0;
    for (uint32_t i = 0; i < all; i++)
        if (tiles[i].end > tiles[i].first) tiles[quad_list->tiles.count++] = tiles[i];
    return true;
}

// Their colours stay encoded, as the image's are.
static bool upload_textures(Context *cx, Frame *frame) {
    frame->quad_list.textures.count = 0;
    for (size_t i = 0; i < frame->overlay->textures.count; i++) {
        Texture texture;
        if (!gpu_scene_upload_texture(cx, &frame->sync->scene, &frame->overlay->textures.at[i], false, &texture) ||
            !array_push(cx, &frame->quad_list.textures, texture))
            return false;
    }
    return true;
}

static bool send(Context *cx, Frame *frame, FrameBuffer which, const void *data, size_t size) {
    return !size || (buffer_reserve(cx, frame->device, size, 0, &frame->buffers[which]) &&
                     buffer_write(cx, &frame->buffers[which], 0, data, size));
}
#define SEND(which, array) send(cx, frame, which, (array).at, (array).count * sizeof *(array).at)

// Few programs light billboards, so these kernels are compiled when one first does.
static bool light_billboards(Context *cx, Frame *frame) {
    uint32_t count = (uint32_t)frame->quad_list.lights.count;
    if (!count) return true;
    if (!SEND(FRAME_BILLBOARD_LIGHTS, frame->quad_list.lights)) return false;
    BillboardLightArgs args = {frame->sync->scene.address, frame->viewports.at[0].address,
                               frame_address(frame, FRAME_BILLBOARD_LIGHTS)};
    return RUN_KERNEL(cx, frame->device, add_billboard_direct_light, &args, count) &&
           (!frame->sync->scene.root.probe_volumes || !frame->viewports.at[0].view.reads_bake ||
            RUN_KERNEL(cx, frame->device, add_billboard_probe_light, &args, count));
}

static bool draw_overlay_pass(Context *cx, Frame *frame) {
    const OverlayQuadList *quad_list = &frame->quad_list;
    if (!build_overlay_quads(cx, frame) || !bin_quads(cx, frame)) return false;
    if (!quad_list->tiles.count) return true;
    DisplayTransform display = {frame->local_exposure, frame_tone_mapping(frame), 0};
    if (!light_billboards(cx, frame) || !send(cx, frame, FRAME_DISPLAY, &display, sizeof display) ||
        !upload_textures(cx, frame) || !SEND(FRAME_OVERLAY_QUADS, quad_list->quads) ||
        !SEND(FRAME_OVERLAY_TEXTURES, quad_list->textures) || !SEND(FRAME_STROKES, quad_list->strokes) ||
        !SEND(FRAME_OVERLAY_TILES, quad_list->tiles) || !SEND(FRAME_OVERLAY_ENTRIES, quad_list->entries))
        return false;
    DrawOverlayArgs args = {.image = frame_address(frame, FRAME_LDR),
                            .visibility = frame_address(frame, FRAME_VISIBILITY),
                            .views = frame_address(frame, FRAME_VIEWS),
                            .quads = frame_address(frame, FRAME_OVERLAY_QUADS),
                            .textures = frame_address(frame, FRAME_OVERLAY_TEXTURES),
                            .strokes = frame_address(frame, FRAME_STROKES),
                            .tiles = frame_address(frame, FRAME_OVERLAY_TILES),
                            .entries = frame_address(frame, FRAME_OVERLAY_ENTRIES),
                            .lights = frame_address(frame, FRAME_BILLBOARD_LIGHTS),
                            .display = frame_address(frame, FRAME_DISPLAY),
                            .view_count = (uint32_t)frame->viewports.count,
                            .width = frame->width,
                            .height = frame->height};
    return RUN_KERNEL(cx, frame->device, draw_overlay, &args,
                      (uint32_t)quad_list->tiles.count * OVERLAY_TILE_SIZE * OVERLAY_TILE_SIZE);
}

static bool has_commands(const Frame *frame) { return frame->overlay->commands.count > 0; }

const Pass overlay_pass = {"overlay", .wanted = has_commands, .run = draw_overlay_pass,
                           PASS_KERNELS(KERNEL_draw_overlay)};
