// Kernel: fills the visibility buffer.
#ifndef KERNELS_SEE_PIXELS_H
#define KERNELS_SEE_PIXELS_H

#include "kernels/passage.h"
#include "kernels/view.h"

FN void see_pixels(FrameArgs args, uint index) {
    View view = AT(args.view, 0);
    uint pixel = args.first_pixel + index;
    Ray ray = camera_ray(view, pixel, pixel_dice(view, pixel, args.sample_index));
    Hit hit = follow(args.scene, ray, NEVER_BY_CHANCE).hit;
    Sight sight = {hit.part, hit.element, hit.distance, pack2(hit.where)};
    AT(args.sights, index) = sight;
}

#endif
