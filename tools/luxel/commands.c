// luxel bake, merge, render and demo.
#include "commands.h"

#include "base/white_point.h"
#include "camera.h"
#include "demo/room.h"
#include "farm.h"
#include "partial_rebake.h"
#include "scene.h"

#include <stdlib.h>
#include <string.h>

#define PUT_COUNT(object, source, field) json_object_set_new(object, #field, json_integer((json_int_t)(source)->field))
#define PUT_REAL(object, source, field) json_object_set_new(object, #field, json_real((source)->field))

static json_t *add_section(Run *run, const char *name) {
    json_object_set_new(run->report, name, json_object());
    return json_object_get(run->report, name);
}

bool report_world(Run *run, lx_world_info *world) {
    *world = LX_DESC(lx_world_info);
    if (!succeeded(run, lx_get_world_info(run->app, world))) return false;
    json_t *section = add_section(run, "scene");
    PUT_COUNT(section, world, triangles);
    PUT_COUNT(section, world, emissive_triangles);
    PUT_COUNT(section, world, voxels);
    PUT_COUNT(section, world, receivers);
    PUT_COUNT(section, world, occluders);
    PUT_COUNT(section, world, movables);
    PUT_COUNT(section, world, materials);
    PUT_COUNT(section, world, textures);
    PUT_COUNT(section, world, texture_bytes);
    PUT_COUNT(section, world, lights);
    PUT_COUNT(section, world, cameras);
    PUT_COUNT(section, world, lightmapped);
    PUT_COUNT(section, world, lightmap_texels);
    return true;
}

void report_bake(Run *run, const lx_bake_options *options, const lx_bake_report *bake) {
    json_t *section = add_section(run, "bake");
    lx_bake_options used = *options; // Where each texel chose its own samples, their mean.
    if (used.samples == LX_AUTO_SAMPLES) used.samples = bake->texels ? (uint32_t)(bake->paths / bake->texels) : 0;
    PUT_COUNT(section, &used, samples);
    PUT_REAL(section, options, noise_percent);
    PUT_COUNT(section, options, bounces);
    PUT_COUNT(section, bake, receivers);
    PUT_COUNT(section, bake, relit_receivers);
    PUT_COUNT(section, bake, charts);
    PUT_COUNT(section, bake, pages);
    PUT_COUNT(section, bake, probes);
    PUT_COUNT(section, bake, reflection_probes);
    PUT_COUNT(section, bake, light_groups);
    PUT_COUNT(section, bake, shadowmask_channels);
    PUT_REAL(section, bake, texels_per_meter);
    PUT_REAL(section, bake, surface_area);
    PUT_COUNT(section, bake, page_texels);
    PUT_COUNT(section, bake, texels);
    PUT_COUNT(section, bake, buried_texels);
    PUT_COUNT(section, bake, paths);
    PUT_COUNT(section, bake, rays);
    PUT_COUNT(section, bake, memory_bytes);
    PUT_COUNT(section, bake, peak_held_bytes);
    PUT_COUNT(section, bake, spilled_bytes);
    PUT_COUNT(section, bake, resumed_blocks);
    PUT_COUNT(section, bake, frames);
    PUT_COUNT(section, bake, dispatches);
    PUT_COUNT(section, bake, peak_frame_rays);
    PUT_COUNT(section, bake, peak_frame_dispatches);
    PUT_REAL(section, bake, longest_dispatch_seconds);
    report_seconds(run, "unwrap", bake->unwrap_seconds);
    report_seconds(run, "layout", bake->layout_seconds);
    report_seconds(run, "trace", bake->trace_seconds);
    report_seconds(run, "finish", bake->finish_seconds);
}

static const char *device_name(Run *run) {
    lx_app_info info = LX_DESC(lx_app_info, .device_name = "");
    lx_get_app_info(run->app, &info);
    return info.device_name;
}

bool save_file(Run *run, lx_status (*write_file)(lx_app *, const char *), const char *path, const char *stage) {
    handle_interrupts(INTERRUPTS_WAIT);
    double started_at = os_clock_seconds();
    if (!may_continue(run) || !succeeded(run, write_file(run->app, path))) return false;
    report_seconds(run, stage, os_clock_seconds() - started_at);
    note(run, "Wrote %s", path);
    return true;
}

