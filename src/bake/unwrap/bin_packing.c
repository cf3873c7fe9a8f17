// First fit on bitmaps, largest first, so that small shapes settle in the holes and bays of large ones.
//
// A search that began at the first row each time would be quadratic. Instead shapes of about the same size share a
// cursor, and each search goes on from where the last one ended.
#include "bake/unwrap/bin_packing.h"

#include "bake/unwrap/buckets.h"
#include "bake/unwrap/welded_mesh.h"
#include "base/map.h"
#include "base/pool.h"

#include <stdlib.h>

#define THOROUGH_ITEMS 128 // The largest few, which decide the most, search from the start.
#define STEPS_PER_HEIGHT 4
#define THOROUGH_STEPS_PER_HEIGHT 24
#define MAX_TRIALS 8

bool bitmap_reset(Context *cx, Bitmap *bitmap, uint32_t width, uint32_t height) {
    mem_free(bitmap->words);
    uint32_t stride = (width + 63) / 64;
    *bitmap = (Bitmap){NEW(cx, uint64_t, (size_t)stride * height), width, height, stride};
    return bitmap->words;
}

static uint64_t *row_of(const Bitmap *bitmap, uint32_t y) { return bitmap->words + (size_t)y * bitmap->stride; }

void bitmap_fill(Bitmap *bitmap, Run run) {
    uint64_t *row = row_of(bitmap, run.y);
    for (uint32_t x = run.x, end = x + run.length; x < end;) {
        uint32_t count = minu(64 - x % 64, end - x);
        row[x / 64] |= UINT64_MAX >> (64 - count) << x % 64;
        x += count;
    }
}

// The first texel from `x` that is `set`, or `end` if there is none before that.
static inline uint32_t scan(const uint64_t *row, uint32_t x, uint32_t end, bool set) {
    for (; x < end; x = (x | 63) + 1) {
        uint64_t word = (set ? row[x / 64] : ~row[x / 64]) >> x % 64;
        if (word) return minu(x + (uint32_t)__builtin_ctzll(word), end);
    }
    return end;
}

bool bitmap_append_runs(Context *cx, const Bitmap *bitmap, Runs *runs) {
    for (uint32_t y = 0; y < bitmap->height; y++) {
        const uint64_t *row = row_of(bitmap, y);
        for (uint32_t x = scan(row, 0, bitmap->width, true); x < bitmap->width;) {
            uint32_t end = scan(row, x, bitmap->width, false);
            if (!array_push(cx, runs, (Run){(uint16_t)x, (uint16_t)y, (uint16_t)(end - x)})) return false;
            x = scan(row, end, bitmap->width, true);
        }
    }
    return true;
}

static const Footprint *shape_of(const Item *item, uint32_t turns) { return turns % 2 ? item->turned : item->upright; }

static inline Run run_of(const Footprint *shape, uint32_t index, uint32_t turns) {
    Run run = shape->runs[index];
    if (turns < 2) return run;
    return (Run){(uint16_t)(shape->width - run.x - run.length), (uint16_t)(shape->height - 1 - run.y), run.length};
}

void bitmap_stamp(Bitmap *bitmap, const Item *item, Place place) {
    const Footprint *shape = shape_of(item, place.turns);
    for (uint32_t i = 0; i < shape->run_count; i++) {
        Run run = run_of(shape, i, place.turns);
        bitmap_fill(bitmap, (Run){(uint16_t)(place.x + run.x), (uint16_t)(place.y + run.y), run.length});
    }
}

typedef struct Row {
    uint16_t longest_gap; // No run of free texels is longer.
    bool exact;
} Row;

typedef struct Bin {
    Bitmap taken;
    Row *rows;
    PageSize used;
} Bin;

typedef struct Ranked {
    uint32_t item, area, rank;
} Ranked;

// One attempt at packing everything, on bins of one width.
typedef struct Trial {
    uint32_t width, height;
    ARRAY(Bin) bins;
    ARRAY(Place) cursors;
    Map cursor_of_class;
    Place *places; // For each item.
} Trial;

typedef struct Packing {
    const Items *items;
    Ranked *order;
    Trial trials[MAX_TRIALS];
    uint32_t trial_count;
} Packing;

