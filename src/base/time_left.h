// Estimates how long some work has left, from how fast its progress has risen. It has no clock of its own.
#pragma once

#include <stdbool.h>

// It starts as all zeros. Times are in seconds.
typedef struct TimeLeft {
    unsigned steps;             // How many values the fraction has had.
    double first_at, latest_at; // When the measurement began, and when the fraction last rose.
    float first, latest;        // The fraction at those times.
    double told_end;            // When the latest news said that it would end,
    float told_at_fraction;     // and how far it had got by then. 0 before any.
} TimeLeft;

// `fraction` runs up to 1, and need not start from 0. It may stay the same from call to call.
void time_left_update(TimeLeft *estimate, double now, float fraction);

// Negative until enough has been measured.
double time_left_seconds(const TimeLeft *estimate, double now);

// Whether the estimate is worth a line: once, if the work is long, and again whenever that has proved far out.
bool time_left_take_news(TimeLeft *estimate, double now);
