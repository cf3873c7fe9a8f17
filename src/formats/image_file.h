// Image files, in memory.
#pragma once

#include "asset/image.h"
#include "base/file.h"

// Goes by content. PNG, JPEG, WebP, AVIF and KTX2 give LX_PIXELS_RGBA8; Radiance .hdr and OpenEXR give
// LX_PIXELS_RGBA32F.
Image *image_decode(Context *cx, const char *name, Span file);

// The bytes that the header promises for the pixels. It checks no more of the file than that.
bool image_decoded_size(Context *cx, Span file, size_t *size);

// "image/png" and so on, by content, or null.
const char *image_media_type(Span file);

// TGA has no signature, so image_decode() reads neither of these. They give LX_PIXELS_RGBA8.
bool is_tga_or_bmp(Span file);
Image *tga_or_bmp_decode(Context *cx, const char *name, Span file);

// Each appends a whole file. PNG takes LX_PIXELS_RGBA8, and the others LX_PIXELS_RGBA32F.
bool png_encode(Context *cx, const Image *image, Bytes *file);
bool exr_encode(Context *cx, const Image *image, Bytes *file);
bool hdr_encode(Context *cx, const Image *image, Bytes *file);
bool pfm_encode(Context *cx, const Image *image, Bytes *file);
