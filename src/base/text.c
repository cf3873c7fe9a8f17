#include "base/text.h"

#include <string.h>

// Returns the length of the UTF-8 character at `at`, or 0 if it is malformed.
static size_t read_character(const char *at, uint32_t *code) {
    const unsigned char *text = (const unsigned char *)at;
    *code = text[0];
    if (text[0] < 0x80) return 1;
    if (text[0] < 0xc2 || text[0] > 0xf4) return 0;
    size_t length = text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
    *code &= 0x7fu >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80) return 0;
        *code = *code << 6 | (text[i] & 0x3fu);
    }
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    bool malformed = *code < least[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff);
    return malformed ? 0 : length;
}

bool is_utf8(const char *text) {
    uint32_t code;
    for (size_t length = 1; *text && length; text += length) length = read_character(text, &code);
    return !*text;
}

uint32_t next_character(const char **text) {
    uint32_t code;
    size_t length = read_character(*text, &code);
    uint8_t first = (uint8_t) * *text;
    *text += length ? length : 1;
    if (length) return code;
    for (int left = first < 0xc2 ? 0 : first < 0xe0 ? 1 : first < 0xf0 ? 2 : 3; left && (**text & 0xc0) == 0x80; left--)
        ++*text;
    return REPLACEMENT_CHARACTER;
}

// The length of the printable character at `text`, or 0 if there is none.
static size_t printable_length(const char *text) {
    uint32_t code;
    size_t length = read_character(text, &code);
    bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool breaks_or_reorders_line = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return is_control || breaks_or_reorders_line ? 0 : length;
}

void make_printable(char *text) {
    while (*text) {
        size_t length = printable_length(text);
        if (!length) *text = '?';
        text += length ? length : 1;
    }
}

static int lower_case(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

bool prefix_equal_ignoring_case(const char *a, const char *b, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (lower_case(a[i]) != lower_case(b[i])) return false;
        if (!a[i]) break;
    }
    return true;
}

bool equal_ignoring_case(const char *a, const char *b) { return prefix_equal_ignoring_case(a, b, SIZE_MAX); }

bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && equal_ignoring_case(dot, extension);
}
