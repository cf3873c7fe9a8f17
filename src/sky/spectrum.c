// The cubic through a spectrum's four samples, times sunlight, is integrated against the CIE 1931 observer.
//
// Wyman, Sloan and Shirley, "Simple Analytic Approximations to the CIE XYZ Color Matching Functions", 2013.
#include "sky/spectrum.h"

#include "base/color_temperature.h"

#define SUN_KELVIN 5900.0f // The black body whose colour is nearest to the sun's, above the atmosphere.

static float lobe(float wavelength, float peak, float width_below, float width_above) {
    float deviations = (wavelength - peak) / (wavelength < peak ? width_below : width_above);
    return expf(-0.5f * deviations * deviations);
}

static vec3 observer(float nm) {
    return vec3(1.056f * lobe(nm, 599.8f, 37.9f, 31.0f) + 0.362f * lobe(nm, 442.0f, 16.0f, 26.7f) -
                    0.065f * lobe(nm, 501.1f, 20.4f, 26.2f),
                0.821f * lobe(nm, 568.8f, 46.9f, 40.5f) + 0.286f * lobe(nm, 530.9f, 16.3f, 31.1f),
                1.217f * lobe(nm, 437.0f, 11.8f, 36.0f) + 0.681f * lobe(nm, 459.0f, 26.0f, 13.8f));
}

// Planck's law, to a constant factor.
static float sunlight(float nm) { return powf(nm / 1000, -5) / (expf(1.4388e7f / (nm * SUN_KELVIN)) - 1); }

static float lagrange_weight(int sample, float nm) {
    float weight = 1;
    for (int other = 0; other < 4; other++)
        if (other != sample) weight *= (nm - WAVELENGTHS[other]) / (WAVELENGTHS[sample] - WAVELENGTHS[other]);
    return weight;
}

SpectrumColors spectrum_colors(void) {
    SpectrumColors colors = {0};
    float luminance = 0;
    for (int nm = 380; nm <= 720; nm += 5) {
        vec3 xyz = observer((float)nm) * sunlight((float)nm);
        for (int i = 0; i < 4; i++) colors.of[i] += rgb_from_xyz(xyz) * lagrange_weight(i, (float)nm);
        luminance += xyz[1];
    }
    for (int i = 0; i < 4; i++) colors.of[i] /= luminance;
    return colors;
}
