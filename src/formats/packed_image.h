// Images that are packed small for the web: rounded, predicted and compressed. docs/file-format.md has the layout.
#pragma once

#include "formats/ktx2.h"

bool is_packed_image(Span file);

// Appends a whole file. Floats are not negative, and keep 7 bits of mantissa. Alpha is lost.
bool packed_image_encode(Context *cx, const Ktx2Image *image, Bytes *file);

// As ktx2_decode() and ktx2_measure(). Alpha is 1.
bool packed_image_decode(Context *cx, Span file, Ktx2Image *image);
bool packed_image_measure(Context *cx, Span file, Ktx2Image *image);