typedef struct BakeProgress {
    Run *run;
    TimeLeft time_left;
} BakeProgress;

static bool on_bake_progress(void *user, const char *stage, float fraction) {
    BakeProgress *progress = user;
    double now = os_clock_seconds(), left = bake_seconds_left(&progress->time_left, now, stage, fraction);
    bool told = progress->time_left.told_at_fraction > 0;
    if (time_left_take_news(&progress->time_left, now))
        note(progress->run, "%s will %stake about %s more",
             progress->run->options->shard.count ? "The shard" : "The bake", told ? "now " : "",
             format_duration(left).text);
    char label[96];
    if (left >= 1) snprintf(label, sizeof label, "%s, %s left", stage, format_duration(left).text);
    return run_progress(progress->run, left >= 1 ? label : stage, fraction);
}

// Only tracing is measured. It is nearly all of a long bake, and no other stage's fraction follows its work.
double bake_seconds_left(TimeLeft *estimate, double now, const char *stage, float fraction) {
    if (!strcmp(stage, "trace")) time_left_update(estimate, now, fraction);
    return time_left_seconds(estimate, now);
}

static bool call_baker(Run *run, lx_bake_options options, lx_bake_report *report) {
    const Options *given = run->options;
    BakeProgress progress = {.run = run};
    options.progress = on_bake_progress;
    options.progress_user = &progress;
    OS_PATH char *folder = os_path_folder(given->output ? given->output : ".");
    if (!folder) return fail_with("out of memory");
    options.scratch_folder = folder;
    if (given->shard.count) return trace_shard(run, &options, report);
    if (given->shard_count)
        return succeeded(run, lx_merge_shards(run->app, &options, given->shards, given->shard_count, report));
    options.checkpoint_path = run->files->outputs[OUTPUT_CHECKPOINT];
    return succeeded(run, lx_bake_all(run->app, &options, report));
}

static bool note_light_groups(Run *run, uint32_t count) {
    char names[LX_MAX_LIGHT_GROUPS * (LX_GROUP_NAME_SIZE + 2)];
    for (uint32_t i = 0, at = 0; i < count; i++) {
        lx_light_group group = LX_DESC(lx_light_group);
        if (!succeeded(run, lx_get_light_group(run->app, i, &group))) return false;
        at += (uint32_t)snprintf(names + at, sizeof names - at, "%s%s", i ? ", " : "", group.name);
    }
    if (count) note(run, "Its light groups are: %s", names);
    return true;
}

static bool bake_with(Run *run, lx_bake_options options) {
    lx_world_info world;
    lx_bake_report report = LX_DESC(lx_bake_report);
    double started_at = os_clock_seconds();
    handle_interrupts(INTERRUPTS_REQUEST);
    if (!may_continue(run) || !report_world(run, &world) || !call_baker(run, options, &report)) return false;
    handle_interrupts(INTERRUPTS_EXIT);
    report_bake(run, &options, &report);
    if (!report.receivers) {
        warn(run, "%s: nothing gets a lightmap, since %s", run->options->scene,
             world.triangles ? "every mesh is movable, an occluder or without area" : "it has no triangles");
        return true;
    }
    const Shard *shard = &run->options->shard;
    if (shard->count) {
        note(run, "Traced shard %u/%u, %s paths, in %.1f s on %s", shard->index, shard->count,
             format_count((double)report.paths).text, os_clock_seconds() - started_at, device_name(run));
        return true;
    }
    note(run, "Baked %s texels at %.3g a metre, on %u page%s, in %.1f s on %s",
         format_count((double)report.texels).text, report.texels_per_meter, report.pages, report.pages == 1 ? "" : "s",
         os_clock_seconds() - started_at, device_name(run));
    return note_light_groups(run, report.light_groups);
}

static bool bake(Run *run) {
    lx_bake_options options;
    if (!choose_bake_options(run, &options)) return false;
    bool baked = choose_partial_rebake(run, &options) && bake_with(run, options);
    free((void *)options.only);
    return baked;
}

