// Implements include/luxel/render_texture.h.
#include "api/app.h"

#include "gpu_scene/render_textures.h"
#include "render/renderer.h"
#include "world/weather.h"

#define OPAQUE_BLACK 0xff000000u

lx_texture lx_create_render_texture(lx_app *app, uint32_t width, uint32_t height) {
    if (!app || !CHECK_RANGE(&app->cx, width, 1, MAX_IMAGE_SIDE) || !CHECK_RANGE(&app->cx, height, 1, MAX_IMAGE_SIDE))
        return (lx_texture){0};
    HELD Image *image = image_create(&app->cx, NULL, width, height, LX_PIXELS_RGBA8);
    if (!image) return (lx_texture){0};
    image->is_render_texture = true;
    for (size_t i = 0; i < (size_t)width * height; i++) ((uint32_t *)image->pixels)[i] = OPAQUE_BLACK;
    return PUBLISH(app, textures, lx_texture, .asset = image, .sampler = {LX_WRAP_CLAMP, LX_WRAP_CLAMP, false});
}

void free_texture_views(lx_app *app, bool all) {
    for (size_t i = app->texture_views.count; i--;) {
        TextureView *view = &app->texture_views.at[i];
        if (!all && id_find(&app->textures.ids, ID_OF(view->texture))) continue;
        frame_destroy(view->frame);
        *view = app->texture_views.at[--app->texture_views.count];
    }
    if (all) array_free(&app->texture_views);
}

static TextureView *view_of(lx_app *app, lx_texture texture) {
    free_texture_views(app, false);
    for (size_t i = 0; i < app->texture_views.count; i++)
        if (LX_IS_SAME(app->texture_views.at[i].texture, texture)) return &app->texture_views.at[i];
    if (!array_reserve(&app->cx, &app->texture_views, app->texture_views.count + 1)) return NULL;
    TextureView *view = &app->texture_views.at[app->texture_views.count];
    *view = (TextureView){.texture = texture, .frame = frame_create_offscreen(&app->cx, app->frame)};
    app->texture_views.count += view->frame != NULL;
    return view->frame ? view : NULL;
}

static void set_up(lx_app *app, TextureView *view, Entity *camera, const Image *image,
                   lx_render_texture_options options) {
    static const Overlay no_overlay;
    Frame *frame = view->frame;
    if (!LX_IS_SAME(view->camera, id_or_null(camera)) || frame->white_nits != options.white_nits)
        frame_forget_history(frame);
    view->camera = id_or_null(camera);
    frame->world = app->world;
    frame->camera = camera;
    frame->overlay = options.takes_overlay ? &app->overlay : &no_overlay;
    frame->white_nits = options.white_nits;
    frame->floating_origin = app->frame->floating_origin;
    frame->seconds = frame_seconds(app);
    frame->width = image->width;
    frame->height = image->height;
    frame->options = app->render_options;
    frame->options.format = LX_OUTPUT_RGBA8;
    frame->options.srgb = true;
    frame->options.premultiplied_alpha = frame->options.time_passes = false;
}

// A new picture changes the world for every other view. One that only converges restarts the main frame alone, or two
// textures that see each other would never settle.
static void note_picture(Frame *main, Frame *drawn, bool is_new, bool was_settled) {
    if (is_new) {
        drawn->history.revision = ++main->sync->revision;
        main->sync->light_revision++;
    } else if (!was_settled) {
        main->history.view_hash = 0;
    }
}

static bool draw_once(lx_app *app, Entity *camera, lx_texture texture, const Image *image,
                      lx_render_texture_options options) {
    TextureView *view = has_device(app) && ready_frame(app) ? view_of(app, texture) : NULL;
    if (!view) return false;
    Frame *frame = view->frame;
    set_up(app, view, camera, image, options);
    bool was_settled = frame_is_settled(frame, frame->width, frame->height, &frame->options);
    bool had_overlay = view->has_overlay;
    view->has_overlay = frame->overlay->commands.count > 0;
    uint64_t view_hash = frame->history.view_hash;
    GpuScene *scene = &frame->sync->scene;
    if (!frame_draw(&app->cx, frame) || !gpu_scene_draw_into(&app->cx, scene, image, &frame->buffers[FRAME_LDR]))
        return false;
    if (gpu_scene_shows_image(scene, image))
        note_picture(app->frame, frame, view_hash != frame->history.view_hash || had_overlay || view->has_overlay,
                     was_settled);
    return true;
}

static bool render_to_texture(lx_app *app, lx_entity camera, lx_texture texture,
                              const lx_render_texture_options *given) {
    Context *cx = &app->cx;
    lx_render_texture_options options;
    Entity *entity = LX_IS_NULL(camera) ? NULL : find_entity(app, "camera", camera);
    if (!LX_IS_NULL(camera) && (!entity || !has_component(app, entity, entity->camera, "camera"))) return false;
    const RegistryEntry *entry = FIND(app, textures, texture);
    if (!entry || !READ_DESCRIPTOR(cx, lx_render_texture_options, given, &options) ||
        (options.white_nits != 0 && !CHECK_RANGE(cx, options.white_nits, 1 / LARGEST, LARGEST)))
        return false;
    const Image *image = entry->asset;
    if (!image->is_render_texture)
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "texture was not made by lx_create_render_texture()");
    if (app->drawing) return fail(cx, LX_ERROR_BUSY, "a frame is being drawn already");
    if (!app->is_animated) world_settle_weather(app->world);
    bool drawn = draw_once(app, entity, texture, image, options) ||
                 (app->device && device_is_lost(app->device) && draw_once(app, entity, texture, image, options));
    if (options.takes_overlay) overlay_clear(&app->overlay);
    return drawn;
}

lx_status lx_render_to_texture(lx_app *app, lx_entity camera, lx_texture texture,
                               const lx_render_texture_options *options) {
    return status_of(app, app && render_to_texture(app, camera, texture, options));
}
