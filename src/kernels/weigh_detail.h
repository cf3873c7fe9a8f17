// Kernel: the energy of a texel's detail, and of the noise in that.
#ifndef KERNELS_WEIGH_DETAIL_H
#define KERNELS_WEIGH_DETAIL_H

#include "kernels/denoise.h"

FN void weigh_detail(DenoiseArgs args, uint cell) {
    vec4 x = detail_along(args, cell, 0u), y = detail_along(args, cell, 1u);
    AT(args.energies, cell) = pack4(vec4(dot(xyz(x), xyz(x)), dot(xyz(y), xyz(y)), square(x[3]), square(y[3])));
}

#endif
