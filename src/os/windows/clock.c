#include "os/clock.h"

#include "os/windows/win32.h"

double os_clock_seconds(void) {
    LARGE_INTEGER ticks, frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    return (double)ticks.QuadPart / (double)frequency.QuadPart;
}

void os_sleep(double seconds) { Sleep((DWORD)(seconds * 1000)); }
