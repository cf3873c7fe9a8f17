// Kernel: traces a pixel's coverage points. What the first sees goes to the visibility buffer, and any other surfaces
// to the list of edges.
#ifndef SHADERS_FRAME_TRACE_COVERAGE_H
#define SHADERS_FRAME_TRACE_COVERAGE_H

#include "shaders/frame/visibility.h"

#define SAME_TRANSMITTANCE 0.01f // What glass reflects changes by less than this across a pixel, but at its outline.

#define KERNEL_IS_HOT
FN void trace_coverage(CoverageArgs args, uint index) {
    View view = AT(args.view, 0);
    uint pixel = is_null(args.edge_pixels) ? pixel_of(view, index) : AT(args.edge_pixels, index), found = 0u;
    if (pixel == NONE) return;
    Sampler rng = pixel_sampler(view, pixel, 0u);

    // Coverage points that see one triangle with much the same transmittance merge into one sample, at their centroid.
    VisibilitySample visibility[COVERAGE_POINTS];
    float transmitted_to[COVERAGE_POINTS];
    for (uint point = 0u; point < COVERAGE_POINTS; point++) {
        uint points = 1u << point, layer = 0u;
        TransparentHit traced = trace_transparent(args.scene, camera_ray(view, pixel, points, rng), STOP_AT_OPAQUE);
        float transmitted = luminance(traced.transmittance);
        VisibilitySample visible = visibility_sample(traced, pixel, points);
        while (layer < found &&
               (visibility[layer].instance != visible.instance || visibility[layer].element != visible.element ||
                visibility[layer].flags != visible.flags ||
                fabsf(transmitted_to[layer] - transmitted) > SAME_TRANSMITTANCE))
            layer++;
        if (layer < found) {
            VisibilitySample earlier = visibility[layer];
            float weight = 1.0f / (1.0f + coverage_count(earlier.pixel_coverage));
            vec2 before = unpack2(earlier.barycentrics);
            visible.distance = lerp(earlier.distance, visible.distance, weight);
            visible.barycentrics = pack2(before + (traced.hit.barycentrics - before) * weight);
            visible.pixel_coverage |= earlier.pixel_coverage;
        }
        visibility[layer] = visible;
        transmitted_to[layer] = transmitted;
        found = maxu(found, layer + 1u);
    }
    AT(args.visibility, pixel) = visibility[0];
    uint first = found > 1u ? atomic_add(AT(args.count, 0), found - 1u) : 0u;
    for (uint layer = 1u; layer < found; layer++) AT(args.edges, first + layer - 1u) = visibility[layer];
}

#endif
