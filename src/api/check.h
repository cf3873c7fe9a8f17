// Checks of a caller's arguments. Each failure names the argument or field, its value and its range.
#pragma once

#include "base/context.h"
#include "base/vector.h"

// Far past any real use, and small enough that the product of two stays a finite float.
#define LARGEST 1e15

// Ranges include their ends. NaN is in none.
bool check_range(Context *cx, const char *name, double value, double least, double most);
bool check_vector(Context *cx, const char *name, lx_vec3 value, double least, double most);
bool check_color(Context *cx, const char *name, lx_vec4 value); // With alpha, each from 0 to 1.
bool check_positive(Context *cx, const char *name, double value);
bool check_direction(Context *cx, const char *name, lx_vec3 value); // Finite, and not zero.
bool check_enum(Context *cx, const char *name, unsigned value, unsigned last);
// `count` items of `width` floats each. A null array passes.
bool check_array(Context *cx, const char *name, const void *array, size_t count, size_t width, double least,
                 double most);

static inline bool check_pointer(Context *cx, const char *name, const void *pointer) {
    return pointer || fail(cx, LX_ERROR_INVALID_ARGUMENT, "%s is null", name);
}

// These name a field by its expression, as in "light.intensity".
#define CHECK_RANGE(cx, field, least, most) check_range(cx, #field, field, least, most)
#define CHECK_VECTOR(cx, field, least, most) check_vector(cx, #field, field, least, most)
#define CHECK_COLOR(cx, field) check_color(cx, #field, field)
#define CHECK_POSITIVE(cx, field) check_positive(cx, #field, field)
#define CHECK_DIRECTION(cx, field) check_direction(cx, #field, field)
#define CHECK_ENUM(cx, field, last) check_enum(cx, #field, field, last)
#define CHECK_POINTER(cx, field) check_pointer(cx, #field, field)

static inline Float3 float3_from(lx_vec3 v) { return (Float3){v.x, v.y, v.z}; }
static inline lx_vec3 public_vec3(Float3 v) { return (lx_vec3){v.x, v.y, v.z}; }
static inline void widen(lx_vec3 v, double wide[3]) { wide[0] = v.x, wide[1] = v.y, wide[2] = v.z; }
static inline lx_vec3 narrow(const double wide[3]) { return (lx_vec3){(float)wide[0], (float)wide[1], (float)wide[2]}; }
