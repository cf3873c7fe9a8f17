// Lights and cameras.
#include "formats/gltf/load/loader.h"

#include "formats/gltf/fields.h"
#include "formats/gltf/profiles.h"
#include "formats/gltf/ranges.h"

#include <float.h>

static float degrees_from(float radians) { return radians * (180 / PI); }

// Any other value is left for its reader to refuse.
static void scale_length(json_t *object, const char *key, double factor, bool *failed) {
    json_t *length = json_object_get(object, key);
    if (json_is_number(length))
        *failed |= json_object_set_new(object, key, json_real(fmin(json_number_value(length) * factor, FLT_MAX))) != 0;
}

// glTF's own lengths are changed in the document, so that a bake of it has them in metres for every viewer. Those of
// the luxel_light_* settings stay in the file's unit, and load_light() converts them.
bool convert_unit(Context *cx, Loader *loader, double meters_per_unit) {
    GltfDocument *document = loader->document;
    Json baked;
    if (!field_extension(cx, document->json, "LUXEL_lightmap", &baked) ||
        !field_float(cx, baked, "metersPerUnit", (float)LEAST_UNIT, (float)MOST_UNIT, &document->meters_per_unit))
        return false;
    if (meters_per_unit == 0 || (float)meters_per_unit == document->meters_per_unit) return true;
    double factor = loader->model->scale = meters_per_unit / document->meters_per_unit;
    document->meters_per_unit = (float)meters_per_unit;

    static const char *const lens_lengths[] = {"znear", "zfar", "xmag", "ymag"};
    bool failed = false;
    for (uint32_t i = 0; i < gltf_count(document, "cameras"); i++)
        for (size_t k = 0; k < COUNT_OF(lens_lengths); k++) {
            Json camera = gltf_item(document, "cameras", i);
            scale_length(member_of(camera, "perspective").value, lens_lengths[k], factor, &failed);
            scale_length(member_of(camera, "orthographic").value, lens_lengths[k], factor, &failed);
        }
    Json lights = member_of(member_of(member_of(document->json, "extensions"), "KHR_lights_punctual"), "lights");
    for (uint32_t i = 0; i < length_of(lights); i++) scale_length(item_of(lights, i).value, "range", factor, &failed);
    for (uint32_t i = 0; i < gltf_count(document, "nodes"); i++) {
        Json extensions = member_of(gltf_item(document, "nodes", i), "extensions");
        scale_length(member_of(extensions, "LUXEL_lightmap").value, "lightGlow", factor, &failed);
    }
    for (uint32_t i = 0; i < gltf_count(document, "materials"); i++) {
        Json extensions = member_of(gltf_item(document, "materials", i), "extensions");
        scale_length(member_of(extensions, "KHR_materials_volume").value, "attenuationDistance", factor, &failed);
    }
    return !failed || fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory, converting its unit");
}

const char *camera_name_of(const Loader *loader, uint32_t node) {
    Json index = member_of(gltf_item(loader->document, "nodes", node), "camera");
    return gltf_name(gltf_item(loader->document, "cameras", (uint32_t)json_number_value(index.value)));
}

bool load_camera(Context *cx, const Loader *loader, uint32_t node, ModelNode *holder) {
    const GltfDocument *document = loader->document;
    uint32_t index;
    if (!gltf_reference(cx, document, gltf_item(document, "nodes", node), "camera", "cameras", &index)) return false;
    if (index == NO_INDEX) return true;

    Json json = gltf_item(document, "cameras", index), lens;
    lx_camera camera = LX_DESC(lx_camera, .far_plane = NO_FAR_PLANE);
    float fov = radians_from(camera.fov_degrees);
    if (!field_choice(cx, json, "type", "perspective, orthographic", &camera.projection) ||
        !field_object(cx, json, camera.projection == LX_PROJECTION_PERSPECTIVE ? "perspective" : "orthographic",
                      &lens) ||
        !field_float(cx, lens, "yfov", 0, FLT_MAX, &fov) ||
        !field_float(cx, lens, "ymag", -FLT_MAX, FLT_MAX, &camera.orthographic_size) ||
        !field_float(cx, lens, "znear", -FLT_MAX, MAX_NEAR_PLANE, &camera.near_plane) ||
        !field_float(cx, lens, "zfar", -FLT_MAX, FLT_MAX, &camera.far_plane))
        return false;
    // A camera with values out of range is no reason to refuse a scene.
    camera.fov_degrees = clampf(degrees_from(fov), 1, 179);
    camera.orthographic_size = clampf(fabsf(camera.orthographic_size), 1e-6f, NO_FAR_PLANE);
    camera.near_plane = maxf(camera.near_plane, 1e-6f);
    if (camera.far_plane <= camera.near_plane) camera.far_plane = NO_FAR_PLANE;
    holder->has_camera = true;
    holder->camera = camera;
    return true;
}

