// A small stage for tests of pixels: an app, an environment, and an orthographic camera that looks down -Z from z = 10.
// A pixel is a metre wide, and the origin is at the frame's middle.
#pragma once

#include "support/calls.h"

#include "base/vector.h"

#define STUDIO_SIDE 64
#define STUDIO_PIXELS (STUDIO_SIDE * STUDIO_SIDE)

typedef struct Studio {
    lx_app *app;
    lx_entity camera, sky;
    Float4 radiance[STUDIO_SIDE][STUDIO_SIDE]; // Of the latest shot, by row and column.
    uint8_t picture[STUDIO_SIDE][STUDIO_SIDE][4];
} Studio;

// Frames have one coverage sample, and a black sky.
Studio *studio_open(Fixture *fixture, lx_device_kind kind, uint32_t features);
void studio_close(Studio *studio);
void studio_shoot(Studio *studio);
void studio_set_samples(Studio *studio, uint32_t samples, bool reference);

void studio_set_sky(Studio *studio, const lx_environment *environment);
#define SET_SKY(...) studio_set_sky(studio, &LX_DESC(lx_environment, __VA_ARGS__))

lx_entity studio_ball(Studio *studio, lx_vec3 centre, float diameter, const lx_material_desc *material);

// A rectangle that faces the camera, and is turned anticlockwise.
lx_entity studio_card(Studio *studio, lx_vec3 centre, float width, float height, float degrees,
                      const lx_material_desc *material);

#define GLOWING(r, g, b) \
    (&LX_DESC(lx_material_desc, .base_color = {0}, .metallic = 0, .specular = 0, .emission_nits = {r, g, b}))
#define UNLIT(r, g, b) (&LX_DESC(lx_material_desc, .base_color = {r, g, b}, .unlit = true))

// Runs a statement for each pixel, as `y` and `x`.
#define FOR_PIXELS                        \
    for (int y = 0; y < STUDIO_SIDE; y++) \
        for (int x = 0; x < STUDIO_SIDE; x++)

float studio_shown(const Studio *studio, int row, int column); // The picture's green, linear.

// Defines a test on the CPU, with `fixture`, `studio` and `app` in scope.
#define STUDIO_TEST(name)                                                     \
    static void name##_in(Fixture *fixture, Studio *studio, lx_app *app);     \
    TEST(name) {                                                              \
        Studio *studio = studio_open(fixture, LX_DEVICE_CPU, LX_FEATURE_ALL); \
        name##_in(fixture, studio, studio->app);                              \
        studio_close(studio);                                                 \
    }                                                                         \
    static void name##_in(__attribute__((unused)) Fixture *fixture, Studio *studio, lx_app *app)
