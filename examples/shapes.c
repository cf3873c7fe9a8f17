// The mesh factories, in daylight.
#include "common.h"

int main(void) {
    lx_app *app = open_app();
    add_floor(app);
    add_daylight(app);
    add_mesh(app, "box", lx_create_box(app, NULL), (lx_vec3){0.8f, 0.1f, 0.05f}, (lx_vec3){-2.6f, 0.5f, 0});
    add_mesh(app, "sphere", lx_create_sphere(app, NULL), (lx_vec3){0.9f, 0.6f, 0.05f}, (lx_vec3){-1.2f, 0.5f, 0});
    add_mesh(app, "cone", lx_create_cylinder(app, &LX_DESC(lx_cylinder_desc, .height = 1.4f, .diameter_top = 0)),
             (lx_vec3){0.1f, 0.6f, 0.2f}, (lx_vec3){0, 0.7f, 0});
    add_mesh(app, "capsule", lx_create_capsule(app, NULL), (lx_vec3){0.1f, 0.3f, 0.8f}, (lx_vec3){1.1f, 0.5f, 0});
    add_mesh(app, "torus", lx_create_torus(app, NULL), (lx_vec3){0.5f, 0.1f, 0.7f}, (lx_vec3){2.4f, 0.25f, 0});
    lx_set_camera(app, spawn_facing_centre(app, "camera", (lx_vec3){0, 3, 6}), &LX_DESC(lx_camera, .fov_degrees = 35));
    return finish(app, "shapes.png");
}
