// Keyframed clips, sampled as in appendix C of the glTF 2.0 specification.
#pragma once

#include "base/array.h"

#include <luxel/animation.h>

typedef enum Property { PROPERTY_POSITION, PROPERTY_ROTATION, PROPERTY_SCALE, PROPERTY_WEIGHTS } Property;
typedef enum Interpolation { INTERPOLATE_LINEAR, INTERPOLATE_STEP, INTERPOLATE_CUBIC } Interpolation;

// One property of one node over time.
typedef struct Track {
    uint32_t node; // Of the model.
    Property property;
    Interpolation interpolation;
    uint32_t key_count;  // At least 1.
    uint32_t width;      // Numbers in a value.
    const float *times;  // They never fall. The model owns these and the values.
    const float *values; // For each key a value; or if cubic, an in-tangent, a value and an out-tangent.
} Track;

typedef ARRAY(lx_clip_event) ClipEvents;

typedef struct Clip {
    char *name;
    float seconds;
    ARRAY(Track) tracks; // In order of track_rank(), and no two of the same.
    ClipEvents events;   // In order of time, and none past its end.
} Clip;

void sort_clip_events(lx_clip_event *events, size_t count);

// One clip that an animator plays.
typedef struct Playback {
    lx_animator settings;
    double faded_seconds; // For which it has been the newest.
    bool is_starting;     // It has not moved since it was put where it is, so an event just there is still to come.
} Playback;

#define MAX_PLAYBACKS 32

// The Animator component. The newest playback fades in over the mix of all older ones, which play on beneath it with
// the shares that they had reached. So however fades are interrupted, the pose changes no faster than in one.
typedef struct Animator {
    uint32_t count;                    // At least 1.
    bool is_of_volume;                 // The clips are those of the entity's volume, and not of a model.
    Playback playbacks[MAX_PLAYBACKS]; // Newest first.
} Animator;

// How far a playback will have faded in after some more seconds, from 0 to 1.
static inline double playback_share(const Animator *animator, uint32_t index, double seconds) {
    const Playback *playback = &animator->playbacks[index];
    double faded = playback->faded_seconds + (index ? 0 : seconds);
    return index + 1 == animator->count || faded >= playback->settings.fade_seconds
               ? 1
               : faded / playback->settings.fade_seconds;
}

// Its part in the pose then, once newer ones have had theirs.
double playback_weight(const Animator *animator, uint32_t index, double seconds);

static inline bool animator_fits(const Animator *animator, size_t clip_count) {
    for (uint32_t i = 0; i < animator->count; i++)
        if (animator->playbacks[i].settings.clip >= clip_count) return false;
    return true;
}

static inline uint64_t track_rank(const Track *track) { return (uint64_t)track->node << 2 | track->property; }

void clip_sort_tracks(Clip *clip);

// A track at some time: the keys on either side, and how far between them. Before the first key and after the last,
// that key holds.
typedef struct TrackSample {
    const Track *track;
    uint32_t key, next;
    double share, gap_seconds; // Of the way to the next key, and the length of that.
} TrackSample;

TrackSample sample_track(const Track *track, double seconds);
double track_sample_value(const TrackSample *sample, uint32_t lane);
void track_sample_rotation(const TrackSample *sample, double rotation[4]);

// Turns `from` toward `to` at an even rate, the short way round.
void slerp(double from[4], const double to[4], double share);
