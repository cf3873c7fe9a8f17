// Lights with a temperature or a profile, for programs that read KHR_lights_punctual and none of Luxel's settings. Each
// gets a punctual light of its own, of about the right colour and strength. To Luxel it is the same light as before.
#include "export/steps.h"

#include "formats/gltf/extensions.h"
#include "formats/gltf/save/steps.h"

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
        if (!node->has_light || !(restated[i] || node->light_profile || node->light.temperature_kelvin > 0)) continue;
        json_t *json = item_in(job->writer, "nodes", node->source_node);
        Json punctual = member_of(member_of((Json){json, json}, "extensions"), "KHR_lights_punctual");
        if (map_get(&animated, index_from(member_of(punctual, "light").value)) != MAP_ABSENT) continue;
        restate_light(job->writer, json, node);
        restated[node->parent] = true; // That is the file's node, of which a light is the first child.
    }
}
