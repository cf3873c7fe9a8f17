// From an overlay's commands to quads: projected for each camera, clipped, and sorted far to near.
#include "render/font.h"
#include "render/frame.h"

#include <stdlib.h>

#define MIN_DEPTH 1e-4 // Metres, for a perspective camera whose near plane is at 0.

typedef struct Projected {
    double x, y, depth;
} Projected;

static Projected project(const Frustum *frustum, const double point[3]) {
    Projected at;
    frustum_project(frustum, point, &at.x, &at.y, &at.depth);
    return at;
}

static double nearest_depth(const Frustum *frustum) {
    return frustum->orthographic ? frustum->near : fmax(frustum->near, MIN_DEPTH);
}
static double depth_key_of(const Frustum *frustum, double depth) { return frustum->orthographic ? -depth : 1 / depth; }

static OverlayQuad quad_for(const OverlayCommand *command, uint32_t view) {
    lx_vec4 color = command->sprite.color;
    return (OverlayQuad){.color = pack4(with_w(encode_srgb(vec3(color.x, color.y, color.z)), color.w)),
                         .view = view,
                         .texture = command->kind >= OVERLAY_CHARACTER ? NONE : command->content,
                         .glyph = command->kind == OVERLAY_GLYPH ? command->content : NONE,
                         .light = NONE,
                         .flags =
                             (command->depth_test ? QUAD_DEPTH_TEST : 0) | (command->additive ? QUAD_ADDITIVE : 0)};
}

static bool add_quad(Context *cx, OverlayQuadList *quad_list, OverlayQuad quad) {
    quad.serial = (uint32_t)quad_list->quads.count;
    bool shows = quad.half_size.x > 0 && quad.half_size.y > 0 && quad.color.w > 0;
    return !shows || array_push(cx, &quad_list->quads, quad);
}

// `scale` takes its size to pixels.
static OverlayQuad sprite_quad(const OverlayCommand *command, uint32_t view, double x, double y, double scale) {
    const lx_sprite *sprite = &command->sprite;
    vec2 size = vec2((float)(sprite->size.x * scale), (float)(sprite->size.y * scale));
    vec2 from = vec2(sprite->uv_top_left.x, sprite->uv_top_left.y);
    vec2 to = vec2(sprite->uv_bottom_right.x, sprite->uv_bottom_right.y);
    if (from[0] == 0 && from[1] == 0 && to[0] == 0 && to[1] == 0) to = vec2(1, 1);
    OverlayQuad quad = quad_for(command, view);
    quad.centre = (Float2){(float)x, (float)y};
    quad.axis = (Float2){cosf(radians_from(sprite->rotation_degrees)), -sinf(radians_from(sprite->rotation_degrees))};
    quad.half_size = pack2(size / 2);
    quad.uv_centre = pack2((from + to) / 2);
    quad.uv_step = pack2((to - from) / vec2(maxf(size[0], 1e-3f), maxf(size[1], 1e-3f)));
    return quad;
}

// Narrows a span of a line to where a value that runs from `start` to `end` along it is within bounds.
static bool clip_span(double span[2], double start, double end, double least, double most) {
    if (start == end) return start >= least && start <= most;
    double a = (least - start) / (end - start), b = (most - start) / (end - start);
    span[0] = fmax(span[0], fmin(a, b));
    span[1] = fmin(span[1], fmax(a, b));
    return span[0] < span[1];
}

static bool add_line(Context *cx, OverlayQuadList *quad_list, const OverlayCommand *command, const Frustum *frustum,
                     uint32_t view) {
    const double from[] = {command->sprite.center.x, command->sprite.center.y, command->sprite.center.z};
    const double to[] = {command->line_end.x, command->line_end.y, command->line_end.z};
    double span[] = {0, 1}, ends[2][3], width = command->sprite.size.y;
    if (!clip_span(span, project(frustum, from).depth, project(frustum, to).depth, nearest_depth(frustum),
                   frustum->far))
        return true;
    for (int i = 0; i < 6; i++) ends[i / 3][i % 3] = from[i % 3] + (to[i % 3] - from[i % 3]) * span[i / 3];

    // Floats would lose a line that runs far past the frame.
    Projected a = project(frustum, ends[0]), b = project(frustum, ends[1]);
    PixelRect rect = frustum->rect;
    double seen[] = {0, 1}, length = hypot(b.x - a.x, b.y - a.y);
    if (!(length > 0) || !isfinite(length) ||
        !clip_span(seen, a.x, b.x, rect.left - width, rect.left + rect.width + width) ||
        !clip_span(seen, a.y, b.y, rect.top - width, rect.top + rect.height + width))
        return true;
    double middle = (seen[0] + seen[1]) / 2, start = depth_key_of(frustum, a.depth),
           rise = depth_key_of(frustum, b.depth) - start;
    OverlayQuad quad = quad_for(command, view);
    quad.centre = (Float2){(float)(a.x + (b.x - a.x) * middle), (float)(a.y + (b.y - a.y) * middle)};
    quad.axis = (Float2){(float)((b.x - a.x) / length), (float)((b.y - a.y) / length)};
    quad.half_size = (Float2){(float)(length * (seen[1] - seen[0]) / 2), (float)(width / 2)};
    quad.depth_key = (float)(start + rise * middle);
    quad.depth_key_step = (float)(rise / length);
    return add_quad(cx, quad_list, quad);
}

