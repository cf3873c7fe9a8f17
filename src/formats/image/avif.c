// AVIF, through libavif. Colour profiles are ignored, as glTF asks. Of a sequence, the first frame is read.
#include "formats/image/readers.h"

#include <avif/avif.h>

static bool check(Context *cx, avifResult result) {
    switch (result) {
    case AVIF_RESULT_OK: return true;
    case AVIF_RESULT_OUT_OF_MEMORY: return fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory, decoding an AVIF image");
    case AVIF_RESULT_NO_CODEC_AVAILABLE: return fail(cx, LX_ERROR_UNSUPPORTED, "libavif was built without libaom");
    case AVIF_RESULT_TRUNCATED_DATA: return fail(cx, LX_ERROR_BAD_FILE, "bad AVIF: the file is cut off");
    default: return fail(cx, LX_ERROR_BAD_FILE, "bad AVIF: %s", avifResultToString(result));
    }
}

static bool decode(Context *cx, avifDecoder *decoder, Span file, Raster *raster) {
    decoder->codecChoice = AVIF_CODEC_CHOICE_AOM; // dav1d prints its errors, and libavif cannot tell it not to.
    decoder->strictFlags = AVIF_STRICT_DISABLED;  // Browsers show such files.
    decoder->ignoreExif = decoder->ignoreXMP = AVIF_TRUE;
    if (!check(cx, avifDecoderSetIOMemory(decoder, file.at, file.size)) || !check(cx, avifDecoderParse(decoder)))
        return false;
    const avifImage *image = decoder->image;
    raster->width = image->width;
    raster->height = image->height;
    if (!raster->pixels) return true;

    if (!check(cx, avifDecoderNextImage(decoder))) return false;
    if (image->width != raster->width || image->height != raster->height)
        return fail(cx, LX_ERROR_BAD_FILE, "bad AVIF: its pixels are not of the size that its header gives");
    if (!raster->stride) return true;
    avifRGBImage rgba;
    avifRGBImageSetDefaults(&rgba, image);
    rgba.depth = 8;
    rgba.pixels = raster->pixels;
    rgba.rowBytes = (uint32_t)raster->stride;
    return check(cx, avifImageYUVToRGB(image, &rgba));
}

bool avif_read(Context *cx, Span file, Raster *raster) {
    avifDecoder *decoder = avifDecoderCreate();
    if (!decoder) return check(cx, AVIF_RESULT_OUT_OF_MEMORY);
    bool ok = decode(cx, decoder, file, raster);
    avifDecoderDestroy(decoder);
    return ok;
}
