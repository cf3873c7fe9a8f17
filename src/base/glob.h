// Shell patterns over UTF-8. Unlike fnmatch(), they mean the same in every locale.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Knows `*`, `?`, sets such as `[a-c]` and `[!0-9]`, and `\` before a character that stands for itself.
// It takes at most a step for each pair of a character of the pattern and one of the name.
bool glob_matches(const char *pattern, const char *name);

// An element of a pattern is a literal, a `?` or a set. This takes one off the pattern and a character off the name,
// and tells whether they match.
bool glob_take_element(const char **pattern, const char **name);
size_t glob_element_size(const char *pattern); // Of the first, in bytes.

// How many bytes at the pattern's start, or at its end, stand for themselves.
size_t glob_literal_prefix(const char *pattern);
size_t glob_literal_suffix(const char *pattern);
