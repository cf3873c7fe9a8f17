// Sunlight that the air has filtered, as four samples of its spectrum.
#pragma once

#include "base/vector.h"

typedef vec4 Spectrum; // At WAVELENGTHS, as a fraction of the sunlight above the atmosphere.

#define WAVELENGTHS vec4(445, 505, 565, 625) // Nanometres.

static inline Spectrum flat_spectrum(float value) { return vec4(value, value, value, value); }

static inline Spectrum spectrum_exp(Spectrum s) { return vec4(expf(s[0]), expf(s[1]), expf(s[2]), expf(s[3])); }

// What each sample adds to a colour in linear sRGB. A flat spectrum of 1 has a luminance of 1.
typedef struct SpectrumColors {
    vec3 of[4];
} SpectrumColors;

SpectrumColors spectrum_colors(void);

// A colour outside the gamut of sRGB loses its negative channels.
static inline vec3 rgb_from_spectrum(const SpectrumColors *colors, Spectrum s) {
    const vec3 *of = colors->of;
    return max3(of[0] * s[0] + of[1] * s[1] + of[2] * s[2] + of[3] * s[3], vec3(0, 0, 0));
}
