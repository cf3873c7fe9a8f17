// Kerning from an OpenType GPOS table: the pair adjustments of its `kern` features, whatever their script.
#pragma once

#include "base/file.h"

typedef struct PairSubtable {
    Span bytes;      // To the end of the table, since a subtable has no length.
    uint32_t lookup; // Of one lookup's subtables, only the first that has a pair applies.
} PairSubtable;

// All zeros is no kerning.
typedef struct PairKerning {
    ARRAY(PairSubtable) subtables;
} PairKerning;

// `gpos` must outlive the result. What is damaged in it kerns nothing.
bool pair_kerning_read(Context *cx, Span gpos, PairKerning *kerning);

int32_t pair_kerning_of(const PairKerning *kerning, uint32_t left, uint32_t right); // In the font's units.
