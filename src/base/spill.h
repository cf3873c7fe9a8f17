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
    uint64_t reserve;             // The share of the budget that is kept for memory that spill_count() reports.
    const char *folder;           // For the files, which have no names. Null is $TMPDIR, or else /var/tmp.
    uint64_t held, peak, spilled; // Bytes in memory, now and at most, and in files.
    ARRAY(SpillBlock) blocks;
} SpillMemory;

// Zeroed, and aligned to 16 bytes.
void *spill_allocate(Context *cx, SpillMemory *spill, size_t count, size_t size);
#define SPILL_NEW(cx, spill, type, count) ((type *)spill_allocate(cx, spill, count, sizeof(type)))

void spill_release(SpillMemory *spill, void *block); // Accepts null.
void spill_free(SpillMemory *spill);                 // Gives back all that is left.

// Counts toward the peak some working memory that was allocated elsewhere.
static inline void spill_count(SpillMemory *spill, uint64_t bytes) {
    if (spill->held + bytes > spill->peak) spill->peak = spill->held + bytes;
}

// Takes the files' pages out of resident memory. Their content is kept.
void spill_trim(const SpillMemory *spill);
