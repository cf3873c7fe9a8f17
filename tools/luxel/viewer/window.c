// GLFW keeps its binary interface throughout version 3. What is used of it is declared here, so no build needs it.
#include "viewer/window.h"

#include "terminal.h"

#include <dlfcn.h>

#define GLFW_LIBRARY "libglfw.so.3"

enum { GLFW_RELEASE, GLFW_PRESS, GLFW_REPEAT };
enum { GLFW_ICONIFIED = 0x20002, GLFW_CLIENT_API = 0x22001, GLFW_NO_API = 0 };
enum { GLFW_KEY_LEFT_SHIFT = 340, GLFW_KEY_RIGHT_SHIFT = 344 };

typedef struct GLFWwindow GLFWwindow;

// clang-format off
#define NEEDED_CALLS(X)                                                                        \
    X(int, Init, void)                                                                         \
    X(int, GetError, const char **)                                                            \
    X(void, WindowHint, int, int)                                                              \
    X(GLFWwindow *, CreateWindow, int, int, const char *, void *, GLFWwindow *)                \
    X(void, DestroyWindow, GLFWwindow *)                                                       \
    X(void, PollEvents, void)                                                                  \
    X(void, WaitEventsTimeout, double)                                                         \
    X(int, GetKey, GLFWwindow *, int)                                                          \
    X(int, GetWindowAttrib, GLFWwindow *, int)                                                 \
    X(void, GetWindowSize, GLFWwindow *, int *, int *)                                         \
    X(void, GetFramebufferSize, GLFWwindow *, int *, int *)                                    \
    X(void, GetWindowContentScale, GLFWwindow *, float *, float *)                             \
    X(void *, SetKeyCallback, GLFWwindow *, void (*)(GLFWwindow *, int, int, int, int))        \
    X(void *, SetMouseButtonCallback, GLFWwindow *, void (*)(GLFWwindow *, int, int, int))     \
    X(void *, SetCursorPosCallback, GLFWwindow *, void (*)(GLFWwindow *, double, double))      \
    X(void *, SetScrollCallback, GLFWwindow *, void (*)(GLFWwindow *, double, double))         \
    X(void *, SetFramebufferSizeCallback, GLFWwindow *, void (*)(GLFWwindow *, int, int))      \
    X(void *, SetWindowRefreshCallback, GLFWwindow *, void (*)(GLFWwindow *))                  \
    X(void *, SetWindowCloseCallback, GLFWwindow *, void (*)(GLFWwindow *))

// A build of GLFW has those of one window system, or of both.
#define NATIVE_CALLS(X)                          \
    X(void *, GetX11Display, void)               \
    X(unsigned long, GetX11Window, GLFWwindow *) \
    X(void *, GetWaylandDisplay, void)           \
    X(void *, GetWaylandWindow, GLFWwindow *)
// clang-format on

#define DECLARE(result, name, ...) result (*name)(__VA_ARGS__); // NOLINT(bugprone-macro-parentheses): a declaration

// GLFW's own state is the process's too.
static struct {
    NEEDED_CALLS(DECLARE)
    NATIVE_CALLS(DECLARE)
} glfw;

static struct {
    GLFWwindow *handle;
    EventFn handle_event;
    void *user;
    lx_vec2 pointer;
} window;

static const char *glfw_error(void) {
    const char *description = NULL;
    glfw.GetError(&description);
    return description ? description : "GLFW gives no reason";
}

bool window_connect(void) {
    void *library = dlopen(GLFW_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library) return complain("view needs GLFW, which Debian has as libglfw3: %s", dlerror());
    bool whole = true;
#define FIND(result, name, ...) glfw.name = dlsym(library, "glfw" #name);
#define CHECK(result, name, ...) whole &= glfw.name != NULL;
    NEEDED_CALLS(FIND)
    NATIVE_CALLS(FIND)
    NEEDED_CALLS(CHECK)
    if (!whole) return complain("view needs GLFW 3.3 or later, and " GLFW_LIBRARY " is older");
    return glfw.Init() || complain("view needs a display: %s", glfw_error());
}

static void send(Event event) {
    event.pointer = window.pointer;
    window.handle_event(window.user, event);
}

