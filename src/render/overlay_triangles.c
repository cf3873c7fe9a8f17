// Triangle setup: from three corners to the edge functions of shaders/post/overlay_triangle.h.
#include "render/frame.h"

#define SUBPIXELS 256.0 // Corners are snapped to this grid, as a GPU's are.
#define SPAN_BITS 22    // The subpixels along the largest frame. So an edge's steps fit an int.

typedef struct Point {
    double x, y; // Whole subpixels, from the centre of the first pixel.
} Point;

static Point snap(lx_vec2 position) {
    return (Point){round((position.x - 0.5) * SUBPIXELS), round((position.y - 0.5) * SUBPIXELS)};
}

// The first pixel whose centre is not before `at`.
static uint32_t pixel_from(double at, uint32_t pixels) { return (uint32_t)fmin(fmax(ceil(at - 0.5), 0), pixels); }

// The end that is nearer the origin, whichever way the edge runs.
static Point nearer_end(Point a, Point b) {
    double farther = hypot(a.x, a.y) - hypot(b.x, b.y);
    return (farther != 0 ? farther : a.x != b.x ? a.x - b.x : a.y - b.y) < 0 ? a : b;
}

static bool may_be_on_screen(Point p) { return fmax(fabs(p.x), fabs(p.y)) < 1 << SPAN_BITS; }

// An edge's function is exact if it fits the largest frame. A longer one is scaled down, and still passes exactly
// through any end that may be on the screen. Either way it is the negative of the opposite edge's. Returns the scale.
static double set_edge(Point from, Point to, double winding, TriangleEdge *edge) {
    int exponent;
    frexp(fmax(fabs(to.x - from.x), fabs(to.y - from.y)), &exponent);
    double scale = ldexp(1, -maxi(exponent - SPAN_BITS, 0));
    Point normal = {round(winding * (from.y - to.y) * scale), round(winding * (to.x - from.x) * scale)};
    Point anchor = nearer_end(from, to);
    double at_origin = may_be_on_screen(anchor) ? -(normal.x * anchor.x + normal.y * anchor.y)
                                                : winding * (from.x * to.y - from.y * to.x) * scale;
    bool is_top_or_left = normal.x > 0 || (normal.x == 0 && normal.y > 0);
    *edge = (TriangleEdge){llround(fmin(fmax(at_origin, -0x1p60), 0x1p60)) - !is_top_or_left,
                           (int)(normal.x * SUBPIXELS), (int)(normal.y * SUBPIXELS)};
    return scale;
}

static bool add_triangle(Context *cx, Frame *frame, const lx_vertex corners[3], const TriangleBatch *batch) {
    const Point p[3] = {snap(corners[0].position), snap(corners[1].position), snap(corners[2].position)};
    double doubled_area = (p[1].x - p[0].x) * (p[2].y - p[0].y) - (p[1].y - p[0].y) * (p[2].x - p[0].x);
    Point low = p[0], high = p[0];
    for (int i = 1; i < 3; i++) {
        low = (Point){fmin(low.x, p[i].x), fmin(low.y, p[i].y)};
        high = (Point){fmax(high.x, p[i].x), fmax(high.y, p[i].y)};
    }
    uint32_t left = pixel_from(fmax(low.x / SUBPIXELS + 0.5, batch->clip_top_left.x), frame->width);
    uint32_t top = pixel_from(fmax(low.y / SUBPIXELS + 0.5, batch->clip_top_left.y), frame->height);
    uint32_t right = pixel_from(fmin(high.x / SUBPIXELS + 0.5, batch->clip_bottom_right.x), frame->width);
    uint32_t bottom = pixel_from(fmin(high.y / SUBPIXELS + 0.5, batch->clip_bottom_right.y), frame->height);
    if (doubled_area == 0 || left >= right || top >= bottom) return true;

    OverlayTriangle triangle = {
        .top_left = left | top << 16, .bottom_right = right | bottom << 16, .texture = batch->texture};
    for (int i = 0; i < 3; i++) {
        double scale = set_edge(p[(i + 1) % 3], p[(i + 2) % 3], doubled_area > 0 ? 1 : -1, &triangle.edges[i]);
        TriangleCorner *corner = &triangle.corners[i];
        corner->uv = (Float2){corners[i].uv.x, corners[i].uv.y};
        corner->weight = (float)(1 / (scale * fabs(doubled_area)));
        memcpy(&corner->color, corners[i].color, sizeof corner->color);
    }
    OverlayQuadList *list = &frame->quad_list;
    return array_push(cx, &list->order, ENTRY_TRIANGLE | (uint32_t)list->triangles.count) &&
           array_push(cx, &list->triangles, triangle);
}

bool add_overlay_triangles(Context *cx, Frame *frame, const TriangleBatch *batch) {
    for (size_t i = batch->first; i < batch->end; i += 3)
        if (!add_triangle(cx, frame, &frame->overlay->corners.at[i], batch)) return false;
    return true;
}
