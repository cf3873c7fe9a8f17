// Adds the passes up.
#include "bake/stages.h"

typedef struct Blend {
    const Bake *bake;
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
    const Bake *bake = blend->bake;
    FOR_EACH_TEXEL(tile) {
        vec3 light = sum_of(blend, texel, PASS_DIRECT, PASS_INDIRECT);
        vec3 toward = sum_of(blend, texel, PASS_DIRECT_DIRECTION, PASS_OTHER_DIRECTION);
        bake->light[texel] = pack4(min3(max3(light, splat3(0)) * bake->options.intensity, splat3(FAR_AWAY)));
        if (bake->direction)
            bake->direction[texel] = pack4(toward * (1 / maxf(maxf(luminance(light), length(toward)), 1e-30f)));
    }
}

static Float4 *take_one(Bake *bake, uint32_t first, uint32_t last) {
    for (uint32_t pass = first; pass <= last; pass++)
        if (bake->passes[pass]) return TAKE(bake->passes[pass]);
    return NULL;
}

bool sum_passes(Context *cx, Bake *bake) {
    Blend blend = {.bake = bake};
    for (uint32_t pass = 0; pass < BAKE_PASSES; pass++) blend.passes[pass] = bake->passes[pass];
    bake->light = take_one(bake, PASS_DIRECT, PASS_INDIRECT);
    bake->direction = take_one(bake, PASS_DIRECT_DIRECTION, PASS_OTHER_DIRECTION);
    if (!bake->light) bake->light = NEW_TEXELS(cx, bake, Float4);
    if (!bake->light || !for_each_tile(cx, bake, blend_tile, &blend)) return false;
    for (uint32_t pass = 0; pass < BAKE_PASSES; pass++) spill_release(&bake->spill, TAKE(bake->passes[pass]));
    return true;
}
