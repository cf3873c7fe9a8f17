// Kernel: lists the pixels that may have an edge in them, from what their centres and their neighbours' see.
#ifndef SHADERS_FRAME_FIND_EDGES_H
#define SHADERS_FRAME_FIND_EDGES_H

#include "shaders/frame/visibility.h"

FN bool has_vertex(SurfacePoint point, uint vertex) {
    return vertex == point.a || vertex == point.b || vertex == point.c;
}

// Triangles that share a vertex share its normal, UVs and colour too, so no edge shows between them.
FN bool is_continuous(SceneAddress scene, VisibilitySample own, VisibilitySample other) {
    if (own.instance != other.instance || has(own.flags | other.flags, SEEN_THROUGH_TRANSPARENCY)) return false;
    if (own.element == other.element) return true;
    if (is_volume(scene, own.instance)) return false;
    SurfacePoint a = surface_point(scene, own.instance, own.element, vec2(0.0f, 0.0f)),
                 b = surface_point(scene, own.instance, other.element, vec2(0.0f, 0.0f));
    return has_vertex(a, b.a) || has_vertex(a, b.b) || has_vertex(a, b.c);
}

FN void find_edges(CoverageArgs args, uint index) {
    View view = AT(args.view, 0);
    uint pixel = pixel_of(view, index);
    if (pixel == NONE) return;
    uint x = pixel % view.frame_width - view.left, y = pixel / view.frame_width - view.top;
    bool is_smooth = x > 0u && y > 0u && x + 1u < view.width && y + 1u < view.height;
    VisibilitySample own = AT(args.visibility, pixel);
    for (uint side = 0u; side < 4u && is_smooth; side++) {
        uint step = side < 2u ? 1u : view.frame_width;
        is_smooth = is_continuous(args.scene, own, AT(args.visibility, has(side, 1u) ? pixel + step : pixel - step));
    }
    if (is_smooth) return;
    uint entry = atomic_add(AT(args.count, 0), 1u);
    AT(args.edge_pixels, entry) = pixel;
}

#endif