static bool read_punctual(Context *cx, Json json, float scale, lx_light *light) {
    Json spot;
    float color[3] = {1, 1, 1}, inner = 0, outer = PI / 4;
    if (!field_present(cx, json, "type") || !field_choice(cx, json, "type", "directional, point, spot", &light->type) ||
        !field_floats(cx, json, "color", 3, color) ||
        !field_float(cx, json, "intensity", 0, MAX_INTENSITY, &light->intensity) ||
        !field_float(cx, json, "range", 0, FLT_MAX, &light->range) || !field_object(cx, json, "spot", &spot) ||
        !field_float(cx, spot, "innerConeAngle", 0, FLT_MAX, &inner) ||
        !field_float(cx, spot, "outerConeAngle", 0, FLT_MAX, &outer))
        return false;
    light->color = (lx_vec3){clampf(color[0], 0, 1e6f), clampf(color[1], 0, 1e6f), clampf(color[2], 0, 1e6f)};
    light->intensity = minf(light->intensity * scale, MAX_INTENSITY);
    if (light->range > NO_FAR_PLANE) light->range = 0; // Some exporters write the largest float for no limit.
    light->spot_degrees = clampf(2 * degrees_from(outer), 0.01f, 180);
    light->spot_inner_degrees = minf(2 * degrees_from(inner), light->spot_degrees);
    return true;
}

// A light of EXT_lights_ies. A punctual light on the same node stands in for it, in programs that lack the extension.
static bool read_ies_light(Context *cx, const GltfDocument *document, Json json, lx_light *light, uint32_t *profile) {
    float color[3] = {1, 1, 1};
    if (!field_present(cx, json, "light") ||
        !field_index(cx, json, "light", (uint32_t)document->profiles.count, profile) ||
        !field_float(cx, json, "multiplier", 0, MAX_INTENSITY, &light->intensity) ||
        !field_floats(cx, json, "color", 3, color))
        return false;
    light->type = LX_LIGHT_POINT;
    light->color = (lx_vec3){clampf(color[0], 0, 1), clampf(color[1], 0, 1), clampf(color[2], 0, 1)};
    light->intensity = minf(light->intensity * document->light_scale, MAX_INTENSITY);
    return true;
}

// The profile's candela take the place of the light's own.
static void apply_ies_settings(Settings settings, lx_light *light, uint32_t *profile) {
    if (settings.has_ies && settings.ies != NO_INDEX && (settings.has_light_shape || takes_profile(light))) {
        if (*profile == NO_INDEX) light->intensity = 1;
        *profile = settings.ies;
    }
    if (*profile != NO_INDEX && settings.has_ies_multiplier) light->intensity = settings.ies_multiplier;
}

// Without a profile or nits of its own, it is as bright along its axis as the light that it replaces.
static void make_area_light(Settings settings, float meters_per_unit, bool has_profile, lx_light *light) {
    light->type = settings.light_shape;
    if (settings.light_size[0] > 0) light->width = settings.light_size[0], light->height = settings.light_size[1];
    light->width *= meters_per_unit;
    light->height *= meters_per_unit;
    bool is_disc = light->type == LX_LIGHT_DISC;
    light->radius = is_disc ? light->width / 2 : 0;
    if (has_profile) return;
    float area = is_disc ? PI * light->radius * light->radius : light->width * light->height;
    light->intensity = settings.has_light_nits ? settings.light_nits : minf(light->intensity / area, MAX_INTENSITY);
}

