// Implements include/luxel/overlay.h. A call that fails adds nothing.
#include "api/app.h"

#define MAX_OVERLAY_COMMANDS (1u << 22)
#define MOST_PIXELS 1e6

static bool make_room(lx_app *app, size_t count) {
    size_t total = app->overlay.commands.count + count;
    if (total > MAX_OVERLAY_COMMANDS)
        return fail(&app->cx, LX_ERROR_LIMIT, "a frame takes at most %u lines, sprites and characters",
                    MAX_OVERLAY_COMMANDS);
    return array_reserve(&app->cx, &app->overlay.commands, total);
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
    return check_range(cx, name, value.x, least, most) && check_range(cx, name, value.y, least, most);
}
#define CHECK_PAIR(cx, field, least, most) check_pair(cx, #field, field, least, most)

static bool check_sprite(Context *cx, lx_sprite sprite) {
    return CHECK_VECTOR(cx, sprite.center, -LARGEST, LARGEST) && CHECK_PAIR(cx, sprite.size, 0, LARGEST) &&
           CHECK_RANGE(cx, sprite.rotation_degrees, -LARGEST, LARGEST) && CHECK_COLOR(cx, sprite.color) &&
           CHECK_PAIR(cx, sprite.uv_top_left, -MOST_PIXELS, MOST_PIXELS) &&
           CHECK_PAIR(cx, sprite.uv_bottom_right, -MOST_PIXELS, MOST_PIXELS);
}

static bool add_texture(lx_app *app, lx_sprite_batch batch) {
    const RegistryEntry *entry = FIND(app, textures, batch.texture);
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
    uint32_t texture = LX_IS_NULL(batch.texture) ? NONE : (uint32_t)app->overlay.textures.count;
    if (texture != NONE && !add_texture(app, batch)) return false;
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

// Measures, and if `draws` adds the characters.
static bool set_text(lx_app *app, const lx_text *given, bool draws, lx_vec2 *size) {
    Context *cx = &app->cx;
    lx_text text;
    if (!READ_DESCRIPTOR(cx, lx_text, given, &text) || !CHECK_POINTER(cx, text.text) ||
        !CHECK_RANGE(cx, text.size_pixels, 0, MOST_PIXELS) || !CHECK_PAIR(cx, text.top_left, -LARGEST, LARGEST) ||
        !CHECK_COLOR(cx, text.color) || (draws && !make_room(app, strlen(text.text))))
        return false;
    lx_vec2 box = {text.size_pixels / 2, text.size_pixels}, pen = {0, 0};
    *size = (lx_vec2){0, box.y};
    for (const uint8_t *at = (const uint8_t *)text.text; *at; at++) {
        if (*at == '\n') pen = (lx_vec2){0, pen.y + box.y};
        size->y = pen.y + box.y;
        if (*at == '\n' || (*at & 0xc0) == 0x80) continue;
        lx_vec3 centre = {text.top_left.x + pen.x + box.x / 2, text.top_left.y + pen.y + box.y / 2, 0};
        if (draws && *at != ' ')
            add_command(app, (OverlayCommand){OVERLAY_CHARACTER, {centre, box, .color = text.color}, .content = *at});
        pen.x += box.x;
        size->x = maxf(size->x, pen.x);
    }
    return true;
}

lx_status lx_draw_text(lx_app *app, const lx_text *text) {
    return status_of(app, app && set_text(app, text, true, &(lx_vec2){0}));
}

lx_status lx_measure_text(lx_app *app, const lx_text *text, lx_vec2 *size) {
    return status_of(app, app && CHECK_POINTER(&app->cx, size) && set_text(app, text, false, size));
}
