#include "support/font_builder.h"

enum { SPACE = 1, A, V, E_ACUTE, EMOJI, GLYPHS };
static const struct {
    int character, width, height, advance;
} glyphs[GLYPHS] = {{0},
                    {' ', 0, 0, 250},
                    {'A', 500, 500, 600},
                    {'V', 200, 700, 400},
                    {0xe9, 300, 300, 300},
                    {0x1f600, 1000, 800, 1000}};

static void put_words(FontBytes *font, const int *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        font->at[font->size++] = (uint8_t)((unsigned)words[i] >> 8);
        font->at[font->size++] = (uint8_t)words[i];
    }
}
#define WORDS(font, ...) put_words(font, (int[]){__VA_ARGS__}, COUNT_OF(((int[]){__VA_ARGS__})))
#define TAG(text) (text)[0] << 8 | (text)[1], (text)[2] << 8 | (text)[3]

// Lists what has been written since `*start` in the directory.
static void end_table(FontBytes *font, const char *tag, size_t *start) {
    FontBytes record = {0};
    WORDS(&record, TAG(tag), 0, 0, 0, (int)*start, 0, (int)(font->size - *start));
    memcpy(font->at + 12 + 16 * (size_t)font->at[5]++, record.at, record.size);
    *start = font->size += font->size % 4;
}

static void put_gpos(FontBytes *font) {
    WORDS(font, 1, 0, 0, 10, 24);
    WORDS(font, 1, TAG("kern"), 8, 0, 1, 0); // One feature, with one lookup,
    WORDS(font, 1, 4, 9, 0, 2, 10, 18);      // which has two subtables,
    WORDS(font, 1, 2, 0, 16, 1, 2, 0, 34);   // each behind an extension.
    // By glyph, with a placement before the advance.
    WORDS(font, 1, 12, 5, 0, 1, 18, /* coverage */ 1, 1, A, /* pairs */ 1, V, 7, -100);
    // By class.
    WORDS(font, 2, 24, 4, 0, 34, 42, 2, 2, /* values */ 0, 0, 0, -50);
    WORDS(font, /* coverage */ 2, 1, V, V, 0, /* left */ 1, V, 1, 1, /* right */ 2, 1, A, V, 1);
}

FontBytes build_font(FontKerning kerning) {
    FontBytes built = {{0, 1}, 12 + 16 * 8}, *font = &built;
    size_t start = font->size;
    WORDS(font, 1, 0, 0, 0, 0, 0, 0x5f0f, 0x3cf5, 0, 1000, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1000, 800, 0, 8, 2, 0, 0);
    end_table(font, "head", &start);
    WORDS(font, 1, 0, 800, -200, 0, 1000, 0, 0, 1000, 1, 0, 0, 0, 0, 0, 0, 0, GLYPHS);
    end_table(font, "hhea", &start);
    WORDS(font, 1, 0, GLYPHS, 4, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0);
    end_table(font, "maxp", &start);
    for (int i = 0; i < GLYPHS; i++) WORDS(font, glyphs[i].advance, 0);
    end_table(font, "hmtx", &start);
    WORDS(font, 0, 1, 3, 10, 0, 12, 12, 0, 0, 16 + 12 * (GLYPHS - 1), 0, 0, 0, GLYPHS - 1);
    for (int i = 1; i < GLYPHS; i++) {
        int character = glyphs[i].character;
        WORDS(font, character >> 16, character, character >> 16, character, 0, i);
    }
    end_table(font, "cmap", &start);
    int places[GLYPHS + 1] = {0};
    for (int i = 0; i < GLYPHS; i++) {
        int w = glyphs[i].width, h = glyphs[i].height;
        if (w) WORDS(font, 1, 0, 0, w, h, 3, 0, 0x101, 0x101, 0, 0, w, 0, 0, h, 0, -h);
        places[i + 1] = (int)(font->size - start) / 2;
    }
    end_table(font, "glyf", &start);
    put_words(font, places, COUNT_OF(places));
    end_table(font, "loca", &start);
    if (kerning == KERNING_OLD) WORDS(font, 0, 1, 0, 20, 1, 1, 6, 0, 0, A, V, -100);
    if (kerning == KERNING_GPOS) put_gpos(font);
    if (kerning) end_table(font, kerning == KERNING_OLD ? "kern" : "GPOS", &start);
    return built;
}
