#include "camera.h"

#define OVERVIEW_FOV_DEGREES 35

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

// From the front, which in glTF is +Z, and somewhat to the right. The flatter the scene, the more from above.
static vec3 three_quarter_direction(vec3 up, lx_bounds bounds) {
    up = normalize(up);
    vec3 size = size_of(bounds);
    float tallness = dot(size, vec3(fabsf(up[0]), fabsf(up[1]), fabsf(up[2]))) / length(size);
    float drop = 1 - 0.6f * smoothstep(0.15f, 0.55f, tallness);
    vec3 right = normalize(cross(up, fabsf(up[2]) < 0.9f ? vec3(0, 0, 1) : vec3(0, -up[2], 0)));
    return normalize(cross(right, up) * -0.75f + right * -0.5f + up * -drop);
}

// Each side of the view is a plane, which is pushed out until it touches the box.
vec3 fitting_eye(const View *view, vec3 target, bool centered, lx_bounds bounds, Size size) {
    const float margin = 1.1f, slope = tanf(view->camera.fov_degrees * RADIANS_PER_DEGREE / 2) / margin;
    const vec3 right = normalize(cross(view->forward, view->up)), axes[] = {right, cross(right, view->forward)};
    const float slopes[] = {slope * (float)size.width / (float)size.height, slope};
    vec3 eye = target;
    float distance = 0;
    for (int axis = 0; axis < 2; axis++) {
        float high = -INFINITY, low = -INFINITY;
        for (int i = 0; i < 8; i++) {
            vec3 offset = corner_of(bounds, i) - target;
            float aside = dot(offset, axes[axis]), room = slopes[axis] * dot(offset, view->forward);
            high = fmaxf(high, aside - room);
            low = fmaxf(low, -aside - room);
        }
        if (centered) high = low = fmaxf(high, low);
        eye += axes[axis] * ((high - low) / 2);
        distance = fmaxf(distance, (high + low) / (2 * slopes[axis]));
    }
    return eye - view->forward * distance;
}

bool place_camera(Run *run, const View *view, lx_bounds bounds, lx_entity *entity) {
    float span = length(size_of(bounds));
    lx_camera camera = view->camera;
    camera.near_plane = fminf(1e-4f * span, 1e-3f);
    camera.far_plane = 2 * (length(center_of(bounds) - view->eye) + span) + 1;
    camera.priority = INT32_MAX;
    if (!lx_is_alive(run->app, *entity)) *entity = lx_spawn(run->app, "view");
    // It turns at the origin, since a float far from there has too few digits for eye + forward.
    return CREATED(run, *entity) && succeeded(run, lx_set_position(run->app, *entity, (lx_vec3){0})) &&
           succeeded(run, lx_look_at(run->app, *entity, to_public(view->forward), to_public(view->up))) &&
           succeeded(run, lx_set_position(run->app, *entity, to_public(view->eye))) &&
           succeeded(run, lx_set_camera(run->app, *entity, &camera));
}

bool aim_camera(Run *run, lx_entity *spawned) {
    *spawned = (lx_entity){0};
    const Options *options = run->options;
    lx_entity own = lx_find_main_camera(run->app);
    bool has_own = !LX_IS_NULL(own), has_eye = GIVEN(options, eye), has_target = GIVEN(options, target);
    lx_bounds bounds = scene_bounds(run);
    View view = {.forward = three_quarter_direction(from_public(options->up), bounds), .camera = LX_DESC(lx_camera)};
    if (!has_eye) view.camera.fov_degrees = OVERVIEW_FOV_DEGREES;
    if (has_own && !read_view(run, own, &view)) return false;
    view.up = from_public(options->up);
    if (GIVEN(options, fov_degrees)) {
        view.camera.projection = LX_PROJECTION_PERSPECTIVE;
        view.camera.fov_degrees = options->fov_degrees;
    }
    if (has_own && !has_eye && !has_target && !GIVEN(options, up))
        return !GIVEN(options, fov_degrees) || succeeded(run, lx_set_camera(run->app, own, &view.camera));

    vec3 target = has_target ? from_public(options->target) : center_of(bounds);
    if (has_eye) {
        view.eye = from_public(options->eye);
        view.camera.projection = LX_PROJECTION_PERSPECTIVE;
    } else if (!has_own) {
        view.eye = fitting_eye(&view, target, has_target, bounds, options->size);
    }
    if ((has_eye || has_target) && length(target - view.eye) > 0) view.forward = normalize(target - view.eye);
    return place_camera(run, &view, bounds, spawned);
}
