#include "device/vulkan/heap.h"

#define BLOCK_BYTES (32u << 20) // A larger buffer has a block to itself.

static void destroy_block(Driver *vk, Block *block) {
    block_destroy(vk, &block->memory);
    array_free(&block->gaps);
    mem_free(block);
}

static Block *create_block(Context *cx, Driver *vk, VkDeviceSize size) {
    Block *block = NEW(cx, Block, 1);
    if (!block) return NULL;
    if (array_reserve(cx, &block->gaps, 2) && block_create(cx, vk, size, false, &block->memory)) {
        block->gaps.at[block->gaps.count++] = (Gap){0, size};
        return block;
    }
    destroy_block(vk, block);
    return NULL;
}

static void remove_gap(Block *block, size_t index) {
    Gap *gap = &block->gaps.at[index];
    memmove(gap, gap + 1, (--block->gaps.count - index) * sizeof *gap);
}

Block *heap_take(Context *cx, Driver *vk, Heap *heap, VkDeviceSize size, VkDeviceSize *offset) {
    size = heap_size_for(size);
    for (Block **link = &heap->blocks;; link = &(*link)->next) {
        if (!*link) *link = create_block(cx, vk, size > BLOCK_BYTES ? size : BLOCK_BYTES);
        Block *block = *link;
        if (!block) return NULL;
        for (size_t i = 0; i < block->gaps.count; i++) {
            if (block->gaps.at[i].end - block->gaps.at[i].start < size) continue;
            if (!array_reserve(cx, &block->gaps, block->taken + 2)) return NULL;
            Gap *gap = &block->gaps.at[i];
            *offset = gap->start;
            gap->start += size;
            if (gap->start == gap->end) remove_gap(block, i);
            block->taken++;
            return block;
        }
    }
}

static bool is_spare(const Block *block) { return !block->taken && block->memory.size == BLOCK_BYTES; }

bool heap_give_back(Heap *heap, Block *block, VkDeviceSize offset, VkDeviceSize size) {
    Gap *gaps = block->gaps.at, freed = {offset, offset + heap_size_for(size)};
    size_t place = block->gaps.count;
    while (place && gaps[place - 1].start > offset) place--;
    if (place < block->gaps.count && gaps[place].start == freed.end) {
        freed.end = gaps[place].end;
        remove_gap(block, place);
    }
    if (place && gaps[place - 1].end == freed.start) {
        gaps[place - 1].end = freed.end;
    } else {
        memmove(&gaps[place + 1], &gaps[place], (block->gaps.count++ - place) * sizeof *gaps);
        gaps[place] = freed;
    }

    if (--block->taken) return false;
    for (const Block *other = heap->blocks; other; other = other->next)
        if (other != block && is_spare(other)) return true;
    return !is_spare(block);
}

void heap_trim(Driver *vk, Heap *heap, bool keep_spare) {
    for (Block **link = &heap->blocks; *link;) {
        Block *block = *link;
        if (block->taken || (keep_spare && is_spare(block))) {
            keep_spare &= !is_spare(block);
            link = &block->next;
        } else {
            *link = block->next;
            destroy_block(vk, block);
        }
    }
}
