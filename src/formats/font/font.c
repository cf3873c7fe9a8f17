// Glyphs are not hinted, so text scales smoothly, and no font's bytecode is run.
#include "formats/font.h"

#include "formats/bytes.h"
#include "formats/font/kerning.h"

#include <ft2build.h>
#include FT_ADVANCES_H
#include FT_OUTLINE_H
#include FT_TRUETYPE_TABLES_H
#include FT_TRUETYPE_TAGS_H

#include <math.h>

#define MAX_GLYPH_SIDE 1024 // Pixels. A larger glyph is magnified from this.
#define SUBPIXELS 64        // FreeType's coordinates are 26.6 fixed-point numbers.

typedef struct FontFile {
    Bytes bytes;
    FT_Library library;
    FT_Face face;
    Bytes gpos;
    PairKerning kerning;
} FontFile;

static void font_clear(void *object) {
    FontFile *file = ((Font *)object)->file;
    if (!file) return;
    if (file->library) FT_Done_FreeType(file->library);
    array_free(&file->kerning.subtables);
    array_free(&file->gpos);
    array_free(&file->bytes);
    mem_free(file);
}

static bool check_freetype(Context *cx, FT_Error error, const char *damaged) {
    if (error == FT_Err_Out_Of_Memory) return fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory, reading a font");
    return !error || fail(cx, LX_ERROR_BAD_FILE, "%s is damaged (FreeType error %#x)", damaged, (unsigned)error);
}

static uint32_t load_big_u32(const uint8_t *at) { return __builtin_bswap32(load_u32(at)); }

// FreeType would pass over a table that is cut off, and text would lose its kerning or its glyphs without a word.
static bool check_tables(Context *cx, Span file) {
    enum { HEADER_BYTES = 12, RECORD_BYTES = 16 };
    if (span_has_at(file, 0, "wOF")) return fail(cx, LX_ERROR_UNSUPPORTED, "is a web font; convert it to .ttf or .otf");
    size_t start = span_has_at(file, 0, "ttcf") && file.size >= 16 ? load_big_u32(file.at + 12) : 0;
    if (!span_holds(file, start, HEADER_BYTES) ||
        (load_big_u32(file.at + start) != 0x10000 && !span_has_at(file, start, "OTTO") &&
         !span_has_at(file, start, "true")))
        return fail(cx, LX_ERROR_BAD_FILE, "is not a TrueType or OpenType font");
    for (size_t i = 0, count = load_big_u32(file.at + start + 4) >> 16; i < count; i++) {
        size_t record = start + HEADER_BYTES + i * RECORD_BYTES;
        if (!span_holds(file, record, RECORD_BYTES) ||
            !span_holds(file, load_big_u32(file.at + record + 8), load_big_u32(file.at + record + 12)))
            return fail(cx, LX_ERROR_BAD_FILE, "is cut off: a table runs past its %zu bytes", file.size);
    }
    return true;
}

static bool read_gpos(Context *cx, FontFile *file) {
    FT_ULong size = 0;
    if (FT_Load_Sfnt_Table(file->face, TTAG_GPOS, 0, NULL, &size) || !size) return true;
    if (!array_reserve(cx, &file->gpos, size) ||
        !check_freetype(cx, FT_Load_Sfnt_Table(file->face, TTAG_GPOS, 0, file->gpos.at, &size), "its kerning"))
        return false;
    file->gpos.count = size;
    return pair_kerning_read(cx, span_of(&file->gpos), &file->kerning);
}

