// The widest vectors of floats that the file is compiled for: eight lanes with AVX2, or else four.
#pragma once

#include "base/vector.h"

#ifdef __AVX2__
#include <immintrin.h>
enum { SIMD_LANES = 8 };
#else
enum { SIMD_LANES = 4 };
#endif

typedef float Simd __attribute__((vector_size(4 * SIMD_LANES)));
typedef int32_t SimdInts __attribute__((vector_size(4 * SIMD_LANES)));

static inline Simd simd_splat(float x) { return x - (Simd){0}; }

static inline Simd simd_load(const float *from) {
    Simd v;
    memcpy(&v, from, sizeof v);
    return v;
}

static inline void simd_store(float *to, Simd v) { memcpy(to, &v, sizeof v); }

static inline Simd simd_select(SimdInts mask, Simd a, Simd b) {
    return (Simd)((mask & (SimdInts)a) | (~mask & (SimdInts)b));
}

// The sign of each lane.
static inline uint32_t lane_bits(Lanes lanes) {
#ifdef __SSE__
    return (uint32_t)__builtin_ia32_movmskps((vec4)lanes);
#else
    lanes = (lanes < 0) & (Lanes){1, 2, 4, 8};
    return (uint32_t)(lanes[0] + lanes[1] + lanes[2] + lanes[3]);
#endif
}

// simd_bits() has a bit for each lane of a comparison. simd_multiply_add() may round once or twice. simd_later() and
// simd_sooner() are the maximum and the minimum, but may give the wrong one of two negative numbers.
#ifdef __AVX2__
static inline uint32_t simd_bits(SimdInts mask) { return (uint32_t)_mm256_movemask_ps((Simd)mask); }
static inline Simd simd_multiply_add(Simd a, Simd b, Simd c) { return _mm256_fmadd_ps(a, b, c); }
static inline Simd simd_later(Simd a, Simd b) { return (Simd)_mm256_max_epi32((__m256i)a, (__m256i)b); }
static inline Simd simd_sooner(Simd a, Simd b) { return (Simd)_mm256_min_epi32((__m256i)a, (__m256i)b); }
#else
static inline uint32_t simd_bits(SimdInts mask) { return lane_bits(mask); }
static inline Simd simd_multiply_add(Simd a, Simd b, Simd c) { return a * b + c; }
static inline Simd simd_later(Simd a, Simd b) { return max3(a, b); }
static inline Simd simd_sooner(Simd a, Simd b) { return min3(a, b); }
#endif
