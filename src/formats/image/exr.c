// OpenEXR images: every compression, scan lines or tiles, in one part or several.
#include "formats/image/openexr.h"
#include "formats/image/readers.h"

#include "base/vector.h"

#include <float.h>

#define LARGEST_HALF 65504.0f

static bool check(Context *cx, const ExrResult *result) {
    switch (result->status) {
    case EXR_OK: return true;
    case EXR_OUT_OF_MEMORY: return fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory, in an OpenEXR image");
    case EXR_UNSUPPORTED: return fail(cx, LX_ERROR_UNSUPPORTED, "the OpenEXR image %s", result->message);
    default: return fail(cx, LX_ERROR_BAD_FILE, "bad OpenEXR: %s", result->message);
    }
}

// Null if the span ends before the text does.
static const uint8_t *take_text(Span *span) { return span_take(span, strnlen((const char *)span->at, span->size) + 1); }

// OpenEXR allocates the size that an attribute claims before it reads it, so each must be seen to lie within the file.
static bool headers_are_whole(Span file) {
    enum { FLAG_MULTIPART = 0x1000 };
    const uint8_t *start = span_take(&file, 8);
    if (!start) return false;
    for (const uint8_t *name; (name = take_text(&file));) {
        if (name[0]) {
            const uint8_t *size = take_text(&file) ? span_take(&file, 4) : NULL;
            if (!size || !span_take(&file, load_u32(size))) return false;
        } else if (!(load_u32(start + 4) & FLAG_MULTIPART) || (file.size && !file.at[0])) {
            return true;
        }
    }
    return false;
}

// NaN becomes 0, and infinity, to which a sun overflows in half floats, the largest half.
static float make_finite(float value) { return value > FLT_MAX ? LARGEST_HALF : maxf(value, 0); }

bool exr_read(Context *cx, Span file, Raster *raster) {
    if (!headers_are_whole(file)) return fail(cx, LX_ERROR_BAD_FILE, "bad OpenEXR: the file is cut off");
    ExrResult result = openexr_read(file.at, file.size, raster->pixels, raster->stride);
    if (!check(cx, &result)) return false;
    raster->width = result.width;
    raster->height = result.height;
    for (size_t y = 0; raster->stride && y < raster->height; y++) {
        float *row = raster_row(raster, y);
        for (size_t i = 0; i < 4 * (size_t)raster->width; i++)
            row[i] = make_finite(row[result.grey && i % 4 < 3 ? i - i % 4 : i]);
    }
    return true;
}

typedef struct Output {
    Context *cx;
    Bytes *bytes;
    size_t start;
} Output;

static bool write_at(void *user, size_t offset, const void *data, size_t size) {
    Output *output = user;
    size_t end = output->start + offset + size;
    if (!array_reserve(output->cx, output->bytes, end)) return false;
    memcpy(output->bytes->at + end - size, data, size);
    if (end > output->bytes->count) output->bytes->count = end;
    return true;
}

bool exr_encode(Context *cx, const Image *image, Bytes *file) {
    Output output = {cx, file, file->count};
    ExrResult result = openexr_write(image->pixels, image->width, image->height, write_at, &output);
    return check(cx, &result);
}
