// Pass: for each viewport and each sample, fills the visibility buffer and shades it.
#include "render/frame.h"

#include "shaders/frame/gbuffer.h"
#include "shaders/light/many_lights.h"

#define SLOT_BYTES (CHANNEL_TANGENT * sizeof(ChannelTexel) + 2 * sizeof(uint32_t))

// What kernels leave in FRAME_COUNTS.
typedef struct Counts {
    uint32_t entries[COVERAGE_POINTS];
    uint32_t needed[LIGHT_KINDS];
} Counts;

static uint32_t invocations_for(uint32_t width, uint32_t height) {
    return tiles_along(width) * tiles_along(height) * TILE_PIXELS;
}

// A frame is shaded in runs of tiles. A run is long enough to keep the device busy, and on the CPU short enough for its
// G-buffer to stay in the cache from kernel to kernel.
static uint32_t longest_run(const Frame *frame) {
    const DeviceInfo *device = device_info(frame->device);
    uint32_t run = minu(maxu(8 * device->width, 1u << 15), 1u << 21);
    while (run > 1u << 15 && run * SLOT_BYTES > device->memory_bytes / 32) run /= 2;
    return minu(run, invocations_for(frame->width, frame->height));
}

// One tile always fits, though each of its surfaces is lit on both sides.
static uint32_t slots_for(uint32_t run) { return run + run / 4 + TILE_PIXELS * (2 * MAX_TRANSPARENT_LAYERS + 1); }

static bool report_progress(Context *cx, const Frame *frame, const View *view, const FrameArgs *args, uint32_t count) {
    if (!frame->options.progress || view->asked_samples == 1) return true;
    float done = (float)args->first_index + (float)count * (float)(args->sample_index + 1) / (float)view->samples;
    return frame->options.progress(frame->options.progress_user, "draw",
                                   done / (float)invocations_for(view->width, view->height)) ||
           fail(cx, LX_ERROR_CANCELLED, "the frame was cancelled");
}

// Paths are few and slow, so they start first, and run beside the direct light.
static bool add_light(Context *cx, Device *device, const FrameArgs *args, const uint32_t needed[LIGHT_KINDS]) {
    const KernelRange lights[] = {{KERNEL_add_path_light, .end = needed[NEEDS_PATHS]},
                                  {KERNEL_add_direct_light, .end = needed[NEEDS_DIRECT] ? args->samples_shaded : 0}};
    return (!needed[NEEDS_PROBES] || RUN_KERNEL(cx, device, add_probe_light, args, args->samples_shaded)) &&
           (!args->caustics || RUN_KERNEL(cx, device, add_caustic_light, args, args->samples_shaded)) &&
           device_run_together(cx, device, lights, COUNT_OF(lights), args, sizeof *args) &&
           RUN_KERNEL(cx, device, accumulate, args, args->samples_shaded);
}

// Shades as many tiles at a time as are likely to fit the G-buffer, and fewer again if they do not. Shading layer 0
// also reads how many entries the other layers have.
static bool shade_samples(Context *cx, Frame *frame, FrameArgs args, uint32_t entries[COVERAGE_POINTS]) {
    const Buffer *buffer = &frame->buffers[FRAME_COUNTS];
    if (args.layer) {
        args.edges += (size_t)(args.layer - 1) * args.edge_capacity;
        args.history_weight = 1;
    }
    for (uint32_t left = entries[args.layer]; left;) {
        uint32_t tiles = (uint32_t)((float)args.slots / (1 + 1.1f * frame->chained_share)) / TILE_PIXELS;
        uint32_t count = args.samples_shaded = minu(left, maxu(tiles, 1) * TILE_PIXELS);
        Counts counts;
        if (!RUN_KERNEL(cx, frame->device, eval_materials, &args, count) ||
            !buffer_read(cx, buffer, 0, &counts, sizeof counts) || !buffer_clear(cx, buffer))
            return false;
        for (uint32_t layer = 1; layer < COVERAGE_POINTS; layer++) entries[layer] += counts.entries[layer];
        bool all_fit = count + counts.entries[COUNT_OF_CHAINED] <= args.slots;
        if (!args.layer || !all_fit) frame->chained_share = (float)counts.entries[COUNT_OF_CHAINED] / (float)count;
        if (!all_fit) continue;
        if (!add_light(cx, frame->device, &args, counts.needed)) return false;
        left -= count;
        args.first_index += count;
        if (args.layer) args.edges += count;
    }
    return true;
}

