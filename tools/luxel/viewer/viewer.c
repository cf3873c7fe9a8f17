// The viewer's loop. It sleeps until there is input, a frame to draw, a bake to step or a file to look at.
#include "viewer/viewer.h"

#include "os/file.h"

#include <math.h>
#include <string.h>

#define NOTICE_SECONDS 5
#define BAKE_STEP_SECONDS 0.01
#define LONGEST_STEP_SECONDS 0.25 // Of flight and animation, so that neither leaps after a reload.

static bool show(Viewer *viewer, const char *line, bool is_failure) {
    Hud *hud = &viewer->hud;
    snprintf(hud->notice, sizeof hud->notice, "%s", line);
    hud->notice_is_failure = is_failure;
    hud->notice_ends_at = os_clock_seconds() + NOTICE_SECONDS * (is_failure ? 3 : 1);
    return true;
}

bool notify(Viewer *viewer, const char *format, ...) {
    FORMAT_LINE(line, format);
    note(viewer->run, "%s", line);
    return show(viewer, line, false);
}

bool show_error(Viewer *viewer) { return show(viewer, last_error(), true); }

bool save_and_notify(Viewer *viewer, lx_status (*write_file)(lx_app *, const char *), const char *path,
                     const char *stage) {
    bool saved = save_file(viewer->run, write_file, path, stage);
    handle_interrupts(INTERRUPTS_EXIT);
    char line[MAX_LINE];
    snprintf(line, sizeof line, "Wrote %.1000s", path);
    show(viewer, saved ? line : last_error(), !saved);
    return saved;
}

char *unused_path(const Viewer *viewer, const char *tag, const char *extension) {
    const char *name = os_path_name(viewer->options.scene), *dot = strrchr(name, '.');
    int length = (int)(dot ? (size_t)(dot - name) : strlen(name));
    char *path = os_path_format("%.*s-%s%s", length, name, tag, extension);
    for (unsigned number = 2; path && os_exists(path); number++) {
        os_path_free(&path);
        path = os_path_format("%.*s-%s-%u%s", length, name, tag, number, extension);
    }
    if (!path) print_error("out of memory");
    return path;
}

static bool open_window(Viewer *viewer) {
    char title[256];
    snprintf(title, sizeof title, "%.200s - Luxel", os_path_name(viewer->options.scene));
    make_printable(title);
    lx_window native;
    if (!window_open(title, viewer->options.size, controls_handle, viewer, &native)) return false;
    if (lx_set_window(viewer->run->app, &native) != LX_OK)
        return fail_with("view shows frames through Vulkan, and a software driver will do: %s",
                         lx_last_error(viewer->run->app)->message);
    frames_note_motion(viewer); // So the first frame is a quick one.
    return frames_resize(viewer);
}

static bool animate(Viewer *viewer, double seconds) {
    if (!scene_is_playing(viewer)) return true;
    frames_note_motion(viewer);
    return succeeded(viewer->run, lx_animate(viewer->run->app, seconds));
}

static bool loop(Viewer *viewer) {
    double stepped_at = os_clock_seconds();
    while (!viewer->closed) {
        double seconds = fmin(os_clock_seconds() - stepped_at, LONGEST_STEP_SECONDS);
        stepped_at = os_clock_seconds();
        if ((watch_finds_change(&viewer->scene.watch) && !scene_reload(viewer)) ||
            !controls_fly(viewer, (float)seconds) || !animate(viewer, seconds) || !frames_update(viewer) ||
            !hud_present(viewer) || !baker_step(viewer))
            return false;

        bool still = !viewer->controls.held && !scene_is_playing(viewer);
        window_wait(fmin(frames_seconds_until_due(viewer), viewer->baker.state ? BAKE_STEP_SECONDS : WATCH_SECONDS));
        if (still) stepped_at = os_clock_seconds();
        if (viewer->failed) return false;
        if (interrupted()) return fail_with("interrupted");
    }
    return true;
}

static void report_frames(const Viewer *viewer) {
    json_object_set_new(viewer->run->report, "view",
                        json_pack("{s:I, s:I}", "frames", (json_int_t)viewer->frames.drawn, "reduced_frames",
                                  (json_int_t)viewer->frames.drawn_reduced));
}

bool run_view(Run *run) {
    const Options *given = run->options;
    lx_app_info info = LX_DESC(lx_app_info);
    if (!succeeded(run, lx_get_app_info(run->app, &info))) return false;
    Viewer viewer = {.run = run, .options = *given, .on_gpu = info.device == LX_DEVICE_GPU, .camera = {.run = run}};
    run->options = &viewer.options;
    bool done = window_connect() && scene_open(&viewer) && files_check_clashes(run->files) && may_continue(run) &&
                open_window(&viewer) && notify(&viewer, "H lists the keys") && loop(&viewer);
    report_frames(&viewer);
    lx_cancel_bake(run->app);
    lx_set_window(run->app, NULL);
    window_close();
    watch_free(&viewer.scene.watch);
    run->options = given;
    return done;
}
