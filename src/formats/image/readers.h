// The reader of each image format, for image_decode() alone.
#pragma once

#include "formats/bytes.h"
#include "formats/image_file.h"

// Where a reader puts its result. With no `pixels` it reads only the size. With a `stride` of 0 every row overwrites
// the first, which validates a file in little memory.
typedef struct Raster {
    uint32_t width, height;
    uint8_t *pixels;
    size_t stride;
} Raster;

static inline void *raster_row(const Raster *raster, size_t y) { return raster->pixels + y * raster->stride; }

bool png_read(Context *cx, Span file, Raster *raster);
bool jpeg_read(Context *cx, Span file, Raster *raster);
bool webp_read(Context *cx, Span file, Raster *raster);
bool avif_read(Context *cx, Span file, Raster *raster);
bool basis_read(Context *cx, Span file, Raster *raster);
bool hdr_read(Context *cx, Span file, Raster *raster);
bool exr_read(Context *cx, Span file, Raster *raster);
