// Radiance pictures: Greg Ward, "Real Pixels", Graphics Gems II, 1991.
//
// EXPOSURE lines are ignored, as they are by the tools in which artists look at skies.
#include "formats/image/readers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Reader {
    Context *cx;
    const uint8_t *at, *end;
} Reader;

static bool cut_off(const Reader *reader) {
    return fail(reader->cx, LX_ERROR_BAD_FILE, "bad .hdr: the file is cut off");
}

static bool bad_run(const Reader *reader) {
    return fail(reader->cx, LX_ERROR_BAD_FILE, "bad .hdr: a run does not fit its row");
}

// The next `size` bytes, or null.
static const uint8_t *take(Reader *reader, size_t size) {
    if (size > (size_t)(reader->end - reader->at)) return NULL;
    reader->at += size;
    return reader->at - size;
}

enum { LINE_SIZE = 64 }; // Whatever matters is at the start of a line.

static bool read_line(Reader *reader, char line[LINE_SIZE]) {
    const uint8_t *end = memchr(reader->at, '\n', (size_t)(reader->end - reader->at));
    if (!end) return cut_off(reader);
    size_t length = (size_t)(end - reader->at);
    if (length && end[-1] == '\r') length--;
    memset(line, 0, LINE_SIZE);
    memcpy(line, reader->at, length < LINE_SIZE ? length : LINE_SIZE - 1);
    reader->at = end + 1;
    return true;
}

// Reads "-Y 512" or the like.
static bool read_axis(char **text, char axis, uint32_t *size, bool *ascending) {
    char *at = *text + strspn(*text, " ");
    if ((at[0] != '+' && at[0] != '-') || at[1] != axis) return false;
    *ascending = at[0] == '+';
    unsigned long long number = strtoull(at + 2, text, 10);
    *size = number < UINT32_MAX ? (uint32_t)number : UINT32_MAX;
    return true;
}

static bool read_header(Reader *reader, Raster *raster, bool *upward, bool *rightward) {
    char line[LINE_SIZE];
    do {
        if (!read_line(reader, line)) return false;
        if (strstr(line, "FORMAT=") == line && !strstr(line, "32-bit_rle_rgbe"))
            return fail(reader->cx, LX_ERROR_UNSUPPORTED, "the .hdr has %s, and must hold RGB", line);
    } while (line[0]);

    if (!read_line(reader, line)) return false;
    char *text = line;
    if (read_axis(&text, 'Y', &raster->height, upward) && read_axis(&text, 'X', &raster->width, rightward)) return true;
    return fail(reader->cx, LX_ERROR_BAD_FILE, "bad .hdr: its size is \"%s\", not \"-Y height +X width\"", line);
}

// The new run-length encoding: one channel of a row, as runs and literals.
static bool read_channel(Reader *reader, uint8_t *channel, size_t width) {
    for (size_t x = 0; x < width;) {
        const uint8_t *code = take(reader, 1);
        if (!code) return cut_off(reader);
        bool run = *code > 128;
        size_t count = run ? *code - 128u : *code;
        if (!count || count > width - x) return bad_run(reader);
        const uint8_t *values = take(reader, run ? 1 : count);
        if (!values) return cut_off(reader);
        for (size_t i = 0; i < count; i++) channel[4 * x++] = values[run ? 0 : i];
    }
    return true;
}

// The old run-length encoding: (1, 1, 1, n) repeats the last pixel, and successive runs are the bytes of one count.
static bool read_flat_row(Reader *reader, uint8_t *rgbe, size_t width) {
    unsigned shift = 0;
    for (size_t x = 0; x < width;) {
        const uint8_t *pixel = take(reader, 4);
        if (!pixel) return cut_off(reader);
        bool run = x && pixel[0] == 1 && pixel[1] == 1 && pixel[2] == 1;
        size_t count = run ? (size_t)pixel[3] << shift : 1;
        if (count > width - x || (run && shift > 8)) return bad_run(reader);
        shift = run ? shift + 8 : 0;
        if (run) pixel = rgbe + 4 * (x - 1);
        while (count--) memcpy(rgbe + 4 * x++, pixel, 4);
    }
    return true;
}

