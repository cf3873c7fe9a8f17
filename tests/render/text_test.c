// Text from a font, by its measure and its pixels. At a size of 20, a pixel is 50 of the font's units.
#include "support/files.h"
#include "support/font_builder.h"
#include "support/frame.h"

#include <float.h>

#define E_ACUTE "\xc3\xa9"
#define EMOJI "\xf0\x9f\x98\x80"

static lx_font try_font(lx_app *app, const FontBytes *file) {
    return lx_load_font_from(app, &LX_DESC(lx_source, .data = file->at, .size = file->size));
}

static lx_font load_font(lx_app *app, FontKerning kerning) {
    FontBytes file = build_font(kerning);
    lx_font font = try_font(app, &file);
    assert_done(STATUS_OF(font));
    return font;
}

static float width_of(lx_app *app, lx_font font, const char *text) {
    lx_vec2 size;
    assert_done(lx_measure_text(app, &LX_DESC(lx_text, .font = font, .text = text), &size));
    return size.x;
}

static double ink(const FrontView *view) {
    double sum = 0;
    FOR_PIXELS sum += view->frame.bytes[y][x][1] / 255.0;
    return sum;
}

#define DRAW_TEXT(...) assert_done(lx_draw_text(app, &LX_DESC(lx_text, __VA_ARGS__)))

APP_TEST(text_is_measured_by_advances_and_either_kind_of_kerning) {
    static const float widths[][3] = {
        [KERNING_NONE] = {20, 20, 16}, [KERNING_OLD] = {18, 20, 16}, [KERNING_GPOS] = {18, 19, 15}};
    for (FontKerning kerning = KERNING_NONE; kerning <= KERNING_GPOS; kerning++) {
        lx_font font = load_font(app, kerning);
        assert_near(width_of(app, font, "AV"), widths[kerning][0], 1e-4);
        assert_near(width_of(app, font, "VA"), widths[kerning][1], 1e-4);
        assert_near(width_of(app, font, "VV"), widths[kerning][2], 1e-4);
        assert_near(width_of(app, font, "AA V" E_ACUTE EMOJI), 12 + 12 + 5 + 8 + 6 + 20, 1e-4);
        assert_near(width_of(app, font, "A\tV"), 20 + 8, 1e-4);
        lx_vec2 size;
        assert_done(lx_measure_text(app,
                                    &LX_DESC(lx_text, .font = font,
                                             .text = "\xef\xbb\xbf"
                                                     "A\r\nV",
                                             .size_pixels = 40),
                                    &size));
        assert_near(size.x, 24, 1e-4);
        assert_near(size.y, 80, 0);
    }
}

