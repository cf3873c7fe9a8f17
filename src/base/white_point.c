// The adaptation is von Kries', in the Bradford cone space: Lam, "Metamerism and Colour Constancy", 1985.
#include "base/white_point.h"

#define TINTS_IN_UV 3000
#define LEAST_MIRED (1e6f / MAX_KELVIN)
#define MOST_MIRED (1e6f / MIN_KELVIN)
#define LEAST_RESPONSE 0.01f // A far tint of a red heat is no real colour.

static vec3 product(const vec3 rows[3], vec3 v) { return vec3(dot(rows[0], v), dot(rows[1], v), dot(rows[2], v)); }

static vec3 xyz_from_rgb(vec3 rgb) {
    static const vec3 rows[] = {{0.4123908f, 0.3575843f, 0.1804808f},
                                {0.2126390f, 0.7151687f, 0.0721923f},
                                {0.0193308f, 0.1191948f, 0.9505322f}};
    return product(rows, rgb);
}

static vec2 uv_from_xyz(vec3 xyz) { return vec2(4 * xyz[0], 6 * xyz[1]) / dot(xyz, vec3(1, 15, 3)); }
static vec3 xyz_from_uv(vec2 uv) { return vec3(1.5f * uv[0] / uv[1], 1, (4 - uv[0] - 10 * uv[1]) / (2 * uv[1])); }

static vec2 locus_at(float mired) { return uv_from_xyz(xyz_from_kelvin(1e6f / mired)); }

// Of unit length, toward red.
static vec2 tangent_at(float mired) {
    vec2 step = locus_at(mired + 2) - locus_at(mired - 2);
    return step / length2(step);
}

static vec2 normal_at(float mired) {
    vec2 tangent = tangent_at(mired);
    return vec2(-tangent[1], tangent[0]);
}

WhitePoint white_point_of(vec3 rgb) {
    vec2 uv = uv_from_xyz(xyz_from_rgb(rgb));
    float low = LEAST_MIRED, high = MOST_MIRED;
    for (int step = 0; step < 20; step++) {
        float middle = (low + high) / 2;
        *(dot2(uv - locus_at(middle), tangent_at(middle)) > 0 ? &low : &high) = middle;
    }
    vec2 offset = uv - locus_at(low);
    return (WhitePoint){low, copysignf(TINTS_IN_UV * length2(offset), dot2(offset, normal_at(low)))};
}

vec3 adapt_to_white(WhitePoint white, vec3 rgb) {
    static const vec3 cones_from_xyz[] = {
        {0.8951f, 0.2664f, -0.1614f}, {-0.7502f, 1.7135f, 0.0367f}, {0.0389f, -0.0685f, 1.0296f}};
    static const vec3 xyz_from_cones[] = {{0.9869929f, -0.1470543f, 0.1599627f},
                                          {0.4323053f, 0.5183603f, 0.0492912f},
                                          {-0.0085287f, 0.0400428f, 0.9684867f}};
    float mired = clampf(white.mired, LEAST_MIRED, MOST_MIRED);
    vec3 from = product(cones_from_xyz, xyz_from_uv(locus_at(mired) + normal_at(mired) * (white.tint / TINTS_IN_UV)));
    vec3 gains = product(cones_from_xyz, xyz_from_rgb(vec3(1, 1, 1))) / max3(from, (vec3){0} + LEAST_RESPONSE);
    return rgb_from_xyz(product(xyz_from_cones, gains * product(cones_from_xyz, xyz_from_rgb(rgb))));
}
