// A small TrueType font, whose glyphs are rectangles that stand on the baseline.
//
// An em has 1000 units, and so has a line, whose baseline is 800 from its top.
//
//     Character   Width   Height   Advance
//     space       0       0        250
//     A           500     500      600
//     V           200     700      400
//     U+00E9      300     300      300
//     U+1F600     1000    800      1000
#pragma once

#include "support/test.h"

typedef enum FontKerning {
    KERNING_NONE,
    KERNING_OLD, // A `kern` table: -100 between A and V.
    KERNING_GPOS // -100 between A and V, by glyph; and by class, in an extension, -50 between V and A or V.
} FontKerning;

typedef struct FontBytes {
    uint8_t at[1024];
    size_t size;
} FontBytes;

FontBytes build_font(FontKerning kerning);
