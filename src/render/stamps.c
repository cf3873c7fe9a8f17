// From an overlay's marks to stamps: projected for each camera, clipped, and put in order.
#include "render/font.h"
#include "render/frame.h"

#include <stdlib.h>

#define LEAST_DEPTH 1e-4 // Metres, for a perspective camera whose near plane is at 0.

typedef struct Projected {
    double x, y, depth;
} Projected;

static Projected project(const Lens *lens, const double point[3]) {
    Projected at;
    lens_project(lens, point, &at.x, &at.y, &at.depth);
    return at;
}

static double nearest_depth(const Lens *lens) {
    return lens->orthographic ? lens->near : fmax(lens->near, LEAST_DEPTH);
}
static double nearness_of(const Lens *lens, double depth) { return lens->orthographic ? -depth : 1 / depth; }

static Stamp stamp_for(const Mark *mark, uint32_t view) {
    lx_vec4 color = mark->sprite.color;
    return (Stamp){.color = pack4(with_w(encode_srgb(vec3(color.x, color.y, color.z)), color.w)),
                   .view = view,
                   .map = mark->kind == MARK_CHARACTER ? NONE : mark->content,
                   .flags = (mark->depth_test ? STAMP_DEPTH_TEST : 0) | (mark->additive ? STAMP_ADDITIVE : 0)};
}

static bool add_stamp(Context *cx, Stamping *stamping, Stamp stamp) {
    stamp.serial = (uint32_t)stamping->stamps.count;
    bool shows = stamp.half_size.x > 0 && stamp.half_size.y > 0 && stamp.color.w > 0;
    return !shows || array_push(cx, &stamping->stamps, stamp);
}

// `scale` takes its size to pixels.
static Stamp stamp_sprite(const Mark *mark, uint32_t view, double x, double y, double scale) {
    const lx_sprite *sprite = &mark->sprite;
    vec2 size = vec2((float)(sprite->size.x * scale), (float)(sprite->size.y * scale));
    vec2 from = vec2(sprite->uv_top_left.x, sprite->uv_top_left.y);
    vec2 to = vec2(sprite->uv_bottom_right.x, sprite->uv_bottom_right.y);
    if (from[0] == 0 && from[1] == 0 && to[0] == 0 && to[1] == 0) to = vec2(1, 1);
    Stamp stamp = stamp_for(mark, view);
    stamp.centre = (Float2){(float)x, (float)y};
    stamp.axis = (Float2){cosf(radians_from(sprite->rotation_degrees)), -sinf(radians_from(sprite->rotation_degrees))};
    stamp.half_size = pack2(size / 2);
    stamp.uv_centre = pack2((from + to) / 2);
    stamp.uv_step = pack2((to - from) / vec2(maxf(size[0], 1e-3f), maxf(size[1], 1e-3f)));
    return stamp;
}

// Narrows a span of a line to where a value that runs from `start` to `end` along it is within bounds.
static bool clip_span(double span[2], double start, double end, double least, double most) {
    if (start == end) return start >= least && start <= most;
    double a = (least - start) / (end - start), b = (most - start) / (end - start);
    span[0] = fmax(span[0], fmin(a, b));
    span[1] = fmin(span[1], fmax(a, b));
    return span[0] < span[1];
}

