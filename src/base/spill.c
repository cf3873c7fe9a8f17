#include "base/spill.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void *map_file(Context *cx, const char *folder, size_t size) {
    if (!folder) folder = secure_getenv("TMPDIR");
    if (!folder || !*folder) folder = "/var/tmp"; // Unlike /tmp, it is never kept in memory.
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.luxel-XXXXXX", folder);
    SCOPED(close_variable) int file = mkostemp(path, O_CLOEXEC);
    if (file >= 0) {
        unlink(path);
        errno = posix_fallocate(file, 0, (off_t)size); // Or a full disk would be a signal, later.
    }
    void *address = file >= 0 && !errno ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
    if (address != MAP_FAILED) return address;
    fail_from_errno(cx, LX_ERROR_IO, folder, "keep what passes the memory budget");
    return NULL;
}

void *spill_allocate(Context *cx, SpillMemory *scratch, size_t count, size_t size) {
    if (!array_reserve(cx, &scratch->blocks, scratch->blocks.count + 1)) return NULL;
    SpillBlock block = {.size = count * size};
    block.mapped = block.size && scratch->held + block.size + scratch->reserve > scratch->budget;
    block.address = block.mapped ? map_file(cx, scratch->folder, block.size) : mem_alloc(cx, count, size);
    if (!block.address) return NULL;
    *(block.mapped ? &scratch->spilled : &scratch->held) += block.size;
    spill_count(scratch, 0);
    scratch->blocks.at[scratch->blocks.count++] = block;
    return block.address;
}

void spill_release(SpillMemory *scratch, void *block) {
    for (size_t i = 0; i < scratch->blocks.count; i++) {
        SpillBlock found = scratch->blocks.at[i];
        if (found.address != block) continue;
        scratch->blocks.at[i] = scratch->blocks.at[--scratch->blocks.count];
        if (found.mapped) {
            munmap(block, found.size);
        } else {
            mem_free(block);
            scratch->held -= found.size;
        }
        return;
    }
}

void spill_free(SpillMemory *scratch) {
    while (scratch->blocks.count) spill_release(scratch, scratch->blocks.at[0].address);
    array_free(&scratch->blocks);
}

void spill_trim(const SpillMemory *scratch) {
    for (size_t i = 0; i < scratch->blocks.count; i++)
        if (scratch->blocks.at[i].mapped)
            madvise(scratch->blocks.at[i].address, scratch->blocks.at[i].size, MADV_DONTNEED);
}
