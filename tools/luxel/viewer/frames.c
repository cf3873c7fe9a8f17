// Draws when there is something new to see. While the view changes, frames have as many pixels as there is time for;
// once it rests they have the window's, and refine until the library calls them settled.
#include "viewer/viewer.h"

#include <math.h>

#define SHORTEST_REST_SECONDS 0.25
#define LONGEST_REST_SECONDS 2
#define MOVING_FRAME_SECONDS (1.0 / 40)
#define SCALE_STEP 0.125f
#define LEAST_SCALE 0.25f
#define MOST_CPU_SCALE 0.75f
#define MOST_SIDE 16384

void frames_note_motion(Viewer *viewer) {
    viewer->frames.moved = true;
    viewer->frames.moved_at = os_clock_seconds();
}

// Input waits while a whole frame is drawn. So the longer one takes, the longer the view must rest first.
static double rest_left(const Frames *frames) {
    return frames->moved_at + fmin(fmax(frames->whole_seconds, SHORTEST_REST_SECONDS), LONGEST_REST_SECONDS) -
           os_clock_seconds();
}

static bool is_dragging(const Viewer *viewer) { return viewer->controls.drag > DRAG_UNDECIDED; }

bool frames_in_motion(const Viewer *viewer) {
    return viewer->frames.moved || is_dragging(viewer) || rest_left(&viewer->frames) > 0;
}

bool frames_resize(Viewer *viewer) {
    Size *size = &viewer->options.size, now = window_size();
    if (now.width != size->width || now.height != size->height) frames_note_motion(viewer);
    *size = now;
    viewer->needs_present = true;
    return succeeded(viewer->run, lx_set_size(viewer->run->app, now.width < MOST_SIDE ? now.width : MOST_SIDE,
                                              now.height < MOST_SIDE ? now.height : MOST_SIDE));
}

// It changes in steps, and only when it is a whole step out, so that it does not oscillate.
static void adapt_scale(Viewer *viewer) {
    Frames *frames = &viewer->frames;
    double whole = frames->report.draw_seconds / (frames->scale * frames->scale);
    frames->whole_seconds = frames->whole_seconds > 0 ? (frames->whole_seconds + whole) / 2 : whole;
    float fitting = sqrtf((float)(MOVING_FRAME_SECONDS / fmax(frames->whole_seconds, 1e-6)));
    if (fabsf(fitting - frames->scale) < SCALE_STEP) return;
    frames->scale =
        fminf(fmaxf(SCALE_STEP * roundf(fitting / SCALE_STEP), LEAST_SCALE), viewer->on_gpu ? 1 : MOST_CPU_SCALE);
}

static bool set_scale(Viewer *viewer, float scale) {
    lx_render_options options = viewer->options.render;
    options.samples = 1;
    options.temporal = true;
    options.resolution_scale = scale;
    if (scale < 1 || !viewer->on_gpu) options.coverage_samples = 1; // Refining smooths edges too.
    viewer->frames.reduced = scale < 1;
    return succeeded(viewer->run, lx_set_render_options(viewer->run->app, &options));
}

static void note_passes(Viewer *viewer) {
    Frames *frames = &viewer->frames;
    lx_pass_timing timing = LX_DESC(lx_pass_timing);
    *frames->passes = 0;
    for (uint32_t pass = 0; lx_get_pass_timing(viewer->run->app, pass, &timing) == LX_OK; pass++)
        append_line(frames->passes, sizeof frames->passes, "  %-13s %7.2f ms", timing.name, 1000 * timing.seconds);
}

static bool draw(Viewer *viewer) {
    Run *run = viewer->run;
    Frames *frames = &viewer->frames;
    lx_frame_report report = LX_DESC(lx_frame_report);
    if (!succeeded(run, lx_render(run->app)) || !succeeded(run, lx_get_frame_report(run->app, &report))) return false;
    viewer->needs_present = true;
    if (!report.paths) return true;
    frames->report = report;
    frames->drawn++;
    frames->drawn_reduced += frames->reduced;
    note_passes(viewer);
    return true;
}

bool frames_update(Viewer *viewer) {
    Frames *frames = &viewer->frames;
    bool moving = frames_in_motion(viewer), moved = frames->moved;
    frames->moved = false;
    if (window_is_minimized()) return true;
    frames->scale = fmaxf(frames->scale, LEAST_SCALE);
    if (!set_scale(viewer, moving ? frames->scale : 1)) return false;
    if (!viewer->needs_frame && lx_is_settled(viewer->run->app)) return true;
    viewer->needs_frame = false;
    if (!selection_outline(viewer) || !draw(viewer)) return false;
    if (moved) { // The rest counts from the end of a frame, however long that took.
        adapt_scale(viewer);
        frames->moved_at = os_clock_seconds();
    }
    return true;
}

double frames_seconds_until_due(const Viewer *viewer) {
    if (window_is_minimized()) return INFINITY;
    if (viewer->controls.held || scene_is_playing(viewer) || !lx_is_settled(viewer->run->app)) return 0;
    if (!viewer->frames.reduced || is_dragging(viewer)) return INFINITY;
    return rest_left(&viewer->frames);
}

// At the window's size, and without the outline.
bool frames_save_screenshot(Viewer *viewer) {
    viewer->needs_frame = true;
    if (!set_scale(viewer, 1) || !succeeded(viewer->run, lx_reset_adaptation(viewer->run->app)) || !draw(viewer))
        return false;
    OS_PATH char *path = unused_path(viewer, "view", ".png");
    if (!path) return show_error(viewer);
    save_and_notify(viewer, lx_save_screenshot, path, "save_picture");
    return true;
}
