// GLFW is loaded at run time, so that the command starts on a server that has no window system.
#include "viewer/window.h"

#include "os/library.h"
#include "terminal.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#ifdef _WIN32
#define GLFW_EXPOSE_NATIVE_WIN32
#define GLFW_LIBRARY "glfw3.dll"
#define NATIVE_CALLS(X) X(GetWin32Window)
#else
#define GLFW_EXPOSE_NATIVE_X11
#define GLFW_EXPOSE_NATIVE_WAYLAND
#define GLFW_LIBRARY "libglfw.so.3" // A build of it has the calls of one window system, or of both.
#define NATIVE_CALLS(X) X(GetX11Display) X(GetX11Window) X(GetWaylandDisplay) X(GetWaylandWindow)
#endif
#include <GLFW/glfw3native.h>
#undef CreateWindow // Windows' own.

// clang-format off
#define NEEDED_CALLS(X)                                                                                          \
    X(Init) X(GetError) X(WindowHint) X(CreateWindow) X(DestroyWindow) X(PollEvents) X(WaitEventsTimeout)        \
    X(GetKey) X(GetWindowAttrib) X(GetWindowSize) X(GetFramebufferSize) X(GetWindowContentScale)                 \
    X(SetKeyCallback) X(SetMouseButtonCallback) X(SetCursorPosCallback) X(SetScrollCallback)                     \
    X(SetFramebufferSizeCallback) X(SetWindowRefreshCallback) X(SetWindowCloseCallback)
// clang-format on

#define DECLARE(name) __typeof__(glfw##name) *(name);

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
    const char *reason;
    OsLibrary *library = os_library_load(GLFW_LIBRARY, &reason);
    if (!library) return fail_with("view needs GLFW's " GLFW_LIBRARY ", which Debian has in libglfw3: %s", reason);
    bool whole = true;
#define FIND(name) glfw.name = os_library_symbol(library, "glfw" #name);
#define CHECK(name) whole &= glfw.name != NULL;
    NEEDED_CALLS(FIND)
    NATIVE_CALLS(FIND)
    NEEDED_CALLS(CHECK)
    if (!whole) return fail_with("view needs GLFW 3.3 or later, and " GLFW_LIBRARY " is older");
    return glfw.Init() || fail_with("view needs a display: %s", glfw_error());
}

static void send_event(Event event) {
    event.pointer = window.pointer;
    window.handle_event(window.user, event);
}

static void on_key(GLFWwindow *handle, int key, int scancode, int action, int modifiers) {
    (void)handle, (void)scancode;
    EventKind kind = action == GLFW_PRESS ? EVENT_KEY_DOWN : action == GLFW_REPEAT ? EVENT_KEY_REPEAT : EVENT_KEY_UP;
    send_event((Event){.kind = kind, .code = key, .modifiers = modifiers});
}

static void on_button(GLFWwindow *handle, int button, int action, int modifiers) {
    (void)handle;
    send_event((Event){
        .kind = action == GLFW_PRESS ? EVENT_BUTTON_DOWN : EVENT_BUTTON_UP, .code = button, .modifiers = modifiers});
}

// Wayland counts the pointer's place in larger units than pixels.
static void on_motion(GLFWwindow *handle, double x, double y) {
    int width, height;
    glfw.GetWindowSize(handle, &width, &height);
    double scale = width > 0 ? (double)window_size().width / width : 1;
    window.pointer = (lx_vec2){(float)(x * scale), (float)(y * scale)};
    send_event((Event){.kind = EVENT_MOTION});
}

static void on_wheel(GLFWwindow *handle, double across, double along) {
    (void)handle, (void)across;
    send_event((Event){.kind = EVENT_WHEEL, .notches = (float)along});
}

static void on_expose(GLFWwindow *handle) {
    (void)handle;
    send_event((Event){.kind = EVENT_EXPOSE});
}

static void on_resize(GLFWwindow *handle, int width, int height) {
    (void)width, (void)height;
    on_expose(handle);
}

static void on_close(GLFWwindow *handle) {
    (void)handle;
    send_event((Event){.kind = EVENT_CLOSE});
}

#ifdef _WIN32
static bool find_native(lx_window *native) {
    *native = LX_DESC(lx_window, .system = LX_WINDOW_WIN32, .display = GetModuleHandleW(NULL),
                      .window = (uintptr_t)glfw.GetWin32Window(window.handle));
    return true;
}
#else
static bool find_native(lx_window *native) {
    *native = LX_DESC(lx_window);
    if (glfw.GetX11Display && (native->display = glfw.GetX11Display())) {
        native->system = LX_WINDOW_XLIB;
        native->window = glfw.GetX11Window(window.handle);
    } else if (glfw.GetWaylandDisplay && (native->display = glfw.GetWaylandDisplay())) {
        native->system = LX_WINDOW_WAYLAND;
        native->window = (uintptr_t)glfw.GetWaylandWindow(window.handle);
    }
    return native->display || fail_with("view needs a display: GLFW found neither X11 nor Wayland");
}
#endif

bool window_open(const char *title, Size size, EventFn handle, void *user, lx_window *native) {
    glfw.WindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    window.handle = glfw.CreateWindow((int)size.width, (int)size.height, title, NULL, NULL);
    if (!window.handle) return fail_with("view cannot open a window: %s", glfw_error());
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