static bool shade_run(Context *cx, Frame *frame, const View *view, FrameArgs args, uint32_t count) {
    uint32_t earlier = frame->history.frames;
    for (uint32_t sample = 0; sample < view->asked_samples; sample++) {
        args.sample_index = earlier ? earlier - 1 : sample;
        args.weight = 1 / (float)(earlier + view->asked_samples);
        args.history_weight = sample ? 1 : (float)earlier * args.weight;
        uint32_t entries[COVERAGE_POINTS] = {count};
        if (!RUN_KERNEL(cx, frame->device, trace_primary, &args, count)) return false;
        for (args.layer = 0; args.layer < view->coverage; args.layer++)
            if (!shade_samples(cx, frame, args, entries)) return false;
        // The device's counters have 32 bits.
        if (sample % 4 == 3 && !gpu_scene_count_rays(cx, &frame->sync.scene, &frame->report.rays)) return false;
        if (!report_progress(cx, frame, view, &args, count)) return false;
    }
    return true;
}

static bool shade_viewport(Context *cx, Frame *frame, const Viewport *viewport, SignalsAddress signals) {
    const View *view = &viewport->view;
    uint32_t capacity = longest_run(frame);
    if (!frame->history.frames &&
        !frame_reserve(cx, frame, FRAME_EDGES, (size_t)(view->coverage - 1) * capacity * sizeof(VisibilitySample)))
        return false;
    FrameArgs args = {.scene = frame->sync.scene.address,
                      .view = viewport->address,
                      .visibility = frame_address(frame, FRAME_VISIBILITY),
                      .edges = frame_address(frame, FRAME_EDGES),
                      .counts = frame_address(frame, FRAME_COUNTS),
                      .radiance = frame_address(frame, FRAME_RADIANCE),
                      .channels = frame_address(frame, FRAME_CHANNELS),
                      .links = frame_address(frame, FRAME_LINKS),
                      .caustics = frame->caustics.root.address,
                      .signals = signals,
                      .edge_capacity = capacity,
                      .slots = slots_for(capacity)};
    uint32_t count = invocations_for(view->width, view->height);
    for (; args.first_index < count; args.first_index += capacity)
        if (!shade_run(cx, frame, view, args, minu(count - args.first_index, capacity))) return false;
    frame->report.rays += (uint64_t)view->width * view->height * view->asked_samples * view->coverage;
    frame->report.paths += (uint64_t)view->width * view->height * view->asked_samples;
    return true;
}

static size_t channels_for(Scene *scene, bool is_denoised) {
    if (has(scene->flags, SCENE_HAS_LAYERS)) return CHANNELS;
    return is_denoised ? CHANNEL_TANGENT : has_many_lights(scene) ? CHANNEL_SPECULAR_DIRECT : CHANNEL_SHADOWED;
}

static bool shade_frame(Context *cx, Frame *frame) {
    SignalsAddress signals;
    if (!denoiser_begin(cx, frame, &signals)) return false;
    size_t slots = slots_for(longest_run(frame));
    size_t channels = channels_for(&frame->sync.scene.root, signals != NULL);
    if (!frame_reserve(cx, frame, FRAME_RADIANCE, frame_pixels(frame) * sizeof(Float4)) ||
        !frame_reserve(cx, frame, FRAME_CHANNELS, slots * channels * sizeof(ChannelTexel)) ||
        !frame_reserve(cx, frame, FRAME_LINKS, 2 * slots * sizeof(uint32_t)) ||
        !frame_reserve(cx, frame, FRAME_COUNTS, sizeof(Counts)) || !buffer_clear(cx, &frame->buffers[FRAME_COUNTS]) ||
        (frame_has_margins(frame) && !frame->history.frames && !buffer_clear(cx, &frame->buffers[FRAME_RADIANCE])))
        return false;
    for (size_t i = 0; i < frame->viewports.count; i++)
        if (!shade_viewport(cx, frame, &frame->viewports.at[i], signals)) return false;
    frame->history.frames++;
    return true;
}

const Pass shade_pass = {"shade", .wanted = frame_is_shaded, .run = shade_frame,
                         .pixel_bytes = sizeof(Float4) + sizeof(VisibilitySample),
                         PASS_KERNELS(KERNEL_trace_primary, KERNEL_eval_materials, KERNEL_add_direct_light,
                                      KERNEL_add_probe_light, KERNEL_add_path_light, KERNEL_accumulate)};
