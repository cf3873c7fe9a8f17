#include "bake/unwrap/outline.h"

#include "shaders/layout/math.h"

Outline triangle_outline(const Geometry *geometry, uint32_t triangle, vec2 scale, vec2 offset, vec2 origin) {
    Outline outline = {.low = vec2(INFINITY, INFINITY), .high = vec2(-INFINITY, -INFINITY)};
    for (int i = 0; i < 3; i++) {
        vec2 corner = unpack2(geometry->lightmap_uvs[geometry->indices[3 * (size_t)triangle + (size_t)i]]) * scale +
                      offset - origin;
        outline.corners[i] = corner;
        outline.low = vec2(minf(outline.low[0], corner[0]), minf(outline.low[1], corner[1]));
        outline.high = vec2(maxf(outline.high[0], corner[0]), maxf(outline.high[1], corner[1]));
    }
    for (int i = 0; i < 3; i++) {
        vec2 from = outline.corners[i], edge = outline.corners[(i + 1) % 3] - from;
        float on_edge = cross2(edge, from), opposite = cross2(edge, outline.corners[(i + 2) % 3]);
        outline.normals_x[i] = -edge[1];
        outline.normals_y[i] = edge[0];
        outline.least[i] = minf(on_edge, opposite);
        outline.most[i] = maxf(on_edge, opposite);
    }
    return outline;
}

TexelRange texels_near(uint32_t width, uint32_t height, int margin, const Outline *outline, float reach) {
    vec2 low = outline->low - (0.5f + reach), high = outline->high - (0.5f - reach);
    return (TexelRange){maxi((int)ceilf(low[0]), -margin), maxi((int)ceilf(low[1]), -margin),
                        mini((int)floorf(high[0]) + 1, (int)width + margin),
                        mini((int)floorf(high[1]) + 1, (int)height + margin)};
}
