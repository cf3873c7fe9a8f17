// The demo's textures, as functions from (u, v) to linear colour.
#pragma once

#include "demo/builder.h"

// From 0 to 1, and the same every time.
float random_at(int x, int y);

vec3 floorboards(float u, float v);
vec3 wood_grain(float u, float v);
vec3 kilim(float u, float v);
vec3 shade_emission(float u, float v);
vec3 garden(float u, float v);
vec3 painted_hills(float u, float v);
vec3 painted_arches(float u, float v);
