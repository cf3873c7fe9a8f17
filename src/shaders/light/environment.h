// The environment light: a constant colour or an equirectangular image, which is importance-sampled.
#ifndef SHADERS_LIGHT_ENVIRONMENT_H
#define SHADERS_LIGHT_ENVIRONMENT_H

#include "shaders/light/light_sample.h"
#include "shaders/sampling/mis.h"
#include "shaders/sampling/piecewise_constant.h"

FN vec2 environment_uv(EnvironmentLight light, vec3 direction) {
    float u = atan2f(direction[2], direction[0] + 1e-20f) * (0.5f / PI) + 0.5f + light.turns;
    return vec2(u - floorf(u), acosf(clampf(direction[1], -1.0f, 1.0f)) * (1.0f / PI));
}

FN vec3 environment_texel(EnvironmentLight light, uint x, uint y) {
    return xyz(unpack4(AT(light.pixels, y * light.width + x))) * unpack3(light.tint);
}

// Lighting reads the nearest texel, so that the piecewise-constant pdf matches it exactly.
FN vec3 environment_nearest(EnvironmentLight light, vec2 uv) {
    return environment_texel(light, bin_at(uv[0], light.width), bin_at(uv[1], light.height));
}

// The radiance of an environment that has no image.
FN vec3 constant_environment(EnvironmentLight light, vec3 direction) {
    return direction[1] < 0.0f ? unpack3(light.ground) : unpack3(light.tint);
}

// Its irradiance / pi, unshadowed.
FN vec3 constant_environment_irradiance(EnvironmentLight light, vec3 normal) {
    return lerp3(unpack3(light.ground), unpack3(light.tint), 0.5f + 0.5f * normal[1]);
}

// What a camera sees.
FN vec3 environment_bilinear(EnvironmentLight light, vec3 direction) {
    if (is_null(light.pixels)) return constant_environment(light, direction);
    vec2 at = environment_uv(light, direction) * vec2(to_float(light.width), to_float(light.height)) + 0.5f;
    uint x = to_uint(at[0]), y = to_uint(at[1]);
    uint left = (x + light.width - 1u) % light.width, right = x % light.width;
    uint above = maxu(y, 1u) - 1u, below = minu(y, light.height - 1u);
    float s = at[0] - to_float(x), t = at[1] - to_float(y);
    return lerp3(lerp3(environment_texel(light, left, above), environment_texel(light, right, above), s),
                 lerp3(environment_texel(light, left, below), environment_texel(light, right, below), s), t);
}

// For camera rays alone. Surfaces, mirrors among them, have the sun's light from its directional light.
FN vec3 sun_disc(EnvironmentLight light, vec3 direction) {
    vec3 chord = direction - unpack3(light.toward_sun);
    return dot(chord, chord) < 2.0f * light.sun_height && direction[1] >= 0.0f ? unpack3(light.sun_nits) : splat3(0.0f);
}

// Where a row's conditional CDF starts. The marginal CDF of the rows comes first.
FN uint conditional_cdf_start(EnvironmentLight light, uint row) { return light.rows + 1u + row * (light.columns + 1u); }

// Per steradian, in a bin, where the polar angle has this sine.
FN float environment_pdf(EnvironmentLight light, uint column, uint row, float sine) {
    uint at = conditional_cdf_start(light, row) + column;
    float pmf = (AT(light.cdf, row + 1u) - AT(light.cdf, row)) * (AT(light.cdf, at + 1u) - AT(light.cdf, at));
    return pmf * to_float(light.columns * light.rows) / (2.0f * PI * PI * maxf(sine, 1e-6f));
}

// The radiance that a BSDF sample finds, times its MIS weight against sample_environment(), and then that weight.
FN vec4 environment_with_mis(EnvironmentLight light, vec3 direction, float scatter_pdf) {
    if (is_null(light.pixels)) return with_w(constant_environment(light, direction), 1.0f);
    vec2 uv = environment_uv(light, direction);
    if (is_null(light.cdf)) return with_w(environment_nearest(light, uv), 1.0f);
    float light_pdf =
        environment_pdf(light, bin_at(uv[0], light.columns), bin_at(uv[1], light.rows), sine_from(direction[1]));
    return with_w(environment_nearest(light, uv), 1.0f) * mis_weight(scatter_pdf, light_pdf);
}

FN LightSample sample_environment(EnvironmentLight light, vec2 u) {
    BinSample row = invert_cdf(light.cdf, 0u, light.rows, u[0]);
    BinSample column = invert_cdf(light.cdf, conditional_cdf_start(light, row.index), light.columns, u[1]);
    float turns = column.coordinate - 0.5f - light.turns;
    vec2 azimuth = on_circle(turns - floorf(turns)), polar = on_circle(0.5f * row.coordinate);
    float pdf = environment_pdf(light, column.index, row.index, polar[1]);
    return light_sample(vec3(azimuth[0] * polar[1], polar[0], azimuth[1] * polar[1]), FAR_AWAY,
                        environment_nearest(light, vec2(column.coordinate, row.coordinate)) * (1.0f / pdf), pdf);
}

#endif
