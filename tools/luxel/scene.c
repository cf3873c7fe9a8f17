#include "scene.h"

#include "advice.h"
#include "clips.h"
#include "commands.h"
#include "daylight.h"
#include "named_cameras.h"
#include "vector.h"

bool get_environment(Run *run, lx_environment *environment) {
    *environment = LX_DESC(lx_environment);
    lx_entity entity = lx_find_main_environment(run->app);
    return LX_IS_NULL(entity) || succeeded(run, lx_get_environment(run->app, entity, environment));
}

bool set_environment(Run *run, const lx_environment *environment) {
    lx_entity entity = lx_find_main_environment(run->app);
    if (LX_IS_NULL(entity)) entity = lx_spawn(run->app, "environment");
    return CREATED(run, entity) && succeeded(run, lx_set_environment(run->app, entity, environment));
}

// Emission counts as a scene's own light where it gives about a thousandth of what daylight would.
static bool use_daylight_if_dark(Run *run, const lx_world_info *world, lx_environment *environment) {
    const float least_lux = 0.005f;
    float lux = 0;
    bool emits = world->emissive_triangles || world->emissive_voxels;
    if (emits && !succeeded(run, lx_estimate_emitted_lux(run->app, &lux))) return false;
    if (lux >= least_lux) return true;
    note(run, "%s, so it gets daylight; --sky and --sun choose other light",
         emits ? "The scene's emission is too faint to light it" : "Nothing in the scene shines");
    environment->toward_sun = (lx_vec3){-0.15f, 0.8f, 0.55f};
    environment->sun_color = (lx_vec3){1, 0.94f, 0.84f};
    environment->sun_lux = 4;
    environment->sun_radius_degrees = 0.5f;
    environment->sky_nits = (lx_vec3){1, 1, 1};
    environment->sky_texture = create_clear_sky(run->app, environment->toward_sun);
    return CREATED(run, environment->sky_texture);
}

static bool use_sky_flag(Run *run, lx_environment *environment) {
    const Sky *sky = &run->options->sky;
    environment->sky_nits = sky->nits;
    environment->sky_intensity = 1;
    environment->sky_rotation_degrees = 0;
    environment->has_ground = environment->painted = environment->show_sun = false;
    environment->sky_texture = sky->path ? lx_load_texture(run->app, sky->path) : (lx_texture){0};
    return !sky->path || CREATED(run, environment->sky_texture);
}

static bool light_scene(Run *run, const lx_world_info *world) {
    const Options *options = run->options;
    bool stored = !LX_IS_NULL(lx_find_main_environment(run->app));
    bool asked = GIVEN(options, sky) || GIVEN(options, sun) || GIVEN(options, time) || asks_for_physical_sky(options) ||
                 options->load.light_scale == 0;
    bool unlit = !stored && !asked && !world->lights;
    lx_environment environment;
    if (!get_environment(run, &environment) || (unlit && !use_daylight_if_dark(run, world, &environment)) ||
        !use_daylight_flags(run, &environment) || (GIVEN(options, sky) && !use_sky_flag(run, &environment)))
        return false;

    if (GIVEN(options, sky_intensity)) environment.sky_intensity = options->sky_intensity;
    if (GIVEN(options, sky_rotation_degrees)) rotate_sky(run, options->sky_rotation_degrees, &environment);
    if (GIVEN(options, sky_intensity) && !GIVEN(options, sky) && length(from_public(environment.sky_nits)) == 0)
        warn(run, "--sky-intensity does nothing, since there is no sky; --sky gives one");
    if (environment.sky_rotation_degrees != 0 && GIVEN(options, sky_rotation_degrees) &&
        LX_IS_NULL(environment.sky_texture))
        note(run, "--sky-rotation turns a sky image, and there is none; --sky FILE gives one");
    if (GIVEN(options, sun) && !asks_for_physical_sky(options)) {
        environment.toward_sun = options->sun.toward;
        environment.sun_lux = options->sun.lux;
        environment.sun_color = (lx_vec3){1, 1, 1};
        environment.sun_radius_degrees = 0;
    }
    return set_environment(run, &environment);
}