static bool read_hemisphere(Context *cx, Json node, lx_light *light) {
    static const Field fields[] = {{"lux", offsetof(lx_light, intensity), FIELD_FLOAT, .most = MAX_INTENSITY},
                                   {"color", offsetof(lx_light, color), FIELD_VEC3, .most = MAX_INTENSITY},
                                   {"groundColor", offsetof(lx_light, ground_color), FIELD_VEC3, .most = MAX_INTENSITY},
                                   {0}};
    Json extension, json;
    if (!field_extension(cx, node, "LUXEL_lightmap", &extension) || !field_object(cx, extension, "hemisphere", &json))
        return false;
    if (json.value) light->type = LX_LIGHT_HEMISPHERIC;
    return read_fields(cx, json, fields, light);
}

bool load_light(Context *cx, const Loader *loader, uint32_t node, Settings inherited, ModelNode *holder) {
    Json json = gltf_item(loader->document, "nodes", node), lights = loader->settings.objects[OF_LIGHTS], extension,
         ies;
    const GltfDocument *document = loader->document;
    uint32_t index = NO_INDEX, profile = NO_INDEX;
    if (!field_extension(cx, json, "KHR_lights_punctual", &extension) ||
        !field_index(cx, extension, "light", length_of(lights), &index) ||
        !field_extension(cx, json, IES_EXTENSION, &ies))
        return false;

    // A shape makes a light where there was none, so it is the one setting that children do not inherit.
    inherited.has_light_shape = false;
    if (index != NO_INDEX) inherited = settings_overlay(inherited, loader->settings.of[OF_LIGHTS][index]);
    Settings settings = settings_overlay(inherited, loader->settings.of[OF_NODES][node]);
    bool has_light = index != NO_INDEX || ies.value;
    if (!has_light && !settings.has_light_shape) return true;
    if (!has_light && !settings.has_light_nits && !(settings.has_ies && settings.ies != NO_INDEX))
        return fail_field(cx, json, NULL, LX_ERROR_BAD_FILE,
                          "\"%.60s\" has luxel_light_shape, and needs luxel_light_nits or luxel_ies", gltf_name(json));

    if (index != NO_INDEX && loader->animated[OF_LIGHTS][index] && !settings.has_light_mode &&
        settings.mobility != LX_MOBILITY_STATIC)
        settings.light_mode = LX_LIGHT_MODE_REALTIME;
    lx_light light = LX_DESC(lx_light, .mode = settings.light_mode, .radius = settings.light_radius,
                             .temperature_kelvin = settings.temperature);
    if (ies.value ? !read_ies_light(cx, document, ies, &light, &profile)
                  : has_light && !read_punctual(cx, item_of(lights, index), document->light_scale, &light))
        return false;
    apply_ies_settings(settings, &light, &profile);
    float meters_per_unit = document->meters_per_unit;
    light.radius = light.type == LX_LIGHT_DIRECTIONAL ? minf(light.radius, 90) : light.radius * meters_per_unit;
    if (settings.has_light_shape) make_area_light(settings, meters_per_unit, profile != NO_INDEX, &light);
    if (!read_hemisphere(cx, json, &light)) return false;
    holder->has_light = true;
    holder->light = light;
    holder->light_profile =
        profile != NO_INDEX && takes_profile(&light) ? document->profiles.at[profile].profile : NULL;
    return true;
}

void warn_of_unused_profiles(Context *cx, const Loader *loader) {
    const GltfProfiles *profiles = &loader->document->profiles;
    const ModelAsset *model = loader->model;
    Json listed = member_of(member_of(member_of(loader->document->json, "extensions"), IES_EXTENSION), "lights");
    for (size_t i = length_of(listed); i < profiles->count; i++) {
        size_t user = 0;
        while (user < model->nodes.count && model->nodes.at[user].light_profile != profiles->at[i].profile) user++;
        if (user < model->nodes.count) continue;
        log_warning(cx,
                    "%s: luxel_ies gives \"%.60s\" to no light; it goes on a point, spot or area light, or above one",
                    loader->path, profiles->at[i].name);
        return;
    }
}
