// From the mouse and the keys to what they do. A new key is a row of `bindings`, and one of docs/viewer.md.
#include "viewer/viewer.h"

#include "vector.h"

#define CLICK_PIXELS 4     // A press that moves further is a drag.
#define ORBIT_RADIANS 3.2f // For a drag of the window's height.
#define LOOK_RADIANS 2.0f
#define ARROW_RADIANS (5 * RADIANS_PER_DEGREE)
#define NOTCH_FACTOR 1.2f
#define SHIFT_SPEED_FACTOR 4
#define TAP_SECONDS 0.02f // Of flight, for a key that goes down and up between two frames.
#define TIME_STEPS 96     // In a day.
#define MOST_STOPS 16

static bool moved(Viewer *viewer, bool done) {
    frames_note_motion(viewer);
    return done;
}

static const struct {
    int key;
    vec3 way;
} flights[] = {{'W', {0, 0, 1}},  {'S', {0, 0, -1}}, {'D', {1, 0, 0}},
               {'A', {-1, 0, 0}}, {'E', {0, 1, 0}},  {'Q', {0, -1, 0}}};

static bool fly(Viewer *viewer, unsigned keys, float seconds) {
    vec3 way = {0};
    for (size_t i = 0; i < COUNT_OF(flights); i++)
        if (keys >> i & 1) way += flights[i].way;
    if (length(way) == 0) return true;
    return moved(viewer, camera_fly(&viewer->camera, normalize(way),
                                    window_has_shift_down() ? SHIFT_SPEED_FACTOR * seconds : seconds));
}

bool controls_fly(Viewer *viewer, float seconds) { return fly(viewer, viewer->controls.held, seconds); }

static bool orbit_across(Viewer *viewer, int sign) {
    return moved(viewer, camera_orbit(&viewer->camera, (lx_vec2){(float)sign * ARROW_RADIANS, 0}));
}

static bool orbit_over(Viewer *viewer, int sign) {
    return moved(viewer, camera_orbit(&viewer->camera, (lx_vec2){0, (float)sign * ARROW_RADIANS}));
}

static bool frame_picked(Viewer *viewer) {
    lx_bounds bounds;
    if (lx_get_bounds(viewer->run->app, viewer->picked.entity, &bounds) != LX_OK) bounds = viewer->camera.bounds;
    return moved(viewer, camera_frame(&viewer->camera, bounds));
}

static bool go_home(Viewer *viewer) { return moved(viewer, camera_reset(&viewer->camera)); }

static bool print_camera(Viewer *viewer) {
    char flags[512];
    return camera_describe(&viewer->camera, flags, sizeof flags) && notify(viewer, "Camera: %s", flags);
}

// The one after the last is the path tracer's.
static bool choose_view(Viewer *viewer, int view) {
    lx_render_options *render = &viewer->options.render;
    render->reference = view > LX_SHOW_PROBES;
    render->show = render->reference ? LX_SHOW_LIT : (lx_show)view;
    return scene_update_light(viewer);
}

static bool step_time(Viewer *viewer, int steps) {
    int step = ((int)lroundf(viewer->scene.time * TIME_STEPS) + steps + TIME_STEPS) % TIME_STEPS;
    return scene_set_time(viewer, (float)step / TIME_STEPS);
}

static bool step_exposure(Viewer *viewer, int halves) {
    float *stops = &viewer->scene.exposure_stops;
    *stops = fminf(fmaxf(*stops + (float)halves / 2, -MOST_STOPS), MOST_STOPS);
    return scene_update_light(viewer);
}

static bool toggle_play(Viewer *viewer) {
    if (!viewer->scene.clips && !scene_weather_name(viewer)) return notify(viewer, "The scene has no animations");
    viewer->scene.paused ^= true;
    return true;
}

static bool next_clip(Viewer *viewer) {
    return viewer->scene.clips ? scene_play(viewer, (viewer->scene.clip + 1) % viewer->scene.clips)
                               : notify(viewer, "The scene has no animations");
}

static bool revert(Viewer *viewer) {
    viewer->baker.follows = viewer->baker.saves_at_end = false;
    scene_forget_time(viewer);
    return scene_reload(viewer) && scene_update_light(viewer);
}

static bool toggle_timing(Viewer *viewer) {
    viewer->options.render.time_passes ^= true;
    return moved(viewer, true);
}

