// Drives `luxel view` as a user would: with the X server's own key and button events, and by looking at its window.
// Each await fails the test if the viewer ends first, or if a generous limit passes.
#pragma once

#include "support/command.h"

#include <X11/Xlib.h>
#include <X11/keysym.h>

typedef struct Desktop {
    Fixture *fixture;
    pid_t process;
    Display *display;
    Window window;
    size_t heard; // How much of its standard output has been awaited.
    char line[512];
} Desktop;

// `line` is as for run_luxel(). The window has the keyboard, and the pointer.
Desktop open_viewer(Fixture *fixture, const char *line);
Outcome await_exit(Desktop *desktop);

void hold_key(Desktop *desktop, KeySym key, bool down);
void tap_key(Desktop *desktop, KeySym key);
void tap_with_control(Desktop *desktop, KeySym key);
void click_at(Desktop *desktop, unsigned button, int x, int y);
void drag_by(Desktop *desktop, unsigned button, int right, int down); // From the middle.

// The rest of the next line of standard output that has these words.
const char *await_words(Desktop *desktop, const char *words);

typedef bool (*PixelTest)(int red, int green, int blue);
void await_pixel(Desktop *desktop, int x, int y, PixelTest test);

// The mean difference between the window's bytes and those of a .png in the fixture's folder. 255 if their sizes
// differ.
double difference_from(Desktop *desktop, const char *name);
void await_image(Desktop *desktop, const char *name, double most_difference);

// Until the viewer has stopped using the processor.
void await_idle(Desktop *desktop);
