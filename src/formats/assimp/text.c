// Text files, in the one form that Assimp's parsers read without fault.
#include "formats/assimp/converter.h"
#include "formats/bytes.h"
#include "formats/utf16.h"

static bool convert_utf16(Context *cx, Bytes *text) {
    OWNED Bytes utf8 = {0};
    if (!utf16_decode(cx, span_of(text), &utf8)) return false;
    text->count = 0;
    return bytes_append(cx, text, utf8.at, utf8.count);
}

static bool is_blank(uint8_t c) { return c == ' ' || c == '\t'; }

bool normalize_text(Context *cx, Bytes *text) {
    if ((is_utf16(span_of(text)) && !convert_utf16(cx, text)) || !array_push(cx, text, '\n')) return false;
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
