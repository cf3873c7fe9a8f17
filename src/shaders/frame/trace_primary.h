// Kernel: traces a camera ray for each pixel, and fills the visibility buffer.
#ifndef SHADERS_FRAME_TRACE_PRIMARY_H
#define SHADERS_FRAME_TRACE_PRIMARY_H

#include "shaders/frame/visibility.h"

#define KERNEL_IS_HOT
FN void trace_primary(FrameArgs args, uint index) {
    View view = AT(args.view, 0);
    uint pixel = pixel_of(view, args.first_index + index);
    if (pixel == NONE) return;
    Ray ray = camera_ray(view, pixel, ALL_POINTS, pixel_sampler(view, pixel, args.sample_index));
    AT(args.visibility, pixel) =
        visibility_sample(trace_transparent(args.scene, ray, STOP_AT_OPAQUE), pixel, ALL_POINTS);
}

#endif
