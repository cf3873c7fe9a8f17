// Warns of receivers that came out black, and says why they did.
#include "bake/stages.h"

#define MOST_NAMED 5      // Of each kind. The rest are counted.
#define LEAST_BURIED 1e-4 // Shares of the bake's texels that are worth a warning.
#define LEAST_ROOM 3e-3

typedef struct Tally {
    uint64_t texels, buried, unlit;
    uint64_t covered; // Of the buried, those that only lie against something, as the sides of shelved books do.
} Tally;

static void count_texels(Bake *bake, Tally *tallies) {
    const Atlas *atlas = &bake->atlas;
    uint32_t owner = 0, window = window_texels(bake);
    Tally *tally = NULL;
    for (uint32_t texel = 0; texel < atlas->texel_count; texel++) {
        if (texel % window == 0) spill_trim(&bake->spill);
        uint32_t flags = bake->features[texel].flags;
        if (!has(flags, TEXEL_TRACED)) continue;
        if (!tally || atlas->owners[texel] != owner) {
            owner = atlas->owners[texel];
            const PrimitiveSide *side = atlas_side_of(atlas, owner);
            tally = &tallies[side->placed - bake->desc.meshes.at];
        }
        bool black = texel_is_black(bake, texel);
        bool buried = has(flags, TEXEL_ENCLOSED) || (black && has(flags, TEXEL_UNDER_BACK | TEXEL_INVALID));
        tally->texels++;
        tally->buried += buried;
        tally->covered += buried && has(flags, TEXEL_INVALID) && !has(flags, TEXEL_ENCLOSED);
        tally->unlit += black && !buried && has(flags, TEXEL_HEADROOM);
        bake->report.buried_texels += buried;
    }
}

bool warn_of_black_receivers(Context *cx, Bake *bake) {
    OWNED Tally *tallies = NEW(cx, Tally, bake->desc.meshes.count);
    if (!tallies) return false;
    count_texels(bake, tallies);

    size_t buried = 0, unlit = 0;
    double all = (double)bake->report.page_texels;
    for (size_t i = 0; i < bake->desc.meshes.count; i++) {
        Tally tally = tallies[i];
        const char *name = bake->desc.meshes.at[i].name;
        if (4 * (tally.buried - tally.covered) >= 3 * (tally.texels - tally.covered) &&
            (double)tally.buried > LEAST_BURIED * all) {
            if (buried++ < MOST_NAMED)
                log_warning(
                    cx,
                    "\"%s\" is mostly inside other geometry: %.0f %% of its texels are inside it, or face its inside",
                    name, 100.0 * (double)tally.buried / (double)tally.texels);
        } else if (bake->options.samples && (double)tally.unlit > LEAST_ROOM * all && 20 * tally.unlit > tally.texels) {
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
