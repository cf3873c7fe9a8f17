// Blocks: the fixed units in which the trace is done, saved and shared out. Each tile is one, and then each run of
// probes.
#pragma once

#include "bake/stages.h"
#include "base/file.h"

#define PROBES_A_BLOCK 256

typedef enum BlockState { BLOCK_WANTED, BLOCK_ELSEWHERE, BLOCK_TRACED, BLOCK_SAVED } BlockState;

// Whether any group has the pass.
static inline bool has_pass(const Bake *bake, uint32_t pass) {
    FOR_EACH_GROUP(bake) if (group->passes[pass]) return true;
    return false;
}

// Makes room for all that the trace gives. Every block is then wanted.
bool create_blocks(Context *cx, Bake *bake);

// Leaves one of `count` even shares wanted. `shard` counts from 0.
bool share_blocks(Context *cx, Bake *bake, uint32_t shard, uint32_t count);

// A block's sums, as bytes.
size_t block_size(const Bake *bake, uint32_t block);
size_t largest_block_size(const Bake *bake);
void block_pack(const Bake *bake, uint32_t block, uint8_t *bytes);
bool block_unpack(Bake *bake, uint32_t block, const uint8_t *bytes); // False for numbers that no trace gives.

static inline uint32_t probe_block(const Bake *bake, uint32_t probe) {
    return (uint32_t)bake->atlas.tiles.count + probe / PROBES_A_BLOCK;
}
