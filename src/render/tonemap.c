// Pass: exposes, white-balances and tone-maps the radiance, and composites it over the clear colours.
#include "render/effects.h"

#include "base/white_point.h"
#include "shaders/post/tonemap.h"

_Static_assert(TONE_MAP_NEUTRAL == LX_TONE_MAP_NEUTRAL && TONE_MAP_AGX == LX_TONE_MAP_AGX, "tone maps");

ToneMapping frame_tone_mapping(const Frame *frame) {
    const lx_frame_report *report = &frame->report;
    ToneMapping mapping = {.exposure = report->exposure,
                           .contrast = frame_shows_light(frame) ? frame_environment(frame)->contrast : 1,
                           .tone_map = frame_shows_light(frame) ? frame_environment(frame)->tone_map : TONE_MAP_NONE,
                           .balances = report->white_balance_kelvin > 0};
    if (!mapping.balances) return mapping;
    WhitePoint white = {1e6f / report->white_balance_kelvin, report->white_balance_tint};
    mapping.red = pack3(adapt_to_white(white, vec3(1, 0, 0)));
    mapping.green = pack3(adapt_to_white(white, vec3(0, 1, 0)));
    mapping.blue = pack3(adapt_to_white(white, vec3(0, 0, 1)));
    return mapping;
}

static bool tonemap_rect(Context *cx, const Frame *frame, PixelRect rect, lx_vec4 clear) {
    TonemapArgs args = {.radiance = frame_light(frame).pixels,
                        .image = frame_address(frame, FRAME_LDR),
                        .mapping = frame_tone_mapping(frame),
                        .first_pixel = rect.top * frame->width + rect.left,
                        .width = rect.width,
                        .frame_width = frame->width,
                        .opaque = !frame->options.premultiplied_alpha,
                        .clear_color = {clear.x, clear.y, clear.z, clear.w}};
    return RUN_KERNEL(cx, frame->device, tonemap, &args, rect.width * rect.height);
}

static bool tonemap_frame(Context *cx, Frame *frame) {
    PixelRect whole = {0, 0, frame->width, frame->height};
    if (!frame_reserve(cx, frame, FRAME_LDR, frame_pixels(frame) * sizeof(uint32_t)) ||
        (frame_has_margins(frame) && !tonemap_rect(cx, frame, whole, frame->clear_color)))
        return false;
    for (size_t i = 0; i < frame->viewports.count; i++)
        if (!tonemap_rect(cx, frame, frame->viewports.at[i].frustum.rect, frame->viewports.at[i].clear_color))
            return false;
    return true;
}

const Pass tonemap_pass = {"tonemap", .run = tonemap_frame, .pixel_bytes = sizeof(uint32_t),
                           PASS_KERNELS(KERNEL_tonemap)};
