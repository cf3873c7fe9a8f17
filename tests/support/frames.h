// Tests of frames, on both devices.
#pragma once

#include "support/devices.h"
#include "support/props.h"

enum { SIDE = 32, MIDDLE = SIDE / 2, FRAME_PIXELS = SIDE * SIDE };

// Defines a test with `fixture`, `kind` and `app` in scope, whose frames are SIDE pixels square. List it with
// DEVICE_CASES(name).
#define FRAME_TEST(name)                                                                                         \
    static void name##_in(Fixture *fixture, lx_device_kind kind, lx_app *app);                                   \
    static void name##_on_kind(Fixture *fixture, lx_device_kind kind) {                                          \
        lx_app *app = open_app(frame_app_desc(fixture, kind));                                                   \
        name##_in(fixture, kind, app);                                                                           \
        lx_app_destroy(app);                                                                                     \
    }                                                                                                            \
    TEST(name##_on_cpu) { name##_on_kind(fixture, LX_DEVICE_CPU); }                                              \
    TEST(name##_on_gpu) { name##_on_kind(fixture, LX_DEVICE_GPU); }                                              \
    static void name##_in(__attribute__((unused)) Fixture *fixture, __attribute__((unused)) lx_device_kind kind, \
                          lx_app *app)

lx_app_desc frame_app_desc(const Fixture *fixture, lx_device_kind kind);

typedef struct Picture {
    lx_vec4 nits[SIDE][SIDE]; // By row, from the top.
    uint8_t bytes[SIDE][SIDE][4];
    lx_frame_report report;
} Picture;

Picture draw_picture(lx_app *app);
double largest_difference(const Picture *a, const Picture *b); // In nits.
double mean_red(const Picture *picture);

#define SET_OPTIONS(...) assert_done(lx_set_render_options(app, &LX_DESC(lx_render_options, __VA_ARGS__)))
#define MATERIAL(...) MATT(app, 1, __VA_ARGS__)
#define GLOWING(r, g, b) MATERIAL(.base_color = {r, g, b}, .unlit = true)
#define assert_bytes(pixel, r, g, b, a) assert_memory_equal(pixel, ((uint8_t[]){r, g, b, a}), 4)

// An orthographic camera 10 m up, that sees 4 m square with +X to the right and +Z downward: eight pixels a metre.
lx_entity spawn_plan_camera(lx_app *app);
#define AT_PLAN(picture, px, pz) (picture).nits[(int)(MIDDLE + 8 * (pz))][(int)(MIDDLE + 8 * (px))]

// The plan camera, a floor that reflects half, and a sun of 2 pi lux at 45 degrees from -X, which gives it SUNLIT nits.
typedef struct Yard {
    lx_entity camera, floor, sun;
} Yard;
Yard spawn_yard(lx_app *app);
#define SUNLIT M_SQRT1_2
