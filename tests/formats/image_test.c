#include "support/test.h"

#include "formats/exr_samples.h"
#include "formats/image_file.h"

#include "base/vector.h"

#include <stdio.h>
#include <stdlib.h>

#include <avif/avif.h>
#include <jpeglib.h>
#include <png.h>
#include <webp/encode.h>
#include <zlib.h>

enum { WIDTH = 19, HEIGHT = 13 };

static Image *decode(Context *cx, const Bytes *file) {
    Image *image = image_decode(cx, "test", span_of(file));
    assert_ok(cx, image);
    return image;
}

static void assert_refused(Context *cx, Span file, lx_status status, const char *words) {
    assert_null(image_decode(cx, "test", file));
    assert_contains(cx->error.message, words);
    assert_int_equal(cx->error.status, status);
    assert_true(mem_peak_bytes(cx) < 8 << 20);
}

static Span text_span(const char *text) { return (Span){(const uint8_t *)text, strlen(text)}; }

static Image *gradient(Context *cx, lx_pixel_format format) {
    Image *image = image_create(cx, "gradient", WIDTH, HEIGHT, format);
    for (int i = 0; i < 4 * WIDTH * HEIGHT; i++) {
        int value = 20 + 4 * (i / 4 % WIDTH) + 6 * (i / 4 / WIDTH) + 25 * (i % 4);
        if (format == LX_PIXELS_RGBA8)
            ((uint8_t *)image->pixels)[i] = (uint8_t)value;
        else
            ((float *)image->pixels)[i] = expf((float)value / 7 - 12);
    }
    return image;
}

static void append_to(png_structp png, png_bytep data, size_t size) {
    bytes_append(png_get_error_ptr(png), png_get_io_ptr(png), data, size);
}

// Every sample of the pixel at (x, y) is at its greatest where x + y is odd, and else 0. tRNS marks the zeros.
static Bytes make_png(Context *cx, int color_type, int depth, int interlace, bool transparent) {
    Bytes file = {0};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, cx, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &file, append_to, NULL);
    png_set_IHDR(png, info, WIDTH, HEIGHT, depth, color_type, interlace, 0, 0);
    bool palette = color_type == PNG_COLOR_TYPE_PALETTE;
    if (palette) png_set_PLTE(png, info, (png_color[]){{0, 0, 0}, {255, 255, 255}}, 2);
    if (transparent) png_set_tRNS(png, info, (png_byte[]){0}, 1, &(png_color_16){0});
    png_write_info(png, info);
    png_set_packing(png);
    int pixel_size = png_get_channels(png, info) * (depth == 16 ? 2 : 1), top = palette ? 1 : (1 << mini(depth, 8)) - 1;
    for (int pass = png_set_interlace_handling(png); pass--;)
        for (int y = 0; y < HEIGHT; y++) {
            uint8_t row[8 * WIDTH];
            for (int i = 0; i < pixel_size * WIDTH; i++) row[i] = (uint8_t)((i / pixel_size + y) % 2 * top);
            png_write_row(png, row);
        }
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    return file;
}

static Bytes make_jpeg(Context *cx, J_COLOR_SPACE space, const uint8_t *color, int channels, bool progressive) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unsigned char *data = NULL;
    unsigned long size = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &data, &size);
    jpeg.image_width = WIDTH;
    jpeg.image_height = HEIGHT;
    jpeg.input_components = channels;
    jpeg.in_color_space = space == JCS_YCCK ? JCS_CMYK : space;
    jpeg_set_defaults(&jpeg);
    if (space == JCS_YCCK) jpeg_set_colorspace(&jpeg, space);
    if (progressive) jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    uint8_t row[4 * WIDTH];
    for (int i = 0; i < channels * WIDTH; i++) row[i] = color[i % channels];
    for (int y = 0; y < HEIGHT; y++) jpeg_write_scanlines(&jpeg, (JSAMPROW[]){row}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    Bytes file = {0};
    bytes_append(cx, &file, data, size);
    free(data);
    return file;
}

