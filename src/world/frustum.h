// A camera's view frustum, in a frame of some size. Frames, picks and the public queries all go by it.
#pragma once

#include "world/world.h"

// Pixels, from the frame's top left corner.
typedef struct PixelRect {
    uint32_t left, top, width, height;
} PixelRect;

// View space is glTF's: +X right, +Y up, and the camera looks along -Z.
typedef struct Frustum {
    Affine world_from_view; // Rigid.
    PixelRect rect;         // May be empty.
    bool orthographic;
    double half_height; // Of the view, in metres: one metre ahead, or for an orthographic camera anywhere.
    double near, far;
} Frustum;

Frustum frustum_of(Entity *camera, uint32_t frame_width, uint32_t frame_height);

typedef struct WorldRay {
    double origin[3];
    double direction[3]; // Of unit length.
    double length;
} WorldRay;

// The rest need a rectangle that is not empty. `depth` is in metres along the camera's forward axis.
void frustum_point_at(const Frustum *frustum, double x, double y, double depth, double point[3]);
WorldRay frustum_ray_at(const Frustum *frustum, double x, double y); // From the near plane to the far one.
void frustum_project(const Frustum *frustum, const double point[3], double *x, double *y, double *depth);

static inline double frustum_pixel_size(const Frustum *frustum) {
    return 2 * frustum->half_height / frustum->rect.height;
}
