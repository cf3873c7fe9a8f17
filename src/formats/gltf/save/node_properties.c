// What a node carries besides its mesh: settings, a light and a camera.
#include "formats/gltf/lighting.h"
#include "formats/gltf/profiles.h"
#include "formats/gltf/ranges.h"
#include "formats/gltf/save/steps.h"

#include <float.h>

#define LIGHTS_EXTENSION "KHR_lights_punctual"

// Takes over `value`. Stored patterns outrank extras, so where there are any, a node gets a copy that outranks them.
static void put_setting(Writer *writer, json_t *object, bool is_node, const char *key, json_t *value) {
    value = put(writer, object_in(writer, object, "extras"), key, value);
    if (is_node && writer->source && writer->source->settings)
        put(writer, object_in(writer, extension_in(writer, object, LIGHTMAP_EXTENSION), "settings"), key,
            json_incref(value));
}

static void remove_setting(json_t *object, const char *key) {
    remove_within(object, "extras", key);
    remove_within(json_object_get(json_object_get(object, "extensions"), LIGHTMAP_EXTENSION), "settings", key);
}

void write_bake_settings(Writer *writer, json_t *object, bool is_node, const lx_bake_settings *settings,
                         const lx_bake_settings *former) {
    if (settings->mobility != former->mobility) {
        remove_setting(object, "luxel_mobility");
        if (settings->mobility)
            put_setting(writer, object, is_node, "luxel_mobility",
                        new_choice("inherit, static, movable", settings->mobility));
    }
    if (settings->role != former->role) {
        remove_setting(object, "luxel_role");
        if (settings->role)
            put_setting(writer, object, is_node, "luxel_role",
                        new_choice("inherit, receiver, occluder, ignore", settings->role));
    }
    if (settings->density != former->density) {
        remove_setting(object, "luxel_density");
        if (settings->density > 0)
            put_setting(writer, object, is_node, "luxel_density", json_real(clampf(settings->density, 1e-3f, 1e3f)));
    }
    lx_vec3 box = settings->reflection_box;
    if (settings->reflection_probe != former->reflection_probe ||
        (settings->reflection_probe && !same_bits(&box, &former->reflection_box, sizeof box)))
        put_setting(writer, object, is_node, "luxel_reflection_probe",
                    settings->reflection_probe && box.x > 0 ? new_floats((float[]){box.x, box.y, box.z}, 3)
                                                            : json_boolean(settings->reflection_probe));
    if (strcmp(settings->light_group, former->light_group) != 0) {
        remove_setting(object, "luxel_light_group");
        if (*settings->light_group)
            put_setting(writer, object, is_node, "luxel_light_group", new_text(settings->light_group));
    }
}

static bool has_area(const lx_light *light) {
    return light->type == LX_LIGHT_RECTANGLE || light->type == LX_LIGHT_DISC;
}

// glTF has no colour above 1, so this much of it moves into the intensity.
static double color_peak(const lx_light *light) {
    return maxf(1, maxf(light->color.x, maxf(light->color.y, light->color.z)));
}

// What multiplies the intensity for other programs. To them an area light is a wide spot, as bright along its axis; a
// hemispheric one is dark; and a profile gives its lumens to a point light, and its peak to any other.
static double punctual_factor(const lx_light *light, const LightProfile *profile) {
    if (profile) return light->type == LX_LIGHT_POINT ? profile->lumens / (4 * M_PI) : profile->peak_candela;
    return light->type == LX_LIGHT_DISC          ? M_PI * light->radius * light->radius
           : light->type == LX_LIGHT_RECTANGLE   ? (double)light->width * light->height
           : light->type == LX_LIGHT_HEMISPHERIC ? 0
                                                 : 1;
}

