// Frames in a window of an X server, which tests/CMakeLists.txt starts for this program alone.
#include "support/frames.h"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <unistd.h>

// A driver may show a frame a moment after it is presented.
static void await_pixel(Display *display, Window window, int x, int y, unsigned long wanted) {
    unsigned long got = ~wanted;
    for (int tries = 0; tries < 500 && got != wanted; tries++) {
        if (tries) usleep(10000);
        XImage *image = XGetImage(display, window, x, y, 1, 1, AllPlanes, ZPixmap);
        got = XGetPixel(image, 0, 0) & 0xffffff;
        XDestroyImage(image);
    }
    assert_int_equal(got, wanted);
}

FRAME_TEST(frames_reach_a_window_through_a_resize_and_a_loss) {
    Display *display = XOpenDisplay(NULL);
    assert_non_null(display);
    Window window = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, SIDE, SIDE, 0, 0, 0);
    XMapWindow(display, window);
    XSync(display, False);
    assert_refused(lx_present(app), LX_ERROR_NOT_FOUND, "no window");
    assert_done(lx_set_window(app, &LX_DESC(lx_window, .display = display, .window = window)));

    spawn_plan_camera(app);
    spawn_floor(app, 2, (lx_vec3){1, 0, -1}, GLOWING(1, 0, 0));
    SET_OPTIONS(.clear_color = {0, 0, 1, 1});
    assert_done(lx_render(app));
    assert_done(lx_present(app));
    await_pixel(display, window, SIDE - 1, 0, 0xff0000);
    await_pixel(display, window, SIDE - 1, SIDE - 1, 0x0000ff);

    XResizeWindow(display, window, 2 * SIDE, 2 * SIDE);
    XSync(display, False);
    assert_done(lx_present(app));
    await_pixel(display, window, 2 * SIDE - 1, SIDE - 4, 0xff0000);

    SET_OPTIONS(.clear_color = {0, 1, 0, 1});
    assert_done(lx_inject_device_loss(app));
    assert_done(lx_render(app));
    assert_done(lx_present(app));
    await_pixel(display, window, 0, 0, 0x00ff00);
    assert_done(lx_set_window(app, NULL));
    XCloseDisplay(display);
}

RUN_TESTS(DEVICE_CASES(frames_reach_a_window_through_a_resize_and_a_loss))