static bool add_line(Context *cx, Stamping *stamping, const Mark *mark, const Lens *lens, uint32_t view) {
    const double from[] = {mark->sprite.center.x, mark->sprite.center.y, mark->sprite.center.z};
    const double to[] = {mark->line_end.x, mark->line_end.y, mark->line_end.z};
    double span[] = {0, 1}, ends[2][3], width = mark->sprite.size.y;
    if (!clip_span(span, project(lens, from).depth, project(lens, to).depth, nearest_depth(lens), lens->far))
        return true;
    for (int i = 0; i < 6; i++) ends[i / 3][i % 3] = from[i % 3] + (to[i % 3] - from[i % 3]) * span[i / 3];

    // Floats would lose a line that runs far past the frame.
    Projected a = project(lens, ends[0]), b = project(lens, ends[1]);
    PixelRect rect = lens->rect;
    double seen[] = {0, 1}, length = hypot(b.x - a.x, b.y - a.y);
    if (!(length > 0) || !isfinite(length) ||
        !clip_span(seen, a.x, b.x, rect.left - width, rect.left + rect.width + width) ||
        !clip_span(seen, a.y, b.y, rect.top - width, rect.top + rect.height + width))
        return true;
    double middle = (seen[0] + seen[1]) / 2, start = nearness_of(lens, a.depth),
           rise = nearness_of(lens, b.depth) - start;
    Stamp stamp = stamp_for(mark, view);
    stamp.centre = (Float2){(float)(a.x + (b.x - a.x) * middle), (float)(a.y + (b.y - a.y) * middle)};
    stamp.axis = (Float2){(float)((b.x - a.x) / length), (float)((b.y - a.y) / length)};
    stamp.half_size = (Float2){(float)(length * (seen[1] - seen[0]) / 2), (float)(width / 2)};
    stamp.nearness = (float)(start + rise * middle);
    stamp.nearness_step = (float)(rise / length);
    return add_stamp(cx, stamping, stamp);
}

static bool add_billboard(Context *cx, Stamping *stamping, const Mark *mark, const Lens *lens, uint32_t view) {
    Projected at = project(lens, (double[]){mark->sprite.center.x, mark->sprite.center.y, mark->sprite.center.z});
    if (!(at.depth >= nearest_depth(lens) && at.depth <= lens->far)) return true;
    Stamp stamp =
        stamp_sprite(mark, view, at.x, at.y, 1 / (lens_pixel_size(lens) * (lens->orthographic ? 1 : at.depth)));
    stamp.nearness = (float)nearness_of(lens, at.depth);
    return add_stamp(cx, stamping, stamp);
}

static bool add_flat(Context *cx, Stamping *stamping, const Mark *mark) {
    Stamp stamp = stamp_sprite(mark, NONE, mark->sprite.center.x, mark->sprite.center.y, 1);
    stamp.first_stroke = (uint32_t)stamping->strokes.count;
    for (const char *at = mark->kind == MARK_CHARACTER ? font_strokes((uint8_t)mark->content) : ""; *at;) {
        uint32_t stroke = 0;
        for (int i = 0; i < 4; i++) stroke |= (uint32_t)(at[i] - '0') << 8 * i;
        if (!array_push(cx, &stamping->strokes, stroke)) return false;
        stamp.stroke_count++;
        at += at[4] == ' ' ? 5 : at[4] ? 2 : 4;
    }
    return add_stamp(cx, stamping, stamp);
}

static int far_to_near(const void *a, const void *b) {
    const Stamp *first = a, *second = b;
    if (first->nearness != second->nearness) return first->nearness < second->nearness ? -1 : 1;
    return first->serial < second->serial ? -1 : 1;
}

bool place_stamps(Context *cx, Frame *frame) {
    Stamping *stamping = &frame->stamping;
    const Mark *marks = frame->overlay->marks.at, *end = marks + frame->overlay->marks.count;
    stamping->stamps.count = stamping->strokes.count = 0;
    for (uint32_t view = 0; view < frame->viewports.count; view++) {
        const Lens *lens = &frame->viewports.at[view].lens;
        for (const Mark *mark = marks; mark < end; mark++)
            if ((mark->kind == MARK_LINE && !add_line(cx, stamping, mark, lens, view)) ||
                (mark->kind == MARK_BILLBOARD && !add_billboard(cx, stamping, mark, lens, view)))
                return false;
    }
    if (stamping->stamps.count) qsort(stamping->stamps.at, stamping->stamps.count, sizeof(Stamp), far_to_near);
    for (const Mark *mark = marks; mark < end; mark++)
        if (mark->kind >= MARK_QUAD && !add_flat(cx, stamping, mark)) return false;
    return true;
}
