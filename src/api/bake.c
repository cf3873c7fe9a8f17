// The calls of include/luxel/bake.h, but for those of stepped bakes.
#include "api/bake.h"

#include "api/reflections.h"
#include "bake/bake.h"
#include "base/text.h"
#include "formats/gltf.h"

#define MAX_PAGE_SIDE 16384
#define MAX_TEXEL_SAMPLES 65536 // Sums are floats, and would drift past this.

bool check_group_name(Context *cx, const char *what, const char name[LX_GROUP_NAME_SIZE]) {
    if (!memchr(name, 0, LX_GROUP_NAME_SIZE))
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "%s must have at most %d bytes", what, LX_GROUP_NAME_SIZE - 1);
    return is_utf8(name) ||
           fail(cx, LX_ERROR_INVALID_ARGUMENT, "%s is not UTF-8, or is cut off within a character", what);
}

lx_status lx_set_bake_settings(lx_app *app, lx_entity entity, const lx_bake_settings *given) {
    Entity *found = find_entity(app, "entity", entity);
    if (!found) return status_of(app, false);
    Context *cx = &app->cx;
    lx_bake_settings settings;
    bool valid = READ_DESCRIPTOR(cx, lx_bake_settings, given, &settings) &&
                 CHECK_ENUM(cx, settings.mobility, LX_MOBILITY_MOVABLE) &&
                 CHECK_ENUM(cx, settings.role, LX_ROLE_IGNORE) && CHECK_RANGE(cx, settings.density, 0, LARGEST) &&
                 check_reflection_box(cx, settings.reflection_box) &&
                 check_group_name(cx, "settings.light_group", settings.light_group);
    if (valid) world_set_bake_settings(app->world, found, &settings);
    return status_of(app, valid);
}

lx_status lx_get_bake_settings(lx_app *app, lx_entity entity, lx_bake_settings *settings) {
    const Entity *found = find_entity(app, "entity", entity);
    return status_of(app, found && WRITE_RESULT(&app->cx, lx_bake_settings, &found->settings, settings));
}

lx_status lx_resolve_bake_settings(lx_app *app, lx_entity entity, lx_bake_settings *settings) {
    Entity *found = find_entity(app, "entity", entity);
    if (!found) return status_of(app, false);
    const Placement *placement = entity_placement(found);
    lx_bake_settings whole = {.mobility = placement->movable ? LX_MOBILITY_MOVABLE : LX_MOBILITY_STATIC,
                              .role = placement->role,
                              .density = placement->density,
                              .reflection_probe = found->settings.reflection_probe,
                              .reflection_box = found->settings.reflection_box};
    copy_group_name(whole.light_group, placement->light_group);
    return status_of(app, WRITE_RESULT(&app->cx, lx_bake_settings, &whole, settings));
}

static bool check_resolution(Context *cx, const lx_bake_options *options) {
    uint32_t side = options->resolution;
    if (!side || (side >= 32 && side <= options->page_size && (side & (side - 1)) == 0)) return true;
    return fail(cx, LX_ERROR_INVALID_ARGUMENT,
                "options.resolution is %u, and must be 0 or a power of two from 32 to the page size, %u", side,
                options->page_size);
}

