#include "os/text.h"

#include "os/windows/win32.h"

#include <locale.h>
#include <stdint.h>
#include <stdlib.h>

float os_parse_float(const char *text, char **end) {
    *end = (char *)text;
    _locale_t locale = _create_locale(LC_ALL, "C");
    if (!locale) return 0;
    float value = (float)_strtod_l(text, end, locale);
    _free_locale(locale);
    return value;
}

// Windows' own call takes only its own byte order, and does not say where a malformed character is.
bool os_utf8_from_utf16(const void *utf16, size_t size, char *utf8, size_t *read_size, size_t *written_size) {
    const uint8_t *bytes = utf16;
    size_t high = size && bytes[0] == 0xff; // The place of a unit's high byte.
    *written_size = 0;
    for (*read_size = size < 2 ? 0 : 2; *read_size + 2 <= size;) {
        const uint8_t *at = bytes + *read_size;
        wchar_t units[2] = {(wchar_t)(at[high] << 8 | at[1 - high])};
        int count = IS_HIGH_SURROGATE(units[0]) && *read_size + 4 <= size ? 2 : 1;
        if (count == 2) units[1] = (wchar_t)(at[2 + high] << 8 | at[3 - high]);
        int written = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, units, count, utf8 + *written_size, 3 * count,
                                          NULL, NULL);
        if (!written) break;
        *read_size += 2 * (size_t)count;
        *written_size += (size_t)written;
    }
    return true;
}
