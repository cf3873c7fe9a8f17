// Triangle setup: from three corners to the edge functions of shaders/post/overlay_triangle.h.
#include "render/frame.h"

#define SUBPIXELS 256.0 // Corners are snapped to this grid, as a GPU's are.
#define STEP_BITS 30    // An edge's steps fit an int, and with a pixel's coordinates its values fit 64 bits.

typedef struct Point {
    double x, y; // Whole subpixels, from the centre of the first pixel.
} Point;

static Point snap(lx_vec2 position) {
    return (Point){round((position.x - 0.5) * SUBPIXELS), round((position.y - 0.5) * SUBPIXELS)};
}

// The first pixel whose centre is not before `at`.
static uint32_t pixel_from(double at, uint32_t pixels) { return (uint32_t)fmin(fmax(ceil(at - 0.5), 0), pixels); }

// An edge's function is exact up to a length of 16,384 pixels, and for a longer one is scaled down. Either way it is
// exactly the negative of the opposite edge's, which is all that the fill rule needs. Returns the scale.
static double set_edge(Point from, Point to, double winding, TriangleEdge *edge) {
    double step_x = winding * (from.y - to.y) * SUBPIXELS, step_y = winding * (to.x - from.x) * SUBPIXELS;
    int exponent;
    frexp(fmax(fabs(step_x), fabs(step_y)), &exponent);
    double scale = ldexp(1, -maxi(exponent - STEP_BITS, 0));
    double at_origin = fmin(fmax(winding * (from.x * to.y - from.y * to.x) * scale, -0x1p60), 0x1p60);
    bool is_top_or_left = step_x > 0 || (step_x == 0 && step_y > 0);
    *edge =
        (TriangleEdge){llround(at_origin) - !is_top_or_left, (int)lround(step_x * scale), (int)lround(step_y * scale)};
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
