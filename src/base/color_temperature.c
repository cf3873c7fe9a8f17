#include "base/color_temperature.h"

vec3 xyz_from_kelvin(float kelvin) {
    double t = clampf(kelvin, MIN_KELVIN, MAX_KELVIN);
    // The Planckian locus in the CIE 1960 uniform chromaticity scale.
    double u = (0.860117757 + t * (1.54118254e-4 + t * 1.28641212e-7)) / (1 + t * (8.42420235e-4 + t * 7.08145163e-7));
    double v = (0.317398726 + t * (4.22806245e-5 + t * 4.20481691e-8)) / (1 + t * (-2.89741816e-5 + t * 1.61456053e-7));
    return vec3((float)(1.5 * u / v), 1, (float)((4 - u - 10 * v) / (2 * v)));
}

vec3 rgb_from_xyz(vec3 xyz) {
    return vec3(dot(xyz, vec3(3.2409699f, -1.5373832f, -0.4986108f)),
                dot(xyz, vec3(-0.9692436f, 1.8759675f, 0.0415551f)),
                dot(xyz, vec3(0.0556301f, -0.2039770f, 1.0569715f)));
}

vec3 rgb_from_kelvin(float kelvin) {
    vec3 rgb = max3(rgb_from_xyz(xyz_from_kelvin(kelvin)), vec3(0, 0, 0));
    return rgb / dot(rgb, vec3(0.2126f, 0.7152f, 0.0722f));
}
