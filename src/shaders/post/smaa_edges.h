// Kernel: SMAA's first stage, which marks the steps of luma between neighbouring pixels.
//
// Jimenez et al., "SMAA: Enhanced Subpixel Morphological Antialiasing", 2012.
#ifndef SHADERS_POST_SMAA_EDGES_H
#define SHADERS_POST_SMAA_EDGES_H

#include "shaders/post/hdr_image.h"

#define EDGE_AT_LEFT 1u
#define EDGE_AT_TOP 2u

STRUCT(SmaaArgs) {
    HdrImage source;
    Uints steps;
    Float4s target;
    float exposure, threshold;
    uint search_pixels, diagonals, corners;
};

// About the luma that the pixel will have, and how much of the clear colour it covers.
FN vec2 look_of(SmaaArgs args, int x, int y) {
    vec4 light = hdr_texel(args.source, x, y);
    return vec2(sqrtf(saturate(luminance(xyz(light)) * args.exposure)), light[3]);
}

FN float contrast_of(vec2 a, vec2 b) { return maxf(fabsf(a[0] - b[0]), fabsf(a[1] - b[1])); }

FN void smaa_edges(SmaaArgs args, uint index) {
    int x = to_int(index % args.source.width), y = to_int(index / args.source.width);
    vec2 here = look_of(args, x, y), left = look_of(args, x - 1, y), above = look_of(args, x, y - 1);
    float at_left = contrast_of(here, left), at_top = contrast_of(here, above), strongest = maxf(at_left, at_top);
    uint steps = 0u;
    if (strongest > args.threshold) {
        // The eye misses a step beside one that is twice as strong.
        float after = maxf(contrast_of(here, look_of(args, x + 1, y)), contrast_of(here, look_of(args, x, y + 1)));
        float before = maxf(contrast_of(left, look_of(args, x - 2, y)), contrast_of(above, look_of(args, x, y - 2)));
        float least = maxf(args.threshold, 0.5f * maxf(strongest, maxf(before, after)));
        steps = (at_left > least ? EDGE_AT_LEFT : 0u) | (at_top > least ? EDGE_AT_TOP : 0u);
    }
    AT(args.steps, index) = steps;
}

#endif
