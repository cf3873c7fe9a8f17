#include "viewer/orbit_camera.h"

#define CROSSING_SECONDS 6 // For a flight from one corner of the subject to the other.

static float span_of(lx_bounds bounds) { return fmaxf(length(size_of(bounds)), 1e-6f); }
static vec3 right_of(const View *view) { return normalize(cross(view->forward, view->up)); }
static vec3 vertical_of(const OrbitCamera *camera) { return normalize(from_public(camera->run->options->up)); }
static bool is_orthographic(const View *view) { return view->camera.projection == LX_PROJECTION_ORTHOGRAPHIC; }

static bool move(OrbitCamera *camera, vec3 step) {
    camera->view.eye += step;
    return place_camera(camera->run, &camera->view, camera->bounds, &camera->entity);
}

static bool read_main_camera(OrbitCamera *camera) {
    return read_view(camera->run, lx_find_main_camera(camera->run->app), &camera->view);
}

// The file's camera may have been animated since it was last read.
static bool refresh_view(OrbitCamera *camera) { return !LX_IS_NULL(camera->entity) || read_main_camera(camera); }

bool pick_at(Run *run, lx_vec2 place, lx_hit *hit) {
    uint32_t width, height;
    *hit = LX_DESC(lx_hit);
    if (!succeeded(run, lx_get_frame_size(run->app, &width, &height))) return false;
    lx_pick pick = lx_start_pick(run->app, place.x * (float)width, place.y * (float)height, NULL);
    return CREATED(run, pick) && succeeded(run, lx_finish_pick(run->app, pick, hit));
}

static float depth_of(const View *view, vec3 point) { return dot(point - view->eye, view->forward); }

static bool find_pivot(OrbitCamera *camera) {
    lx_hit hit;
    if (!refresh_view(camera)) return false;
    if (camera->distance > 0) return true;
    if (!pick_at(camera->run, (lx_vec2){0.5f, 0.5f}, &hit)) return false;
    float span = span_of(camera->subject);
    camera->distance = LX_IS_NULL(hit.entity) ? fmaxf(depth_of(&camera->view, center_of(camera->subject)), span / 4)
                                              : fmaxf(depth_of(&camera->view, from_public(hit.point)), span / 100);
    return true;
}

bool camera_reset(OrbitCamera *camera) {
    Aim aim;
    if (!camera_leave_world(camera) || !aim_camera(camera->run, &aim)) return false;
    *camera = (OrbitCamera){.run = camera->run,
                            .entity = aim.placed,
                            .attached = aim.attached,
                            .subject = aim.subject,
                            .bounds = scene_bounds(camera->run),
                            .distance = aim.distance,
                            .speed_factor = 1};
    return read_main_camera(camera);
}

bool camera_follow_scene(OrbitCamera *camera) {
    camera->bounds = scene_bounds(camera->run);
    return camera_enter_world(camera);
}

static bool despawn(Run *run, lx_entity entity) {
    return !lx_is_alive(run->app, entity) || succeeded(run, lx_despawn(run->app, entity));
}

bool camera_leave_world(OrbitCamera *camera) {
    return despawn(camera->run, camera->entity) && despawn(camera->run, camera->attached);
}

bool camera_enter_world(OrbitCamera *camera) {
    return LX_IS_NULL(camera->entity) ? camera_reset(camera) : move(camera, vec3(0, 0, 0));
}

static vec3 rotated(vec3 v, vec3 axis, float angle) {
    vec3 along = axis * dot(axis, v);
    return normalize(along + ((v - along) * cosf(angle) + cross(axis, v) * sinf(angle)));
}

