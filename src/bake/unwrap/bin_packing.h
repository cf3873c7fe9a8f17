// Packing shapes of whole texels onto bins.
#pragma once

#include "bake/unwrap/layout.h"

typedef struct Run {
    uint16_t x, y, length;
} Run;

typedef ARRAY(Run) Runs;

typedef struct Footprint {
    const Run *runs;
    uint32_t run_count;
    uint16_t width, height;
} Footprint;

typedef struct Place {
    uint32_t bin;
    uint16_t x, y;
    uint8_t turns; // Quarter turns, each of which takes (x, y) to (height - 1 - y, x).
} Place;

typedef struct Item {
    const Footprint *upright;
    const Footprint *turned; // After a quarter turn, or null if it may not turn.
    Place *place;            // Receives the result.
    const void *set;         // For pack_sets(): items in a row that have the same one, other than null, are a set.
} Item;

typedef ARRAY(Item) Items;
typedef ARRAY(PageSize) Bins;

// Places the items, none larger than `max_side`, on few and small bins, and appends their sizes to `bins`.
bool pack(Context *cx, const Items *items, uint32_t max_side, Bins *bins);

// As pack(), but a set lies on one bin unless it is too large for that.
bool pack_sets(Context *cx, const Items *items, uint32_t max_side, Bins *bins);

// As pack(), but each bin has the whole of `side` for its width.
bool pack_squares(Context *cx, const Items *items, uint32_t side, Bins *bins);

// A bit for each texel.
typedef struct Bitmap {
    uint64_t *words;
    uint32_t width, height, stride;
} Bitmap;

// Makes `bitmap`, which is all zeros or an earlier one, empty and of this size.
bool bitmap_reset(Context *cx, Bitmap *bitmap, uint32_t width, uint32_t height);
void bitmap_fill(Bitmap *bitmap, Run run);
void bitmap_stamp(Bitmap *bitmap, const Item *item, Place place);
bool bitmap_append_runs(Context *cx, const Bitmap *bitmap, Runs *runs);

// Fills the first free rectangle of that size. `place->bin` is 0 if there is one, and else NONE.
bool bitmap_claim(Context *cx, Bitmap *bitmap, PageSize size, Place *place);
