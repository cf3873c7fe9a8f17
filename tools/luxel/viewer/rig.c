#include "viewer/rig.h"

#include "vector.h"

#define CROSSING_SECONDS 6 // For a flight from one corner of the scene to the other.

static float span_of(lx_bounds bounds) { return fmaxf(length(subtract(bounds.max, bounds.min)), 1e-6f); }
static lx_vec3 right_of(const View *view) { return normalize(cross(view->forward, view->up)); }
static lx_vec3 vertical_of(const Rig *rig) { return normalize(rig->run->options->up); }
static bool is_flat(const View *view) { return view->camera.projection == LX_PROJECTION_ORTHOGRAPHIC; }

static bool move(Rig *rig, lx_vec3 step) {
    rig->view.eye = add(rig->view.eye, step);
    return place_camera(rig->run, &rig->view, rig->bounds, &rig->entity);
}

static bool read_main_camera(Rig *rig) { return read_view(rig->run, lx_find_main_camera(rig->run->app), &rig->view); }

// The file's camera may have been animated since it was last read.
static bool catch_up(Rig *rig) { return !LX_IS_NULL(rig->entity) || read_main_camera(rig); }

bool pick_at(Run *run, lx_vec2 place, lx_hit *hit) {
    uint32_t width, height;
    *hit = LX_DESC(lx_hit);
    if (!succeeded(run, lx_get_frame_size(run->app, &width, &height))) return false;
    lx_pick pick = lx_start_pick(run->app, place.x * (float)width, place.y * (float)height, NULL);
    return CREATED(run, pick) && succeeded(run, lx_finish_pick(run->app, pick, hit));
}

static float depth_of(const View *view, lx_vec3 point) { return dot(subtract(point, view->eye), view->forward); }

static bool find_pivot(Rig *rig) {
    lx_hit hit;
    if (!catch_up(rig)) return false;
    if (rig->distance > 0) return true;
    if (!pick_at(rig->run, (lx_vec2){0.5f, 0.5f}, &hit)) return false;
    float span = span_of(rig->bounds);
    rig->distance = LX_IS_NULL(hit.entity) ? fmaxf(depth_of(&rig->view, center_of(rig->bounds)), span / 4)
                                           : fmaxf(depth_of(&rig->view, hit.point), span / 100);
    return true;
}

bool rig_reset(Rig *rig) {
    const Options *options = rig->run->options;
    if (!rig_leave_world(rig) || !aim_camera(rig->run, &rig->entity) || !read_main_camera(rig)) return false;
    rig->bounds = scene_bounds(rig->run);
    rig->pace = 1;
    bool overview = !LX_IS_NULL(rig->entity) && !GIVEN(options, eye);
    rig->distance = GIVEN(options, target) ? depth_of(&rig->view, options->target)
                    : overview             ? depth_of(&rig->view, center_of(rig->bounds))
                                           : 0;
    return true;
}

bool rig_follow_scene(Rig *rig) {
    if (LX_IS_NULL(rig->entity)) return rig_reset(rig);
    rig->bounds = scene_bounds(rig->run);
    return rig_enter_world(rig);
}

bool rig_leave_world(Rig *rig) {
    return !lx_is_alive(rig->run->app, rig->entity) || succeeded(rig->run, lx_despawn(rig->run->app, rig->entity));
}

bool rig_enter_world(Rig *rig) { return LX_IS_NULL(rig->entity) || move(rig, (lx_vec3){0}); }

static lx_vec3 turned(lx_vec3 v, lx_vec3 axis, float angle) {
    lx_vec3 along = times(axis, dot(axis, v));
    return normalize(add(along, add(times(subtract(v, along), cosf(angle)), times(cross(axis, v), sinf(angle)))));
}