// It stops at straight up and straight down, and keeps whatever roll the file's camera had.
static void turn(OrbitCamera *camera, lx_vec2 angles) {
    View *view = &camera->view;
    vec3 vertical = vertical_of(camera), right = right_of(view);
    float pitch = atan2f(dot(view->forward, vertical), dot(view->up, vertical)),
          most = fmaxf((float)M_PI / 2, fabsf(pitch));
    float rise = fminf(fmaxf(pitch - angles.y, -most), most) - pitch;
    view->forward = rotated(rotated(view->forward, right, rise), vertical, -angles.x);
    view->up = cross(rotated(right, vertical, -angles.x), view->forward);
}

bool camera_orbit(OrbitCamera *camera, lx_vec2 angles) {
    if (!find_pivot(camera)) return false;
    vec3 before = camera->view.forward;
    turn(camera, angles);
    return move(camera, (before - camera->view.forward) * camera->distance);
}

bool camera_look(OrbitCamera *camera, lx_vec2 angles) {
    if (!refresh_view(camera)) return false;
    turn(camera, angles);
    camera->distance = 0;
    return move(camera, vec3(0, 0, 0));
}

bool camera_pan(OrbitCamera *camera, lx_vec2 shift) {
    if (!find_pivot(camera)) return false;
    const View *view = &camera->view;
    float height =
        2 * (is_orthographic(view) ? view->camera.orthographic_size
                                   : camera->distance * tanf(view->camera.fov_degrees * RADIANS_PER_DEGREE / 2));
    return move(camera, right_of(view) * (-shift.x * height) + view->up * (shift.y * height));
}

bool camera_zoom(OrbitCamera *camera, float factor) {
    if (!find_pivot(camera)) return false;
    float *size = is_orthographic(&camera->view) ? &camera->view.camera.orthographic_size : &camera->distance;
    float span = span_of(camera->subject), before = *size;
    *size = fminf(fmaxf(before * factor, fminf(before, span * 1e-4f)), fmaxf(before, span_of(camera->bounds) * 100));
    return move(camera, camera->view.forward * (is_orthographic(&camera->view) ? 0 : before - *size));
}

bool camera_fly(OrbitCamera *camera, vec3 way, float seconds) {
    if (!refresh_view(camera)) return false;
    vec3 step = right_of(&camera->view) * way[0] + camera->view.forward * way[2];
    step += vertical_of(camera) * way[1];
    camera->distance = 0;
    return move(camera, step * (seconds * camera->speed_factor * span_of(camera->subject) / CROSSING_SECONDS));
}

bool camera_frame(OrbitCamera *camera, lx_bounds bounds) {
    if (!refresh_view(camera)) return false;
    View *view = &camera->view;
    vec3 center = center_of(bounds);
    view->eye = is_orthographic(view) ? center - view->forward * span_of(camera->bounds)
                                      : centered_eye(camera->run, view, bounds, center);
    view->camera.orthographic_size = span_of(bounds) / 2;
    camera->distance = depth_of(view, center);
    return move(camera, vec3(0, 0, 0));
}

typedef struct PointText {
    char text[96];
} PointText;

static PointText format_point(vec3 v, int decimals) {
    PointText point;
    snprintf(point.text, sizeof point.text, "%.*f,%.*f,%.*f", decimals, v[0], decimals, v[1], decimals, v[2]);
    return point;
}

bool camera_describe(OrbitCamera *camera, char *text, size_t size) {
    if (!find_pivot(camera)) return false;
    const View *view = &camera->view;
    vec3 eye = view->eye, target = eye + view->forward * camera->distance, up = view->up;
    bool level = fabsf(right_of(view)[1]) < 1e-4f && up[1] > 0.05f;
    int decimals = (int)fminf(fmaxf(4.5f - log10f(camera->distance), 0), 12); // Enough to keep the direction.
    char tilt[sizeof(PointText) + 8] = "";
    if (!level) snprintf(tilt, sizeof tilt, " --up %s", format_point(up, 4).text);
    snprintf(text, size, "--eye %s --target %s%s --fov %.4g", format_point(eye, decimals).text,
             format_point(target, decimals).text, tilt, view->camera.fov_degrees);
    return true;
}
