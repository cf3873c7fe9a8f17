// `luxel view`: its state, and what each of its files does with it.
//
// What returns false has printed why, and ends the viewer. A reload, a bake or a save that fails is only shown.
#pragma once

#include "commands.h"
#include "viewer/orbit_camera.h"
#include "viewer/watch.h"
#include "viewer/window.h"

typedef struct ShownScene {
    lx_entity root;
    lx_environment light; // As it was loaded.
    bool has_time;        // The user has set the time of day, which then takes the place of that sky and sun.
    float time;
    lx_environment timed_light; // At that time. The viewer releases its sky texture.
    bool has_place;             // Its sky is a physical one, which has an hour of its own.
    float exposure_stops;
    uint32_t clips, clip;
    uint32_t weather; // Its place among those that V goes through.
    bool paused;      // The clip and the weather.
    Watch watch;
    char problem[MAX_LINE]; // Why the file as it is now is not what is shown, or "".
} ShownScene;

typedef enum BakerState { BAKER_IDLE, BAKER_DUE, BAKER_RUNNING } BakerState;

typedef struct Baker {
    BakerState state;
    bool follows; // It bakes again when the file or the time of day changes.
    lx_bake_options options;
    uint32_t pass;
    double started_at;
    TimeLeft time_left;  // Of the pass,
    double seconds_left; // and what that last gave.
    bool has_result, unsaved, saves_at_end;
} Baker;

typedef struct Frames {
    bool moved; // Since the latest frame.
    double moved_at;
    bool reduced;           // The latest has fewer pixels than the window.
    float scale;            // Of frames in motion,
    double whole_seconds;   // and what one of them would take at a scale of 1.
    lx_frame_report report; // Of the latest that traced rays,
    char passes[512];       // and a line for each of its passes, if they were timed.
    uint64_t drawn, drawn_reduced;
} Frames;

// The overlay's text. The window is presented again whenever it changes.
typedef struct Captions {
    char status[1024], clock[32], help[2048], picked[512], notice[MAX_LINE], problem[MAX_LINE + 32];
} Captions;

typedef struct Hud {
    bool hidden, shows_help;
    char notice[MAX_LINE];
    bool notice_is_failure;
    double notice_ends_at;
    Captions shown;
} Hud;

typedef enum Drag { DRAG_NONE, DRAG_UNDECIDED, DRAG_ORBIT, DRAG_LOOK, DRAG_PAN, DRAG_TIME } Drag;

typedef struct Controls {
    Drag drag;
    int button;
    lx_vec2 pointer; // Where the drag has been followed to.
    unsigned held;   // A bit for each key that flies.
    bool warned;     // Of closing with a bake unsaved.
} Controls;

typedef struct Viewer {
    Run *run;
    Options options; // The run's, while it lasts. Their size, view and way of loading change.
    bool on_gpu;
    ShownScene scene;
    OrbitCamera camera;
    Baker baker;
    Frames frames;
    Hud hud;
    Controls controls;
    lx_hit picked;
    bool needs_frame;   // Though the world and the options are as they were.
    bool needs_present; // Though the frame and the captions are.
    bool closed, failed;
} Viewer;

// viewer.c
// A note, on the terminal and for a while in the window; and the latest error, in the window. Both are true.
bool notify(Viewer *viewer, const char *format, ...) PRINTF_LIKE(2);
bool show_error(Viewer *viewer);
// As save_file(), and the window says how it went.
bool save_and_notify(Viewer *viewer, lx_status (*write_file)(lx_app *, const char *), const char *path,
                     const char *stage);
// The first of SCENE-TAG.EXTENSION, SCENE-TAG-2.EXTENSION and so on that the current folder does not have.
// An OS_PATH, or null after printing an error.
char *unused_path(const Viewer *viewer, const char *tag, const char *extension);

// shown_scene.c: the scene, its light, its weather and its animation.
bool scene_open(Viewer *viewer);
bool scene_reload(Viewer *viewer); // Keeps the scene that it has, and sets `problem`, if the new one fails to load.
bool scene_update_light(Viewer *viewer); // After a change of the exposure or of the debug view.
bool scene_set_time(Viewer *viewer, float time);
void scene_forget_time(Viewer *viewer);
bool scene_play(Viewer *viewer, uint32_t clip);
bool scene_next_weather(Viewer *viewer);
const char *scene_weather_name(const Viewer *viewer);           // Null while it is clear.
bool scene_is_playing(const Viewer *viewer);                    // A clip or the weather moves.
bool scene_save(Viewer *viewer, const char *path, bool *saved); // Without the viewer's camera, exposure and poses.

// baker.c: bakes in the background, coarsely at first.
bool baker_toggle(Viewer *viewer);
bool baker_step(Viewer *viewer);
bool baker_restart(Viewer *viewer); // What it has baked so far is out of date.
bool baker_save(Viewer *viewer);
void baker_describe(const Viewer *viewer, char *text, size_t size);

// frames.c: draws when there is something new to see, with fewer pixels while it is changing.
void frames_note_motion(Viewer *viewer);
bool frames_in_motion(const Viewer *viewer);
bool frames_resize(Viewer *viewer);
bool frames_update(Viewer *viewer);
double frames_seconds_until_due(const Viewer *viewer); // Until the next frame. May be infinite.
bool frames_save_screenshot(Viewer *viewer);

// selection.c
bool selection_choose(Viewer *viewer, lx_vec2 pointer);
void selection_describe(const Viewer *viewer, char *text, size_t size);
bool selection_outline(Viewer *viewer); // For the next frame.

// hud.c
bool hud_present(Viewer *viewer);
void append_line(char *text, size_t size, const char *format, ...) PRINTF_LIKE(3); // As far as it fits.
// Whether the pointer is on the slider of the time of day. Either way, it gives the time that lies above or below it.
bool hud_time_at(const Viewer *viewer, lx_vec2 pointer, float *time);

// controls.c
void controls_handle(void *viewer, Event event);
bool controls_fly(Viewer *viewer, float seconds);
void controls_describe(char *text, size_t size);