static bool toggle_help(Viewer *viewer) {
    viewer->hud.shows_help = viewer->hud.hidden || !viewer->hud.shows_help;
    viewer->hud.hidden = false;
    return viewer->needs_frame = true;
}

static bool toggle_hud(Viewer *viewer) {
    viewer->hud.hidden ^= true;
    return viewer->needs_frame = true;
}

static bool dismiss(Viewer *viewer) {
    viewer->hud.shows_help = false;
    viewer->hud.notice_ends_at = 0;
    viewer->picked = LX_DESC(lx_hit);
    return viewer->needs_frame = true;
}

static bool close_window(Viewer *viewer) {
    const Baker *baker = &viewer->baker;
    viewer->closed = viewer->controls.warned || !(baker->unsaved || baker->saves_at_end);
    if (viewer->closed) return true;
    viewer->controls.warned = true;
    viewer->hud.hidden = false;
    return notify(viewer, "The bake is not saved: Ctrl+S saves it, and closing again drops it");
}

typedef struct Binding {
    int key, modifiers;
    const char *name, *help; // Null where the row above speaks for this one too.
    bool (*act)(Viewer *viewer);
    bool (*step)(Viewer *viewer, int amount); // In place of that. It repeats while the key is held.
    int amount;
} Binding;

// clang-format off
static const Binding bindings[] = {
    {.name = "Drag", "Orbit; with Shift or the middle button, pan"},
    {.name = "Right drag", "Look round; the wheel then sets the speed"},
    {.name = "Wheel", "Zoom"},
    {.name = "Click", "Pick"},
    {.name = "W A S D Q E", "Fly; with Shift, faster"},
    {KEY_LEFT, 0, "Arrows", "Orbit", .step = orbit_across, 1},
    {KEY_RIGHT, .step = orbit_across, -1},
    {KEY_UP, .step = orbit_over, 1},
    {KEY_DOWN, .step = orbit_over, -1},
    {'F', 0, "F", "Frame what is picked, or else all", .act = frame_picked},
    {KEY_HOME, 0, "Home", "Go back to the first view", .act = go_home},
    {'C', 0, "C", "Print the camera, as flags", .act = print_camera},
    {'1', 0, "1 2 3", "Lit, albedo, normals", .step = choose_view, LX_SHOW_LIT},
    {'2', .step = choose_view, LX_SHOW_ALBEDO},
    {'3', .step = choose_view, LX_SHOW_NORMAL},
    {'4', 0, "4 5 6 7", "Baked light, texels, probes, path-traced", .step = choose_view, LX_SHOW_LIGHTMAP},
    {'5', .step = choose_view, LX_SHOW_TEXELS},
    {'6', .step = choose_view, LX_SHOW_PROBES},
    {'7', .step = choose_view, LX_SHOW_PROBES + 1},
    {',', 0, ", .", "Earlier or later in the day", .step = step_time, -1},
    {'.', .step = step_time, 1},
    {'V', 0, "V", "Change the weather", .act = scene_next_weather},
    {'-', 0, "- =", "Darker or brighter", .step = step_exposure, -1},
    {'=', .step = step_exposure, 1},
    {' ', 0, "Space N", "Pause the animation; play the next", .act = toggle_play},
    {'N', .act = next_clip},
    {'B', 0, "B", "Bake, or stop baking", .act = baker_toggle},
    {'S', WITH_CONTROL, "Ctrl+S", "Save the bake", .act = baker_save},
    {'P', 0, "P", "Save a screenshot", .act = frames_save_screenshot},
    {'R', 0, "R", "Reload, with the file's own light", .act = revert},
    {'T', 0, "T", "Time each pass of a frame", .act = toggle_timing},
    {'H', 0, "H Tab Esc", "Show this; hide all text; drop the pick", .act = toggle_help},
    {KEY_F1, .act = toggle_help},
    {KEY_TAB, .act = toggle_hud},
    {KEY_ESCAPE, .act = dismiss},
    {'Q', WITH_CONTROL, "Ctrl+Q", "Quit", .act = close_window},
};
// clang-format on

void controls_describe(char *text, size_t size) {
    for (size_t i = 0; i < COUNT_OF(bindings); i++)
        if (bindings[i].name) append_line(text, size, "%-12s %s", bindings[i].name, bindings[i].help);
}

static unsigned flight_bit(int key) {
    for (size_t i = 0; i < COUNT_OF(flights); i++)
        if (flights[i].key == key) return 1u << i;
    return 0;
}

