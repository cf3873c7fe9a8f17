#include "formats/image/readers.h"

#include "formats/ktx2.h"

typedef struct ImageFormat {
    const char *media_type;
    const char *signature;
    size_t signature_offset;
    lx_pixel_format pixels;
    bool (*read)(Context *cx, Span file, Raster *raster);
} ImageFormat;

static const ImageFormat FORMATS[] = {
    {"image/png", "\x89PNG\r\n\x1a\n", 0, LX_PIXELS_RGBA8, png_read},
    {"image/jpeg", "\xff\xd8\xff", 0, LX_PIXELS_RGBA8, jpeg_read},
    {"image/webp", "WEBPVP8", 8, LX_PIXELS_RGBA8, webp_read},
    {"image/avif", "ftypavif", 4, LX_PIXELS_RGBA8, avif_read},
    {"image/avif", "ftypavis", 4, LX_PIXELS_RGBA8, avif_read},
    {"image/ktx2", KTX2_IDENTIFIER, 0, LX_PIXELS_RGBA8, basis_read},
    {"image/vnd.radiance", "#?", 0, LX_PIXELS_RGBA32F, hdr_read},
    {"image/x-exr", "\x76\x2f\x31\x01", 0, LX_PIXELS_RGBA32F, exr_read},
};

static const ImageFormat *format_of(Span file) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (span_has_at(file, FORMATS[i].signature_offset, FORMATS[i].signature)) return &FORMATS[i];
    return NULL;
}

const char *image_media_type(Span file) {
    const ImageFormat *format = format_of(file);
    return format ? format->media_type : NULL;
}

static bool read_size(Context *cx, const ImageFormat *format, Span file, Raster *raster) {
    if (!format)
        return fail(cx, LX_ERROR_BAD_FILE, "not a PNG, JPEG, WebP, AVIF, KTX2, Radiance .hdr or OpenEXR image");
    if (!format->read(cx, file, raster)) return false;
    if (!raster->width || !raster->height) return fail(cx, LX_ERROR_BAD_FILE, "the image has no pixels");
    return image_check_size(cx, raster->width, raster->height);
}

bool image_decoded_size(Context *cx, Span file, size_t *size) {
    const ImageFormat *format = format_of(file);
    Raster raster = {0};
    if (!read_size(cx, format, file, &raster)) return false;
    *size = pixel_size(format->pixels) * raster.width * raster.height;
    return true;
}

// Reads the size. A suspiciously dense file is also decoded into one row, to check that its pixels are all there.
static bool measure(Context *cx, const ImageFormat *format, Span file, Raster *raster) {
    if (!read_size(cx, format, file, raster)) return false;
    size_t row_size = raster->width * pixel_size(format->pixels);
    if (!is_suspiciously_dense(row_size * raster->height, file.size)) return true;
    OWNED uint8_t *row = NEW(cx, uint8_t, row_size);
    return row && format->read(cx, file, &(Raster){raster->width, raster->height, row, 0});
}

Image *image_decode(Context *cx, const char *name, Span file) {
    const ImageFormat *format = format_of(file);
    Raster raster = {0};
    if (!measure(cx, format, file, &raster)) return NULL;

    HELD Image *image = image_create(cx, name, raster.width, raster.height, format->pixels);
    if (!image) return NULL;
    raster.pixels = image->pixels;
    raster.stride = raster.width * pixel_size(format->pixels);
    return format->read(cx, file, &raster) ? TAKE(image) : NULL;
}
