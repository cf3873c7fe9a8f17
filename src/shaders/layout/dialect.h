// The subset of GNU C that is also GLSL, in which every kernel is written. docs/dialect.md has its rules.
#ifndef SHADERS_LAYOUT_DIALECT_H
#define SHADERS_LAYOUT_DIALECT_H

// Code that not every scene needs. A GPU compiles it only once it has met such a scene, since the time that a driver
// takes grows faster than a kernel's size. Many scenes have one of these, or come to as a game goes on:
#define FEATURE_TRANSPARENCY 1u  // Alpha-masked, blended and transmissive surfaces.
#define FEATURE_EMISSION 2u      // Emissive and unlit surfaces.
#define FEATURE_BAKED_LIGHT 4u   // Lightmaps and probes.
#define FEATURE_SHAPED_LIGHTS 8u // Rectangles, disks and photometric webs.
#define COMMON_FEATURES 15u
// Few have these:
#define FEATURE_VOLUMES 16u    // Voxels.
#define FEATURE_LAYERS 32u     // Clearcoat, sheen, anisotropy, iridescence and diffuse transmission.
#define FEATURE_REFRACTION 64u // Thick or frosted glass.
#define FEATURE_GROUPS 128u    // Light groups: baking them, or giving them weights.
#define FEATURE_WEATHER 512u   // Clouds, fog, and wet or snowy ground.

#define WITH_TRANSPARENCY ((KERNEL_FEATURES & FEATURE_TRANSPARENCY) != 0u)
#define WITH_EMISSION ((KERNEL_FEATURES & FEATURE_EMISSION) != 0u)
#define WITH_BAKED_LIGHT ((KERNEL_FEATURES & FEATURE_BAKED_LIGHT) != 0u)
#define WITH_SHAPED_LIGHTS ((KERNEL_FEATURES & FEATURE_SHAPED_LIGHTS) != 0u)
#define WITH_VOLUMES ((KERNEL_FEATURES & FEATURE_VOLUMES) != 0u)
#define WITH_LAYERS ((KERNEL_FEATURES & FEATURE_LAYERS) != 0u)
#define WITH_REFRACTION ((KERNEL_FEATURES & FEATURE_REFRACTION) != 0u)
#define WITH_GROUPS ((KERNEL_FEATURES & FEATURE_GROUPS) != 0u)
#define WITH_WEATHER ((KERNEL_FEATURES & FEATURE_WEATHER) != 0u)

#ifdef VULKAN

#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_KHR_shader_subgroup_vote : require

layout(constant_id = 1) const uint KERNEL_FEATURES = 0u;

#define FN
#define HOT_FN
#define THREAD_LOCAL
#define STRUCT(name) struct name
#define INOUT(type) inout type
#define REF(variable) variable
#define DEREF(parameter) parameter

// clang-format off
#define DEVICE_ARRAY(name, type, alignment) \
    layout(buffer_reference, scalar, buffer_reference_align = alignment) buffer name { type at[1]; };
#define DEVICE_TABLE(name, type, alignment) \
    layout(buffer_reference, scalar, buffer_reference_align = alignment) restrict readonly buffer name { type at[1]; };

// glslang 12 gives a variable the first array type of that element and length that it has made, even one with a stride
// for memory, which Vulkan forbids (VUID-StandaloneSpirv-None-10684). So a shader's first function has plain ones.
#define PLAIN_ARRAYS(type) \
    type type##_2[2], type##_3[3], type##_4[4], type##_5[5], type##_6[6], type##_7[7], type##_8[8], type##_9[9], \
         type##_10[10], type##_11[11], type##_12[12], type##_13[13], type##_14[14], type##_15[15], type##_16[16], \
         type##_17[17], type##_18[18];
struct PlainArrays { PLAIN_ARRAYS(uint) PLAIN_ARRAYS(int) PLAIN_ARRAYS(float) };
void declare_plain_arrays(out PlainArrays unused) {}
// clang-format on

// Stepping the address by an unsigned index takes an eighth less code on NVIDIA's GPUs than indexing `at` does.
#define AT(array, index) (array)[uint(index)].at[0]
#define is_null(array) (uvec2(array) == uvec2(0u))
#define NULL_ARRAY(name) name(uvec2(0u))

// A `while` whose lanes start each turn together. In a plain one, those that have taken a short way through the body
// may run ahead, and never meet the rest again.
#define WHILE_IN_STEP(condition)   \
    while (subgroupAny(condition)) \
        if (condition)

