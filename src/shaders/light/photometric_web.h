// A photometric web: a luminaire's intensity at a grid of vertical and horizontal angles, as an IES file gives it.
//
// IES LM-75, "Goniophotometer Types and Photometric Coordinates". The axes are those of glTF's EXT_lights_ies.
#ifndef SHADERS_LIGHT_PHOTOMETRIC_WEB_H
#define SHADERS_LIGHT_PHOTOMETRIC_WEB_H

#include "shaders/sampling/piecewise_constant.h"

// Which way the web's polar axis lies.
#define PHOTOMETRY_C 1u // Along the aim. Vertical angles start at the aim, and horizontal ones go round it.
#define PHOTOMETRY_B 2u // Sideways. Horizontal angles are latitudes.
#define PHOTOMETRY_A 3u // Upward. Vertical angles are latitudes.

// A web is one array of floats: these three; the vertical angles and the horizontal ones, in rising degrees; and for
// each horizontal angle, a value at each vertical one. Type C has one horizontal angle, or else a whole turn of them.
#define WEB_PHOTOMETRY 0u
#define WEB_VERTICAL_COUNT 1u
#define WEB_HORIZONTAL_COUNT 2u
#define WEB_ANGLES 3u

STRUCT(WebInterval) {
    uint low, high; // Indices of angles.
    float t;
};

// Past either end, it gives that end.
FN WebInterval find_interval(FloatTable angles, uint start, uint count, float angle) {
    uint low = search_intervals(angles, start, count - 1u, angle), high = minu(low + 1u, count - 1u);
    float from = AT(angles, start + low);
    WebInterval interval = {low, high, saturate((angle - from) / maxf(AT(angles, start + high) - from, 1e-6f))};
    return interval;
}

FN float degrees_of(float y, float x) { return atan2f(y, x + 1e-20f) * (180.0f / PI); }

// Bilinear, and 0 outside the angles that were measured. `direction` has the components along type C's horizontal
// angles of 0 and 90 degrees, and along the aim.
FN float web_value(FloatTable web, vec3 direction) {
    uint photometry = to_uint(AT(web, WEB_PHOTOMETRY));
    uint verticals = to_uint(AT(web, WEB_VERTICAL_COUNT)), horizontals = to_uint(AT(web, WEB_HORIZONTAL_COUNT));
    uint first_horizontal = WEB_ANGLES + verticals, first_value = first_horizontal + horizontals;
    float x = direction[0], y = direction[1], z = direction[2];

    // Each type has one angle that goes round its polar axis, and one that goes from pole to pole.
    vec3 polar = photometry == PHOTOMETRY_C ? direction : photometry == PHOTOMETRY_B ? vec3(z, x, -y) : vec3(z, -y, x);
    float longitude = horizontals > 1u ? degrees_of(polar[1], polar[0]) : 0.0f;
    float colatitude = minf(degrees_of(sqrtf(square(polar[0]) + square(polar[1])), polar[2]), 180.0f);
    float vertical = photometry == PHOTOMETRY_C   ? colatitude
                     : photometry == PHOTOMETRY_B ? longitude
                                                  : 90.0f - colatitude;
    float horizontal = photometry == PHOTOMETRY_B ? 90.0f - colatitude : longitude;

    if (vertical < AT(web, WEB_ANGLES) || vertical > AT(web, first_horizontal - 1u)) return 0.0f;
    if (photometry == PHOTOMETRY_C)
        horizontal -= 360.0f * floorf((horizontal - AT(web, first_horizontal)) * (1.0f / 360.0f));
    else if (horizontal < AT(web, first_horizontal) || horizontal > AT(web, first_value - 1u))
        return 0.0f;

    WebInterval v = find_interval(web, WEB_ANGLES, verticals, vertical);
    WebInterval h = find_interval(web, first_horizontal, horizontals, horizontal);
    uint low = first_value + h.low * verticals, high = first_value + h.high * verticals;
    return lerp(lerp(AT(web, low + v.low), AT(web, low + v.high), v.t),
                lerp(AT(web, high + v.low), AT(web, high + v.high), v.t), h.t);
}

#endif
