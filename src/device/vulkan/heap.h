// Cuts buffers out of large memory blocks, since a scene has thousands and a driver allows few allocations.
#pragma once

#include "base/array.h"
#include "device/vulkan/driver.h"

#define HEAP_ALIGNMENT 64u // Of addresses and of sizes.

typedef struct Gap {
    VkDeviceSize start, end;
} Gap;

typedef struct Block {
    struct Block *next;
    MemoryBlock memory;
    size_t taken;    // How many ranges are in use.
    ARRAY(Gap) gaps; // In order, and never touching. There is always room for those that freeing can make.
} Block;

// All zeros is an empty heap.
typedef struct Heap {
    Block *blocks;
} Heap;

static inline VkDeviceSize heap_size_for(VkDeviceSize size) {
    return size ? (size + HEAP_ALIGNMENT - 1) / HEAP_ALIGNMENT * HEAP_ALIGNMENT : HEAP_ALIGNMENT;
}

// Returns the block in which heap_size_for(size) bytes lie at `offset`.
Block *heap_take(Context *cx, Driver *vk, Heap *heap, VkDeviceSize size, VkDeviceSize *offset);

// Returns whether heap_trim() would now give memory back to the driver.
bool heap_give_back(Heap *heap, Block *block, VkDeviceSize offset, VkDeviceSize size);

// Frees the empty blocks, which no work may still use; all of them, or all but one of the ordinary size.
void heap_trim(Driver *vk, Heap *heap, bool keep_spare);
