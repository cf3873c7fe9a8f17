// Running small bakes.
#pragma once

#include "support/lightmaps.h"
#include "support/scene.h"

// Defines a test with `fixture` and `app` in scope. The app has the CPU device.
#define BAKE_TEST(name) TEST_WITH_APP(name, open_baker(fixture, LX_DEVICE_CPU, 0))

lx_app *open_baker(Fixture *fixture, lx_device_kind kind, uint32_t threads);
lx_app *open_file(Fixture *fixture, const char *name); // On the CPU, with a model of that file in the fixture's folder.

// At 16 texels a metre, with 16 samples and no probes, unless told otherwise.
#define BAKE_OPTIONS(...) \
    ((lx_bake_options){lx_bake_options_DEFAULTS, .texels_per_meter = 16, .samples = 16, .probes = false, __VA_ARGS__})
#define QUICK(...) (&BAKE_OPTIONS(.samples = 4, .bounces = 1, .texels_per_meter = 8, __VA_ARGS__))
#define BAKE(app, ...) bake_with(app, &BAKE_OPTIONS(__VA_ARGS__))
lx_bake_report bake_with(lx_app *app, const lx_bake_options *options);

// The radiance that a camera at `eye` sees toward `target`.
vec3 seen_from(lx_app *app, vec3 eye, vec3 target, const lx_render_options *options);

// Options for a frame that shows baked light as it is, whatever has moved or changed.
#define AS_BAKED (&LX_DESC(lx_render_options, .quality = LX_QUALITY_MEDIUM))
