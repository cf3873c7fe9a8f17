// Vector maths, orthonormal bases, octahedral and byte packing, and sRGB.
#ifndef SHADERS_LAYOUT_MATH_H
#define SHADERS_LAYOUT_MATH_H

#include "shaders/layout/dialect.h"

FN vec3 splat3(float x) { return vec3(x, x, x); }
FN vec4 splat4(float x) { return vec4(x, x, x, x); }
FN vec3 xyz(vec4 v) { return vec3(v[0], v[1], v[2]); }
FN vec4 with_w(vec3 v, float w) { return vec4(v[0], v[1], v[2], w); }
FN float largest(vec3 v) { return maxf(maxf(v[0], v[1]), v[2]); }
FN vec3 sqrt3(vec3 v) { return vec3(sqrtf(v[0]), sqrtf(v[1]), sqrtf(v[2])); }
FN vec3 exp3(vec3 v) { return vec3(expf(v[0]), expf(v[1]), expf(v[2])); }
FN float luminance(vec3 rgb) { return dot(rgb, vec3(0.2126f, 0.7152f, 0.0722f)); }
FN float square(float x) { return x * x; }
FN float saturate(float x) { return clampf(x, 0.0f, 1.0f); }
FN vec4 saturate4(vec4 v) { return min3(max3(v, splat4(0.0f)), splat4(1.0f)); }
FN float lerp(float a, float b, float t) { return a + (b - a) * t; }
FN vec3 lerp3(vec3 a, vec3 b, float t) { return a + (b - a) * t; }
FN float smooth_step(float from, float to, float x) {
    float t = saturate((x - from) / (to - from));
    return t * t * (3.0f - 2.0f * t);
}
FN float sine_from(float cosine) { return sqrtf(maxf(1.0f - cosine * cosine, 0.0f)); }
FN vec3 mirrored(vec3 v, vec3 normal) { return v - normal * (2.0f * dot(v, normal)); }
FN float cross2(vec2 a, vec2 b) { return a[0] * b[1] - a[1] * b[0]; }
FN bool has(uint flags, uint flag) { return (flags & flag) != 0u; }

FN vec3 unit_or(vec3 v, vec3 otherwise) {
    float squared = dot(v, v);
    return squared > 1e-36f ? v * (1.0f / sqrtf(squared)) : otherwise;
}

STRUCT(Basis) { vec3 x, y, z; };

// Duff et al., "Building an Orthonormal Basis, Revisited", 2017.
FN Basis basis_about(vec3 z) {
    float flip = z[2] < 0.0f ? -1.0f : 1.0f;
    float a = -1.0f / (flip + z[2]);
    float b = z[0] * z[1] * a;
    Basis basis = {vec3(1.0f + flip * z[0] * z[0] * a, flip * b, -flip * z[0]), vec3(b, flip + z[1] * z[1] * a, -z[1]),
                   z};
    return basis;
}

FN vec3 from_basis(Basis basis, vec3 v) { return basis.x * v[0] + basis.y * v[1] + basis.z * v[2]; }
FN vec3 into_basis(Basis basis, vec3 v) { return vec3(dot(v, basis.x), dot(v, basis.y), dot(v, basis.z)); }

// The cosine and sine of a fraction of a turn, to 1e-5, from the series of the half angle. Cheaper than the C
// library's, and the same on every machine.
FN vec2 on_circle(float turns) {
    float x = PI * (turns - 0.5f), xx = x * x;
    float s = x * (1.0f - xx * (1.0f / 6.0f - xx * (1.0f / 120.0f - xx * (1.0f / 5040.0f - xx * 2.6948e-6f))));
    float c = 1.0f - xx * (0.5f - xx * (1.0f / 24.0f - xx * (1.0f / 720.0f - xx * (1.0f / 40320.0f - xx * 2.705e-7f))));
    return vec2(s * s - c * c, -2.0f * s * c);
}

// Octahedral encoding of a direction in 32 bits. The axes are exact.
FN uint pack_direction(vec3 v) {
    vec3 p = v * (1.0f / dot(abs3(v), splat3(1.0f)));
    float x = p[2] >= 0.0f ? p[0] : (1.0f - fabsf(p[1])) * (p[0] < 0.0f ? -1.0f : 1.0f);
    float y = p[2] >= 0.0f ? p[1] : (1.0f - fabsf(p[0])) * (p[1] < 0.0f ? -1.0f : 1.0f);
    return to_uint(x * 32767.0f + 32767.5f) | to_uint(y * 32767.0f + 32767.5f) << 16;
}

FN vec3 unpack_direction(uint bits) {
    float x = to_float(to_int(bits & 0xffffu) - 32767), y = to_float(to_int(bits >> 16) - 32767);
    float z = 32767.0f - fabsf(x) - fabsf(y), fold = maxf(-z, 0.0f);
    return normalize(vec3(x < 0.0f ? x + fold : x - fold, y < 0.0f ? y + fold : y - fold, z));
}

FN uint pack_bytes(vec4 v) {
    uint bits = 0u;
    for (int i = 0; i < 4; i++) bits |= to_uint(saturate(v[i]) * 255.0f + 0.5f) << (8 * i);
    return bits;
}

FN vec4 unpack_bytes(uint bits) {
    return vec4(to_float(bits & 255u), to_float(bits >> 8 & 255u), to_float(bits >> 16 & 255u), to_float(bits >> 24)) *
           (1.0f / 255.0f);
}

FN float srgb_from_linear(float x) { return x <= 0.0031308f ? 12.92f * x : 1.055f * powf(x, 1.0f / 2.4f) - 0.055f; }
FN float linear_from_srgb(float x) { return x <= 0.04045f ? x / 12.92f : powf((x + 0.055f) / 1.055f, 2.4f); }
FN vec3 encode_srgb(vec3 v) { return vec3(srgb_from_linear(v[0]), srgb_from_linear(v[1]), srgb_from_linear(v[2])); }

#endif
