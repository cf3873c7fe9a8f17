// The monotonic clock.
#pragma once

// Seconds since some fixed moment. It never goes back.
double os_clock_seconds(void);

void os_sleep(double seconds); // A signal may end it early.
