// A voxel village under drifting clouds, in snow and on a rainy night, with sheep, lamps, a lake, and a boat that is a
// mesh.
// `example_village 33` draws that many frames of each; with no number it draws one, at half the size.
#include "common.h"
#include "sheep.h"

enum { SIDE = 448, LAMPS = 8 };

static void set_time(lx_app *app, lx_entity sky, float phase) {
    lx_environment environment = LX_DESC(lx_environment, .exposure = 1.2f, .tone_map = LX_TONE_MAP_NEUTRAL);
    lx_time_of_day(app, phase, NULL, &environment);
    lx_set_environment(app, sky, &environment);
}

// The change takes 4 s. Then the ground gets wet, or snow gathers, as time passes.
static void change_weather(lx_app *app, lx_weather preset) {
    lx_weather_desc weather = LX_DESC(lx_weather_desc, .cloud_height = 60); // Low clouds cast small shadows.
    lx_weather_preset(app, preset, &weather);
    lx_set_weather(app, &weather);
}

// A game does this in every frame.
static void pass_time(const Landscape *land, const lx_entity flock[FLOCK], float *clock, float seconds) {
    *clock += seconds;
    place_flock(land, flock, *clock);
    lx_animate(land->app, seconds);
}

// A still view improves with each frame, until it has settled.
static void draw(lx_app *app, long frames, const char *path) {
    lx_invalidate(app); // Minutes have passed since the last picture, so nothing of it is to be blended in.
    while (frames-- > 0 && !lx_is_settled(app)) lx_render(app);
    lx_save_screenshot(app, path);
}

int main(int argc, char **argv) {
    long frames = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    lx_app *app = open_app();
    lx_set_render_options(app, &LX_DESC(lx_render_options, .temporal = true, .quality = LX_QUALITY_MEDIUM,
                                        .resolution_scale = argc > 1 ? 1 : 0.5f));
    Landscape land = create_landscape(app, SIDE);
    lx_point_light lamps[LAMPS];
    for (int i = 0; i < LAMPS; i++) {
        float angle = 6.2832f * (float)i / LAMPS;
        lamps[i] = add_street_lamp(&land, SIDE / 2 + (int)(74 * cosf(angle)), SIDE / 2 + (int)(74 * sinf(angle)));
    }

    lx_entity boat =
        add_mesh(app, "boat", lx_create_torus(app, NULL), (lx_vec3){0.8f, 0.1f, 0.05f}, (lx_vec3){21, 2.15f, 23});
    lx_set_bake_settings(app, boat, &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_MOVABLE));

    lx_entity camera = lx_spawn(app, "camera"), sky = lx_spawn(app, "sky");
    lx_set_camera(app, camera, &LX_DESC(lx_camera, .fov_degrees = 50));
    lx_set_position(app, camera, (lx_vec3){26, 5.2f, 30.5f});
    lx_look_at(app, camera, (lx_vec3){21, 4, 19}, (lx_vec3){0, 1, 0});

    lx_entity flock[FLOCK];
    spawn_flock(app, flock);
    float clock = 0;

    set_time(app, sky, 0.38f);
    change_weather(app, LX_WEATHER_CLOUDY);
    pass_time(&land, flock, &clock, 3);
    draw(app, frames, "village_day.png");

    change_weather(app, LX_WEATHER_SNOW);
    pass_time(&land, flock, &clock, 100);
    draw(app, frames, "village_snow.png");

    set_time(app, sky, 0.95f);
    lx_set_position(app, boat, (lx_vec3){23.5f, 2.15f, 24});
    lx_set_point_lights(app, lamps, LAMPS, sizeof *lamps);
    change_weather(app, LX_WEATHER_RAIN);
    pass_time(&land, flock, &clock, 100);
    draw(app, frames, "village.png");

    bool failed = lx_last_error(app)->status;
    if (failed) fprintf(stderr, "%s\n", lx_last_error(app)->message);
    lx_app_destroy(app);
    return failed;
}