static void measure_row(Bin *bin, uint32_t y) {
    const uint64_t *row = row_of(&bin->taken, y);
    uint32_t width = bin->taken.width, longest = 0;
    for (uint32_t x = scan(row, 0, width, false); x < width;) {
        uint32_t end = scan(row, x, width, true);
        longest = maxu(longest, end - x);
        x = scan(row, end, width, false);
    }
    bin->rows[y] = (Row){(uint16_t)longest, true};
}

// Where the first `length` free texels from `x` begin in a row, or past `last` if that is not by then.
static inline uint32_t find_gap(Bin *bin, uint32_t x, uint32_t y, uint32_t length, uint32_t last) {
    if (length > bin->rows[y].longest_gap) return last + 1;
    const uint64_t *row = row_of(&bin->taken, y);
    while ((x = scan(row, x, last + 1, false)) <= last) {
        uint32_t end = scan(row, x, x + length, true);
        if (end == x + length) return x;
        x = end;
    }
    if (!bin->rows[y].exact) measure_row(bin, y);
    return x;
}

// A stride that visits each of `count` runs, and leaps about among them, since neighbours tend to give the same answer.
static uint32_t scattering_stride(uint32_t count) {
    for (uint32_t stride = count / 8 * 3 + 1;; stride++) {
        uint32_t a = count, b = stride;
        for (uint32_t rest; b; a = b, b = rest) rest = a % b;
        if (a == 1) return stride;
    }
}

// Moves `place` on through the bin, `step` rows at a time up to `last_row`, until the shape fits. Each run in turn
// pushes the shape to its next gap until all agree, and the run that ruled out one row is the first asked of the next.
static bool slide(Bin *bin, const Footprint *shape, uint32_t last_row, uint32_t step, Place *place) {
    uint32_t last_x = bin->taken.width - shape->width, count = shape->run_count;
    uint32_t index = count / 2, stride = scattering_stride(count);
    for (uint32_t x = place->x, y = place->y; y <= last_row; x = 0, y += maxu(minu(step, last_row - y), 1)) {
        for (uint32_t agreed = 0; x <= last_x; index += index + stride < count ? stride : stride - count) {
            Run run = run_of(shape, index, place->turns);
            uint32_t fit = find_gap(bin, x + run.x, y + run.y, run.length, last_x + run.x) - run.x;
            if (fit > last_x) break;
            agreed = fit == x ? agreed + 1 : 1;
            x = fit;
            if (agreed < count) continue;
            place->x = (uint16_t)x;
            place->y = (uint16_t)y;
            return true;
        }
    }
    return false;
}

// Moves `place` on to the first fit, which may be the corner of a bin that is yet to be opened.
// A tall shape takes several rows a step, and then goes back over the last step.
static void search(Trial *trial, const Footprint *shape, bool thorough, Place *place) {
    uint32_t step = 1 + shape->height / (thorough ? THOROUGH_STEPS_PER_HEIGHT : STEPS_PER_HEIGHT);
    for (; place->bin < trial->bins.count; *place = (Place){.bin = place->bin + 1, .turns = place->turns}) {
        Bin *bin = &trial->bins.at[place->bin];
        uint32_t first_row = place->y;
        if (!slide(bin, shape, trial->height - shape->height, step, place)) continue;
        if (step == 1 || place->y == first_row) return;
        uint32_t last_row = place->y;
        place->x = 0;
        place->y = (uint16_t)(last_row - minu(step, last_row - first_row) + 1);
        slide(bin, shape, last_row, 1, place);
        return;
    }
}

bool bitmap_claim(Context *cx, Bitmap *bitmap, PageSize size, Place *place) {
    *place = (Place){.bin = NONE};
    if (size.width > bitmap->width || size.height > bitmap->height) return true;
    OWNED Run *runs = NEW(cx, Run, size.height);
    OWNED Row *rows = NEW(cx, Row, bitmap->height);
    if (!runs || !rows) return false;
    for (uint32_t y = 0; y < size.height; y++) runs[y] = (Run){0, (uint16_t)y, (uint16_t)size.width};
    for (uint32_t y = 0; y < bitmap->height; y++) rows[y].longest_gap = (uint16_t)bitmap->width;
    Footprint shape = {runs, size.height, (uint16_t)size.width, (uint16_t)size.height};
    if (!slide(&(Bin){.taken = *bitmap, .rows = rows}, &shape, bitmap->height - size.height, 1, place)) return true;
    place->bin = 0;
    bitmap_stamp(bitmap, &(Item){.upright = &shape}, *place);
    return true;
}

