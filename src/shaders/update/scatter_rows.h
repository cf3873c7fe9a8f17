// Kernel: writes rows, which have been sent together, to their places in a table.
#ifndef SHADERS_UPDATE_SCATTER_ROWS_H
#define SHADERS_UPDATE_SCATTER_ROWS_H

#include "shaders/layout/dialect.h"

STRUCT(ScatterRowsArgs) {
    Uints table;
    Uints parcel; // For each row its number, and then its words.
    uint row_words, padding;
};

FN void scatter_rows(ScatterRowsArgs args, uint index) {
    uint from = index * (args.row_words + 1u), to = AT(args.parcel, from) * args.row_words;
    for (uint i = 0u; i < args.row_words; i++) AT(args.table, to + i) = AT(args.parcel, from + 1u + i);
}

#endif
