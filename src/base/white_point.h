// White points as a temperature and a tint, and chromatic adaptation from one to sRGB's.
#pragma once

#include "base/color_temperature.h"

#define MAX_TINT 150

typedef struct WhitePoint {
    float mired; // A million over the correlated colour temperature. Equal steps of it look about equal.
    float tint;  // 3000 times the distance from the Planckian locus in CIE 1960 uv. Positive is green.
} WhitePoint;

// Of a colour in linear sRGB that is not black. Past an end of the locus, the tint is the distance from that end.
WhitePoint white_point_of(vec3 rgb);

// Maps a colour in linear sRGB to how it looks to an eye that takes `white` for white. It keeps that one's luminance.
vec3 adapt_to_white(WhitePoint white, vec3 rgb);
