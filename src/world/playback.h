// An animator's clock: its clips' times, their fades and the events that they pass. It poses nothing.
#pragma once

#include "asset/clip.h"

// What the clock needs of a clip.
typedef struct Timeline {
    double seconds;
    const lx_clip_event *events;
    size_t event_count;
} Timeline;

typedef ARRAY(lx_animation_event) AnimationEvents;

// Where a playback would be after some more seconds.
double playback_time_after(const Playback *playback, double length, double seconds);

// Adds the events that a playback would pass on the way there.
bool playback_list_events(Context *cx, const Animator *animator, uint32_t index, const Timeline *timeline,
                          double seconds, lx_entity entity, AnimationEvents *events);

// How many playbacks, from the newest, still have a part in the pose.
uint32_t animator_live_count(const Animator *animator);
uint32_t animator_faintest(const Animator *animator); // Of those that are fading out.
void animator_drop(Animator *animator, uint32_t index);

// Starts a clip, for which there is room; or changes the settings of the newest, if it is that clip.
void animator_play(Animator *animator, const lx_animator *settings);
