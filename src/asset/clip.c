#include "asset/clip.h"

#include "base/transform.h"

#include <stdlib.h>

static int compare_tracks(const void *a, const void *b) {
    uint64_t left = track_rank(a), right = track_rank(b);
    return (left > right) - (left < right);
}

void clip_sort_tracks(Clip *clip) {
    if (clip->tracks.count) qsort(clip->tracks.at, clip->tracks.count, sizeof(Track), compare_tracks);
}

static int compare_events(const void *left, const void *right) {
    const lx_clip_event *a = left, *b = right;
    return a->seconds != b->seconds ? (a->seconds < b->seconds ? -1 : 1) : strcmp(a->name, b->name);
}

void sort_clip_events(lx_clip_event *events, size_t count) {
    if (count) qsort(events, count, sizeof *events, compare_events);
}

double playback_weight(const Animator *animator, uint32_t index, double seconds) {
    double weight = playback_share(animator, index, seconds);
    while (index--) weight *= 1 - playback_share(animator, index, seconds);
    return weight;
}

TrackSample sample_track(const Track *track, double seconds) {
    uint32_t key = 0;
    for (uint32_t left = track->key_count; left > 1; left -= left / 2)
        if (track->times[key + left / 2] <= seconds) key += left / 2;
    double start = track->times[key];
    if (seconds <= start || key + 1 == track->key_count || track->interpolation == INTERPOLATE_STEP)
        return (TrackSample){track, key, key, 0, 0};
    double gap = track->times[key + 1] - start;
    return (TrackSample){track, key, key + 1, (seconds - start) / gap, gap};
}

double track_sample_value(const TrackSample *sample, uint32_t lane) {
    const float *values = sample->track->values + lane;
    size_t width = sample->track->width;
    double t = sample->share, u = 1 - t;
    if (sample->track->interpolation != INTERPOLATE_CUBIC)
        return u * values[sample->key * width] + t * values[sample->next * width];

    const float *from = values + 3 * width * sample->key, *to = values + 3 * width * sample->next;
    return u * u * (1 + 2 * t) * from[width] + t * t * (1 + 2 * u) * to[width] +
           sample->gap_seconds * t * u * (u * from[2 * width] - t * to[0]);
}

static void read_rotation(const TrackSample *sample, double rotation[4]) {
    for (uint32_t lane = 0; lane < 4; lane++) rotation[lane] = track_sample_value(sample, lane);
    normalize_rotation(rotation);
}

void track_sample_rotation(const TrackSample *sample, double rotation[4]) {
    if (sample->track->interpolation != INTERPOLATE_LINEAR) {
        read_rotation(sample, rotation);
        return;
    }
    double next[4];
    read_rotation(&(TrackSample){sample->track, sample->key, sample->key, 0, 0}, rotation);
    read_rotation(&(TrackSample){sample->track, sample->next, sample->next, 0, 0}, next);
    slerp(rotation, next, sample->share);
}

void slerp(double from[4], const double to[4], double share) {
    double cosine = from[0] * to[0] + from[1] * to[1] + from[2] * to[2] + from[3] * to[3];
    double a = 1 - share, b = share;
    if (a > 0 && b > 0 && fabs(cosine) < 1 - 1e-9) {
        double angle = acos(fabs(cosine));
        a = sin(a * angle);
        b = sin(b * angle);
    }
    for (int i = 0; i < 4; i++) from[i] = a * from[i] + (cosine < 0 ? -b : b) * to[i];
    normalize_rotation(from);
}
