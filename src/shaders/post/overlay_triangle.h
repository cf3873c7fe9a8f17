// The overlay's triangles, as three edge functions in integers, so that the fill rule is exact on every device.
//
// Pineda, "A Parallel Algorithm for Polygon Rasterization", 1988.
#ifndef SHADERS_POST_OVERLAY_TRIANGLE_H
#define SHADERS_POST_OVERLAY_TRIANGLE_H

#include "shaders/layout/math.h"

#ifdef VULKAN
#define to_int64(x) int64_t(x)
#else
#define to_int64(x) ((int64_t)(x))
#endif

// A linear function of a pixel's column and row, which is negative outside the edge.
STRUCT(TriangleEdge) {
    int64_t at_origin;
    int step_x, step_y;
};

STRUCT(TriangleCorner) {
    Float2 uv;
    uint color;
    float weight; // Takes the opposite edge's function to the corner's barycentric coordinate.
};

STRUCT(OverlayTriangle) {
    TriangleEdge edges[3];
    TriangleCorner corners[3];
    uint top_left, bottom_right; // Of the pixels that it may cover, once it is clipped: a column below a row.
    uint texture;                // Or NONE.
    uint padding;
};
DEVICE_TABLE(OverlayTriangles, OverlayTriangle, 16)

// What a quad or a triangle lays on a pixel, before its texture is read.
STRUCT(Fragment) {
    vec4 color; // sRGB-encoded. Its alpha includes its coverage.
    uint texture;
    vec2 uv, uv_across, uv_down;
};

FN Fragment no_fragment(void) {
    Fragment none = {vec4(0.0f, 0.0f, 0.0f, 0.0f), NONE, vec2(0.0f, 0.0f), vec2(0.0f, 0.0f), vec2(0.0f, 0.0f)};
    return none;
}

FN Fragment triangle_fragment(OverlayTriangles triangles, uint index, uint x, uint y) {
    uint top_left = AT(triangles, index).top_left, bottom_right = AT(triangles, index).bottom_right;
    if (x < (top_left & 65535u) || y < top_left >> 16 || x >= (bottom_right & 65535u) || y >= bottom_right >> 16)
        return no_fragment();
    vec3 weights = splat3(0.0f);
    for (int i = 0; i < 3; i++) {
        TriangleEdge edge = AT(triangles, index).edges[i];
        int64_t inside = edge.at_origin + to_int64(edge.step_x) * to_int64(x) + to_int64(edge.step_y) * to_int64(y);
        if (inside < to_int64(0)) return no_fragment();
        weights[i] = to_float(inside) * AT(triangles, index).corners[i].weight;
    }

    // Differences from the first corner, so that what all three share comes out exactly.
    TriangleCorner first = AT(triangles, index).corners[0];
    Fragment fragment = {unpack_bytes(first.color), AT(triangles, index).texture, unpack2(first.uv), vec2(0.0f, 0.0f),
                         vec2(0.0f, 0.0f)};
    for (int i = 1; i < 3; i++) {
        TriangleCorner corner = AT(triangles, index).corners[i];
        vec2 uv = unpack2(corner.uv) - unpack2(first.uv);
        fragment.color += (unpack_bytes(corner.color) - unpack_bytes(first.color)) * weights[i];
        fragment.uv += uv * weights[i];
        fragment.uv_across += uv * (to_float(AT(triangles, index).edges[i].step_x) * corner.weight);
        fragment.uv_down += uv * (to_float(AT(triangles, index).edges[i].step_y) * corner.weight);
    }
    return fragment;
}

#endif