// It stops at straight up and straight down, and keeps whatever roll the file's camera had.
static void turn(Rig *rig, lx_vec2 angles) {
    View *view = &rig->view;
    lx_vec3 vertical = vertical_of(rig), right = right_of(view);
    float pitch = atan2f(dot(view->forward, vertical), dot(view->up, vertical)), most = fmaxf(M_PI_2f, fabsf(pitch));
    float rise = fminf(fmaxf(pitch - angles.y, -most), most) - pitch;
    view->forward = turned(turned(view->forward, right, rise), vertical, -angles.x);
    view->up = cross(turned(right, vertical, -angles.x), view->forward);
}

bool rig_orbit(Rig *rig, lx_vec2 angles) {
    if (!find_pivot(rig)) return false;
    lx_vec3 before = rig->view.forward;
    turn(rig, angles);
    return move(rig, times(subtract(before, rig->view.forward), rig->distance));
}

bool rig_look(Rig *rig, lx_vec2 angles) {
    if (!catch_up(rig)) return false;
    turn(rig, angles);
    rig->distance = 0;
    return move(rig, (lx_vec3){0});
}

bool rig_pan(Rig *rig, lx_vec2 shift) {
    if (!find_pivot(rig)) return false;
    const View *view = &rig->view;
    float height = 2 * (is_flat(view) ? view->camera.orthographic_size
                                      : rig->distance * tanf(view->camera.fov_degrees * RADIANS_A_DEGREE / 2));
    return move(rig, add(times(right_of(view), -shift.x * height), times(view->up, shift.y * height)));
}

bool rig_zoom(Rig *rig, float factor) {
    if (!find_pivot(rig)) return false;
    float *size = is_flat(&rig->view) ? &rig->view.camera.orthographic_size : &rig->distance;
    float span = span_of(rig->bounds), before = *size;
    *size = fminf(fmaxf(before * factor, fminf(before, span * 1e-4f)), fmaxf(before, span * 100));
    return move(rig, times(rig->view.forward, is_flat(&rig->view) ? 0 : before - *size));
}

bool rig_fly(Rig *rig, lx_vec3 way, float seconds) {
    if (!catch_up(rig)) return false;
    lx_vec3 step = add(times(right_of(&rig->view), way.x), times(rig->view.forward, way.z));
    step = add(step, times(vertical_of(rig), way.y));
    rig->distance = 0;
    return move(rig, times(step, seconds * rig->pace * span_of(rig->bounds) / CROSSING_SECONDS));
}

bool rig_frame(Rig *rig, lx_bounds bounds) {
    if (!catch_up(rig)) return false;
    View *view = &rig->view;
    lx_vec3 center = center_of(bounds);
    view->eye = is_flat(view) ? subtract(center, times(view->forward, span_of(rig->bounds)))
                              : fitting_eye(view, center, true, bounds, rig->run->options->size);
    view->camera.orthographic_size = span_of(bounds) / 2;
    rig->distance = depth_of(view, center);
    return move(rig, (lx_vec3){0});
}

typedef struct Point {
    char text[96];
} Point;

static Point spell(lx_vec3 v, int decimals) {
    Point point;
    snprintf(point.text, sizeof point.text, "%.*f,%.*f,%.*f", decimals, v.x, decimals, v.y, decimals, v.z);
    return point;
}

bool rig_describe(Rig *rig, char *text, size_t size) {
    if (!find_pivot(rig)) return false;
    const View *view = &rig->view;
    lx_vec3 eye = view->eye, target = add(eye, times(view->forward, rig->distance)), up = view->up;
    bool level = fabsf(right_of(view).y) < 1e-4f && up.y > 0.05f;
    int decimals = (int)fminf(fmaxf(4.5f - log10f(rig->distance), 0), 12); // Enough to keep the direction.
    char tilt[sizeof(Point) + 8] = "";
    if (!level) snprintf(tilt, sizeof tilt, " --up %s", spell(up, 4).text);
    snprintf(text, size, "--eye %s --target %s%s --fov %.4g", spell(eye, decimals).text, spell(target, decimals).text,
             tilt, view->camera.fov_degrees);
    return true;
}
