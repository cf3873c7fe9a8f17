// The ray query: all that a kernel asks of a device.
#ifndef SHADERS_LAYOUT_RAY_H
#define SHADERS_LAYOUT_RAY_H

#include "shaders/layout/dialect.h"

// A device's ray-tracing structure. Only that device knows what lies at the address.
DEVICE_ARRAY(AccelAddress, Float4, 16)

#define RAY_ANY_HIT 1u    // Only whether anything is hit matters: the hit's `part` is NONE or not, and no more is set.
#define RAY_CULL_BACKS 2u // Passes through the backs of parts that are not two-sided.

STRUCT(Ray) {
    vec3 origin;
    vec3 direction;  // Of unit length.
    float near, far; // A hit has near < distance <= far.
    uint mask;       // Meets the parts whose mask shares a bit with it.
    uint flags;
};

// Of hits at one distance, the lowest part wins, and then the lowest element.
STRUCT(Hit) {
    uint instance; // NONE for a miss.
    uint element;  // Of a mesh, the triangle; of a voxel volume, the cell.
    float distance;
    vec2 barycentrics; // On a triangle, the weights of its second and third corners.
};

// A ray with a zero direction, or with a coordinate that is not finite, misses.
Hit trace(AccelAddress accel, Ray ray);

#endif
