// The scene that is shown: loading it again, its light, its weather and its animation.
#include "viewer/viewer.h"

#include "clips.h"
#include "daylight.h"
#include "scene.h"

#include <math.h>

// Sets the scene's own environment and time of day, without the viewer's exposure.
static bool set_light(Viewer *viewer) {
    return set_environment(viewer->run, viewer->scene.has_time ? &viewer->scene.timed_light : &viewer->scene.light);
}

static bool make_timed_light(Viewer *viewer) {
    ShownScene *scene = &viewer->scene;
    lx_environment light = scene->light;
    if (!set_time_of_day(viewer->run, scene->time, &light)) return false;
    if (!LX_IS_NULL(scene->timed_light.sky_texture))
        lx_release_texture(viewer->run->app, scene->timed_light.sky_texture);
    scene->timed_light = light;
    return true;
}

bool scene_update_light(Viewer *viewer) {
    lx_environment light;
    if (!set_light(viewer) || !choose_exposure(viewer->run) || !get_environment(viewer->run, &light)) return false;
    light.exposure *= exp2f(viewer->scene.exposure_stops);
    frames_note_motion(viewer);
    return set_environment(viewer->run, &light);
}

bool scene_set_time(Viewer *viewer, float time) {
    viewer->scene.has_time = true;
    viewer->scene.time = time;
    return baker_restart(viewer) && make_timed_light(viewer) && scene_update_light(viewer);
}

void scene_forget_time(Viewer *viewer) {
    const Options *options = &viewer->options;
    viewer->scene.has_time = false;
    viewer->scene.time = GIVEN(options, time) ? options->time - floorf(options->time) : 0.5f;
}

static const struct {
    lx_weather preset;
    const char *name;
} weathers[] = {{LX_WEATHER_CLEAR, NULL},          {LX_WEATHER_CLOUDY, "Cloudy"}, {LX_WEATHER_OVERCAST, "Overcast"},
                {LX_WEATHER_RAIN, "Rain"},         {LX_WEATHER_STORM, "Storm"},   {LX_WEATHER_SNOW, "Snow"},
                {LX_WEATHER_BLIZZARD, "Blizzard"}, {LX_WEATHER_FOG, "Fog"}};

const char *scene_weather_name(const Viewer *viewer) { return weathers[viewer->scene.weather].name; }

// The ground changes with the rest, so that no one waits minutes for it.
bool scene_next_weather(Viewer *viewer) {
    Run *run = viewer->run;
    ShownScene *scene = &viewer->scene;
    scene->weather = (scene->weather + 1) % COUNT_OF(weathers);
    scene->paused = false;
    lx_weather_desc weather = LX_DESC(lx_weather_desc);
    if (!succeeded(run, lx_weather_preset(run->app, weathers[scene->weather].preset, &weather))) return false;
    weather.wetness = weather.rain > 0;
    weather.snow_cover = weather.snow > 0;
    return succeeded(run, lx_set_weather(run->app, &weather));
}

bool scene_is_playing(const Viewer *viewer) {
    const ShownScene *scene = &viewer->scene;
    lx_weather_desc now = LX_DESC(lx_weather_desc);
    bool has_clouds = lx_get_current_weather(viewer->run->app, &now) == LX_OK && now.cloud > 0;
    return !scene->paused && (scene->clips || scene->weather || has_clouds);
}

static bool set_animator(Viewer *viewer, const lx_animator *animator) {
    return succeeded(viewer->run, lx_set_animator(viewer->run->app, viewer->scene.root, animator));
}

bool scene_play(Viewer *viewer, uint32_t clip) {
    viewer->scene.clip = clip;
    viewer->scene.paused = false;
    return set_animator(viewer, NULL) && set_animator(viewer, &LX_DESC(lx_animator, .clip = clip));
}

static lx_model_asset asset_of(lx_app *app, lx_entity entity) {
    lx_model model = LX_DESC(lx_model);
    lx_get_model(app, entity, &model);
    return model.asset;
}

// The clip that was playing goes on, if the file still has that many.
static bool start_clip(Viewer *viewer, bool first_load) {
    ShownScene *scene = &viewer->scene;
    const Options *options = &viewer->options;
    lx_app *app = viewer->run->app;
    lx_model_asset asset = asset_of(app, scene->root);
    if (!scene->clips) scene->paused = GIVEN(options, clip_seconds);
    // Voxels that have become meshes are baked as their first frame has them.
    bool is_for_bake = options->load.voxels_as_meshes && has_extension(options->scene, ".vox");
    scene->clips = is_for_bake ? 0 : count_clips(app, asset);
    if (first_load && options->clip) scene->clip = clip_named(app, asset, options->clip);
    if (scene->clip >= scene->clips) scene->clip = 0;
    if (!scene->clips) return true;
    lx_clip_info info = LX_DESC(lx_clip_info);
    if (!succeeded(viewer->run, lx_get_clip_info(app, asset, scene->clip, &info))) return false;
    double seconds = fminf(options->clip_seconds, nextafterf(info.seconds, 0)); // Its very end would wrap.
    return set_animator(viewer, &LX_DESC(lx_animator, .clip = scene->clip, .seconds = seconds));
}