static json_t *punctual_light(Writer *writer, const lx_light *light, const LightProfile *profile) {
    double factor = punctual_factor(light, profile);
    // Loading multiplies by the light scale.
    double scale = writer->source && writer->source->light_scale > 0 ? writer->source->light_scale : 1;
    lx_vec3 color = light->color;
    double peak = color_peak(light);

    json_t *json = json_object();
    put(writer, json, "type", new_choice("directional, point, spot, spot, spot, directional", light->type));
    put(writer, json, "color", new_doubles((double[]){color.x / peak, color.y / peak, color.z / peak}, 3));
    put(writer, json, "intensity", json_real(fmin(light->intensity * factor * peak / scale, MAX_INTENSITY)));
    if (light->range > 0 && light->type != LX_LIGHT_DIRECTIONAL) put(writer, json, "range", json_real(light->range));
    if (light->type == LX_LIGHT_SPOT || has_area(light)) {
        double outer = has_area(light) ? M_PI / 2 : fmax(light->spot_degrees, 0.01) * M_PI / 360;
        double inner = has_area(light) ? 0 : fmin(light->spot_inner_degrees * M_PI / 360, outer * (1 - 1e-9));
        put(writer, json, "spot", json_pack("{sfsf}", "innerConeAngle", inner, "outerConeAngle", outer));
    }
    return json;
}

static json_t *new_color(lx_vec3 color) {
    return new_float3(
        (Float3){minf(color.x, MAX_INTENSITY), minf(color.y, MAX_INTENSITY), minf(color.z, MAX_INTENSITY)});
}

// Under a source's nodes and patterns, a light that has neither must say so, or it might inherit one.
static void write_temperature_and_profile(Writer *writer, json_t *node, const lx_light *light,
                                          const LightProfile *profile) {
    if (light->temperature_kelvin > 0 || writer->source)
        put_setting(writer, node, true, "luxel_temperature", json_real(light->temperature_kelvin));
    if (profile) {
        put_setting(writer, node, true, "luxel_ies", write_profile(writer, profile));
        put_setting(writer, node, true, "luxel_ies_multiplier",
                    json_real(fmin(light->intensity * color_peak(light), MAX_INTENSITY)));
    } else if (writer->source && writer->source->profiles.count) {
        put_setting(writer, node, true, "luxel_ies", json_string(""));
    }
}

void write_light(Writer *writer, json_t *node, const lx_light *light, const LightProfile *profile) {
    json_t *lights = list_in(writer, extension_in(writer, writer->root, LIGHTS_EXTENSION), "lights");
    put(writer, extension_in(writer, node, LIGHTS_EXTENSION), "light",
        json_integer((json_int_t)json_array_size(lights)));
    put_name(writer, push(writer, lights, punctual_light(writer, light, profile)), gltf_name((Json){node, node}));
    if (light->type == LX_LIGHT_HEMISPHERIC) {
        json_t *json = object_in(writer, extension_in(writer, node, LIGHTMAP_EXTENSION), "hemisphere");
        put(writer, json, "lux", json_real(minf(light->intensity, MAX_INTENSITY)));
        put(writer, json, "color", new_color(light->color));
        put(writer, json, "groundColor", new_color(light->ground_color));
    }
    put_setting(writer, node, true, "luxel_light_mode", new_choice("baked, mixed, realtime", light->mode));
    write_temperature_and_profile(writer, node, light, profile);
    if (!light->enabled) put(writer, extension_in(writer, node, LIGHTMAP_EXTENSION), "lightEnabled", json_false());
    if (!light->cast_shadows) put(writer, extension_in(writer, node, LIGHTMAP_EXTENSION), "lightShadows", json_false());
    if (light->glow > 0)
        put(writer, extension_in(writer, node, LIGHTMAP_EXTENSION), "lightGlow", json_real(light->glow));
    // Loading multiplies these lengths by the unit. A directional light's radius is an angle.
    bool is_angle = light->type == LX_LIGHT_DIRECTIONAL;
    float unit = is_angle ? 1 : writer->meters_per_unit;
    if (!has_area(light)) {
        put_setting(writer, node, true, "luxel_light_radius", json_real(minf(light->radius / unit, MAX_LIGHT_METERS)));
        return;
    }
    bool disc = light->type == LX_LIGHT_DISC;
    float size[2] = {clampf((disc ? 2 * light->radius : light->width) / unit, 1e-6f, MAX_LIGHT_METERS),
                     clampf((disc ? 2 * light->radius : light->height) / unit, 1e-6f, MAX_LIGHT_METERS)};
    put_setting(writer, node, true, "luxel_light_shape", json_string(disc ? "disc" : "rectangle"));
    put_setting(writer, node, true, "luxel_light_size", new_floats(size, 2));
    put_setting(writer, node, true, "luxel_light_nits",
                json_real(fmin(light->intensity * color_peak(light), MAX_LIGHT_NITS)));
}

