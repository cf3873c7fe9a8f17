// Colours in fewer bits than three floats take. None holds a negative value.
#ifndef SHADERS_LAYOUT_PACKED_COLORS_H
#define SHADERS_LAYOUT_PACKED_COLORS_H

#include "shaders/layout/math.h"

#define BRIGHTEST_SIGNAL 1e17f // The square of a tile's sum stays finite.

// Mantissas of so many bits that share the exponent of the largest channel: Ward, "Real Pixels", 1991.
STRUCT(SharedExponent) { uint red, green, blue, exponent; };

// The exponent is a float's, from `least` to `most`.
FN SharedExponent share_exponent(vec3 color, uint bits, uint least, uint most) {
    float ceiling = bits_float((most + 1u) << 23) * (1.0f - 2.0f / to_float(1u << bits));
    color = min3(max3(color, splat3(0.0f)), splat3(ceiling));
    uint exponent = maxu(float_bits(largest(color) * (1.0f + 1.0f / to_float(1u << bits))) >> 23, least);
    vec3 mantissas = color * bits_float((253u + bits - exponent) << 23) + 0.5f;
    SharedExponent parts = {to_uint(mantissas[0]), to_uint(mantissas[1]), to_uint(mantissas[2]), exponent};
    return parts;
}

FN vec3 scale_mantissas(uint red, uint green, uint blue, uint exponent, uint bits) {
    return to_floats(ivec3(to_int(red), to_int(green), to_int(blue))) *
           bits_float((maxu(exponent, bits - 1u) - (bits - 1u)) << 23);
}

#define BRIGHTEST_EXPONENT 183u // That of BRIGHTEST_SIGNAL.

// RGBE, with mantissas of 8 bits.
FN uint pack_rgbe(vec3 color) {
    SharedExponent parts = share_exponent(color, 8u, 8u, BRIGHTEST_EXPONENT);
    return parts.red | parts.green << 8 | parts.blue << 16 | parts.exponent << 24;
}

FN vec3 unpack_rgbe(uint bits) {
    return scale_mantissas(bits & 255u, bits >> 8 & 255u, bits >> 16 & 255u, bits >> 24, 8u);
}

// The same with 16.
STRUCT(PackedColor) { uint red_green, blue_exponent; };

FN PackedColor pack_color(vec3 color) {
    SharedExponent parts = share_exponent(color, 16u, 16u, BRIGHTEST_EXPONENT);
    PackedColor bits = {parts.red | parts.green << 16, parts.blue | parts.exponent << 16};
    return bits;
}

FN vec3 unpack_color(PackedColor bits) {
    return scale_mantissas(bits.red_green & 0xffffu, bits.red_green >> 16, bits.blue_exponent & 0xffffu,
                           bits.blue_exponent >> 16, 16u);
}

// Two albedos in three words. Each has mantissas of 14 bits, and an exponent of 6 that reaches from 2^-56 to 2^7.
STRUCT(AlbedoPair) { uint first, second, blues; };

#define LEAST_ALBEDO_EXPONENT 71u

FN AlbedoPair pack_albedos(vec3 first, vec3 second) {
    SharedExponent a = share_exponent(first, 14u, LEAST_ALBEDO_EXPONENT, LEAST_ALBEDO_EXPONENT + 63u),
                   b = share_exponent(second, 14u, LEAST_ALBEDO_EXPONENT, LEAST_ALBEDO_EXPONENT + 63u);
    a.exponent -= LEAST_ALBEDO_EXPONENT;
    b.exponent -= LEAST_ALBEDO_EXPONENT;
    AlbedoPair pair = {a.red | a.green << 14 | a.exponent >> 2 << 28, b.red | b.green << 14 | b.exponent >> 2 << 28,
                       a.blue | (a.exponent & 3u) << 14 | b.blue << 16 | b.exponent << 30};
    return pair;
}

FN vec3 unpack_albedo(uint word, uint blue) {
    uint exponent = LEAST_ALBEDO_EXPONENT + (word >> 28 << 2 | (blue >> 14 & 3u));
    return scale_mantissas(word & 0x3fffu, word >> 14 & 0x3fffu, blue & 0x3fffu, exponent, 14u);
}

FN vec3 first_albedo(AlbedoPair pair) { return unpack_albedo(pair.first, pair.blues); }
FN vec3 second_albedo(AlbedoPair pair) { return unpack_albedo(pair.second, pair.blues >> 16); }

// Three floats with no sign and mantissas of 13 bits, for light in which a faint channel matters beside a bright one.
STRUCT(ShortFloats) { uint red_blue, green_blue; };

FN uint shortened(float value) { return (float_bits(clampf(value, 0.0f, FAR_AWAY)) + 0x200u) >> 10 & 0x1fffffu; }

FN ShortFloats pack_short_floats(vec3 color) {
    uint blue = shortened(color[2]);
    ShortFloats bits = {shortened(color[0]) << 11 | blue >> 11, shortened(color[1]) << 11 | (blue & 0x7ffu)};
    return bits;
}

FN vec3 unpack_short_floats(ShortFloats bits) {
    return vec3(bits_float(bits.red_blue >> 11 << 10), bits_float(bits.green_blue >> 11 << 10),
                bits_float(((bits.red_blue & 0x7ffu) << 11 | (bits.green_blue & 0x7ffu)) << 10));
}

#endif
