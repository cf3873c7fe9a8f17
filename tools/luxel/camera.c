#include "camera.h"

#include "base/view_fit.h"
#include "named_cameras.h"

#include <float.h>

lx_bounds scene_bounds(Run *run) {
    lx_bounds bounds;
    return lx_get_bounds(run->app, (lx_entity){0}, &bounds) == LX_OK ? bounds : (lx_bounds){{-1, -1, -1}, {1, 1, 1}};
}

bool read_view(Run *run, lx_entity entity, View *view) {
    double m[16];
    if (!succeeded(run, lx_get_world_matrix(run->app, entity, m))) return false;
    vec3 columns[4];
    for (int i = 0; i < 4; i++) columns[i] = vec3((float)m[4 * i], (float)m[4 * i + 1], (float)m[4 * i + 2]);
    view->eye = columns[3];
    if (length(columns[2]) > 0) view->forward = normalize(columns[2]);
    vec3 right = cross(view->forward, columns[1]);
    if (length(right) > 0) view->up = cross(normalize(right), view->forward);
    view->camera = LX_DESC(lx_camera);
    return succeeded(run, lx_get_camera(run->app, entity, &view->camera));
}

vec3 centered_eye(Run *run, const View *view, lx_bounds bounds, vec3 target) {
    Size size = run->options->size;
    Lens lens = {view->camera.fov_degrees, (float)size.width / (float)size.height};
    Bounds box = box_from(bounds);
    return fitting_eye(lens, view->forward, view->up, &box, 1, &target);
}

bool place_camera(Run *run, const View *view, lx_bounds bounds, lx_entity *entity) {
    float span = length(size_of(bounds));
    lx_camera camera = view->camera;
    camera.near_plane = 1e-7f * span;
    camera.far_plane = 2 * (length(center_of(bounds) - view->eye) + span) + FLT_MIN;
    camera.enabled = true;
    camera.priority = INT32_MAX;
    if (!lx_is_alive(run->app, *entity)) *entity = lx_spawn(run->app, "view");
    // It turns at the origin, since a float far from there has too few digits for eye + forward.
    return CREATED(run, *entity) && succeeded(run, lx_set_position(run->app, *entity, (lx_vec3){0})) &&
           succeeded(run, lx_look_at(run->app, *entity, to_public(view->forward), to_public(view->up))) &&
           succeeded(run, lx_set_position(run->app, *entity, to_public(view->eye))) &&
           succeeded(run, lx_set_camera(run->app, *entity, &camera));
}

static bool attach_camera(Run *run, lx_entity own, lx_camera camera, lx_entity *entity) {
    camera.enabled = true;
    camera.priority = INT32_MAX - 1;
    *entity = lx_spawn(run->app, "view");
    lx_post_process stack = LX_DESC(lx_post_process);
    return CREATED(run, *entity) && succeeded(run, lx_set_parent(run->app, *entity, own)) &&
           succeeded(run, lx_set_camera(run->app, *entity, &camera)) &&
           (lx_get_post_process(run->app, own, &stack) != LX_OK ||
            succeeded(run, lx_set_post_process(run->app, *entity, &stack)));
}

static bool find_framing(Run *run, lx_framing *framing) {
    const Options *options = run->options;
    lx_status status = lx_find_framing(
        run->app, &LX_DESC(lx_framing_options, .up = options->up, .fov_degrees = options->fov_degrees), framing);
    return status == LX_ERROR_NOT_FOUND || succeeded(run, status);
}

bool aim_camera(Run *run, Aim *aim) {
    const Options *options = run->options;
    lx_bounds bounds = scene_bounds(run);
    *aim = (Aim){.subject = bounds};
    lx_entity own;
    View view = {.forward = {0, 0, -1}, .up = {0, 1, 0}, .camera = LX_DESC(lx_camera)};
    if (!choose_camera(run, &own) || (!LX_IS_NULL(own) && !read_view(run, own, &view))) return false;
    bool has_own = !LX_IS_NULL(own), has_eye = GIVEN(options, eye), has_target = GIVEN(options, target);
    if (GIVEN(options, fov_degrees)) view.camera.fov_degrees = options->fov_degrees;
    if (GIVEN(options, fov_degrees) || has_eye) view.camera.projection = LX_PROJECTION_PERSPECTIVE;
    if (has_own && !has_eye && !has_target && !GIVEN(options, up))
        return !(options->camera || GIVEN(options, fov_degrees)) ||
               attach_camera(run, own, view.camera, &aim->attached);

    // An empty scene leaves this as it is.
    lx_framing framing =
        LX_DESC(lx_framing, .forward = {0, 0, -1}, .fov_degrees = view.camera.fov_degrees, .subject = bounds);
    if ((has_eye ? !has_target : !has_own) && !find_framing(run, &framing)) return false;
    aim->subject = framing.subject;
    vec3 target = has_target ? from_public(options->target) : center_of(framing.subject);
    view.up = from_public(options->up);
    if (has_eye) {
        view.eye = from_public(options->eye);
    } else if (!has_own) {
        view.camera.fov_degrees = framing.fov_degrees;
        view.forward = from_public(framing.forward);
        view.eye = has_target && !framing.inside ? centered_eye(run, &view, framing.subject, target)
                                                 : from_public(framing.eye);
    }
    if ((has_eye || has_target) && length(target - view.eye) > 0) view.forward = normalize(target - view.eye);
    if (has_target || !(has_eye || has_own)) aim->distance = dot(target - view.eye, view.forward);
    return place_camera(run, &view, bounds, &aim->placed);
}
