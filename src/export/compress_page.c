// A repacked page's mipmaps, and their blocks. Since its cells are whole blocks at every level, neither needs to know
// where the charts are.
#include "export/repack.h"

#include "formats/image/block_encoders.h"

// The mean of each 2 x 2 texels.
static uint16_t *halve(Context *cx, const Ktx2Image *image) {
    size_t width = image->width / 2, height = image->height / 2, row = 4 * (size_t)image->width;
    uint16_t *halved = NEW(cx, uint16_t, 4 * width * height);
    for (size_t y = 0; halved && y < height; y++)
        for (size_t x = 0; x < width; x++)
            for (size_t c = 0; c < 3; c++) {
                const uint16_t *at = (const uint16_t *)image->texels + 2 * y * row + 8 * x + c;
                float sum =
                    half_to_float(at[0]) + half_to_float(at[4]) + half_to_float(at[row]) + half_to_float(at[row + 4]);
                halved[4 * (y * width + x) + c] = (uint16_t)float_to_half(sum / 4);
            }
    return halved;
}

bool compress_page(Context *cx, const LightmapPage *page, Ktx2Format format, uint32_t levels, Bytes *file) {
    Span spans[MAX_MIP_LEVELS];
    size_t size = (size_t)page->width * page->height; // A byte a texel.
    OWNED uint8_t *blocks = NEW(cx, uint8_t, size + size / 3);
    OWNED uint16_t *smaller = NULL;
    if (!blocks) return false;
    Ktx2Image image = {page->light, KTX2_RGBA16_SFLOAT, page->width, page->height};
    uint8_t *next = blocks;
    for (uint32_t level = 0; level < levels; level++, next += size, size /= 4) {
        if (level) {
            uint16_t *halved = halve(cx, &image);
            mem_free(smaller);
            smaller = halved;
            if (!smaller) return false;
            image = (Ktx2Image){smaller, image.format, image.width / 2, image.height / 2};
        }
        if (!(format == KTX2_BC6H_UFLOAT ? bc6h_encode : astc_encode)(cx, &image, next)) return false;
        spans[level] = (Span){next, size};
    }
    return ktx2_encode_blocks(cx, format, page->width, page->height, spans, levels, file);
}
