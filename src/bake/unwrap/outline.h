// Conservative rasterization of a triangle's lightmap UVs, by the separating axis test.
#pragma once

#include "asset/mesh.h"

// A triangle on a page, ready for tests against squares. It may have collapsed to a line or a point.
typedef struct Outline {
    vec2 corners[3];
    vec2 low, high;
    vec3 normals_x, normals_y, least, most; // For each edge: its normal, and the triangle's extent along that.
} Outline;

// In texels from `origin`. `scale` and `offset` take a lightmap UV to its page.
Outline triangle_outline(const Geometry *geometry, uint32_t triangle, vec2 scale, vec2 offset, vec2 origin);

// The texels of a rectangle and a margin round it whose centres are within `reach` of an outline's box, up to but not
// including `right` and `bottom`.
typedef struct TexelRange {
    int left, top, right, bottom;
} TexelRange;
TexelRange texels_near(uint32_t width, uint32_t height, int margin, const Outline *outline, float reach);

// Whether the edges' normals fail to mesh a triangle from the square that reaches `reach` from a texel's centre. A
// negative `reach` asks whether the square is wholly inside.
static inline bool outline_meets(const Outline *outline, int x, int y, float reach) {
    vec3 along = outline->normals_x * ((float)x + 0.5f) + outline->normals_y * ((float)y + 0.5f);
    vec3 spread = (abs3(outline->normals_x) + abs3(outline->normals_y)) * reach;
    Lanes apart = (along + spread < outline->least) | (along - spread > outline->most);
    return !(apart[0] | apart[1] | apart[2]);
}
