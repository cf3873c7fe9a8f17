// Pass: chooses the multiplier that makes a frame's radiance look right, and burns in what it would leave white.
//
// Burning lowers the mean brightness of a region and keeps the detail on it, as a printer's hand would. The mean is a
// bilateral filter's, so a dark pillar gets no halo. Chen, Paris and Durand, "Real-time Edge-Aware Image Processing
// with the Bilateral Grid", 2007.
#include "render/effects.h"

#include "kernels/burn_pixels.h"

#define METERED_PIXELS 65536
#define MOST_BACKLIGHT 2.0f // Stops by which a sky may be taken past middle grey.
#define SUBJECT_LIFT 0.7f   // Stops more for a thing that stands alone, as in a studio.
#define ZONES (METER_ZONES * METER_ZONES)

// In stops from the picture's white.
#define BURN_FIRST (-6.0f)
#define BURN_KNEE (-2.3f)
#define BURN_TOP (-0.6f)
#define MOST_BURN 0.75f // Of a region's stops above the knee.

typedef struct Histograms {
    uint32_t whole[METER_BINS], surfaces[METER_BINS];
    uint32_t zones[ZONES][METER_STOPS];
} Histograms;

// The mean of the logarithm of brightness, over the pixels that rank between two fractions.
static float mean_stop(const uint32_t *histogram, double from, double to) {
    double total = 0, below = 0, sum = 0;
    for (uint32_t bin = 0; bin < METER_BINS; bin++) total += histogram[bin];
    if (total == 0) return NAN;
    for (uint32_t bin = 0; bin < METER_BINS; bin++) {
        double above = below + histogram[bin] / total;
        sum += fmax(fmin(above, to) - fmax(below, from), 0) * (bin + 0.5);
        below = above;
    }
    return (float)(sum / (to - from)) / METER_BINS_A_STOP + METER_LOWEST_STOP;
}

static float backdrop_share(const Histograms *histograms) {
    uint32_t whole = 0, surfaces = 0;
    for (uint32_t bin = 0; bin < METER_BINS; bin++) {
        whole += histograms->whole[bin];
        surfaces += histograms->surfaces[bin];
    }
    return 1 - (float)surfaces / (float)whole;
}

// Filters each line of the grid that runs along `stride`.
static void blur_grid(vec2 grid[ZONES * BURN_STOPS], int stride) {
    _Static_assert(METER_ZONES == BURN_STOPS, "the grid is a cube");
    static const float weights[] = {1, 4, 6, 4, 1};
    const int side = BURN_STOPS;
    for (int line = 0; line < side * side; line++) {
        vec2 *first = &grid[line / stride * stride * side + line % stride], padded[BURN_STOPS + 4] = {0};
        for (int i = 0; i < side; i++) padded[i + 2] = first[i * stride];
        for (int i = 0; i < side; i++) {
            first[i * stride] = vec2(0, 0);
            for (int k = 0; k < 5; k++) first[i * stride] += padded[i + k] * weights[k];
        }
    }
}

// `white` and `brightest` are stops of nits.
static bool burn(Context *cx, Frame *frame, const Histograms *histograms, float white, float brightest,
                 float strength) {
    int first_bin = (int)clampf(white + BURN_FIRST - METER_LOWEST_STOP, 0, METER_STOPS - BURN_STOPS);
    float first_stop = (float)first_bin + METER_LOWEST_STOP, knee = white + BURN_KNEE;
    vec2 grid[ZONES * BURN_STOPS]; // A weight, and the stop times it.
    for (uint32_t i = 0; i < COUNT_OF(grid); i++) {
        uint32_t zone = i / BURN_STOPS, stop = i % BURN_STOPS;
        float weight = (float)histograms->zones[zone][first_bin + stop] + 1e-3f;
        grid[i] = vec2(1, first_stop + (float)stop + 0.5f) * weight;
    }
    for (int stride = 1; stride < (int)COUNT_OF(grid); stride *= BURN_STOPS) blur_grid(grid, stride);

    float table[COUNT_OF(grid)];
    for (size_t i = 0; i < COUNT_OF(grid); i++) {
        float above = minf(grid[i][1] / grid[i][0], brightest + 1) - knee;
        table[i] = strength * (above > 1 ? above : square(maxf(above + 1, 0)) / 4);
    }
    if (!frame_reserve(cx, frame, FRAME_BURN_TABLE, sizeof table) ||
        !buffer_write(cx, &frame->buffers[FRAME_BURN_TABLE], 0, table, sizeof table))
        return false;
    BurnPixelsArgs args = {frame_light(frame), frame_address(frame, FRAME_BURNT),
                           frame_address(frame, FRAME_BURN_TABLE), first_stop};
    frame->light = FRAME_BURNT;
    return RUN_KERNEL(cx, frame->device, burn_pixels, &args, frame_pixels(frame));
}

static bool meter(Context *cx, Frame *frame) {
    const lx_environment *environment = frame_environment(frame);
    frame->report.exposure = environment->exposure;
    if (!environment->auto_exposure) return true;
    Histograms histograms;
    uint32_t pixels = frame_pixels(frame);
    const Buffer *bins = &frame->buffers[FRAME_HISTOGRAM];
    if (!frame_reserve(cx, frame, FRAME_HISTOGRAM, sizeof histograms) || !buffer_clear(cx, bins)) return false;
    MeterPixelsArgs args = {frame_light(frame), frame_address(frame, FRAME_SIGHTS), bins->address,
                            .stride = maxu(pixels / METERED_PIXELS, 1)};
    if (!RUN_KERNEL(cx, frame->device, meter_pixels, &args, pixels / args.stride) ||
        !buffer_read(cx, bins, 0, &histograms, sizeof histograms))
        return false;

    // Middle tones go to middle grey, unless that would take a tenth of the picture far past white.
    float middle = mean_stop(histograms.whole, 0.25, 0.9), bright = mean_stop(histograms.whole, 0.85, 0.95);
    if (isnan(middle)) return true;
    // A thing against a bright sky is the subject, and would be left dull.
    float subject = mean_stop(histograms.surfaces, 0.25, 0.9);
    if (!isnan(subject))
        middle = clampf(subject - SUBJECT_LIFT * backdrop_share(&histograms), middle - MOST_BACKLIGHT, middle);
    float white = maxf(middle - log2f(0.2f), bright - log2f(1.2f) - 2 * environment->highlight_recovery);
    frame->report.exposure *= exp2f(-white);

    // Lamps and glints are too few to count.
    float brightest = mean_stop(histograms.whole, 0.95, 0.985);
    float excess = maxf(brightest - white - BURN_TOP, 0);
    if (environment->highlight_recovery <= 0) return true;
    float strength = environment->highlight_recovery * minf(excess / (excess + BURN_TOP - BURN_KNEE), MOST_BURN);
    return frame_reserve(cx, frame, FRAME_BURNT, pixels * sizeof(Float4)) &&
           (excess <= 0 || burn(cx, frame, &histograms, white, brightest, strength));
}

const Pass meter_pass = {"meter", .wanted = frame_shows_light, .run = meter,
                         PASS_KERNELS(KERNEL_meter_pixels, KERNEL_burn_pixels)};
