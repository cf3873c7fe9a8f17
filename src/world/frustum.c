#include "world/frustum.h"

// Edges are rounded alone, so viewports that share one neither overlap nor leave a gap.
static uint32_t edge_at(float fraction, uint32_t pixels) { return (uint32_t)lround(fmin(fraction, 1) * pixels); }

Frustum frustum_of(Entity *entity, uint32_t frame_width, uint32_t frame_height) {
    const lx_camera *camera = entity->camera;
    lx_viewport port = camera->viewport;
    uint32_t left = edge_at(port.x, frame_width), right = edge_at(port.x + port.width, frame_width);
    uint32_t bottom = edge_at(port.y, frame_height), top = edge_at(port.y + port.height, frame_height);
    bool orthographic = camera->projection == LX_PROJECTION_ORTHOGRAPHIC;
    Affine world_from_local = affine_rigid(&entity_placement(entity)->world_from_local);
    return (Frustum){
        .world_from_view = affine_multiply(&world_from_local, &(Affine){{{-1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, -1, 0}}}),
        .rect = {left, frame_height - top, right - left, top - bottom},
        .orthographic = orthographic,
        .half_height = orthographic ? camera->orthographic_size : tan(camera->fov_degrees * M_PI / 360),
        .near = camera->near_plane,
        .far = camera->far_plane,
    };
}

static void view_point_at(const Frustum *frustum, double x, double y, double depth, double point[3]) {
    double size = frustum_pixel_size(frustum) * (frustum->orthographic ? 1 : depth);
    point[0] = (x - frustum->rect.left - frustum->rect.width / 2.0) * size;
    point[1] = (frustum->rect.top + frustum->rect.height / 2.0 - y) * size;
    point[2] = -depth;
}

void frustum_point_at(const Frustum *frustum, double x, double y, double depth, double point[3]) {
    double in_view[3];
    view_point_at(frustum, x, y, depth, in_view);
    affine_apply(&frustum->world_from_view, in_view, 1, point);
}

WorldRay frustum_ray_at(const Frustum *frustum, double x, double y) {
    double along[3] = {0, 0, -1};
    if (!frustum->orthographic) view_point_at(frustum, x, y, 1, along);
    double slant = hypot(hypot(along[0], along[1]), along[2]);
    for (int axis = 0; axis < 3; axis++) along[axis] /= slant;
    WorldRay ray = {.length = (frustum->far - frustum->near) * slant};
    frustum_point_at(frustum, x, y, frustum->near, ray.origin);
    affine_apply(&frustum->world_from_view, along, 0, ray.direction);
    return ray;
}

void frustum_project(const Frustum *frustum, const double point[3], double *x, double *y, double *depth) {
    const double(*m)[4] = frustum->world_from_view.m;
    double in_view[3] = {0};
    for (int axis = 0; axis < 3; axis++)
        for (int row = 0; row < 3; row++) in_view[axis] += m[row][axis] * (point[row] - m[row][3]);
    *depth = -in_view[2];
    double size = frustum_pixel_size(frustum) * (frustum->orthographic ? 1 : *depth);
    *x = frustum->rect.left + frustum->rect.width / 2.0 + in_view[0] / size;
    *y = frustum->rect.top + frustum->rect.height / 2.0 - in_view[1] / size;
}
