#include "asset/image.h"

static void image_clear(void *object) {
    Image *image = object;
    mem_free(image->pixels);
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