Font *font_decode(Context *cx, Bytes *bytes) {
    if (!check_tables(cx, span_of(bytes))) return NULL;
    HELD Font *font = ref_counted_create(cx, sizeof(Font), font_clear);
    FontFile *file = font ? font->file = NEW(cx, FontFile, 1) : NULL;
    if (!file) return NULL;
    SWAP(file->bytes, *bytes);
    FT_Error error = FT_Init_FreeType(&file->library);
    if (!error) error = FT_New_Memory_Face(file->library, file->bytes.at, (FT_Long)file->bytes.count, 0, &file->face);
    if (!check_freetype(cx, error, "the font")) return NULL;
    FT_Face face = file->face;
    if (!FT_IS_SCALABLE(face) || !face->num_charmaps) {
        error_set(cx, LX_ERROR_UNSUPPORTED, "has no %s", face->num_charmaps ? "outlines" : "map of characters");
        return NULL;
    }
    if (!face->charmap) FT_Set_Charmap(face, face->charmaps[0]); // A font of symbols has none for Unicode.
    float em = face->units_per_EM, extent = (float)(face->ascender - face->descender);
    font->line_height = fmaxf(fmaxf(face->height, extent) / em, 0.5f);
    font->ascent = ((float)face->ascender - extent / 2) / em + font->line_height / 2;
    return read_gpos(cx, file) ? TAKE(font) : NULL;
}

uint32_t font_find_glyph(const Font *font, uint32_t character) {
    return FT_Get_Char_Index(font->file->face, character);
}

static float in_ems(const Font *font, long units) { return (float)units / (float)font->file->face->units_per_EM; }

float font_advance(const Font *font, uint32_t glyph) {
    FT_Fixed advance;
    return FT_Get_Advance(font->file->face, glyph, FT_LOAD_NO_SCALE, &advance) ? 0 : in_ems(font, advance);
}

// FreeType knows only the old `kern` table, which few fonts of today have.
float font_kerning(const Font *font, uint32_t left, uint32_t right) {
    const FontFile *file = font->file;
    if (file->kerning.subtables.count) return in_ems(font, pair_kerning_of(&file->kerning, left, right));
    FT_Vector kerning;
    return FT_Get_Kerning(file->face, left, right, FT_KERNING_UNSCALED, &kerning) ? 0 : in_ems(font, kerning.x);
}

// Scales an outline to pixels, and moves it into a bitmap that just holds it.
static GlyphBitmap fit_outline(FT_Outline *outline, double scale, double shift) {
    FT_BBox box;
    FT_Outline_Get_CBox(outline, &box);
    double side = fmax((double)box.xMax - (double)box.xMin, (double)box.yMax - (double)box.yMin);
    double magnification = fmax(side * scale / MAX_GLYPH_SIDE, 1);
    scale /= magnification;
    shift /= magnification;
    double left = floor((double)box.xMin * scale + shift), right = ceil((double)box.xMax * scale + shift);
    double bottom = floor((double)box.yMin * scale), top = ceil((double)box.yMax * scale);
    for (int i = 0; i < outline->n_points; i++) {
        FT_Vector *point = &outline->points[i];
        *point = (FT_Vector){lround(((double)point->x * scale + shift - left) * SUBPIXELS),
                             lround(((double)point->y * scale - bottom) * SUBPIXELS)};
    }
    return (GlyphBitmap){(float)left, (float)-top, (uint32_t)(right - left), (uint32_t)(top - bottom),
                         (float)magnification};
}

bool font_rasterize(Context *cx, Font *font, uint32_t glyph, float em_pixels, float shift, GlyphBitmap *bitmap,
                    Bytes *coverage) {
    FT_Face face = font->file->face;
    if (!check_freetype(cx, FT_Load_Glyph(face, glyph, FT_LOAD_NO_SCALE), "a glyph of the font")) return false;
    FT_Outline *outline = &face->glyph->outline;
    *bitmap = fit_outline(outline, (double)em_pixels / face->units_per_EM, shift);
    size_t size = (size_t)bitmap->width * bitmap->height;
    if (!size) return true;
    if (!array_reserve(cx, coverage, coverage->count + size)) return false;
    FT_Bitmap target = {.rows = bitmap->height,
                        .width = bitmap->width,
                        .pitch = (int)bitmap->width,
                        .buffer = memset(coverage->at + coverage->count, 0, size),
                        .num_grays = 256,
                        .pixel_mode = FT_PIXEL_MODE_GRAY};
    coverage->count += size;
    return check_freetype(cx, FT_Outline_Get_Bitmap(font->file->library, outline, &target), "a glyph of the font");
}
