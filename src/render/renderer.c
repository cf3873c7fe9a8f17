#include "render/renderer.h"

#include "kernels/develop_pixels.h"
#include "kernels/view.h"
#include "render/exposure.h"
#include "scene/device_scene.h"

#define PIXELS_A_DISPATCH (1u << 21)

_Static_assert(SHOW_LIT == LX_SHOW_LIT && SHOW_PROBES == LX_SHOW_PROBES, "views");
_Static_assert(TONE_MAP_NEUTRAL == LX_TONE_MAP_NEUTRAL && TONE_MAP_ACES == LX_TONE_MAP_ACES, "tone maps");

struct Renderer {
    Device *device;
    Snapshot snapshot;
    DeviceScene scene;
    uint64_t revision; // Of the world, when the scene was built.
    Buffer view, sights;
    Frame frame;
    bool has_scene, has_frame, said_no_camera;
};

Renderer *renderer_create(Context *cx, Device *device) {
    Renderer *renderer = NEW(cx, Renderer, 1);
    if (renderer) renderer->device = device;
    return renderer;
}

static void free_scene(Renderer *renderer) {
    device_scene_free(&renderer->scene);
    snapshot_free(&renderer->snapshot);
    renderer->snapshot = (Snapshot){0};
    renderer->has_scene = false;
}

static void free_targets(Renderer *renderer) {
    buffer_free(&renderer->view);
    buffer_free(&renderer->sights);
    buffer_free(&renderer->frame.radiance);
    buffer_free(&renderer->frame.picture);
    renderer->frame.width = renderer->frame.height = 0;
}

void renderer_destroy(Renderer *renderer) {
    if (!renderer) return;
    free_scene(renderer);
    free_targets(renderer);
    mem_free(renderer);
}

const Frame *renderer_frame(const Renderer *renderer) {
    return renderer && renderer->has_frame ? &renderer->frame : NULL;
}

static bool sync_scene(Context *cx, Renderer *renderer, World *world) {
    if (renderer->has_scene && renderer->revision == world_revision(world)) return true;
    free_scene(renderer);
    renderer->revision = world_revision(world);
    renderer->has_scene =
        world_snapshot(cx, world, &renderer->snapshot) &&
        device_scene_build(cx, renderer->device, &renderer->snapshot, &(SceneOptions){0}, &renderer->scene);
    return renderer->has_scene;
}

static bool size_targets(Context *cx, Renderer *renderer, uint32_t width, uint32_t height) {
    Frame *frame = &renderer->frame;
    if (frame->width == width && frame->height == height) return true;
    free_targets(renderer);
    size_t pixels = (size_t)width * height;
    if (!buffer_create(cx, renderer->device, sizeof(View), &renderer->view) ||
        !buffer_create(cx, renderer->device, minu(width * height, PIXELS_A_DISPATCH) * sizeof(Sight),
                       &renderer->sights) ||
        !buffer_create(cx, renderer->device, pixels * pixel_size(LX_PIXELS_RGBA32F), &frame->radiance) ||
        !buffer_create(cx, renderer->device, pixels * pixel_size(LX_PIXELS_RGBA8), &frame->picture))
        return false;
    frame->width = width;
    frame->height = height;
    return true;
}

static uint32_t reference_bounces(const DeviceScene *scene, const lx_render_options *options) {
    if (!options->reference) return 0;
    if (options->bounces) return options->bounces;
    return scene->bakes.count ? scene->bakes.at[0]->options.bounces : LX_DESC(lx_bake_options).bounces;
}

