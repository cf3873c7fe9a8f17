// FBX's lights, which point along -Y, and its cameras, which look along +X.
#include "formats/assimp/converter.h"

#define HALF_ROOT 0.7071067811865476

static json_t *add_turned_child(Writer *writer, json_t *node, const char *name, const double rotation[4]) {
    uint32_t index;
    json_t *child = add_named(writer, "nodes", name, &index);
    push(writer, list_in(writer, node, "children"), json_integer(index));
    put(writer, child, "rotation", new_doubles(rotation, 4));
    return child;
}

// The lux or candela of an intensity of 100%, which has no unit in FBX. Blender stores its own figure: a sun's
// strength, or watts. Elsewhere 100% shows a white surface as white, for a point light at a metre.
static float full_intensity(const Converter *converter, enum aiLightSourceType type) {
    if (!converter->from_blender) return PI;
    return type == aiLightSource_DIRECTIONAL ? 1 : type == aiLightSource_UNDEFINED ? 0.25f : 1 / (4 * PI);
}

static void put_cone(Writer *writer, json_t *light, float inner_angle, float outer_angle) {
    double outer = clampf(outer_angle / 2, 1e-3f, nextafterf(PI / 2, 0));
    json_t *spot = object_in(writer, light, "spot");
    put(writer, spot, "innerConeAngle", json_real(fmin(maxf(inner_angle / 2, 0), 0.999 * outer)));
    put(writer, spot, "outerConeAngle", json_real(outer));
}

void convert_light(Converter *converter, const AiNode *source, json_t *node) {
    Writer *writer = converter->writer;
    uint32_t found = map_get(&converter->lights_by_name, name_key(&source->mName));
    if (found == MAP_ABSENT) return;
    const struct aiLight *given = converter->scene->mLights[found];
    const char *name = source->mName.data;
    float color[] = {given->mColorDiffuse.r, given->mColorDiffuse.g, given->mColorDiffuse.b};
    if (!check_finite(converter, color, 3, name)) return;
    float peak = maxf(maxf(color[0], color[1]), maxf(color[2], 0));
    for (int c = 0; c < 3; c++) color[c] = peak > 0 ? maxf(color[c], 0) / peak : 1;

    json_t *lights = list_in(writer, extension_in(writer, writer->root, "KHR_lights_punctual"), "lights");
    json_t *child = add_turned_child(writer, node, name, (double[]){-HALF_ROOT, 0, 0, HALF_ROOT});
    put(writer, extension_in(writer, child, "KHR_lights_punctual"), "light",
        json_integer((json_int_t)json_array_size(lights)));
    json_t *light = push(writer, lights, json_object());
    put_name(writer, light, name);
    put(writer, light, "color", new_floats(color, 3));
    put(writer, light, "intensity", json_real((double)peak * full_intensity(converter, given->mType)));
    bool is_sun = given->mType == aiLightSource_DIRECTIONAL, is_point = given->mType == aiLightSource_POINT;
    put(writer, light, "type", json_string(is_sun ? "directional" : is_point ? "point" : "spot"));
    if (given->mType == aiLightSource_SPOT) {
        put_cone(writer, light, given->mAngleInnerCone, given->mAngleOuterCone);
    } else if (!is_sun && !is_point) {
        put_cone(writer, light, 0, PI);
        log_warning(converter->cx, "%s: the area light \"%.60s\" becomes a wide spot light, since its size is not read",
                    converter->path, name);
    }
}

void convert_camera(Converter *converter, const AiNode *source, json_t *node) {
    Writer *writer = converter->writer;
    uint32_t found = map_get(&converter->cameras_by_name, name_key(&source->mName)), index;
    if (found == MAP_ABSENT) return;
    const struct aiCamera *given = converter->scene->mCameras[found];
    double aspect = isnormal(given->mAspect) ? fabsf(given->mAspect) : 1;
    double width_angle = clampf(given->mHorizontalFOV, radians_from(1), radians_from(179));
    double near_plane = clampf((float)(given->mClipPlaneNear * converter->unit_meters), 1e-6f, 1e6f);

    json_t *camera = add_named(writer, "cameras", source->mName.data, &index);
    put(writer, camera, "type", json_string("perspective"));
    json_t *lens = object_in(writer, camera, "perspective");
    put(writer, lens, "aspectRatio", json_real(aspect));
    put(writer, lens, "yfov", json_real(2 * atan(tan(width_angle / 2) / aspect)));
    put(writer, lens, "znear", json_real(near_plane));
    json_t *child = add_turned_child(writer, node, source->mName.data, (double[]){0, -HALF_ROOT, 0, HALF_ROOT});
    put(writer, child, "camera", json_integer(index));
}
