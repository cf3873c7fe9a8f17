// PNG, through libpng. Gamma and colour profiles are ignored, as glTF asks.
#include "formats/image/readers.h"

#include <png.h>

typedef struct Stream {
    Context *cx;
    Span unread;
    Bytes *written;
    bool out_of_memory;
} Stream;

static void on_error(png_structp png, const char *message) {
    Stream *stream = png_get_error_ptr(png);
    if (!stream->out_of_memory) error_set(stream->cx, LX_ERROR_BAD_FILE, "bad PNG: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message) { (void)png, (void)message; }

static void *on_allocate(png_structp png, png_alloc_size_t size) {
    Stream *stream = png_get_mem_ptr(png);
    void *block = mem_alloc_raw(stream->cx, size, 1);
    stream->out_of_memory |= !block;
    return block;
}

static void on_free(png_structp png, void *block) { (void)png, mem_free(block); }

static void on_read(png_structp png, png_bytep data, size_t size) {
    Span *unread = &((Stream *)png_get_io_ptr(png))->unread;
    if (size > unread->size) png_error(png, "the file is cut off");
    memcpy(data, unread->at, size);
    *unread = (Span){unread->at + size, unread->size - size};
}

static void on_write(png_structp png, png_bytep data, size_t size) {
    Stream *stream = png_get_io_ptr(png);
    if (bytes_append(stream->cx, stream->written, data, size)) return;
    stream->out_of_memory = true;
    png_longjmp(png, 1);
}

static void on_flush(png_structp png) { (void)png; }

static void read_rows(png_structp png, png_infop info, const Raster *raster) {
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xff, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int pass = 0; pass < passes; pass++)
        for (uint32_t y = 0; y < raster->height; y++) png_read_row(png, raster_row(raster, y), NULL);
    png_read_end(png, NULL);
}

static bool read_file(png_structp png, png_infop info, Raster *raster) {
    if (setjmp(png_jmpbuf(png))) return false;
    // Only the chunks that hold pixels are read: the others can be compressed, and vast.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);
    raster->width = png_get_image_width(png, info);
    raster->height = png_get_image_height(png, info);
    if (raster->pixels) read_rows(png, info, raster);
    return true;
}

bool png_read(Context *cx, Span file, Raster *raster) {
    Stream stream = {.cx = cx, .unread = file};
    png_structp png =
        png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &stream, on_error, on_warning, &stream, on_allocate, on_free);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &stream, on_read);
    bool ok = info && read_file(png, info, raster);
    png_destroy_read_struct(&png, &info, NULL);
    return ok && !stream.out_of_memory;
}

static bool write_file(png_structp png, png_infop info, const Image *image) {
    if (setjmp(png_jmpbuf(png))) return false;
    png_set_IHDR(png, info, image->width, image->height, 8, PNG_COLOR_TYPE_RGBA, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    // Trying every filter and searching further take longer than a GPU's frames, and save little on pictures.
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_level(png, 3);
    png_write_info(png, info);
    for (size_t y = 0; y < image->height; y++) png_write_row(png, (uint8_t *)image->pixels + 4 * y * image->width);
    png_write_end(png, NULL);
    return true;
}

bool png_encode(Context *cx, const Image *image, Bytes *file) {
    Stream stream = {.cx = cx, .written = file};
    png_structp png =
        png_create_write_struct_2(PNG_LIBPNG_VER_STRING, &stream, on_error, on_warning, &stream, on_allocate, on_free);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &stream, on_write, on_flush);
    bool ok = info && write_file(png, info, image);
    png_destroy_write_struct(&png, &info);
    return ok && !stream.out_of_memory;
}
