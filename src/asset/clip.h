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

typedef struct Clip {
    char *name;
    float seconds;
    ARRAY(Track) tracks; // In order of track_rank(), and no two of the same.
} Clip;

// The Animator component.
typedef struct Animator {
    lx_animator playing;
    lx_animator fading;   // The clip before, which goes on while it fades out.
    double faded_seconds; // Since `playing` took over. Infinite once nothing fades.
} Animator;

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
