// Ways to read what a bake has made.
#pragma once

#include "support/app.h"

#include "asset/lighting.h"

// What a bilinear fetch gives on the surface through `point` that faces `normal`. Fails the test if there is none.
vec3 baked_at(lx_app *app, vec3 point, vec3 normal);
vec3 baked_within(lx_app *app, vec3 point, vec3 normal, float tolerance); // Of a surface within that distance.

// The same of a page's other images, which it must have. `channel` counts from 0.
vec3 group_at(lx_app *app, const char *group, vec3 point, vec3 normal);
float shadowmask_at(lx_app *app, uint32_t channel, vec3 point, vec3 normal);
float occlusion_at(lx_app *app, vec3 point, vec3 normal);

// Of the pages and probes of the world's bake. 0 if it has none.
uint64_t baked_hash(lx_app *app);
uint64_t hash_lighting(const BakedLighting *lighting);
const BakedLighting *baked_lighting(lx_app *app);

lx_lightmap_info info_of(lx_app *app, const char *name);
const Lightmap *lightmap_of(lx_app *app, const char *name); // Or null.

typedef struct Reading {
    uint64_t layout; // A hash of the UVs and the atlas rectangles, but for the pages' numbers.
    uint64_t texels; // A hash of the bytes that the surface reads, and of their pages' scales.
    double mean;     // Of their red light.
} Reading;

Reading read_lightmap(lx_app *app, const char *name);

// Fails if two lightmaps of the world's own bake read one texel, or if a page has light that none reads.
void check_page_ownership(lx_app *app);
