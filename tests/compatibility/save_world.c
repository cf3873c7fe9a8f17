// usage: save_world squares.gltf OUT.glb
// Saves a small baked world that has every kind of component. world_1.glb came from this, built against the first
// release, and never changes.
#include <luxel/luxel.h>

static lx_entity spawn(lx_app *app, const char *key) {
    lx_entity entity = lx_spawn(app, key);
    lx_set_key(app, entity, key);
    return entity;
}

int main(int count, char **arguments) {
    lx_app *app = lx_app_create(&LX_DESC(lx_app_desc, .device = LX_DEVICE_CPU), NULL);
    if (count != 3 || !app) return 2;
    lx_entity sky = spawn(app, "sky"), night = spawn(app, "night"), floor = spawn(app, "floor"),
              crate = spawn(app, "crate");
    lx_entity model = spawn(app, "model"), alarm = spawn(app, "alarm"), eye = spawn(app, "eye"),
              rock = spawn(app, "rock");
    lx_material red = lx_create_material(
        app, &LX_DESC(lx_material_desc, .name = "red", .base_color = {0.5f, 0, 0}, .metallic = 0, .specular = 0));
    lx_voxels grid = lx_create_voxels(app);
    lx_set_environment(app, night, &LX_DESC(lx_environment, .exposure = 4));
    lx_set_environment(app, sky, &LX_DESC(lx_environment, .sky_nits = {2, 2, 2}));
    lx_set_position(app, floor, (lx_vec3){20, 0, 0});
    lx_set_mesh_renderer(app, floor,
                         &LX_DESC(lx_mesh_renderer,
                                  .mesh = lx_create_ground(app, &LX_DESC(lx_ground_desc, .width = 2, .height = 2)),
                                  .material_count = 1, .materials = &red));
    lx_set_parent(app, crate, floor);
    lx_set_mesh_renderer(app, crate, &LX_DESC(lx_mesh_renderer, .mesh = lx_create_box(app, NULL), .enabled = false));
    lx_set_stencil(app, crate, 7);
    lx_set_model(app, model, &LX_DESC(lx_model, .asset = lx_load_model(app, arguments[1]), .pickable = false));
    lx_set_active(app, model, false);
    lx_set_light(app, alarm, &LX_DESC(lx_light, .type = LX_LIGHT_SPOT, .enabled = false, .intensity = 9));
    lx_set_light_lists(app, alarm, &LX_DESC(lx_light_lists, .exclude_count = 1, .exclude = &floor));
    lx_set_camera(app, eye, &LX_DESC(lx_camera, .enabled = false, .fov_degrees = 35));
    lx_set_post_process(app, eye, &LX_DESC(lx_post_process, .bloom = true));
    lx_set_position(app, rock, (lx_vec3){20, -1, 0});
    lx_fill_voxels(app, grid, (lx_cell){0, 0, 0}, (lx_cell){4, 3, 3}, 2);
    lx_set_volume(app, rock, &LX_DESC(lx_volume, .voxels = grid));
    lx_set_point_lights(app, &LX_DESC(lx_point_light, .position = {0, -9, 0}, .range = 1), 1, 0);
    int failed =
        lx_bake_all(app,
                    &LX_DESC(lx_bake_options, .texels_per_meter = 4, .samples = 16, .intensity = 3, .probes = false),
                    NULL) ||
        lx_save_world(app, arguments[2]);
    lx_app_destroy(app);
    return failed;
}
