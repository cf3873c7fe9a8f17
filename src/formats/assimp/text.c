// Text files, in the one form that Assimp's parsers read without fault.
#include "formats/assimp/converter.h"
#include "formats/bytes.h"

#include <iconv.h>

static bool convert_utf16(Context *cx, Bytes *text) {
    OWNED Bytes utf8 = {0};
    size_t in_left = text->count, room = in_left / 2 * 3, out_left = room;
    if (!array_reserve(cx, &utf8, room)) return false;
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)decoder == -1) return fail(cx, LX_ERROR_UNSUPPORTED, "is UTF-16; save it as UTF-8");
    char *in = (char *)text->at, *out = (char *)utf8.at;
    iconv(decoder, &in, &in_left, &out, &out_left);
    iconv_close(decoder);
    if (in_left) return fail(cx, LX_ERROR_BAD_FILE, "byte %zu is not UTF-16", text->count - in_left);
    text->count = 0;
    return bytes_append(cx, text, utf8.at, room - out_left);
}

static bool is_blank(uint8_t c) { return c == ' ' || c == '\t'; }

bool normalize_text(Context *cx, Bytes *text) {
    bool utf16 = span_has_at(span_of(text), 0, "\xff\xfe") || span_has_at(span_of(text), 0, "\xfe\xff");
    if ((utf16 && !convert_utf16(cx, text)) || !array_push(cx, text, '\n')) return false;
    size_t size = 0, line_start = 0;
    for (size_t i = span_has_at(span_of(text), 0, "\xef\xbb\xbf") ? 3 : 0; i < text->count; i++) {
        uint8_t c = text->at[i];
        if (c == '\r' || c == '\n') {
            while (size > line_start && is_blank(text->at[size - 1])) size--;
            if (size > line_start) text->at[size++] = '\n';
            line_start = size;
        } else if (size > line_start || !is_blank(c)) {
            text->at[size++] = c;
        }
    }
    text->count = size;
    return true;
}
