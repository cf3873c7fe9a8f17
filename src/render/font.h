// A monospaced font of strokes, which is sharp at any size.
#pragma once

#include <stdint.h>

// A character's strokes, parted by spaces. Each is a run of points, and a point is two digits: x from 0 to 4, and y
// from 0 for a descender's foot, through 2 on the baseline and 6 for a small letter's top, to 8 for a capital's.
const char *font_strokes(uint32_t character);
