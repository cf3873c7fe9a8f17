// The colour of a black body.
//
// Krystek, "An Algorithm to Calculate Correlated Colour Temperature", 1985.
#pragma once

#include "base/vector.h"

#define MIN_KELVIN 1000
#define MAX_KELVIN 20000

// CIE 1931 XYZ with Y = 1. `kelvin` is clamped to the range above.
vec3 xyz_from_kelvin(float kelvin);

// Linear sRGB of luminance 1. Below about 1900 K the colour lies outside sRGB, and its blue is 0. sRGB's white, D65,
// is a little greener than any black body, so 6504 K is within 6 % of white and not exactly white.
vec3 rgb_from_kelvin(float kelvin);

// To linear sRGB. A colour outside its gamut has a negative channel.
vec3 rgb_from_xyz(vec3 xyz);
