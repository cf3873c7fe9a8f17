// Implements include/luxel/overlay.h. A call that fails adds nothing.
#include "api/app.h"

#include "render/text.h"

#define MAX_OVERLAY_COMMANDS (1u << 22)
#define MOST_PIXELS 1e6

static bool check_room(lx_app *app, size_t count) {
    return app->overlay.commands.count + app->overlay.corners.count / 3 + count <= MAX_OVERLAY_COMMANDS ||
           fail(&app->cx, LX_ERROR_LIMIT, "a frame takes at most %u lines, sprites, triangles and characters",
                MAX_OVERLAY_COMMANDS);
}

static bool make_room(lx_app *app, size_t count) {
    return check_room(app, count) &&
           array_reserve(&app->cx, &app->overlay.commands, app->overlay.commands.count + count);
}

static void add_command(lx_app *app, OverlayCommand command) {
    app->overlay.commands.at[app->overlay.commands.count++] = command;
}

static bool check_line(Context *cx, lx_line line) {
    return CHECK_VECTOR(cx, line.from, -LARGEST, LARGEST) && CHECK_VECTOR(cx, line.to, -LARGEST, LARGEST) &&
           CHECK_COLOR(cx, line.color);
}

static bool draw_lines(lx_app *app, const lx_line_batch *given) {
    Context *cx = &app->cx;
    lx_line_batch batch;
    if (!READ_DESCRIPTOR(cx, lx_line_batch, given, &batch) || !CHECK_RANGE(cx, batch.width_pixels, 0, MOST_PIXELS) ||
        (batch.count && !CHECK_POINTER(cx, batch.lines)) || !make_room(app, batch.count))
        return false;
    for (uint32_t i = 0; i < batch.count; i++)
        if (!check_line(cx, batch.lines[i])) return fail_within(cx, "batch.lines[%u]", i);
    for (uint32_t i = 0; i < batch.count; i++) {
        lx_line line = batch.lines[i];
        add_command(app, (OverlayCommand){OVERLAY_LINE,
                                          {line.from, {0, batch.width_pixels}, .color = line.color},
                                          line.to,
                                          NONE,
                                          .depth_test = batch.depth_test});
    }
    return true;
}

lx_status lx_draw_lines(lx_app *app, const lx_line_batch *batch) {
    return status_of(app, app && draw_lines(app, batch));
}

static bool check_pair(Context *cx, const char *name, lx_vec2 value, double least, double most) {
    if (value.x >= least && value.x <= most && value.y >= least && value.y <= most) return true; // With no call.
    return check_range(cx, name, value.x, least, most) && check_range(cx, name, value.y, least, most);
}
#define CHECK_PAIR(cx, field, least, most) check_pair(cx, #field, field, least, most)

static bool check_sprite(Context *cx, lx_sprite sprite) {
    return CHECK_VECTOR(cx, sprite.center, -LARGEST, LARGEST) && CHECK_PAIR(cx, sprite.size, 0, LARGEST) &&
           CHECK_RANGE(cx, sprite.rotation_degrees, -LARGEST, LARGEST) && CHECK_COLOR(cx, sprite.color) &&
           CHECK_PAIR(cx, sprite.uv_top_left, -MOST_PIXELS, MOST_PIXELS) &&
           CHECK_PAIR(cx, sprite.uv_bottom_right, -MOST_PIXELS, MOST_PIXELS);
}

// Sets `index` to the texture's among the overlay's, or to NONE for the null texture.
static bool add_texture(lx_app *app, lx_texture texture, uint32_t *index) {
    *index = LX_IS_NULL(texture) ? NONE : (uint32_t)app->overlay.textures.count;
    if (*index == NONE) return true;
    const RegistryEntry *entry = registry_find(&app->cx, &app->textures, "batch.texture", ID_OF(texture));
    if (!entry) return false;
    if (((const Image *)entry->asset)->format != LX_PIXELS_RGBA8)
        return fail(&app->cx, LX_ERROR_INVALID_ARGUMENT, "batch.texture has float pixels, and must be LX_PIXELS_RGBA8");
    TextureUse use = {entry->asset, entry->sampler.wrap_u, entry->sampler.wrap_v, .nearest = entry->sampler.nearest};
    return array_push(&app->cx, &app->overlay.textures, use) && retain(use.image);
}

static bool draw_sprites(lx_app *app, OverlayCommandKind kind, const lx_sprite_batch *given) {
    Context *cx = &app->cx;
    lx_sprite_batch batch;
    if (!READ_DESCRIPTOR(cx, lx_sprite_batch, given, &batch) || (batch.count && !CHECK_POINTER(cx, batch.sprites)) ||
        !make_room(app, batch.count))
        return false;
    for (uint32_t i = 0; i < batch.count; i++)
        if (!check_sprite(cx, batch.sprites[i])) return fail_within(cx, "batch.sprites[%u]", i);
    uint32_t texture;
    if (!add_texture(app, batch.texture, &texture)) return false;
    for (uint32_t i = 0; i < batch.count; i++)
        add_command(app, (OverlayCommand){kind, batch.sprites[i], .content = texture, .depth_test = batch.depth_test,
                                          .additive = batch.additive, .fogged = batch.fogged, .lit = batch.lit});
    return true;
}

