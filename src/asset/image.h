// Images. A program's textures may be edited in place, so another thread reads a snapshot.
#pragma once

#include "base/memory.h"

#include <luxel/assets.h>

#define MAX_IMAGE_SIDE 16384

// Pixels, from `left` and `top` up to `right` and `bottom`.
typedef struct ImageRect {
    uint32_t left, top, right, bottom;
} ImageRect;

typedef struct Image {
    RefCounted ref;
    char *name;
    uint32_t width, height;
    lx_pixel_format format;
    void *pixels;                 // Packed, top row first, alpha not premultiplied. Floats are finite and not negative.
    struct lx_daylight *daylight; // Owned, or null: what it was made from, if it is a physical sky.
    bool is_render_texture;       // Frames are drawn into a device's copy of it.

    struct Image *snapshot; // Held, or null. If so, `pixels` are its.
    uint32_t edits;         // How often it has been changed in place.
    ImageRect dirty;        // Round the edits that came after the first `edits_before_dirty`.
    uint32_t edits_before_dirty;
    bool is_listed_edited, may_be_baked; // These three are the world's.
    uint32_t stale_in_levels;            // The bakes up to this serial know that it is not what they saw.
} Image;

// Refuses a side of 0, or past MAX_IMAGE_SIDE.
bool image_check_size(Context *cx, uint32_t width, uint32_t height);

// All zeros. Checks the size.
Image *image_create(Context *cx, const char *name, uint32_t width, uint32_t height, lx_pixel_format format);

// A new reference to an image that keeps its present pixels. Those are copied only if it is edited meanwhile.
Image *image_snapshot(Context *cx, Image *image);

// Copies `pixels`, whose rows are `row_bytes` apart and which may be its own, to a rectangle of the image. Its pixels
// move if a snapshot still needs them.
bool image_edit(Context *cx, Image *image, ImageRect rect, const void *pixels, size_t row_bytes);

static inline size_t pixel_size(lx_pixel_format format) { return format == LX_PIXELS_RGBA8 ? 4 : 16; }
static inline size_t image_size(const Image *image) { return pixel_size(image->format) * image->width * image->height; }
