// The list of point lights of include/luxel/components.h.
#include "api/app.h"

static bool read_light(Context *cx, const void *given, lx_point_light *whole) {
    if (!READ_DESCRIPTOR(cx, lx_point_light, given, whole)) return false;
    const lx_point_light light = *whole;
    return CHECK_VECTOR(cx, light.position, -LARGEST, LARGEST) && CHECK_VECTOR(cx, light.color, 0, LARGEST) &&
           CHECK_RANGE(cx, light.intensity, 0, LARGEST) && CHECK_RANGE(cx, light.range, 0, LARGEST) &&
           CHECK_RANGE(cx, light.radius, 0, LARGEST) && CHECK_RANGE(cx, light.glow, 0, LARGEST);
}

static bool set_lights(lx_app *app, const lx_point_light *lights, uint32_t count, size_t stride) {
    Context *cx = &app->cx;
    if (!CHECK_DESCRIPTORS(cx, lx_point_light, lights, count, stride)) return false;
    OWNED lx_point_light *copy = NEW(cx, lx_point_light, count);
    if (!copy) return false;
    for (uint32_t i = 0; i < count; i++)
        if (!read_light(cx, descriptor_at(lights, stride, i), &copy[i])) return fail_within(cx, "lights[%u]", i);
    world_set_point_lights(app->world, TAKE(copy), count);
    return true;
}

lx_status lx_set_point_lights(lx_app *app, const lx_point_light *lights, uint32_t count, size_t stride) {
    return status_of(app, app && set_lights(app, lights, count, stride));
}

lx_status lx_get_point_light(lx_app *app, uint32_t index, lx_point_light *light) {
    lx_point_light found;
    if (app && !world_point_light(app->world, index, &found))
        return status_of(app, fail(&app->cx, LX_ERROR_NOT_FOUND, "the list of point lights has no entry %u", index));
    return status_of(app, app && WRITE_RESULT(&app->cx, lx_point_light, &found, light));
}
