// Implements include/luxel/render.h.
#include "api/app.h"

#include "base/text.h"
#include "formats/image_file.h"
#include "render/depth.h"
#include "render/renderer.h"

#define USUAL_FRAME_SECONDS (1.0 / 60)

lx_status lx_set_render_options(lx_app *app, const lx_render_options *given) {
    if (!app) return LX_ERROR_INVALID_ARGUMENT;
    Context *cx = &app->cx;
    lx_render_options options;
    bool valid =
        READ_DESCRIPTOR(cx, lx_render_options, given, &options) && CHECK_RANGE(cx, options.samples, 1, MAX_SAMPLES) &&
        (options.bounces == LX_ALL_BOUNCES || CHECK_RANGE(cx, options.bounces, 0, MAX_BOUNCES)) &&
        CHECK_ENUM(cx, options.show, LX_SHOW_PROBES) && CHECK_ENUM(cx, options.quality, LX_QUALITY_HIGH) &&
        CHECK_RANGE(cx, options.coverage_samples, 1, 4) && CHECK_RANGE(cx, options.pixel_ratio, 0.1, 16) &&
        CHECK_RANGE(cx, options.max_pixel_ratio, 0, 16) && CHECK_RANGE(cx, options.resolution_scale, 0.25, 1) &&
        CHECK_ENUM(cx, options.format, LX_OUTPUT_BGRA8) && CHECK_COLOR(cx, options.clear_color);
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

void scaled_size(const lx_app *app, float resolution_scale, uint32_t *width, uint32_t *height) {
    const lx_render_options *options = &app->render_options;
    float ratio =
        options->max_pixel_ratio > 0 ? minf(options->pixel_ratio, options->max_pixel_ratio) : options->pixel_ratio;
    float scale = minf(ratio * resolution_scale, MAX_FRAME_SIDE / (float)maxu(app->width, app->height));
    *width = (uint32_t)clampf(roundf((float)app->width * scale), 1, MAX_FRAME_SIDE);
    *height = (uint32_t)clampf(roundf((float)app->height * scale), 1, MAX_FRAME_SIDE);
}

void frame_size(const lx_app *app, uint32_t *width, uint32_t *height) {
    scaled_size(app, app->render_options.resolution_scale, width, height);
}

lx_status lx_get_frame_size(lx_app *app, uint32_t *width, uint32_t *height) {
    if (!app || !CHECK_POINTER(&app->cx, width) || !CHECK_POINTER(&app->cx, height)) return status_of(app, false);
    frame_size(app, width, height);
    return LX_OK;
}

lx_status lx_set_brdf_table(lx_app *app, lx_texture table) {
    const RegistryEntry *entry = !app ? NULL : LX_IS_NULL(table) ? &(RegistryEntry){0} : FIND(app, textures, table);
    if (!entry || !check_host_pixels(&app->cx, "table", entry->asset)) return status_of(app, false);
    release(app->brdf_table); // The new one stays alive, since its id holds it.
    app->brdf_table = retain(entry->asset);
    if (app->frame) app->frame->sync->dfg_source = app->brdf_table;
    return lx_invalidate(app);
}

lx_status lx_get_brdf_table(lx_app *app, lx_texture *table) {
    return status_of(app, app && CHECK_POINTER(&app->cx, table) &&
                              READ_BACK_ID(app, textures, table, .asset = app->brdf_table));
}

Frame *ready_frame(lx_app *app) {
    if (!app->frame) {
        app->frame = frame_create(&app->cx, app->device, app->desc.features);
        if (!app->frame) return NULL;
        app->started = true;
    }
    app->frame->world = app->world;
    app->frame->overlay = &app->overlay;
    app->frame->sync->dfg_source = app->brdf_table;
    app->frame->floating_origin = app->render_options.floating_origin;
    return app->frame;
}

static bool compile_kernels(lx_app *app, bool later) {
    return frame_compile_ahead(&app->cx, app->device, app->desc.features, later);
}

lx_status lx_start_renderer(lx_app *app) {
    return status_of(app, has_device(app) && ready_frame(app) &&
                              compile_kernels(app, has(app->desc.features, LX_FEATURE_ASYNC_PIPELINES)));
}

bool lx_is_ready(const lx_app *app) { return app && app->frame && !device_is_preparing(app->device); }

lx_status lx_warm_up(lx_app *app) {
    bool warm = has_device(app) && ready_frame(app) && frame_sync(&app->cx, app->frame) &&
                gpu_scene_send_all_dfg_tables(&app->cx, &app->frame->sync->scene) && compile_kernels(app, false) &&
                warm_up_raycasts(app) && device_wait(&app->cx, app->device);
    if (warm) save_pipeline_cache(app);
    return status_of(app, warm);
}

bool lx_is_settled(const lx_app *app) {
    if (!app || !app->frame || !app->has_frame) return false;
    uint32_t width, height;
    frame_size(app, &width, &height);
    return frame_is_settled(app->frame, width, height, &app->render_options);
}

lx_status lx_invalidate(lx_app *app) {
    if (app && app->frame) frame_forget_history(app->frame);
    for (size_t i = 0; app && i < app->texture_views.count; i++) frame_forget_history(app->texture_views.at[i].frame);
    return lx_reset_adaptation(app);
}

lx_status lx_reset_adaptation(lx_app *app) {
    if (app && app->frame) app->frame->adaptation.camera = (lx_entity){0};
    for (size_t i = 0; app && i < app->texture_views.count; i++)
        app->texture_views.at[i].frame->adaptation.camera = (lx_entity){0};
    return status_of(app, app != NULL);
}

static bool call_extensions(lx_app *app, bool before) {
    for (size_t i = 0; i < app->extensions.count; i++) {
        const Extension extension = app->extensions.at[i];
        __auto_type hook = before ? extension.hooks.before_frame : extension.hooks.after_frame;
        lx_status status = hook ? hook(extension.hooks.user, app) : LX_OK;
        if (status == LX_OK) continue;
        if (status != app->cx.error.status) error_set(&app->cx, status, "it returned %s", lx_status_name(status));
        return fail_within(&app->cx, "extension \"%s\"", extension.name);
    }
    return true;
}

// Frames in a window are a film even where the program does not say how time passes.
double frame_seconds(const lx_app *app) {
    return app->is_animated ? app->animated_seconds : app->window.display ? USUAL_FRAME_SECONDS : INFINITY;
}

static bool draw_once(lx_app *app) {
    app->has_frame = false;
    Frame *frame = has_device(app) ? ready_frame(app) : NULL;
    if (!frame) return false;
    frame->options = app->render_options;
    frame->seconds = frame_seconds(app);
    frame_size(app, &frame->width, &frame->height);
    app->has_frame = frame_draw(&app->cx, frame);
    return app->has_frame;
}

static void warn_of_idle_components(lx_app *app) {
    if (!app->logged_several_environments && world_has_rival_environments(app->world)) {
        log_warning(&app->cx, "several environments are enabled, and only the newest is used: that of \"%s\"",
                    world_active_environment(app->world)->name);
        app->logged_several_environments = true;
    }
    if (!app->logged_unused_post_process && !has(app->desc.features, LX_FEATURE_POST_PROCESSING) &&
        world_active_post_process(app->world)) {
        log_warning(&app->cx, "LX_FEATURE_POST_PROCESSING is off, so the post-process stack does nothing");
        app->logged_unused_post_process = true;
    }
}

static bool draw_frame(lx_app *app) {
    if (!call_extensions(app, true)) return false;
    if (!world_active_camera(app->world) && !app->logged_no_camera) {
        log_warning(&app->cx, "no camera is enabled, so the frame is empty");
        app->logged_no_camera = true;
    }
    warn_of_idle_components(app);
    free_texture_views(app, false);
    if (!app->is_animated) world_settle_weather(app->world);
    if (app->raycaster && !raycaster_keep_up(&app->cx, app->raycaster, app->world)) return false;
    bool drawn = draw_once(app) || (app->device && device_is_lost(app->device) && draw_once(app));
    if (drawn) step_loads(app);
    overlay_clear(&app->overlay);
    app->is_animated = false;
    app->animated_seconds = 0;
    return drawn && call_extensions(app, false);
}

lx_status lx_render(lx_app *app) {
    if (!has_device(app)) return status_of(app, false);
    if (app->drawing) return status_of(app, fail(&app->cx, LX_ERROR_BUSY, "a frame is being drawn already"));
    app->drawing = true;
    bool drawn = draw_frame(app);
    app->drawing = false;
    stepping_note_drawn(app->stepping);
    return status_of(app, drawn);
}

const Frame *latest_frame(lx_app *app) {
    if (app && !app->has_frame) error_set(&app->cx, LX_ERROR_NOTHING_TO_DO, "no frame has been drawn");
    return app && app->has_frame ? app->frame : NULL;
}

static bool read_buffer(Context *cx, const Buffer *source, size_t needed, void *pixels, size_t size) {
    if (size < needed)
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "size is %zu, and the frame takes %zu bytes", size, needed);
    return buffer_read(cx, source, 0, pixels, needed);
}

