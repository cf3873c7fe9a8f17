// KTX2 textures, as KHR_texture_basisu has them: ETC1S and UASTC. Plain RGBA bytes are read too.
#include "formats/image/basis.h"

#include "base/vector.h"

void store_block(const Raster *raster, uint32_t block_x, uint32_t block_y, const PixelBlock *block) {
    size_t left = (size_t)BLOCK_SIDE * block_x, top = (size_t)BLOCK_SIDE * block_y;
    size_t width = minu(BLOCK_SIDE, raster->width - (uint32_t)left);
    for (size_t y = 0; y < BLOCK_SIDE && top + y < raster->height; y++)
        memcpy((uint8_t *)raster_row(raster, top + y) + 4 * left, block->pixels[BLOCK_SIDE * y], 4 * width);
}

static bool plain_read(Context *cx, const Ktx2File *file, const Raster *raster) {
    size_t row_size = 4 * (size_t)raster->width;
    OWNED uint8_t *pixels = ktx2_unpack_level(cx, file, row_size * raster->height);
    for (size_t y = 0; pixels && y < raster->height; y++)
        memcpy(raster_row(raster, y), pixels + y * row_size, row_size);
    return pixels != NULL;
}

// A texture of two channels may keep its green in alpha, which both formats encode apart from the colour.
static bool has_green_in_alpha(const Ktx2File *file) {
    enum { ETC1S_GGG = 4, UASTC_RRRG = 5 };
    return file->format == KTX2_BASIS &&
           file->last_channel == (file->model == KTX2_MODEL_ETC1S ? ETC1S_GGG : UASTC_RRRG);
}

// Encoders store normal maps so. Blue, which no other texture of two channels reads, becomes the normal's z.
static void restore_green(const Raster *raster) {
    for (size_t row = 0; row < raster->height; row++) {
        uint8_t *pixel = raster_row(raster, row);
        for (uint32_t i = 0; i < raster->width; i++, pixel += 4) {
            float x = (float)pixel[0] / 127.5f - 1, y = (float)pixel[3] / 127.5f - 1;
            pixel[1] = pixel[3];
            pixel[2] = (uint8_t)(128 + 127.5f * sqrtf(maxf(1 - x * x - y * y, 0)));
            pixel[3] = 255;
        }
    }
}

bool basis_read(Context *cx, Span file, Raster *raster) {
    Ktx2File ktx2;
    if (!ktx2_open(cx, file, &ktx2)) return false;
    bool plain = ktx2.format == KTX2_RGBA8_UNORM || ktx2.format == KTX2_RGBA8_SRGB;
    bool etc1s = ktx2.model == KTX2_MODEL_ETC1S;
    if (ktx2.format == KTX2_BASIS && !ktx2.model) return ktx2_damaged(cx, "it has no descriptor");
    if (!plain && (ktx2.format != KTX2_BASIS || (!etc1s && ktx2.model != KTX2_MODEL_UASTC)))
        return fail(cx, LX_ERROR_UNSUPPORTED,
                    "the KTX2 image has vkFormat %u and colour model %u; encode it as ETC1S or as UASTC LDR 4x4",
                    ktx2.format, ktx2.model);
    raster->width = ktx2.width;
    raster->height = ktx2.height;
    if (!raster->pixels) return true;
    if (!(plain ? plain_read : etc1s ? etc1s_read : uastc_read)(cx, &ktx2, raster)) return false;
    if (has_green_in_alpha(&ktx2)) restore_green(raster);
    return true;
}
