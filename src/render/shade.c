// Pass: for each viewport and each sample, fills the visibility buffer and shades it.
#include "render/weather.h"

#include "shaders/frame/path_reuse.h"
#include "shaders/frame/visibility.h"
#include "shaders/light/many_lights.h"

// A frame aims to take this much, or a 64th of a card that has more to spare. Its G-buffer has what the other buffers
// leave, but no less than the second, since a GPU idles at the end of each run.
#define FRAME_BYTES (400u << 20)
#define LEAST_GBUFFER_BYTES (104u << 20)
#define EDGE_BYTES 16            // For each pixel, roughly: the lists of edges, and the radiance cache.
#define CHAINED_SHARE_KEPT 0.95f // From run to run, so that a part of the frame that has much glass is not forgotten.
#define TILE_SLOTS \
    (TILE_PIXELS * (2 * MAX_TRANSPARENT_LAYERS + 2)) // One tile, though each of its surfaces is lit on both sides.

// What kernels leave in FRAME_COUNTS.
typedef struct Counts {
    uint32_t chained, edges;
    uint32_t needed[NEEDS_PATHS];
    uint32_t paths[PATH_LISTS];
} Counts;

static size_t channels_for(const Frame *frame) {
    Scene *scene = &frame->sync->scene.root;
    if (has(scene->flags, SCENE_HAS_LAYERS)) return CHANNELS;
    if (!frame->is_denoised) return has_many_lights(scene) ? CHANNEL_TANGENT : CHANNEL_DIRECT;
    return has(scene->flags, SCENE_HAS_STOCHASTIC_LIGHTS) ? CHANNEL_RATIO_SCALE : CHANNEL_SHADOWS;
}

static size_t slot_bytes(const Frame *frame) {
    return channels_for(frame) * sizeof(ChannelTexel) +
           (frame->is_denoised ? LINK_WORDS : 1 + PATH_ARRAYS) * sizeof(uint32_t);
}

static size_t gbuffer_allowance(const Frame *frame) {
    uint64_t others = frame_bytes(frame) + (uint64_t)EDGE_BYTES * frame_pixels(frame);
    if (frame->is_denoised) others += denoiser_bytes(frame);
    uint64_t memory = device_info(frame->device)->memory_bytes,
             aim = memory / 64 > FRAME_BYTES ? memory / 64 : FRAME_BYTES;
    return smaller_size(aim - smaller_size(others, aim - LEAST_GBUFFER_BYTES), memory / 32);
}

// A frame is shaded in runs of tiles. A run is long enough to keep the device busy, and on the CPU short enough for its
// G-buffer to stay in the cache from kernel to kernel.
static uint32_t gbuffer_slots(const Frame *frame) {
    uint32_t run = minu(maxu(8 * device_info(frame->device)->width, 1u << 15),
                        view_invocations(&(View){.width = frame->width, .height = frame->height}));
    uint32_t allowed = (uint32_t)smaller_size(gbuffer_allowance(frame) / slot_bytes(frame), MOST_SLOTS);
    return maxu(minu(run + run / 4, allowed), TILE_SLOTS);
}

// The first of the fewest equal runs that are likely to fit, with the surfaces behind their transparent ones.
static uint32_t next_run(const Frame *frame, uint32_t slots, uint32_t left) {
    uint32_t most = maxu((uint32_t)((float)slots / (1 + 1.1f * frame->chained_share)) / TILE_PIXELS, 1);
    uint32_t tiles = (left - 1) / TILE_PIXELS + 1, runs = (tiles - 1) / most + 1;
    return minu(((tiles - 1) / runs + 1) * TILE_PIXELS, left);
}

static bool report_progress(Context *cx, const Frame *frame, const View *view, const FrameArgs *args, uint32_t count) {
    if (!frame->options.progress || view->asked_samples == 1) return true;
    float done = (float)args->first_index + (float)count * (float)(args->sample_index + 1) / (float)view->samples;
    return frame->options.progress(frame->options.progress_user, "draw", done / (float)view_invocations(view)) ||
           fail(cx, LX_ERROR_CANCELLED, "the frame was cancelled");
}

// Paths are few and slow, so they start first, and run beside the direct light.
static bool add_light(Context *cx, Device *device, const FrameArgs *args, const Counts *counts) {
    uint32_t samples = args->samples_shaded, paths = 0;
    for (uint32_t list = 0; list < PATH_LISTS; list++) paths += counts->paths[list];
    const KernelRange lights[] = {{KERNEL_add_path_light, .end = paths},
                                  {KERNEL_add_direct_light, .end = counts->needed[NEEDS_DIRECT] ? samples : 0}};
    return (!counts->needed[NEEDS_PROBES] || RUN_KERNEL(cx, device, add_probe_light, args, samples)) &&
           (!args->caustics || RUN_KERNEL(cx, device, add_caustic_light, args, samples)) &&
           device_run_together(cx, device, lights, COUNT_OF(lights), args, sizeof *args) &&
           RUN_KERNEL(cx, device, accumulate, args, samples);
}

