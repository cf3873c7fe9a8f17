// Showing frames in a window that the program has made, with GLFW, SDL or by itself.
//
// Units: a frame is stretched to the window's pixels.
// Ownership: the display and the window stay yours.
// Threads: one call at a time on an app, from any thread. These use the display, so they must not overlap your own use
// of it either.
#ifndef LUXEL_WINDOW_H
#define LUXEL_WINDOW_H

#include <luxel/core.h>

// The window system that a window belongs to.
typedef enum lx_window_system LX_32_BITS {
    LX_WINDOW_XLIB = 0,    // `display` is a Display *, and `window` a Window.
    LX_WINDOW_XCB = 1,     // An xcb_connection_t *, and an xcb_window_t.
    LX_WINDOW_WAYLAND = 2, // A wl_display *, and the address of a wl_surface.
    LX_WINDOW_WIN32 = 3,   // An HINSTANCE, and an HWND.
    LX_WINDOW_METAL = 4,   // Any pointer but null, and the address of a CAMetalLayer.
} lx_window_system;

// A native window.
typedef struct lx_window {
    uint32_t struct_size;    // Set by LX_DESC.
    lx_window_system system; // What `display` and `window` are. Default: LX_WINDOW_XLIB.
    bool vsync;              // Presents in step with the display. Default: true.
    void *display;           // The connection to the window system.
    uint64_t window;         // The window's handle.
} lx_window;
#define lx_window_DEFAULTS LX_SIZED(lx_window), .vsync = true

// Sets the window that frames are shown in; null sets none. It must outlive the app, or be replaced first. It needs a
// Vulkan driver even where the CPU draws, and a software one will do.
LX_API lx_status lx_set_window(lx_app *app, const lx_window *window);

// Reads the window that was set.
LX_API lx_status lx_get_window(lx_app *app, lx_window *window);

// Shows the latest frame, stretched to the window as it is now. When the window is resized, call lx_set_size().
LX_API lx_status lx_present(lx_app *app);

// As lx_present(), and draws the quads, triangles and text of <luxel/overlay.h> that the next frame would have got.
// They lie in the window's own pixels, so they stay sharp at any resolution scale, change without a frame being drawn,
// and are in no screenshot. Lines and billboards belong to a frame, and those that are waiting are dropped.
LX_API lx_status lx_present_with_overlay(lx_app *app);

#endif
