#include "base/time_left.h"

#include <math.h>

// A measurement takes the shorter time at the least, and goes on to the longer one if it has covered little.
#define SHORTEST_MEASUREMENT 3
#define LONGEST_MEASUREMENT 15
#define ENOUGH_FRACTION 0.03f

#define LONG_SECONDS 20
#define FAR_OUT 1.5

// The first step is not measured, since it may include compiling kernels, or a leap over work that was done earlier.
void time_left_update(TimeLeft *estimate, double now, float fraction) {
    if (estimate->steps && !(fraction > estimate->latest)) return;
    estimate->latest = fraction;
    estimate->latest_at = now;
    if (++estimate->steps > 2) return;
    estimate->first = fraction;
    estimate->first_at = now;
}

double time_left_seconds(const TimeLeft *estimate, double now) {
    double seconds = estimate->latest_at - estimate->first_at, done = estimate->latest - estimate->first;
    if (seconds < (done < ENOUGH_FRACTION ? LONGEST_MEASUREMENT : SHORTEST_MEASUREMENT)) return -1;
    return fmax(estimate->latest_at + (1 - estimate->latest) * seconds / done - now, 0);
}

// The fraction must treble between two lines, so that there are few however the speed swings.
bool time_left_take_news(TimeLeft *estimate, double now) {
    double left = time_left_seconds(estimate, now), promised = fmax(estimate->told_end - now, 0);
    bool far_out = fabs(left - promised) > LONG_SECONDS && (left > FAR_OUT * promised || promised > FAR_OUT * left);
    if (left < 0 || !far_out || estimate->latest < 3 * estimate->told_at_fraction) return false;
    estimate->told_end = now + left;
    estimate->told_at_fraction = estimate->latest;
    return true;
}
