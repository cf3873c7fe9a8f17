// The viewer's loop. It sleeps until there is input, a frame to draw, a bake to step or a file to look at.
#include "viewer/viewer.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define NOTICE_SECONDS 5
#define BAKE_STEP_SECONDS 0.01
#define LONGEST_STEP_SECONDS 0.25 // Of flight and animation, so that neither leaps after a reload.

static bool show(Viewer *viewer, const char *line, bool is_failure) {
    Hud *hud = &viewer->hud;
    snprintf(hud->notice, sizeof hud->notice, "%s", line);
    hud->notice_is_failure = is_failure;
    hud->notice_ends_at = seconds_now() + NOTICE_SECONDS * (is_failure ? 3 : 1);
    return true;
}

bool tell(Viewer *viewer, const char *format, ...) {
    FORMAT_LINE(line, format);
    note(viewer->run, "%s", line);
    return show(viewer, line, false);
}

bool show_complaint(Viewer *viewer) { return show(viewer, latest_complaint(), true); }

bool save_and_tell(Viewer *viewer, lx_status (*write_file)(lx_app *, const char *), const char *path,
                   const char *stage) {
    bool saved = save_file(viewer->run, write_file, path, stage);
    handle_interrupts(INTERRUPTS_EXIT);
    char line[MAX_LINE];
    snprintf(line, sizeof line, "Wrote %.1000s", path);
    show(viewer, saved ? line : latest_complaint(), !saved);
    return saved;
}

static const char *scene_name(const Viewer *viewer) {
    const char *slash = strrchr(viewer->options.scene, '/');
    return slash ? slash + 1 : viewer->options.scene;
}

Path unused_path(const Viewer *viewer, const char *tag, const char *extension) {
    const char *name = scene_name(viewer), *dot = strrchr(name, '.');
    int length = (int)(dot ? (size_t)(dot - name) : strlen(name));
    Path path;
    snprintf(path.text, sizeof path.text, "%.*s-%s%s", length, name, tag, extension);
    for (unsigned number = 2; access(path.text, F_OK) == 0; number++)
        snprintf(path.text, sizeof path.text, "%.*s-%s-%u%s", length, name, tag, number, extension);
    return path;
}

static bool open_window(Viewer *viewer) {
    char title[256];
    snprintf(title, sizeof title, "%.200s - Luxel", scene_name(viewer));
    make_printable(title);
    lx_window native;
    if (!window_open(title, viewer->options.size, controls_handle, viewer, &native)) return false;
    if (lx_set_window(viewer->run->app, &native) != LX_OK)
        return complain("view shows frames through Vulkan, and a software driver will do: %s",
                        lx_last_error(viewer->run->app)->message);
    frames_note_motion(viewer); // So the first frame is a quick one.
    return frames_resize(viewer);
}

static bool animate(Viewer *viewer, double seconds) {
    if (!viewer->stage.playing) return true;
    frames_note_motion(viewer);
    return succeeded(viewer->run, lx_animate(viewer->run->app, seconds));
}

static bool loop(Viewer *viewer) {
    double stepped_at = seconds_now();
    while (!viewer->closed) {
        double seconds = fmin(seconds_now() - stepped_at, LONGEST_STEP_SECONDS);
        stepped_at = seconds_now();
        if ((watch_finds_change(&viewer->stage.watch) && !stage_reload(viewer)) ||
            !controls_fly(viewer, (float)seconds) || !animate(viewer, seconds) || !frames_update(viewer) ||
            !hud_present(viewer) || !baker_step(viewer))
            return false;

        bool still = !viewer->controls.held && !viewer->stage.playing;
        window_wait(fmin(frames_patience(viewer), viewer->baker.state ? BAKE_STEP_SECONDS : WATCH_SECONDS));
        if (still) stepped_at = seconds_now();
        if (viewer->failed) return false;
        if (interrupted()) return complain("interrupted");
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
    Viewer viewer = {.run = run, .options = *given, .on_gpu = info.device == LX_DEVICE_GPU, .rig = {.run = run}};
    run->options = &viewer.options;
    bool done = window_connect() && stage_open(&viewer) && files_check_clashes(run->files) && may_go_on(run) &&
                open_window(&viewer) && tell(&viewer, "H lists the keys") && loop(&viewer);
    report_frames(&viewer);
    lx_cancel_bake(run->app);
    lx_set_window(run->app, NULL);
    window_close();
    watch_free(&viewer.stage.watch);
    run->options = given;
    return done;
}
