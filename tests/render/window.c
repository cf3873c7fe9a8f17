// Frames in a window of an X server, which tests/CMakeLists.txt starts for this program alone.
#include "support/frame.h"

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

    add_top_camera(app);
    add_plane(app, 2, (lx_vec3){1, 0, -1}, UNLIT(app, 1, 0, 0));
    SET_OPTIONS(.clear_color = {0, 0, 1, 1});
    assert_done(lx_render(app));
    assert_done(lx_present(app));
    await_pixel(display, window, SIDE - 1, 0, 0xff0000);
    await_pixel(display, window, SIDE - 1, SIDE - 1, 0x0000ff);

    XResizeWindow(display, window, 2 * SIDE, 2 * SIDE);
    XSync(display, False);
    assert_done(lx_present(app));
    await_pixel(display, window, 2 * SIDE - 1, SIDE - 4, 0xff0000);

    // An overlay of the window's has its pixels, and stays out of the frame.
    lx_texture orange = lx_create_texture(
        app, &LX_DESC(lx_texture_desc, .pixels = (uint8_t[]){255, 128, 0, 255}, .width = 1, .height = 1));
    lx_sprite dot = {.center = {5.5f, 3.5f, 0}, .size = {1, 1}, .color = {1, 1, 1, 1}};
    assert_done(lx_draw_quads(app, &LX_DESC(lx_sprite_batch, .sprites = &dot, .count = 1, .texture = orange)));
    assert_done(lx_present_with_overlay(app));
    await_pixel(display, window, 5, 3, 0xff8000);
    await_pixel(display, window, 6, 3, 0x0000ff);
    assert_done(lx_present_with_overlay(app));
    await_pixel(display, window, 5, 3, 0x0000ff);

    SET_OPTIONS(.clear_color = {0, 1, 0, 1});
    lx_texture picture = lx_create_render_texture(app, 4, 4);
    assert_done(lx_render_to_texture(app, (lx_entity){0}, picture, NULL));
    assert_done(lx_draw_quads(app, &LX_DESC(lx_sprite_batch, .sprites = &dot, .count = 1, .texture = picture)));
    assert_done(lx_present_with_overlay(app));
    await_pixel(display, window, 5, 3, 0x00ff00);

    assert_done(lx_inject_device_loss(app));
    assert_done(lx_render(app));
    assert_done(lx_present(app));
    await_pixel(display, window, 0, 0, 0x00ff00);
    assert_done(lx_set_window(app, NULL));
    XCloseDisplay(display);
}

RUN_TESTS(DEVICE_CASES(frames_reach_a_window_through_a_resize_and_a_loss))