// The radiance cache's paths are fewer and slower still, and run beside a frame's first camera rays.
static bool trace_camera_rays(Context *cx, Frame *frame, const FrameArgs *args, uint32_t count) {
    HostRadianceCache *cache = &frame->radiance_cache;
    bool has_votes = cache->has_votes;
    cache->has_votes = false;
    const KernelRange kernels[] = {{KERNEL_update_radiance_cache, .end = has_votes ? RADIANCE_SLOTS : 0},
                                   {KERNEL_trace_primary, .end = count}};
    return device_run_together(cx, frame->device, kernels, COUNT_OF(kernels), args, sizeof *args) &&
           (!has_votes || buffer_clear(cx, &cache->voted_count));
}

static bool fill_gbuffer(Context *cx, Frame *frame, const View *view, const FrameArgs *args) {
    return weather_find_shelter(cx, frame, view, args) &&
           RUN_KERNEL(cx, frame->device, eval_materials, args, args->samples_shaded) &&
           (!view->reuse_bits || args->layer ||
            RUN_KERNEL(cx, frame->device, plan_path_reuse, args, args->samples_shaded));
}

// Shades as many tiles at a time as are likely to fit the G-buffer, and fewer again if they do not. It adds to `edges`
// the entries of layer 1 that have been counted meanwhile.
static bool shade_layer(Context *cx, Frame *frame, const View *view, FrameArgs args, uint32_t left, uint32_t *edges) {
    const Buffer *counted = &frame->buffers[FRAME_COUNTS];
    while (left) {
        uint32_t count = args.samples_shaded = next_run(frame, args.slots, left);
        Counts counts;
        if (!fill_gbuffer(cx, frame, view, &args) || !buffer_read(cx, counted, 0, &counts, sizeof counts)) return false;
        *edges += counts.edges;
        bool all_fit = count + counts.chained <= args.slots;
        float share = (float)counts.chained / (float)count;
        if (!args.layer || !all_fit) frame->chained_share = maxf(share, CHAINED_SHARE_KEPT * frame->chained_share);
        if ((all_fit && !add_light(cx, frame->device, &args, &counts)) || !buffer_clear(cx, counted)) return false;
        if (!all_fit) continue;
        left -= count;
        args.first_index += count;
        if (args.layer) args.edges += count;
    }
    return true;
}

// Traces the centres of a view's pixels, lists those that lie on edges, and sets `count` to how many they are.
static bool list_edge_pixels(Context *cx, Frame *frame, const View *view, const FrameArgs *args, CoverageArgs *coverage,
                             uint32_t *count) {
    if (!frame_reserve(cx, frame, FRAME_EDGE_PIXELS, frame_pixels(frame) * sizeof(uint32_t))) return false;
    coverage->edge_pixels = frame_address(frame, FRAME_EDGE_PIXELS);
    const Buffer *counted = &frame->buffers[FRAME_COUNTS];
    return trace_camera_rays(cx, frame, args, view_invocations(view)) &&
           RUN_KERNEL(cx, frame->device, find_edges, coverage, view_invocations(view)) &&
           buffer_read(cx, counted, offsetof(Counts, edges), count, sizeof *count) && buffer_clear(cx, counted);
}

// One sample of each pixel, with a visibility sample for each surface that its coverage points see.
static bool shade_with_coverage(Context *cx, Frame *frame, const View *view, FrameArgs args) {
    uint32_t pixels = view->width * view->height, covered = view_invocations(view), edges = 0;
    CoverageArgs coverage = {args.scene, args.view, args.visibility, .count = &args.counts[COUNT_OF_EDGES]};
    bool is_adaptive = frame_pixels(frame) > SMALL_FRAME_PIXELS;
    if (is_adaptive && !list_edge_pixels(cx, frame, view, &args, &coverage, &covered)) return false;
    frame->report.rays += is_adaptive ? pixels + (uint64_t)covered * COVERAGE_POINTS : pixels * COVERAGE_POINTS;

    size_t edge_bytes = (size_t)covered * (COVERAGE_POINTS - 1) * sizeof(VisibilitySample);
    if (!buffer_reserve(cx, frame->device, edge_bytes, 0, &frame->buffers[FRAME_EDGES])) return false;
    coverage.edges = args.edges = frame_address(frame, FRAME_EDGES);
    args.weight = 1;
    if (!RUN_KERNEL(cx, frame->device, trace_coverage, &coverage, covered) ||
        !shade_layer(cx, frame, view, args, view_invocations(view), &edges))
        return false;
    args.layer = 1;
    args.history_weight = 1;
    return shade_layer(cx, frame, view, args, edges, &edges);
}