static Bytes make_webp(Context *cx, bool lossless) {
    HELD Image *image = gradient(cx, LX_PIXELS_RGBA8);
    uint8_t *data;
    size_t size = lossless ? WebPEncodeLosslessRGBA(image->pixels, WIDTH, HEIGHT, 4 * WIDTH, &data)
                           : WebPEncodeRGBA(image->pixels, WIDTH, HEIGHT, 4 * WIDTH, 100, &data);
    Bytes file = {0};
    bytes_append(cx, &file, data, size);
    WebPFree(data);
    return file;
}

// Eight pixels by three, a row in each encoding: flat, in channels of runs, and with repeated pixels.
static Bytes make_hdr(Context *cx, const char *size_line) {
    static const char HEADER[] = "#?RADIANCE\n# a comment\nFORMAT=32-bit_rle_rgbe\n\n";
    static const uint8_t RUNS[] = {2, 2, 0, 8, 136, 128, 136, 64, 3, 0, 16, 32, 133, 48, 136, 130};
    static const uint8_t REPEATS[] = {128, 128, 128, 146, 1, 1, 1, 7};
    Bytes file = {0};
    bytes_append(cx, &file, HEADER, strlen(HEADER));
    bytes_append(cx, &file, size_line, strlen(size_line));
    for (uint8_t x = 0; x < 8; x++) bytes_append(cx, &file, (uint8_t[]){128, 64, 16 * x, x ? 129 : 0}, 4);
    bytes_append(cx, &file, RUNS, sizeof RUNS);
    bytes_append(cx, &file, REPEATS, sizeof REPEATS);
    return file;
}

static Bytes make_avif(Context *cx, uint32_t depth) {
    HELD Image *image = gradient(cx, LX_PIXELS_RGBA8);
    avifImage *yuv = avifImageCreate(WIDTH, HEIGHT, depth, AVIF_PIXEL_FORMAT_YUV444);
    avifRGBImage rgba;
    avifRGBImageSetDefaults(&rgba, yuv);
    rgba.depth = 8;
    rgba.pixels = image->pixels;
    rgba.rowBytes = 4 * WIDTH;
    assert_int_equal(avifImageRGBToYUV(yuv, &rgba), AVIF_RESULT_OK);
    avifEncoder *encoder = avifEncoderCreate();
    encoder->speed = AVIF_SPEED_FASTEST;
    encoder->minQuantizer = encoder->maxQuantizer = AVIF_QUANTIZER_LOSSLESS;
    avifRWData data = AVIF_DATA_EMPTY;
    assert_int_equal(avifEncoderWrite(encoder, yuv, &data), AVIF_RESULT_OK);
    Bytes file = {0};
    bytes_append(cx, &file, data.data, data.size);
    avifRWDataFree(&data);
    avifEncoderDestroy(encoder);
    avifImageDestroy(yuv);
    return file;
}

static Bytes make_exr(Context *cx, ExrSample sample, const float *values) {
    size_t size;
    void *data = exr_sample(sample, WIDTH, HEIGHT, values, &size);
    Bytes file = {0};
    bytes_append(cx, &file, data, size);
    free(data);
    return file;
}

// It holds x + 100 y, but for three values that no image may keep.
static Bytes make_grey_exr(Context *cx, int compression, bool tiled) {
    float values[WIDTH * HEIGHT] = {-1, NAN, INFINITY};
    for (int y = 0; y < HEIGHT; y++)
        for (int x = y ? 0 : 3; x < WIDTH; x++) values[y * WIDTH + x] = (float)(x + 100 * y);
    return make_exr(cx, (ExrSample){"Y", compression, .tiled = tiled}, values);
}

static uint8_t *find(const Bytes *file, const char *text) {
    uint8_t *at = memmem(file->at, file->count, text, strlen(text));
    assert_non_null(at);
    return at + strlen(text);
}

