// A user's program. It bakes and draws a wall that reflects half of a sky of 2 nits, or a quarter with the plugin.
#include <luxel/luxel.h>

#ifndef PLUGIN
#define PLUGIN NULL
#endif

// The library has these names inside it too.
int trace, release, context_open, kernel_shade_pixels, material_plugin_names;

int main(void) {
    lx_app *app = lx_app_create(&LX_DESC(lx_app_desc, .width = 8, .height = 8), NULL);
    lx_material grey = lx_create_material(app, &LX_DESC(lx_material_desc, .base_color = {0.5f, 0.5f, 0.5f},
                                                        .metallic = 0, .specular = 0, .plugin = PLUGIN));
    lx_entity wall = lx_spawn(app, "wall"), camera = lx_spawn(app, "camera");
    return lx_set_mesh_renderer(app, wall,
                                &LX_DESC(lx_mesh_renderer, .mesh = lx_create_plane(app, NULL), .material_count = 1,
                                         .materials = &grey)) ||
           lx_set_environment(app, wall, &LX_DESC(lx_environment, .sky_nits = {2, 2, 2})) ||
           lx_set_position(app, camera, (lx_vec3){0, 0, -0.5f}) || lx_set_camera(app, camera, &LX_DESC(lx_camera)) ||
           lx_bake_all(app, &LX_DESC(lx_bake_options, .texels_per_meter = 8, .probes = false), NULL) ||
           lx_render(app) || lx_save_screenshot(app, "wall.pfm") || lx_save_baked(app, "wall.glb");
}
