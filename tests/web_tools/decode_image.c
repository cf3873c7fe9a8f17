// usage: decode_image FILE
// Prints an image's pixels as Luxel decodes them, for comparison with another decoder's.
#include "formats/image_file.h"

#include <stdio.h>

static bool print_pixels(Context *cx, const char *path) {
    OWNED Bytes file = {0};
    HELD Image *image = file_read(cx, path, SIZE_MAX, &file) ? image_decode(cx, "", span_of(&file)) : NULL;
    return image && fwrite(image->pixels, image_size(image), 1, stdout) == 1;
}

int main(int count, char **arguments) {
    Context cx;
    if (count != 2 || !context_open(&cx, &LX_DESC(lx_app_desc))) return 2;
    bool printed = print_pixels(&cx, arguments[1]);
    if (!printed) fprintf(stderr, "%s\n", cx.error.message);
    context_close(&cx);
    return !printed;
}