static bool shade_run(Context *cx, Frame *frame, const View *view, FrameArgs args, uint32_t count) {
    uint32_t earlier = frame->history.frames, edges = 0;
    for (uint32_t sample = 0; sample < view->asked_samples; sample++) {
        args.sample_index = earlier ? earlier - 1 : sample;
        args.weight = 1 / (float)(earlier + view->asked_samples);
        args.history_weight = sample ? 1 : (float)earlier * args.weight;
        if (!trace_camera_rays(cx, frame, &args, count) || !shade_layer(cx, frame, view, args, count, &edges))
            return false;
        // The device's counters have 32 bits.
        if (sample % 4 == 3 && !gpu_scene_count_rays(cx, &frame->sync->scene, &frame->report.rays)) return false;
        if (!report_progress(cx, frame, view, &args, count)) return false;
    }
    return true;
}

static bool shade_viewport(Context *cx, Frame *frame, const Viewport *viewport, SignalsAddress signals) {
    const View *view = &viewport->view;
    uint32_t slots = gbuffer_slots(frame), count = view_invocations(view);
    ChannelTexel *channels = frame_address(frame, FRAME_SCRATCH);
    FrameArgs args = {.scene = frame->sync->scene.address,
                      .view = viewport->address,
                      .visibility = frame_address(frame, FRAME_VISIBILITY),
                      .counts = frame_address(frame, FRAME_COUNTS),
                      .radiance = frame_address(frame, FRAME_RADIANCE),
                      .channels = channels,
                      .links = (uint32_t *)(channels + channels_for(frame) * slots),
                      .caustics = frame->caustics.root.address,
                      .signals = signals,
                      .slots = slots};
    uint64_t samples = (uint64_t)view->width * view->height * view->asked_samples;
    frame->report.paths += samples;
    if (view->coverage > 1) return shade_with_coverage(cx, frame, view, args);
    frame->report.rays += samples;
    for (uint32_t run; args.first_index < count; args.first_index += run) {
        run = next_run(frame, slots, count - args.first_index);
        if (!shade_run(cx, frame, view, args, run)) return false;
    }
    return true;
}

// Clouds may have all light traced, and wet ground adds reflections. Making room only then would stall a frame.
static bool make_room_for_weather(Context *cx, Frame *frame) {
    bool may_trace = frame->is_denoised || world_weather_may_outdate_bake(frame->world);
    if (!frame->viewports.count || !frame_is_real_time(frame) || !world_weather(frame->world)->exists || !may_trace)
        return true;
    Frame traced = *frame;
    traced.is_denoised = true;
    return denoiser_reserve(cx, frame) && frame_reserve_scratch(cx, frame, frame_images_bytes(frame)) &&
           frame_reserve_scratch(cx, frame, gbuffer_slots(&traced) * slot_bytes(&traced));
}

static bool shade_frame(Context *cx, Frame *frame) {
    SignalsAddress signals;
    if (!make_room_for_weather(cx, frame) || !denoiser_begin(cx, frame, &signals)) return false;
    size_t gbuffer_bytes = gbuffer_slots(frame) * slot_bytes(frame);
    Buffer *scratch = &frame->buffers[FRAME_SCRATCH];
    if (scratch->size / 20 > gbuffer_bytes + frame_images_bytes(frame)) buffer_free(scratch);
    if (!frame_reserve(cx, frame, FRAME_RADIANCE, frame_pixels(frame) * sizeof(Float4)) ||
        !frame_reserve_scratch(cx, frame, gbuffer_bytes) || !frame_reserve(cx, frame, FRAME_COUNTS, sizeof(Counts)) ||
        !buffer_clear(cx, &frame->buffers[FRAME_COUNTS]) ||
        (frame_has_margins(frame) && !frame->history.frames && !buffer_clear(cx, &frame->buffers[FRAME_RADIANCE])))
        return false;
    for (size_t i = 0; i < frame->viewports.count; i++)
        if (!shade_viewport(cx, frame, &frame->viewports.at[i], signals)) return false;
    frame->history.frames++;
    return true;
}

const Pass shade_pass = {
    "shade", .wanted = frame_is_shaded, .run = shade_frame, .pixel_bytes = sizeof(Float4) + sizeof(VisibilitySample),
    PASS_KERNELS(KERNEL_trace_primary, KERNEL_find_edges, KERNEL_trace_coverage, KERNEL_eval_materials,
                 KERNEL_plan_path_reuse, KERNEL_update_radiance_cache, KERNEL_add_direct_light, KERNEL_add_probe_light,
                 KERNEL_add_path_light, KERNEL_accumulate)};
