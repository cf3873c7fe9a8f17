// Pass: chooses the multiplier that makes a frame's radiance look right.
#include "render/frame.h"

#include "kernels/meter_pixels.h"

#define METERED_PIXELS 65536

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

static bool meter(Context *cx, Frame *frame) {
    frame->report.exposure = frame_environment(frame)->exposure;
    if (!frame_environment(frame)->auto_exposure) return true;
    uint32_t histogram[METER_BINS], pixels = frame_pixels(frame);
    const Buffer *bins = &frame->buffers[FRAME_HISTOGRAM];
    if (!frame_reserve(cx, frame, FRAME_HISTOGRAM, sizeof histogram) || !buffer_clear(cx, bins)) return false;
    MeterPixelsArgs args = {.radiance = frame_address(frame, FRAME_RADIANCE),
                            .histogram = bins->address,
                            .stride = maxu(pixels / METERED_PIXELS, 1)};
    if (!RUN_KERNEL(cx, frame->device, meter_pixels, &args, pixels / args.stride) ||
        !buffer_read(cx, bins, 0, histogram, sizeof histogram))
        return false;

    // Middle tones go to middle grey, unless that would burn out more than lamps and patches of sun.
    float middle = mean_stop(histogram, 0.25, 0.9), bright = mean_stop(histogram, 0.85, 0.95);
    if (!isnan(middle)) frame->report.exposure *= minf(0.2f * exp2f(-middle), 1.2f * exp2f(-bright));
    return true;
}

const Pass meter_pass = {"meter", .wanted = frame_shows_light, .run = meter, PASS_KERNELS(KERNEL_meter_pixels)};
