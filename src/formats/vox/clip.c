#include "formats/vox/clip.h"

#include <math.h>

#define MOST_KEYS (1 << 20) // Once loops are unrolled.

typedef struct TimedPose {
    float seconds;
    Pose pose;
} TimedPose;
typedef ARRAY(TimedPose) TimedPoses;

// Rounded down, so that a frame's exact time shows that frame.
static float seconds_at(double frame) {
    float seconds = (float)(frame / VOX_FRAMES_A_SECOND);
    return seconds > frame / VOX_FRAMES_A_SECOND ? nextafterf(seconds, 0) : seconds;
}

// Keeps the times rising, and cuts the way to a key that is past the end.
static bool add_key(Context *cx, TimedPoses *keys, float seconds, Pose pose, float end) {
    TimedPose *last = keys->count ? &keys->at[keys->count - 1] : NULL;
    if (last && seconds > end) {
        if (last->seconds >= end) return true;
        double share = (double)(end - last->seconds) / (seconds - last->seconds);
        Pose cut = last->pose;
        for (int axis = 0; axis < 3; axis++) cut.position[axis] += share * (pose.position[axis] - cut.position[axis]);
        return array_push(cx, keys, ((TimedPose){end, cut}));
    }
    if (last && seconds <= last->seconds) keys->count--, seconds = last->seconds;
    return array_push(cx, keys, ((TimedPose){seconds, pose}));
}

static double laps_of(const ModelAsset *model, const Keyframe *keyframe) {
    return fmax(ceil(model->voxel_frames / keyframe->period), 1);
}

// The first and last keyframes hold to the ends of each lap.
static bool unroll(Context *cx, const ModelAsset *model, const Keyframe *first, const Keyframe *last,
                   TimedPoses *keys) {
    float end = seconds_at(model->voxel_frames);
    for (int lap = 0; lap < (int)laps_of(model, first); lap++) {
        double start = lap ? lap * first->period : 0;
        if (lap && !add_key(cx, keys, nextafterf(seconds_at(start), 0), last->pose, end)) return false;
        if (!add_key(cx, keys, seconds_at(start), first->pose, end)) return false;
        for (const Keyframe *at = first; at <= last; at++)
            if (!add_key(cx, keys, seconds_at(start + at->frame), at->pose, end)) return false;
    }
    return true;
}

static const double *property_of(const Pose *pose, Property property) {
    return property == PROPERTY_POSITION   ? pose->position
           : property == PROPERTY_ROTATION ? pose->rotation
                                           : pose->scale;
}

// Unless the property never changes.
static bool add_track(Context *cx, ModelAsset *model, uint32_t node, Property property, const TimedPoses *keys) {
    size_t width = property == PROPERTY_ROTATION ? 4 : 3;
    OWNED float *times = NEW(cx, float, (1 + width) * keys->count);
    if (!times) return false;
    float *values = times + keys->count;
    bool changes = false;
    for (size_t i = 0; i < width * keys->count; i++) {
        times[i / width] = keys->at[i / width].seconds;
        values[i] = (float)property_of(&keys->at[i / width].pose, property)[i % width];
        changes |= values[i] != values[i % width];
    }
    if (!changes) return true;
    if (!array_push(cx, &model->keys, times)) return false;
    Track track = {node,
                   property,
                   property == PROPERTY_POSITION ? INTERPOLATE_LINEAR : INTERPOLATE_STEP,
                   (uint32_t)keys->count,
                   (uint32_t)width,
                   TAKE(times),
                   values};
    return array_push(cx, &model->clips.at[0].tracks, track);
}

bool vox_add_clip(Context *cx, ModelAsset *model, const Keyframes *keyframes) {
    if (model->voxel_frames < 2) return true;
    double unrolled = 0;
    for (size_t i = 0; i < keyframes->count; i++) unrolled += laps_of(model, &keyframes->at[i]);
    if (unrolled > MOST_KEYS) {
        log_warning(cx, "%s: its loops come to over %d keyframes, so it has no clip", model->name, MOST_KEYS);
        return true;
    }
    if (!array_push(cx, &model->clips, (Clip){.seconds = seconds_at(model->voxel_frames)})) return false;
    model->clips.at[0].name = mem_string(cx, "frames");
    OWNED TimedPoses keys = {0};
    for (size_t first = 0, last = 0; first < keyframes->count; first = ++last) {
        uint32_t node = keyframes->at[first].node;
        while (last + 1 < keyframes->count && keyframes->at[last + 1].node == node) last++;
        keys.count = 0;
        if (!unroll(cx, model, &keyframes->at[first], &keyframes->at[last], &keys)) return false;
        for (Property property = PROPERTY_POSITION; property <= PROPERTY_SCALE; property++)
            if (!add_track(cx, model, node, property, &keys)) return false;
    }
    clip_sort_tracks(&model->clips.at[0]);
    return model->clips.at[0].name != NULL;
}
