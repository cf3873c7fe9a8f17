// Pass: puts the picture into the output's format.
#include "render/frame.h"

#include "kernels/deliver_pixels.h"

static bool deliver(Context *cx, Frame *frame) {
    if (!frame_reserve(cx, frame, FRAME_OUTPUT, frame_pixels(frame) * sizeof(uint32_t))) return false;
    DeliverPixelsArgs args = {.picture = frame_address(frame, FRAME_PICTURE),
                              .target = frame_address(frame, FRAME_OUTPUT),
                              .picture_width = frame->width,
                              .picture_height = frame->height,
                              .width = frame->width,
                              .height = frame->height,
                              .blue_first = frame->options.format == LX_OUTPUT_BGRA8,
                              .linear = !frame->options.srgb};
    return RUN_KERNEL(cx, frame->device, deliver_pixels, &args, frame_pixels(frame));
}

const Pass deliver_pass = {"deliver", .wanted = frame_converts_output, .run = deliver,
                           PASS_KERNELS(KERNEL_deliver_pixels)};
