#include "bake/stages.h"

static void add_layer(Layers *layers, Layer layer) {
    if (*layer.values) layers->at[layers->count++] = layer;
}

Layers list_layers(Bake *bake) {
    Layers layers = {0};
    for (uint32_t i = 0; i < bake->group_count; i++) {
        add_layer(&layers, (Layer){&bake->groups[i].light, LAYER_LIGHT, i});
        add_layer(&layers, (Layer){&bake->groups[i].direction, LAYER_DIRECTION, i});
    }
    for (uint32_t i = 0; i < bake->shadowmask_count; i++)
        add_layer(&layers, (Layer){&bake->shadowmasks[i], LAYER_SHADOWMASK, i});
    add_layer(&layers, (Layer){&bake->occlusion, LAYER_OCCLUSION, 0});
    return layers;
}

vec4 held_value(const Bake *bake, const Layer *layer, uint32_t page, uint32_t within) {
    const LightmapPage *held = &bake->rebake.held->pages[page];
    size_t at = 4 * (size_t)within;
    if (layer->kind == LAYER_LIGHT) {
        if (held->groups) held = &held->groups[layer->index];
        if (!held->light) return splat3(0);
        const uint16_t *halves = &held->light[at];
        return vec3(half_to_float(halves[0]), half_to_float(halves[1]), half_to_float(halves[2])) * held->scale;
    }
    const uint8_t *bytes = layer->kind == LAYER_SHADOWMASK ? held->shadowmasks[layer->index] : held->occlusion;
    return bytes ? vec4(bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]) / 255 : splat3(0);
}

bool texel_is_black(const Bake *bake, uint32_t texel) {
    FOR_EACH_GROUP(bake) if (largest(unpack4(group->light[texel])) > 0) return false;
    for (uint32_t i = 0; i < bake->shadowmask_count; i++) {
        Float4 mask = bake->shadowmasks[i][texel];
        if (mask.x + mask.y + mask.z + mask.w > 0) return false;
    }
    return true;
}
