// ASTC HDR, through Arm's astcenc.
#include "formats/image/block_encoders.h"

#include "base/pool.h"
#include "formats/image/astcenc_calls.h"

typedef struct Encoding {
    AstcEncoder *encoder;
    const Ktx2Image *image;
    uint8_t *blocks;
} Encoding;

static bool encode_share(Context *cx, void *user, size_t thread) {
    const Encoding *encoding = user;
    const Ktx2Image *image = encoding->image;
    const char *error = astc_encoder_run(encoding->encoder, (uint32_t)thread, image->texels, image->width,
                                         image->height, encoding->blocks);
    return !error || fail(cx, LX_ERROR_UNSUPPORTED, "astcenc: %s", error);
}

static void destroy_encoder(AstcEncoder **encoder) { astc_encoder_destroy(*encoder); }

bool astc_encode(Context *cx, const Ktx2Image *image, uint8_t *blocks) {
    uint32_t threads = pool_threads(cx->pool);
    SCOPED(destroy_encoder) AstcEncoder *encoder = astc_encoder_create(threads);
    if (!encoder) return fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory, starting astcenc");
    return parallel_for(cx, threads, encode_share, &(Encoding){encoder, image, blocks});
}
