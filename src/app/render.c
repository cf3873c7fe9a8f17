// include/luxel/render.h.
#include "app/app.h"

#include "formats/image_file.h"
#include "render/renderer.h"

#include <strings.h>

lx_status lx_set_render_options(lx_app *app, const lx_render_options *given) {
    if (!app) return LX_ERROR_INVALID_ARGUMENT;
    Context *cx = &app->cx;
    lx_render_options options;
    bool valid = READ_DESCRIPTOR(cx, lx_render_options, given, &options) &&
                 CHECK_RANGE(cx, options.samples, 1, MAX_SAMPLES) && CHECK_RANGE(cx, options.bounces, 0, MAX_BOUNCES) &&
                 CHECK_ENUM(cx, options.show, LX_SHOW_PROBES);
    if (valid) app->render_options = options;
    return status_of(app, valid);
}

lx_status lx_get_render_options(lx_app *app, lx_render_options *options) {
    return status_of(app, app && WRITE_RESULT(&app->cx, lx_render_options, &app->render_options, options));
}

lx_status lx_set_size(lx_app *app, uint32_t width, uint32_t height) {
    if (!app || !CHECK_RANGE(&app->cx, width, 1, MAX_FRAME_SIDE) || !CHECK_RANGE(&app->cx, height, 1, MAX_FRAME_SIDE))
        return status_of(app, false);
    app->width = width;
    app->height = height;
    return LX_OK;
}

lx_status lx_get_size(lx_app *app, uint32_t *width, uint32_t *height) {
    if (!app || !CHECK_POINTER(&app->cx, width) || !CHECK_POINTER(&app->cx, height)) return status_of(app, false);
    *width = app->width;
    *height = app->height;
    return LX_OK;
}

lx_status lx_render(lx_app *app) {
    if (!has_device(app)) return status_of(app, false);
    if (!app->renderer) app->renderer = renderer_create(&app->cx, app->device);
    return status_of(app, app->renderer && renderer_draw(&app->cx, app->renderer, app->world, app->width, app->height,
                                                         &app->render_options));
}

static const Frame *latest_frame(lx_app *app) {
    const Frame *frame = app ? renderer_frame(app->renderer) : NULL;
    if (app && !frame) error_set(&app->cx, LX_ERROR_NOTHING_TO_DO, "no frame has been drawn");
    return frame;
}

static bool read_frame(Context *cx, const Frame *frame, lx_pixel_format format, void *pixels, size_t size) {
    const Buffer *source = format == LX_PIXELS_RGBA8 ? &frame->picture : &frame->radiance;
    if (size < source->size)
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "size is %zu, and the frame takes %zu bytes", size, source->size);
    return buffer_read(cx, source, 0, pixels, source->size);
}

lx_status lx_read_pixels(lx_app *app, lx_pixel_format format, void *pixels, size_t size) {
    const Frame *frame = latest_frame(app);
    return status_of(app, frame && CHECK_ENUM(&app->cx, format, LX_PIXELS_RGBA32F) && CHECK_POINTER(&app->cx, pixels) &&
                              read_frame(&app->cx, frame, format, pixels, size));
}

static bool save_frame(Context *cx, const Frame *frame, const char *path) {
    static const struct {
        const char *ending;
        lx_pixel_format format;
        bool (*encode)(Context *, const Image *, Bytes *);
    } kinds[] = {{".png", LX_PIXELS_RGBA8, png_encode},
                 {".exr", LX_PIXELS_RGBA32F, exr_encode},
                 {".pfm", LX_PIXELS_RGBA32F, pfm_encode}};

    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < COUNT_OF(kinds); i++) {
        if (strcasecmp(ending, kinds[i].ending) != 0) continue;
        HELD Image *image = image_create(cx, path, frame->width, frame->height, kinds[i].format);
        OWNED Bytes file = {0};
        return image && read_frame(cx, frame, image->format, image->pixels, image_size(image)) &&
               kinds[i].encode(cx, image, &file) && file_write(cx, path, &(Span){file.at, file.count}, 1);
    }
    return fail(cx, LX_ERROR_INVALID_ARGUMENT, "%s: a picture's name must end in .png, .exr or .pfm", path);
}

lx_status lx_save_screenshot(lx_app *app, const char *path) {
    const Frame *frame = latest_frame(app);
    return status_of(app, frame && CHECK_POINTER(&app->cx, path) && save_frame(&app->cx, frame, path));
}

lx_status lx_get_frame_report(lx_app *app, lx_frame_report *report) {
    const Frame *frame = latest_frame(app);
    return status_of(app, frame && WRITE_RESULT(&app->cx, lx_frame_report, &frame->report, report));
}
