// luxel info: what a file holds, and what a bake of it would take.
#include "commands.h"

#include "daylight.h"
#include "named_cameras.h"
#include "os/machine.h"
#include "scene.h"
#include "vector.h"

#include <string.h>

#define MAX_LISTED 8

#define print_row(label, format, ...) print_line(stdout, "%-11s" format, label, __VA_ARGS__)

typedef enum Treatment { RECEIVER, OCCLUDER, MOVABLE, IGNORED, TREATMENTS } Treatment;

// The names of the meshes that a bake treats in each way.
static bool sort_meshes(Run *run, json_t *names[TREATMENTS]) {
    lx_app *app = run->app;
    for (lx_entity at = lx_next_entity(app, (lx_entity){0}); !LX_IS_NULL(at); at = lx_next_entity(app, at)) {
        lx_status status = lx_get_mesh_renderer(app, at, &LX_DESC(lx_mesh_renderer));
        if (status == LX_ERROR_NOT_FOUND) continue;
        lx_bake_settings settings = LX_DESC(lx_bake_settings);
        if (!succeeded(run, status) || !succeeded(run, lx_resolve_bake_settings(app, at, &settings))) return false;
        Treatment treatment = settings.role == LX_ROLE_IGNORE            ? IGNORED
                              : settings.mobility == LX_MOBILITY_MOVABLE ? MOVABLE
                              : settings.role == LX_ROLE_OCCLUDER        ? OCCLUDER
                                                                         : RECEIVER;
        json_array_append_new(names[treatment], json_text(lx_get_name(app, at)));
    }
    return true;
}

static void print_names(const char *label, const json_t *names) {
    size_t count = json_array_size(names);
    if (!count) return;
    char list[MAX_LINE] = "";
    for (size_t i = 0; i < count && i < MAX_LISTED; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%.60s", i ? ", " : "", *name ? name : "(unnamed)");
    }
    print_row(label, "%zu: %s%s", count, list, count > MAX_LISTED ? ", ..." : "");
}

static bool print_meshes(Run *run) {
    static const char *const labels[] = {"Receivers", "Occluders", "Movable", "Ignored"};
    static const char *const keys[] = {"receivers", "occluders", "movable", "ignored"};
    json_t *section = json_object(), *names[TREATMENTS];
    for (int i = 0; i < TREATMENTS; i++) {
        json_object_set_new(section, keys[i], json_array());
        names[i] = json_object_get(section, keys[i]);
    }
    if (json_object_set_new(run->report, "names", section) != 0) return fail_with("out of memory");
    if (!sort_meshes(run, names)) return false;
    for (int i = 0; i < TREATMENTS; i++) print_names(labels[i], names[i]);
    return true;
}

static void print_light(lx_app *app, const char *name, const lx_light *light) {
    static const char *const types[] = {"directional", "point", "spot", "rectangle", "disc", "hemispheric"};
    static const char *const units[] = {"lux", "cd", "cd", "nits", "nits", "lux"};
    static const char *const modes[] = {"baked", "mixed", "realtime"};
    char strength[80], temperature[24] = "";
    lx_light_profile_info profile = LX_DESC(lx_light_profile_info);
    if (!LX_IS_NULL(light->profile) && lx_get_light_profile(app, light->profile, &profile) == LX_OK)
        snprintf(strength, sizeof strength, "an IES profile of %.5g lm and up to %.5g cd",
                 profile.lumens * light->intensity, profile.peak_candela * light->intensity);
    else
        snprintf(strength, sizeof strength, "%g %s", light->intensity, units[light->type]);
    if (light->temperature_kelvin > 0) snprintf(temperature, sizeof temperature, ", %g K", light->temperature_kelvin);
    print_row("", "%s: %s, %s%s, %s", name, types[light->type], strength, temperature, modes[light->mode]);
}

static void print_daylight(const lx_daylight *sky) {
    if (sky->weather == LX_WEATHER_CLEAR)
        print_row("Sky", "physical and clear, with turbidity %g and ground albedo %g", sky->turbidity,
                  sky->ground_albedo);
    else
        print_row("Sky", "physical and overcast, with ground albedo %g", sky->ground_albedo);
    int minutes = (int)lroundf(sky->hour * 60);
    if (sky->has_place)
        print_row("", "at %g, %g on %u-%02u-%02u, %02d:%02d UTC%+g", sky->latitude_degrees, sky->longitude_degrees,
                  sky->year, sky->month, sky->day, minutes / 60, minutes % 60, sky->utc_offset_hours);
    print_row("", "its sun at azimuth %.2f and elevation %.2f degrees, with north at %g", sky->sun_azimuth_degrees,
              sky->sun_elevation_degrees, sky->north_degrees);
}