static bool may_show(const OverlayQuad *quad, PixelRect rect) {
    float reach = length2(unpack2(quad->half_size)) + 1;
    return fabsf(quad->centre.x - ((float)rect.left + (float)rect.width / 2)) < reach + (float)rect.width / 2 &&
           fabsf(quad->centre.y - ((float)rect.top + (float)rect.height / 2)) < reach + (float)rect.height / 2;
}

static bool ask_for_light(Context *cx, Frame *frame, lx_vec3 at, OverlayQuad *quad) {
    const double *origin = frame->sync->scene.origin;
    Float3 position = {(float)(at.x - origin[0]), (float)(at.y - origin[1]), (float)(at.z - origin[2])};
    quad->light = (uint32_t)frame->quad_list.lights.count;
    return array_push(cx, &frame->quad_list.lights, (BillboardLight){.position = position});
}

static bool add_billboard(Context *cx, Frame *frame, const OverlayCommand *command, uint32_t view) {
    const Frustum *frustum = &frame->viewports.at[view].frustum;
    Projected at =
        project(frustum, (double[]){command->sprite.center.x, command->sprite.center.y, command->sprite.center.z});
    if (!(at.depth >= nearest_depth(frustum) && at.depth <= frustum->far)) return true;
    OverlayQuad quad = sprite_quad(command, view, at.x, at.y,
                                   1 / (frustum_pixel_size(frustum) * (frustum->orthographic ? 1 : at.depth)));
    quad.depth_key = (float)depth_key_of(frustum, at.depth);
    if (!may_show(&quad, frustum->rect)) return true;
    if (frame->options.show == LX_SHOW_LIT) {
        bool has_fog = frame_environment(frame)->fog_mode || frame->sync->scene.root.weather.fog_density > 0;
        if (command->fogged && has_fog) quad.flags |= QUAD_FOGGED;
        if (command->lit && !ask_for_light(cx, frame, command->sprite.center, &quad)) return false;
    }
    return add_quad(cx, &frame->quad_list, quad);
}

static bool add_screen_quad(Context *cx, OverlayQuadList *quad_list, const OverlayCommand *command) {
    OverlayQuad quad = sprite_quad(command, NONE, command->sprite.center.x, command->sprite.center.y, 1);
    quad.first_stroke = (uint32_t)quad_list->strokes.count;
    for (const char *at = command->kind == OVERLAY_CHARACTER ? font_strokes(command->content) : ""; *at;) {
        uint32_t stroke = 0;
        for (int i = 0; i < 4; i++) stroke |= (uint32_t)(at[i] - '0') << 8 * i;
        if (!array_push(cx, &quad_list->strokes, stroke)) return false;
        quad.stroke_count++;
        at += at[4] == ' ' ? 5 : at[4] ? 2 : 4;
    }
    return add_quad(cx, quad_list, quad);
}

// Puts the quads from `*ordered` on next in the order of drawing.
static bool order_quads(Context *cx, OverlayQuadList *quad_list, uint32_t *ordered) {
    for (; *ordered < quad_list->quads.count; ++*ordered)
        if (!array_push(cx, &quad_list->order, *ordered)) return false;
    return true;
}

static int far_to_near(const void *a, const void *b) {
    const OverlayQuad *first = a, *second = b;
    if (first->depth_key != second->depth_key) return first->depth_key < second->depth_key ? -1 : 1;
    return first->serial < second->serial ? -1 : 1;
}

bool build_overlay_quads(Context *cx, Frame *frame) {
    OverlayQuadList *quad_list = &frame->quad_list;
    const OverlayCommand *commands = frame->overlay->commands.at, *end = commands + frame->overlay->commands.count;
    quad_list->quads.count = quad_list->lights.count = quad_list->strokes.count = 0;
    quad_list->triangles.count = quad_list->order.count = 0;
    for (uint32_t view = 0; view < frame->viewports.count; view++) {
        const Frustum *frustum = &frame->viewports.at[view].frustum;
        for (const OverlayCommand *command = commands; command < end; command++)
            if ((command->kind == OVERLAY_LINE && !add_line(cx, quad_list, command, frustum, view)) ||
                (command->kind == OVERLAY_BILLBOARD && !add_billboard(cx, frame, command, view)))
                return false;
    }
    if (quad_list->quads.count) qsort(quad_list->quads.at, quad_list->quads.count, sizeof(OverlayQuad), far_to_near);
    uint32_t ordered = 0;
    for (const OverlayCommand *command = commands; command < end; command++) {
        if (command->kind == OVERLAY_TRIANGLES) {
            if (!order_quads(cx, quad_list, &ordered) ||
                !add_overlay_triangles(cx, frame, &frame->overlay->batches.at[command->content]))
                return false;
        } else if (command->kind >= OVERLAY_QUAD && !add_screen_quad(cx, quad_list, command)) {
            return false;
        }
    }
    return order_quads(cx, quad_list, &ordered);
}
