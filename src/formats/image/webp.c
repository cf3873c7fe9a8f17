// WebP, lossy and lossless, through libwebp.
#include "formats/image/readers.h"

#include <webp/decode.h>

static bool check(Context *cx, VP8StatusCode status) {
    switch (status) {
    case VP8_STATUS_OK: return true;
    case VP8_STATUS_OUT_OF_MEMORY: return fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory, decoding a WebP image");
    case VP8_STATUS_UNSUPPORTED_FEATURE: return fail(cx, LX_ERROR_UNSUPPORTED, "the WebP is not a still image");
    case VP8_STATUS_NOT_ENOUGH_DATA: return fail(cx, LX_ERROR_BAD_FILE, "bad WebP: the file is cut off");
    default: return fail(cx, LX_ERROR_BAD_FILE, "bad WebP: the data is damaged");
    }
}

bool webp_read(Context *cx, Span file, Raster *raster) {
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config)) return fail(cx, LX_ERROR_UNSUPPORTED, "libwebp is of another version");
    if (!span_holds(file, 8, load_u32(file.at + 4))) return check(cx, VP8_STATUS_NOT_ENOUGH_DATA);
    if (!check(cx, WebPGetFeatures(file.at, file.size, &config.input))) return false;
    raster->width = (uint32_t)config.input.width;
    raster->height = (uint32_t)config.input.height;
    if (!raster->pixels) return true;

    size_t row_size = 4 * (size_t)raster->width;
    if (!raster->stride) {
        config.options.use_scaling = true;
        config.options.scaled_width = config.input.width;
        config.options.scaled_height = 1;
    }
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = true;
    config.output.u.RGBA =
        (WebPRGBABuffer){raster->pixels, (int)row_size, raster->stride * (raster->height - 1) + row_size};
    return check(cx, WebPDecode(file.at, file.size, &config));
}
