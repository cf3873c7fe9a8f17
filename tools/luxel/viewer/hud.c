// The text and the slider that are drawn over the frame. They have the window's pixels, whatever the frame's are.
#include "viewer/viewer.h"

#include <math.h>
#include <string.h>

#define LINE_PIXELS 18
#define LEAST_LINES 34 // Text shrinks in a window that would hold fewer, as far as it can be read.
#define SLIDER_LINES 8 // Its length.

static const lx_vec4 panel_color = {0, 0, 0, 0.62f}, text_color = {1, 1, 1, 1}, error_color = {1, 0.25f, 0.2f, 1},
                     accent_color = {1, 0.45f, 0.02f, 1};

void append_line(char *text, size_t size, const char *format, ...) {
    FORMAT_LINE(line, format);
    make_printable(line);
    size_t used = strlen(text);
    snprintf(text + used, size - used, "%s%s", used ? "\n" : "", line);
}
#define APPEND(text, ...) append_line(text, sizeof(text), __VA_ARGS__)

static void write_status(const Viewer *viewer, Captions *captions) {
    static const char *const views[] = {"Lit", "Albedo", "Normals", "Baked light", "Texels", "Probes"};
    const ShownScene *scene = &viewer->scene;
    const lx_frame_report *frame = &viewer->frames.report;
    const lx_render_options *render = &viewer->options.render;
    APPEND(captions->status, "%.1f ms, %u x %u, %s%s", 1000 * (frame->sync_seconds + frame->draw_seconds), frame->width,
           frame->height, viewer->on_gpu ? "GPU" : "CPU",
           frames_in_motion(viewer) || lx_is_settled(viewer->run->app) ? "" : ", refining");
    size_t used = strlen(captions->status);
    if (render->time_passes)
        snprintf(captions->status + used, sizeof captions->status - used, "\n%s", viewer->frames.passes);
    if (render->reference || render->show != LX_SHOW_LIT)
        APPEND(captions->status, "%s", render->reference ? "Path-traced" : views[render->show]);
    if (scene->exposure_stops != 0) APPEND(captions->status, "Exposure %+.1f stops", scene->exposure_stops);
    if (scene->clips)
        APPEND(captions->status, "Animation %u of %u%s", scene->clip + 1, scene->clips,
               scene->paused ? ", paused" : "");
    if (scene_weather_name(viewer))
        APPEND(captions->status, "%s%s", scene_weather_name(viewer), scene->paused ? ", paused" : "");
    baker_describe(viewer, captions->status, sizeof captions->status);
}

static bool knows_time(const Viewer *viewer) {
    return viewer->scene.has_time || viewer->scene.has_place || GIVEN(&viewer->options, time);
}

static void write_captions(const Viewer *viewer, Captions *captions) {
    const Hud *hud = &viewer->hud;
    if (*viewer->scene.problem) APPEND(captions->problem, "Not reloaded: %s", viewer->scene.problem);
    if (hud->hidden) return;
    write_status(viewer, captions);
    int minutes = (int)lroundf(viewer->scene.time * 24 * 60);
    if (knows_time(viewer))
        APPEND(captions->clock, "Time %02d:%02d", minutes / 60, minutes % 60);
    else
        APPEND(captions->clock, "Time of day");
    if (hud->shows_help) controls_describe(captions->help, sizeof captions->help);
    selection_describe(viewer, captions->picked, sizeof captions->picked);
    if (os_clock_seconds() < hud->notice_ends_at) APPEND(captions->notice, "%s", hud->notice);
}

typedef struct Box {
    float left, top, width, height;
} Box;

// Even, so that characters lie on whole pixels.
static float line_height(const Viewer *viewer) {
    float usual = LINE_PIXELS * window_text_scale();
    return 2 * floorf(fmaxf(fminf(usual, (float)viewer->options.size.height / LEAST_LINES), usual * 0.6f) / 2);
}

static bool fill(Viewer *viewer, Box box, lx_vec4 color) {
    lx_sprite quad = {.center = {box.left + box.width / 2, box.top + box.height / 2, 0},
                      .size = {box.width, box.height},
                      .color = color};
    return succeeded(viewer->run,
                     lx_draw_quads(viewer->run->app, &LX_DESC(lx_sprite_batch, .sprites = &quad, .count = 1)));
}

