// Pass: begins a frame's adaptation, which starts anew at a cut. Each value then approaches what is metered
// exponentially, so the result does not depend on the frame rate.
#include "render/frame.h"

// As the eye does, exposure follows a rise in light sooner than a fall.
static const struct {
    float rise_seconds, fall_seconds; // Time constants.
    float tolerance;                  // A difference that no one sees, and that ends the approach.
} RATES[ADAPTED_VALUES] = {[ADAPTED_WHITE] = {0.25f, 0.75f, 0.01f},
                           [ADAPTED_BRIGHTEST] = {0.25f, 0.75f, 0.01f},
                           [ADAPTED_MIRED] = {0.75f, 0.75f, 0.5f},
                           [ADAPTED_TINT] = {0.75f, 0.75f, 0.25f}};

float adapt(Frame *frame, AdaptedValue which, float metered) {
    Adaptation *adaptation = &frame->adaptation;
    float earlier = adaptation->earlier[which], *value = &adaptation->values[which];
    if (isnan(earlier) || isnan(metered)) return *value = isnan(metered) ? earlier : metered;
    float time_constant = metered > earlier ? RATES[which].rise_seconds : RATES[which].fall_seconds;
    float left = (earlier - metered) * (float)exp(-frame->seconds / time_constant);
    if (fabsf(left) < RATES[which].tolerance) return *value = metered;
    adaptation->under_way = true;
    return *value = metered + left;
}

// The camera has jumped farther than what it sees is from it, both before and after.
static bool has_jumped(const Adaptation *before, const Adaptation *now) {
    double moved =
        hypot(hypot(now->eye[0] - before->eye[0], now->eye[1] - before->eye[1]), now->eye[2] - before->eye[2]);
    float distance = maxf(before->distance, now->distance);
    return distance > 0 && moved > distance;
}

static bool begin_adaptation(Context *cx, Frame *frame) {
    (void)cx;
    const Adaptation *before = &frame->adaptation;
    Adaptation now = {.distance = frame->metered.distance, .show = frame->options.show};
    if (frame->viewports.count) {
        const Viewport *main = &frame->viewports.at[0];
        now.camera = main->camera->id;
        affine_apply(&main->frustum.world_from_view, (double[3]){0}, 1, now.eye);
    }
    bool is_still_picture = isinf(frame->seconds) || frame->options.samples > 1 || frame->options.reference;
    bool is_cut = LX_IS_NULL(before->camera) || !LX_IS_SAME(before->camera, now.camera) || before->show != now.show ||
                  has_jumped(before, &now);
    for (int i = 0; i < ADAPTED_VALUES; i++) {
        now.earlier[i] = is_still_picture || is_cut ? NAN : before->values[i];
        now.values[i] = NAN;
    }
    frame->adaptation = now;
    return true;
}

const Pass adaptation_pass = {"adaptation", .run = begin_adaptation};
