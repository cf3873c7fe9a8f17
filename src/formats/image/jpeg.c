// JPEG, through libjpeg-turbo.
#include "formats/image/readers.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

// Encoders write about ten. Each costs a pass over the image, and takes only a few bytes of the file.
#define MAX_SCANS 100

typedef struct Decoder {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    Context *cx;
    jmp_buf failure;
} Decoder;

static void on_error(j_common_ptr jpeg) {
    Decoder *decoder = (Decoder *)jpeg;
    char message[JMSG_LENGTH_MAX] = "the file is cut off";
    if (jpeg->err->msg_code != JWRN_JPEG_EOF) jpeg->err->format_message(jpeg, message);
    lx_status status = jpeg->err->msg_code == JERR_OUT_OF_MEMORY ? LX_ERROR_OUT_OF_MEMORY : LX_ERROR_BAD_FILE;
    error_set(decoder->cx, status, "bad JPEG: %s", message);
    longjmp(decoder->failure, 1);
}

// libjpeg makes up missing pixels, with only a warning. Its other warnings are about quirks that viewers accept.
static void on_message(j_common_ptr jpeg, int level) {
    int code = jpeg->err->msg_code;
    bool pixels_lost =
        code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_MUST_RESYNC || code == JWRN_HUFF_BAD_CODE;
    if (level < 0 && pixels_lost) on_error(jpeg);
}

static void on_progress(j_common_ptr jpeg) {
    Decoder *decoder = (Decoder *)jpeg;
    if (decoder->jpeg.input_scan_number <= MAX_SCANS) return;
    error_set(decoder->cx, LX_ERROR_LIMIT, "the JPEG has more than %d scans", MAX_SCANS);
    longjmp(decoder->failure, 1);
}

// Adobe's files store CMYK inverted.
static void rgba_from_cmyk(uint8_t *row, size_t width, bool adobe) {
    unsigned flip = adobe ? 0 : 255;
    for (uint8_t *pixel = row; pixel < row + 4 * width; pixel += 4) {
        for (int c = 0; c < 3; c++) pixel[c] = (uint8_t)(((pixel[c] ^ flip) * (pixel[3] ^ flip) + 127) / 255);
        pixel[3] = 255;
    }
}

static void read_rows(struct jpeg_decompress_struct *jpeg, const Raster *raster) {
    bool inks = jpeg->jpeg_color_space == JCS_CMYK || jpeg->jpeg_color_space == JCS_YCCK;
    jpeg->out_color_space = inks ? JCS_CMYK : JCS_EXT_RGBA;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        uint8_t *row = raster_row(raster, jpeg->output_scanline);
        jpeg_read_scanlines(jpeg, &row, 1);
        if (inks) rgba_from_cmyk(row, raster->width, jpeg->saw_Adobe_marker);
    }
    jpeg_finish_decompress(jpeg);
}

static bool read_file(Decoder *decoder, Span file, Raster *raster) {
    if (setjmp(decoder->failure)) return false;
    jpeg_create_decompress(&decoder->jpeg);
    decoder->jpeg.progress = &decoder->progress;
    jpeg_mem_src(&decoder->jpeg, file.at, file.size);
    jpeg_read_header(&decoder->jpeg, TRUE);
    raster->width = decoder->jpeg.image_width;
    raster->height = decoder->jpeg.image_height;
    // Browsers do not read arithmetic coding, and with it libjpeg cannot tell a cut-off scan from a whole one.
    if (decoder->jpeg.arith_code)
        return fail(decoder->cx, LX_ERROR_UNSUPPORTED, "the JPEG uses arithmetic coding; save it as a standard one");
    if (raster->pixels) read_rows(&decoder->jpeg, raster);
    return true;
}

bool jpeg_read(Context *cx, Span file, Raster *raster) {
    Decoder decoder = {.cx = cx, .progress.progress_monitor = on_progress};
    decoder.jpeg.err = jpeg_std_error(&decoder.errors);
    decoder.errors.error_exit = on_error;
    decoder.errors.emit_message = on_message;
    bool ok = read_file(&decoder, file, raster);
    jpeg_destroy_decompress(&decoder.jpeg);
    return ok;
}
