// The sampler: Owen-scrambled Sobol points, with blue-noise error between neighbours. It has no state, so any sample
// can be replayed alone.
//
// Burley, "Practical Hash-based Owen Scrambling", 2020: each sample is a shuffled, scrambled pair of Sobol dimensions.
// Ahmed and Wonka, "Screen-Space Blue-Noise Diffusion of Monte Carlo Sampling Error via Hierarchical Ordering of
// Pixels", 2020: neighbours take successive runs of one sequence, so their errors cancel under a filter.
#ifndef SHADERS_SAMPLING_SAMPLER_H
#define SHADERS_SAMPLING_SAMPLER_H

#include "shaders/layout/math.h"

STRUCT(Sampler) {
    uint seed;
    uint reversed_index;
};

// The sampler's dimensions, in pairs. Each vertex of a path has its own.
#define DIM_POSITION 0u
#define DIM_DIRECTION 1u
#define DIM_ROULETTE 2u // Stochastic transparency, and Russian roulette.
#define DIM_GUIDE 3u
#define DIM_LIGHT_CHOICE 4u
#define DIM_LIGHT 5u // And up, one for each light sampled.

#define ONE_MINUS_EPSILON 0.99999994f

FN uint hash32(uint x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

// Spreads the six low bits to the even places.
FN uint spread_bits(uint x) {
    x = (x & 0x0fu) | (x & 0x30u) << 4;
    x = (x | x << 2) & 0x333u;
    return (x | x << 1) & 0x555u;
}

FN uint bits_for(uint samples) {
    uint bits = 0u;
    while (1u << bits < samples) bits++;
    return bits;
}

// For one sample of the texel or pixel at (x, y), which takes at most 2^sample_bits of them; sample_bits <= 20.
FN Sampler sampler_for(uint seed, uint x, uint y, uint sample_index, uint sample_bits) {
    uint morton = spread_bits(x) | spread_bits(y) << 1;
    Sampler rng = {hash32(seed + hash32(x >> 6 | y >> 6 << 16)), reverse_bits(morton << sample_bits | sample_index)};
    return rng;
}

// From the sampler of sample 0, that of any other.
FN Sampler sampler_at_index(Sampler first, uint sample_index) {
    first.reversed_index |= reverse_bits(sample_index);
    return first;
}

// A sampler that is independent of `rng`, and as well stratified.
FN Sampler sampler_next_vertex(Sampler rng) {
    Sampler next = {hash32(rng.seed ^ 0x68bc21ebu), rng.reversed_index};
    return next;
}

// Flips each bit by a hash of those below it, and reverses the result: Owen's scramble, of a bit-reversed number.
FN uint scramble_reversed(uint x, uint seed) {
    x += seed;
    x ^= x * 0x6c50b47cu;
    x ^= x * 0xb82f1e52u;
    x ^= x * 0xc7afe638u;
    x ^= x * 0x8d22f6e6u;
    return reverse_bits(x);
}

// Sobol's second dimension, bit-reversed. Its matrix is Pascal's triangle modulo 2, which five butterflies apply.
FN uint sobol_reversed(uint x) {
    x ^= x >> 1 & 0x55555555u;
    x ^= x >> 2 & 0x33333333u;
    x ^= x >> 4 & 0x0f0f0f0fu;
    x ^= x >> 8 & 0x00ff00ffu;
    return x ^ x >> 16;
}

// Two numbers in [0, 1).
HOT_FN vec2 sample_2d(Sampler rng, uint dimension) {
    uint seed = hash32(rng.seed + dimension * 0x9e3779b9u);
    uint index = scramble_reversed(rng.reversed_index, seed);
    uint x = scramble_reversed(index, hash32(seed + 1u));
    uint y = scramble_reversed(sobol_reversed(index), hash32(seed + 2u));
    return vec2(to_float(to_int(x >> 8)), to_float(to_int(y >> 8))) * (1.0f / 16777216.0f);
}

// The same with no stratification, at a quarter of the cost: for choices that add little noise.
FN vec2 sample_2d_unstratified(Sampler rng, uint dimension) {
    uint bits = hash32(rng.seed + dimension * 0x9e3779b9u + hash32(rng.reversed_index));
    return vec2(to_float(to_int(bits >> 16)), to_float(to_int(bits & 0xffffu))) * (1.0f / 65536.0f);
}

#endif
