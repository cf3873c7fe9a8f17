// A spot light, a point light that shines on one thing alone, and a hemispheric fill.
#include "common.h"

int main(void) {
    lx_app *app = open_app();
    add_floor(app);
    lx_mesh sphere = lx_create_sphere(app, NULL);
    add_mesh(app, "plain", sphere, (lx_vec3){0.8f, 0.8f, 0.8f}, (lx_vec3){-0.7f, 0.5f, 0});
    lx_entity chosen = add_mesh(app, "chosen", sphere, (lx_vec3){0.8f, 0.8f, 0.8f}, (lx_vec3){0.7f, 0.5f, 0});

    lx_set_light(app, spawn_facing_centre(app, "spot", (lx_vec3){-2, 4, 1}),
                 &LX_DESC(lx_light, .type = LX_LIGHT_SPOT, .intensity = 50, .radius = 0.2f, .spot_inner_degrees = 30));
    lx_set_light(app, lx_spawn(app, "fill"),
                 &LX_DESC(lx_light, .type = LX_LIGHT_HEMISPHERIC, .color = {0.1f, 0.15f, 0.3f}, .cast_shadows = false));
    lx_entity light = spawn_facing_centre(app, "light", (lx_vec3){2, 0.6f, 2});
    lx_set_light(app, light, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .color = {1, 0.2f, 0}, .intensity = 12));
    lx_set_light_lists(app, light, &LX_DESC(lx_light_lists, .include_count = 1, .include_only = &chosen));

    lx_set_camera(app, spawn_facing_centre(app, "camera", (lx_vec3){0, 2, 5}), &LX_DESC(lx_camera, .fov_degrees = 30));
    return finish(app, "lights.png");
}