static bool read_bake_options(Context *cx, const lx_bake_options *given, lx_bake_options *whole) {
    if (!READ_DESCRIPTOR(cx, lx_bake_options, given, whole)) return false;
    const lx_bake_options options = *whole;
    return (!options.only_count || CHECK_POINTER(cx, options.only)) &&
           (options.samples == LX_AUTO_SAMPLES || CHECK_RANGE(cx, options.samples, 0, MAX_TEXEL_SAMPLES)) &&
           CHECK_RANGE(cx, options.noise_percent, 0.1, 16) &&
           (options.bounces == LX_ALL_BOUNCES || CHECK_RANGE(cx, options.bounces, 1, MAX_BOUNCES)) &&
           CHECK_RANGE(cx, options.texels_per_meter, 0, 1e6) &&
           check_range(cx, "options.max_texels", (double)options.max_texels, 1, LARGEST) &&
           CHECK_RANGE(cx, options.page_size, 64, MAX_PAGE_SIDE) && check_resolution(cx, &options) &&
           CHECK_RANGE(cx, options.intensity, 0, LARGEST) && CHECK_RANGE(cx, options.ray_max, 0, LARGEST) &&
           CHECK_RANGE(cx, options.shadow_softness_degrees, 0, 45) && CHECK_ENUM(cx, options.denoise, LX_DENOISE_OFF) &&
           CHECK_VECTOR(cx, options.sky_nits, 0, LARGEST) && check_reflection_size(cx, options.reflection_size) &&
           CHECK_RANGE(cx, options.occlusion_distance, 0, LARGEST) &&
           check_range(cx, "options.ray_budget", (double)options.ray_budget, 0, LARGEST) &&
           check_range(cx, "options.memory_budget", (double)options.memory_budget, 1, LARGEST) &&
           CHECK_RANGE(cx, options.max_frames_in_flight, 1, 64);
}

lx_status lx_check_bake_options(lx_app *app, const lx_bake_options *options) {
    return status_of(app, app && read_bake_options(&app->cx, options, &(lx_bake_options){0}));
}

static bool check_bake_arguments(lx_app *app, const lx_bake_options *given, lx_bake_options *options,
                                 const lx_bake_report *report) {
    Context *cx = &app->cx;
    if (app->stepping) return fail(cx, LX_ERROR_BUSY, "a stepped bake is running: finish or cancel it first");
    return read_bake_options(cx, given, options) && (!report || CHECK_RESULT(cx, lx_bake_report, report));
}

bool check_bake_call(lx_app *app, const lx_bake_options *given, lx_bake_options *options,
                     const lx_bake_report *report) {
    return has_device(app) && check_bake_arguments(app, given, options, report);
}

bool write_report(lx_app *app, const lx_bake_report *whole, lx_bake_report *report) {
    return !report || WRITE_RESULT(&app->cx, lx_bake_report, whole, report);
}

lx_status lx_bake_all(lx_app *app, const lx_bake_options *given, lx_bake_report *report) {
    lx_bake_options options;
    lx_bake_report whole;
    SCOPED(scene_desc_free) SceneDesc desc = {0};
    SCOPED(bake_result_free) BakeResult result = {0};
    if (!app || (!app->awaits_device && !has_device(app))) return status_of(app, false);
    DeviceOpening open = {.device = app->device}, *device = app->awaits_device ? &app->opening : &open;
    bool baked = check_bake_arguments(app, given, &options, report) &&
                 world_describe_for_bake(&app->cx, app->world, &options, &desc) &&
                 bake_scene_on(&app->cx, device, &desc, &options, &result, &whole);
    if (baked) world_apply_bake(app->world, &result);
    return status_of(app, baked && write_report(app, &whole, report));
}

lx_status lx_plan_bake(lx_app *app, const lx_bake_options *given, lx_bake_report *report) {
    if (!app) return LX_ERROR_INVALID_ARGUMENT;
    Context *cx = &app->cx;
    lx_bake_options options;
    lx_bake_report whole;
    SCOPED(scene_desc_free) SceneDesc desc = {0};
    if (!read_bake_options(cx, given, &options) || !CHECK_RESULT(cx, lx_bake_report, report) ||
        !world_describe_for_bake(cx, app->world, &options, &desc))
        return status_of(app, false);
    Device *device = app->device ? app->device : device_create(cx, LX_DEVICE_CPU, false);
    bool planned = device && bake_plan(cx, device, &desc, &options, &whole);
    if (!app->device) device_destroy(device);
    return status_of(app, planned && WRITE_RESULT(cx, lx_bake_report, &whole, report));
}

lx_status lx_save_baked(lx_app *app, const char *path) {
    return status_of(app, app && CHECK_POINTER(&app->cx, path) && gltf_save(&app->cx, app->world, path));
}
