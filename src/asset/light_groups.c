#include "asset/light_groups.h"

const char *group_of_light(const char *named, const lx_light *light, bool movable) {
    if (*named || movable || light->mode == LX_LIGHT_MODE_REALTIME) return named;
    return light->type == LX_LIGHT_DIRECTIONAL   ? SUN_GROUP
           : light->type == LX_LIGHT_HEMISPHERIC ? SKY_GROUP
                                                 : LAMPS_GROUP;
}

const char *group_of_emission(const char *named, const Material *material, bool movable) {
    if (material && *material->light_group) return material->light_group;
    return *named || movable ? named : EMISSIVE_GROUP;
}

uint32_t baked_group(const BakedLighting *lighting, const char *name) {
    for (uint32_t i = 0; lighting && i < lighting->group_count; i++)
        if (!strcmp(lighting->group_names[i].text, name)) return i;
    return NO_GROUP;
}

static lx_bake_settings inherited_settings(const ModelAsset *model, const ModelNode *node) {
    lx_bake_settings settings = node->settings;
    while (node->parent != NO_INDEX) {
        node = &model->nodes.at[node->parent];
        if (!settings.mobility) settings.mobility = node->settings.mobility;
        if (!*settings.light_group) copy_group_name(settings.light_group, node->settings.light_group);
    }
    return settings;
}

uint32_t model_light_group(const ModelAsset *model, const ModelNode *node) {
    lx_bake_settings settings = inherited_settings(model, node);
    bool movable = settings.mobility == LX_MOBILITY_MOVABLE;
    return node->has_light ? baked_group(model->lighting, group_of_light(settings.light_group, &node->light, movable))
                           : NO_GROUP;
}

uint32_t model_emission_group(const ModelAsset *model, const ModelNode *node, const Material *material) {
    lx_bake_settings settings = inherited_settings(model, node);
    bool movable = settings.mobility == LX_MOBILITY_MOVABLE;
    return material && material_emits(material)
               ? baked_group(model->lighting, group_of_emission(settings.light_group, material, movable))
               : NO_GROUP;
}

uint32_t find_group(const LightGroups *groups, const char *name) {
    for (uint32_t i = 0; i < groups->count; i++)
        if (!strcmp(groups->at[i].name.text, name)) return i;
    return NO_GROUP;
}
