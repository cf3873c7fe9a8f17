// Pass: finds the cameras that are drawn, and what clears each one's viewport.
#include "render/frame.h"

#include "shaders/light/light_sampling.h"

_Static_assert(SHOW_LIT == LX_SHOW_LIT && SHOW_PROBES == LX_SHOW_PROBES, "views");
_Static_assert(FOG_LINEAR == LX_FOG_LINEAR && FOG_EXP2 == LX_FOG_EXP2, "fogs");

uint32_t reference_bounces(const Frame *frame) {
    const GpuScene *scene = &frame->sync->scene;
    if (!frame->options.reference) return 0;
    if (frame->options.bounces) return frame->options.bounces;
    return scene->bakes.count ? scene->bakes.at[0]->options.bounces : LX_ALL_BOUNCES;
}

static lx_vec4 clear_color_of(const Frame *frame, const Entity *camera) {
    if (camera && camera->camera->has_clear_color) return camera->camera->clear_color;
    return frame_environment(frame)->has_clear_color ? frame_environment(frame)->clear_color
                                                     : frame->options.clear_color;
}

static View view_from(const Frame *frame, const Entity *camera, const Frustum *frustum) {
    const lx_render_options *options = &frame->options;
    Affine scene_from_view = gpu_scene_from_world(&frame->sync->scene, &frustum->world_from_view);
    const lx_environment *environment = frame_environment(frame);
    const double *origin = frame->sync->scene.origin;
    bool cleared = camera->camera->has_clear_color || environment->has_clear_color || !environment->show_sky;
    lx_quality quality = frame_quality(frame);
    bool traces_bounces = quality == LX_QUALITY_HIGH && !options->reference && options->show == LX_SHOW_LIT;
    return (View){.eye = pack3(affine_point(&scene_from_view, splat3(0))),
                  .right = pack3(affine_vector(&scene_from_view, vec3(1, 0, 0))),
                  .up = pack3(affine_vector(&scene_from_view, vec3(0, 1, 0))),
                  .forward = pack3(affine_vector(&scene_from_view, vec3(0, 0, -1))),
                  .pixel_size = (float)frustum_pixel_size(frustum),
                  .near = (float)frustum->near,
                  .far = minf((float)frustum->far, FAR_AWAY),
                  .orthographic = frustum->orthographic,
                  .left = frustum->rect.left,
                  .top = frustum->rect.top,
                  .width = frustum->rect.width,
                  .height = frustum->rect.height,
                  .frame_width = frame->width,
                  .coverage = options->samples == 1 && options->coverage_samples > 1 ? COVERAGE_POINTS : 1,
                  .shows_sky = options->show == LX_SHOW_LIT && !cleared && world_active_environment(frame->world),
                  .samples = options->samples,
                  .sample_bits = bits_for(options->samples),
                  .show = options->show,
                  .reference_bounces = reference_bounces(frame),
                  .asked_samples = options->samples,
                  .traces_sky =
                      quality == LX_QUALITY_HIGH || options->reference || frame->sync->scene.root.environment.pixels,
                  .light_budget = quality == LX_QUALITY_HIGH ? LIGHT_SAMPLES_PRIMARY : LIGHT_SAMPLES_PRIMARY / 2,
                  .occludes_voxels = quality != LX_QUALITY_LOW,
                  .reads_bake = !options->reference && !(traces_bounces && frame->sync->desc.bake_is_stale),
                  .traces_bounces = traces_bounces,
                  .fog = {environment->fog_mode,
                          {environment->fog_nits.x, environment->fog_nits.y, environment->fog_nits.z},
                          environment->fog_density,
                          environment->fog_start,
                          environment->fog_end,
                          environment->fog_falloff},
                  .runs_plugins = has(frame->features, LX_FEATURE_MATERIAL_PLUGINS),
                  .origin = {(float)origin[0], (float)origin[1], (float)origin[2]}};
}

bool frame_send_views(Context *cx, Frame *frame) {
    for (size_t i = 0; i < frame->viewports.count; i++)
        if (!buffer_write(cx, &frame->buffers[FRAME_VIEWS], i * sizeof(View), &frame->viewports.at[i].view,
                          sizeof(View)))
            return false;
    return true;
}

static bool find_views(Context *cx, Frame *frame) {
    frame->viewports.count = 0;
    frame->clear_color = clear_color_of(frame, frame_next_camera(frame, NULL));
    for (Entity *camera = NULL; (camera = frame_next_camera(frame, camera));) {
        Frustum frustum = frustum_of(camera, frame->width, frame->height);
        if (!frustum.rect.width || !frustum.rect.height) continue;
        Viewport viewport = {camera, frustum, view_from(frame, camera, &frustum), NULL, clear_color_of(frame, camera)};
        if (!array_push(cx, &frame->viewports, viewport)) return false;
    }
    frame->report.cameras = (uint32_t)frame->viewports.count;
    if (!frame_reserve(cx, frame, FRAME_VIEWS, frame->viewports.count * sizeof(View))) return false;
    for (size_t i = 0; i < frame->viewports.count; i++)
        frame->viewports.at[i].address = (View *)frame_address(frame, FRAME_VIEWS) + i;
    return true;
}

const Pass views_pass = {"views", .run = find_views};
