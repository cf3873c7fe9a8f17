// Decodes any bytes that begin as KTX2, as a texture. It must give the pixels that its header promises, or an error.
#include "fuzz.h"

#include "formats/image_file.h"

#include <string.h>

static Context context;

__attribute__((constructor)) static void start(void) { open_small_context(&context); }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Span file = {data, size};
    const char *type = image_media_type(file);
    if (!type || strcmp(type, "image/ktx2") != 0) return 0;
    size_t live_bytes = mem_live_bytes(&context), promised;
    context.error = (lx_error){0};

    Image *image = image_decode(&context, "input", file);
    REQUIRE(image || context.error.status != LX_OK);
    REQUIRE(!image || (image_decoded_size(&context, file, &promised) && promised == image_size(image)));
    release(image);
    REQUIRE(mem_live_bytes(&context) == live_bytes);
    return 0;
}
