// Adds the layers up.
#include "bake/stages.h"
#include "base/pool.h"

typedef struct Blend {
    const Bake *bake;
    const Float4 *layers[LAYERS];
} Blend;

static vec3 sum_of(const Blend *blend, int cell, uint32_t first, uint32_t last) {
    vec3 sum = splat3(0);
    for (uint32_t layer = first; layer <= last; layer++)
        if (blend->layers[layer]) sum += xyz(unpack4(blend->layers[layer][cell]));
    return sum;
}

static bool blend_tile(Context *cx, void *user, size_t index) {
    (void)cx;
    const Blend *blend = user;
    const Bake *bake = blend->bake;
    FOR_EACH_CELL(&bake->atlas.tiles.at[index]) {
        vec3 light = sum_of(blend, cell, LAYER_LAMPS, LAYER_BOUNCED);
        vec3 toward = sum_of(blend, cell, LAYER_LAMPS_TOWARD, LAYER_OTHER_TOWARD);
        bake->light[cell] = pack4(max3(light, splat3(0)) * bake->options.intensity);
        if (bake->direction)
            bake->direction[cell] = pack4(toward * (1 / maxf(maxf(luminance(light), length(toward)), 1e-30f)));
    }
    return true;
}

static Float4 *take_one(Bake *bake, uint32_t first, uint32_t last) {
    for (uint32_t layer = first; layer <= last; layer++)
        if (bake->layers[layer]) return TAKE(bake->layers[layer]);
    return NULL;
}

bool blend_layers(Context *cx, Bake *bake) {
    Blend blend = {.bake = bake};
    for (uint32_t layer = 0; layer < LAYERS; layer++) blend.layers[layer] = bake->layers[layer];
    bake->light = take_one(bake, LAYER_LAMPS, LAYER_BOUNCED);
    bake->direction = take_one(bake, LAYER_LAMPS_TOWARD, LAYER_OTHER_TOWARD);
    if (!bake->light) bake->light = NEW(cx, Float4, bake->atlas.cell_count);
    if (!bake->light || !parallel_for(cx, bake->atlas.tiles.count, blend_tile, &blend)) return false;
    for (uint32_t layer = 0; layer < LAYERS; layer++) mem_free(TAKE(bake->layers[layer]));
    return true;
}
