// GLSL's vectors and built-in functions, for C. Host code and kernels share them.
//
// vec3 and vec4 are one sixteen-byte type, and are indexed: v[0]. dot, length, normalize and cross use three lanes.
// Arrays, and structs that a device reads, hold the packed Float2, Float3 and Float4 instead.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define PI 3.14159265358979f

typedef uint32_t uint;
typedef float vec2 __attribute__((vector_size(8)));
typedef float vec4 __attribute__((vector_size(16)));
typedef vec4 vec3;
typedef int32_t Lanes __attribute__((vector_size(16)));
typedef Lanes ivec3;

#define ivec3(x, y, z) ((ivec3){x, y, z, 0})
#define vec2(x, y) ((vec2){x, y})
#define vec3(x, y, z) ((vec3){x, y, z, 0.0f})
#define vec4(x, y, z, w) ((vec4){x, y, z, w})

typedef struct Float2 {
    float x, y;
} Float2;

typedef struct Float3 {
    float x, y, z;
} Float3;

typedef struct Float4 {
    float x, y, z, w;
} Float4;

static inline vec2 unpack2(Float2 v) { return vec2(v.x, v.y); }
static inline vec3 unpack3(Float3 v) { return vec3(v.x, v.y, v.z); }
static inline vec4 unpack4(Float4 v) { return vec4(v.x, v.y, v.z, v.w); }
static inline Float2 pack2(vec2 v) { return (Float2){v[0], v[1]}; }
static inline Float3 pack3(vec3 v) { return (Float3){v[0], v[1], v[2]}; }
static inline Float4 pack4(vec4 v) { return (Float4){v[0], v[1], v[2], v[3]}; }

// Comparisons rather than fminf and fmaxf, which are calls.
static inline float minf(float a, float b) { return a < b ? a : b; }
static inline float maxf(float a, float b) { return a > b ? a : b; }
static inline uint minu(uint a, uint b) { return a < b ? a : b; }
static inline uint maxu(uint a, uint b) { return a > b ? a : b; }
static inline int mini(int a, int b) { return a < b ? a : b; }
static inline int maxi(int a, int b) { return a > b ? a : b; }
static inline float clampf(float x, float low, float high) { return minf(maxf(x, low), high); }
static inline int clampi(int x, int low, int high) { return mini(maxi(x, low), high); }

static inline vec3 select3(Lanes mask, vec3 a, vec3 b) { return (vec3)((mask & (Lanes)a) | (~mask & (Lanes)b)); }
static inline vec3 abs3(vec3 v) { return (vec3)((Lanes)v & 0x7fffffff); }

// min3, max3 and abs3 work on all four lanes. gcc does not find these instructions by itself.
#ifdef __SSE__
static inline vec3 min3(vec3 a, vec3 b) { return __builtin_ia32_minps(a, b); }
static inline vec3 max3(vec3 a, vec3 b) { return __builtin_ia32_maxps(a, b); }
static inline vec4 sqrt4(vec4 v) { return __builtin_ia32_sqrtps(v); }
#else
static inline vec3 min3(vec3 a, vec3 b) { return select3(a < b, a, b); }
static inline vec3 max3(vec3 a, vec3 b) { return select3(a > b, a, b); }
static inline vec4 sqrt4(vec4 v) { return vec4(sqrtf(v[0]), sqrtf(v[1]), sqrtf(v[2]), sqrtf(v[3])); }
#endif

static inline ivec3 min_ints(ivec3 a, ivec3 b) { return b ^ ((a ^ b) & (a < b)); }
static inline ivec3 max_ints(ivec3 a, ivec3 b) { return b ^ ((a ^ b) & (a > b)); }
static inline vec3 to_floats(ivec3 v) { return __builtin_convertvector(v, vec3); }

static inline ivec3 floor_to_ints(vec3 v) {
    ivec3 toward_zero = __builtin_convertvector(v, ivec3);
    return toward_zero + (to_floats(toward_zero) > v); // A true lane is -1.
}

static inline float dot(vec3 a, vec3 b) {
    vec3 products = a * b;
    return products[0] + products[1] + products[2];
}

static inline vec3 yzx(vec3 v) { return __builtin_shufflevector(v, v, 1, 2, 0, 3); }
static inline vec3 cross(vec3 a, vec3 b) { return yzx(a * yzx(b) - yzx(a) * b); }
static inline float length(vec3 v) { return sqrtf(dot(v, v)); }
static inline vec3 normalize(vec3 v) { return v * (1.0f / length(v)); }

static inline float dot2(vec2 a, vec2 b) { return a[0] * b[0] + a[1] * b[1]; }
static inline float length2(vec2 v) { return sqrtf(dot2(v, v)); }

static inline uint float_bits(float x) {
    uint bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static inline float bits_float(uint bits) {
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

// Scaling by 2^112 moves between the two exponent biases, subnormal halves included. Not for infinities and NaN.
static inline float half_to_float(uint half) {
    return bits_float((half & 0x8000u) << 16 | (half & 0x7fffu) << 13) * 0x1p112f;
}

// Rounds to nearest, and clamps to the largest finite half. NaN becomes that too.
static inline uint float_to_half(float x) {
    uint magnitude = float_bits(minf(fabsf(x), 65504.0f) * 0x1p-112f);
    return (float_bits(x) >> 16 & 0x8000u) | (magnitude + 0x0fffu + (magnitude >> 13 & 1u)) >> 13;
}
