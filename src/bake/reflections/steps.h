// The steps of bake_reflections().
#pragma once

#include "bake/stages.h"

// placement.c. Fills in the probes and their count.
bool place_reflection_probes(Context *cx, Bake *bake, Reflections *reflections);

// capture.c. Fills an image with what the bake's scene now shows, at every level.
bool capture_reflection_image(Context *cx, Bake *bake, const Reflections *reflections, ReflectionImage *image);

// A point of the world, in the space of the bake's scene.
static inline vec3 scene_point(const Bake *bake, lx_vec3 world) {
    const double *origin = bake->scene.origin;
    return vec3((float)(world.x - origin[0]), (float)(world.y - origin[1]), (float)(world.z - origin[2]));
}