TEST(every_kind_of_png_becomes_rgba) {
    static const int KINDS[][2] = {{0, 1}, {0, 2}, {0, 4}, {0, 8},  {0, 16}, {2, 8}, {2, 16},
                                   {3, 1}, {3, 4}, {3, 8}, {4, 16}, {4, 8},  {6, 8}, {6, 16}};
    for (size_t i = 0; i < 4 * COUNT_OF(KINDS); i++) {
        bool alpha = KINDS[i / 4][0] & PNG_COLOR_MASK_ALPHA, transparent = !alpha && i & 2;
        OWNED Bytes file = make_png(cx, KINDS[i / 4][0], KINDS[i / 4][1], (int)(i & 1), transparent);
        HELD Image *image = decode(cx, &file);
        for (int p = 0; p < WIDTH * HEIGHT; p++) {
            uint32_t dark = alpha || transparent ? 0 : 0xff000000;
            assert_int_equal(((uint32_t *)image->pixels)[p], (p % WIDTH + p / WIDTH) % 2 ? 0xffffffff : dark);
        }
    }
}

TEST(every_kind_of_jpeg_becomes_rgba) {
    static const struct {
        J_COLOR_SPACE space;
        int channels;
        uint8_t stored[4], expected[4];
    } KINDS[] = {{JCS_GRAYSCALE, 1, {90}, {90, 90, 90, 255}},
                 {JCS_RGB, 3, {200, 100, 50}, {200, 100, 50, 255}},
                 {JCS_CMYK, 4, {200, 100, 50, 128}, {100, 50, 25, 255}},
                 {JCS_YCCK, 4, {200, 100, 50, 128}, {100, 50, 25, 255}}};
    for (size_t i = 0; i < 2 * COUNT_OF(KINDS); i++) {
        OWNED Bytes file = make_jpeg(cx, KINDS[i / 2].space, KINDS[i / 2].stored, KINDS[i / 2].channels, i & 1);
        HELD Image *image = decode(cx, &file);
        for (size_t b = 0; b < image_size(image); b++)
            assert_near(((uint8_t *)image->pixels)[b], KINDS[i >> 1].expected[b % 4], 2);
    }
}

TEST(webp_is_read_lossy_and_lossless) {
    HELD Image *source = gradient(cx, LX_PIXELS_RGBA8);
    for (int lossless = 0; lossless < 2; lossless++) {
        OWNED Bytes file = make_webp(cx, lossless);
        assert_string_equal(image_media_type(span_of(&file)), "image/webp");
        HELD Image *image = decode(cx, &file);
        for (size_t b = 0; b < image_size(source); b++)
            assert_near(((uint8_t *)image->pixels)[b], ((uint8_t *)source->pixels)[b], lossless ? 0 : 5);
    }
}

TEST(avif_is_read_at_each_depth) {
    HELD Image *source = gradient(cx, LX_PIXELS_RGBA8);
    for (uint32_t depth = 8; depth <= 12; depth += 2) {
        OWNED Bytes file = make_avif(cx, depth);
        assert_string_equal(image_media_type(span_of(&file)), "image/avif");
        HELD Image *image = decode(cx, &file);
        for (size_t b = 0; b < image_size(source); b++)
            assert_near(((uint8_t *)image->pixels)[b], ((uint8_t *)source->pixels)[b], 2);
    }
}

TEST(hdr_is_read_in_each_encoding_and_direction) {
    OWNED Bytes file = make_hdr(cx, "-Y 3 +X 8\n"), turned_file = make_hdr(cx, "+Y 3 -X 8\n");
    HELD Image *image = decode(cx, &file), *turned = decode(cx, &turned_file);
    const Float4 *pixels = image->pixels;
    assert_memory_equal(&pixels[0], (&(Float4){0, 0, 0, 1}), sizeof(Float4));
    assert_memory_equal(&pixels[2], (&(Float4){1, 0.5f, 0.25f, 1}), sizeof(Float4));
    assert_memory_equal(&pixels[9], (&(Float4){2, 1, 0.25f, 1}), sizeof(Float4));
    assert_memory_equal(&pixels[15], (&(Float4){2, 1, 0.75f, 1}), sizeof(Float4));
    assert_memory_equal(&pixels[23], (&(Float4){131072, 131072, 131072, 1}), sizeof(Float4));
    for (int i = 0; i < 24; i++) assert_memory_equal(&pixels[i], (Float4 *)turned->pixels + 23 - i, sizeof(Float4));
}

