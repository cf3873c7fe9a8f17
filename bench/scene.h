// What the benchmarks of bakes share.
#pragma once

#include <luxel/luxel.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void require(lx_app *app, lx_status status) {
    if (status == LX_OK) return;
    fprintf(stderr, "%s\n", lx_last_error(app)->message);
    exit(EXIT_FAILURE);
}

// A scene that has no light of its own gets a sky and a sun.
static inline lx_app *open_scene(const char *path, const char *device) {
    lx_error error;
    lx_app *app = lx_app_create(&LX_DESC(lx_app_desc, .device = strcmp(device, "gpu") ? LX_DEVICE_CPU : LX_DEVICE_GPU,
                                         .width = 1920, .height = 1080),
                                &error);
    if (!app) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
    lx_entity root = lx_spawn(app, "scene");
    lx_model_asset model = lx_load_model(app, path);
    require(app, LX_IS_NULL(model) ? lx_last_error(app)->status
                                   : lx_set_model(app, root, &LX_DESC(lx_model, .asset = model)));
    lx_world_info world = LX_DESC(lx_world_info);
    lx_app_info info = LX_DESC(lx_app_info);
    require(app, lx_get_world_info(app, &world));
    require(app, lx_get_app_info(app, &info));
    if (!world.lights && !world.emissive_triangles)
        require(app, lx_set_environment(app, root,
                                        &LX_DESC(lx_environment, .sky_nits = {0.6f, 0.8f, 1},
                                                 .toward_sun = {0.2f, 1, 0.25f}, .sun_lux = 10)));
    printf("%s on %s\n", path, info.device_name);
    return app;
}
