// Pass: chooses the white point that tone mapping adapts to.
//
// The automatic one follows the metered light. Paint colours that light as it bounces, so a cast is removed only as far
// as the sources can account for it. Under white sources nothing changes, whatever the walls are.
#include "render/frame.h"

#include "base/white_point.h"

#define MOST_BOUNCE_GAIN 10.0f // How many times its direct light a source may give a white room.
#define MOST_DEEPENING 3.0f    // How many times their mean cast lamps may give it, where the warmest are the nearest.

// A cast is a white point less sRGB's, as mired and tint.
static const vec2 DAYLIGHT_CAST = {35, 10}; // From about 5300 to 8400 K. A sunset or dusk keeps the rest of its colour.
static const vec2 ADAPTATION = {0.8f, 1};   // The share that is removed. Lamplight stays a little warm, but not green.
#define FAINTEST_CAST 1
#define MOST_MIRED (1e6f / 2300)
#define MOST_TINT 50.0f

static vec2 cast_of(vec3 rgb) {
    WhitePoint point = white_point_of(rgb), white = white_point_of(splat3(1));
    return vec2(point.mired - white.mired, point.tint - white.tint);
}

// 1 for a colour that an eye would take for white. It falls to 0 away from the Planckian locus, and toward its ends.
static float whiteness_of(vec3 rgb) {
    WhitePoint point = white_point_of(rgb);
    return smooth_step(2 * MOST_TINT, MOST_TINT, fabsf(point.tint)) * smooth_step(1e6f / 1500, MOST_MIRED, point.mired);
}

// The most of a cast that a source can account for.
static vec2 cast_from(vec3 source, vec3 light) {
    if (!(luminance(source) > 0)) return vec2(0, 0);
    return cast_of(source) * whiteness_of(source) * minf(MOST_BOUNCE_GAIN * luminance(source) / luminance(light), 1);
}

static vec2 cast_to_remove(MeteredLight metered) {
    if (!(luminance(metered.light) > 0)) return vec2(0, 0);
    vec2 cast = cast_of(metered.light), lamps = MOST_DEEPENING * cast_from(metered.lamps, metered.light),
         daylight = cast_from(metered.daylight, metered.light);
    for (int i = 0; i < 2; i++) {
        daylight[i] = clampf(daylight[i], -DAYLIGHT_CAST[i], DAYLIGHT_CAST[i]);
        cast[i] = clampf(cast[i], minf(minf(daylight[i], lamps[i]), 0), maxf(maxf(daylight[i], lamps[i]), 0));
    }
    WhitePoint white = white_point_of(splat3(1));
    return vec2(clampf(cast[0], 1e6f / MAX_KELVIN - white.mired, MOST_MIRED - white.mired),
                clampf(cast[1], -MOST_TINT, MOST_TINT)) *
           ADAPTATION;
}

static bool white_balance(Context *cx, Frame *frame) {
    (void)cx;
    const lx_environment *environment = frame_environment(frame);
    lx_frame_report *report = &frame->report;
    if (!environment->auto_white_balance) {
        report->white_balance_kelvin = environment->white_balance_kelvin;
        report->white_balance_tint = environment->white_balance_tint;
        return true;
    }
    vec2 cast = cast_to_remove(frame->metered);
    cast = vec2(adapt(frame, ADAPTED_MIRED, cast[0]), adapt(frame, ADAPTED_TINT, cast[1]));
    if (length2(cast) < FAINTEST_CAST) return true;
    WhitePoint white = white_point_of(splat3(1));
    report->white_balance_kelvin = 1e6f / (white.mired + cast[0]);
    report->white_balance_tint = white.tint + cast[1];
    return true;
}

const Pass white_balance_pass = {"white_balance", .wanted = frame_shows_light, .run = white_balance};
