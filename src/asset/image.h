// Images. Once shared they never change.
#pragma once

#include "base/memory.h"

#include <luxel/assets.h>

#define MAX_IMAGE_SIDE 16384

typedef struct Image {
    RefCounted ref;
    char *name;
    uint32_t width, height;
    lx_pixel_format format;
    void *pixels;                 // Packed, top row first, alpha not premultiplied. Floats are finite and not negative.
    struct lx_daylight *daylight; // Owned, or null: what it was made from, if it is a physical sky.
} Image;

// Refuses a side of 0, or past MAX_IMAGE_SIDE.
bool image_check_size(Context *cx, uint32_t width, uint32_t height);

// All zeros. Checks the size.
Image *image_create(Context *cx, const char *name, uint32_t width, uint32_t height, lx_pixel_format format);

static inline size_t pixel_size(lx_pixel_format format) { return format == LX_PIXELS_RGBA8 ? 4 : 16; }
static inline size_t image_size(const Image *image) { return pixel_size(image->format) * image->width * image->height; }
