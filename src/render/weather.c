// Pass: rain and snow. They are drawn over the finished radiance, so no temporal filter ever sees them.
#include "render/weather.h"

#include "gpu_scene/weather.h"
#include "shaders/frame/trace_shelter.h"
#include "shaders/light/weathered_sky.h"
#include "shaders/post/blend_drops.h"

// ---- Shelter ----

static bool shows_weather(const Frame *frame) {
    return frame->sync->scene.root.weather.noise && frame->options.show == LX_SHOW_LIT;
}

// A view's first samples have its shelter map traced beside them.
bool weather_find_shelter(Context *cx, Frame *frame, const View *view, const FrameArgs *args) {
    if (!shows_weather(frame)) return true;
    GpuScene *scene = &frame->sync->scene;
    bool is_first = !args->layer && !args->first_index && (view->asked_samples == 1 || !args->sample_index);
    bool has_ground = has_weathered_ground(&scene->root),
         maps = is_first && (has_ground || has_weather_fog(&scene->root));
    bool subsamples = has_ground && view->samples == 1 && frame_pixels(frame) > SMALL_FRAME_PIXELS;
    uint32_t all = has_ground ? args->samples_shaded : 0,
             lattice = args->layer ? 0 : all / TILE_PIXELS * LATTICE_PIXELS;
    const KernelRange kernels[] = {{KERNEL_trace_shelter_map, .end = maps ? SHELTER_TEXELS + SKY_PROBE_RAYS : 0},
                                   {KERNEL_trace_shelter, .end = subsamples ? lattice : all}};
    FrameArgs first = *args, second = *args;
    first.shelter_step = subsamples ? SHELTER_ON_LATTICE : SHELTER_EVERYWHERE;
    second.shelter_step = SHELTER_OFF_LATTICE;
    return (!maps || gpu_scene_begin_shelter_map(cx, scene, view->eye)) &&
           device_run_together(cx, frame->device, kernels, COUNT_OF(kernels), &first, sizeof first) &&
           (!subsamples || RUN_KERNEL(cx, frame->device, trace_shelter, &second, all));
}

// ---- Drops ----

static Fall fall_of(const Weather *weather, float share, float speed, float box) {
    double period = (double)box * (SPEED_STEPS << (DROP_LEVELS - 1));
    double travel[3] = {weather->blown[0], -speed * weather->seconds, weather->blown[1]};
    for (int axis = 0; axis < 3; axis++) travel[axis] = fmod(travel[axis], period) / box;
    vec2 wind = wind_velocity(&weather->now);
    return (Fall){share, {wind[0], -speed, wind[1]}, {(float)travel[0], (float)travel[1], (float)travel[2]}};
}

static bool draw_view(Context *cx, Frame *frame, const Viewport *viewport) {
    const View *view = &viewport->view;
    const GpuScene *scene = &frame->sync->scene;
    const Weather *weather = &frame->sync->desc.weather;
    float box = view->orthographic ? 1.5f * view->pixel_size * (float)maxu(view->width, view->height) : SMALLEST_BOX;
    float both = maxf(weather->now.rain + weather->now.snow, 1);
    vec3 middle = (unpack3(scene->root.weather.low) + unpack3(scene->root.weather.high)) * 0.5f;
    DropArgs args = {scene->address,
                     viewport->address,
                     frame_address(frame, FRAME_VISIBILITY),
                     frame_address(frame, FRAME_DROPS),
                     frame_address(frame, FRAME_STRONGEST_DROPS),
                     fall_of(weather, powf(weather->now.rain, 1.5f) / both, RAIN_SPEED, box),
                     fall_of(weather, weather->now.snow / both, SNOW_SPEED, box),
                     box,
                     dot(middle - unpack3(view->eye), unpack3(view->forward)),
                     .lane_bits = device_info(frame->device)->kind == LX_DEVICE_GPU ? 5 : 0};
    BlendDropsArgs blend = {args.drops, args.strongest, frame_address(frame, frame->picture),
                            frame_address(frame, FRAME_WITH_DROPS)};
    frame->picture = FRAME_WITH_DROPS;
    return buffer_clear(cx, &frame->buffers[FRAME_STRONGEST_DROPS]) &&
           RUN_KERNEL(cx, frame->device, place_drops, &args, DROP_COUNT) &&
           RUN_KERNEL(cx, frame->device, draw_drops, &args, DROP_COUNT << args.lane_bits) &&
           RUN_KERNEL(cx, frame->device, blend_drops, &blend, frame_pixels(frame));
}

// The buffers are made as soon as there is any weather, so that the first drop stalls nothing.
static bool draw_precipitation(Context *cx, Frame *frame) {
    if (!frame_reserve(cx, frame, FRAME_DROPS, DROP_COUNT * sizeof(Drop)) ||
        !frame_reserve(cx, frame, FRAME_STRONGEST_DROPS, frame_pixels(frame) * sizeof(uint32_t)) ||
        !frame_reserve(cx, frame, FRAME_WITH_DROPS, frame_pixels(frame) * sizeof(Float4)))
        return false;
    const lx_weather_desc *now = &frame->sync->desc.weather.now;
    for (size_t i = 0; i < frame->viewports.count && now->rain + now->snow > 0; i++)
        if (!draw_view(cx, frame, &frame->viewports.at[i])) return false;
    return true;
}

const Pass precipitation_pass = {"precipitation",
                                 .wanted = shows_weather,
                                 .run = draw_precipitation,
                                 .pixel_bytes = sizeof(uint32_t) + sizeof(Float4),
                                 .kernel_features = FEATURE_WEATHER,
                                 PASS_KERNELS(KERNEL_trace_shelter_map, KERNEL_trace_shelter, KERNEL_place_drops,
                                              KERNEL_draw_drops, KERNEL_blend_drops)};