// All that another renderer needs to show radiance as this frame did.
static bool report_look(Run *run, json_t *section, const lx_frame_report *frame) {
    static const char *const tone_maps[] = {"none", "neutral", "aces", "standard", "agx"};
    lx_environment environment;
    if (!get_environment(run, &environment)) return false;
    PUT_REAL(section, frame, exposure);
    PUT_REAL(section, frame, mean_exposure);
    PUT_REAL(section, frame, white_balance_kelvin);
    PUT_REAL(section, frame, white_balance_tint);
    json_t *matrix = json_array();
    for (int column = 0; column < 3; column++) {
        vec3 color = {column == 0, column == 1, column == 2};
        if (frame->white_balance_kelvin > 0)
            color = adapt_to_white((WhitePoint){1e6f / frame->white_balance_kelvin, frame->white_balance_tint}, color);
        for (int row = 0; row < 3; row++) json_array_append_new(matrix, json_real(color[row]));
    }
    json_object_set_new(section, "white_balance_matrix", matrix);
    json_object_set_new(section, "tone_map", json_string(tone_maps[environment.tone_map]));
    return true;
}

static bool draw(Run *run) {
    const Options *options = run->options;
    lx_frame_report frame = LX_DESC(lx_frame_report);
    lx_render_options render = options->render;
    render.progress = run_progress;
    render.progress_user = run;
    if (!may_continue(run) || !succeeded(run, lx_set_render_options(run->app, &render)) ||
        !succeeded(run, lx_render(run->app)) || !succeeded(run, lx_get_frame_report(run->app, &frame)))
        return false;
    json_t *section = add_section(run, "frame");
    PUT_COUNT(section, &options->size, width);
    PUT_COUNT(section, &options->size, height);
    PUT_COUNT(section, &options->render, samples);
    if (!report_look(run, section, &frame)) return false;
    PUT_COUNT(section, &frame, paths);
    PUT_COUNT(section, &frame, rays);
    json_object_set_new(section, "bake_is_stale", json_boolean(frame.bake_is_stale));
    if (frame.bake_is_stale && render.quality == LX_QUALITY_HIGH && !render.reference && render.show == LX_SHOW_LIT)
        note(run, "The scene or its light differs from what was baked, so all of its light was traced");
    report_seconds(run, "sync", frame.sync_seconds);
    report_seconds(run, "draw", frame.draw_seconds);
    note(run, "Drew %u x %u pixels at %u sample%s in %.1f s on %s", options->size.width, options->size.height,
         options->render.samples, options->render.samples == 1 ? "" : "s", frame.sync_seconds + frame.draw_seconds,
         device_name(run));
    return true;
}

bool run_bake(Run *run) {
    if (!load_scene(run) || !files_check_clashes(run->files) || !bake(run)) return false;
    if (run->options->shard.count) return true;
    if (!save_file(run, lx_save_baked, run->options->output, "save")) return false;
    if (lx_remove_checkpoint(run->app, run->files->outputs[OUTPUT_CHECKPOINT]) != LX_OK)
        note(run, "%s", lx_last_error(run->app)->message);
    return true;
}

bool run_merge(Run *run) {
    const Options *own = run->options;
    ShardCommand command = {0};
    bool done = load_shard_command(run, &command) && files_check_clashes(run->files) && bake(run) &&
                save_file(run, lx_save_baked, own->output, "save");
    run->options = own;
    shard_command_free(&command);
    return done;
}

bool run_render(Run *run) {
    lx_world_info world;
    return load_scene(run) && files_check_clashes(run->files) && report_world(run, &world) &&
           aim_camera(run, &(Aim){0}) && choose_exposure(run) && draw(run) &&
           save_file(run, lx_save_screenshot, run->options->output, "save_picture");
}

bool run_demo(Run *run) {
    lx_error error;
    if (!build_room(run->app, &error)) return fail_with("%s", error.message);
    return bake(run) && draw(run) && save_file(run, lx_save_baked, run->files->outputs[OUTPUT_BAKE], "save") &&
           save_file(run, lx_save_screenshot, run->files->outputs[OUTPUT_IMAGE], "save_picture");
}