TEST(exr_is_read_in_each_compression_and_made_finite) {
    for (int i = 0; i <= 2 * EXR_PIZ + 1; i++) {
        OWNED Bytes file = make_grey_exr(cx, i / 2, i & 1);
        HELD Image *image = decode(cx, &file);
        for (int p = 0; p < WIDTH * HEIGHT; p++) {
            int stored = p % WIDTH + 100 * (p / WIDTH);
            float value = p < 2 ? 0 : p == 2 ? 65504 : (float)stored;
            assert_memory_equal((Float4 *)image->pixels + p, (&(Float4){value, value, value, 1}), sizeof(Float4));
        }
    }
}

TEST(exr_gives_its_colour_from_any_part_and_layer_even_if_lossy) {
    float values[WIDTH * HEIGHT];
    for (int p = 0; p < WIDTH * HEIGHT; p++) values[p] = 50 + (float)(p % WIDTH + p / WIDTH) / 4; // NOLINT
    const ExrSample samples[] = {
        {"R G B", EXR_DWAA, .tiled = false},
        {"R G B", EXR_DWAB, .tiled = true},
        {"R G B Z", EXR_PXR24, .after_depth_part = true},
        {"R G B AO.R AO.G AO.B", EXR_B44, .tiled = true, .after_depth_part = true},
        {"L.Combined.R L.Combined.G L.Combined.B L.AO.R L.AO.G L.AO.B", EXR_B44A, .tiled = false}};
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        OWNED Bytes file = make_exr(cx, samples[i], values);
        HELD Image *image = decode(cx, &file);
        for (int v = 0; v < 4 * WIDTH * HEIGHT; v++) {
            float expected = v % 4 == 3 ? 1 : values[v / 4] * (float)(v % 4 + 1);
            assert_near(((float *)image->pixels)[v], expected, 0.04 * expected);
        }
    }
}

static lx_status round_trip(Fixture *fixture, void *user) {
    const Image *source = user;
    Context *cx = &fixture->cx;
    OWNED Bytes file = {0};
    if (!(source->format == LX_PIXELS_RGBA8 ? png_encode : exr_encode)(cx, source, &file)) return cx->error.status;
    HELD Image *image = image_decode(cx, "test", span_of(&file));
    if (!image) return cx->error.status;
    assert_int_equal(image_size(image), image_size(source));
    assert_memory_equal(image->pixels, source->pixels, image_size(source));
    return LX_OK;
}

TEST(png_and_exr_are_lossless_and_survive_failed_allocations) {
    HELD Image *bytes = gradient(cx, LX_PIXELS_RGBA8), *floats = gradient(cx, LX_PIXELS_RGBA32F);
    fail_each_allocation(fixture, round_trip, bytes);
    fail_each_allocation(fixture, round_trip, floats);
}

TEST(pfm_has_its_bottom_row_first) {
    HELD Image *image = gradient(cx, LX_PIXELS_RGBA32F);
    OWNED Bytes file = {0};
    assert_ok(cx, pfm_encode(cx, image, &file));
    const uint8_t *body = find(&file, "PF\n19 13\n-1.0\n");
    assert_int_equal(file.at + file.count - body, 12 * WIDTH * HEIGHT);
    assert_memory_equal(body + 12, (Float4 *)image->pixels + WIDTH * (HEIGHT - 1) + 1, 12);
}

TEST(a_file_cut_anywhere_is_refused) {
    const uint8_t color[] = {200, 100, 50};
    Bytes files[] = {make_png(cx, 2, 8, 0, false),
                     make_png(cx, 3, 4, 1, true),
                     make_jpeg(cx, JCS_RGB, color, 3, false),
                     make_jpeg(cx, JCS_RGB, color, 3, true),
                     make_webp(cx, false),
                     make_webp(cx, true),
                     make_avif(cx, 8),
                     make_hdr(cx, "-Y 3 +X 8\n"),
                     make_grey_exr(cx, EXR_ZIP, false),
                     make_grey_exr(cx, EXR_NONE, true)};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        for (size_t size = 0; size < files[i].count; size++) {
            OWNED uint8_t *start = COPY(cx, files[i].at, size);
            assert_refused(cx, (Span){start, size}, LX_ERROR_BAD_FILE, "");
        }
        array_free(&files[i]);
    }
}