lx_status lx_draw_billboards(lx_app *app, const lx_sprite_batch *batch) {
    return status_of(app, app && draw_sprites(app, OVERLAY_BILLBOARD, batch));
}

lx_status lx_draw_quads(lx_app *app, const lx_sprite_batch *batch) {
    return status_of(app, app && draw_sprites(app, OVERLAY_QUAD, batch));
}

static bool check_triangles(Context *cx, lx_triangle_batch batch, uint32_t corners) {
    if (batch.indices && batch.short_indices)
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "batch has both indices and short_indices");
    if (batch.index_count && !batch.short_indices && !CHECK_POINTER(cx, batch.indices)) return false;
    if (corners % 3)
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "batch.%s is %u, and must be a multiple of 3",
                    batch.index_count ? "index_count" : "vertex_count", corners);
    return (!corners || CHECK_POINTER(cx, batch.vertices)) &&
           CHECK_PAIR(cx, batch.clip_top_left, -INFINITY, INFINITY) &&
           CHECK_PAIR(cx, batch.clip_bottom_right, -INFINITY, INFINITY);
}

static bool read_corner(Context *cx, const lx_triangle_batch *batch, uint32_t corner, lx_vertex *result) {
    uint32_t index = batch->indices         ? batch->indices[corner]
                     : batch->short_indices ? batch->short_indices[corner]
                                            : corner;
    if (index >= batch->vertex_count)
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "index %u of the batch is %u, and batch.vertex_count is %u", corner,
                    index, batch->vertex_count);
    const lx_vertex vertex = *result = batch->vertices[index];
    return (CHECK_PAIR(cx, vertex.position, -LARGEST, LARGEST) &&
            CHECK_PAIR(cx, vertex.uv, -MOST_PIXELS, MOST_PIXELS)) ||
           fail_within(cx, "batch.vertices[%u]", index);
}

static bool draw_triangles(lx_app *app, const lx_triangle_batch *given) {
    Context *cx = &app->cx;
    Overlay *overlay = &app->overlay;
    lx_triangle_batch batch;
    if (!READ_DESCRIPTOR(cx, lx_triangle_batch, given, &batch)) return false;
    uint32_t corners = batch.indices || batch.short_indices ? batch.index_count : batch.vertex_count;
    TriangleBatch added = {overlay->corners.count, overlay->corners.count + corners, NONE, batch.clip_top_left,
                           batch.clip_bottom_right};
    if (!check_triangles(cx, batch, corners) || !check_room(app, corners / 3) || !make_room(app, 1) ||
        !array_reserve(cx, &overlay->corners, added.end))
        return false;
    for (uint32_t i = 0; i < corners; i++)
        if (!read_corner(cx, &batch, i, &overlay->corners.at[added.first + i])) return false;
    if (!add_texture(app, batch.texture, &added.texture) || !array_push(cx, &overlay->batches, added)) return false;
    overlay->corners.count = added.end;
    add_command(app, (OverlayCommand){OVERLAY_TRIANGLES, .content = (uint32_t)overlay->batches.count - 1});
    return true;
}

lx_status lx_draw_triangles(lx_app *app, const lx_triangle_batch *batch) {
    return status_of(app, app && draw_triangles(app, batch));
}

lx_status lx_release_font(lx_app *app, lx_font font) {
    if (!app || !FIND(app, fonts, font)) return status_of(app, false);
    registry_remove(&app->fonts, ID_OF(font));
    return LX_OK;
}

static bool find_font(lx_app *app, const char *name, lx_font id, Font **font) {
    const RegistryEntry *entry =
        LX_IS_NULL(id) ? &(RegistryEntry){0} : registry_find(&app->cx, &app->fonts, name, ID_OF(id));
    if (entry) *font = entry->asset;
    return entry != NULL;
}

// Measures, and adds the characters unless `overlay` is null.
static bool read_and_set_text(lx_app *app, const lx_text *given, Overlay *overlay, lx_vec2 *size) {
    Context *cx = &app->cx;
    lx_text text;
    Font *fonts[TEXT_FONTS];
    return READ_DESCRIPTOR(cx, lx_text, given, &text) && CHECK_POINTER(cx, text.text) &&
           CHECK_RANGE(cx, text.size_pixels, 0, MOST_PIXELS) && CHECK_PAIR(cx, text.top_left, -LARGEST, LARGEST) &&
           CHECK_COLOR(cx, text.color) && find_font(app, "text.font", text.font, &fonts[0]) &&
           find_font(app, "text.fallback_font", text.fallback_font, &fonts[1]) &&
           (!overlay || check_room(app, strlen(text.text))) && set_text(cx, overlay, &text, fonts, size);
}

lx_status lx_draw_text(lx_app *app, const lx_text *text) {
    if (!app) return LX_ERROR_INVALID_ARGUMENT;
    size_t before = app->overlay.commands.count;
    bool added = read_and_set_text(app, text, &app->overlay, &(lx_vec2){0});
    if (!added) app->overlay.commands.count = before;
    return status_of(app, added);
}

lx_status lx_measure_text(lx_app *app, const lx_text *text, lx_vec2 *size) {
    return status_of(app, app && CHECK_POINTER(&app->cx, size) && read_and_set_text(app, text, NULL, size));
}
