// Pass: meters the light that reaches what the main camera sees, which is its radiance over its albedo. So automatic
// exposure and white balance can tell light from paint, as a photographer does with a grey card.
#include "render/frame.h"

#include "shaders/post/meter_light.h"

#define READINGS 2048
#define BRIGHTEST_READING 4.0f // Times the mean, so that a glint or a patch of sun does not decide.
#define DARKEST_PAINT 0.02f    // A channel that reflects less says little of the light.

static bool is_usable(const LightReading *reading) {
    vec3 sum = unpack3(reading->radiance) + unpack3(reading->lamps) + unpack3(reading->daylight);
    return luminance(unpack3(reading->albedo)) > 0 && isfinite(luminance(sum));
}

static MeteredLight mean_of(const LightReading *readings, uint32_t count) {
    float used = 0, nits = 0;
    for (const LightReading *at = readings; at < readings + count; at++)
        if (is_usable(at)) used++, nits += luminance(unpack3(at->radiance));
    MeteredLight mean = {0};
    if (!(nits > 0)) return mean;
    vec3 radiance = {0}, albedo = {0};
    for (const LightReading *at = readings; at < readings + count; at++) {
        if (!is_usable(at)) continue;
        radiance += unpack3(at->radiance) * minf(BRIGHTEST_READING * nits / used / luminance(unpack3(at->radiance)), 1);
        albedo += unpack3(at->albedo);
        mean.distance += at->distance / used;
        mean.lamps += unpack3(at->lamps) / used;
        mean.daylight += unpack3(at->daylight) / used;
    }
    mean.albedo = luminance(albedo) / used;
    mean.coverage = used / (float)count;
    float grey = DARKEST_PAINT * largest(albedo);
    mean.light = PI * (radiance + grey * (luminance(radiance) / luminance(albedo))) / (albedo + grey);
    return mean;
}

static bool meter(Context *cx, Frame *frame) {
    const Viewport *main = &frame->viewports.at[0];
    uint32_t pixels = main->view.width * main->view.height, count = minu(pixels, READINGS);
    const Buffer *buffer = &frame->buffers[FRAME_LIGHT_READINGS];
    if (!frame->readings) frame->readings = NEW(cx, LightReading, READINGS);
    LightReading *readings = frame->readings;
    if (!readings || !frame_reserve(cx, frame, FRAME_LIGHT_READINGS, READINGS * sizeof *readings)) return false;
    MeterLightArgs args = {.scene = frame->sync->scene.address,
                           .view = main->address,
                           .visibility = frame_address(frame, FRAME_VISIBILITY),
                           .radiance = frame_address(frame, FRAME_RADIANCE),
                           .readings = buffer->address,
                           .pixels = pixels,
                           .count = count};
    if (!buffer_clear(cx, buffer) || !RUN_KERNEL(cx, frame->device, meter_light, &args, count) ||
        !buffer_read(cx, buffer, 0, readings, count * sizeof *readings))
        return false;

    frame->metered = mean_of(readings, count);
    return true;
}

static bool wants_meter(const Frame *frame) {
    const lx_environment *environment = frame_environment(frame);
    return (environment->auto_exposure || environment->auto_white_balance) && frame->options.show == LX_SHOW_LIT &&
           frame_shows_light(frame) && frame->viewports.count;
}

const Pass light_meter_pass = {"light_meter", .wanted = wants_meter, .run = meter, PASS_KERNELS(KERNEL_meter_light)};
