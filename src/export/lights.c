// Lights, for programs that read KHR_lights_punctual and none of Luxel's settings. One with a temperature, a profile or
// a shape gets a punctual light of its own, of about the right colour and strength. To Luxel it is the same light as
// before.
#include "export/steps.h"

#include "formats/gltf/extensions.h"
#include "formats/gltf/ranges.h"
#include "formats/gltf/save/steps.h"
#include "shaders/layout/math.h"

// These stay as they are, since an animation names them by index.
static void find_animated_lights(Export *job, Map *animated) {
    for (uint32_t i = 0; i < gltf_count(job->document, "animations"); i++) {
        Json channels = member_of(gltf_item(job->document, "animations", i), "channels");
        for (uint32_t k = 0, light; k < length_of(channels); k++)
            if (gltf_pointer_within(gltf_channel_pointer(item_of(channels, k)), "extensions/KHR_lights_punctual/lights",
                                    &light))
                succeeds(job->writer, map_put(job->cx, animated, light, 0));
    }
}

static void restate_light(Writer *writer, json_t *json, const ModelNode *node) {
    lx_light light = node->light;
    light.color = public_from(light_color(&light));
    light.temperature_kelvin = 0;
    remove_light(json);
    write_light(writer, json, &light, node->light_profile);
}

static bool is_shaped_by_settings(const ModelNode *node) {
    return node->light_profile || node->light.temperature_kelvin > 0 || node->light.type == LX_LIGHT_RECTANGLE ||
           node->light.type == LX_LIGHT_DISC;
}

void restate_lights(Export *job) {
    const ModelAsset *model = job->model;
    OWNED Map animated = {0};
    // Settings are inherited, so the lights below one that is restated are restated too.
    OWNED bool *restated = NEW(job->cx, bool, model->nodes.count);
    if (!succeeds(job->writer, restated)) return;
    find_animated_lights(job, &animated);
    for (size_t i = 0; i < model->nodes.count && !job->writer->failed; i++) {
        const ModelNode *node = &model->nodes.at[i];
        restated[i] = node->parent != NO_INDEX && restated[node->parent];
        if (!node->has_light || !(restated[i] || is_shaped_by_settings(node))) continue;
        json_t *json = item_in(job->writer, "nodes", node->source_node);
        Json punctual = member_of(member_of((Json){json, json}, "extensions"), "KHR_lights_punctual");
        if (map_get(&animated, index_from(member_of(punctual, "light").value)) != MAP_ABSENT) continue;
        restate_light(job->writer, json, node);
        restated[node->parent] = true; // That is the file's node, of which a light is the first child.
    }
}

// Its direct light is not in the lightmaps. glTF's lights shine along -Z.
static void add_sun(Export *job) {
    Writer *writer = job->writer;
    const lx_environment *environment = &job->lighting->environment.settings;
    Basis axes = basis_about(normalize(vec3_from(environment->toward_sun)));
    Affine turn = {0};
    for (int row = 0; row < 3; row++)
        turn.m[row][0] = axes.x[row], turn.m[row][1] = axes.y[row], turn.m[row][2] = axes.z[row];
    Pose pose = pose_from_affine(&turn);

    json_t *node = json_object();
    put_name(writer, node, "luxel_sun");
    put(writer, node, "rotation", new_doubles(pose.rotation, 4));
    float scale = job->document->light_scale > 0 ? job->document->light_scale : 1; // write_light() divides by it.
    write_light(writer, node,
                &LX_DESC(lx_light, .type = LX_LIGHT_DIRECTIONAL, .mode = environment->sun_mode,
                         .color = environment->sun_color, .intensity = environment->sun_lux * scale,
                         .radius = environment->sun_radius_degrees),
                NULL);
    uint32_t scene = index_from(json_object_get(writer->root, "scene"));
    json_t *roots = list_in(writer, item_in(writer, "scenes", scene == NO_INDEX ? 0 : scene), "nodes");
    push(writer, roots, add_item(writer, "nodes", node));
}

void state_root_lighting(Export *job) {
    Writer *writer = job->writer;
    json_t *extension = json_object_get(json_object_get(writer->root, "extensions"), "KHR_lights_punctual");
    json_t *lights = json_object_get(extension, "lights");
    for (size_t i = 0; job->document->light_scale != 1 && i < json_array_size(lights); i++) {
        json_t *light = json_array_get(lights, i), *given = json_object_get(light, "intensity");
        double intensity = (given ? json_number_value(given) : 1) * job->document->light_scale;
        put(writer, light, "intensity", json_real(fmin(intensity, MAX_INTENSITY)));
    }
    const lx_environment *environment = &job->lighting->environment.settings;
    if (is_form(job, LX_EXPORT_FORM_LIGHTMAP) && environment->sun_lux > 0 &&
        environment->sun_mode != LX_LIGHT_MODE_BAKED)
        add_sun(job);
}
