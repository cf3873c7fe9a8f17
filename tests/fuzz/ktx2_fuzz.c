// Decodes any bytes as KTX2, or as a packed image. What is read must come back the same once it is written.
#include "fuzz.h"

#include "formats/packed_image.h"

#include <string.h>

static Context context;

__attribute__((constructor)) static void start(void) { open_small_context(&context); }

static void round_trip(Span input) {
    OWNED Ktx2Image image = {0};
    OWNED Ktx2Image again = {0};
    OWNED Bytes file = {0};
    context.error = (lx_error){0};
    bool packed = is_packed_image(input);
    bool (*decode)(Context *, Span, Ktx2Image *) = packed ? packed_image_decode : ktx2_decode;
    if (!decode(&context, input, &image)) {
        REQUIRE(context.error.status != LX_OK);
        return;
    }
    REQUIRE((packed ? packed_image_encode : ktx2_encode)(&context, &image, &file) &&
            decode(&context, span_of(&file), &again));
    REQUIRE(again.format == image.format && again.width == image.width && again.height == image.height);
    size_t texel_size = image.format == KTX2_RGBA32_SFLOAT ? 16 : image.format == KTX2_RGBA16_SFLOAT ? 8 : 4;
    REQUIRE(!memcmp(again.texels, image.texels, texel_size * image.width * image.height));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size_t live_bytes = mem_live_bytes(&context);
    round_trip((Span){data, size});
    REQUIRE(mem_live_bytes(&context) == live_bytes);
    return 0;
}
