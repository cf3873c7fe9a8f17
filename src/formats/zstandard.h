// Zstandard frames, in memory.
#pragma once

#include "base/file.h"

// Appends one frame, since some engines read no further. It works on several threads.
bool zstandard_pack(Context *cx, Span plain, int level, Bytes *file);

// A new block of `size` bytes, which must be all that `packed` holds.
void *zstandard_unpack(Context *cx, Span packed, size_t size);