static bool rescale(Run *run, lx_entity root, lx_model_asset asset) {
    lx_model_info model = LX_DESC(lx_model_info);
    if (!succeeded(run, lx_get_model_info(run->app, asset, &model))) return false;
    float scale = (float)model.scale;
    return succeeded(run, lx_set_scale(run->app, root, (lx_vec3){scale, scale, scale}));
}

static bool weigh_groups(Run *run) {
    const GroupWeights *weights = &run->options->weights;
    for (const lx_light_group *group = weights->at; group < weights->at + weights->count; group++)
        if (!succeeded(run, lx_set_light_group_weight(run->app, group->name, group->weight))) return false;
    return true;
}

bool load_scene(Run *run) {
    const Options *options = run->options;
    double started_at = os_clock_seconds();
    if (!files_set_scene(run->files, options->scene)) return false;
    lx_model_asset asset = lx_load_model_with(run->app, options->scene, &options->load);
    if (!CREATED(run, asset)) return false;
    lx_entity root = lx_spawn(run->app, NULL);
    lx_world_info world = LX_DESC(lx_world_info);
    if (!CREATED(run, root) || !succeeded(run, lx_set_model(run->app, root, &LX_DESC(lx_model, .asset = asset))) ||
        !rescale(run, root, asset) || !pose_scene(run, root, asset) || !choose_camera(run, &(lx_entity){0}) ||
        !succeeded(run, lx_get_world_info(run->app, &world)) || !light_scene(run, &world))
        return false;
    if (!weigh_groups(run) || !use_weather_flag(run) || !advise(run, root, asset, &world)) return false;
    report_seconds(run, "load", os_clock_seconds() - started_at);
    return true;
}

bool choose_bake_options(Run *run, lx_bake_options *options) {
    const Options *given = run->options;
    *options = given->bake;
    if (!given->scene || !has_extension(given->scene, ".vox") || options->texels_per_meter > 0 || options->resolution)
        return true;
    lx_bake_report plan = LX_DESC(lx_bake_report);
    if (!succeeded(run, lx_plan_bake(run->app, options, &plan))) return false;
    float side = given->load.voxel_size * (GIVEN(given, load.meters_per_unit) ? (float)given->load.meters_per_unit : 1);
    options->texels_per_meter = fminf(floorf(plan.texels_per_meter * side) / side, 1e6f);
    return true;
}

bool choose_exposure(Run *run) {
    const Options *options = run->options;
    lx_environment environment;
    if (!get_environment(run, &environment)) return false;
    bool stores_choices = environment.auto_exposure || environment.exposure != 1 || environment.tone_map;
    lx_show show = options->render.show;
    bool shows_light = show != LX_SHOW_ALBEDO && show != LX_SHOW_NORMAL && show != LX_SHOW_TEXELS;
    if (GIVEN(options, exposure) || !shows_light) {
        environment.auto_exposure = false;
        environment.exposure = GIVEN(options, exposure) ? options->exposure : 1;
        environment.tone_map = LX_TONE_MAP_NONE;
        environment.auto_white_balance = false;
    } else if (!stores_choices) {
        environment.auto_exposure = true;
        environment.auto_white_balance |= environment.white_balance_kelvin == 0;
        environment.tone_map = LX_TONE_MAP_NEUTRAL;
    }
    if (GIVEN(options, tone_map)) environment.tone_map = options->tone_map;
    if (GIVEN(options, white_balance)) {
        environment.auto_white_balance = options->white_balance.automatic;
        environment.white_balance_kelvin = options->white_balance.kelvin;
        environment.white_balance_tint = options->white_balance.tint;
    }
    return set_environment(run, &environment);
}
