// Pass: denoises each signal that shading has left, and adds it to the radiance.
#include "render/frame.h"

#include "shaders/frame/path_reuse.h"
#include "shaders/temporal/denoiser.h"

#define MOST_DENOISED_SAMPLES 256 // A mean of more would outgrow a PackedColor's precision.
#define MOST_DENOISED_PIXELS (1u << 24)
#define FRAMES_WHILE_CHANGING 12 // The longest history while the light may be changing, and for so long after.

static void signal_state_free(SignalState *state) {
    Buffer *buffers[] = {&state->samples, &state->surfaces, &state->history, &state->planes};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) buffer_free(buffers[i]);
    state->has_history = false;
}

void denoiser_free(Denoiser *denoiser) {
    for (uint32_t signal = 0; signal < SIGNALS; signal++) signal_state_free(&denoiser->signals[signal]);
    Buffer *buffers[] = {&denoiser->root, &denoiser->present, &denoiser->edge_surfaces, &denoiser->changes};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) buffer_free(buffers[i]);
    denoiser->sent_root = (Signals){0};
}

static bool reserve_pixels(Context *cx, const Frame *frame, Buffer *buffer, size_t pixel_bytes) {
    return frame_reserve_buffer(cx, frame, buffer, frame_pixels(frame) * pixel_bytes);
}

static bool may_have_signal(const Frame *frame, uint32_t signal) {
    const Scene *root = &frame->sync->scene.root;
    if (signal == SIGNAL_SHADOWS) return has(root->flags, SCENE_HAS_STOCHASTIC_LIGHTS) && frame_is_real_time(frame);
    bool traces =
        !frame->viewports.at[0].view.reads_bake || !root->probe_volumes || root->unbaked_tree || root->unbaked_lux > 0;
    // A puddle is a mirror, and so has noise only where what it shows has.
    if (signal == SIGNAL_SPECULAR) return root->dfg.ggx || root->dfg.sheen || (traces && root->weather.noise);
    return traces;
}

static bool has_edge_samples(const Frame *frame) {
    return frame->options.samples > 1 || frame->options.coverage_samples > 1;
}

uint64_t denoiser_bytes(const Frame *frame) {
    size_t kept = frame_is_real_time(frame) ? sizeof(SignalEstimate) + sizeof(PixelPlane) : 0, bytes = 0;
    for (uint32_t signal = 0; signal < SIGNALS; signal++)
        if (may_have_signal(frame, signal)) bytes += sizeof(SignalSample) + sizeof(PixelSurface) + kept;
    if (bytes && has_edge_samples(frame)) bytes += sizeof(PixelSurface);
    return (uint64_t)bytes * frame_pixels(frame);
}

bool denoiser_suits(const Frame *frame) {
    if (!frame->viewports.count || !frame->viewports.at[0].view.traces_bounces ||
        frame->options.samples > MOST_DENOISED_SAMPLES || frame_pixels(frame) > MOST_DENOISED_PIXELS)
        return false;
    uint64_t bytes = denoiser_bytes(frame);
    return bytes && frame_bytes(frame) + bytes + frame_images_bytes(frame) <= frame->memory_limit;
}

static uint32_t longest_history(uint32_t calm_frames) {
    return calm_frames < FRAMES_WHILE_CHANGING ? FRAMES_WHILE_CHANGING : CONVERGED_FRAMES;
}

static void notice_changes(Frame *frame) {
    Denoiser *denoiser = &frame->denoiser;
    bool has_changed = frame->previous.count && denoiser->light_revision != frame->sync->light_revision;
    denoiser->frames_since_change = !frame->previous.count ? CONVERGED_FRAMES
                                    : has_changed          ? 0
                                                           : minu(denoiser->frames_since_change + 1, CONVERGED_FRAMES);
    denoiser->light_revision = frame->sync->light_revision;
}

bool denoiser_reserve(Context *cx, Frame *frame) {
    const size_t pixel_bytes[] = {sizeof(SignalSample), sizeof(PixelSurface), sizeof(SignalEstimate),
                                  sizeof(PixelPlane)};
    uint64_t most =
        (SIGNALS + 1) * (pixel_bytes[0] + pixel_bytes[1] + pixel_bytes[2] + pixel_bytes[3]) * frame_pixels(frame);
    if (frame_pixels(frame) > MOST_DENOISED_PIXELS || frame_bytes(frame) + most > frame->memory_limit) return true;
    for (uint32_t signal = 0; signal < SIGNALS; signal++) {
        SignalState *state = &frame->denoiser.signals[signal];
        Buffer *buffers[] = {&state->samples, &state->surfaces, &state->history, &state->planes};
        for (size_t i = 0; i < COUNT_OF(buffers) && (signal != SIGNAL_SHADOWS || may_have_signal(frame, signal)); i++)
            if (!reserve_pixels(cx, frame, buffers[i], pixel_bytes[i])) return false;
    }
    return !has_edge_samples(frame) || reserve_pixels(cx, frame, &frame->denoiser.edge_surfaces, sizeof(PixelSurface));
}

