// Opening an app and a scene for a benchmark. Any failure ends the program.
#pragma once

#include <luxel/luxel.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline _Noreturn void exit_with_error(lx_app *app) {
    fprintf(stderr, "%s\n", lx_last_error(app)->message);
    exit(EXIT_FAILURE);
}

static inline void require(lx_app *app, lx_status status) {
    if (status != LX_OK) exit_with_error(app);
}

// `device` is "cpu" or "gpu". It prints the device's name.
static inline lx_app *open_app(const char *device, lx_app_desc desc) {
    lx_error error;
    desc.device = strcmp(device, "gpu") ? LX_DEVICE_CPU : LX_DEVICE_GPU;
    lx_app *app = lx_app_create(&desc, &error);
    if (!app) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
    lx_app_info info = LX_DESC(lx_app_info);
    require(app, lx_get_app_info(app, &info));
    puts(info.device_name);
    return app;
}

static inline lx_entity spawn_model(lx_app *app, lx_model_asset model) {
    if (LX_IS_NULL(model)) exit_with_error(app);
    lx_entity entity = lx_spawn(app, NULL);
    require(app, lx_set_model(app, entity, &LX_DESC(lx_model, .asset = model)));
    return entity;
}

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

static inline void render_frame(void *app) { require(app, lx_render(app)); }

static inline double device_mebibytes(lx_app *app) {
    lx_frame_report report = LX_DESC(lx_frame_report);
    require(app, lx_get_frame_report(app, &report));
    return (double)report.device_bytes / (1 << 20);
}

// What the device holds for the scene, before the app has drawn any frame: it draws one of a single pixel.
static inline double scene_mebibytes(lx_app *app, uint32_t width, uint32_t height) {
    require(app, lx_set_size(app, 1, 1));
    render_frame(app);
    require(app, lx_set_size(app, width, height));
    return device_mebibytes(app);
}
