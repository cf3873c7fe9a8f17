// Pass: auto exposure from a luminance histogram, and local exposure for the regions that it would leave white.
//
// Local exposure lowers the mean brightness of a region and keeps its detail. The mean is a bilateral filter's, so a
// dark pillar gets no halo. Chen, Paris and Durand, "Real-time Edge-Aware Image Processing with the Bilateral Grid",
// 2007.
#include "render/effects.h"

#include "shaders/post/local_exposure.h"

#define METERED_PIXELS 65536
#define MOST_BACKLIGHT 2.0f // Stops by which a sky may be taken past middle grey.
#define SUBJECT_LIFT 0.7f   // Stops more for a thing that stands alone, as in a studio.
#define USUAL_ALBEDO 0.4f
#define PAINT_LIFT 0.8f // Stops more for each stop by which the paint is paler than that.
#define ZONES (HISTOGRAM_ZONES * HISTOGRAM_ZONES)

// In stops from the image's white.
#define LOCAL_EXPOSURE_FIRST (-6.0f)
#define LOCAL_EXPOSURE_KNEE (-2.3f)
#define LOCAL_EXPOSURE_TOP (-0.6f)
#define MAX_LOCAL_EXPOSURE 0.75f // Of a region's stops above the knee.

typedef struct Histograms {
    uint32_t whole[HISTOGRAM_BINS], surfaces[HISTOGRAM_BINS];
    uint32_t zones[ZONES][HISTOGRAM_STOPS];
} Histograms;

// The mean of the logarithm of brightness, over the pixels that rank between two fractions.
static float mean_stop(const uint32_t *histogram, double from, double to) {
    double total = 0, below = 0, sum = 0;
    for (uint32_t bin = 0; bin < HISTOGRAM_BINS; bin++) total += histogram[bin];
    if (total == 0) return NAN;
    for (uint32_t bin = 0; bin < HISTOGRAM_BINS; bin++) {
        double above = below + histogram[bin] / total;
        sum += fmax(fmin(above, to) - fmax(below, from), 0) * (bin + 0.5);
        below = above;
    }
    return (float)(sum / (to - from)) / HISTOGRAM_BINS_PER_STOP + HISTOGRAM_LOWEST_STOP;
}

static float background_share(const Histograms *histograms) {
    uint32_t whole = 0, surfaces = 0;
    for (uint32_t bin = 0; bin < HISTOGRAM_BINS; bin++) {
        whole += histograms->whole[bin];
        surfaces += histograms->surfaces[bin];
    }
    return 1 - (float)surfaces / (float)whole;
}

// Filters each line of the grid that runs along `stride`.
static void blur_grid(vec2 grid[ZONES * LOCAL_EXPOSURE_STOPS], int stride) {
    _Static_assert(HISTOGRAM_ZONES == LOCAL_EXPOSURE_STOPS, "the grid is a cube");
    static const float weights[] = {1, 4, 6, 4, 1};
    const int side = LOCAL_EXPOSURE_STOPS;
    for (int line = 0; line < side * side; line++) {
        vec2 *first = &grid[line / stride * stride * side + line % stride], padded[LOCAL_EXPOSURE_STOPS + 4] = {0};
        for (int i = 0; i < side; i++) padded[i + 2] = first[i * stride];
        for (int i = 0; i < side; i++) {
            first[i * stride] = vec2(0, 0);
            for (int k = 0; k < 5; k++) first[i * stride] += padded[i + k] * weights[k];
        }
    }
}

