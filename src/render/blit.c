// Pass: converts the tone-mapped image to the output's format.
#include "render/frame.h"

#include "shaders/post/blit_output.h"

static bool blit(Context *cx, Frame *frame) {
    if (!frame_reserve(cx, frame, FRAME_OUTPUT, frame_pixels(frame) * sizeof(uint32_t))) return false;
    BlitOutputArgs args = {.image = frame_address(frame, FRAME_LDR),
                           .target = frame_address(frame, FRAME_OUTPUT),
                           .image_width = frame->width,
                           .image_height = frame->height,
                           .width = frame->width,
                           .height = frame->height,
                           .blue_first = frame->options.format == LX_OUTPUT_BGRA8,
                           .linear = !frame->options.srgb};
    return RUN_KERNEL(cx, frame->device, blit_output, &args, frame_pixels(frame));
}

const Pass blit_pass = {"blit", .wanted = frame_converts_output, .run = blit, .pixel_bytes = sizeof(uint32_t),
                        PASS_KERNELS(KERNEL_blit_output)};
