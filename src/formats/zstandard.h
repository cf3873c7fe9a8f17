// Zstandard frames, in memory.
#pragma once

#include "base/file.h"

// Appends one frame, since some engines read no further. It works on several threads.
bool zstandard_compress(Context *cx, Span plain, int level, Bytes *file);

// A new block of `size` bytes, which must be all that `packed` holds.
void *zstandard_decompress(Context *cx, Span packed, size_t size);
