// Warns of receivers that came out black, and says why they did.
#include "bake/stages.h"

#define MOST_NAMED 5      // Of each kind. The rest are counted.
#define LEAST_BURIED 1e-4 // Shares of the bake's texels that are worth a warning.
#define LEAST_ROOM 3e-3

typedef struct Tally {
    uint32_t texels, buried, unlit;
    uint32_t covered; // Of the buried, those that only lie against something, as the sides of shelved books do.
} Tally;

typedef struct Count {
    const Bake *bake;
    Tally *tallies; // For each mesh.
} Count;

static void tally_texel(const Bake *bake, uint32_t texel, Tally *tally) {
    uint32_t flags = bake->features[texel].flags;
    bool black = texel_is_black(bake, texel);
    bool buried = has(flags, TEXEL_ENCLOSED) || (black && has(flags, TEXEL_UNDER_BACK | TEXEL_INVALID));
    tally->texels++;
    tally->buried += buried;
    tally->covered += buried && has(flags, TEXEL_INVALID) && !has(flags, TEXEL_ENCLOSED);
    tally->unlit += black && !buried && has(flags, TEXEL_HEADROOM);
}

static void add_to_owner(const Count *count, uint32_t owner, Tally part) {
    if (!part.texels) return;
    Tally *tally = &count->tallies[atlas_side_of(&count->bake->atlas, owner)->placed - count->bake->desc.meshes.at];
    atomic_add(tally->texels, part.texels);
    if (part.buried) atomic_add(tally->buried, part.buried);
    if (part.covered) atomic_add(tally->covered, part.covered);
    if (part.unlit) atomic_add(tally->unlit, part.unlit);
}

// Threads share the tallies, so each adds a run of one chart's texels at a time.
static void count_tile(void *user, const Tile *tile) {
    const Count *count = user;
    const Bake *bake = count->bake;
    uint32_t owner = 0;
    Tally run = {0};
    FOR_EACH_TEXEL(tile) {
        if (!has(bake->features[texel].flags, TEXEL_TRACED)) continue;
        if (bake->atlas.owners[texel] != owner) {
            add_to_owner(count, owner, run);
            owner = bake->atlas.owners[texel];
            run = (Tally){0};
        }
        tally_texel(bake, (uint32_t)texel, &run);
    }
    add_to_owner(count, owner, run);
}

bool warn_of_black_receivers(Context *cx, Bake *bake) {
    OWNED Tally *tallies = NEW(cx, Tally, bake->desc.meshes.count);
    if (!tallies || !for_each_tile(cx, bake, count_tile, &(Count){bake, tallies})) return false;

    size_t buried = 0, unlit = 0;
    double all = (double)bake->report.page_texels;
    for (size_t i = 0; i < bake->desc.meshes.count; i++) {
        Tally tally = tallies[i];
        const char *name = bake->desc.meshes.at[i].name;
        bake->report.buried_texels += tally.buried;
        if (4 * (tally.buried - tally.covered) >= 3 * (tally.texels - tally.covered) &&
            (double)tally.buried > LEAST_BURIED * all) {
            if (buried++ < MOST_NAMED)
                log_warning(
                    cx,
                    "\"%s\" is mostly inside other geometry: %.0f %% of its texels are inside it, or face its inside",
                    name, 100.0 * (double)tally.buried / (double)tally.texels);
        } else if (bake->options.samples && (double)tally.unlit > LEAST_ROOM * all && tally.unlit > tally.texels / 20) {
            if (unlit++ < MOST_NAMED)
                log_warning(
                    cx,
                    "\"%s\" is in a room that no light reaches: add a light, or mark its window panes with luxel_glass",
                    name);
        }
    }
    if (buried > MOST_NAMED) log_warning(cx, "%zu more objects are mostly inside other geometry", buried - MOST_NAMED);
    if (unlit > MOST_NAMED) log_warning(cx, "%zu more objects are in rooms that no light reaches", unlit - MOST_NAMED);
    return true;
}
