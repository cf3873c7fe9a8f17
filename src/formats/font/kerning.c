// The OpenType specification, "GPOS: Glyph Positioning Table" and "OpenType Layout Common Table Formats".
//
// Every read is bounded: past the end of the table there are only zeros, and so empty lists.
#include "formats/font/kerning.h"

#include "formats/bytes.h"

#define MAX_LOOKUPS 65536
#define MAX_SUBTABLES 4096 // Each is searched for every pair. Real fonts have tens.

enum { LOOKUP_PAIR = 2, LOOKUP_EXTENSION = 9 };
enum { VALUE_PLACEMENTS = 3, VALUE_X_ADVANCE = 4 }; // Bits of a ValueFormat.

static uint32_t u16_at(Span table, size_t offset) {
    return table.at && span_holds(table, offset, 2) ? (uint32_t)table.at[offset] << 8 | table.at[offset + 1] : 0;
}

// An offset of 0 is no table.
static Span table_at(Span table, size_t offset) {
    return offset && offset < table.size ? (Span){table.at + offset, table.size - offset} : (Span){0};
}
static Span follow(Span table, size_t field) { return table_at(table, u16_at(table, field)); }

// Of the records that follow a count and are sorted by their first glyph, the last that is not past `glyph`, or 0.
static size_t search_records(Span table, size_t count_field, size_t record_size, uint32_t glyph) {
    size_t first = count_field + 2, low = 0, high = u16_at(table, count_field);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (u16_at(table, first + middle * record_size) <= glyph)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? first + (low - 1) * record_size : 0;
}

// The record that holds a glyph, in a table of ranges: a first glyph, a last one and a value. Or else 0.
static size_t search_ranges(Span table, uint32_t glyph) {
    size_t range = search_records(table, 2, 6, glyph);
    return range && glyph <= u16_at(table, range + 2) ? range : 0;
}

static bool find_in_coverage(Span coverage, uint32_t glyph, size_t *index) {
    if (u16_at(coverage, 0) == 1) {
        size_t record = search_records(coverage, 2, 2, glyph);
        *index = (record - 4) / 2;
        return record && u16_at(coverage, record) == glyph;
    }
    size_t range = search_ranges(coverage, glyph);
    *index = u16_at(coverage, range + 4) + glyph - u16_at(coverage, range);
    return range;
}

static size_t class_of(Span classes, uint32_t glyph) {
    if (u16_at(classes, 0) == 1) {
        size_t index = glyph - u16_at(classes, 2);
        return index < u16_at(classes, 4) ? u16_at(classes, 6 + 2 * index) : 0;
    }
    size_t range = search_ranges(classes, glyph);
    return range ? u16_at(classes, range + 4) : 0;
}

static size_t value_size(uint32_t format) { return 2 * (size_t)__builtin_popcount(format); }

// Whether a subtable has the pair. If so, it adds what it changes the left glyph's advance by.
static bool apply(Span subtable, uint32_t left, uint32_t right, int32_t *advance) {
    size_t index, values;
    if (!find_in_coverage(follow(subtable, 2), left, &index)) return false;
    uint32_t format = u16_at(subtable, 4);
    size_t pair_size = value_size(format) + value_size(u16_at(subtable, 6));
    Span pairs = subtable;
    if (u16_at(subtable, 0) == 1) { // By glyph.
        pairs = index < u16_at(subtable, 8) ? follow(subtable, 10 + 2 * index) : (Span){0};
        size_t record = search_records(pairs, 0, 2 + pair_size, right);
        if (!record || u16_at(pairs, record) != right) return false;
        values = record + 2;
    } else { // By class.
        size_t row = class_of(follow(subtable, 8), left), column = class_of(follow(subtable, 10), right);
        if (row >= u16_at(subtable, 12) || column >= u16_at(subtable, 14)) return false;
        values = 16 + (row * u16_at(subtable, 14) + column) * pair_size;
    }
    if (format & VALUE_X_ADVANCE) *advance += (int16_t)u16_at(pairs, values + value_size(format & VALUE_PLACEMENTS));
    return true;
}

int32_t pair_kerning_of(const PairKerning *kerning, uint32_t left, uint32_t right) {
    int32_t advance = 0;
    uint32_t applied = MAX_LOOKUPS;
    for (size_t i = 0; i < kerning->subtables.count; i++) {
        const PairSubtable *subtable = &kerning->subtables.at[i];
        if (subtable->lookup != applied && apply(subtable->bytes, left, right, &advance)) applied = subtable->lookup;
    }
    return advance;
}

// Lists may overlap, and so be far longer in all than the table is. Each item that is read takes one from `*budget`.
static uint32_t list_length(Span table, size_t field, size_t *budget) {
    size_t length = u16_at(table, field) < *budget ? u16_at(table, field) : *budget;
    *budget -= length;
    return (uint32_t)length;
}

static bool add_lookup(Context *cx, Span lookup, uint32_t index, size_t *budget, PairKerning *kerning) {
    for (size_t i = 0, count = list_length(lookup, 4, budget); i < count; i++) {
        Span subtable = follow(lookup, 6 + 2 * i);
        uint32_t type = u16_at(lookup, 0);
        if (type == LOOKUP_EXTENSION) {
            type = u16_at(subtable, 2);
            subtable = table_at(subtable, u16_at(subtable, 4) << 16 | u16_at(subtable, 6));
        }
        if (type != LOOKUP_PAIR) continue;
        if (kerning->subtables.count == MAX_SUBTABLES)
            return fail(cx, LX_ERROR_LIMIT, "has over %d subtables of kerning", MAX_SUBTABLES);
        if (!array_push(cx, &kerning->subtables, (PairSubtable){subtable, index})) return false;
    }
    return true;
}

bool pair_kerning_read(Context *cx, Span gpos, PairKerning *kerning) {
    OWNED bool *kerns = NEW(cx, bool, MAX_LOOKUPS);
    if (!kerns) return false;
    Span features = follow(gpos, 6), lookups = follow(gpos, 8);
    size_t budget = gpos.size;
    for (size_t i = 0; i < u16_at(features, 0); i++) {
        Span feature = span_has_at(features, 2 + 6 * i, "kern") ? follow(features, 2 + 6 * i + 4) : (Span){0};
        for (size_t k = 0, count = list_length(feature, 2, &budget); k < count; k++)
            kerns[u16_at(feature, 4 + 2 * k)] = true;
    }
    for (uint32_t i = 0; i < u16_at(lookups, 0); i++)
        if (kerns[i] && !add_lookup(cx, follow(lookups, 2 + 2 * (size_t)i), i, &budget, kerning)) return false;
    return true;
}
