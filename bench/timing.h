// How every benchmark measures time, and reports it.
#pragma once

#include "base/context.h"
#include "os/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct Seconds {
    double wall, cpu; // The second is summed over all threads.
} Seconds;

static inline Seconds timer_start(void) { return (Seconds){os_clock_seconds(), (double)clock() / CLOCKS_PER_SEC}; }

static inline Seconds elapsed(Seconds start) {
    Seconds now = timer_start();
    return (Seconds){now.wall - start.wall, now.cpu - start.cpu};
}

// The calling thread's CPU time, which leaves out work in the background.
static inline double thread_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline int smaller_first(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// 0.5 is the median, and 1 the largest. It sorts the values.
static inline double quantile(double *values, size_t count, double fraction) {
    qsort(values, count, sizeof *values, smaller_first);
    return values[(size_t)(fraction * (double)(count - 1) + 0.5)];
}

// Fills `seconds` with the times of `count` calls, made after a while of others: an idle GPU lowers its clock.
static inline void time_calls(void (*call)(void *user), void *user, double *seconds, size_t count) {
    call(user);
    for (Seconds start = timer_start(); elapsed(start).wall < 0.3;) call(user);
    for (size_t i = 0; i < count; i++) {
        Seconds start = timer_start();
        call(user);
        seconds[i] = elapsed(start).wall;
    }
}

// Ends no line. It sorts the values.
static inline void print_times(double *seconds, size_t count) {
    printf("median %.4f ms, 99th percentile %.4f ms, worst %.4f ms", 1e3 * quantile(seconds, count, 0.5),
           1e3 * quantile(seconds, count, 0.99), 1e3 * quantile(seconds, count, 1));
}
