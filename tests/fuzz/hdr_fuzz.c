// Decodes any bytes that begin as a Radiance image. Its pixels must be finite, and not negative.
#include "fuzz.h"

#include "formats/image_file.h"

#include <math.h>
#include <string.h>

static Context context;

__attribute__((constructor)) static void start(void) { open_small_context(&context); }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Span file = {data, size};
    const char *type = image_media_type(file);
    if (!type || strcmp(type, "image/vnd.radiance") != 0) return 0;
    size_t live_bytes = mem_live_bytes(&context);
    context.error = (lx_error){0};

    Image *image = image_decode(&context, "input", file);
    REQUIRE(image || context.error.status != LX_OK);
    const float *values = image ? image->pixels : NULL;
    for (size_t i = 0; values && i < image_size(image) / sizeof *values; i++)
        REQUIRE(isfinite(values[i]) && values[i] >= 0);
    release(image);
    REQUIRE(mem_live_bytes(&context) == live_bytes);
    return 0;
}
