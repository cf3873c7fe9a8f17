// Reduces a render to 160 x 90, which averages out most of its noise, and holds it to a golden image.
//
//     golden_compare RENDER.png GOLDEN.png PREFIX    on a mismatch, writes PREFIX.actual.png and PREFIX.difference.png
//     golden_compare RENDER.png GOLDEN.png           writes the golden image
#include "base/vector.h"
#include "formats/image_file.h"

#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 160, HEIGHT = 90, DIFFERENCE_GAIN = 8 };

// The tolerance, in levels of 255. A pixel's error is that of its worst channel. The mean catches a change of light or
// colour, and the outliers a change to something small.
enum { MAX_MEAN_ERROR = 1, OUTLIER_ERROR = 16, MAX_OUTLIERS = 4 };

typedef uint8_t Thumbnail[HEIGHT][WIDTH][4];

// With a box filter.
static bool read_reduced(Context *cx, const char *path, Thumbnail reduced) {
    OWNED Bytes file = {0};
    HELD Image *image =
        file_read(cx, path, SIZE_MAX, &file) ? image_decode(cx, path, (Span){file.at, file.count}) : NULL;
    if (!image) return false;
    if (image->format != LX_PIXELS_RGBA8 || image->width < WIDTH || image->height < HEIGHT)
        return fail(cx, LX_ERROR_BAD_FILE, "%s is no 8-bit image of at least %d x %d", path, WIDTH, HEIGHT);

    uint32_t sums[HEIGHT][WIDTH][4] = {0}, counts[HEIGHT][WIDTH] = {0};
    const uint8_t *channel = image->pixels;
    for (size_t y = 0; y < image->height; y++) {
        for (size_t x = 0; x < image->width; x++) {
            size_t row = y * HEIGHT / image->height, column = x * WIDTH / image->width;
            for (int c = 0; c < 4; c++) sums[row][column][c] += *channel++;
            counts[row][column]++;
        }
    }
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int c = 0; c < 4; c++) reduced[y][x][c] = (uint8_t)((sums[y][x][c] + counts[y][x] / 2) / counts[y][x]);
    return true;
}

static bool write_png(Context *cx, const char *prefix, const char *suffix, Thumbnail pixels) {
    char path[4096];
    snprintf(path, sizeof path, "%s%s", prefix, suffix);
    OWNED Bytes file = {0};
    Image image = {.width = WIDTH, .height = HEIGHT, .format = LX_PIXELS_RGBA8, .pixels = pixels};
    return png_encode(cx, &image, &file) && file_write(cx, path, &(Span){file.at, file.count}, 1);
}

static bool compare(Context *cx, Thumbnail actual, const char *golden_path, const char *prefix) {
    Thumbnail golden, difference;
    if (!read_reduced(cx, golden_path, golden)) return false;
    int sum = 0, outliers = 0;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            int worst = 0;
            for (int c = 0; c < 4; c++) {
                int error = abs(actual[y][x][c] - golden[y][x][c]);
                difference[y][x][c] = (uint8_t)(c == 3 ? 255 : mini(DIFFERENCE_GAIN * error, 255));
                worst = maxi(worst, error);
            }
            sum += worst;
            outliers += worst > OUTLIER_ERROR;
        }
    }
    printf("%s: the mean error is %.2f (%d allowed), and %d pixels are off by over %d (%d allowed)\n", golden_path,
           (double)sum / (WIDTH * HEIGHT), MAX_MEAN_ERROR, outliers, OUTLIER_ERROR, MAX_OUTLIERS);
    if (sum <= MAX_MEAN_ERROR * WIDTH * HEIGHT && outliers <= MAX_OUTLIERS) return true;
    return write_png(cx, prefix, ".actual.png", actual) && write_png(cx, prefix, ".difference.png", difference) &&
           fail(cx, LX_ERROR_BAD_FILE, "it does not match; see %s.actual.png and .difference.png", prefix);
}

int main(int argc, char **argv) {
    if (argc != 3 && argc != 4) return fputs("usage: golden_compare RENDER.png GOLDEN.png [PREFIX]\n", stderr), 2;
    Context cx;
    if (!context_open(&cx, &LX_DESC(lx_app_desc, .threads = 1))) return 1;
    Thumbnail actual;
    bool ok = read_reduced(&cx, argv[1], actual) &&
              (argc == 4 ? compare(&cx, actual, argv[2], argv[3]) : write_png(&cx, argv[2], "", actual));
    if (!ok) fprintf(stderr, "%s\n", cx.error.message);
    context_close(&cx);
    return !ok;
}
