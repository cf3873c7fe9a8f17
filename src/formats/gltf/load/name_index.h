// Finds the objects whose names a glob matches, without trying it on every name.
//
// The names are sorted, so those that begin alike form a range, which a pattern narrows as if it walked down a trie.
// A second order, by their ends, serves patterns that begin with a star.
#pragma once

#include "formats/gltf/json.h"

typedef struct NameIndex {
    struct Name *by_start, *by_end;
    uint32_t count;
} NameIndex;

// `objects` is a list of glTF objects. It must outlast the index, which is to be freed even after a failure.
bool name_index_build(Context *cx, Json objects, NameIndex *index);
void name_index_free(NameIndex *index);

// Appends the objects that `pattern` matches, or whose name it is. One may come twice.
bool name_index_match(Context *cx, const NameIndex *index, const char *pattern, Indices *matches);

// In comparisons of characters.
typedef struct MatchCost {
    double steps, limit;
} MatchCost;

// Adds the most steps that name_index_match() would take. It may stop counting once they pass the limit.
bool name_index_estimate(Context *cx, const NameIndex *index, const char *pattern, MatchCost *cost);
