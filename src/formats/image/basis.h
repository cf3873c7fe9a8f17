// What the decoders of Basis Universal's two formats share.
#pragma once

#include "formats/image/readers.h"
#include "formats/ktx2.h"

// Each fills the raster with the channels as they are stored.
bool etc1s_read(Context *cx, const Ktx2File *file, const Raster *raster);
bool uastc_read(Context *cx, const Ktx2File *file, const Raster *raster);

// RGBA, by rows.
typedef struct PixelBlock {
    uint8_t pixels[BLOCK_SIDE * BLOCK_SIDE][4];
} PixelBlock;

// Leaves out what lies past the raster's edges.
void store_block(const Raster *raster, uint32_t block_x, uint32_t block_y, const PixelBlock *block);

// Reads from the lowest bit of the first byte up. Past the end it gives zeros.
typedef struct BitReader {
    Span bytes;
    size_t position; // In bits.
} BitReader;

// At least the next 25 bits.
static inline uint32_t peek_bits(const BitReader *reader) {
    size_t first = reader->position / 8;
    uint32_t word = 0;
    if (first + sizeof word <= reader->bytes.size)
        word = load_u32(reader->bytes.at + first);
    else if (first < reader->bytes.size)
        memcpy(&word, reader->bytes.at + first, reader->bytes.size - first);
    return word >> reader->position % 8;
}

static inline uint32_t read_bits(BitReader *reader, uint32_t count) {
    uint32_t bits = peek_bits(reader) & ((1u << count) - 1);
    reader->position += count;
    return bits;
}

// Widens a number from `from` bits to `to`, by repeating its bits, so that all ones stay all ones.
static inline uint32_t replicate_bits(uint32_t value, uint32_t from, uint32_t to) {
    uint32_t wide = value << (to - from);
    for (; from < to; from *= 2) wide |= wide >> from;
    return wide;
}
