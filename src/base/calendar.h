// The Gregorian calendar.
#pragma once

#include <stdint.h>

// Months count from 1.
static inline uint32_t days_in_month(uint32_t year, uint32_t month) {
    if (month == 2) return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
    return month == 4 || month == 6 || month == 9 || month == 11 ? 30 : 31;
}
