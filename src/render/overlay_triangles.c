// Triangle setup: from three corners to the edge functions of shaders/post/overlay_triangle.h.
#include "render/frame.h"

#define SUBPIXELS 256.0     // Corners are snapped to this grid, as a GPU's are.
#define LONGEST_SPAN 0x1p22 // The subpixels along the largest frame. So an edge's steps fit an int.

typedef struct Point {
    double x, y; // Whole subpixels, from the centre of the first pixel.
} Point;

// These three spare calls to the C library, which would take most of the setup's time. No value is NaN.
static double lesser(double a, double b) { return a < b ? a : b; }
static double greater(double a, double b) { return a > b ? a : b; }
static int64_t nearest(double value) { return (int64_t)(value + copysign(0.5, value)); }

static Point snap(lx_vec2 position) {
    return (Point){(double)nearest((position.x - 0.5) * SUBPIXELS), (double)nearest((position.y - 0.5) * SUBPIXELS)};
}

// The first pixel whose centre is not before a coordinate in subpixels.
static uint32_t pixel_from(double at, uint32_t pixels) {
    return pixels - (uint32_t)(pixels - lesser(greater(at / SUBPIXELS, 0), pixels));
}

static double longer_side(Point p) { return greater(fabs(p.x), fabs(p.y)); }

// The end that is nearer the origin, whichever way the edge runs.
static Point nearer_end(Point a, Point b) {
    double farther = longer_side(a) - longer_side(b);
    return (farther != 0 ? farther : a.x != b.x ? a.x - b.x : a.y - b.y) < 0 ? a : b;
}

// An edge's function is exact if it fits the largest frame. A longer one is scaled down, and still passes exactly
// through any end that may be on the screen. Either way it is the negative of the opposite edge's. Returns the scale.
static double set_edge(Point from, Point to, double winding, TriangleEdge *edge) {
    Point normal = {winding * (from.y - to.y), winding * (to.x - from.x)};
    double at_origin = winding * (from.x * to.y - from.y * to.x), scale = 1;
    if (longer_side(normal) > LONGEST_SPAN) {
        scale = LONGEST_SPAN / longer_side(normal);
        normal = (Point){round(normal.x * scale), round(normal.y * scale)};
        Point end = nearer_end(from, to);
        at_origin = longer_side(end) <= LONGEST_SPAN ? -(normal.x * end.x + normal.y * end.y) : at_origin * scale;
    }
    bool is_top_or_left = normal.x > 0 || (normal.x == 0 && normal.y > 0);
    *edge = (TriangleEdge){nearest(lesser(greater(at_origin, -0x1p60), 0x1p60)) - !is_top_or_left,
                           (int)(normal.x * SUBPIXELS), (int)(normal.y * SUBPIXELS)};
    return scale;
}

// Pixels, from `left` and `top` up to `right` and `bottom`.
typedef struct Box {
    uint32_t left, top, right, bottom;
} Box;

static bool add_triangle(Context *cx, OverlayQuadList *list, const lx_vertex corners[3], uint32_t texture, Box clip) {
    const Point p[3] = {snap(corners[0].position), snap(corners[1].position), snap(corners[2].position)};
    double doubled_area = (p[1].x - p[0].x) * (p[2].y - p[0].y) - (p[1].y - p[0].y) * (p[2].x - p[0].x);
    Box box = {maxu(pixel_from(lesser(p[0].x, lesser(p[1].x, p[2].x)), clip.right), clip.left),
               maxu(pixel_from(lesser(p[0].y, lesser(p[1].y, p[2].y)), clip.bottom), clip.top),
               pixel_from(greater(p[0].x, greater(p[1].x, p[2].x)), clip.right),
               pixel_from(greater(p[0].y, greater(p[1].y, p[2].y)), clip.bottom)};
    if (doubled_area == 0 || box.left >= box.right || box.top >= box.bottom) return true;

    OverlayTriangle triangle = {
        .top_left = box.left | box.top << 16, .bottom_right = box.right | box.bottom << 16, .texture = texture};
    for (int i = 0; i < 3; i++) {
        double scale = set_edge(p[(i + 1) % 3], p[(i + 2) % 3], doubled_area > 0 ? 1 : -1, &triangle.edges[i]);
        TriangleCorner *corner = &triangle.corners[i];
        corner->uv = (Float2){corners[i].uv.x, corners[i].uv.y};
        corner->weight = (float)(1 / (scale * fabs(doubled_area)));
        memcpy(&corner->color, corners[i].color, sizeof corner->color);
    }
    return array_push(cx, &list->order, ENTRY_TRIANGLE | (uint32_t)list->triangles.count) &&
           array_push(cx, &list->triangles, triangle);
}

bool add_overlay_triangles(Context *cx, Frame *frame, const TriangleBatch *batch) {
    Box clip = {pixel_from((batch->clip_top_left.x - 0.5) * SUBPIXELS, frame->width),
                pixel_from((batch->clip_top_left.y - 0.5) * SUBPIXELS, frame->height),
                pixel_from((batch->clip_bottom_right.x - 0.5) * SUBPIXELS, frame->width),
                pixel_from((batch->clip_bottom_right.y - 0.5) * SUBPIXELS, frame->height)};
    for (size_t i = batch->first; i < batch->end; i += 3)
        if (!add_triangle(cx, &frame->quad_list, &frame->overlay->corners.at[i], batch->texture, clip)) return false;
    return true;
}