// Turns spaces into newlines, where a line would otherwise pass that many characters.
static void wrap(char *text, size_t columns) {
    for (char *at = text, *line = text, *space = NULL; *at; at++) {
        if (*at == ' ' || *at == '\n') space = at;
        if (space && (*space == '\n' || (size_t)(at - line) >= columns)) {
            *space = '\n';
            line = space + 1;
            space = NULL;
        }
    }
}

typedef enum Side { SIDE_TOP, SIDE_BOTTOM } Side;

// A panel at the left, next to those that have been stacked from that side. `used` is their height.
static bool stack_panel(Viewer *viewer, Side side, float *used, const char *caption, lx_vec4 color) {
    if (!*caption) return true;
    lx_app *app = viewer->run->app;
    float line = line_height(viewer), gap = line / 2;
    char wrapped[sizeof viewer->hud.shown.help];
    snprintf(wrapped, sizeof wrapped, "%s", caption);
    wrap(wrapped, (size_t)fmaxf((float)viewer->options.size.width / (line / 2) - 4, 16));
    lx_text text = LX_DESC(lx_text, .text = wrapped, .size_pixels = line, .color = color);
    lx_vec2 size;
    if (!succeeded(viewer->run, lx_measure_text(app, &text, &size))) return false;
    Box box = {gap, *used + gap, size.x + 2 * gap, size.y + gap};
    *used += gap + box.height;
    if (side == SIDE_BOTTOM) box.top = (float)viewer->options.size.height - *used;
    text.top_left = (lx_vec2){box.left + gap, floorf(box.top + gap / 2)};
    return fill(viewer, box, panel_color) && succeeded(viewer->run, lx_draw_text(app, &text));
}

static Box slider_panel(const Viewer *viewer) {
    float line = line_height(viewer), width = (SLIDER_LINES + 1) * line;
    return (Box){(float)viewer->options.size.width - width - line / 2, line / 2, width, 2.5f * line};
}

bool hud_time_at(const Viewer *viewer, lx_vec2 pointer, float *time) {
    Box panel = slider_panel(viewer);
    float line = line_height(viewer), x = pointer.x - panel.left, y = pointer.y - panel.top;
    *time = fminf(fmaxf((x - line / 2) / (SLIDER_LINES * line), 0), 1);
    return !viewer->hud.hidden && x >= 0 && x < panel.width && y >= 0 && y < panel.height;
}

static bool draw_slider(Viewer *viewer, const char *clock) {
    if (!*clock) return true;
    Box panel = slider_panel(viewer);
    float line = line_height(viewer);
    Box track = {panel.left + line / 2, floorf(panel.top + 1.75f * line), SLIDER_LINES * line, 2};
    Box knob = {floorf(track.left + viewer->scene.time * track.width) - 3, track.top + 1 - floorf(line / 3), 6,
                2 * floorf(line / 3)};
    lx_text text =
        LX_DESC(lx_text, .text = clock, .size_pixels = line, .top_left = {track.left, floorf(panel.top + line / 4)});
    return fill(viewer, panel, panel_color) && succeeded(viewer->run, lx_draw_text(viewer->run->app, &text)) &&
           fill(viewer, track, text_color) && fill(viewer, knob, knows_time(viewer) ? accent_color : text_color);
}

bool hud_present(Viewer *viewer) {
    Captions captions = {0}, *shown = &viewer->hud.shown;
    if (!viewer->frames.drawn || window_is_minimized()) return true;
    write_captions(viewer, &captions);
    if (!viewer->needs_present && !memcmp(&captions, shown, sizeof captions)) return true;
    *shown = captions;
    viewer->needs_present = false;
    float above = 0, below = 0;
    return stack_panel(viewer, SIDE_TOP, &above, shown->status, text_color) && draw_slider(viewer, shown->clock) &&
           stack_panel(viewer, SIDE_BOTTOM, &below, shown->picked, text_color) &&
           stack_panel(viewer, SIDE_BOTTOM, &below, shown->problem, error_color) &&
           stack_panel(viewer, SIDE_BOTTOM, &below, shown->notice,
                       viewer->hud.notice_is_failure ? error_color : text_color) &&
           stack_panel(viewer, SIDE_TOP, &above, shown->help, text_color) &&
           succeeded(viewer->run, lx_present_with_overlay(viewer->run->app));
}
