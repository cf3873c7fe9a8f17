// Kernel: traces camera rays, and fills the visibility buffer.
#ifndef SHADERS_FRAME_TRACE_PRIMARY_H
#define SHADERS_FRAME_TRACE_PRIMARY_H

#include "shaders/frame/camera.h"
#include "shaders/material/transparency.h"

#define SAME_TRANSMITTANCE 0.01f // What glass reflects changes by less than this across a pixel, but at its outline.

#define KERNEL_IS_HOT
FN void trace_primary(FrameArgs args, uint index) {
    View view = AT(args.view, 0);
    uint pixel = pixel_of(view, args.first_index + index), found = 0u;
    if (pixel == NONE) return;
    Sampler rng = pixel_sampler(view, pixel, args.sample_index);

    // Coverage points that see one triangle with much the same transmittance merge into one sample, at their centroid.
    VisibilitySample visibility[COVERAGE_POINTS];
    float transmitted_to[COVERAGE_POINTS];
    for (uint point = 0u; point < view.coverage; point++) {
        uint points = view.coverage == 1u ? ALL_POINTS : 1u << point, layer = 0u;
        TransparentHit traced = trace_transparent(args.scene, camera_ray(view, pixel, points, rng), STOP_AT_OPAQUE);
        Hit hit = traced.hit;
        float transmitted = luminance(traced.transmittance);
        VisibilitySample visible = {hit.instance,        hit.instance == NONE ? NONE : hit.element,
                                    hit.distance,        pack2(hit.barycentrics),
                                    pixel << 4 | points, traced.behind_transparency ? 1u : 0u};
        while (layer < found &&
               (visibility[layer].instance != visible.instance || visibility[layer].element != visible.element ||
                visibility[layer].behind_transparency != visible.behind_transparency ||
                fabsf(transmitted_to[layer] - transmitted) > SAME_TRANSMITTANCE))
            layer++;
        if (layer < found) {
            VisibilitySample earlier = visibility[layer];
            float weight = 1.0f / (1.0f + coverage_count(earlier.pixel_coverage));
            visible.distance = lerp(earlier.distance, visible.distance, weight);
            visible.barycentrics =
                pack2(unpack2(earlier.barycentrics) + (hit.barycentrics - unpack2(earlier.barycentrics)) * weight);
            visible.pixel_coverage |= earlier.pixel_coverage;
        }
        visibility[layer] = visible;
        transmitted_to[layer] = transmitted;
        found = maxu(found, layer + 1u);
    }
    for (uint layer = 0u; layer < found; layer++) {
        if (layer == 0u) {
            AT(args.visibility, pixel) = visibility[layer];
        } else {
            uint entry = atomic_add(AT(args.counts, layer), 1u);
            AT(args.edges, (layer - 1u) * args.edge_capacity + entry) = visibility[layer];
        }
    }
}

#endif
