// A fetch blends neighbouring texels even when a wall stands between them, so across a wall one must give way.
//
// A texel that is hidden in something takes the light of a neighbour that is not. Across a wall too thin to hide a
// texel, the brighter side takes the darker's light: a hair of shadow outside is missed, a glow inside is not.
// Neither rule trusts the winding of faces alone.
#include "bake/seeds.h"
#include "bake/stages.h"

// Whether a hidden texel may take the light of its neighbour `other`.
typedef bool (*Giver)(uint32_t mine, uint32_t theirs, bool walled_off);

// A rule reads the bake's light and direction, and writes these.
typedef struct Pass {
    const Bake *bake;
    Giver may_give;
    Float4 *light, *direction;
} Pass;

static int hiddenness(uint32_t flags) {
    return 4 * has(flags, TEXEL_COVERED) + 2 * has(flags, TEXEL_CRAMPED) + has(flags, TEXEL_INSIDE | TEXEL_BEHIND);
}

// How many times darker than a neighbour a texel must be to count as hidden: the weaker the other signs, the more.
static float telling_contrast(uint32_t flags) {
    return has(flags, TEXEL_COVERED | TEXEL_INSIDE) ? 0 : has(flags, TEXEL_CRAMPED) ? 8 : 1000;
}

static float brightness(const Bake *bake, uint32_t cell) { return luminance(unpack4(bake->light[cell])); }

static bool is_more_open(uint32_t mine, uint32_t theirs, bool walled_off) {
    return walled_off && hiddenness(theirs) < hiddenness(mine);
}

// A solid that is wound inside out draws the texels round it in. They get their light back, and pass it on.
static bool was_drawn_in(uint32_t mine, uint32_t theirs, bool walled_off) {
    (void)walled_off;
    return has(mine, TEXEL_CRAMPED) && !has(mine, TEXEL_BURIED) && has(theirs, TEXEL_MOVED) &&
           has(theirs, TEXEL_CRAMPED) && has(theirs, TEXEL_BURIED);
}

// The neighbour whose light a hidden texel takes, or NONE.
static uint32_t donor_for(const Bake *bake, const Tile *tile, int x, int y, Giver may_give) {
    uint32_t cell = cell_of(tile, x, y), flags = bake->guides[cell].flags, donor = NONE;
    // The first, which is the nearest, unless another is far darker and so may be in another room.
    for (uint32_t way = 0; way < WAYS && hiddenness(flags); way++) {
        uint32_t other = chart_neighbour(&bake->atlas, tile, x, y, way);
        if (other == NONE) continue;
        uint32_t theirs = bake->guides[other].flags;
        if (!may_give(flags, theirs,
                      has(flags, 1u << way) || has(theirs, 1u << (way ^ 1)) || has(flags ^ theirs, TEXEL_COVERED)))
            continue;
        if (donor == NONE || 2 * brightness(bake, other) < brightness(bake, donor)) donor = other;
    }
    return donor != NONE && telling_contrast(flags) * brightness(bake, cell) <= brightness(bake, donor) ? donor : NONE;
}

// A texel that gets light from the open is buried. Flags are being read, so its light's fourth number says so for now.
static void bury(void *user, const Tile *tile) {
    const Pass *pass = user;
    FOR_EACH_CELL(tile) {
        uint32_t donor = donor_for(pass->bake, tile, x, y, pass->may_give),
                 source = donor == NONE ? (uint32_t)cell : donor;
        uint32_t theirs = pass->bake->guides[source].flags;
        bool settled = donor != NONE && (!has(theirs, TEXEL_CRAMPED) || has(theirs, TEXEL_BURIED));
        pass->light[cell] = pack4(with_w(unpack4(pass->bake->light[source]), settled));
        if (pass->direction) pass->direction[cell] = pass->bake->direction[source];
    }
}

static void flag_buried(void *user, const Tile *tile) {
    const Bake *bake = user;
    FOR_EACH_CELL(tile) bake->guides[cell].flags |= bake->light[cell].w != 0 ? TEXEL_BURIED : 0;
}

static void dim(void *user, const Tile *tile) {
    const Pass *pass = user;
    const Bake *bake = pass->bake;
    FOR_EACH_CELL(tile) {
        uint32_t flags = bake->guides[cell].flags;
        vec3 light = xyz(unpack4(bake->light[cell]));
        for (uint32_t way = 0; way < WAYS && has(flags, TEXEL_BLOCKED); way++) {
            uint32_t other = has(flags, 1u << way) ? chart_neighbour(&bake->atlas, tile, x, y, way) : NONE;
            uint32_t theirs = other == NONE ? 0 : bake->guides[other].flags;
            // Only a neighbour in the open, with a wall between the two, has surface to leak onto.
            if (!has(theirs, 1u << (way ^ 1)) || has(theirs, TEXEL_MOVED | TEXEL_BURIED | TEXEL_COVERED | TEXEL_INSIDE))
                continue;
            if (has(theirs, TEXEL_CRAMPED) && (has(flags, TEXEL_BURIED) || hiddenness(theirs) > hiddenness(flags)))
                continue;
            light = min3(light, xyz(unpack4(bake->light[other])));
        }
        pass->light[cell] = pack4(light);
    }
}

static bool apply(Context *cx, Bake *bake, TileJob rule, Giver may_give) {
    bool with_direction = may_give && bake->direction;
    Pass pass = {bake, may_give, NEW_CELLS(cx, bake, Float4), with_direction ? NEW_CELLS(cx, bake, Float4) : NULL};
    if (!pass.light || (with_direction && !pass.direction) || !for_each_tile(cx, bake, rule, &pass)) return false;
    scratch_give_back(&bake->scratch, bake->light);
    bake->light = pass.light;
    if (!with_direction) return true;
    scratch_give_back(&bake->scratch, bake->direction);
    bake->direction = pass.direction;
    return true;
}

bool stop_leaks(Context *cx, Bake *bake) {
    return apply(cx, bake, bury, is_more_open) && for_each_tile(cx, bake, flag_buried, bake) &&
           apply(cx, bake, bury, was_drawn_in) && for_each_tile(cx, bake, flag_buried, bake) &&
           apply(cx, bake, dim, NULL);
}
