// Gives each mixed light a channel of the shadowmasks, by greedy colouring: lights whose ranges overlap get different
// ones. The most important choose first, so an engine that reads only the first shadowmask loses least.
//
// It is ranges that count, and not shadows. An engine's light shines through walls but for its channel.
#include "bake/stages.h"

#include <stdlib.h>

typedef struct MixedLight {
    LightInstance *instance;
    bool is_distant;
    float power;
    double reach;
    uint32_t kept_channel; // That it has in the texels that a partial rebake keeps, or 0.
} MixedLight;

static MixedLight mixed_light(LightInstance *instance) {
    const lx_light *light = &instance->light;
    MixedLight mixed = {instance, light_is_distant(light), .power = luminance(light_color(light)) * light->intensity};
    float area = light->type == LX_LIGHT_RECTANGLE ? light->width * light->height
                 : light->type == LX_LIGHT_DISC    ? PI * square(light->radius)
                                                   : 1;
    float size = light->type == LX_LIGHT_RECTANGLE ? (light->width + light->height) / 2
                 : light->type == LX_LIGHT_DISC    ? 2 * light->radius
                                                   : 0;
    mixed.power *= instance->profile ? (float)instance->profile->peak_candela : area;
    mixed.reach = mixed.is_distant || light->range == 0 ? INFINITY : light->range + size;
    return mixed;
}

// The environment's sun is the scene's first light.
static int most_important_first(const void *left, const void *right) {
    const MixedLight *a = left, *b = right;
    if (!a->kept_channel != !b->kept_channel) return a->kept_channel ? -1 : 1;
    if (a->is_distant != b->is_distant) return a->is_distant ? -1 : 1;
    if (!a->is_distant && a->power != b->power) return a->power > b->power ? -1 : 1;
    return (a->instance > b->instance) - (a->instance < b->instance);
}

static bool overlap(const MixedLight *a, const MixedLight *b) {
    double squared = 0, reach = a->reach + b->reach;
    for (int axis = 0; axis < 3; axis++) {
        double apart = a->instance->world_from_local.m[axis][3] - b->instance->world_from_local.m[axis][3];
        squared += apart * apart;
    }
    return squared < reach * reach;
}

// Or 0. `placed` are those that have a channel already. No newcomer shares one of `kept_channels`, however far off its
// lights are, since the texels that are kept hold their shadows there, or black.
static uint32_t free_channel(const MixedLight *light, const MixedLight *placed, size_t count, uint32_t kept_channels) {
    const uint32_t all = (1u << MAX_SHADOWMASK_CHANNELS) - 1;
    uint32_t left = all;
    for (size_t i = 0; i < count && left; i++)
        if (overlap(light, &placed[i])) left &= ~(1u << (placed[i].instance->shadowmask_channel - 1));
    if (light->kept_channel && has(left, 1u << (light->kept_channel - 1))) return light->kept_channel;
    left &= ~kept_channels;
    return left ? (uint32_t)lowest_bit(left) + 1 : 0;
}

bool assign_shadowmask_channels(Context *cx, Bake *bake) {
    SceneDesc *desc = &bake->desc;
    const BakedLighting *kept = rebake_kept_texels(&bake->rebake);
    OWNED ARRAY(MixedLight) lights = {0};
    for (size_t i = 0; i < desc->lights.count; i++) {
        MixedLight mixed = mixed_light(&desc->lights.at[i]);
        const lx_light *light = &mixed.instance->light;
        if (kept)
            mixed.kept_channel =
                is_mixed_sun(desc, mixed.instance) ? kept->sun_shadowmask_channel : mixed.instance->shadowmask_channel;
        mixed.instance->shadowmask_channel = 0;
        bool wanted =
            bake->options.shadowmask && light->mode == LX_LIGHT_MODE_MIXED && light->cast_shadows && mixed.power > 0;
        if (wanted && !array_push(cx, &lights, mixed)) return false;
        if (wanted && mixed.kept_channel) bake->kept_channels |= 1u << (mixed.kept_channel - 1);
    }
    if (lights.count > 1) qsort(lights.at, lights.count, sizeof *lights.at, most_important_first);

    size_t placed = 0;
    for (size_t i = 0; i < lights.count; i++) {
        uint32_t channel = lights.at[i].instance->shadowmask_channel =
            free_channel(&lights.at[i], lights.at, placed, bake->kept_channels);
        if (channel) lights.at[placed++] = lights.at[i];
        bake->report.shadowmask_channels = maxu(bake->report.shadowmask_channels, channel);
    }
    if (placed < lights.count)
        log_warning(cx,
                    "more than %d mixed lights overlap, so the %zu dimmest have no shadowmask, and no baked shadows in "
                    "other engines; give them ranges, or make some of them baked",
                    MAX_SHADOWMASK_CHANNELS, lights.count - placed);
    bake->shadowmask_count = (bake->report.shadowmask_channels + 3) / 4;
    return true;
}