static void on_key(GLFWwindow *handle, int key, int scancode, int action, int modifiers) {
    (void)handle, (void)scancode;
    EventKind kind = action == GLFW_PRESS ? EVENT_KEY_DOWN : action == GLFW_REPEAT ? EVENT_KEY_REPEAT : EVENT_KEY_UP;
    send((Event){.kind = kind, .code = key, .modifiers = modifiers});
}

static void on_button(GLFWwindow *handle, int button, int action, int modifiers) {
    (void)handle;
    send((Event){
        .kind = action == GLFW_PRESS ? EVENT_BUTTON_DOWN : EVENT_BUTTON_UP, .code = button, .modifiers = modifiers});
}

// Wayland counts the pointer's place in larger units than pixels.
static void on_motion(GLFWwindow *handle, double x, double y) {
    int width, height;
    glfw.GetWindowSize(handle, &width, &height);
    double scale = width > 0 ? (double)window_size().width / width : 1;
    window.pointer = (lx_vec2){(float)(x * scale), (float)(y * scale)};
    send((Event){.kind = EVENT_MOTION});
}

static void on_wheel(GLFWwindow *handle, double across, double along) {
    (void)handle, (void)across;
    send((Event){.kind = EVENT_WHEEL, .notches = (float)along});
}

static void on_expose(GLFWwindow *handle) {
    (void)handle;
    send((Event){.kind = EVENT_EXPOSE});
}

static void on_resize(GLFWwindow *handle, int width, int height) {
    (void)width, (void)height;
    on_expose(handle);
}

static void on_close(GLFWwindow *handle) {
    (void)handle;
    send((Event){.kind = EVENT_CLOSE});
}

static bool find_native(lx_window *native) {
    *native = LX_DESC(lx_window);
    if (glfw.GetX11Display && (native->display = glfw.GetX11Display())) {
        native->system = LX_WINDOW_XLIB;
        native->window = glfw.GetX11Window(window.handle);
    } else if (glfw.GetWaylandDisplay && (native->display = glfw.GetWaylandDisplay())) {
        native->system = LX_WINDOW_WAYLAND;
        native->window = (uintptr_t)glfw.GetWaylandWindow(window.handle);
    }
    return native->display || complain("view needs a display: GLFW found neither X11 nor Wayland");
}

bool window_open(const char *title, Size size, EventFn handle, void *user, lx_window *native) {
    glfw.WindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    window.handle = glfw.CreateWindow((int)size.width, (int)size.height, title, NULL, NULL);
    if (!window.handle) return complain("view cannot open a window: %s", glfw_error());
    window.handle_event = handle;
    window.user = user;
    glfw.SetKeyCallback(window.handle, on_key);
    glfw.SetMouseButtonCallback(window.handle, on_button);
    glfw.SetCursorPosCallback(window.handle, on_motion);
    glfw.SetScrollCallback(window.handle, on_wheel);
    glfw.SetFramebufferSizeCallback(window.handle, on_resize);
    glfw.SetWindowRefreshCallback(window.handle, on_expose);
    glfw.SetWindowCloseCallback(window.handle, on_close);
    return find_native(native);
}

// The display stays open: closing it would call into a Vulkan driver that may have been unloaded.
void window_close(void) {
    if (window.handle) glfw.DestroyWindow(window.handle);
    window.handle = NULL;
}

void window_wait(double seconds) {
    if (seconds > 0)
        glfw.WaitEventsTimeout(seconds);
    else
        glfw.PollEvents();
}

Size window_size(void) {
    int width, height;
    glfw.GetFramebufferSize(window.handle, &width, &height);
    return (Size){width > 1 ? (uint32_t)width : 1, height > 1 ? (uint32_t)height : 1};
}

bool window_is_minimized(void) { return glfw.GetWindowAttrib(window.handle, GLFW_ICONIFIED); }

bool window_has_shift_down(void) {
    return glfw.GetKey(window.handle, GLFW_KEY_LEFT_SHIFT) || glfw.GetKey(window.handle, GLFW_KEY_RIGHT_SHIFT);
}

float window_text_scale(void) {
    float x, y;
    glfw.GetWindowContentScale(window.handle, &x, &y);
    return y > 1 ? y : 1;
}
