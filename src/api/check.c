#include "api/check.h"

static bool within(double value, double least, double most) { return value >= least && value <= most; }

bool check_range(Context *cx, const char *name, double value, double least, double most) {
    return within(value, least, most) ||
           fail(cx, LX_ERROR_INVALID_ARGUMENT, "%s is %.7g, and must be from %.7g to %.7g", name, value, least, most);
}

bool check_vector(Context *cx, const char *name, lx_vec3 value, double least, double most) {
    return (within(value.x, least, most) && within(value.y, least, most) && within(value.z, least, most)) ||
           fail(cx, LX_ERROR_INVALID_ARGUMENT, "%s is (%g, %g, %g), and each component must be from %g to %g", name,
                value.x, value.y, value.z, least, most);
}

bool check_positive(Context *cx, const char *name, double value) {
    return (value > 0 && value <= LARGEST) ||
           fail(cx, LX_ERROR_INVALID_ARGUMENT, "%s is %g, and must be above 0 and at most %g", name, value, LARGEST);
}

bool check_direction(Context *cx, const char *name, lx_vec3 value) {
    if (!check_vector(cx, name, value, -LARGEST, LARGEST)) return false;
    return length(unpack3(float3_from(value))) > 1 / LARGEST ||
           fail(cx, LX_ERROR_INVALID_ARGUMENT, "%s has no length, and must be a direction", name);
}

bool check_enum(Context *cx, const char *name, unsigned value, unsigned last) {
    return value <= last ||
           fail(cx, LX_ERROR_INVALID_ARGUMENT, "%s is %d, which is none of its enumerators", name, (int)value);
}

bool check_color(Context *cx, const char *name, lx_vec4 value) {
    return check_vector(cx, name, (lx_vec3){value.x, value.y, value.z}, 0, 1) && check_range(cx, name, value.w, 0, 1);
}

bool check_array(Context *cx, const char *name, const void *array, size_t count, size_t width, double least,
                 double most) {
    const float *values = array;
    for (size_t i = 0; values && i < count * width; i++)
        if (!(values[i] >= least && values[i] <= most))
            return fail(cx, LX_ERROR_INVALID_ARGUMENT, "%s[%zu] holds %g, and values must be from %g to %g", name,
                        i / width, values[i], least, most);
    return true;
}
