// Pass: draws the overlay over the image.
#include "render/frame.h"

void overlay_clear(Overlay *overlay) {
    for (size_t i = 0; i < overlay->textures.count; i++) release(overlay->textures.at[i].image);
    overlay->commands.count = overlay->textures.count = overlay->batches.count = overlay->corners.count = 0;
    glyph_atlas_trim(&overlay->atlas);
}

void overlay_free(Overlay *overlay) {
    overlay_clear(overlay);
    array_free(&overlay->commands);
    array_free(&overlay->textures);
    array_free(&overlay->batches);
    array_free(&overlay->corners);
    glyph_atlas_free(&overlay->atlas);
}

void quad_list_free(OverlayQuadList *quad_list) {
    array_free(&quad_list->quads);
    array_free(&quad_list->triangles);
    array_free(&quad_list->order);
    array_free(&quad_list->lights);
    array_free(&quad_list->textures);
    array_free(&quad_list->strokes);
    array_free(&quad_list->tiles);
    array_free(&quad_list->entries);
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

// Only the glyphs that are new.
static bool send_atlas(Context *cx, Frame *frame) {
    const GlyphAtlas *atlas = &frame->overlay->atlas;
    OverlayQuadList *list = &frame->quad_list;
    Buffer *buffer = &frame->buffers[FRAME_GLYPH_ATLAS];
    if (list->atlas_generation != atlas->generation) list->atlas_bytes = 0;
    list->atlas_generation = atlas->generation;
    return buffer_reserve(cx, frame->device, atlas->bytes.count, list->atlas_bytes, buffer) &&
           buffer_write_some(cx, buffer, 0, span_of(&atlas->bytes), &list->atlas_bytes, &(size_t){SIZE_MAX});
}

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
    if (!build_overlay_quads(cx, frame) || !bin_overlay(cx, frame)) return false;
    if (!quad_list->tiles.count) return true;
    DisplayTransform display = {frame->local_exposure, frame_tone_mapping(frame), .scene = frame->sync->scene.address};
    if (!light_billboards(cx, frame) || !send(cx, frame, FRAME_DISPLAY, &display, sizeof display) ||
        !upload_textures(cx, frame) || !send_atlas(cx, frame) || !SEND(FRAME_OVERLAY_TRIANGLES, quad_list->triangles) ||
        !SEND(FRAME_OVERLAY_QUADS, quad_list->quads) || !SEND(FRAME_OVERLAY_TEXTURES, quad_list->textures) ||
        !SEND(FRAME_STROKES, quad_list->strokes) || !SEND(FRAME_OVERLAY_TILES, quad_list->tiles) ||
        !SEND(FRAME_OVERLAY_ENTRIES, quad_list->entries))
        return false;
    DrawOverlayArgs args = {.image = frame_address(frame, FRAME_LDR),
                            .visibility = frame_address(frame, FRAME_VISIBILITY),
                            .views = frame_address(frame, FRAME_VIEWS),
                            .quads = frame_address(frame, FRAME_OVERLAY_QUADS),
                            .triangles = frame_address(frame, FRAME_OVERLAY_TRIANGLES),
                            .atlas = frame_address(frame, FRAME_GLYPH_ATLAS),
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
