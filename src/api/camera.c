// The camera's queries of include/luxel/picking.h.
#include "api/app.h"

#include "world/frustum.h"

static bool find_frustum(lx_app *app, lx_entity camera, const char *result_name, const void *result, Frustum *frustum) {
    Entity *found = find_entity(app, "camera", camera);
    if (!found || !check_pointer(&app->cx, result_name, result)) return false;
    if (!has_component(app, found, found->camera, "camera")) return false;
    uint32_t width, height;
    frame_size(app, &width, &height);
    *frustum = frustum_of(found, width, height);
    return (frustum->rect.width && frustum->rect.height) ||
           fail(&app->cx, LX_ERROR_NOTHING_TO_DO, "the viewport of \"%s\" has no pixel", found->name);
}

#define CHECK_FINITE(value) CHECK_RANGE(&app->cx, value, -LARGEST, LARGEST)

lx_status lx_screen_to_ray(lx_app *app, lx_entity camera, float x, float y, lx_ray *ray) {
    Frustum frustum;
    if (!find_frustum(app, camera, "ray", ray, &frustum) || !CHECK_FINITE(x) || !CHECK_FINITE(y))
        return status_of(app, false);
    WorldRay exact = frustum_ray_at(&frustum, x, y);
    *ray = (lx_ray){narrow(exact.origin), narrow(exact.direction), (float)exact.length};
    return LX_OK;
}

lx_status lx_world_to_screen(lx_app *app, lx_entity camera, lx_vec3 point, lx_vec3 *screen) {
    Frustum frustum;
    if (!find_frustum(app, camera, "screen", screen, &frustum) || !CHECK_VECTOR(&app->cx, point, -LARGEST, LARGEST))
        return status_of(app, false);
    double at[3];
    frustum_project(&frustum, (double[]){point.x, point.y, point.z}, &at[0], &at[1], &at[2]);
    if (at[2] <= 0) return status_of(app, fail(&app->cx, LX_ERROR_NOT_FOUND, "point is not in front of the camera"));
    *screen = narrow(at);
    return LX_OK;
}

static lx_vec3 point_at(const Frustum *frustum, double x, double y, double depth) {
    double point[3];
    frustum_point_at(frustum, x, y, depth, point);
    return narrow(point);
}

lx_status lx_screen_to_world(lx_app *app, lx_entity camera, float x, float y, float depth, lx_vec3 *point) {
    Frustum frustum;
    bool valid = find_frustum(app, camera, "point", point, &frustum) && CHECK_FINITE(x) && CHECK_FINITE(y) &&
                 CHECK_FINITE(depth);
    if (valid) *point = point_at(&frustum, x, y, depth);
    return status_of(app, valid);
}

lx_status lx_viewport_to_world(lx_app *app, lx_entity camera, float u, float v, float depth, lx_vec3 *point) {
    Frustum frustum;
    bool valid = find_frustum(app, camera, "point", point, &frustum) && CHECK_FINITE(u) && CHECK_FINITE(v) &&
                 CHECK_FINITE(depth);
    if (valid)
        *point = point_at(&frustum, frustum.rect.left + (double)u * frustum.rect.width,
                          frustum.rect.top + (1.0 - v) * frustum.rect.height, depth);
    return status_of(app, valid);
}

lx_status lx_get_view_matrix(lx_app *app, lx_entity camera, double view_from_world[16]) {
    Frustum frustum;
    if (!find_frustum(app, camera, "view_from_world", view_from_world, &frustum)) return status_of(app, false);
    Affine inverse = AFFINE_IDENTITY;
    affine_invert(&frustum.world_from_view, &inverse);
    for (int i = 0; i < 16; i++) view_from_world[i] = i % 4 < 3 ? inverse.m[i % 4][i / 4] : i == 15;
    return LX_OK;
}

lx_status lx_get_projection_matrix(lx_app *app, lx_entity camera, double clip_from_view[16]) {
    Frustum frustum;
    double *m = clip_from_view;
    if (!find_frustum(app, camera, "clip_from_view", m, &frustum)) return status_of(app, false);
    memset(m, 0, 16 * sizeof *m);
    m[5] = 1 / frustum.half_height;
    m[0] = m[5] * frustum.rect.height / frustum.rect.width;
    // Written so that an infinite far plane gives the limit.
    double inverse_span = 1 / (frustum.far - frustum.near), middle = -1 - 2 * frustum.near * inverse_span;
    m[10] = frustum.orthographic ? -2 * inverse_span : middle;
    m[14] = frustum.orthographic ? middle : frustum.near * (middle - 1);
    m[11] = frustum.orthographic ? 0 : -1;
    m[15] = frustum.orthographic;
    return LX_OK;
}
