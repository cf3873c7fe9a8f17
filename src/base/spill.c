#include "base/spill.h"

#include "base/file.h"
#include "os/mapping.h"
#include "os/path.h"

static void *map_file(Context *cx, const char *folder, size_t size) {
    if (!folder || !*folder) folder = os_temporary_folder();
    void *address = os_map_temporary(folder, size);
    if (!address) fail_from_errno(cx, LX_ERROR_IO, folder, "keep what passes the memory budget");
    return address;
}

void *spill_allocate(Context *cx, SpillMemory *spill, size_t count, size_t size) {
    if (!array_reserve(cx, &spill->blocks, spill->blocks.count + 1)) return NULL;
    SpillBlock block = {.size = count * size};
    block.mapped = block.size && spill->held + block.size + spill->reserve > spill->budget;
    block.address = block.mapped ? map_file(cx, spill->folder, block.size) : mem_alloc(cx, count, size);
    if (!block.address) return NULL;
    *(block.mapped ? &spill->spilled : &spill->held) += block.size;
    spill_count(spill, 0);
    spill->blocks.at[spill->blocks.count++] = block;
    return block.address;
}

void spill_release(SpillMemory *spill, void *block) {
    for (size_t i = 0; i < spill->blocks.count; i++) {
        SpillBlock found = spill->blocks.at[i];
        if (found.address != block) continue;
        spill->blocks.at[i] = spill->blocks.at[--spill->blocks.count];
        if (found.mapped) {
            os_unmap(block, found.size);
        } else {
            mem_free(block);
            spill->held -= found.size;
        }
        return;
    }
}

void spill_free(SpillMemory *spill) {
    while (spill->blocks.count) spill_release(spill, spill->blocks.at[0].address);
    array_free(&spill->blocks);
}

void spill_trim(const SpillMemory *spill) {
    for (size_t i = 0; i < spill->blocks.count; i++)
        if (spill->blocks.at[i].mapped) os_evict_pages(spill->blocks.at[i].address, spill->blocks.at[i].size);
}
