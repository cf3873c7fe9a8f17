// Large working arrays under a memory budget. Those that do not fit live in temporary files, mapped into memory.
#pragma once

#include "base/array.h"

typedef struct ScratchBlock {
    void *address;
    size_t size;
    bool mapped;
} ScratchBlock;

typedef struct Scratch {
    uint64_t budget;
    uint64_t reserve;             // Of the budget, what is kept for scratch_count().
    const char *folder;           // For the files, which have no names. Null is $TMPDIR, or else /var/tmp.
    uint64_t held, peak, spilled; // Bytes. What is spilled is not held.
    ARRAY(ScratchBlock) blocks;
} Scratch;

// Zeroed, and aligned to 16 bytes.
void *scratch_take(Context *cx, Scratch *scratch, size_t count, size_t size);
#define SCRATCH_NEW(cx, scratch, type, count) ((type *)scratch_take(cx, scratch, count, sizeof(type)))

void scratch_give_back(Scratch *scratch, void *block); // Accepts null.
void scratch_free(Scratch *scratch);                   // Gives back all that is left.

// Counts working memory that is held some other way for a while.
static inline void scratch_count(Scratch *scratch, uint64_t bytes) {
    if (scratch->held + bytes > scratch->peak) scratch->peak = scratch->held + bytes;
}

// Hands the pages of the files back to the system. What they hold is kept.
void scratch_trim(const Scratch *scratch);
