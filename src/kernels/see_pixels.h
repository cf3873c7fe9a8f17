// Kernel: fills the visibility buffer.
#ifndef KERNELS_SEE_PIXELS_H
#define KERNELS_SEE_PIXELS_H

#include "kernels/passage.h"
#include "kernels/view.h"

#define KERNEL_IS_HOT
FN void see_pixels(FrameArgs args, uint index) {
    View view = AT(args.view, 0);
    uint pixel = pixel_of(view, args.first_index + index), found = 0u;
    if (pixel == NONE) return;
    Dice dice = pixel_dice(view, pixel, args.sample_index);

    // Points that see one triangle through the same veils become one sight, at their middle.
    Sight sights[COVERAGE_POINTS];
    float tints[COVERAGE_POINTS];
    for (uint point = 0u; point < view.coverage; point++) {
        uint points = view.coverage == 1u ? ALL_POINTS : 1u << point, layer = 0u;
        Passage passage = follow(args.scene, camera_ray(view, pixel, points, dice), NEVER_BY_CHANCE);
        Hit hit = passage.hit;
        float tint = luminance(passage.tint);
        Sight sight = {hit.part,
                       hit.part == NONE ? NONE : hit.element,
                       hit.distance,
                       pack2(hit.where),
                       pixel << 4 | points,
                       passage.veiled ? 1u : 0u};
        while (layer < found &&
               (sights[layer].part != sight.part || sights[layer].element != sight.element || tints[layer] != tint))
            layer++;
        if (layer < found) {
            Sight earlier = sights[layer];
            float weight = 1.0f / (1.0f + point_count(earlier.place));
            sight.distance = lerp(earlier.distance, sight.distance, weight);
            sight.where = pack2(unpack2(earlier.where) + (hit.where - unpack2(earlier.where)) * weight);
            sight.place |= earlier.place;
            sight.veiled |= earlier.veiled;
        }
        sights[layer] = sight;
        tints[layer] = tint;
        found = maxu(found, layer + 1u);
    }
    for (uint layer = 0u; layer < found; layer++) {
        if (layer == 0u) {
            AT(args.sights, pixel) = sights[layer];
        } else {
            uint entry = atomic_add(AT(args.counts, layer), 1u);
            AT(args.edges, (layer - 1u) * args.edge_room + entry) = sights[layer];
        }
    }
}

#endif
