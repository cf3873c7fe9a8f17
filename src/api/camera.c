// The camera's queries of include/luxel/picking.h.
#include "api/app.h"

#include "world/lens.h"

static bool find_lens(lx_app *app, lx_entity camera, const char *result_name, const void *result, Lens *lens) {
    Entity *found = find_entity(app, "camera", camera);
    if (!found || !check_pointer(&app->cx, result_name, result)) return false;
    if (!has_component(app, found, found->camera, "camera")) return false;
    uint32_t width, height;
    frame_size(app, &width, &height);
    *lens = lens_of(found, width, height);
    return (lens->rect.width && lens->rect.height) ||
           fail(&app->cx, LX_ERROR_NOTHING_TO_DO, "the viewport of \"%s\" has no pixel", found->name);
}

#define CHECK_FINITE(value) CHECK_RANGE(&app->cx, value, -LARGEST, LARGEST)

lx_status lx_screen_to_ray(lx_app *app, lx_entity camera, float x, float y, lx_ray *ray) {
    Lens lens;
    if (!find_lens(app, camera, "ray", ray, &lens) || !CHECK_FINITE(x) || !CHECK_FINITE(y))
        return status_of(app, false);
    WorldRay exact = lens_ray_at(&lens, x, y);
    *ray = (lx_ray){narrow(exact.origin), narrow(exact.direction), (float)exact.length};
    return LX_OK;
}

lx_status lx_world_to_screen(lx_app *app, lx_entity camera, lx_vec3 point, lx_vec3 *screen) {
    Lens lens;
    if (!find_lens(app, camera, "screen", screen, &lens) || !CHECK_VECTOR(&app->cx, point, -LARGEST, LARGEST))
        return status_of(app, false);
    double at[3];
    lens_project(&lens, (double[]){point.x, point.y, point.z}, &at[0], &at[1], &at[2]);
    if (at[2] <= 0) return status_of(app, fail(&app->cx, LX_ERROR_NOT_FOUND, "point is not in front of the camera"));
    *screen = narrow(at);
    return LX_OK;
}

static lx_vec3 point_at(const Lens *lens, double x, double y, double depth) {
    double point[3];
    lens_point_at(lens, x, y, depth, point);
    return narrow(point);
}

lx_status lx_screen_to_world(lx_app *app, lx_entity camera, float x, float y, float depth, lx_vec3 *point) {
    Lens lens;
    bool valid =
        find_lens(app, camera, "point", point, &lens) && CHECK_FINITE(x) && CHECK_FINITE(y) && CHECK_FINITE(depth);
    if (valid) *point = point_at(&lens, x, y, depth);
    return status_of(app, valid);
}

lx_status lx_viewport_to_world(lx_app *app, lx_entity camera, float u, float v, float depth, lx_vec3 *point) {
    Lens lens;
    bool valid =
        find_lens(app, camera, "point", point, &lens) && CHECK_FINITE(u) && CHECK_FINITE(v) && CHECK_FINITE(depth);
    if (valid)
        *point = point_at(&lens, lens.rect.left + (double)u * lens.rect.width,
                          lens.rect.top + (1.0 - v) * lens.rect.height, depth);
    return status_of(app, valid);
}

lx_status lx_get_view_matrix(lx_app *app, lx_entity camera, double view_from_world[16]) {
    Lens lens;
    if (!find_lens(app, camera, "view_from_world", view_from_world, &lens)) return status_of(app, false);
    Affine inverse = AFFINE_IDENTITY;
    affine_invert(&lens.world_from_view, &inverse);
    for (int i = 0; i < 16; i++) view_from_world[i] = i % 4 < 3 ? inverse.m[i % 4][i / 4] : i == 15;
    return LX_OK;
}

lx_status lx_get_projection_matrix(lx_app *app, lx_entity camera, double clip_from_view[16]) {
    Lens lens;
    double *m = clip_from_view;
    if (!find_lens(app, camera, "clip_from_view", m, &lens)) return status_of(app, false);
    memset(m, 0, 16 * sizeof *m);
    m[5] = 1 / lens.half_height;
    m[0] = m[5] * lens.rect.height / lens.rect.width;
    // Written so that an infinite far plane gives the limit.
    double inverse_span = 1 / (lens.far - lens.near), middle = -1 - 2 * lens.near * inverse_span;
    m[10] = lens.orthographic ? -2 * inverse_span : middle;
    m[14] = lens.orthographic ? middle : lens.near * (middle - 1);
    m[11] = lens.orthographic ? 0 : -1;
    m[15] = lens.orthographic;
    return LX_OK;
}
