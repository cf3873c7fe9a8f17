// Adds the passes up.
#include "bake/stages.h"

typedef struct Blend {
    const Bake *bake;
    const GroupTexels *group;
    const Float4 *passes[BAKE_PASSES];
} Blend;

static vec3 sum_of(const Blend *blend, int texel, uint32_t first, uint32_t last) {
    vec3 sum = splat3(0);
    for (uint32_t pass = first; pass <= last; pass++)
        if (blend->passes[pass]) sum += xyz(unpack4(blend->passes[pass][texel]));
    return sum;
}

static void blend_tile(void *user, const Tile *tile) {
    const Blend *blend = user;
    const GroupTexels *group = blend->group;
    FOR_EACH_TEXEL(tile) {
        vec3 light = sum_of(blend, texel, PASS_DIRECT, PASS_INDIRECT);
        vec3 toward = sum_of(blend, texel, PASS_DIRECT_DIRECTION, PASS_OTHER_DIRECTION);
        group->light[texel] = pack4(min3(max3(light, splat3(0)) * blend->bake->options.intensity, splat3(FAR_AWAY)));
        if (group->direction)
            group->direction[texel] = pack4(toward * (1 / maxf(maxf(luminance(light), length(toward)), 1e-30f)));
    }
}

static Float4 *take_one(GroupTexels *group, uint32_t first, uint32_t last) {
    for (uint32_t pass = first; pass <= last; pass++)
        if (group->passes[pass]) return TAKE(group->passes[pass]);
    return NULL;
}

bool sum_passes(Context *cx, Bake *bake) {
    FOR_EACH_GROUP(bake) {
        Blend blend = {.bake = bake, .group = group};
        for (uint32_t pass = 0; pass < BAKE_PASSES; pass++) blend.passes[pass] = group->passes[pass];
        group->light = take_one(group, PASS_DIRECT, PASS_INDIRECT);
        group->direction = take_one(group, PASS_DIRECT_DIRECTION, PASS_OTHER_DIRECTION);
        if (!group->light) group->light = NEW_TEXELS(cx, bake, Float4);
        if (!group->light || !for_each_tile(cx, bake, blend_tile, &blend)) return false;
        for (uint32_t pass = 0; pass < BAKE_PASSES; pass++) spill_release(&bake->spill, TAKE(group->passes[pass]));
    }
    return true;
}
