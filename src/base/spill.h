// Large working arrays under a memory budget. Those that do not fit live in temporary files, mapped into memory.
#pragma once

#include "base/array.h"

typedef struct SpillBlock {
    void *address;
    size_t size;
    bool mapped;
} SpillBlock;

typedef struct SpillMemory {
    uint64_t budget;
    uint64_t reserve;             // Of the budget, what is kept for spill_count().
    const char *folder;           // For the files, which have no names. Null is $TMPDIR, or else /var/tmp.
    uint64_t held, peak, spilled; // Bytes. What is spilled is not held.
    ARRAY(SpillBlock) blocks;
} SpillMemory;

// Zeroed, and aligned to 16 bytes.
void *spill_allocate(Context *cx, SpillMemory *scratch, size_t count, size_t size);
#define SPILL_NEW(cx, scratch, type, count) ((type *)spill_allocate(cx, scratch, count, sizeof(type)))

void spill_release(SpillMemory *scratch, void *block); // Accepts null.
void spill_free(SpillMemory *scratch);                 // Gives back all that is left.

// Counts working memory that is held some other way for a while.
static inline void spill_count(SpillMemory *scratch, uint64_t bytes) {
    if (scratch->held + bytes > scratch->peak) scratch->peak = scratch->held + bytes;
}

// Hands the pages of the files back to the system. What they hold is kept.
void spill_trim(const SpillMemory *scratch);
