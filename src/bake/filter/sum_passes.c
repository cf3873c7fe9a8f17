// Adds the layers up.
#include "bake/stages.h"

typedef struct Blend {
    const Bake *bake;
    const Float4 *layers[BAKE_PASSES];
} Blend;

static vec3 sum_of(const Blend *blend, int cell, uint32_t first, uint32_t last) {
    vec3 sum = splat3(0);
    for (uint32_t layer = first; layer <= last; layer++)
        if (blend->layers[layer]) sum += xyz(unpack4(blend->layers[layer][cell]));
    return sum;
}

static void blend_tile(void *user, const Tile *tile) {
    const Blend *blend = user;
    const Bake *bake = blend->bake;
    FOR_EACH_CELL(tile) {
        vec3 light = sum_of(blend, cell, PASS_DIRECT, PASS_INDIRECT);
        vec3 toward = sum_of(blend, cell, PASS_DIRECT_DIRECTION, PASS_OTHER_DIRECTION);
        bake->light[cell] = pack4(min3(max3(light, splat3(0)) * bake->options.intensity, splat3(FAR_AWAY)));
        if (bake->direction)
            bake->direction[cell] = pack4(toward * (1 / maxf(maxf(luminance(light), length(toward)), 1e-30f)));
    }
}

static Float4 *take_one(Bake *bake, uint32_t first, uint32_t last) {
    for (uint32_t layer = first; layer <= last; layer++)
        if (bake->layers[layer]) return TAKE(bake->layers[layer]);
    return NULL;
}

bool sum_passes(Context *cx, Bake *bake) {
    Blend blend = {.bake = bake};
    for (uint32_t layer = 0; layer < BAKE_PASSES; layer++) blend.layers[layer] = bake->layers[layer];
    bake->light = take_one(bake, PASS_DIRECT, PASS_INDIRECT);
    bake->direction = take_one(bake, PASS_DIRECT_DIRECTION, PASS_OTHER_DIRECTION);
    if (!bake->light) bake->light = NEW_CELLS(cx, bake, Float4);
    if (!bake->light || !for_each_tile(cx, bake, blend_tile, &blend)) return false;
    for (uint32_t layer = 0; layer < BAKE_PASSES; layer++) spill_release(&bake->scratch, TAKE(bake->layers[layer]));
    return true;
}
