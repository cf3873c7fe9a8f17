#include "render/text.h"

#include "base/text.h"

#include <math.h>

#define TAB_SPACES 4

// A character, in the font that draws it.
typedef struct Letter {
    Font *font; // Null for Luxel's own.
    uint64_t font_key;
    uint32_t glyph;
    double advance; // In pixels.
} Letter;

typedef struct Typesetter {
    const lx_text *text;
    Font *const *fonts;
    float em_pixels, ascent_pixels; // A fallback takes both from the first font.
    double x, y;                    // The pen, from the text's top left corner. It runs along the top of a line.
} Typesetter;

static Letter find_letter(const Typesetter *setter, uint32_t character) {
    const lx_font ids[TEXT_FONTS] = {setter->text->font, setter->text->fallback_font};
    for (int i = 0; i < TEXT_FONTS; i++) {
        Font *font = setter->fonts[i];
        uint32_t glyph = font ? font_find_glyph(font, character) : 0;
        if (glyph)
            return (Letter){font, (uint64_t)ids[i].generation << 32 | ids[i].index, glyph,
                            font_advance(font, glyph) * setter->em_pixels};
    }
    return (Letter){.glyph = character, .advance = setter->text->size_pixels / 2};
}

// Carriage returns, soft hyphens, joiners, marks of direction, variation selectors and the byte order mark.
static bool is_invisible(uint32_t c) {
    return c == '\r' || c == 0xad || (c >= 0x200b && c <= 0x200f) || (c >= 0x202a && c <= 0x202e) ||
           (c >= 0x2060 && c <= 0x2069) || (c >= 0xfe00 && c <= 0xfe0f) || c == 0xfeff;
}

// A glyph's pixels are the screen's, so it is as sharp as it was rasterised.
static bool add_letter(Context *cx, Overlay *overlay, const Typesetter *setter, Letter letter) {
    const lx_text *text = setter->text;
    double x = text->top_left.x + setter->x, y = text->top_left.y + setter->y;
    OverlayCommand command = {OVERLAY_CHARACTER,
                              {.size = {text->size_pixels / 2, text->size_pixels}, .color = text->color},
                              .content = letter.glyph};
    if (letter.font) {
        double steps = round(x * GLYPH_PHASES), column = floor(steps / GLYPH_PHASES);
        GlyphKey key = {letter.font_key, letter.glyph, setter->em_pixels, (uint64_t)(steps - column * GLYPH_PHASES)};
        Glyph glyph;
        if (!glyph_atlas_find(cx, &overlay->atlas, letter.font, key, &glyph)) return false;
        float scale = glyph.bitmap.magnification;
        x = column + glyph.bitmap.left * scale;
        y = round(y + setter->ascent_pixels) + glyph.bitmap.top * scale;
        command.kind = OVERLAY_GLYPH;
        command.content = glyph.word;
        command.sprite.size = (lx_vec2){(float)glyph.bitmap.width * scale, (float)glyph.bitmap.height * scale};
    }
    command.sprite.center =
        (lx_vec3){(float)(x + command.sprite.size.x / 2), (float)(y + command.sprite.size.y / 2), 0};
    return array_push(cx, &overlay->commands, command);
}

bool set_text(Context *cx, Overlay *overlay, const lx_text *text, Font *const fonts[TEXT_FONTS], lx_vec2 *size) {
    Typesetter setter = {.text = text, .fonts = fonts};
    const Font *first = fonts[0] ? fonts[0] : fonts[1];
    if (first) {
        setter.em_pixels = text->size_pixels / first->line_height;
        setter.ascent_pixels = first->ascent * setter.em_pixels;
    }
    double width = 0, tab = TAB_SPACES * find_letter(&setter, ' ').advance;
    Letter previous = {0};
    for (const char *at = text->text; *at;) {
        uint32_t character = next_character(&at);
        if (is_invisible(character)) continue;
        Letter letter = {0};
        if (character == '\n') {
            setter.x = 0;
            setter.y += text->size_pixels;
        } else if (character == '\t') {
            if (tab > 0) setter.x = (floor(setter.x / tab) + 1) * tab;
        } else {
            letter = find_letter(&setter, character);
            if (letter.font && letter.font == previous.font)
                setter.x += font_kerning(letter.font, previous.glyph, letter.glyph) * setter.em_pixels;
            if (overlay && character != ' ' && !add_letter(cx, overlay, &setter, letter)) return false;
            setter.x += letter.advance;
        }
        previous = letter;
        width = fmax(width, setter.x);
    }
    *size = (lx_vec2){(float)width, (float)(setter.y + text->size_pixels)};
    return true;
}
