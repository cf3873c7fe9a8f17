// Authored UVs cannot be cut, so where a wall is thinner than a fetch, both rooms read the same texels. No value suits
// both. They get the lesser, since a line of shadow outside is far less visible than a glow inside.
#include "bake/raster/texel_samples.h"
#include "bake/stages.h"

typedef struct Limit {
    const Bake *bake;
    const Float4 *light;
    Float4 *limited;
} Limit;

static void limit_tile(void *user, const Tile *tile) {
    const Limit *limit = user;
    const Bake *bake = limit->bake;
    FOR_EACH_TEXEL(tile) {
        uint32_t flags = bake->features[texel].flags;
        vec4 light = unpack4(limit->light[texel]);
        for (uint32_t dir = 0; dir < DIRECTIONS && has(flags, TEXEL_AUTHORED); dir++) {
            uint32_t other = has(flags, 1u << dir) ? chart_neighbour(&bake->atlas, tile, x, y, dir) : NONE;
            if (other != NONE && !has(bake->features[other].flags, TEXEL_INVALID))
                light = min3(light, unpack4(limit->light[other]));
        }
        limit->limited[texel] = pack4(light);
    }
}

bool darken_at_uncut_walls(Context *cx, Bake *bake) {
    bool any = false;
    for (size_t i = 0; i < bake->atlas.primitive_sides.count; i++) any |= bake->atlas.primitive_sides.at[i].authored;
    Layers layers = list_layers(bake);
    for (const Layer *layer = layers.at; any && layer < layers.at + layers.count; layer++) {
        if (layer->kind == LAYER_DIRECTION) continue;
        Limit limit = {bake, *layer->values, NEW_TEXELS(cx, bake, Float4)};
        if (!limit.limited || !for_each_tile(cx, bake, limit_tile, &limit)) return false;
        spill_release(&bake->spill, *layer->values);
        *layer->values = limit.limited;
    }
    return true;
}
