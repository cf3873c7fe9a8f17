// Conversions of text for which ISO C has no call, or only one that follows the program's locale.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Has a function's format checked. To mingw-w64's gcc, plain `printf` is Microsoft's old one, which lacks "%zu".
#ifdef __clang__
#define OS_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define OS_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#endif

// strtof() in the "C" locale.
float os_parse_float(const char *text, char **end);

// Converts UTF-16 that begins with a byte order mark, up to the first malformed character. `utf8` has room for
// `size` / 2 * 3 bytes. It sets how many bytes were read and written, and is false if the system has no converter.
bool os_utf8_from_utf16(const void *utf16, size_t size, char *utf8, size_t *read_size, size_t *written_size);
