// Portable float maps: a line of text, then RGB floats with the bottom row first.
#include "formats/image_file.h"

#include <stdio.h>
#include <string.h>

bool pfm_encode(Context *cx, const Image *image, Bytes *file) {
    char header[64];
    int length = snprintf(header, sizeof header, "PF\n%u %u\n-1.0\n", image->width, image->height);
    const size_t rgb_size = 3 * sizeof(float);
    if (!bytes_append(cx, file, header, (size_t)length) ||
        !array_reserve(cx, file, file->count + rgb_size * image->width * image->height))
        return false;
    for (size_t y = image->height; y--;) {
        const float *row = (const float *)image->pixels + 4 * y * image->width;
        for (size_t x = 0; x < image->width; x++, file->count += rgb_size)
            memcpy(file->at + file->count, row + 4 * x, rgb_size);
    }
    return true;
}
