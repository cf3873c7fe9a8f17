// The camera of `luxel render`: the file's, changed as far as the flags say, or else one that takes in the whole scene.
#include "scene.h"

#include "vector.h"

#define OVERVIEW_FOV_DEGREES 35

typedef struct View {
    lx_vec3 eye, forward, up;
    lx_camera camera;
} View;

static lx_vec3 center_of(lx_bounds bounds) { return mix(bounds.min, bounds.max, 0.5f); }

static bool read_view(Run *run, lx_entity entity, View *view) {
    double m[16];
    if (!succeeded(run, lx_get_world_matrix(run->app, entity, m))) return false;
    lx_vec3 columns[4];
    for (int i = 0; i < 4; i++) columns[i] = (lx_vec3){(float)m[4 * i], (float)m[4 * i + 1], (float)m[4 * i + 2]};
    view->eye = columns[3];
    if (length(columns[2]) > 0) view->forward = normalize(columns[2]);
    return succeeded(run, lx_get_camera(run->app, entity, &view->camera));
}

// From the front, which in glTF is +Z, and somewhat to the right. The flatter the scene, the more from above.
static lx_vec3 three_quarter_direction(lx_vec3 up, lx_bounds bounds) {
    up = normalize(up);
    lx_vec3 size = subtract(bounds.max, bounds.min);
    float tallness = dot(size, (lx_vec3){fabsf(up.x), fabsf(up.y), fabsf(up.z)}) / length(size);
    float drop = 1 - 0.6f * smoothstep(0.15f, 0.55f, tallness);
    lx_vec3 right = normalize(cross(up, fabsf(up.z) < 0.9f ? (lx_vec3){0, 0, 1} : (lx_vec3){0, -up.z, 0}));
    return normalize(add(add(times(cross(right, up), -0.75f), times(right, -0.5f)), times(up, -drop)));
}

// The nearest eye that has all of the box in its picture, with `target` in the middle if it is to be `centered`.
// Each side of the view is a plane, which is pushed out until it touches the box.
static lx_vec3 fitting_eye(const View *view, lx_vec3 target, bool centered, lx_bounds bounds, Size size) {
    const float margin = 1.1f, slope = tanf(view->camera.fov_degrees * RADIANS_A_DEGREE / 2) / margin;
    const lx_vec3 right = normalize(cross(view->forward, view->up)), axes[] = {right, cross(right, view->forward)};
    const float slopes[] = {slope * (float)size.width / (float)size.height, slope};
    lx_vec3 eye = target;
    float distance = 0;
    for (int axis = 0; axis < 2; axis++) {
        float high = -INFINITY, low = -INFINITY;
        for (int i = 0; i < 8; i++) {
            lx_vec3 corner = {i & 1 ? bounds.max.x : bounds.min.x, i & 2 ? bounds.max.y : bounds.min.y,
                              i & 4 ? bounds.max.z : bounds.min.z};
            lx_vec3 offset = subtract(corner, target);
            float aside = dot(offset, axes[axis]), room = slopes[axis] * dot(offset, view->forward);
            high = fmaxf(high, aside - room);
            low = fmaxf(low, -aside - room);
        }
        if (centered) high = low = fmaxf(high, low);
        eye = add(eye, times(axes[axis], (high - low) / 2));
        distance = fmaxf(distance, (high + low) / (2 * slopes[axis]));
    }
    return subtract(eye, times(view->forward, distance));
}

static bool spawn_camera(Run *run, View view, lx_bounds bounds) {
    float span = length(subtract(bounds.max, bounds.min));
    view.camera.near_plane = fminf(1e-4f * span, 1e-3f);
    view.camera.far_plane = 2 * (length(subtract(center_of(bounds), view.eye)) + span) + 1;
    view.camera.priority = INT32_MAX;
    // It turns before it moves, since a float far from the origin has too few digits for eye + forward.
    lx_entity entity = lx_spawn(run->app, "view");
    return CREATED(run, entity) && succeeded(run, lx_look_at(run->app, entity, view.forward, view.up)) &&
           succeeded(run, lx_set_position(run->app, entity, view.eye)) &&
           succeeded(run, lx_set_camera(run->app, entity, &view.camera));
}

bool aim_camera(Run *run) {
    const Options *options = run->options;
    lx_entity own = lx_find_main_camera(run->app);
    bool has_own = !LX_IS_NULL(own), has_eye = GIVEN(options, eye), has_target = GIVEN(options, target);
    lx_bounds bounds;
    if (lx_get_bounds(run->app, (lx_entity){0}, &bounds) != LX_OK) bounds = (lx_bounds){{-1, -1, -1}, {1, 1, 1}};
    View view = {
        .forward = three_quarter_direction(options->up, bounds), .up = options->up, .camera = LX_DESC(lx_camera)};
    if (!has_eye) view.camera.fov_degrees = OVERVIEW_FOV_DEGREES;
    if (has_own && !read_view(run, own, &view)) return false;
    if (GIVEN(options, fov_degrees)) {
        view.camera.projection = LX_PROJECTION_PERSPECTIVE;
        view.camera.fov_degrees = options->fov_degrees;
    }
    if (has_own && !has_eye && !has_target && !GIVEN(options, up))
        return !GIVEN(options, fov_degrees) || succeeded(run, lx_set_camera(run->app, own, &view.camera));

    lx_vec3 target = has_target ? options->target : center_of(bounds);
    if (has_eye) {
        view.eye = options->eye;
        view.camera.projection = LX_PROJECTION_PERSPECTIVE;
    } else if (!has_own) {
        view.eye = fitting_eye(&view, target, has_target, bounds, options->size);
    }
    if ((has_eye || has_target) && length(subtract(target, view.eye)) > 0)
        view.forward = normalize(subtract(target, view.eye));
    return spawn_camera(run, view, bounds);
}
