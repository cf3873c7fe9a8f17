// Runs a frame's passes, and owns the buffers that they keep.
#include "render/renderer.h"

#include "os/clock.h"
#include "os/machine.h"

Frame *frame_create(Context *cx, Device *device, uint32_t features) {
    OWNED Frame *frame = NEW(cx, Frame, 1);
    if (!frame || !(frame->sync = NEW(cx, Sync, 1))) return NULL;
    frame->device = device;
    frame->features = features;
    // A device may share the host's memory, of which the other half is for the scene and a picture that is read back.
    frame->memory_limit = smaller_size(device_info(device)->memory_bytes, os_memory_limit() / 2);
    frame->sync->options = (SceneOptions){.no_shadows = !has(features, LX_FEATURE_SHADOWS),
                                          .no_baked_light = !has(features, LX_FEATURE_LIGHTMAPS)};
    return TAKE(frame);
}

Frame *frame_create_offscreen(Context *cx, const Frame *main) {
    const Frame frame = {.device = main->device,
                         .features = main->features,
                         .sync = main->sync,
                         .memory_limit = main->memory_limit,
                         .is_offscreen = true};
    return COPY(cx, &frame, 1);
}

void frame_destroy(Frame *frame) {
    if (!frame) return;
    caustics_free(&frame->caustics);
    denoiser_free(&frame->denoiser);
    radiance_cache_free(&frame->radiance_cache);
    array_free(&frame->previous.views);
    if (!frame->is_offscreen) {
        sync_free(frame->sync);
        mem_free(frame->sync);
    }
    for (int i = 0; i < FRAME_BUFFERS; i++) buffer_free(&frame->buffers[i]);
    array_free(&frame->viewports);
    array_free(&frame->stencils);
    quad_list_free(&frame->quad_list);
    mem_free(frame->readings);
    mem_free(frame);
}

// A change of the resolution scale alone never shrinks one.
bool frame_reserve_buffer(Context *cx, const Frame *frame, Buffer *buffer, size_t size) {
    if (size <= buffer->size && size >= buffer->size / 20) return true;
    buffer_free(buffer);
    return buffer_create(cx, frame->device, size, buffer);
}

bool frame_reserve_scratch(Context *cx, Frame *frame, size_t size) {
    return size <= frame->buffers[FRAME_SCRATCH].size || frame_reserve(cx, frame, FRAME_SCRATCH, size);
}

Float4s frame_next_effect(Context *cx, Frame *frame) {
    if (!frame_reserve_scratch(cx, frame, frame_images_bytes(frame))) return NULL;
    return frame->effect = frame_scratch_image(frame, frame->effect == frame_scratch_image(frame, 0));
}

static bool is_allowed(const Pass *pass, uint32_t features) { return (pass->features & ~features) == 0; }

// Few programs light billboards, so only those kernels' ubershaders are compiled ahead.
size_t frame_kernels(uint32_t features, uint32_t kernel_features, KernelId kernels[KERNEL_COUNT]) {
    bool is_ubershader = kernel_features == UBERSHADER;
    bool used[KERNEL_COUNT] = {[KERNEL_pick_ray] = true,
                               [KERNEL_linear_depth] = true,
                               [KERNEL_add_billboard_direct_light] = is_ubershader,
                               [KERNEL_add_billboard_probe_light] = is_ubershader};
    for (const Pass *const *pass = frame_passes; *pass; pass++)
        for (size_t i = 0; is_allowed(*pass, features) && i < (*pass)->kernel_count; i++)
            used[(*pass)->kernels[i]] |= !((*pass)->kernel_features & ~kernel_features);
    size_t count = 0;
    for (KernelId kernel = 0; kernel < KERNEL_COUNT; kernel++)
        if (used[kernel]) kernels[count++] = kernel;
    return count;
}

static bool is_due(const Pass *pass, const Frame *frame) {
    return is_allowed(pass, frame->features) && (!pass->wanted || pass->wanted(frame));
}

uint64_t frame_bytes(const Frame *frame) {
    uint64_t bytes = 0;
    for (const Pass *const *pass = frame_passes; *pass; pass++)
        if (is_due(*pass, frame)) bytes += (*pass)->pixel_bytes * frame_pixels(frame);
    return bytes;
}

bool frame_check_size(Context *cx, const Frame *frame) {
    uint64_t bytes = frame_bytes(frame) + (frame_shows_light(frame) ? frame_images_bytes(frame) : 0);
    return bytes <= frame->memory_limit ||
           fail(cx, LX_ERROR_LIMIT,
                "a frame of %u x %u pixels takes %.3g GiB of memory, and the limit on this machine is %.3g",
                frame->width, frame->height, (double)bytes / (1 << 30), (double)frame->memory_limit / (1 << 30));
}

static bool run_pass(Context *cx, Frame *frame, const Pass *pass) {
    if (!is_due(pass, frame)) return true;
    double start = os_clock_seconds();
    if (!pass->run(cx, frame)) return false;
    if (!frame->options.time_passes) return true;
    if (!device_wait(cx, frame->device)) return false;
    frame->timings[frame->timing_count++] = (lx_pass_timing){.name = pass->name, .seconds = os_clock_seconds() - start};
    return true;
}

bool frame_draw(Context *cx, Frame *frame) {
    lx_frame_report *report = &frame->report;
    *report = LX_DESC(lx_frame_report, .width = frame->width, .height = frame->height);
    report->exposure = report->mean_exposure = frame->white_nits > 0 ? 1 / frame->white_nits : 1;
    frame->timing_count = 0;
    frame->picture = FRAME_RADIANCE;
    frame->effect = NULL;
    frame->metered = (MeteredLight){0};
    frame->local_exposure = (LocalExposure){0};
    double start = os_clock_seconds();
    for (const Pass *const *pass = frame_passes; *pass; pass++) {
        if (run_pass(cx, frame, *pass)) continue;
        frame_forget_history(frame);
        return false;
    }
    if (!gpu_scene_count_rays(cx, &frame->sync->scene, &report->rays)) return false;
    report->draw_seconds = os_clock_seconds() - start - report->sync_seconds;
    DeviceCounts counts = device_counts(frame->device);
    report->device_bytes = counts.buffer_bytes;
    report->buffers_made = counts.buffers_made;
    report->compiles = counts.compiles;
    return true;
}
