// Two players' views side by side, and a map over them.
#include "common.h"

int main(void) {
    lx_app *app = open_app();
    add_floor(app);
    add_daylight(app);
    lx_mesh player = lx_create_capsule(app, NULL);
    add_mesh(app, "red", player, (lx_vec3){0.8f, 0.1f, 0.05f}, (lx_vec3){-0.6f, 0.5f, 0});
    add_mesh(app, "blue", player, (lx_vec3){0.1f, 0.3f, 0.8f}, (lx_vec3){0.6f, 0.5f, 0});

    lx_set_camera(app, spawn_facing_centre(app, "left", (lx_vec3){-2, 1.3f, 1}),
                  &LX_DESC(lx_camera, .viewport = {0, 0, 0.495f, 1}));
    lx_set_camera(app, spawn_facing_centre(app, "right", (lx_vec3){2, 1.3f, 1}),
                  &LX_DESC(lx_camera, .viewport = {0.505f, 0, 0.495f, 1}, .always_drawn = true, .priority = -2));
    lx_set_camera(app, spawn_facing_centre(app, "map", (lx_vec3){0, 9, 0}),
                  &LX_DESC(lx_camera, .projection = LX_PROJECTION_ORTHOGRAPHIC, .orthographic_size = 1,
                           .viewport = {0.38f, 0.68f, 0.24f, 0.3f}, .always_drawn = true, .priority = -1));
    return finish(app, "split_screen.png");
}
