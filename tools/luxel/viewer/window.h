// A window and its input. GLFW is loaded when one is first wanted, so the other commands need neither it nor a display.
#pragma once

#include "flags.h"

// GLFW's numbers. A key is a place on a US keyboard, and a printable one has the number of its capital.
enum { KEY_ESCAPE = 256, KEY_TAB = 258, KEY_RIGHT = 262, KEY_LEFT, KEY_DOWN, KEY_UP, KEY_HOME = 268, KEY_F1 = 290 };
enum { BUTTON_LEFT, BUTTON_RIGHT, BUTTON_MIDDLE };
enum { WITH_SHIFT = 1, WITH_CONTROL = 2, WITH_ALT = 4, WITH_SUPER = 8 };

typedef enum EventKind {
    EVENT_KEY_DOWN,
    EVENT_KEY_REPEAT,
    EVENT_KEY_UP,
    EVENT_BUTTON_DOWN,
    EVENT_BUTTON_UP,
    EVENT_MOTION,
    EVENT_WHEEL,
    EVENT_EXPOSE, // It has been resized or uncovered.
    EVENT_CLOSE,
} EventKind;

typedef struct Event {
    EventKind kind;
    int code, modifiers; // Of a key or a button.
    lx_vec2 pointer;     // In pixels, from the top left corner.
    float notches;       // Of the wheel, away from the user.
} Event;

typedef void (*EventFn)(void *user, Event event);

// Each prints why it fails. The first finds GLFW and the display, and shows nothing yet.
bool window_connect(void);
bool window_open(const char *title, Size size, EventFn handle, void *user, lx_window *native);
void window_close(void);

// Handles the events that have come, after waiting that long at most for the first.
void window_wait(double seconds);

Size window_size(void); // In pixels.
bool window_is_minimized(void);
bool window_has_shift_down(void);
float window_text_scale(void); // 2 on a display whose pixels are half the usual size.
