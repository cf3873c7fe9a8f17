// Implements include/luxel/reflections.h.
#include "api/reflections.h"

#include "asset/light_groups.h"

bool check_reflection_box(Context *cx, lx_vec3 box) {
    return is_reflection_box(box) || (box.x == 0 && box.y == 0 && box.z == 0) ||
           fail(cx, LX_ERROR_INVALID_ARGUMENT, "settings.reflection_box must be zeros, or three lengths from %g to %g",
                MIN_REFLECTION_BOX, MAX_REFLECTION_BOX);
}

bool check_reflection_size(Context *cx, uint32_t size) {
    return !size || is_reflection_size(size) ||
           fail(cx, LX_ERROR_INVALID_ARGUMENT,
                "options.reflection_size is %u, and must be 0 or a power of two from %d to %d", size,
                MIN_REFLECTION_SIZE, MAX_REFLECTION_SIZE);
}

bool get_reflections(Context *cx, const BakedLighting *lighting, const char *group, lx_reflections *result) {
    const Reflections *own = lighting ? &lighting->probes.reflections : NULL;
    if (!own || !own->probe_count) return fail(cx, LX_ERROR_NOT_FOUND, "no reflection probes have been baked");
    uint32_t index = group ? baked_group(lighting, group) : 0;
    if (group && (index == NO_GROUP || ++index >= own->image_count))
        return fail(cx, LX_ERROR_NOT_FOUND, "the bake has no light group \"%.60s\"", group);
    lx_reflections whole = {.probe_count = own->probe_count,
                            .probes = own->probes,
                            .size = own->size,
                            .width = own->width,
                            .height = own->height,
                            .scale = own->images[index].scale,
                            .radiance = own->images[index].radiance};
    return WRITE_RESULT(cx, lx_reflections, &whole, result);
}

lx_status lx_get_reflections(lx_app *app, const char *group, lx_reflections *reflections) {
    Affine unused;
    return status_of(app,
                     app && get_reflections(&app->cx, world_active_lighting(app->world, &unused), group, reflections));
}
