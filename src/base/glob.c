#include "base/glob.h"

#include <stdint.h>
#include <string.h>

// The bytes of the next character as one number, which orders characters as their code points do.
static uint32_t take_character(const char **text) {
    uint32_t bytes = (uint8_t) * (*text)++;
    while ((**text & 0xc0) == 0x80) bytes = bytes << 8 | (uint8_t) * (*text)++;
    return bytes;
}

static uint32_t take_literal(const char **pattern) {
    if (**pattern == '\\' && (*pattern)[1]) ++*pattern;
    return take_character(pattern);
}

// `*pattern` is past the '['. A set that is never closed holds nothing.
static bool take_set(const char **pattern, uint32_t character) {
    bool inverted = **pattern == '!' || **pattern == '^', found = false;
    *pattern += inverted;
    do {
        if (!**pattern) return false;
        uint32_t low = take_literal(pattern), high = low;
        if (**pattern == '-' && (*pattern)[1] && (*pattern)[1] != ']') ++*pattern, high = take_literal(pattern);
        found |= low <= character && character <= high;
    } while (**pattern != ']');
    ++*pattern;
    return found != inverted;
}

bool glob_take_element(const char **pattern, const char **name) {
    uint32_t character = take_character(name);
    if (**pattern != '?' && **pattern != '[') return **pattern && take_literal(pattern) == character;
    return *(*pattern)++ == '?' || take_set(pattern, character);
}

size_t glob_element_size(const char *pattern) {
    const char *rest = pattern, *any = " ";
    glob_take_element(&rest, &any);
    return (size_t)(rest - pattern);
}

// After a mismatch only the latest star need take more: whatever an earlier one could take, so can it.
bool glob_matches(const char *pattern, const char *name) {
    const char *after_star = NULL, *after_taken = NULL;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            after_taken = name;
        } else if (!glob_take_element(&pattern, &name)) {
            if (!after_star) return false;
            take_character(&after_taken);
            pattern = after_star;
            name = after_taken;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

size_t glob_literal_prefix(const char *pattern) { return strcspn(pattern, "*?[\\"); }

size_t glob_literal_suffix(const char *pattern) {
    size_t size = strlen(pattern), start = size;
    while (start && !strchr("*?[]\\", pattern[start - 1])) start--;
    return size - start;
}
