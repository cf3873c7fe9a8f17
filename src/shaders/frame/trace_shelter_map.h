// Kernel: fills the shelter map, and after its texels traces the camera's rays to the sky.
#ifndef SHADERS_FRAME_TRACE_SHELTER_MAP_H
#define SHADERS_FRAME_TRACE_SHELTER_MAP_H

#include "shaders/frame/camera.h"
#include "shaders/geometry/shelter_map.h"
#include "shaders/light/clouds.h"
#include "shaders/material/transparency.h"
#include "shaders/sampling/warps.h"

FN void trace_shelter_map(FrameArgs args, uint index) {
    SceneAddress scene = args.scene;
    Uints map = WEATHER(scene).shelter_map;
    ShelterGrid grid = shelter_grid(map);
    float texel = grid.texel * to_float(1u << index / (SHELTER_SIDE * SHELTER_SIDE));
    vec2 within = vec2(to_float(index % SHELTER_SIDE), to_float(index / SHELTER_SIDE % SHELTER_SIDE));
    vec2 at = (shelter_corner(grid, texel) + within + 0.5f) * texel;
    Ray ray = {
        vec3(at[0], WEATHER(scene).high.y + texel, at[1]), vec3(0.0f, -1.0f, 0.0f), 0.0f, FAR_AWAY, MASK_SHADOW, 0u};
    if (index >= SHELTER_TEXELS) {
        vec3 local = fibonacci_sphere(index - SHELTER_TEXELS, 2u * SKY_PROBE_RAYS);
        ray.origin = unpack3(AT(args.view, 0).eye);
        ray.direction = vec3(local[0], local[2], local[1]);
    }
    Hit hit = trace_transparent(scene, ray, STOP_EVEN_AT_HOLES).hit;
    if (index < SHELTER_TEXELS) {
        AT(map, index) = float_bits(hit.instance == NONE ? -FAR_AWAY : ray.origin[1] - hit.distance);
    } else if (hit.instance != NONE) {
        atomic_add(AT(map, SKY_PROBE_HITS), 1u);
        atomic_add(AT(map, SKY_PROBE_OCTAVES), to_uint(OCTAVE_STEPS * log2f(maxf(hit.distance / grid.texel, 1.0f))));
    }
}

#endif
