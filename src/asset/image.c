#include "asset/image.h"

#include "base/vector.h"

#include <luxel/sky.h>

static void image_clear(void *object) {
    Image *image = object;
    if (!image->snapshot) mem_free(image->pixels);
    release(image->snapshot);
    mem_free(image->name);
    mem_free(image->daylight);
}

bool image_check_size(Context *cx, uint32_t width, uint32_t height) {
    if (width && height && width <= MAX_IMAGE_SIDE && height <= MAX_IMAGE_SIDE) return true;
    return fail(cx, width && height ? LX_ERROR_LIMIT : LX_ERROR_INVALID_ARGUMENT,
                "the image is %u x %u, and a side must be from 1 to %d", width, height, MAX_IMAGE_SIDE);
}

Image *image_create(Context *cx, const char *name, uint32_t width, uint32_t height, lx_pixel_format format) {
    if (!image_check_size(cx, width, height)) return NULL;
    HELD Image *image = ref_counted_create(cx, sizeof(Image), image_clear);
    if (!image) return NULL;
    image->width = width;
    image->height = height;
    image->format = format;
    image->name = mem_string(cx, name);
    image->pixels = mem_alloc(cx, image_size(image), 1);
    return image->name && image->pixels ? TAKE(image) : NULL;
}

Image *image_snapshot(Context *cx, Image *image) {
    if (image->snapshot) return retain(image->snapshot);
    HELD Image *snapshot = ref_counted_create(cx, sizeof(Image), image_clear);
    if (!snapshot) return NULL;
    snapshot->name = mem_string(cx, image->name);
    if (image->daylight) snapshot->daylight = COPY(cx, image->daylight, 1);
    if (!snapshot->name || !snapshot->daylight != !image->daylight) return NULL;
    snapshot->width = image->width;
    snapshot->height = image->height;
    snapshot->format = image->format;
    snapshot->pixels = image->pixels;
    image->snapshot = TAKE(snapshot);
    return retain(image->snapshot);
}

static ImageRect rect_join(ImageRect a, ImageRect b) {
    return (ImageRect){minu(a.left, b.left), minu(a.top, b.top), maxu(a.right, b.right), maxu(a.bottom, b.bottom)};
}

bool image_edit(Context *cx, Image *image, ImageRect rect, const void *pixels, size_t row_bytes) {
    if (image->snapshot) {
        bool is_needed = image->snapshot->ref.count > 1;
        void *own = is_needed ? mem_copy(cx, image->pixels, image_size(image), 1) : TAKE(image->snapshot->pixels);
        if (!own) return false;
        image->pixels = own;
    }
    size_t size = pixel_size(image->format), rows = rect.bottom - rect.top;
    char *target = (char *)image->pixels + ((size_t)rect.top * image->width + rect.left) * size;
    bool upward = (uintptr_t)target > (uintptr_t)pixels; // As memmove() would.
    for (size_t i = 0; i < rows; i++) {
        size_t row = upward ? rows - 1 - i : i;
        memmove(target + row * image->width * size, (const char *)pixels + row * row_bytes,
                (rect.right - rect.left) * size);
    }
    release(TAKE(image->snapshot));
    mem_free(TAKE(image->daylight));
    image->dirty = image->edits++ == image->edits_before_dirty ? rect : rect_join(image->dirty, rect);
    return true;
}
