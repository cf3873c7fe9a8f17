// Kernel: multiplies each pixel's filtered signal by its albedo, and adds that to its radiance.
#ifndef SHADERS_TEMPORAL_ADD_SIGNAL_H
#define SHADERS_TEMPORAL_ADD_SIGNAL_H

#include "shaders/temporal/denoiser.h"

// For the pixel's further visibility samples: its own light if they lie on its surface, or else that of neighbours.
FN vec3 light_at_edge(SignalArgs args, Reprojection frame, ViewPixel at, uint pixel) {
    PixelSurface edge = AT(args.edge_surfaces, pixel);
    vec3 sum = splat3(0.0f), normal = unpack_normal(edge.normal);
    float total = 0.0f, width = pixel_width_at(frame.views, at.view, unpack3(edge.position));
    for (int i = 0; i < 9; i++) {
        int x = at.x + i % 3 - 1, y = at.y + i / 3 - 1;
        uint other = is_in_view(at, x, y) ? pixel_index(frame, x, y) : pixel;
        PixelSurface surface = AT(args.surfaces, other);
        if (surface.normal == NO_SURFACE) continue;
        vec3 offset = unpack3(edge.position) - unpack3(surface.position);
        float unlike = fabsf(dot(offset, unpack_normal(AT(args.samples, other).geometric_normal))) / width +
                       4.0f * (1.0f - dot(normal, unpack_normal(surface.normal))) + (i == 4 ? 0.1f : 0.5f);
        float weight = 1.0f / square(square(clampf(unlike, 0.05f, 1e6f)));
        sum += unpack_color(AT(args.source, other).mean) * weight;
        total += weight;
    }
    return sum * (1.0f / total);
}

#define KERNEL_IS_HOT
FN void add_signal(SignalArgs args, uint pixel) {
    Reprojection frame = AT(args.frame, 0);
    ViewPixel at = view_pixel(frame, pixel);
    if (at.view == NONE || AT(args.surfaces, pixel).normal == NO_SURFACE) return;
    vec3 nits = unpack_color(AT(args.source, pixel).mean) * unpack_color(AT(args.samples, pixel).albedo);
    vec3 edge_albedo = unpack_rgbe(AT(args.samples, pixel).edge_albedo);
    if (largest(edge_albedo) > 0.0f) nits += light_at_edge(args, frame, at, pixel) * edge_albedo;
    AT(args.radiance, pixel) = pack4(unpack4(AT(args.radiance, pixel)) + with_w(nits, 0.0f));
}

#endif
