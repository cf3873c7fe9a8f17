#include "formats/gltf/load/name_index.h"

#include "base/glob.h"
#include "formats/gltf/document.h"

#include <math.h>
#include <stdlib.h>

#define STEPS_PER_TRY 32 // What it costs to try a name or to split a range, in comparisons of characters.

typedef struct Name {
    const char *text;
    size_t size;
    size_t size_so_far; // Of this name and those before it in its order.
    uint32_t object;
} Name;

// Names that have their first `matched` bytes in common, or if `reversed` their last.
typedef struct Range {
    const Name *first, *end;
    size_t matched;
    bool reversed;
} Range;

typedef ARRAY(Range) Ranges;

// 0 past its end.
static uint8_t byte_at(const Name *name, size_t at, bool reversed) {
    return at < name->size ? (uint8_t)name->text[reversed ? name->size - 1 - at : at] : 0;
}

static int compare_starts(const void *a, const void *b) {
    return strcmp(((const Name *)a)->text, ((const Name *)b)->text);
}

static int compare_ends(const void *a, const void *b) {
    for (size_t at = 0;; at++) {
        int left = byte_at(a, at, true), right = byte_at(b, at, true);
        if (left != right || !left) return left - right;
    }
}

static Name *sort_names(Context *cx, Json objects, int (*compare)(const void *, const void *)) {
    uint32_t count = length_of(objects);
    Name *names = NEW(cx, Name, count);
    if (!names) return NULL;
    for (uint32_t i = 0; i < count; i++) {
        const char *text = gltf_name(item_of(objects, i));
        names[i] = (Name){text, strlen(text), .object = i};
    }
    qsort(names, count, sizeof *names, compare);
    for (size_t i = 0, size = 0; i < count; i++) names[i].size_so_far = size += names[i].size;
    return names;
}

bool name_index_build(Context *cx, Json objects, NameIndex *index) {
    *index = (NameIndex){sort_names(cx, objects, compare_starts), .count = length_of(objects)};
    return index->by_start && (index->by_end = sort_names(cx, objects, compare_ends));
}

void name_index_free(NameIndex *index) {
    mem_free(index->by_start);
    mem_free(index->by_end);
}

static Range all_by_start(const NameIndex *index) {
    return (Range){index->by_start, index->by_start + index->count, 0, false};
}

// The first name whose next byte is at least `byte`.
static const Name *lower_bound(Range range, unsigned byte) {
    while (range.first < range.end) {
        const Name *middle = range.first + (range.end - range.first) / 2;
        if (byte_at(middle, range.matched, range.reversed) < byte)
            range.first = middle + 1;
        else
            range.end = middle;
    }
    return range.first;
}

// The names that go on with these bytes.
static Range narrow(Range range, const char *bytes, size_t size) {
    for (size_t i = 0; i < size && range.first < range.end; i++) {
        unsigned byte = (uint8_t)bytes[range.reversed ? size - 1 - i : i];
        range = (Range){lower_bound(range, byte), lower_bound(range, byte + 1), range.matched + 1, range.reversed};
    }
    return range;
}

// Appends a range for each next character that the part of a pattern at `part`, which is no star, stands for.
static bool split(Context *cx, Range range, const char *part, Ranges *ranges, MatchCost *cost) {
    for (range.first = lower_bound(range, 1); range.first < range.end && cost->steps <= cost->limit;) {
        const char *character = range.first->text + range.matched, *after = character, *rest = part;
        bool accepted = glob_take_element(&rest, &after);
        Range branch = narrow(range, character, (size_t)(after - character));
        if (accepted && !array_push(cx, ranges, branch)) return false;
        cost->steps += STEPS_PER_TRY + (double)(rest - part);
        range.first = branch.end;
    }
    return true;
}

// Follows the pattern up to its first star.
static bool narrow_by_start(Context *cx, const NameIndex *index, const char *pattern, Ranges *ranges, MatchCost *cost) {
    if (!array_push(cx, ranges, all_by_start(index))) return false;
    while (*pattern && *pattern != '*' && ranges->count) {
        size_t literal = glob_literal_prefix(pattern);
        OWNED Ranges next = {0};
        for (size_t i = 0; i < ranges->count; i++) {
            Range range = narrow(ranges->at[i], pattern, literal);
            cost->steps += STEPS_PER_TRY + (double)(range.matched - ranges->at[i].matched);
            if (range.first == range.end) continue;
            if (!(literal ? array_push(cx, &next, range) : split(cx, range, pattern, &next, cost))) return false;
        }
        Ranges spent = *ranges;
        *ranges = next;
        next = spent;
        pattern += literal ? literal : glob_element_size(pattern);
    }
    return true;
}

static double cost_of(Range range, size_t pattern_size) {
    if (range.first == range.end) return 0;
    size_t bytes = range.end[-1].size_so_far - range.first->size_so_far + range.first->size;
    return STEPS_PER_TRY * (double)(range.end - range.first) + (double)pattern_size * (double)bytes;
}

// The names on which the pattern has to be tried.
static bool find_candidates(Context *cx, const NameIndex *index, const char *pattern, Ranges *ranges, MatchCost *cost) {
    if (!narrow_by_start(cx, index, pattern, ranges, cost)) return false;
    size_t size = strlen(pattern), suffix = glob_literal_suffix(pattern);
    double steps = 0;
    for (size_t i = 0; i < ranges->count; i++) steps += cost_of(ranges->at[i], size);
    Range by_end =
        narrow((Range){index->by_end, index->by_end + index->count, 0, true}, pattern + size - suffix, suffix);
    if (ranges->count && cost_of(by_end, size) < steps) {
        steps = cost_of(by_end, size);
        ranges->at[0] = by_end;
        ranges->count = 1;
    }
    cost->steps += steps;
    return true;
}

static bool is_literal(const char *pattern) { return !pattern[glob_literal_prefix(pattern)]; }

bool name_index_match(Context *cx, const NameIndex *index, const char *pattern, Indices *matches) {
    Range same = narrow(all_by_start(index), pattern, strlen(pattern) + 1);
    for (const Name *name = same.first; name < same.end; name++)
        if (!array_push(cx, matches, name->object)) return false;

    OWNED Ranges ranges = {0};
    if (!is_literal(pattern) && !find_candidates(cx, index, pattern, &ranges, &(MatchCost){0, INFINITY})) return false;
    for (size_t i = 0; i < ranges.count; i++)
        for (const Name *name = ranges.at[i].first; name < ranges.at[i].end; name++)
            if (glob_matches(pattern, name->text) && !array_push(cx, matches, name->object)) return false;
    return true;
}

bool name_index_estimate(Context *cx, const NameIndex *index, const char *pattern, MatchCost *cost) {
    OWNED Ranges ranges = {0};
    return is_literal(pattern) || find_candidates(cx, index, pattern, &ranges, cost);
}
