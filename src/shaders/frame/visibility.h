// What the kernels that fill the visibility buffer share.
//
// A large frame traces the centre of each pixel first, and its coverage points only if it lies on an edge: adaptive
// supersampling, as in Whitted, "An Improved Illumination Model for Shaded Display", 1980.
#ifndef SHADERS_FRAME_VISIBILITY_H
#define SHADERS_FRAME_VISIBILITY_H

#include "shaders/frame/camera.h"
#include "shaders/material/transparency.h"

STRUCT(CoverageArgs) {
    SceneAddress scene;
    ViewAddress view;
    VisibilityBuffer visibility, edges; // As in FrameArgs.
    Uints edge_pixels;                  // Those whose coverage points are traced, in any order. Null for all.
    Uints count;                        // Of what the kernel lists: `edge_pixels`, or `edges`.
};

FN VisibilitySample visibility_sample(TransparentHit traced, uint pixel, uint points) {
    Hit hit = traced.hit;
    VisibilitySample visible = {hit.instance,        hit.instance == NONE ? NONE : hit.element,
                                hit.distance,        pack2(hit.barycentrics),
                                pixel << 4 | points, traced.behind_transparency ? SEEN_THROUGH_TRANSPARENCY : 0u};
    return visible;
}

#endif
