// What the examples share.
#pragma once

#include <luxel/luxel.h>

#include <stdio.h>
#include <stdlib.h>

static inline lx_app *open_app(void) {
    lx_error error;
    lx_app *app = lx_app_create(&LX_DESC(lx_app_desc, .width = 400, .height = 225), &error);
    if (app) return app;
    fprintf(stderr, "%s\n", error.message);
    exit(1);
}

// An entity that draws a mesh in one colour.
static inline lx_entity add_mesh(lx_app *app, const char *name, lx_mesh mesh, lx_vec3 color, lx_vec3 position) {
    lx_material material =
        lx_create_material(app, &LX_DESC(lx_material_desc, .base_color = color, .metallic = 0, .roughness = 0.6f));
    lx_entity entity = lx_spawn(app, name);
    lx_set_position(app, entity, position);
    lx_set_mesh_renderer(app, entity,
                         &LX_DESC(lx_mesh_renderer, .mesh = mesh, .material_count = 1, .materials = &material));
    return entity;
}

static inline lx_entity add_floor(lx_app *app) {
    return add_mesh(app, "floor", lx_create_ground(app, &LX_DESC(lx_ground_desc, .width = 60, .height = 60)),
                    (lx_vec3){0.6f, 0.6f, 0.6f}, (lx_vec3){0, 0, 0});
}

static inline void add_daylight(lx_app *app) {
    lx_set_environment(
        app, lx_spawn(app, "day"),
        &LX_DESC(lx_environment, .sky_nits = {0.25f, 0.35f, 0.55f}, .toward_sun = {-1, 2, 1}, .sun_lux = 2.5f));
}

// An entity that looks at the centre of the scene.
static inline lx_entity spawn_facing_centre(lx_app *app, const char *name, lx_vec3 position) {
    lx_entity entity = lx_spawn(app, name);
    lx_set_position(app, entity, position);
    lx_look_at(app, entity, (lx_vec3){0, 0.4f, 0}, (lx_vec3){0, 1, 0});
    return entity;
}

// Draws the image and ends the app. Returns the program's exit status, which is 1 if any call has failed.
static inline int finish(lx_app *app, const char *path) {
    lx_set_render_options(app, &LX_DESC(lx_render_options, .samples = 16));
    bool failed = lx_last_error(app)->status || lx_render(app) || lx_save_screenshot(app, path);
    if (failed) fprintf(stderr, "%s\n", lx_last_error(app)->message);
    lx_app_destroy(app);
    return failed;
}
