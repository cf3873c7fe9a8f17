#include "os/text.h"

#include <iconv.h>
#include <locale.h>
#include <stdint.h>
#include <stdlib.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

float os_parse_float(const char *text, char **end) {
    *end = (char *)text;
    locale_t locale = newlocale(LC_ALL_MASK, "C", (locale_t)0); // This one is built in, and takes no allocation.
    if (!locale) return 0;
    float value = strtof_l(text, end, locale);
    freelocale(locale);
    return value;
}

bool os_utf8_from_utf16(const void *utf16, size_t size, char *utf8, size_t *read_size, size_t *written_size) {
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)decoder == -1) return false;
    char *in = (char *)utf16, *out = utf8;
    size_t in_left = size, out_left = size / 2 * 3;
    iconv(decoder, &in, &in_left, &out, &out_left);
    iconv_close(decoder);
    *read_size = size - in_left;
    *written_size = (size_t)(out - utf8);
    return true;
}
