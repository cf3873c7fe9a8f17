// Kernel: a plate at half the size, through the filter 1 3 3 1.
#ifndef KERNELS_HALVE_GLOW_H
#define KERNELS_HALVE_GLOW_H

#include "kernels/plate.h"

STRUCT(HalveGlowArgs) { Plate source, target; };

FN vec4 filtered_row(Plate plate, int x, int y) {
    return plate_at(plate, x - 1, y) + (plate_at(plate, x, y) + plate_at(plate, x + 1, y)) * 3.0f +
           plate_at(plate, x + 2, y);
}

FN void halve_glow(HalveGlowArgs args, uint index) {
    int x = 2 * to_int(index % args.target.width), y = 2 * to_int(index / args.target.width);
    vec4 sum = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    for (int row = -1; row <= 2; row++)
        sum += filtered_row(args.source, x, y + row) * (row == 0 || row == 1 ? 3.0f : 1.0f);
    AT(args.target.pixels, index) = pack4(sum * (1.0f / 64.0f));
}

#endif
