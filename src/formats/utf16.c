#include "formats/utf16.h"

#include "formats/bytes.h"
#include "os/text.h"

bool is_utf16(Span text) { return span_has_at(text, 0, "\xff\xfe") || span_has_at(text, 0, "\xfe\xff"); }

bool utf16_decode(Context *cx, Span text, Bytes *utf8) {
    size_t read_size;
    if (!array_reserve(cx, utf8, text.size / 2 * 3)) return false;
    if (!os_utf8_from_utf16(text.at, text.size, (char *)utf8->at, &read_size, &utf8->count))
        return fail(cx, LX_ERROR_UNSUPPORTED, "is UTF-16; save it as UTF-8");
    return read_size == text.size || fail(cx, LX_ERROR_BAD_FILE, "byte %zu is not UTF-16", read_size);
}