void remove_light(json_t *node) {
    remove_within(node, "extensions", LIGHTS_EXTENSION);
    remove_within(node, "extensions", IES_EXTENSION);
    remove_setting(node, "luxel_light_shape");
}

static bool same_vec4(lx_vec4 a, lx_vec4 b) { return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w; }
static lx_vec4 viewport_of(const lx_camera *camera) {
    return (lx_vec4){camera->viewport.x, camera->viewport.y, camera->viewport.width, camera->viewport.height};
}
static json_t *new_vec4(lx_vec4 v) { return new_floats((float[]){v.x, v.y, v.z, v.w}, 4); }

void write_camera(Writer *writer, json_t *node, const lx_camera *camera) {
    const char *type = camera->projection == LX_PROJECTION_PERSPECTIVE ? "perspective" : "orthographic";
    json_t *json = json_object();
    put_name(writer, json, gltf_name((Json){node, node}));
    put(writer, json, "type", json_string(type));
    json_t *lens = object_in(writer, json, type);
    if (camera->projection == LX_PROJECTION_PERSPECTIVE) {
        put(writer, lens, "yfov", json_real(camera->fov_degrees * M_PI / 180));
    } else {
        put(writer, lens, "xmag", json_real(camera->orthographic_size));
        put(writer, lens, "ymag", json_real(camera->orthographic_size));
    }
    put(writer, lens, "znear", json_real(minf(camera->near_plane, MAX_NEAR_PLANE)));
    put(writer, lens, "zfar", json_real(minf(camera->far_plane, FLT_MAX)));
    put(writer, node, "camera", add_item(writer, "cameras", json));
    if (!camera->enabled) put(writer, extension_in(writer, node, LIGHTMAP_EXTENSION), "cameraEnabled", json_false());
    if (camera->priority)
        put(writer, extension_in(writer, node, LIGHTMAP_EXTENSION), "cameraPriority", json_integer(camera->priority));
    if (!same_vec4(viewport_of(camera), (lx_vec4){0, 0, 1, 1}))
        put(writer, extension_in(writer, node, LIGHTMAP_EXTENSION), "cameraViewport", new_vec4(viewport_of(camera)));
    if (camera->always_drawn)
        put(writer, extension_in(writer, node, LIGHTMAP_EXTENSION), "cameraAlwaysDrawn", json_true());
    if (camera->has_clear_color)
        put(writer, extension_in(writer, node, LIGHTMAP_EXTENSION), "cameraClearColor", new_vec4(camera->clear_color));
}

#define SAME(field) (a->field == b->field)

bool lights_match(const lx_light *a, const lx_light *b) {
    return SAME(enabled) && SAME(cast_shadows) && SAME(type) && SAME(mode) && SAME(color.x) && SAME(color.y) &&
           SAME(color.z) && SAME(intensity) && SAME(range) && SAME(radius) && SAME(spot_degrees) &&
           SAME(spot_inner_degrees) && SAME(width) && SAME(height) && SAME(ground_color.x) && SAME(ground_color.y) &&
           SAME(ground_color.z) && SAME(glow) && SAME(temperature_kelvin);
}

bool cameras_match(const lx_camera *a, const lx_camera *b) {
    return SAME(enabled) && SAME(projection) && SAME(fov_degrees) && SAME(orthographic_size) && SAME(near_plane) &&
           SAME(far_plane) && SAME(priority) && same_vec4(viewport_of(a), viewport_of(b)) && SAME(always_drawn) &&
           SAME(has_clear_color) && same_vec4(a->clear_color, b->clear_color);
}
