// Gives hidden texels the light of the visible ones beside them, since a bilinear fetch on a visible point reads both.
//
// Charts have been cut along walls, so these are the texels under a rug or inside something too small to cut round.
#include "bake/raster/texel_samples.h"
#include "bake/stages.h"

#define FILL_RADIUS 2 // A texel may be partly visible though its samples are not, and a fetch there reads the next.

static bool has_exit(uint32_t flags, uint32_t dir) { return has(flags, TEXEL_FIRST_EXIT << dir); }

static bool is_walled_all_round(uint32_t flags) { return !has(~flags, (1u << AXIS_DIRECTIONS) - 1); }

// A texel with a single surface between it and a lit one is inside that surface, if it gets no light at all or has
// walls on every side.
static void mark_enclosed(void *user, const Tile *tile) {
    const Bake *bake = user;
    FOR_EACH_TEXEL(tile) {
        uint32_t *flags = &bake->features[texel].flags;
        for (uint32_t dir = 0; dir < DIRECTIONS && has(*flags, TEXEL_BLOCKED) && !has(*flags, TEXEL_INVALID); dir++) {
            uint32_t other = has_exit(*flags, dir) ? chart_neighbour(&bake->atlas, tile, x, y, dir) : NONE;
            if (other != NONE && (texel_is_black(bake, (uint32_t)texel) || is_walled_all_round(*flags)) &&
                !texel_is_black(bake, other))
                *flags |= TEXEL_INVALID | TEXEL_ENCLOSED;
        }
    }
}

// The nearest valid texels that have been offered.
typedef struct Donors {
    int squared_distance;
    uint32_t count, texels[DIRECTIONS]; // No more are at one distance.
} Donors;

static void offer_donor(const Bake *bake, const Tile *tile, int x, int y, int dx, int dy, Donors *donors) {
    uint32_t other = texel_at(tile, x + dx, y + dy);
    int squared_distance = dx * dx + dy * dy;
    if (other == NONE || bake->atlas.owners[other] != bake->atlas.owners[texel_at(tile, x, y)] ||
        has(bake->features[other].flags, TEXEL_INVALID) || squared_distance > donors->squared_distance)
        return;
    if (squared_distance < donors->squared_distance) *donors = (Donors){.squared_distance = squared_distance};
    donors->texels[donors->count++] = other;
}

typedef struct Fill {
    const Bake *bake;
    Layers layers;
} Fill;

static void fill_tile(void *user, const Tile *tile) {
    const Fill *fill = user;
    const Bake *bake = fill->bake;
    FOR_EACH_TEXEL(tile) {
        uint32_t flags = bake->features[texel].flags;
        if (!has(flags, TEXEL_INVALID)) continue;
        Donors donors = {.squared_distance = 2 * FILL_RADIUS * FILL_RADIUS};
        if (has(flags, TEXEL_ENCLOSED)) {
            for (uint32_t dir = 0; dir < DIRECTIONS; dir++)
                if (has_exit(flags, dir)) offer_donor(bake, tile, x, y, direction_x(dir), direction_y(dir), &donors);
        } else {
            for (int dy = -FILL_RADIUS; dy <= FILL_RADIUS; dy++)
                for (int dx = -FILL_RADIUS; dx <= FILL_RADIUS; dx++) offer_donor(bake, tile, x, y, dx, dy, &donors);
        }
        for (uint32_t layer = 0; donors.count && layer < fill->layers.count; layer++) {
            Float4 *values = *fill->layers.at[layer].values;
            vec4 sum = {0};
            for (uint32_t i = 0; i < donors.count; i++) sum += unpack4(values[donors.texels[i]]);
            values[texel] = pack4(sum / (float)donors.count);
        }
    }
}

bool fill_invalid_texels(Context *cx, Bake *bake) {
    return for_each_tile(cx, bake, mark_enclosed, bake) &&
           for_each_tile(cx, bake, fill_tile, &(Fill){bake, list_layers(bake)});
}
