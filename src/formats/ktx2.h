// KTX2 files that hold one 2D image of four channels, in memory.
#pragma once

#include "base/file.h"

// Numbered as Vulkan does.
typedef enum Ktx2Format {
    KTX2_RGBA8_UNORM = 37,
    KTX2_RGBA8_SRGB = 43,
    KTX2_RGBA16_SFLOAT = 97,
    KTX2_RGBA32_SFLOAT = 109,
} Ktx2Format;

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
