// Low-discrepancy random numbers. They have no state, so any sample can be replayed alone.
//
// Burley, "Practical Hash-based Owen Scrambling", 2020: each draw is a shuffled, scrambled pair of Sobol dimensions.
// Ahmed and Wonka, "Screen-Space Blue-Noise Diffusion of Monte Carlo Sampling Error via Hierarchical Ordering of
// Pixels", 2020: neighbours take successive runs of one sequence, so their errors cancel under a filter.
#ifndef KERNELS_DICE_H
#define KERNELS_DICE_H

#include "kernels/maths.h"

STRUCT(Dice) {
    uint seed;
    uint reversed_index;
};

// What a draw decides. Each has its own dimensions at each vertex of a path.
#define DRAW_POSITION 0u
#define DRAW_DIRECTION 1u
#define DRAW_FATE 2u // Russian roulette, and whether a veil stops the ray.
#define DRAW_REFLECTION 3u
#define DRAW_LAMP_CHOICE 4u
#define DRAW_LIGHT 5u // And up, one for each light sampled.

#define JUST_BELOW_ONE 0.99999994f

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
FN Dice dice_for(uint seed, uint x, uint y, uint sample_index, uint sample_bits) {
    uint morton = spread_bits(x) | spread_bits(y) << 1;
    Dice dice = {hash32(seed + hash32(x >> 6 | y >> 6 << 16)), reverse_bits(morton << sample_bits | sample_index)};
    return dice;
}

// From the dice of sample 0, those of any other.
FN Dice dice_of_sample(Dice first, uint sample_index) {
    first.reversed_index |= reverse_bits(sample_index);
    return first;
}

// Dice that are independent of `dice`, and as well stratified.
FN Dice next_dice(Dice dice) {
    Dice next = {hash32(dice.seed ^ 0x68bc21ebu), dice.reversed_index};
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
HOT_FN vec2 draw(Dice dice, uint purpose) {
    uint seed = hash32(dice.seed + purpose * 0x9e3779b9u);
    uint index = scramble_reversed(dice.reversed_index, seed);
    uint x = scramble_reversed(index, hash32(seed + 1u));
    uint y = scramble_reversed(sobol_reversed(index), hash32(seed + 2u));
    return vec2(to_float(to_int(x >> 8)), to_float(to_int(y >> 8))) * (1.0f / 16777216.0f);
}

// The same with no stratification, at a quarter of the cost: for choices that add little noise.
FN vec2 draw_roughly(Dice dice, uint purpose) {
    uint bits = hash32(dice.seed + purpose * 0x9e3779b9u + hash32(dice.reversed_index));
    return vec2(to_float(to_int(bits >> 16)), to_float(to_int(bits & 0xffffu))) * (1.0f / 65536.0f);
}

FN vec3 in_disc(vec2 u) {
    vec2 p = on_circle(u[1]) * sqrtf(u[0]);
    return vec3(p[0], p[1], 0.0f);
}

// Uniform over the directions whose cosine to `axis` is at least 1 - height.
FN vec3 in_cone(vec3 axis, float height, vec2 u) {
    float drop = height * u[0];
    vec2 p = on_circle(u[1]) * sqrtf(drop * (2.0f - drop));
    return from_basis(basis_about(axis), vec3(p[0], p[1], 1.0f - drop));
}

FN vec3 on_sphere(vec2 u) { return in_cone(vec3(0.0f, 0.0f, 1.0f), 2.0f, u); }

// Uniform weights for a triangle's second and third corners.
FN vec2 in_triangle(vec2 u) {
    float root = sqrtf(u[0]);
    return vec2(root * (1.0f - u[1]), root * u[1]);
}

// Veach's power heuristic: the share of a sample that was drawn with density `chosen` and could have been with `other`.
FN float mis_weight(float chosen, float other) { return 1.0f / (1.0f + square(minf(other / chosen, 1e15f))); }

#endif