APP_TEST(each_malformed_character_is_one_box_and_takes_nothing_after_it) {
    lx_font font = load_font(app, KERNING_NONE);
    static const char *const malformed[] = {
        "\x80", "\xff", "\xc3", "\xe2\x82", "\xf0\x9f\x98", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe0\x80\x80"};
    for (size_t i = 0; i < COUNT_OF(malformed); i++) {
        char text[8] = {0};
        memcpy(text, malformed[i], strlen(malformed[i]));
        assert_near(width_of(app, font, text), 10, 1e-4);
        text[strlen(text)] = 'A';
        assert_near(width_of(app, font, text), 10 + 12, 1e-4);
    }
}

VIEW_TEST(glyphs_stand_on_the_baseline_where_kerning_puts_them) {
    lx_font font = load_font(app, KERNING_GPOS);
    DRAW_TEXT(.font = font, .text = "AV\n" E_ACUTE EMOJI, .top_left = {3, 4});
    assert_done(lx_release_font(app, font));
    view_render(view);
    FOR_PIXELS {
        bool first = y < 20 && ((x >= 3 && x < 13 && y >= 10) || (x >= 13 && x < 17 && y >= 6));
        bool second = y < 40 && ((x >= 3 && x < 9 && y >= 34) || (x >= 9 && x < 29 && y >= 24));
        assert_int_equal(view->frame.bytes[y][x][1], first || second ? 255 : 0);
    }
    assert_refused(lx_draw_text(app, &LX_DESC(lx_text, .font = font, .text = "A")), LX_ERROR_STALE_ID, "text.font");
}

VIEW_TEST(a_glyph_keeps_its_area_at_any_size_and_place) {
    lx_font font = load_font(app, KERNING_NONE);
    for (int i = 0; i < 8; i++) {
        float size = 7.3f + 9.1f * (float)i;
        DRAW_TEXT(.font = font, .text = "A", .size_pixels = size, .top_left = {2.25f * (float)i, 1.7f});
        view_render(view);
        assert_within(ink(view), size * size / 4, 0.01);
    }
    DRAW_TEXT(.font = font, .text = "A", .top_left = {0.25f, 0});
    view_render(view);
    assert_near(view->frame.bytes[10][0][1], 191, 1);
    // This one is magnified. Its top left corner lies at (14, 24).
    DRAW_TEXT(.font = font, .text = "A", .size_pixels = 20480, .top_left = {14, 24 - 6144});
    view_render(view);
    assert_within(ink(view), 50 * 40, 0.01);
}

VIEW_TEST(a_missing_character_comes_from_the_fallback_or_else_from_luxels_font) {
    DRAW_TEXT(.text = "x\xe2\x82\xac");
    view_render(view);
    double own = ink(view);
    assert_true(own > 20);
    DRAW_TEXT(.font = load_font(app, KERNING_NONE), .text = "x\xe2\x82\xac");
    view_render(view);
    assert_near(ink(view), own, 0);

    FontBytes file = build_font(KERNING_NONE);
    for (size_t i = 0; i + 8 <= file.size; i++) // Its A becomes a B.
        if (!memcmp(file.at + i, "\0\0\0A\0\0\0A", 8)) file.at[i + 3] = file.at[i + 7] = 'B';
    DRAW_TEXT(.font = try_font(app, &file), .fallback_font = load_font(app, KERNING_NONE), .text = "AB");
    view_render(view);
    assert_near(ink(view), 200, 0);
}

VIEW_TEST(the_atlas_does_not_grow_for_ever) {
    lx_font font = load_font(app, KERNING_NONE);
    lx_app_info info = LX_DESC(lx_app_info);
    uint64_t most_bytes = 0;
    for (int frame = 0; frame < 24; frame++) {
        for (int i = 0; i < 4; i++) // Each takes most of a megabyte, and none shows.
            DRAW_TEXT(.font = font, .text = EMOJI, .size_pixels = (float)(900 + 4 * frame + i), .top_left = {100, 0});
        DRAW_TEXT(.font = font, .text = "AAAA");
        view_render(view);
        assert_near(ink(view), 400, 0);
        assert_done(lx_get_app_info(app, &info));
        if (info.live_bytes > most_bytes) most_bytes = info.live_bytes;
    }
    assert_true(most_bytes < 64u << 20);
}

APP_TEST(a_file_that_is_no_font_or_is_cut_off_is_refused) {
    assert_refused(STATUS_OF(lx_load_font(app, write_file(fixture, "a.ttf", "not a font at all", 17))),
                   LX_ERROR_BAD_FILE, "a.ttf: is not a TrueType or OpenType font");
    assert_refused(STATUS_OF(lx_load_font(app, write_file(fixture, "a.woff2", "wOF2....", 8))), LX_ERROR_UNSUPPORTED,
                   "web font");
    assert_refused(STATUS_OF(lx_load_font(app, fixture_path(fixture, "none.ttf"))), LX_ERROR_NOT_FOUND, "none.ttf");
    FontBytes file = build_font(KERNING_GPOS);
    for (file.size -= 3; file.size >= 12; file.size--)
        assert_refused(STATUS_OF(try_font(app, &file)), LX_ERROR_BAD_FILE, "is cut off");
}

// The sanitizers watch this one.
APP_TEST(a_font_with_any_byte_damaged_is_refused_or_sets_text) {
    const FontBytes whole = build_font(KERNING_GPOS);
    size_t loaded = 0;
    for (size_t i = 0; i < whole.size; i++) {
        FontBytes file = whole;
        file.at[i] ^= i % 3 ? 0xff : 0x08;
        lx_font font = try_font(app, &file);
        if (LX_IS_NULL(font)) continue;
        loaded++;
        assert_true(width_of(app, font, "AVVA" E_ACUTE) <= FLT_MAX);
        lx_status drawn = lx_draw_text(app, &LX_DESC(lx_text, .font = font, .text = "AVVA" E_ACUTE));
        assert_true(drawn == LX_OK || drawn == LX_ERROR_BAD_FILE);
        assert_done(lx_release_font(app, font));
    }
    assert_true(loaded > whole.size / 2 && loaded < whole.size);
}

RUN_TESTS(CASE(text_is_measured_by_advances_and_either_kind_of_kerning),
          CASE(each_malformed_character_is_one_box_and_takes_nothing_after_it),
          CASE(glyphs_stand_on_the_baseline_where_kerning_puts_them),
          CASE(a_glyph_keeps_its_area_at_any_size_and_place),
          CASE(a_missing_character_comes_from_the_fallback_or_else_from_luxels_font),
          CASE(the_atlas_does_not_grow_for_ever), CASE(a_file_that_is_no_font_or_is_cut_off_is_refused),
          CASE(a_font_with_any_byte_damaged_is_refused_or_sets_text))
