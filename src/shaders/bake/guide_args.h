// What the kernels that train the path guide share.
#ifndef SHADERS_BAKE_GUIDE_ARGS_H
#define SHADERS_BAKE_GUIDE_ARGS_H

#include "shaders/bake/texel.h"

#define PILOT_PATHS 32u
#define PILOT_BOUNCES 3u     // Enough to tell how much other light there is.
#define PILOT_CONNECTIONS 8u // To hot spots.

// A point on a receiver, from which a few paths are traced before the bake. Its light is luminance.
STRUCT(Pilot) {
    TrianglePoint point;
    uint flags;       // TEXEL_BACK.
    float area_share; // It stands for this much of its triangle.

    Float3 origin, normal; // These and the rest are from trace_pilots.
    float area;
    float light; // The sum of its paths.
    // A path's first light is that of the sky, or what its first hit emits and reflects straight from lights.
    float brightest, sum_of_squares;
    Float3 toward_brightest;
};
DEVICE_ARRAY(Pilots, Pilot, 4)

// A piece of a hot spot: a small Lambertian disk.
STRUCT(HotSpot) {
    Float3 position, normal;
    float radiance; // 0 for none.
    float area;
};
DEVICE_ARRAY(HotSpots, HotSpot, 4)

STRUCT(Connection) {
    uint hot_spot;
    float light; // Its share of an estimate of the irradiance / pi from all hot spots. 0 for none.
};
DEVICE_ARRAY(Connections, Connection, 4)

STRUCT(GuideArgs) {
    SceneAddress scene;
    Pilots pilots;
    HotSpots hot_spots;
    LightNodes hot_spot_tree;
    Connections connections; // PILOT_CONNECTIONS a pilot.
    uint seed, bounces;
    uint first_sample, end_sample;
    uint rays_a_light, emitter_rays; // For trace_from_lights.
};

#endif
