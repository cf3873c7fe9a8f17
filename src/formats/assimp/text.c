// Text files, in the one form that Assimp's parsers read without fault.
#include "os/text.h"
#include "formats/assimp/converter.h"
#include "formats/bytes.h"

static bool convert_utf16(Context *cx, Bytes *text) {
    OWNED Bytes utf8 = {0};
    size_t read_size;
    if (!array_reserve(cx, &utf8, text->count / 2 * 3)) return false;
    if (!os_utf8_from_utf16(text->at, text->count, (char *)utf8.at, &read_size, &utf8.count))
        return fail(cx, LX_ERROR_UNSUPPORTED, "is UTF-16; save it as UTF-8");
    if (read_size < text->count) return fail(cx, LX_ERROR_BAD_FILE, "byte %zu is not UTF-16", read_size);
    text->count = 0;
    return bytes_append(cx, text, utf8.at, utf8.count);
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
