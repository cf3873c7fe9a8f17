// Bloom and fog, with lines, billboards and text over the image.
#include "common.h"

int main(void) {
    lx_app *app = open_app();
    add_floor(app);
    lx_mesh sphere = lx_create_sphere(app, NULL);
    for (int i = 0; i < 6; i++)
        add_mesh(app, "ball", sphere, (lx_vec3){0.8f, 0.3f, 0.2f}, (lx_vec3){1, 0.5f, -2.0f * (float)i});
    lx_entity ember = lx_spawn(app, "ember");
    lx_material emissive = lx_create_material(app, &LX_DESC(lx_material_desc, .emission_nits = {9, 4, 1}));
    lx_set_mesh_renderer(app, ember,
                         &LX_DESC(lx_mesh_renderer, .mesh = sphere, .material_count = 1, .materials = &emissive));
    lx_set_position(app, ember, (lx_vec3){-1, 0.5f, 0});

    lx_set_environment(app, lx_spawn(app, "dusk"),
                       &LX_DESC(lx_environment, .sky_nits = {0.1f, 0.14f, 0.22f}, .tone_map = LX_TONE_MAP_NEUTRAL,
                                .fog_mode = LX_FOG_EXP2, .fog_nits = {0.1f, 0.14f, 0.22f}, .fog_density = 0.09f));
    lx_entity camera = spawn_facing_centre(app, "camera", (lx_vec3){0, 1.5f, 6});
    lx_set_camera(app, camera, &LX_DESC(lx_camera, .fov_degrees = 30));
    lx_set_post_process(app, camera, &LX_DESC(lx_post_process, .bloom = true));

    const lx_line path = {{0, 0, 2}, {1.5f, 1, -4}, {0.2f, 1, 0.4f, 1}};
    const lx_sprite marker = {
        .center = {1, 1.2f, 0}, .size = {0.15f, 0.15f}, .rotation_degrees = 45, .color = {1, 0.8f, 0, 1}};
    lx_draw_lines(app, &LX_DESC(lx_line_batch, .count = 1, .lines = &path, .width_pixels = 2));
    lx_draw_billboards(app, &LX_DESC(lx_sprite_batch, .count = 1, .sprites = &marker, .fogged = false));
    lx_draw_text(app, &LX_DESC(lx_text, .text = "Score: 1250", .top_left = {10, 8}));
    return finish(app, "effects.png");
}
