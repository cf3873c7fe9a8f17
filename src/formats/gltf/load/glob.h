// Shell patterns over UTF-8. Unlike fnmatch(), they mean the same in every locale.
#pragma once

#include <stdbool.h>

// Knows `*`, `?`, sets such as `[a-c]` and `[!0-9]`, and `\` before a character that stands for itself.
// It takes at most a step for each pair of a character of the pattern and one of the name.
bool glob_matches(const char *pattern, const char *name);

bool glob_has_wildcard(const char *pattern);
