// Kernel: fills the shelter map round a view's camera.
#ifndef SHADERS_FRAME_TRACE_SHELTER_MAP_H
#define SHADERS_FRAME_TRACE_SHELTER_MAP_H

#include "shaders/frame/visibility.h"
#include "shaders/geometry/shelter_map.h"
#include "shaders/light/clouds.h"

STRUCT(ShelterMapArgs) {
    SceneAddress scene;
    Float2 centre;
    float texel;
    uint padding;
};

FN void trace_shelter_map(ShelterMapArgs args, uint index) {
    SceneAddress scene = args.scene;
    Floats map = WEATHER(scene).shelter_map;
    ShelterGrid grid = {unpack2(args.centre), args.texel};
    if (index < 3u)
        AT(map, SHELTER_TEXELS + index) = index == 0u ? args.centre.x : index == 1u ? args.centre.y : args.texel;

    float texel = grid.texel * to_float(1u << index / (SHELTER_SIDE * SHELTER_SIDE));
    vec2 within = vec2(to_float(index % SHELTER_SIDE), to_float(index / SHELTER_SIDE % SHELTER_SIDE));
    vec2 at = (shelter_corner(grid, texel) + within + 0.5f) * texel;
    float top = WEATHER(scene).high.y + texel;
    Ray ray = {vec3(at[0], top, at[1]), vec3(0.0f, -1.0f, 0.0f), 0.0f, FAR_AWAY, MASK_SHADOW, 0u};
    Hit hit = trace_transparent(scene, ray, STOP_AT_ANY).hit;
    AT(map, index) = hit.instance == NONE ? -FAR_AWAY : top - hit.distance;
}

#endif
