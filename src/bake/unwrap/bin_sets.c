// Packs items so that each set of them lies on one bin: first fit decreasing by area, checked by packing each bin.
#include "bake/unwrap/bin_packing.h"

#include "bake/unwrap/buckets.h"

#include <stdlib.h>

#define FIRST_FILL 0.94 // The share of a bin that the first attempt at it is given.
#define LEAST_KEPT 0.9  // Of what an attempt puts on the bin, the share in whole sets at which it is good enough.

typedef struct Set {
    size_t first, count; // Of the items.
    double area;
    bool chosen;
} Set;

typedef ARRAY(Set) Sets;

static double area_of(const Item *item) {
    double area = 0;
    for (uint32_t i = 0; i < item->upright->run_count; i++) area += item->upright->runs[i].length;
    return area;
}

static int larger_first(const void *first, const void *second) {
    const Set *a = first, *b = second;
    return a->area != b->area ? COMPARE(b->area, a->area) : COMPARE(a->first, b->first);
}

// Packs the first set, and all others that fit `room` with it, onto `bins`.
static bool attempt(Context *cx, const Items *items, Sets *sets, double room, uint32_t max_side, Bins *bins,
                    size_t *chosen_count) {
    OWNED Items chosen = {0};
    *chosen_count = 0;
    for (Set *set = sets->at; set < sets->at + sets->count; set++) {
        set->chosen = set == sets->at || set->area <= room;
        if (!set->chosen) continue;
        room -= set->area;
        ++*chosen_count;
        for (size_t i = 0; i < set->count; i++)
            if (!array_push(cx, &chosen, items->at[set->first + i])) return false;
    }
    return pack(cx, &chosen, max_side, bins);
}

// Leaves chosen only the sets that lie wholly on `bin`. Returns their area, and gives that of all that lies on it.
static double keep_whole(const Items *items, Sets *sets, uint32_t bin, double *landed) {
    double kept = *landed = 0;
    for (Set *set = sets->at; set < sets->at + sets->count; set++) {
        if (!set->chosen) continue;
        for (const Item *item = &items->at[set->first]; item < &items->at[set->first + set->count]; item++) {
            set->chosen &= item->place->bin == bin;
            if (item->place->bin == bin) *landed += area_of(item);
        }
        if (set->chosen) kept += set->area;
    }
    return kept;
}

// Narrows a set that spans several bins to its items on the last of them, which others may then share.
static void keep_remainder(Items *items, Set *set, uint32_t last_bin) {
    Item *own = &items->at[set->first];
    Set remainder = {.first = set->first};
    for (size_t i = 0; i < set->count; i++) {
        if (own[i].place->bin != last_bin) continue;
        remainder.area += area_of(&own[i]);
        own[remainder.count++] = own[i];
    }
    *set = remainder;
}

// Takes at least the first set, or all of it but a remainder, off the list.
static bool fill_bin(Context *cx, Items *items, Sets *sets, uint32_t max_side, Bins *bins) {
    uint32_t bin = (uint32_t)bins->count;
    for (double room = FIRST_FILL * max_side * max_side, landed;; room = fmin(room, landed) * 0.97) {
        size_t chosen_count;
        bins->count = bin;
        if (!attempt(cx, items, sets, room, max_side, bins, &chosen_count)) return false;
        if (chosen_count == 1 && bins->count > bin + 1) {
            keep_remainder(items, sets->at, (uint32_t)--bins->count);
            qsort(sets->at, sets->count, sizeof(Set), larger_first);
            return true;
        }
        double kept = keep_whole(items, sets, bin, &landed);
        if (kept >= LEAST_KEPT * landed) break;
    }
    bins->count = bin + 1;
    size_t left = 0;
    for (size_t i = 0; i < sets->count; i++)
        if (!sets->at[i].chosen) sets->at[left++] = sets->at[i];
    sets->count = left;
    return true;
}

bool pack_sets(Context *cx, const Items *items, uint32_t max_side, Bins *bins) {
    OWNED Sets sets = {0};
    double area = 0;
    for (size_t i = 0; i < items->count; i++) {
        const Item *item = &items->at[i];
        if ((!i || !item->set || item->set != item[-1].set) && !array_push(cx, &sets, (Set){.first = i})) return false;
        sets.at[sets.count - 1].count++;
        sets.at[sets.count - 1].area += area_of(item);
        area += area_of(item);
    }
    size_t first_bin = bins->count;
    if (sets.count == items->count || sets.count == 1) return pack(cx, items, max_side, bins);
    if (area <= (double)max_side * max_side) {
        if (!pack(cx, items, max_side, bins)) return false;
        if (bins->count == first_bin + 1) return true;
        bins->count = first_bin;
    }

    OWNED Items left = {COPY(cx, items->at, items->count), items->count, items->count};
    if (!left.at) return false;
    qsort(sets.at, sets.count, sizeof(Set), larger_first);
    while (sets.count)
        if (!fill_bin(cx, &left, &sets, max_side, bins)) return false;
    return true;
}
