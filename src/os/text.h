// Conversions of text for which ISO C has no call, or only one that follows the program's locale.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// strtof() in the "C" locale.
float os_parse_float(const char *text, char **end);

// Converts UTF-16 that begins with a byte order mark, up to the first malformed character. `utf8` has room for
// `size` / 2 * 3 bytes. It sets how many bytes were read and written, and is false if the system has no converter.
bool os_utf8_from_utf16(const void *utf16, size_t size, char *utf8, size_t *read_size, size_t *written_size);
