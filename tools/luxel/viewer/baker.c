// Bakes in the background. Two previews may come before the bake that the flags ask for, and trace 7 % as many paths.
#include "viewer/viewer.h"

#include "scene.h"

#define PASSES 3
#define FEWEST_SAMPLES 8
#define MOST_NOISE 16.0f
#define LEAST_RESOLUTION 32
#define GPU_FRAMES_IN_FLIGHT 32    // A GPU traces about that many between two turns of the loop.
#define GPU_RAYS_A_FRAME (1 << 23) // Fewer would leave most of a large one idle.

// Each pass has four times the texels and the samples of the one before.
static lx_bake_options options_for(const Baker *baker) {
    lx_bake_options options = baker->options;
    for (uint32_t pass = baker->pass + 1; pass < PASSES; pass++) {
        if (options.samples == LX_AUTO_SAMPLES)
            options.noise_percent = options.noise_percent < MOST_NOISE / 2 ? 2 * options.noise_percent : MOST_NOISE;
        else if (options.samples > FEWEST_SAMPLES)
            options.samples = options.samples / 4 > FEWEST_SAMPLES ? options.samples / 4 : FEWEST_SAMPLES;
        if (options.resolution > LEAST_RESOLUTION) options.resolution /= 2;
        options.texels_per_meter /= 2;
        options.max_texels = (options.max_texels + 3) / 4;
    }
    return options;
}

static bool is_preview(const Baker *baker) { return baker->pass + 1 < PASSES; }

// A GPU's frames trace the light that is not baked, more exactly than a preview would show it. With no preview in
// between, a bake also keeps the layout of the one before.
static bool wants_previews(const Viewer *viewer) {
    const lx_render_options *render = &viewer->options.render;
    return !viewer->on_gpu || render->quality != LX_QUALITY_HIGH || render->show != LX_SHOW_LIT;
}

static bool stop(Viewer *viewer) {
    viewer->baker.state = BAKER_IDLE;
    bool stopped = succeeded(viewer->run, lx_cancel_bake(viewer->run->app));
    viewer->run->muted = false;
    return stopped;
}

static bool give_up(Viewer *viewer) {
    viewer->baker.follows = viewer->baker.saves_at_end = false;
    return stop(viewer);
}

static bool start_pass(Viewer *viewer, uint32_t pass) {
    Baker *baker = &viewer->baker;
    baker->pass = pass;
    baker->time_left = (TimeLeft){0};
    baker->seconds_left = -1;
    baker->state = BAKER_RUNNING;
    viewer->run->muted =
        is_preview(baker); // A preview's warnings are either repeated by the last pass or untrue of it.
    lx_bake_options options = options_for(baker);
    return succeeded(viewer->run, lx_start_bake(viewer->run->app, &options)) || (show_error(viewer) && give_up(viewer));
}

static bool start(Viewer *viewer) {
    Baker *baker = &viewer->baker;
    lx_load_options *load = &viewer->options.load;
    if (has_extension(viewer->options.scene, ".vox") && !load->voxels_as_meshes) { // A volume has no lightmap.
        load->voxels_as_meshes = true;
        if (!scene_reload(viewer)) return false;
        load->voxels_as_meshes = !*viewer->scene.problem;
        if (!load->voxels_as_meshes) return give_up(viewer);
    }
    baker->started_at = os_clock_seconds();
    viewer->run->muted = true;
    if (!choose_bake_options(viewer->run, &baker->options)) return show_error(viewer) && give_up(viewer);
    if (!GIVEN(&viewer->options, bake.max_frames_in_flight) && viewer->on_gpu)
        baker->options.max_frames_in_flight = GPU_FRAMES_IN_FLIGHT;
    if (!baker->options.ray_budget && viewer->on_gpu) baker->options.ray_budget = GPU_RAYS_A_FRAME;
    return start_pass(viewer, wants_previews(viewer) ? 0 : PASSES - 1);
}

static lx_bake_progress progress_of(const Viewer *viewer) {
    lx_bake_progress progress = LX_DESC(lx_bake_progress);
    lx_get_bake_progress(viewer->run->app, &progress);
    return progress;
}

