// Pass: counts the frames for which nothing has changed, and so decides whether this one is shaded at all, and whether
// it adds to a still view's running mean.
#include "render/renderer.h"

#include "base/map.h"
#include "world/changes.h"

// All that affects a frame's radiance and is not among the world's changes.
static uint64_t hash_view(const Frame *frame, uint32_t width, uint32_t height, const lx_render_options *options) {
    uint64_t hash = (uint64_t)width << 32 | height;
    HASH(*options);
    for (Entity *camera = NULL; (camera = frame_next_camera(frame, camera));) {
        HASH(*camera->camera);
        HASH(entity_placement(camera)->world_from_local);
    }
    return hash;
}

static uint64_t hash_effects(const Frame *frame) {
    const lx_post_process *stack = frame_post_process(frame);
    return stack ? hash_bytes(0, stack, sizeof *stack) : 0;
}

// A viewport that lies over another would blend with it.
static bool viewports_overlap(const Frame *frame) {
    for (size_t i = 0; i < frame->viewports.count; i++) {
        for (size_t k = 0; k < i; k++) {
            PixelRect a = frame->viewports.at[i].frustum.rect, b = frame->viewports.at[k].frustum.rect;
            if (a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height &&
                b.top < a.top + a.height)
                return true;
        }
    }
    return false;
}

// Whether the denoiser would still improve a view that has no running mean.
static bool is_converging(const Frame *frame) {
    return frame->denoiser.has_noise && frame->history.wanted == 1 &&
           frame->history.still_frames + 1 < CONVERGED_FRAMES;
}

static bool update_history(Context *cx, Frame *frame) {
    (void)cx;
    History *history = &frame->history;
    uint64_t view_hash = hash_view(frame, frame->width, frame->height, &frame->options);
    bool is_still = history->frames && view_hash == history->view_hash && history->revision == frame->sync->revision;
    bool is_kept = (frame->options.temporal || frame->denoiser.has_noise) && !is_converging(frame);
    if (!is_still || !is_kept) history->frames = 0;
    history->still_frames = is_still ? minu(history->still_frames + 1, CONVERGED_FRAMES) : 0;
    history->view_hash = view_hash;
    history->effects_hash = hash_effects(frame);
    history->revision = frame->sync->revision;
    bool accumulates = frame->options.temporal && frame->options.samples == 1 && !viewports_overlap(frame);
    history->wanted = accumulates ? 1 + ACCUMULATED_FRAMES : 1;
    frame->is_shaded = history->frames < history->wanted;

    // From the second frame on, each is one sample of an image that has many.
    for (size_t i = 0; frame->is_shaded && history->frames && i < frame->viewports.count; i++) {
        View *view = &frame->viewports.at[i].view;
        view->samples = ACCUMULATED_FRAMES;
        view->sample_bits = bits_for(ACCUMULATED_FRAMES);
        view->coverage = 1;
    }
    return true;
}

bool frame_is_settled(const Frame *frame, uint32_t width, uint32_t height, const lx_render_options *options) {
    const History *history = &frame->history;
    return history->frames && history->frames >= history->wanted && history->revision == frame->sync->revision &&
           !is_converging(frame) && !frame->adaptation.under_way && !world_has_changed(frame->world) &&
           history->effects_hash == hash_effects(frame) &&
           history->view_hash == hash_view(frame, width, height, options);
}

const Pass history_pass = {"history", .run = update_history};
