// A monitor that shows what a second camera sees, with a caption, and lights the floor before it.
#include "common.h"

int main(void) {
    lx_app *app = open_app();
    add_floor(app);
    lx_set_environment(
        app, lx_spawn(app, "dusk"),
        &LX_DESC(lx_environment, .sky_nits = {0.15f, 0.2f, 0.35f}, .toward_sun = {-1, 1, -1}, .sun_lux = 1));
    add_mesh(app, "visitor", lx_create_capsule(app, NULL), (lx_vec3){0.8f, 0.1f, 0.05f}, (lx_vec3){-0.9f, 0.5f, 0});

    lx_texture picture = lx_create_render_texture(app, 192, 128);
    lx_material glow = lx_create_material(app, &LX_DESC(lx_material_desc, .base_color = {0, 0, 0}, .metallic = 0,
                                                        .emission_texture = picture, .emission_nits = {2, 2, 2}));
    lx_mesh panel = lx_create_mesh(
        app, &LX_DESC(lx_mesh_desc, .vertex_count = 4, .index_count = 6, .indices = (uint32_t[]){0, 1, 2, 0, 2, 3},
                      .positions = (lx_vec3[]){{0, 0.1f, -0.4f}, {1.5f, 0.1f, 0}, {1.5f, 1.1f, 0}, {0, 1.1f, -0.4f}},
                      .uvs = (lx_vec2[]){{0, 1}, {1, 1}, {1, 0}, {0, 0}}));
    lx_set_mesh_renderer(app, lx_spawn(app, "monitor"),
                         &LX_DESC(lx_mesh_renderer, .mesh = panel, .material_count = 1, .materials = &glow));

    lx_entity watcher = spawn_facing_centre(app, "watcher", (lx_vec3){-2.4f, 1.4f, 1.2f});
    lx_set_camera(app, watcher, &LX_DESC(lx_camera, .enabled = false, .fov_degrees = 45));
    lx_set_camera(app, spawn_facing_centre(app, "camera", (lx_vec3){0, 1.1f, 2.4f}),
                  &LX_DESC(lx_camera, .fov_degrees = 45));

    // A game does this before each frame. The second time, the monitor is in its own picture.
    for (int i = 0; i < 2; i++) {
        lx_draw_text(app, &LX_DESC(lx_text, .text = "CAMERA 1", .top_left = {6, 104}));
        lx_render_to_texture(app, watcher, picture, &LX_DESC(lx_render_texture_options, .takes_overlay = true));
    }
    return finish(app, "monitor.png");
}
