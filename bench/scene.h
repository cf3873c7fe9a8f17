// What the benchmarks of bakes share.
#pragma once

#include "timing.h"

// A scene that has no light of its own gets a sky and a sun.
static inline lx_app *open_scene(const char *path, const char *device, uint32_t threads) {
    lx_app *app = open_app(device, LX_DESC(lx_app_desc, .width = 1920, .height = 1080, .threads = threads));
    lx_entity root = spawn_model(app, lx_load_model(app, path));
    lx_world_info world = LX_DESC(lx_world_info);
    require(app, lx_get_world_info(app, &world));
    if (!world.lights && !world.emissive_triangles)
        require(app, lx_set_environment(app, root,
                                        &LX_DESC(lx_environment, .sky_nits = {0.6f, 0.8f, 1},
                                                 .toward_sun = {0.2f, 1, 0.25f}, .sun_lux = 10)));
    return app;
}
