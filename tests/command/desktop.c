#include "command/desktop.h"

#include <X11/Xutil.h>
#include <X11/extensions/XTest.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define LOOK_MICROSECONDS 20000
#define MOST_LOOKS 6000

static bool has_ended(const Desktop *desktop) {
    siginfo_t end = {0};
    return waitid(P_PID, (id_t)desktop->process, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid;
}

static void look_again(Desktop *desktop, int looks, const char *awaited) {
    if (!has_ended(desktop) && looks < MOST_LOOKS) {
        usleep(LOOK_MICROSECONDS);
        return;
    }
    kill(desktop->process, SIGKILL);
    Outcome outcome = finish_luxel(desktop->fixture, desktop->process);
    fail_msg("%s never came; the viewer said \"%s\" and \"%s\"", awaited, outcome.out, outcome.err);
}
#define AWAIT(condition, awaited) \
    for (int looks = 0; !(condition); looks++) look_again(desktop, looks, awaited)

static bool hears(Desktop *desktop, const char *words) {
    char out[8192];
    if (!file_exists(desktop->fixture, "stdout")) return false;
    read_start(desktop->fixture, "stdout", out, sizeof out);
    const char *start = strstr(out + desktop->heard, words), *end = start ? strchr(start, '\n') : NULL;
    if (!end) return false;
    start += strlen(words);
    snprintf(desktop->line, sizeof desktop->line, "%.*s", (int)(end - start), start);
    desktop->heard = (size_t)(end - out);
    return true;
}

const char *await_words(Desktop *desktop, const char *words) {
    AWAIT(hears(desktop, words), words);
    return desktop->line;
}

static XWindowAttributes attributes_of(Desktop *desktop, Window window) {
    XWindowAttributes attributes;
    assert_true(XGetWindowAttributes(desktop->display, window, &attributes));
    return attributes;
}

// With no window manager, it is the topmost child of the root.
static bool finds_window(Desktop *desktop) {
    Window root, parent, *children;
    unsigned count;
    XQueryTree(desktop->display, DefaultRootWindow(desktop->display), &root, &parent, &children, &count);
    for (unsigned i = 0; i < count; i++)
        if (attributes_of(desktop, children[i]).map_state == IsViewable) desktop->window = children[i];
    XFree(children);
    return desktop->window != None;
}

static void point_at(Desktop *desktop, int x, int y) {
    XWindowAttributes window = attributes_of(desktop, desktop->window);
    XTestFakeMotionEvent(desktop->display, -1, window.x + x, window.y + y, CurrentTime);
}

Desktop open_viewer(Fixture *fixture, const char *line) {
    Display *display = XOpenDisplay(NULL);
    assert_non_null(display);
    unlink(fixture_path(fixture, "stdout"));
    Desktop opened = {.fixture = fixture, .process = start_luxel(fixture, line, -1), .display = display};
    Desktop *desktop = &opened;
    await_words(desktop, "H lists the keys");
    AWAIT(finds_window(desktop), "a window");
    point_at(desktop, 1, 1);
    XSetInputFocus(display, desktop->window, RevertToPointerRoot, CurrentTime);
    XSync(display, False);
    return opened;
}

Outcome await_exit(Desktop *desktop) {
    for (int looks = 0; !has_ended(desktop) && looks < MOST_LOOKS; looks++) usleep(LOOK_MICROSECONDS);
    kill(desktop->process, SIGKILL);
    XCloseDisplay(desktop->display);
    return finish_luxel(desktop->fixture, desktop->process);
}

void hold_key(Desktop *desktop, KeySym key, bool down) {
    XTestFakeKeyEvent(desktop->display, XKeysymToKeycode(desktop->display, key), down, CurrentTime);
    XSync(desktop->display, False);
}

// GLFW takes a release for part of a repeat, if the same key goes down again within 20 ms.
void tap_key(Desktop *desktop, KeySym key) {
    XTestFakeKeyEvent(desktop->display, XKeysymToKeycode(desktop->display, key), True, 25);
    hold_key(desktop, key, false);
}

void tap_with_control(Desktop *desktop, KeySym key) {
    hold_key(desktop, XK_Control_L, true);
    tap_key(desktop, key);
    hold_key(desktop, XK_Control_L, false);
}

static void stroke(Desktop *desktop, unsigned button, int x, int y, int right, int down) {
    point_at(desktop, x, y);
    XTestFakeButtonEvent(desktop->display, button, True, CurrentTime);
    point_at(desktop, x + right, y + down);
    XTestFakeButtonEvent(desktop->display, button, False, CurrentTime);
    XSync(desktop->display, False);
}

void click_at(Desktop *desktop, unsigned button, int x, int y) { stroke(desktop, button, x, y, 0, 0); }

void drag_by(Desktop *desktop, unsigned button, int right, int down) {
    XWindowAttributes window = attributes_of(desktop, desktop->window);
    stroke(desktop, button, window.width / 2, window.height / 2, right, down);
}

static int channel_of(XImage *image, int x, int y, int channel) {
    return (int)(XGetPixel(image, x, y) >> (16 - 8 * channel) & 255);
}

static bool pixel_passes(Desktop *desktop, int x, int y, PixelTest test) {
    XImage *image = XGetImage(desktop->display, desktop->window, x, y, 1, 1, AllPlanes, ZPixmap);
    bool passes = test(channel_of(image, 0, 0, 0), channel_of(image, 0, 0, 1), channel_of(image, 0, 0, 2));
    XDestroyImage(image);
    return passes;
}

void await_pixel(Desktop *desktop, int x, int y, PixelTest test) {
    AWAIT(pixel_passes(desktop, x, y, test), "a pixel");
}

double difference_from(Desktop *desktop, const char *name) {
    lx_app *app = open_deviceless_app(desktop->fixture);
    lx_texture_desc file = LX_DESC(lx_texture_desc);
    assert_done(lx_get_texture(app, lx_load_texture(app, fixture_path(desktop->fixture, name)), &file));
    XWindowAttributes window = attributes_of(desktop, desktop->window);
    double difference = 255;
    if (window.width == (int)file.width && window.height == (int)file.height) {
        XImage *image = XGetImage(desktop->display, desktop->window, 0, 0, file.width, file.height, AllPlanes, ZPixmap);
        long sum = 0, pixels = (long)window.width * window.height;
        for (int i = 0; i < pixels; i++)
            for (int channel = 0; channel < 3; channel++)
                sum += abs(channel_of(image, i % window.width, i / window.width, channel) -
                           ((const uint8_t *)file.pixels)[4 * i + channel]);
        XDestroyImage(image);
        difference = (double)sum / (double)(3 * pixels);
    }
    lx_app_destroy(app);
    return difference;
}

void await_image(Desktop *desktop, const char *name, double most_difference) {
    AWAIT(difference_from(desktop, name) <= most_difference, name);
}

// Whether a few looks in a row have found its clock standing.
static bool stands_still(const Desktop *desktop, struct timespec *before, int *times) {
    clockid_t clock;
    struct timespec now = {0};
    if (clock_getcpuclockid(desktop->process, &clock) == 0) clock_gettime(clock, &now);
    *times = memcmp(&now, before, sizeof now) ? 0 : *times + 1;
    *before = now;
    return *times == 5;
}

void await_idle(Desktop *desktop) {
    struct timespec used = {0};
    int times = 0;
    AWAIT(stands_still(desktop, &used, &times), "rest");
}