#define PI 3.14159265358979f
#define to_float(x) float(x)
#define to_int(x) int(x)
#define to_uint(x) uint(x)
#define float_bits floatBitsToUint
#define bits_float uintBitsToFloat
#define reverse_bits bitfieldReverse
#define lowest_bit findLSB
#define highest_bit findMSB
#define to_floats(ints) vec3(ints)
#define floor_to_ints(v) ivec3(floor(v))
#define min_ints min
#define max_ints max
#define half_to_float(bits) unpackHalf2x16(bits)[0]
#define atomic_add(variable, amount) atomicAdd(variable, amount)
#define atomic_max(variable, value) atomicMax(variable, value)
#define raise_flag(variable) ((variable) != 0u ? 1u : atomicOr(variable, 1u))

#define minf min
#define maxf max
#define minu min
#define maxu max
#define mini min
#define maxi max
#define min3 min
#define max3 max
#define clampf clamp
#define clampi clamp
#define abs3 abs
#define fabsf abs
#define sqrtf sqrt
#define sqrt4 sqrt
#define floorf floor
#define expf exp
#define exp2f exp2
#define log2f log2
#define powf pow
#define sinf sin
#define cosf cos
#define acosf acos
#define atan2f atan

struct Float2 {
    float x, y;
};
struct Float3 {
    float x, y, z;
};
struct Float4 {
    float x, y, z, w;
};
vec2 unpack2(Float2 v) { return vec2(v.x, v.y); }
vec3 unpack3(Float3 v) { return vec3(v.x, v.y, v.z); }
vec4 unpack4(Float4 v) { return vec4(v.x, v.y, v.z, v.w); }
Float2 pack2(vec2 v) { return Float2(v.x, v.y); }
Float3 pack3(vec3 v) { return Float3(v.x, v.y, v.z); }
Float4 pack4(vec4 v) { return Float4(v.x, v.y, v.z, v.w); }

#else

#include "base/vector.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define FN static inline
#define HOT_FN \
    FN __attribute__((always_inline)) // Where passing its structs through memory would cost more than its work.
// Each invocation's own, for arrays that several functions share. As a parameter, GLSL would copy one in and out.
#define THREAD_LOCAL static _Thread_local __attribute__((unused))
#define STRUCT(name)          \
    typedef struct name name; \
    struct name
#define INOUT(type) type *
#define REF(variable) (&(variable))
#define DEREF(parameter) (*(parameter))

// An address on the device. `alignment` is 8 where the type holds an address, and may be 16 where its size allows.
#define DEVICE_ARRAY(name, type, alignment) \
    typedef type *name;                     \
    _Static_assert(sizeof(type) % (alignment) == 0, "GLSL would step further through " #name);
// The same where no kernel writes. A GPU may then join, move and drop its loads, which it does for no other array.
#define DEVICE_TABLE DEVICE_ARRAY
// NOLINTEND(bugprone-macro-parentheses)
#define AT(array, index) (array)[index]
#define is_null(array) (!(array))
#define NULL_ARRAY(name) ((name)0)
#define WHILE_IN_STEP while

#define to_float(x) ((float)(x))
#define to_int(x) ((int)(x))
#define to_uint(x) ((uint)(x))
#define lowest_bit __builtin_ctz
#define highest_bit(x) (31 - __builtin_clz(x))
#define KERNEL_FEATURES NONE
#define atomic_add(variable, amount) __atomic_fetch_add(&(variable), amount, __ATOMIC_RELAXED)
// Sets a word to 1. It looks first, so that many threads do not fight over it.
#define raise_flag(variable) \
    (void)(__atomic_load_n(&(variable), __ATOMIC_RELAXED) || __atomic_fetch_or(&(variable), 1u, __ATOMIC_RELAXED))

FN uint fetch_max(uint *variable, uint value) {
    uint before = __atomic_load_n(variable, __ATOMIC_RELAXED);
    while (before < value &&
           !__atomic_compare_exchange_n(variable, &before, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return before;
}
#define atomic_max(variable, value) fetch_max(&(variable), value)

FN uint reverse_bits(uint x) {
    x = __builtin_bswap32(x);
    x = (x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu);
    x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
    return (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
}

#endif

#define NONE 0xffffffffu
#define FAR_AWAY 1e30f

DEVICE_ARRAY(Uints, uint, 4)
DEVICE_ARRAY(Floats, float, 4)
DEVICE_ARRAY(Float2s, Float2, 8)
DEVICE_ARRAY(Float3s, Float3, 4)
DEVICE_ARRAY(Float4s, Float4, 16)

DEVICE_TABLE(UintTable, uint, 4)
DEVICE_TABLE(FloatTable, float, 4)
DEVICE_TABLE(Float2Table, Float2, 8)
DEVICE_TABLE(Float3Table, Float3, 4)
DEVICE_TABLE(Float4Table, Float4, 16)

#endif
