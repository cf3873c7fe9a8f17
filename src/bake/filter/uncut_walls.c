// Authored UVs cannot be cut, so where a wall is thinner than a fetch, both rooms read the same texels. No value suits
// both. They get the lesser, since a line of shadow outside is far less visible than a glow inside.
#include "bake/raster/texel_samples.h"
#include "bake/stages.h"

typedef struct Limit {
    const Bake *bake;
    Float4 *light;
} Limit;

static void limit_tile(void *user, const Tile *tile) {
    const Limit *limit = user;
    const Bake *bake = limit->bake;
    FOR_EACH_TEXEL(tile) {
        uint32_t flags = bake->features[texel].flags;
        vec4 light = unpack4(bake->light[texel]);
        for (uint32_t dir = 0; dir < DIRECTIONS && has(flags, TEXEL_AUTHORED); dir++) {
            uint32_t other = has(flags, 1u << dir) ? chart_neighbour(&bake->atlas, tile, x, y, dir) : NONE;
            if (other != NONE && !has(bake->features[other].flags, TEXEL_INVALID))
                light = min3(light, unpack4(bake->light[other]));
        }
        limit->light[texel] = pack4(light);
    }
}

bool darken_at_uncut_walls(Context *cx, Bake *bake) {
    bool any = false;
    for (size_t i = 0; i < bake->atlas.primitive_sides.count; i++) any |= bake->atlas.primitive_sides.at[i].authored;
    if (!any) return true;
    Limit limit = {bake, NEW_TEXELS(cx, bake, Float4)};
    if (!limit.light || !for_each_tile(cx, bake, limit_tile, &limit)) return false;
    spill_release(&bake->spill, bake->light);
    bake->light = limit.light;
    return true;
}
