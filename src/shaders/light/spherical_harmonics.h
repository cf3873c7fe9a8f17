// The real spherical harmonics of bands 0 to 2, in which probes hold irradiance.
//
// Ramamoorthi and Hanrahan, "An Efficient Representation for Irradiance Environment Maps", 2001.
#ifndef SHADERS_LIGHT_SPHERICAL_HARMONICS_H
#define SHADERS_LIGHT_SPHERICAL_HARMONICS_H

#include "shaders/layout/math.h"

#define SH_COEFFICIENTS 9

STRUCT(ShBasis) { float of[SH_COEFFICIENTS]; };

FN ShBasis sh_basis(vec3 direction) {
    float x = direction[0], y = direction[1], z = direction[2];
    ShBasis basis = {{0.2820948f, 0.4886025f * y, 0.4886025f * z, 0.4886025f * x, 1.0925484f * x * y,
                      1.0925484f * y * z, 0.3153916f * (3.0f * z * z - 1.0f), 1.0925484f * x * z,
                      0.5462742f * (x * x - y * y)}};
    return basis;
}

#endif