// Exact up to 8, and then four steps an octave.
static uint64_t size_class(uint32_t size) {
    int shift = maxi(29 - __builtin_clz(size), 0);
    return (uint64_t)shift * 4 + (size >> shift);
}

static Place *cursor_for(Context *cx, Trial *trial, const Footprint *shape, uint32_t area, uint32_t turns) {
    uint64_t quarters_full = 4 * (uint64_t)area / ((uint64_t)shape->width * shape->height);
    uint64_t key = size_class(shape->width) << 24 | size_class(shape->height) << 16 | quarters_full << 8 | turns / 2;
    uint32_t index = map_get(&trial->cursor_of_class, key);
    if (index == MAP_ABSENT) {
        index = (uint32_t)trial->cursors.count;
        if (!array_push(cx, &trial->cursors, (Place){0}) || !map_put(cx, &trial->cursor_of_class, key, index))
            return NULL;
    }
    return &trial->cursors.at[index];
}

static bool open_bin(Context *cx, Trial *trial) {
    if (!array_push(cx, &trial->bins, (Bin){0})) return false;
    Bin *bin = &trial->bins.at[trial->bins.count - 1];
    bin->rows = NEW(cx, Row, trial->height);
    if (!bin->rows) return false;
    for (uint32_t y = 0; y < trial->height; y++) bin->rows[y].longest_gap = (uint16_t)trial->width;
    return bitmap_reset(cx, &bin->taken, trial->width, trial->height);
}

static bool place_item(Context *cx, Trial *trial, const Item *item, uint32_t area, bool thorough, Place *best) {
    bool solid = area == (uint32_t)item->upright->width * item->upright->height;
    uint32_t turn_count = !item->turned ? 1 : solid ? 2 : 4;
    uint64_t best_cost = UINT64_MAX;
    for (uint32_t turns = 0; turns < turn_count; turns++) {
        const Footprint *shape = shape_of(item, turns);
        if (shape->width > trial->width) continue;
        Place *cursor = cursor_for(cx, trial, shape, area, turns);
        if (!cursor) return false;
        Place place = thorough ? (Place){0} : *cursor;
        place.turns = (uint8_t)turns;
        search(trial, shape, thorough, &place);
        *cursor = place;
        uint64_t cost = (uint64_t)place.bin << 32 | (uint64_t)(place.y + shape->height) << 16 | place.x;
        if (cost >= best_cost) continue;
        best_cost = cost;
        *best = place;
    }

    if (best->bin == trial->bins.count && !open_bin(cx, trial)) return false;
    Bin *bin = &trial->bins.at[best->bin];
    bitmap_stamp(&bin->taken, item, *best);
    const Footprint *shape = shape_of(item, best->turns);
    for (uint32_t y = 0; y < shape->height; y++) bin->rows[best->y + y].exact = false;
    bin->used.width = maxu(bin->used.width, best->x + shape->width);
    bin->used.height = maxu(bin->used.height, best->y + shape->height);
    return true;
}

static bool run_trial(Context *cx, void *user, size_t index) {
    Packing *packing = user;
    Trial *trial = &packing->trials[index];
    trial->places = NEW(cx, Place, packing->items->count);
    if (!trial->places) return false;
    for (size_t i = 0; i < packing->items->count; i++) {
        Ranked next = packing->order[i];
        const Item *item = &packing->items->at[next.item];
        if (!place_item(cx, trial, item, next.area, i < THOROUGH_ITEMS, &trial->places[next.item])) return false;
    }
    return true;
}

static void packing_free(Packing *packing) {
    for (uint32_t i = 0; i < packing->trial_count; i++) {
        Trial *trial = &packing->trials[i];
        for (size_t k = 0; k < trial->bins.count; k++) {
            mem_free(trial->bins.at[k].taken.words);
            mem_free(trial->bins.at[k].rows);
        }
        array_free(&trial->bins);
        array_free(&trial->cursors);
        map_free(&trial->cursor_of_class);
        mem_free(trial->places);
    }
    mem_free(packing->order);
}

