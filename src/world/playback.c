#include "world/playback.h"

#include <math.h>

#define MOST_LOOPS 1000 // Whose events one step reports.

double playback_time_after(const Playback *playback, double length, double seconds) {
    double at = playback->settings.seconds + seconds * playback->settings.speed;
    if (playback->settings.loop && length > 0 && (at < 0 || at >= length))
        at = fmod(at, length) + (at < 0 ? length : 0);
    return at < 0 ? 0 : at > length ? length : at;
}

// The first and last laps are cut by the very times that the playback keeps, so that no rounding loses or repeats one.
bool playback_list_events(Context *cx, const Animator *animator, uint32_t index, const Timeline *timeline,
                          double seconds, lx_entity entity, AnimationEvents *events) {
    const Playback *playback = &animator->playbacks[index];
    double speed = playback->settings.speed, way = speed < 0 ? -1 : 1;
    if (!timeline->event_count || seconds * speed == 0) return true;
    double from = playback->settings.seconds, to = playback_time_after(playback, timeline->seconds, seconds);
    bool loops = playback->settings.loop && timeline->seconds > 0 && to != from + seconds * speed;
    int laps = loops ? (int)fmin(round(fabs(from + seconds * speed - to) / timeline->seconds), MOST_LOOPS) : 0;
    for (int lap = 0; lap <= laps; lap++) {
        for (size_t i = 0; i < timeline->event_count; i++) {
            const lx_clip_event *event = &timeline->events[speed < 0 ? timeline->event_count - 1 - i : i];
            double ahead = way * (event->seconds - from);
            if (!lap && (ahead < 0 || (ahead == 0 && !playback->is_starting))) continue;
            if (lap == laps && way * (event->seconds - to) > 0) break;
            double weight = playback_weight(animator, index, (ahead + lap * timeline->seconds) / fabs(speed));
            if (index && weight == 0) continue;
            lx_animation_event passed = {entity, playback->settings.clip, "", event->seconds, (float)weight};
            memcpy(passed.name, event->name, sizeof passed.name);
            if (!array_push(cx, events, passed)) return false;
        }
    }
    return true;
}

uint32_t animator_live_count(const Animator *animator) {
    uint32_t count = 1;
    while (playback_share(animator, count - 1, 0) < 1) count++;
    return count;
}

uint32_t animator_faintest(const Animator *animator) {
    uint32_t faintest = 1;
    for (uint32_t i = 2; i < animator->count; i++)
        if (playback_weight(animator, i, 0) <= playback_weight(animator, faintest, 0)) faintest = i;
    return faintest;
}

void animator_drop(Animator *animator, uint32_t index) {
    memmove(&animator->playbacks[index], &animator->playbacks[index + 1],
            (--animator->count - index) * sizeof(Playback));
}

void animator_play(Animator *animator, const lx_animator *settings) {
    Playback *newest = animator->playbacks;
    if (!animator->count || newest->settings.clip != settings->clip) {
        memmove(newest + 1, newest, animator->count++ * sizeof(Playback));
        *newest = (Playback){*settings, 0, true};
        return;
    }
    // A fade goes on from where it is, at its new rate.
    if (settings->fade_seconds != newest->settings.fade_seconds)
        newest->faded_seconds = playback_share(animator, 0, 0) * settings->fade_seconds;
    newest->is_starting |= settings->seconds != newest->settings.seconds;
    newest->settings = *settings;
}