static bool read_frame(Context *cx, const Frame *frame, lx_pixel_format format, void *pixels, size_t size) {
    const Buffer *source = &frame->buffers[format == LX_PIXELS_RGBA8 ? FRAME_LDR : frame->picture];
    if (!read_buffer(cx, source, frame_pixels(frame) * pixel_size(format), pixels, size)) return false;
    if (format == LX_PIXELS_RGBA32F && !frame->options.premultiplied_alpha)
        for (size_t i = 0; i < frame_pixels(frame); i++) ((Float4 *)pixels)[i].w = 1;
    return true;
}

lx_status lx_read_output(lx_app *app, void *pixels, size_t size) {
    const Frame *frame = latest_frame(app);
    return status_of(
        app, frame && CHECK_POINTER(&app->cx, pixels) &&
                 read_buffer(&app->cx, frame_output(frame), frame_pixels(frame) * sizeof(uint32_t), pixels, size));
}

lx_status lx_read_pixels(lx_app *app, lx_pixel_format format, void *pixels, size_t size) {
    const Frame *frame = latest_frame(app);
    return status_of(app, frame && CHECK_ENUM(&app->cx, format, LX_PIXELS_RGBA32F) && CHECK_POINTER(&app->cx, pixels) &&
                              read_frame(&app->cx, frame, format, pixels, size));
}

