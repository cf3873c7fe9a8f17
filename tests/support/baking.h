// Small scenes for tests of bakes, and ways to read what a bake made of them.
#pragma once

#include "support/calls.h"

#include "asset/lighting.h"

// Defines a test with `fixture` and `app` in scope. The app has the CPU device.
#define BAKE_TEST(name)                                      \
    static void name##_in(Fixture *fixture, lx_app *app);    \
    TEST(name) {                                             \
        lx_app *app = open_baker(fixture, LX_DEVICE_CPU, 0); \
        name##_in(fixture, app);                             \
        lx_app_destroy(app);                                 \
    }                                                        \
    static void name##_in(__attribute__((unused)) Fixture *fixture, lx_app *app)

lx_app *open_baker(Fixture *fixture, lx_device_kind kind, uint32_t threads);

#define UP vec3(0, 1, 0)
#define DOWN vec3(0, -1, 0)

#define MATT(app, grey, ...)                                                                                 \
    lx_create_material(app, &(lx_material_desc){lx_material_desc_DEFAULTS, .base_color = {grey, grey, grey}, \
                                                .metallic = 0, .specular = 0, __VA_ARGS__})

// It faces along u x v, and reaches as far as each from its centre.
lx_entity add_quad(lx_app *app, const char *name, vec3 centre, vec3 u, vec3 v, lx_material material);
lx_entity add_floor(lx_app *app, vec3 centre, float half, lx_material material);
lx_entity add_box(lx_app *app, const char *name, vec3 centre, vec3 half, bool inward, lx_material material);
lx_entity add_light(lx_app *app, vec3 position, vec3 toward, const lx_light *light);
void set_sky(lx_app *app, vec3 nits, vec3 toward_sun, float sun_lux);
void make_movable(lx_app *app, lx_entity entity);

// A floor, a wall and a block, under a sky, a sun, a soft lamp and a glowing panel: something for every kernel.
void add_corner(lx_app *app);

// At 16 texels a metre, with 16 samples and no probes, unless told otherwise.
#define BAKE_OPTIONS(...) \
    ((lx_bake_options){lx_bake_options_DEFAULTS, .texels_per_meter = 16, .samples = 16, .probes = false, __VA_ARGS__})
#define BAKE(app, ...) bake_with(app, &BAKE_OPTIONS(__VA_ARGS__))
lx_bake_report bake_with(lx_app *app, const lx_bake_options *options);

// What a bilinear fetch gives on the surface through `point` that faces `normal`. Fails the test if there is none.
vec3 baked_at(lx_app *app, vec3 point, vec3 normal);

// Of the pages and probes of the world's bake. 0 if it has none.
uint64_t baked_hash(lx_app *app);
const BakedLighting *baked_lighting(lx_app *app);

// The radiance that a camera at `eye` sees toward `target`.
vec3 seen_from(lx_app *app, vec3 eye, vec3 target, const lx_render_options *options);