static bool end_pass(Viewer *viewer, lx_status status, const lx_bake_report *report) {
    Baker *baker = &viewer->baker;
    if (status == LX_OK && !report->receivers)
        return give_up(viewer) &&
               notify(viewer, "Nothing gets a lightmap: no mesh is a static receiver with some area");
    if (status == LX_OK) {
        baker->has_result = baker->unsaved = true;
        viewer->controls.warned = false;
        frames_note_motion(viewer);
    }
    if (is_preview(baker)) { // One may fail where the bake will not, for want of texels.
        if (status == LX_OK)
            note(viewer->run, "Lit by a preview of %s texels", format_count((double)report->texels).text);
        return start_pass(viewer, baker->pass + 1);
    }
    if (!succeeded(viewer->run, status)) return show_error(viewer) && give_up(viewer);
    baker->state = BAKER_IDLE;
    report_bake(viewer->run, &baker->options, report);
    notify(viewer, "Baked %s texels at %.3g a metre in %.1f s%s", format_count((double)report->texels).text,
           report->texels_per_meter, os_clock_seconds() - baker->started_at,
           baker->saves_at_end ? "" : "; Ctrl+S saves them");
    return !baker->saves_at_end || baker_save(viewer);
}

bool baker_step(Viewer *viewer) {
    Baker *baker = &viewer->baker;
    if (baker->state == BAKER_IDLE) return true;
    if (baker->state == BAKER_DUE) return (frames_in_motion(viewer) && !scene_is_playing(viewer)) || start(viewer);

    // While the view moves, its frames get the larger share of the device.
    uint32_t most_in_flight = frames_in_motion(viewer) ? 1 : baker->options.max_frames_in_flight;
    lx_bake_report report = LX_DESC(lx_bake_report);
    for (uint32_t step = progress_of(viewer).frames_in_flight; step < most_in_flight; step++) {
        lx_status status = lx_step_bake(viewer->run->app, &report);
        if (!progress_of(viewer).running) return end_pass(viewer, status, &report);
    }
    lx_bake_progress progress = progress_of(viewer);
    baker->seconds_left = bake_seconds_left(&baker->time_left, os_clock_seconds(), progress.stage, progress.fraction);
    return true;
}

bool baker_toggle(Viewer *viewer) {
    Baker *baker = &viewer->baker;
    if (baker->state != BAKER_IDLE) return give_up(viewer) && notify(viewer, "Stopped the bake");
    baker->state = BAKER_DUE;
    baker->follows = true;
    return true;
}

bool baker_restart(Viewer *viewer) {
    Baker *baker = &viewer->baker;
    if (!stop(viewer)) return false;
    baker->has_result = baker->unsaved = false;
    if (baker->follows) baker->state = BAKER_DUE;
    return true;
}

bool baker_save(Viewer *viewer) {
    Baker *baker = &viewer->baker;
    baker->saves_at_end = baker->state != BAKER_IDLE;
    if (baker->saves_at_end) return notify(viewer, "The bake will be saved when it is done");
    if (!baker->has_result) return notify(viewer, "There is no bake to save; B starts one");
    OS_PATH char *unused = unused_path(viewer, "baked", ".glb");
    if (!unused) return show_error(viewer);
    bool saved;
    if (!scene_save(viewer, viewer->options.output ? viewer->options.output : unused, &saved)) return false;
    baker->unsaved &= !saved;
    return true;
}

void baker_describe(const Viewer *viewer, char *text, size_t size) {
    const Baker *baker = &viewer->baker;
    lx_bake_progress progress = progress_of(viewer);
    if (baker->state == BAKER_RUNNING)
        append_line(text, size, "Baking%s: %s, %.0f%%", is_preview(baker) ? " a preview" : "", progress.stage,
                    100 * progress.fraction);
    else if (baker->state == BAKER_DUE)
        append_line(text, size, "Baking");
    else if (baker->unsaved)
        append_line(text, size, "The bake is not saved");
    if (baker->state == BAKER_RUNNING && baker->seconds_left >= 1)
        append_line(text, size, "About %s left", format_duration(baker->seconds_left).text);
}
