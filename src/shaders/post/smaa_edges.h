// Kernel: SMAA's edge detection, on luma.
//
// Jimenez et al., "SMAA: Enhanced Subpixel Morphological Antialiasing", 2012.
#ifndef SHADERS_POST_SMAA_EDGES_H
#define SHADERS_POST_SMAA_EDGES_H

#include "shaders/post/hdr_image.h"

#define EDGE_AT_LEFT 1u
#define EDGE_AT_TOP 2u

STRUCT(SmaaArgs) {
    HdrImage source;
    Uints edges;
    Float4s target;
    float exposure, threshold;
    uint search_pixels, diagonals, corners;
};

// Roughly the luma that the pixel will have after tone mapping, and its alpha.
FN vec2 luma_and_alpha(SmaaArgs args, int x, int y) {
    vec4 light = hdr_texel(args.source, x, y);
    return vec2(sqrtf(saturate(luminance(xyz(light)) * args.exposure)), light[3]);
}

FN float contrast_of(vec2 a, vec2 b) { return maxf(fabsf(a[0] - b[0]), fabsf(a[1] - b[1])); }

FN void smaa_edges(SmaaArgs args, uint index) {
    int x = to_int(index % args.source.width), y = to_int(index / args.source.width);
    vec2 here = luma_and_alpha(args, x, y), left = luma_and_alpha(args, x - 1, y),
         above = luma_and_alpha(args, x, y - 1);
    float at_left = contrast_of(here, left), at_top = contrast_of(here, above), strongest = maxf(at_left, at_top);
    uint edges = 0u;
    if (strongest > args.threshold) {
        // Local contrast adaptation: an edge beside one that is twice as strong is not seen.
        float after =
            maxf(contrast_of(here, luma_and_alpha(args, x + 1, y)), contrast_of(here, luma_and_alpha(args, x, y + 1)));
        float before =
            maxf(contrast_of(left, luma_and_alpha(args, x - 2, y)), contrast_of(above, luma_and_alpha(args, x, y - 2)));
        float least = maxf(args.threshold, 0.5f * maxf(strongest, maxf(before, after)));
        edges = (at_left > least ? EDGE_AT_LEFT : 0u) | (at_top > least ? EDGE_AT_TOP : 0u);
    }
    AT(args.edges, index) = edges;
}

#endif