static View view_from(const Renderer *renderer, const PlacedCamera *placed, const lx_render_options *options) {
    const lx_camera *camera = &placed->camera;
    Affine transform = device_scene_place(&renderer->scene, &placed->world_from_local);
    vec3 forward = unit_or(affine_vector(&transform, vec3(0, 0, 1)), vec3(0, 0, 1));
    vec3 right = unit_or(cross(forward, affine_vector(&transform, vec3(0, 1, 0))), basis_about(forward).x);
    bool orthographic = camera->projection == LX_ORTHOGRAPHIC;
    float half_height = orthographic ? camera->orthographic_size : tanf(radians_from(camera->fov_degrees / 2));
    return (View){.eye = pack3(affine_point(&transform, splat3(0))),
                  .right = pack3(right),
                  .up = pack3(cross(right, forward)),
                  .forward = pack3(forward),
                  .pixel_size = 2 * half_height / (float)renderer->frame.height,
                  .near = camera->near_plane,
                  .far = minf(camera->far_plane, FAR_AWAY),
                  .orthographic = orthographic,
                  .width = renderer->frame.width,
                  .height = renderer->frame.height,
                  .samples = options->samples,
                  .sample_bits = bits_for(options->samples),
                  .show = options->show,
                  .reference_bounces = reference_bounces(&renderer->scene, options)};
}

static bool shade_frame(Context *cx, Renderer *renderer, const View *view) {
    Frame *frame = &renderer->frame;
    if (!buffer_write(cx, &renderer->view, 0, view, sizeof *view)) return false;
    FrameArgs args = {
        renderer->scene.address, renderer->view.address, renderer->sights.address, frame->radiance.address, 0, 0};
    uint32_t pixels = frame->width * frame->height;
    for (args.first_pixel = 0; args.first_pixel < pixels; args.first_pixel += PIXELS_A_DISPATCH) {
        uint32_t count = minu(pixels - args.first_pixel, PIXELS_A_DISPATCH);
        for (args.sample_index = 0; args.sample_index < view->samples; args.sample_index++) {
            if (!RUN_KERNEL(cx, renderer->device, see_pixels, &args, count) ||
                !RUN_KERNEL(cx, renderer->device, shade_pixels, &args, count))
                return false;
            // Waiting now and then keeps each submission far below a driver's watchdog.
            if (args.sample_index % 4 == 3 && !device_scene_count_rays(cx, &renderer->scene, &frame->report.rays))
                return false;
        }
    }
    frame->report.paths = (uint64_t)pixels * view->samples;
    return true;
}

static bool blank_frame(Context *cx, Renderer *renderer) {
    if (!renderer->said_no_camera) log_warning(cx, "no camera is enabled, so the frame is black");
    renderer->said_no_camera = true;
    return buffer_clear(cx, &renderer->frame.radiance);
}

// Views of data, rather than of light, are shown as they are.
static bool develop_frame(Context *cx, Renderer *renderer, lx_show show) {
    Frame *frame = &renderer->frame;
    const lx_environment *environment = &renderer->snapshot.environment.settings;
    DevelopPixelsArgs args = {frame->radiance.address, frame->picture.address, 1, TONE_MAP_NONE};
    if (show == LX_SHOW_LIT || show == LX_SHOW_LIGHTMAP || show == LX_SHOW_PROBES) {
        if (environment->auto_exposure && !meter_exposure(cx, renderer->device, frame, &args.exposure)) return false;
        args.exposure *= environment->exposure;
        args.tone_map = environment->tone_map;
    }
    frame->report.exposure = args.exposure;
    return RUN_KERNEL(cx, renderer->device, develop_pixels, &args, frame->width * frame->height);
}

bool renderer_draw(Context *cx, Renderer *renderer, World *world, uint32_t width, uint32_t height,
                   const lx_render_options *options) {
    lx_frame_report *report = &renderer->frame.report;
    *report = LX_DESC(lx_frame_report);
    renderer->has_frame = false;
    double start = clock_seconds();
    if (!sync_scene(cx, renderer, world) || !size_targets(cx, renderer, width, height)) return false;
    report->sync_seconds = clock_seconds() - start;

    PlacedCamera camera;
    if (world_camera(world, &camera)) {
        View view = view_from(renderer, &camera, options);
        if (!shade_frame(cx, renderer, &view)) return false;
    } else if (!blank_frame(cx, renderer)) {
        return false;
    }
    renderer->has_frame =
        develop_frame(cx, renderer, options->show) && device_scene_count_rays(cx, &renderer->scene, &report->rays);
    report->draw_seconds = clock_seconds() - start - report->sync_seconds;
    return renderer->has_frame;
}