static bool read_row(Reader *reader, uint8_t *rgbe, size_t width) {
    const uint8_t *mark = reader->at;
    if (width < 8 || reader->end - mark < 4 || mark[0] != 2 || mark[1] != 2 || mark[2] >= 128)
        return read_flat_row(reader, rgbe, width);
    if ((size_t)(mark[2] << 8 | mark[3]) != width)
        return fail(reader->cx, LX_ERROR_BAD_FILE, "bad .hdr: a row's length is not the image's width");
    reader->at += 4;
    for (int c = 0; c < 4; c++)
        if (!read_channel(reader, rgbe + c, width)) return false;
    return true;
}

bool hdr_read(Context *cx, Span file, Raster *raster) {
    Reader reader = {cx, file.at, file.at + file.size};
    bool upward, rightward;
    if (!read_header(&reader, raster, &upward, &rightward)) return false;
    if (!raster->pixels) return true;

    float steps[256] = {0};
    for (int exponent = 1; exponent < 256; exponent++) steps[exponent] = ldexpf(1, exponent - 136);
    size_t width = raster->width;
    OWNED uint8_t *rgbe = NEW(cx, uint8_t, 4 * width);
    if (!rgbe) return false;
    for (size_t y = 0; y < raster->height; y++) {
        if (!read_row(&reader, rgbe, width)) return false;
        if (!raster->stride) continue;
        float *row = raster_row(raster, upward ? raster->height - 1 - y : y);
        for (size_t x = 0; x < width; x++) {
            const uint8_t *pixel = rgbe + 4 * (rightward ? x : width - 1 - x);
            for (int c = 0; c < 3; c++) row[4 * x + c] = pixel[c] * steps[pixel[3]];
            row[4 * x + 3] = 1;
        }
    }
    return true;
}

// ---- Writing ----

// Mantissas are rounded to nearest, since most readers do not add the 0.5 that Radiance does.
static void encode_pixel(const float *rgb, uint8_t *rgbe, size_t stride) {
    int exponent;
    float most = fminf(fmaxf(fmaxf(rgb[0], rgb[1]), rgb[2]), 1e38f);
    frexpf(most * (1 + 0x1p-9f), &exponent);
    bool black = most < 1e-32f;
    for (size_t c = 0; c < 3; c++)
        rgbe[c * stride] = black ? 0 : (uint8_t)fminf(ldexpf(rgb[c], 8 - exponent) + 0.5f, 255);
    rgbe[3 * stride] = black ? 0 : (uint8_t)(exponent + 128);
}

static size_t run_at(const uint8_t *at, const uint8_t *end) {
    size_t length = 1;
    while (length < 127 && at + length < end && at[length] == at[0]) length++;
    return length;
}

static bool append_runs(Context *cx, const uint8_t *at, const uint8_t *end, Bytes *file) {
    enum { LEAST_RUN = 4 };
    for (size_t length; at < end; at += length) {
        length = run_at(at, end);
        bool same = length >= LEAST_RUN;
        while (!same && length < 128 && at + length < end && run_at(at + length, end) < LEAST_RUN) length++;
        if (!array_push(cx, file, (uint8_t)(same ? 128 + length : length)) ||
            !bytes_append(cx, file, at, same ? 1 : length))
            return false;
    }
    return true;
}

bool hdr_encode(Context *cx, const Image *image, Bytes *file) {
    char header[LINE_SIZE * 2];
    size_t width = image->width;
    int length =
        snprintf(header, sizeof header, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %u +X %zu\n", image->height, width);
    bool runs = width >= 8; // The format has none in narrower rows.
    const uint8_t mark[] = {2, 2, (uint8_t)(width >> 8), (uint8_t)width};
    OWNED uint8_t *row = NEW(cx, uint8_t, 4 * width);
    bool ok = row && bytes_append(cx, file, header, (size_t)length);
    for (size_t y = 0; ok && y < image->height; y++) {
        for (size_t x = 0; x < width; x++)
            encode_pixel((const float *)image->pixels + 4 * (y * width + x), row + (runs ? x : 4 * x),
                         runs ? width : 1);
        ok = runs ? bytes_append(cx, file, mark, sizeof mark) : bytes_append(cx, file, row, 4 * width);
        for (size_t c = 0; ok && runs && c < 4; c++) ok = append_runs(cx, row + c * width, row + (c + 1) * width, file);
    }
    return ok;
}