// `white` and `brightest` are stops of nits.
static bool apply_local_exposure(Context *cx, Frame *frame, const Histograms *histograms, float white, float brightest,
                                 float strength) {
    int first_bin =
        (int)clampf(white + LOCAL_EXPOSURE_FIRST - HISTOGRAM_LOWEST_STOP, 0, HISTOGRAM_STOPS - LOCAL_EXPOSURE_STOPS);
    float first_stop = (float)first_bin + HISTOGRAM_LOWEST_STOP, knee = white + LOCAL_EXPOSURE_KNEE;
    vec2 grid[ZONES * LOCAL_EXPOSURE_STOPS]; // A weight, and the stop times it.
    for (uint32_t i = 0; i < COUNT_OF(grid); i++) {
        uint32_t zone = i / LOCAL_EXPOSURE_STOPS, stop = i % LOCAL_EXPOSURE_STOPS;
        float weight = (float)histograms->zones[zone][first_bin + stop] + 1e-3f;
        grid[i] = vec2(1, first_stop + (float)stop + 0.5f) * weight;
    }
    for (int stride = 1; stride < (int)COUNT_OF(grid); stride *= LOCAL_EXPOSURE_STOPS) blur_grid(grid, stride);

    float table[COUNT_OF(grid)], pixels = 0, stops = 0;
    for (size_t i = 0; i < COUNT_OF(grid); i++) {
        float above = minf(grid[i][1] / grid[i][0], brightest + 1) - knee;
        table[i] = strength * (above > 1 ? above : square(maxf(above + 1, 0)) / 4);
    }
    for (int zone = 0; zone < (int)ZONES; zone++) {
        for (int bin = 0; bin < (int)HISTOGRAM_STOPS; bin++) {
            float count = (float)histograms->zones[zone][bin];
            pixels += count;
            stops +=
                count * table[zone * (int)LOCAL_EXPOSURE_STOPS + clampi(bin - first_bin, 0, LOCAL_EXPOSURE_STOPS - 1)];
        }
    }
    frame->report.mean_exposure *= exp2f(-stops / maxf(pixels, 1));
    if (!frame_reserve(cx, frame, FRAME_LOCAL_EXPOSURE_TABLE, sizeof table) ||
        !buffer_write(cx, &frame->buffers[FRAME_LOCAL_EXPOSURE_TABLE], 0, table, sizeof table))
        return false;
    frame->local_exposure = (LocalExposure){frame_address(frame, FRAME_LOCAL_EXPOSURE_TABLE), first_stop, 0};
    LocalExposureArgs args = {.source = frame_light(frame), .grid = frame->local_exposure};
    args.target = frame_next_effect(cx, frame);
    return args.target && RUN_KERNEL(cx, frame->device, local_exposure, &args, frame_pixels(frame));
}

// The stop of nits that should be white. NaN for a black frame.
static float metered_white(const Frame *frame, const Histograms *histograms) {
    // Middle tones go to middle grey, unless that would take a tenth of the image far past white.
    float middle = mean_stop(histograms->whole, 0.25, 0.9), bright = mean_stop(histograms->whole, 0.85, 0.95);
    if (isnan(middle)) return NAN;
    // A thing against a bright sky is the subject, and would be left dull.
    float subject = mean_stop(histograms->surfaces, 0.25, 0.9);
    if (!isnan(subject))
        middle = clampf(subject - SUBJECT_LIFT * background_share(histograms), middle - MOST_BACKLIGHT, middle);
    // A white room should not come out grey.
    middle -= PAINT_LIFT * frame->metered.coverage * log2f(maxf(frame->metered.albedo / USUAL_ALBEDO, 1));
    return maxf(middle - log2f(0.2f), bright - log2f(1.2f) - 2 * frame_environment(frame)->highlight_recovery);
}

static bool auto_exposure(Context *cx, Frame *frame) {
    const lx_environment *environment = frame_environment(frame);
    frame->report.mean_exposure = frame->report.exposure = environment->exposure;
    if (!environment->auto_exposure) return true;
    Histograms histograms;
    uint32_t pixels = frame_pixels(frame);
    const Buffer *bins = &frame->buffers[FRAME_HISTOGRAM];
    if (!frame_reserve(cx, frame, FRAME_HISTOGRAM, sizeof histograms) || !buffer_clear(cx, bins)) return false;
    LuminanceHistogramArgs args = {frame_light(frame), frame_address(frame, FRAME_VISIBILITY), bins->address,
                                   .stride = maxu(pixels / METERED_PIXELS, 1)};
    if (!RUN_KERNEL(cx, frame->device, luminance_histogram, &args, pixels / args.stride) ||
        !buffer_read(cx, bins, 0, &histograms, sizeof histograms))
        return false;

    float white = adapt(frame, ADAPTED_WHITE, metered_white(frame, &histograms));
    if (isnan(white)) return true;
    frame->report.mean_exposure = frame->report.exposure *= exp2f(-white);

    // The top 1.5 % are left out, so that lights and glints do not count.
    float brightest = adapt(frame, ADAPTED_BRIGHTEST, mean_stop(histograms.whole, 0.95, 0.985));
    float excess = maxf(brightest - white - LOCAL_EXPOSURE_TOP, 0);
    if (environment->highlight_recovery <= 0) return true;
    float strength = environment->highlight_recovery *
                     minf(excess / (excess + LOCAL_EXPOSURE_TOP - LOCAL_EXPOSURE_KNEE), MAX_LOCAL_EXPOSURE);
    return frame_reserve_scratch(cx, frame, frame_images_bytes(frame)) &&
           (excess <= 0 || apply_local_exposure(cx, frame, &histograms, white, brightest, strength));
}

const Pass auto_exposure_pass = {"auto_exposure", .wanted = frame_shows_light, .run = auto_exposure,
                                 PASS_KERNELS(KERNEL_luminance_histogram, KERNEL_local_exposure)};
