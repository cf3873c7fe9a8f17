// For targets that load their input from a path.
#pragma once

#include "fuzz.h"

// Writes the bytes to a file that is alone in its folder, so that no URI can lead anywhere else. The path is the same
// each time, and the file goes when the program ends.
const char *write_input(const uint8_t *data, size_t size);