bool denoiser_begin(Context *cx, Frame *frame, SignalsAddress *address) {
    Denoiser *denoiser = &frame->denoiser;
    notice_changes(frame);
    denoiser->has_noise = false;
    Signals signals = {0};
    for (uint32_t signal = 0; signal < SIGNALS; signal++) {
        SignalState *state = &denoiser->signals[signal];
        bool wanted = frame->is_denoised && may_have_signal(frame, signal);
        state->has_history &= wanted && frame->previous.count;
        if (!wanted) continue;
        if (!reserve_pixels(cx, frame, &state->samples, sizeof(SignalSample)) ||
            !reserve_pixels(cx, frame, &state->surfaces, sizeof(PixelSurface)))
            return false;
        signals.of[signal] = (SignalBuffers){state->samples.address, state->surfaces.address};
    }
    if (!radiance_cache_begin(cx, frame, longest_history(denoiser->frames_since_change), &signals.cache)) return false;
    if (frame->is_denoised) {
        if ((has_edge_samples(frame) && !reserve_pixels(cx, frame, &denoiser->edge_surfaces, sizeof(PixelSurface))) ||
            !frame_reserve_buffer(cx, frame, &denoiser->present, SIGNALS * sizeof(uint32_t)) ||
            !buffer_clear(cx, &denoiser->present))
            return false;
        signals.edge_surfaces = denoiser->edge_surfaces.address;
        signals.present = denoiser->present.address;
    }
    if (!frame_reserve_buffer(cx, frame, &denoiser->root, sizeof signals) ||
        (!same_bits(&signals, &denoiser->sent_root, sizeof signals) &&
         !buffer_write(cx, &denoiser->root, 0, &signals, sizeof signals)))
        return false;
    denoiser->sent_root = signals;
    *address = denoiser->root.address;
    return true;
}

// Each doubles the filter's reach, up to an eighth of the frame.
static uint32_t filter_steps(const Frame *frame, uint32_t signal, uint32_t first_stride) {
    uint32_t most = signal == SIGNAL_SHADOWS ? 3 : 5;
    return minu(bits_for(minu(frame->width, frame->height) / 8 / first_stride), most);
}

static bool denoise_signal(Context *cx, Frame *frame, uint32_t signal) {
    Denoiser *denoiser = &frame->denoiser;
    SignalState *state = &denoiser->signals[signal];
    uint32_t spacing = signal == SIGNAL_SHADOWS ? 1 : 1u << block_width_bits(frame->viewports.at[0].view.reuse_bits);
    uint32_t pixels = frame_pixels(frame);
    uint32_t tiles = change_tiles_along(frame->width, spacing) * change_tiles_along(frame->height, spacing);
    bool keeps_history = frame_is_real_time(frame);
    if ((keeps_history && !(reserve_pixels(cx, frame, &state->history, sizeof(SignalEstimate)) &&
                            reserve_pixels(cx, frame, &state->planes, sizeof(PixelPlane)))) ||
        !frame_reserve_scratch(cx, frame, frame_images_bytes(frame)) ||
        !frame_reserve_buffer(cx, frame, &denoiser->changes, tiles * sizeof(TileChange)))
        return false;

    // A reflection changes with the view too.
    uint32_t calm_frames = signal == SIGNAL_SPECULAR ? frame->history.still_frames : denoiser->frames_since_change;
    bool may_change = calm_frames < FRAMES_WHILE_CHANGING;
    SignalArgs args = {.frame = frame_address(frame, FRAME_REPROJECTION),
                       .samples = state->samples.address,
                       .surfaces = state->surfaces.address,
                       .edge_surfaces = denoiser->edge_surfaces.address,
                       .planes = keeps_history ? state->planes.address : NULL,
                       .history = keeps_history ? state->history.address : NULL,
                       .source = frame_scratch_image(frame, 0),
                       .target = frame_scratch_image(frame, 1),
                       .changes = may_change && state->has_history ? denoiser->changes.address : NULL,
                       .radiance = frame_address(frame, FRAME_RADIANCE),
                       .signal = signal,
                       .spacing = spacing,
                       .has_history = state->has_history,
                       .most_frames = (float)longest_history(calm_frames),
                       .samples_each = (float)frame->options.samples};
    if (!RUN_KERNEL(cx, frame->device, reproject_history, &args, pixels)) return false;
    SWAP(args.source, args.target);
    if ((args.changes && !RUN_KERNEL(cx, frame->device, measure_change, &args, tiles)) ||
        !RUN_KERNEL(cx, frame->device, blend_history, &args, pixels))
        return false;
    uint32_t first_stride = signal == SIGNAL_DIFFUSE ? maxu(spacing / 2, 1) : 1; // A mirror's pixels share nothing.
    for (uint32_t step = 0; step < filter_steps(frame, signal, first_stride); step++) {
        SWAP(args.source, args.target);
        args.stride = first_stride << step;
        if (!RUN_KERNEL(cx, frame->device, filter_signal, &args, pixels)) return false;
    }
    args.source = args.target;
    return RUN_KERNEL(cx, frame->device, add_signal, &args, pixels);
}

static bool denoise(Context *cx, Frame *frame) {
    Denoiser *denoiser = &frame->denoiser;
    uint32_t present[SIGNALS];
    if (!buffer_read(cx, &denoiser->present, 0, present, sizeof present)) return false;
    for (uint32_t signal = 0; signal < SIGNALS; signal++) {
        if (present[signal] && !denoise_signal(cx, frame, signal)) return false;
        denoiser->signals[signal].has_history = present[signal];
        denoiser->has_noise |= present[signal] && frame_is_real_time(frame);
    }
    return true;
}

static bool wants_denoising(const Frame *frame) { return frame->is_shaded && frame->is_denoised; }

const Pass denoise_pass = {"denoise", .wanted = wants_denoising, .run = denoise,
                           PASS_KERNELS(KERNEL_reproject_history, KERNEL_measure_change, KERNEL_blend_history,
                                        KERNEL_filter_signal, KERNEL_add_signal)};
