// The point at which light is gathered: all that light sampling and new rays need to know of a surface.
#ifndef SHADERS_GEOMETRY_SHADING_POINT_H
#define SHADERS_GEOMETRY_SHADING_POINT_H

#include "shaders/geometry/surface.h"

#define ALL_NORMALS splat3(0.0f) // In place of a normal, it asks for the mean over them all.

STRUCT(ShadingPoint) {
    vec3 origin; // Of rays that leave it: already offset from the surface.
    vec3 geometric_normal, normal;
    uint instance; // NONE in free space.
};

FN ShadingPoint shading_point_on(SurfaceInteraction surface) {
    ShadingPoint sp = {offset_ray_origin(surface), surface.geometric_normal, surface.normal, surface.at.instance};
    return sp;
}

#endif