static void print_lights(Run *run, const lx_world_info *world) {
    lx_app *app = run->app;
    print_row("Lights", "%u, and %s emissive triangles", world->lights,
              format_count((double)world->emissive_triangles).text);
    int listed = 0;
    for (lx_entity at = lx_next_entity(app, (lx_entity){0}); !LX_IS_NULL(at); at = lx_next_entity(app, at)) {
        lx_light light = LX_DESC(lx_light);
        if (lx_get_light(app, at, &light) != LX_OK || ++listed > MAX_LISTED) continue;
        print_light(app, lx_get_name(app, at), &light);
    }
    if (listed > MAX_LISTED) print_row("", "%s", "...");

    lx_environment sky = LX_DESC(lx_environment);
    if (lx_get_environment(app, lx_find_main_environment(app), &sky) != LX_OK) return;
    vec3 nits = from_public(sky.sky_nits) * sky.sky_intensity;
    lx_vec3 sun = sky.toward_sun;
    lx_daylight daylight;
    if (get_daylight(app, &sky, &daylight))
        print_daylight(&daylight);
    else if (length(nits) > 0)
        print_row("Sky", "%s%g, %g, %g nits", LX_IS_NULL(sky.sky_texture) ? "" : "an image, times ", nits[0], nits[1],
                  nits[2]);
    if (sky.sun_lux > 0) print_row("Sun", "%g lux from %g, %g, %g", sky.sun_lux, sun.x, sun.y, sun.z);
}

static void print_cameras(Run *run) {
    unsigned count = 0;
    for (lx_entity at = {0}; at = next_camera(run, at), !LX_IS_NULL(at); count++)
        print_row(count ? "" : "Cameras", "%u: %s", count, camera_label(run, at).text);
    if (!count) print_row("Cameras", "%s", "none");
}

static void print_clips(Run *run) {
    lx_entity root = lx_next_entity(run->app, (lx_entity){0});
    lx_model model = LX_DESC(lx_model);
    lx_clip_info clip = LX_DESC(lx_clip_info);
    if (lx_get_model(run->app, root, &model) != LX_OK) return;
    for (uint32_t i = 0; lx_get_clip_info(run->app, model.asset, i, &clip) == LX_OK; i++)
        print_row(i ? "" : "Clips", "%u: %s, %.4g s", i, *clip.name ? clip.name : "(unnamed)", clip.seconds);
}

static bool print_plan(Run *run) {
    lx_bake_report plan = LX_DESC(lx_bake_report);
    lx_bake_options options;
    if (!choose_bake_options(run, &options) || !succeeded(run, lx_plan_bake(run->app, &options, &plan))) return false;
    plan.memory_bytes += os_peak_memory(); // The scene and its layout are in memory now, so they are measured.
    report_bake(run, &run->options->bake, &plan);
    if (!plan.receivers) {
        print_row("A bake", "%s", "makes no lightmaps");
        return true;
    }
    print_row("A bake", "%.4g texels a metre over %.6g square metres, in %u charts", plan.texels_per_meter,
              plan.surface_area, plan.charts);
    print_row("", "%s texels on %u page%s", format_count((double)plan.page_texels).text, plan.pages,
              plan.pages == 1 ? "" : "s");
    print_row("", "about %s of memory", format_bytes((double)plan.memory_bytes).text);
    return true;
}

bool run_info(Run *run) {
    lx_world_info world;
    if (!load_scene(run) || !files_check_clashes(run->files) || !report_world(run, &world)) return false;
    print_row("File", "%s", run->options->scene);
    lx_bounds box;
    if (lx_get_bounds(run->app, (lx_entity){0}, &box) == LX_OK) {
        vec3 size = size_of(box);
        print_row("Size", "%.4g x %.4g x %.4g metres, from %.4g, %.4g, %.4g", size[0], size[1], size[2], box.min.x,
                  box.min.y, box.min.z);
    }
    print_row("Triangles", "%s", format_count((double)world.triangles).text);
    print_row("Materials", "%u, with %u textures that take %s", world.materials, world.textures,
              format_bytes((double)world.texture_bytes).text);
    print_cameras(run);
    print_lights(run, &world);
    print_clips(run);
    if (!print_meshes(run)) return false;
    if (world.lightmapped)
        print_row("Baked", "%u mesh%s, on %s texels", world.lightmapped, world.lightmapped == 1 ? "" : "es",
                  format_count((double)world.lightmap_texels).text);
    return print_plan(run) && may_continue(run);
}
