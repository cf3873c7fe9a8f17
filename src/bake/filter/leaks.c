// A fetch blends neighbouring texels even when a wall stands between them, so across a wall one must give way.
//
// A texel that is hidden in something takes the light of a neighbour that is not. Across a wall too thin to hide a
// texel, the brighter side takes the darker's light: a hair of shadow outside is missed, a glow inside is not.
// Neither rule trusts the winding of faces alone.
#include "bake/raster/texel_samples.h"
#include "bake/stages.h"

// A rule reads the bake's light and direction, and writes these.
typedef struct Pass {
    const Bake *bake;
    Float4 *light, *direction;
} Pass;

static int hiddenness(uint32_t flags) {
    return 4 * has(flags, TEXEL_COVERED) + 2 * has(flags, TEXEL_CRAMPED) + has(flags, TEXEL_INSIDE | TEXEL_BEHIND);
}

// How many times darker than a neighbour a texel must be to count as hidden: the weaker the other signs, the more.
static float telling_contrast(uint32_t flags) {
    return has(flags, TEXEL_COVERED | TEXEL_INSIDE) ? 0 : has(flags, TEXEL_CRAMPED) ? 8 : 1000;
}

static float brightness(const Bake *bake, uint32_t texel) { return luminance(unpack4(bake->light[texel])); }

static bool is_walled_off(uint32_t mine, uint32_t theirs, uint32_t dir) {
    return has(mine, 1u << dir) || has(theirs, 1u << (dir ^ 1)) || has(mine ^ theirs, TEXEL_COVERED);
}

// The neighbour whose light a hidden texel takes, or NONE.
static uint32_t donor_for(const Bake *bake, const Tile *tile, int x, int y) {
    uint32_t texel = texel_at(tile, x, y), flags = bake->features[texel].flags, donors[DIRECTIONS], count = 0;
    bool inverted = false; // Open space that sees this solid's backs: it is wound inside out.
    for (uint32_t dir = 0; dir < DIRECTIONS && hiddenness(flags); dir++) {
        uint32_t other = chart_neighbour(&bake->atlas, tile, x, y, dir);
        if (other == NONE) continue;
        uint32_t theirs = bake->features[other].flags;
        if (!is_walled_off(flags, theirs, dir) || hiddenness(theirs) >= hiddenness(flags)) continue;
        inverted |= has(theirs, TEXEL_INSIDE) && !has(theirs, TEXEL_CRAMPED);
        donors[count++] = other;
    }
    // The first, which is the nearest, unless another is far darker and so may be in another room.
    uint32_t donor = NONE;
    for (uint32_t i = 0; i < count; i++) {
        if (inverted && has(bake->features[donors[i]].flags, TEXEL_CRAMPED)) continue;
        if (donor == NONE || 2 * brightness(bake, donors[i]) < brightness(bake, donor)) donor = donors[i];
    }
    return donor != NONE && telling_contrast(flags) * brightness(bake, texel) <= brightness(bake, donor) ? donor : NONE;
}

// Flags are being read, so a buried texel is marked by its light's fourth number for now.
static void bury(void *user, const Tile *tile) {
    const Pass *pass = user;
    FOR_EACH_TEXEL(tile) {
        uint32_t donor = donor_for(pass->bake, tile, x, y), source = donor == NONE ? (uint32_t)texel : donor;
        pass->light[texel] = pack4(with_w(unpack4(pass->bake->light[source]), donor != NONE));
        if (pass->direction) pass->direction[texel] = pass->bake->direction[source];
    }
}

static void flag_buried(void *user, const Tile *tile) {
    const Bake *bake = user;
    FOR_EACH_TEXEL(tile) bake->features[texel].flags |= bake->light[texel].w != 0 ? TEXEL_INVALID : 0;
}

// Whether the neighbour that way is across a wall, and has open surface of its own to leak onto.
static bool could_leak(uint32_t mine, uint32_t theirs, uint32_t dir) {
    if (!has(mine, 1u << dir) || !has(theirs, 1u << (dir ^ 1))) return false;
    if (has(theirs, TEXEL_MOVED | TEXEL_INVALID | TEXEL_COVERED) || has(theirs & ~mine, TEXEL_INSIDE)) return false;
    return !has(theirs, TEXEL_CRAMPED) || (!has(mine, TEXEL_INVALID) && hiddenness(theirs) <= hiddenness(mine));
}

static void dim(void *user, const Tile *tile) {
    const Pass *pass = user;
    const Bake *bake = pass->bake;
    FOR_EACH_TEXEL(tile) {
        uint32_t flags = bake->features[texel].flags;
        vec3 light = xyz(unpack4(bake->light[texel]));
        for (uint32_t dir = 0; dir < DIRECTIONS && has(flags, TEXEL_BLOCKED); dir++) {
            uint32_t other = chart_neighbour(&bake->atlas, tile, x, y, dir);
            if (other != NONE && could_leak(flags, bake->features[other].flags, dir))
                light = min3(light, xyz(unpack4(bake->light[other])));
        }
        pass->light[texel] = pack4(light);
    }
}

static bool apply(Context *cx, Bake *bake, TileJob rule, bool with_direction) {
    Pass pass = {bake, NEW_TEXELS(cx, bake, Float4), with_direction ? NEW_TEXELS(cx, bake, Float4) : NULL};
    if (!pass.light || (with_direction && !pass.direction) || !for_each_tile(cx, bake, rule, &pass)) return false;
    spill_release(&bake->scratch, bake->light);
    bake->light = pass.light;
    if (!with_direction) return true;
    spill_release(&bake->scratch, bake->direction);
    bake->direction = pass.direction;
    return true;
}

bool stop_leaks(Context *cx, Bake *bake) {
    return apply(cx, bake, bury, bake->direction != NULL) && for_each_tile(cx, bake, flag_buried, bake) &&
           apply(cx, bake, dim, false);
}
