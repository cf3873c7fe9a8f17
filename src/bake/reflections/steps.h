// The steps of bake_reflections().
#pragma once

#include "bake/stages.h"

// placement.c. Fills in the probes and their count.
bool place_reflection_probes(Context *cx, Bake *bake, Reflections *reflections);

// capture.c. Fills an image of the probes' size, which starts black, with what the bake's scene now shows.
bool capture_radiance(Context *cx, Bake *bake, const Reflections *reflections, Float3 *image);

// A point of the world, in the space of the bake's scene.
static inline vec3 scene_point(const Bake *bake, lx_vec3 world) {
    const double *origin = bake->scene.origin;
    return vec3((float)(world.x - origin[0]), (float)(world.y - origin[1]), (float)(world.z - origin[2]));
}
