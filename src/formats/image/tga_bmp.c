// TGA and BMP, through stb_image. Only OBJ and FBX scenes use them.
#include "formats/bytes.h"
#include "formats/image_file.h"

#include <limits.h>
#include <stdlib.h>

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_TGA
#define STBI_ONLY_BMP
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_ASSERT(condition) ((void)0)
#pragma GCC diagnostic ignored "-Wunused-function"
#ifdef __clang_analyzer__
#undef STB_IMAGE_IMPLEMENTATION
#endif
#include <stb_image.h>

enum { MOST_PIXELS_A_BYTE = 64 }; // A TGA run of two bytes has 128.

// stb_image reads zeros past the end of a file, so the stream notes when that happens.
typedef struct Stream {
    Span unread;
    const char *read_ahead; // stb_image's own buffer, which it fills first, and which a file need not fill.
    bool overrun;
} Stream;

static int on_read(void *user, char *data, int wanted) {
    Stream *stream = user;
    size_t size = (size_t)wanted < stream->unread.size ? (size_t)wanted : stream->unread.size;
    if (!stream->read_ahead) stream->read_ahead = data;
    stream->overrun |= size < (size_t)wanted && (!size || data != stream->read_ahead);
    if (size) memcpy(data, span_take(&stream->unread, size), size);
    return (int)size;
}

static void on_skip(void *user, int size) {
    Stream *stream = user;
    if (!span_take(&stream->unread, (size_t)size)) stream->unread.size = 0;
}

static int on_end(void *user) { return !((Stream *)user)->unread.size; }

static bool read_size(Span file, int *width, int *height) {
    return file.size && file.size <= INT_MAX &&
           stbi_info_from_memory(file.at, (int)file.size, width, height, &(int){0});
}

bool is_tga_or_bmp(Span file) { return read_size(file, &(int){0}, &(int){0}); }

Image *tga_or_bmp_decode(Context *cx, const char *name, Span file) {
    int width, height;
    if (!read_size(file, &width, &height) ||
        llabs((long long)width * height) > MOST_PIXELS_A_BYTE * (long long)file.size) {
        error_set(cx, LX_ERROR_BAD_FILE, "bad TGA or BMP: the file is cut off");
        return NULL;
    }
    HELD Image *image = image_create(cx, name, (uint32_t)width, (uint32_t)llabs(height), LX_PIXELS_RGBA8);
    if (!image) return NULL;
    Stream stream = {.unread = file};
    stbi_uc *pixels = stbi_load_from_callbacks(&(stbi_io_callbacks){on_read, on_skip, on_end}, &stream, &width, &height,
                                               &(int){0}, 4);
    bool ok = pixels && !stream.overrun && image_size(image) == 4 * (size_t)width * (size_t)height;
    if (ok)
        memcpy(image->pixels, pixels, image_size(image));
    else
        error_set(cx, LX_ERROR_BAD_FILE, "bad TGA or BMP: %s", pixels ? "the file is cut off" : stbi_failure_reason());
    stbi_image_free(pixels);
    return ok ? TAKE(image) : NULL;
}
