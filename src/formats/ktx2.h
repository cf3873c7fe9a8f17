// KTX2 files that hold one 2D image, in memory.
#pragma once

#include "base/file.h"

// Numbered as Vulkan does.
typedef enum Ktx2Format {
    KTX2_BASIS = 0, // Vulkan's "undefined". The colour model says which of Basis Universal's formats it is.
    KTX2_RGBA8_UNORM = 37,
    KTX2_RGBA8_SRGB = 43,
    KTX2_RGBA16_SFLOAT = 97,
    KTX2_RGBA32_SFLOAT = 109,
    KTX2_BC6H_UFLOAT = 143,
    KTX2_ASTC_4X4_SFLOAT = 1000066000,
} Ktx2Format;

// ---- Images of four plain channels ----

// `OWNED Ktx2Image image = {0}` frees its texels with its scope.
typedef struct Ktx2Image {
    void *texels; // Packed, first row at v = 0.
    Ktx2Format format;
    uint32_t width, height; // From 1 to MAX_IMAGE_SIDE.
} Ktx2Image;

// Appends a whole file, compressed with Zstandard on several threads.
bool ktx2_encode(Context *cx, const Ktx2Image *image, Bytes *file);

// Reads the largest level, plain or compressed with Zstandard. On success `image->texels` is the caller's to free.
bool ktx2_decode(Context *cx, Span file, Ktx2Image *image);

// Reads all but the texels.
bool ktx2_measure(Context *cx, Span file, Ktx2Image *image);

// ---- Images of blocks ----

#define BLOCK_SIDE 4 // Texels.
#define BLOCK_BYTES 16

static inline uint32_t blocks_along(uint32_t texels) { return (texels + BLOCK_SIDE - 1) / BLOCK_SIDE; }

// Appends a whole file of BC6H or ASTC. `levels` have their blocks by rows, the largest level first. There is no
// supercompression, so that a program can hand the file's bytes to its GPU.
bool ktx2_encode_blocks(Context *cx, Ktx2Format format, uint32_t width, uint32_t height, const Span *levels,
                        uint32_t level_count, Bytes *file);

// ---- The container, for readers of any format ----

#define KTX2_IDENTIFIER "\xabKTX 20\xbb\r\n\x1a\n"

typedef enum Ktx2Scheme { KTX2_SCHEME_NONE, KTX2_SCHEME_BASIS_LZ, KTX2_SCHEME_ZSTANDARD } Ktx2Scheme;

typedef enum Ktx2Model {
    KTX2_MODEL_RGBSDA = 1,
    KTX2_MODEL_BC6H = 133,
    KTX2_MODEL_ASTC = 162,
    KTX2_MODEL_ETC1S = 163,
    KTX2_MODEL_UASTC = 166,
} Ktx2Model;

// The spans lie within the file.
typedef struct Ktx2File {
    uint32_t format, scheme;
    uint32_t width, height, level_count;
    uint8_t model;        // 0 where the descriptor is missing.
    uint8_t last_channel; // What the descriptor's last sample holds, by the model's own numbers.
    Span global_data;
    Span level; // The largest.
    uint64_t level_plain_size;
} Ktx2File;

bool ktx2_open(Context *cx, Span bytes, Ktx2File *file);

// A new block with the largest level, plain or compressed with Zstandard, which must be of `size` bytes.
void *ktx2_unpack_level(Context *cx, const Ktx2File *file, size_t size);

bool ktx2_damaged(Context *cx, const char *how); // Sets the error, and returns false.