lx_status lx_read_depth(lx_app *app, float *depth, size_t size) {
    const Frame *frame = latest_frame(app);
    return status_of(
        app, frame && CHECK_POINTER(&app->cx, depth) && frame_make_depth(&app->cx, app->frame) &&
                 read_buffer(&app->cx, &frame->buffers[FRAME_DEPTH], frame_pixels(frame) * sizeof *depth, depth, size));
}

// A PNG has straight alpha, and a frame premultiplied.
static void divide_by_alpha(Image *image) {
    uint8_t *bytes = image->pixels;
    for (size_t i = 0; i < image_size(image); i += 4)
        for (size_t k = 0, alpha = bytes[i + 3]; k < 3 && alpha % 255; k++)
            bytes[i + k] = (uint8_t)minu((uint32_t)((255 * (size_t)bytes[i + k] + alpha / 2) / alpha), 255);
}

static bool save_frame(Context *cx, const Frame *frame, const char *path) {
    static const struct {
        const char *extension;
        lx_pixel_format format;
        bool (*encode)(Context *, const Image *, Bytes *);
    } kinds[] = {{".png", LX_PIXELS_RGBA8, png_encode},
                 {".exr", LX_PIXELS_RGBA32F, exr_encode},
                 {".pfm", LX_PIXELS_RGBA32F, pfm_encode}};

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!has_extension(path, kinds[i].extension)) continue;
        HELD Image *image = image_create(cx, path, frame->width, frame->height, kinds[i].format);
        OWNED Bytes file = {0};
        if (!image || !read_frame(cx, frame, image->format, image->pixels, image_size(image))) return false;
        if (image->format == LX_PIXELS_RGBA8) divide_by_alpha(image);
        return kinds[i].encode(cx, image, &file) && file_write(cx, path, &(Span){file.at, file.count}, 1);
    }
    return fail(cx, LX_ERROR_INVALID_ARGUMENT, "%s: an image's name must end in .png, .exr or .pfm", path);
}

lx_status lx_save_screenshot(lx_app *app, const char *path) {
    const Frame *frame = latest_frame(app);
    return status_of(app, frame && CHECK_POINTER(&app->cx, path) && save_frame(&app->cx, frame, path));
}

lx_status lx_get_frame_report(lx_app *app, lx_frame_report *report) {
    const Frame *frame = latest_frame(app);
    return status_of(app, frame && WRITE_RESULT(&app->cx, lx_frame_report, &frame->report, report));
}

static bool has_timing(Context *cx, const Frame *frame, uint32_t pass) {
    if (!frame->options.time_passes)
        return fail(cx, LX_ERROR_NOTHING_TO_DO, "the frame was drawn without options.time_passes");
    return pass < frame->timing_count || fail(cx, LX_ERROR_NOT_FOUND, "the frame had no pass %u", pass);
}

lx_status lx_get_pass_timing(lx_app *app, uint32_t pass, lx_pass_timing *timing) {
    const Frame *frame = latest_frame(app);
    return status_of(app, frame && has_timing(&app->cx, frame, pass) &&
                              WRITE_RESULT(&app->cx, lx_pass_timing, &frame->timings[pass], timing));
}
