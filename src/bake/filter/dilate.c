// Fills each chart's padding from the chart's own texels.
#include "bake/raster/texel_samples.h"
#include "bake/stages.h"

typedef struct Dilation {
    const Atlas *atlas;
    Float4 *values;
} Dilation;

static void dilate_tile(void *user, const Tile *tile) {
    const Dilation *dilation = user;
    const Atlas *atlas = dilation->atlas;
    FOR_EACH_TEXEL(tile) {
        if (!atlas->owners[texel] || has(atlas->owners[texel], TOUCHED)) continue;
        vec4 sum = {0};
        float count = 0;
        // The diagonals count only where nothing is nearer.
        for (uint32_t dir = 0; dir < DIRECTIONS && (dir != AXIS_DIRECTIONS || count == 0); dir++) {
            uint32_t other = chart_neighbour(atlas, tile, x, y, dir);
            if (other == NONE) continue;
            sum += unpack4(dilation->values[other]);
            count++;
        }
        if (count > 0) dilation->values[texel] = pack4(sum / count);
    }
}

bool dilate(Context *cx, Bake *bake) {
    Layers layers = list_layers(bake);
    for (uint32_t i = 0; i < layers.count; i++)
        if (!for_each_tile(cx, bake, dilate_tile, &(Dilation){&bake->atlas, *layers.at[i].values})) return false;
    return true;
}
