// Strings in UTF-8. Nothing here depends on the locale, so only ASCII letters have a case.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define REPLACEMENT_CHARACTER 0xfffdu

bool is_utf8(const char *text);

// Takes a character off a text that is not empty. A malformed one is REPLACEMENT_CHARACTER.
uint32_t next_character(const char **text);

// Replaces malformed UTF-8, control characters and those that break or reorder a line with '?'.
void make_printable(char *text);

bool equal_ignoring_case(const char *a, const char *b);
bool prefix_equal_ignoring_case(const char *a, const char *b, size_t size); // Their first `size` bytes at most.

// `extension` has its dot, and matches in either case.
bool has_extension(const char *path, const char *extension);
