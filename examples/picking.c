// Lifts the box that lies under a pixel, and marks the place where the floor lies under another.
#include "common.h"

static bool is_floor(void *floor, lx_entity entity) { return LX_IS_SAME(entity, *(lx_entity *)floor); }

int main(void) {
    lx_app *app = open_app();
    lx_entity floor = add_floor(app), camera = spawn_facing_centre(app, "camera", (lx_vec3){1, 3, 6});
    lx_set_camera(app, camera, &LX_DESC(lx_camera, .fov_degrees = 35));
    add_daylight(app);
    lx_mesh box = lx_create_box(app, NULL);
    for (int i = -1; i <= 1; i++)
        add_mesh(app, "box", box, (lx_vec3){0.1f, 0.3f, 0.8f}, (lx_vec3){1.5f * (float)i, 0.5f, 0});

    // On the device. A game would call lx_poll_pick() each frame, rather than wait.
    lx_hit hit = LX_DESC(lx_hit);
    lx_finish_pick(app, lx_start_pick(app, 200, 110, NULL), &hit);
    lx_set_position(app, hit.entity, (lx_vec3){0, 1.3f, 0});

    // On the host, looking through all but the floor.
    lx_ray ray = {0};
    lx_screen_to_ray(app, camera, 300, 190, &ray);
    lx_raycast(app, ray, &LX_DESC(lx_pick_options, .filter = is_floor, .filter_user = &floor), &hit);
    add_mesh(app, "mark", lx_create_sphere(app, &LX_DESC(lx_sphere_desc, .diameter = 0.3f)),
             (lx_vec3){0.8f, 0.1f, 0.05f}, hit.point);
    return finish(app, "picking.png");
}