static int compare_ranks(const void *first, const void *second) {
    const Ranked *a = first, *b = second;
    return a->rank != b->rank ? COMPARE(b->rank, a->rank) : COMPARE(a->item, b->item);
}

static bool rank_items(Context *cx, Packing *packing) {
    packing->order = NEW(cx, Ranked, packing->items->count);
    if (!packing->order) return false;
    for (uint32_t i = 0; i < packing->items->count; i++) {
        const Footprint *shape = packing->items->at[i].upright;
        packing->order[i] = (Ranked){.item = i, .rank = (uint32_t)shape->width * shape->height};
        for (uint32_t k = 0; k < shape->run_count; k++) packing->order[i].area += shape->runs[k].length;
    }
    qsort(packing->order, packing->items->count, sizeof(Ranked), compare_ranks);
    return true;
}

static void add_trial(Packing *packing, uint32_t width, uint32_t height) {
    for (uint32_t i = 0; i < packing->trial_count; i++)
        if (packing->trials[i].width == width) return;
    packing->trials[packing->trial_count++] = (Trial){.width = width, .height = height};
}

// Widths near that of a square, and whole multiples of the largest item's sides, which a few large items need.
static void choose_widths(Packing *packing, uint32_t max_side) {
    uint64_t area = 0, stacked = 0;
    uint32_t least = 1;
    for (size_t i = 0; i < packing->items->count; i++) {
        const Item *item = &packing->items->at[i];
        area += packing->order[i].area;
        stacked += maxu(item->upright->width, item->upright->height);
        least = maxu(least, item->turned ? minu(item->upright->width, item->upright->height) : item->upright->width);
    }
    uint32_t height = stacked < max_side ? (uint32_t)stacked : max_side;
    uint32_t square = (uint32_t)fmin(ceil(sqrt(1.15 * (double)area)), max_side);
    if (square > max_side / 8 * 7) {
        add_trial(packing, max_side, height);
        return;
    }
    const Footprint *largest = packing->items->at[packing->order[0].item].upright;
    uint32_t across = maxu(square / largest->width, 1), down = maxu(square / largest->height, 1);
    uint32_t widths[MAX_TRIALS] = {across * largest->width,
                                   (across + 1) * largest->width,
                                   square,
                                   down * largest->height,
                                   (down + 1) * largest->height,
                                   square * 9 / 8,
                                   square * 5 / 4,
                                   square * 3 / 2};
    size_t count = packing->items->count > 256 ? 2 : MAX_TRIALS;
    for (size_t i = 0; i < count; i++) add_trial(packing, minu(maxu(widths[i], least), max_side), height);
}

static uint64_t trial_cost(const Trial *trial) {
    uint64_t texels = 0;
    for (size_t i = 0; i < trial->bins.count; i++)
        texels += (uint64_t)trial->bins.at[i].used.width * trial->bins.at[i].used.height;
    return (uint64_t)trial->bins.count << 44 | texels;
}

static bool keep_best_trial(Context *cx, Packing *packing, Bins *bins) {
    if (!parallel_for(cx, packing->trial_count, run_trial, packing)) return false;
    const Trial *best = &packing->trials[0];
    for (uint32_t i = 1; i < packing->trial_count; i++)
        if (trial_cost(&packing->trials[i]) < trial_cost(best)) best = &packing->trials[i];
    for (size_t i = 0; i < packing->items->count; i++) {
        *packing->items->at[i].place = best->places[i];
        packing->items->at[i].place->bin += (uint32_t)bins->count;
    }
    for (size_t i = 0; i < best->bins.count; i++)
        if (!array_push(cx, bins, best->bins.at[i].used)) return false;
    return true;
}

bool pack(Context *cx, const Items *items, uint32_t max_side, Bins *bins) {
    if (!items->count) return true;
    SCOPED(packing_free) Packing packing = {.items = items};
    if (!rank_items(cx, &packing)) return false;
    choose_widths(&packing, max_side);
    return keep_best_trial(cx, &packing, bins);
}

bool pack_squares(Context *cx, const Items *items, uint32_t side, Bins *bins) {
    SCOPED(packing_free) Packing packing = {.items = items};
    add_trial(&packing, side, side);
    return rank_items(cx, &packing) && keep_best_trial(cx, &packing, bins);
}