TEST(a_header_that_promises_gigabytes_takes_no_memory) {
    static const uint8_t SIDE_BIG_ENDIAN[] = {0, 0, 0x40, 0, 0, 0, 0x40, 0};
    OWNED Bytes png = make_png(cx, 6, 8, 0, false);
    uint8_t *fields = find(&png, "IHDR");
    memcpy(fields, SIDE_BIG_ENDIAN, 8);
    memcpy(fields + 13, &(uint32_t){__builtin_bswap32((uint32_t)crc32(0, fields - 4, 17))}, 4);
    assert_refused(cx, span_of(&png), LX_ERROR_BAD_FILE, "PNG");

    for (int progressive = 0; progressive < 2; progressive++) {
        OWNED Bytes jpeg = make_jpeg(cx, JCS_GRAYSCALE, (uint8_t[]){9}, 1, progressive);
        memcpy(find(&jpeg, progressive ? "\xff\xc2" : "\xff\xc0") + 3, (uint8_t[]){0x40, 0, 0x40, 0}, 4);
        assert_refused(cx, span_of(&jpeg), LX_ERROR_BAD_FILE, "JPEG");
    }

    OWNED Bytes webp = make_webp(cx, true);
    memcpy(find(&webp, "VP8L") + 5, &(uint32_t){0x1fffffff}, 4);
    assert_refused(cx, span_of(&webp), LX_ERROR_BAD_FILE, "WebP");

    OWNED Bytes exr = make_grey_exr(cx, EXR_ZIP, false);
    memcpy(find(&exr, "dataWindow") + 11, (int32_t[]){0, 0, 16383, 16383}, 16);
    assert_refused(cx, span_of(&exr), LX_ERROR_BAD_FILE, "cut off");

    assert_refused(cx, text_span("#?RGBE\n\n-Y 16384 +X 16384\nabcd"), LX_ERROR_BAD_FILE, "cut off");
    assert_refused(cx, text_span("#?RGBE\n\n-Y 2 +X 99999999999\n"), LX_ERROR_LIMIT, "16384");
}

TEST(what_cannot_be_read_is_named) {
    assert_null(image_media_type(text_span("GIF89a")));
    assert_refused(cx, text_span("GIF89a"), LX_ERROR_BAD_FILE, "not a PNG");
    assert_refused(cx, text_span("#?RGBE\nFORMAT=32-bit_rle_xyze\n\n"), LX_ERROR_UNSUPPORTED, "xyze");
    assert_refused(cx, text_span("#?RGBE\n\n-Y 0 +X 4\n"), LX_ERROR_BAD_FILE, "no pixels");

    OWNED Bytes hdr = make_hdr(cx, "-Y 3 +X 8\n");
    hdr.at[hdr.count - 1] = 8;
    assert_refused(cx, span_of(&hdr), LX_ERROR_BAD_FILE, "does not fit its row");

    OWNED Bytes exr = make_grey_exr(cx, EXR_ZIP, false);
    exr.at[exr.count - 9] ^= 0xff;
    assert_refused(cx, span_of(&exr), LX_ERROR_BAD_FILE, "bad OpenEXR");
    OWNED Bytes depth = make_exr(cx, (ExrSample){.channels = "Z"}, (float[WIDTH * HEIGHT]){0});
    assert_refused(cx, span_of(&depth), LX_ERROR_UNSUPPORTED, "neither R, G and B");
}

RUN_TESTS(CASE(every_kind_of_png_becomes_rgba), CASE(every_kind_of_jpeg_becomes_rgba),
          CASE(webp_is_read_lossy_and_lossless), CASE(avif_is_read_at_each_depth),
          CASE(exr_gives_its_colour_from_any_part_and_layer_even_if_lossy),
          CASE(hdr_is_read_in_each_encoding_and_direction), CASE(exr_is_read_in_each_compression_and_made_finite),
          CASE(png_and_exr_are_lossless_and_survive_failed_allocations), CASE(pfm_has_its_bottom_row_first),
          CASE(a_file_cut_anywhere_is_refused), CASE(a_header_that_promises_gigabytes_takes_no_memory),
          CASE(what_cannot_be_read_is_named))
