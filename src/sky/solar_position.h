// Where the sun is, from a place on Earth at a given time.
#pragma once

#include <luxel/sky.h>

typedef struct SolarPosition {
    double azimuth_degrees;   // Clockwise from north, from 0 to 360.
    double elevation_degrees; // As it is seen, with the refraction of a standard atmosphere.
    double distance;          // In astronomical units.
} SolarPosition;

SolarPosition solar_position(const lx_daylight *daylight); // Of its place, date and hour.
