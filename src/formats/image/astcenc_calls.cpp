#include "formats/image/astcenc_calls.h"

#include <astcenc.h>
#include <new>

AstcEncoder *astc_encoder_create(uint32_t threads) {
    astcenc_config config;
    AstcEncoder *encoder = nullptr;
    try {
        if (astcenc_config_init(ASTCENC_PRF_HDR_RGB_LDR_A, 4, 4, 1, ASTCENC_PRE_FAST, ASTCENC_FLG_SELF_DECOMPRESS_ONLY,
                                &config) ||
            astcenc_context_alloc(&config, threads, &encoder))
            return nullptr;
        return encoder;
    } catch (const std::bad_alloc &) {
        return nullptr;
    }
}

void astc_encoder_destroy(AstcEncoder *encoder) { astcenc_context_free(encoder); }

const char *astc_encoder_run(AstcEncoder *encoder, uint32_t thread, void *halves, uint32_t width, uint32_t height,
                             uint8_t *blocks) {
    astcenc_image image = {width, height, 1, ASTCENC_TYPE_F16, &halves};
    const astcenc_swizzle opaque = {ASTCENC_SWZ_R, ASTCENC_SWZ_G, ASTCENC_SWZ_B, ASTCENC_SWZ_1};
    astcenc_error error = astcenc_compress_image(encoder, &image, &opaque, blocks, size_t{width} * height, thread);
    return error ? astcenc_get_error_string(error) : nullptr;
}
