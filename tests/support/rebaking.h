// Small worlds to bake again and again, and ways to read their lightmaps.
#pragma once

#include "support/baking.h"

#define QUICK(...)                                                                                                    \
    (&(lx_bake_options){lx_bake_options_DEFAULTS, .samples = 4, .bounces = 1, .texels_per_meter = 8, .probes = false, \
                        __VA_ARGS__})

lx_entity add_tile(lx_app *app, const char *name, float side, lx_vec3 position); // Level, and facing up.
lx_entity add_room(lx_app *app, const char *name, lx_vec3 position);             // A sealed, double-sided box of 2 m.
lx_entity add_lamp(lx_app *app, const char *name, lx_vec3 position, float candela);
void set_grey_sky(lx_app *app, float nits);

// With a model spawned from the file.
lx_app *open_file(Fixture *fixture, const char *name);
lx_entity spawn_file(Fixture *fixture, lx_app *app, const char *name);

lx_lightmap_info info_of(lx_app *app, const char *name);
const Lightmap *lightmap_of(lx_app *app, const char *name); // Or null.

typedef struct Reading {
    uint64_t layout; // A hash of the UVs and the regions, but for the pages' numbers.
    uint64_t texels; // A hash of the bytes that the surface reads, and of their pages' scales.
    double mean;     // Of their red light.
} Reading;

Reading read_lightmap(lx_app *app, const char *name);

// Fails if two lightmaps of the world's own bake read one texel, or if a page has light that none reads.
void check_pages_are_tidy(lx_app *app);
