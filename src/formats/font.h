// TrueType and OpenType fonts, which FreeType reads. One thread uses a font at a time.
#pragma once

#include "base/file.h"

#define MAX_FONT_FILE_BYTES ((size_t)1 << 28)

// All lengths are in ems, with y upward from the baseline.
typedef struct Font {
    RefCounted ref;
    float line_height;
    float ascent; // From the top of a line to its baseline.
    struct FontFile *file;
} Font;

// It takes the bytes from `file`.
Font *font_decode(Context *cx, Bytes *file);

uint32_t font_find_glyph(const Font *font, uint32_t character); // 0 if it has none.
float font_advance(const Font *font, uint32_t glyph);
float font_kerning(const Font *font, uint32_t left, uint32_t right);

// The share of each pixel that a glyph covers, top row first.
typedef struct GlyphBitmap {
    float left, top; // Its corner, in whole pixels rightward and downward from the pen.
    uint32_t width, height;
    float magnification; // The side of one of its pixels, in the screen's. It is 1 unless the glyph is huge.
} GlyphBitmap;

// Appends the pixels to `coverage`. `shift` moves the glyph to the right by part of a pixel.
bool font_rasterize(Context *cx, Font *font, uint32_t glyph, float em_pixels, float shift, GlyphBitmap *bitmap,
                    Bytes *coverage);