static bool take_scene(Viewer *viewer, lx_entity root, bool first_load) {
    ShownScene *scene = &viewer->scene;
    lx_world_info world;
    scene->root = root;
    viewer->picked = LX_DESC(lx_hit);
    if (!report_world(viewer->run, &world) || !get_environment(viewer->run, &scene->light)) return false;
    lx_daylight daylight;
    scene->has_place = get_daylight(viewer->run->app, &scene->light, &daylight) && daylight.has_place;
    if (scene->has_place && !scene->has_time) scene->time = daylight.hour / 24;
    return start_clip(viewer, first_load) && (!scene->has_time || make_timed_light(viewer)) &&
           scene_update_light(viewer) && camera_follow_scene(&viewer->camera);
}

bool scene_open(Viewer *viewer) {
    scene_forget_time(viewer);
    while (weathers[viewer->scene.weather].preset != viewer->options.weather) viewer->scene.weather++;
    watch_start(&viewer->scene.watch, viewer->run);
    return load_scene(viewer->run) && take_scene(viewer, lx_next_entity(viewer->run->app, (lx_entity){0}), true);
}

static bool is_root(lx_app *app, lx_entity entity) {
    lx_entity parent;
    return lx_get_parent(app, entity, &parent) == LX_OK && LX_IS_NULL(parent);
}

static void set_all_active(lx_app *app, bool active) {
    for (lx_entity at = {0}; at = lx_next_entity(app, at), !LX_IS_NULL(at);)
        if (is_root(app, at)) lx_set_active(app, at, active);
}

// Despawns the roots that are active, or those that are not, and releases their models.
static void discard_roots(lx_app *app, bool active) {
    for (lx_entity kept = {0}, at; at = lx_next_entity(app, kept), !LX_IS_NULL(at);) {
        bool is_active;
        if (!is_root(app, at) || lx_get_active(app, at, &is_active) != LX_OK || is_active != active) {
            kept = at;
            continue;
        }
        lx_model_asset asset = asset_of(app, at);
        lx_despawn(app, at);
        if (!LX_IS_NULL(asset)) lx_release_model(app, asset);
    }
}

// The new scene is loaded beside the old one, which is hidden meanwhile.
bool scene_reload(Viewer *viewer) {
    ShownScene *scene = &viewer->scene;
    lx_app *app = viewer->run->app;
    watch_start(&scene->watch, viewer->run);
    if (!camera_leave_world(&viewer->camera)) return false;
    set_all_active(app, false);
    bool muted = atomic_exchange(&viewer->run->muted, false), loaded = load_scene(viewer->run);
    viewer->run->muted = muted;
    discard_roots(app, !loaded);
    set_all_active(app, true);
    snprintf(scene->problem, sizeof scene->problem, "%s", loaded ? "" : last_error());
    if (!loaded) {
        note(viewer->run, "Kept the earlier scene");
        return camera_enter_world(&viewer->camera);
    }
    if (!LX_IS_NULL(scene->light.sky_texture)) lx_release_texture(app, scene->light.sky_texture);
    return baker_restart(viewer) && take_scene(viewer, lx_next_entity(app, (lx_entity){0}), false) &&
           notify(viewer, "Reloaded %s", viewer->options.scene);
}

bool scene_save(Viewer *viewer, const char *path, bool *saved) {
    Run *run = viewer->run;
    ShownScene *scene = &viewer->scene;
    lx_animator animator = LX_DESC(lx_animator);
    bool animated = lx_get_animator(run->app, scene->root, &animator) == LX_OK;
    if (!camera_leave_world(&viewer->camera) || !set_light(viewer) || (animated && !set_animator(viewer, NULL)))
        return false;
    *saved = save_and_notify(viewer, lx_save_baked, path, "save");
    if (*saved && is_same_file(path, viewer->options.scene)) watch_start(&scene->watch, viewer->run);
    return camera_enter_world(&viewer->camera) && scene_update_light(viewer) &&
           (!animated || set_animator(viewer, &animator));
}