static bool press_key(Viewer *viewer, Event event) {
    int modifiers = event.modifiers & (WITH_CONTROL | WITH_ALT | WITH_SUPER);
    bool repeated = event.kind == EVENT_KEY_REPEAT;
    if (flight_bit(event.code) && !modifiers && !repeated) {
        viewer->controls.held |= flight_bit(event.code);
        return fly(viewer, flight_bit(event.code), TAP_SECONDS);
    }
    for (const Binding *binding = bindings; binding < bindings + COUNT_OF(bindings); binding++) {
        if (!binding->key || binding->key != event.code || binding->modifiers != modifiers) continue;
        return binding->step ? binding->step(viewer, binding->amount) : repeated || binding->act(viewer);
    }
    return true;
}

static bool follow_pointer(Viewer *viewer, lx_vec2 pointer) {
    Controls *controls = &viewer->controls;
    lx_vec2 step = {pointer.x - controls->pointer.x, pointer.y - controls->pointer.y};
    if (controls->drag == DRAG_UNDECIDED && hypotf(step.x, step.y) > CLICK_PIXELS) controls->drag = DRAG_ORBIT;
    if (controls->drag == DRAG_NONE || controls->drag == DRAG_UNDECIDED) return true;
    controls->pointer = pointer;
    if (controls->drag == DRAG_TIME) {
        float time;
        hud_time_at(viewer, pointer, &time);
        return scene_set_time(viewer, time);
    }
    Drag drag = controls->drag;
    float scale = (drag == DRAG_ORBIT  ? ORBIT_RADIANS
                   : drag == DRAG_LOOK ? LOOK_RADIANS
                                       : 1) /
                  (float)viewer->options.size.height;
    step = (lx_vec2){step.x * scale, step.y * scale};
    return moved(viewer, (drag == DRAG_ORBIT  ? camera_orbit
                          : drag == DRAG_LOOK ? camera_look
                                              : camera_pan)(&viewer->camera, step));
}

static bool press_button(Viewer *viewer, Event event) {
    Controls *controls = &viewer->controls;
    float time;
    if (controls->drag != DRAG_NONE || event.code > BUTTON_MIDDLE) return true;
    controls->button = event.code;
    controls->pointer = event.pointer;
    controls->drag = event.code == BUTTON_RIGHT                                    ? DRAG_LOOK
                     : event.code == BUTTON_MIDDLE || event.modifiers & WITH_SHIFT ? DRAG_PAN
                     : hud_time_at(viewer, event.pointer, &time)                   ? DRAG_TIME
                                                                                   : DRAG_UNDECIDED;
    return controls->drag != DRAG_TIME || follow_pointer(viewer, event.pointer);
}

static bool release_button(Viewer *viewer, Event event) {
    Controls *controls = &viewer->controls;
    if (event.code != controls->button) return true;
    bool clicked = controls->drag == DRAG_UNDECIDED;
    controls->drag = DRAG_NONE;
    return !clicked || selection_choose(viewer, controls->pointer);
}

static bool turn_wheel(Viewer *viewer, float notches) {
    float factor = powf(NOTCH_FACTOR, notches), *speed_factor = &viewer->camera.speed_factor;
    if (viewer->controls.drag != DRAG_LOOK) return moved(viewer, camera_zoom(&viewer->camera, 1 / factor));
    *speed_factor = fminf(fmaxf(*speed_factor * factor, 1e-4f), 100);
    return true;
}

static bool handle(Viewer *viewer, Event event) {
    switch (event.kind) {
    case EVENT_KEY_DOWN:
    case EVENT_KEY_REPEAT: return press_key(viewer, event);
    case EVENT_KEY_UP: viewer->controls.held &= ~flight_bit(event.code); return true;
    case EVENT_BUTTON_DOWN: return press_button(viewer, event);
    case EVENT_BUTTON_UP: return release_button(viewer, event);
    case EVENT_MOTION: return follow_pointer(viewer, event.pointer);
    case EVENT_WHEEL: return turn_wheel(viewer, event.notches);
    case EVENT_EXPOSE: return frames_resize(viewer);
    case EVENT_CLOSE: return close_window(viewer);
    }
    return true;
}

void controls_handle(void *user, Event event) {
    Viewer *viewer = user;
    if (!viewer->failed && !viewer->closed) viewer->failed = !handle(viewer, event);
}
