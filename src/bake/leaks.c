// A fetch blends neighbouring texels even when a wall stands between them, so across a wall one must give way.
//
// A texel that is hidden in something takes the light of a neighbour that is not. Across a wall too thin to hide a
// texel, the brighter side takes the darker's light: a hair of shadow outside is missed, a glow inside is not.
// Neither rule trusts the winding of faces alone.
#include "bake/seeds.h"
#include "bake/stages.h"
#include "base/pool.h"

typedef struct Edit {
    uint32_t cell;
    Float4 light, direction;
} Edit;
typedef ARRAY(Edit) Edits;

// Whether a rule changes the texel, and to what.
typedef bool (*Rule)(const Bake *bake, const Tile *tile, int x, int y, Edit *edit);

// The neighbour in that way if something stands between the two, and else NONE.
static uint32_t walled_off(const Bake *bake, const Tile *tile, int x, int y, uint32_t way) {
    uint32_t other = chart_neighbour(&bake->atlas, tile, x, y, way);
    if (other == NONE) return NONE;
    uint32_t mine = bake->guides[cell_of(tile, x, y)].flags, theirs = bake->guides[other].flags;
    return has(mine, 1u << way) || has(theirs, 1u << (way ^ 1)) || has(mine ^ theirs, TEXEL_COVERED) ? other : NONE;
}

static int hiddenness(uint32_t flags) {
    return 4 * has(flags, TEXEL_COVERED) + 2 * has(flags, TEXEL_CRAMPED) + has(flags, TEXEL_INSIDE | TEXEL_BEHIND);
}

// How many times darker than a neighbour a texel must be to count as hidden: the weaker the other signs, the more.
static float telling_contrast(uint32_t flags) {
    return has(flags, TEXEL_COVERED | TEXEL_INSIDE) ? 0 : has(flags, TEXEL_CRAMPED) ? 8 : 1000;
}

static float brightness(const Bake *bake, uint32_t cell) { return luminance(unpack4(bake->light[cell])); }

static bool bury(const Bake *bake, const Tile *tile, int x, int y, Edit *edit) {
    uint32_t flags = bake->guides[edit->cell].flags, donor = NONE;
    if (!hiddenness(flags)) return false;
    // The first, which is the nearest, unless another is far darker and so may be in another room.
    for (uint32_t way = 0; way < WAYS; way++) {
        uint32_t other = walled_off(bake, tile, x, y, way);
        if (other == NONE || hiddenness(bake->guides[other].flags) >= hiddenness(flags)) continue;
        if (donor == NONE || 2 * brightness(bake, other) < brightness(bake, donor)) donor = other;
    }
    if (donor == NONE || telling_contrast(flags) * brightness(bake, edit->cell) > brightness(bake, donor)) return false;
    edit->light = bake->light[donor];
    if (bake->direction) edit->direction = bake->direction[donor];
    return true;
}

static bool dim(const Bake *bake, const Tile *tile, int x, int y, Edit *edit) {
    uint32_t flags = bake->guides[edit->cell].flags;
    bool changed = false;
    for (uint32_t way = 0; way < WAYS; way++) {
        uint32_t other = chart_neighbour(&bake->atlas, tile, x, y, way);
        uint32_t theirs = other == NONE ? 0 : bake->guides[other].flags;
        // Only a neighbour in the open, with a wall between the two, has surface to leak onto.
        if (!has(flags, 1u << way) || !has(theirs, 1u << (way ^ 1)) ||
            has(theirs, TEXEL_MOVED | TEXEL_BURIED | TEXEL_COVERED | TEXEL_INSIDE))
            continue;
        if (hiddenness(theirs) > hiddenness(flags) && has(theirs, TEXEL_CRAMPED)) continue;
        edit->light = pack4(min3(unpack4(edit->light), unpack4(bake->light[other])));
        changed = true;
    }
    return changed;
}

typedef struct Pass {
    const Bake *bake;
    Rule rule;
    Edits *edits; // For each tile.
} Pass;

static void pass_free(Pass *pass) {
    for (size_t i = 0; pass->edits && i < pass->bake->atlas.tiles.count; i++) array_free(&pass->edits[i]);
    mem_free(pass->edits);
}

static bool find_edits(Context *cx, void *user, size_t index) {
    const Pass *pass = user;
    const Bake *bake = pass->bake;
    const Tile *tile = &bake->atlas.tiles.at[index];
    FOR_EACH_CELL(tile) {
        if (!has(bake->guides[cell].flags, TEXEL_TRACED)) continue;
        Edit edit = {(uint32_t)cell, bake->light[cell], bake->direction ? bake->direction[cell] : (Float4){0}};
        if (pass->rule(bake, tile, x, y, &edit) && !array_push(cx, &pass->edits[index], edit)) return false;
    }
    return true;
}

// Every texel is judged before any is changed. Those that are changed get `mark`.
static bool apply(Context *cx, Bake *bake, Rule rule, uint32_t mark) {
    SCOPED(pass_free) Pass pass = {bake, rule, NEW(cx, Edits, bake->atlas.tiles.count)};
    if (!pass.edits || !parallel_for(cx, bake->atlas.tiles.count, find_edits, &pass)) return false;
    for (size_t tile = 0; tile < bake->atlas.tiles.count; tile++) {
        for (size_t i = 0; i < pass.edits[tile].count; i++) {
            const Edit *edit = &pass.edits[tile].at[i];
            bake->light[edit->cell] = edit->light;
            if (bake->direction) bake->direction[edit->cell] = edit->direction;
            bake->guides[edit->cell].flags |= mark;
        }
    }
    return true;
}

bool stop_leaks(Context *cx, Bake *bake) { return apply(cx, bake, bury, TEXEL_BURIED) && apply(cx, bake, dim, 0); }
