// Rendering a small frame, and reading its pixels.
#pragma once

#include "support/devices.h"
#include "support/scene.h"

enum { MAX_FRAME_SIDE = 64 };

// By row, from the top, and column. Pixels beyond the frame's size are 0.
typedef struct Frame {
    Float4 radiance[MAX_FRAME_SIDE][MAX_FRAME_SIDE];
    uint8_t bytes[MAX_FRAME_SIDE][MAX_FRAME_SIDE][4]; // The output: tone-mapped, and in sRGB.
    lx_frame_report report;
} Frame;

Frame render_frame(lx_app *app);
double largest_difference(const Frame *a, const Frame *b); // In nits, summed over a pixel's channels.
double mean_red(const Frame *frame);
float output_green(const Frame *frame, int row, int column); // Made linear.

#define SET_OPTIONS(...) \
    assert_done(lx_set_render_options(app, &(lx_render_options){lx_render_options_DEFAULTS, __VA_ARGS__}))
#define SET_NO_BOUNCES(...) SET_OPTIONS(.quality = LX_QUALITY_MEDIUM, __VA_ARGS__)
#define assert_bytes(pixel, r, g, b, a) assert_memory_equal(pixel, ((uint8_t[]){r, g, b, a}), 4)

// ---- Frames of SIDE pixels square, on both devices ----

enum { SIDE = 32, MIDDLE = SIDE / 2, FRAME_PIXELS = SIDE * SIDE };

lx_app_desc frame_app_desc(const Fixture *fixture, lx_device_kind kind);

// Defines a test with `fixture`, `kind` and `app` in scope. List it with DEVICE_CASES(name).
#define FRAME_TEST(name)                                                                                         \
    static void name##_in(Fixture *fixture, lx_device_kind kind, lx_app *app);                                   \
    static void name##_on_kind(Fixture *fixture, lx_device_kind kind) {                                          \
        APP lx_app *app = open_app(frame_app_desc(fixture, kind));                                               \
        name##_in(fixture, kind, app);                                                                           \
    }                                                                                                            \
    TEST(name##_on_cpu) { name##_on_kind(fixture, LX_DEVICE_CPU); }                                              \
    TEST(name##_on_gpu) { name##_on_kind(fixture, LX_DEVICE_GPU); }                                              \
    static void name##_in(__attribute__((unused)) Fixture *fixture, __attribute__((unused)) lx_device_kind kind, \
                          lx_app *app)

// What add_top_camera() sees at a point of the ground, at eight pixels a metre.
#define RADIANCE_AT(frame, px, pz) (frame).radiance[(int)(MIDDLE + 8 * (pz))][(int)(MIDDLE + 8 * (px))]

// ---- A front view, where a pixel is a metre wide ----

enum { VIEW_SIDE = MAX_FRAME_SIDE, VIEW_MIDDLE = VIEW_SIDE / 2, VIEW_PIXELS = VIEW_SIDE * VIEW_SIDE };

// An app with a black sky, and an orthographic camera at z = 10 that has the origin in the middle of its frame.
typedef struct FrontView {
    lx_app *app;
    lx_entity camera, sky;
    Frame frame; // The latest.
} FrontView;

FrontView *view_open(Fixture *fixture, lx_device_kind kind, uint32_t features);
void view_close(FrontView *view);
void view_render(FrontView *view);
void view_set_samples(FrontView *view, uint32_t samples, bool reference); // There is always one coverage sample.

// Runs a statement for each pixel of a front view, as `y` and `x`.
#define FOR_PIXELS                      \
    for (int y = 0; y < VIEW_SIDE; y++) \
        for (int x = 0; x < VIEW_SIDE; x++)

// Defines a test on the CPU, with `fixture`, `view` and `app` in scope.
#define VIEW_TEST(name)                                                                                      \
    static void name##_in(Fixture *fixture, FrontView *view, lx_app *app);                                   \
    TEST(name) {                                                                                             \
        FrontView *view = view_open(fixture, LX_DEVICE_CPU, LX_FEATURE_ALL);                                 \
        name##_in(fixture, view, view->app);                                                                 \
        view_close(view);                                                                                    \
    }                                                                                                        \
    static void name##_in(__attribute__((unused)) Fixture *fixture, __attribute__((unused)) FrontView *view, \
                          lx_app *app)
