// The sky: its radiance, and sampling it where it is an image.
#ifndef SHADERS_LIGHT_ENVIRONMENT_H
#define SHADERS_LIGHT_ENVIRONMENT_H

#include "shaders/light/light_sample.h"
#include "shaders/sampling/mis.h"

FN vec2 sky_coordinate(EnvironmentLight sky, vec3 direction) {
    float u = atan2f(direction[2], direction[0] + 1e-20f) * (0.5f / PI) + 0.5f + sky.turns;
    return vec2(u - floorf(u), acosf(clampf(direction[1], -1.0f, 1.0f)) * (1.0f / PI));
}

FN uint cell_at(float coordinate, uint count) { return minu(to_uint(coordinate * to_float(count)), count - 1u); }

FN vec3 sky_pixel(EnvironmentLight sky, uint x, uint y) {
    return xyz(unpack4(AT(sky.pixels, y * sky.width + x))) * unpack3(sky.tint);
}

// Light comes from the nearest pixel, which the sampling follows exactly.
FN vec3 sky_radiance_at(EnvironmentLight sky, vec2 uv) {
    return sky_pixel(sky, cell_at(uv[0], sky.width), cell_at(uv[1], sky.height));
}

FN vec3 plain_sky(EnvironmentLight sky, vec3 direction) {
    return direction[1] < 0.0f ? unpack3(sky.ground) : unpack3(sky.tint);
}

// Irradiance / pi from a sky that has no pixels, with nothing in the way.
FN vec3 open_sky_light(EnvironmentLight sky, vec3 normal) {
    return lerp3(unpack3(sky.ground), unpack3(sky.tint), 0.5f + 0.5f * normal[1]);
}

// What a camera sees is blended.
FN vec3 sky_backdrop(EnvironmentLight sky, vec3 direction) {
    if (is_null(sky.pixels)) return plain_sky(sky, direction);
    vec2 at = sky_coordinate(sky, direction) * vec2(to_float(sky.width), to_float(sky.height)) + 0.5f;
    uint x = to_uint(at[0]), y = to_uint(at[1]);
    uint left = (x + sky.width - 1u) % sky.width, right = x % sky.width;
    uint above = maxu(y, 1u) - 1u, below = minu(y, sky.height - 1u);
    float s = at[0] - to_float(x), t = at[1] - to_float(y);
    return lerp3(lerp3(sky_pixel(sky, left, above), sky_pixel(sky, right, above), s),
                 lerp3(sky_pixel(sky, left, below), sky_pixel(sky, right, below), s), t);
}

FN uint sky_row_start(EnvironmentLight sky, uint row) { return sky.rows + 1u + row * (sky.columns + 1u); }

FN float sky_density(EnvironmentLight sky, uint column, uint row, float sine) {
    uint at = sky_row_start(sky, row) + column;
    float chance = (AT(sky.cdf, row + 1u) - AT(sky.cdf, row)) * (AT(sky.cdf, at + 1u) - AT(sky.cdf, at));
    return chance * to_float(sky.columns * sky.rows) / (2.0f * PI * PI * maxf(sine, 1e-6f));
}

// The radiance that a path finds, drawn with `density`, less the share that sample_sky() takes.
FN vec3 sky_found(EnvironmentLight sky, vec3 direction, float pdf) {
    if (is_null(sky.pixels)) return plain_sky(sky, direction);
    vec2 uv = sky_coordinate(sky, direction);
    if (is_null(sky.cdf)) return sky_radiance_at(sky, uv);
    float rival = sky_density(sky, cell_at(uv[0], sky.columns), cell_at(uv[1], sky.rows), sine_from(direction[1]));
    return sky_radiance_at(sky, uv) * mis_weight(pdf, rival);
}

STRUCT(Cell) {
    uint index;
    float coordinate; // From 0 to 1, over all the cells.
};

FN Cell invert_cdf(FloatTable cdf, uint start, uint count, float u) {
    uint low = 0u, high = count;
    while (high - low > 1u) {
        uint middle = (low + high) >> 1;
        if (AT(cdf, start + middle) <= u)
            low = middle;
        else
            high = middle;
    }
    float within = (u - AT(cdf, start + low)) / (AT(cdf, start + high) - AT(cdf, start + low));
    Cell cell = {low, (to_float(low) + clampf(within, 0.001f, 0.999f)) / to_float(count)};
    return cell;
}

FN Beam sample_sky(EnvironmentLight sky, vec2 u) {
    Cell row = invert_cdf(sky.cdf, 0u, sky.rows, u[0]);
    Cell column = invert_cdf(sky.cdf, sky_row_start(sky, row.index), sky.columns, u[1]);
    float turns = column.coordinate - 0.5f - sky.turns;
    vec2 around = on_circle(turns - floorf(turns)), down = on_circle(0.5f * row.coordinate);
    float pdf = sky_density(sky, column.index, row.index, down[1]);
    Beam beam = {vec3(around[0] * down[1], down[0], around[1] * down[1]), FAR_AWAY,
                 sky_radiance_at(sky, vec2(column.coordinate, row.coordinate)) * (1.0f / pdf), pdf};
    return beam;
}

#endif
