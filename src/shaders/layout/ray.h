// Rays, hits and trace(): all that a kernel asks of a device.
#ifndef SHADERS_LAYOUT_RAY_H
#define SHADERS_LAYOUT_RAY_H

#include "shaders/layout/dialect.h"

// A device's acceleration structure. Only that device knows what lies at the address.
DEVICE_ARRAY(AccelAddress, Float4, 16)

#define RAY_ANY_HIT 1u    // Only whether anything is hit matters: no more is set than whether `instance` is NONE.
#define RAY_CULL_BACKS 2u // Passes through the back faces of instances that are not double-sided.
// The bits of a power of two, as a float. The ray passes through the parts of posed volumes that are smaller than that.
#define RAY_LEAST_PART_SIZE 0x7f800000u

STRUCT(Ray) {
    vec3 origin;
    vec3 direction;  // Of unit length.
    float near, far; // A hit has near < distance <= far.
    uint mask;       // Meets the instances whose mask shares a bit with it.
    uint flags;
};

// Of hits at one distance, the lowest instance wins, and then the lowest element.
STRUCT(Hit) {
    uint instance; // NONE for a miss.
    uint element;  // Of a mesh, the triangle; of a voxel volume, the cell.
    float distance;
    vec2 barycentrics; // On a triangle, the weights of its second and third corners.
};

// A ray with a zero direction, or with a coordinate that is not finite, misses.
#ifdef VULKAN
Hit trace(AccelAddress accel, Ray ray);
#else
// The ray goes in registers. Copying a struct whose members have just been written would stall the processor.
Hit trace_on_host(const void *accel, vec3 origin, vec3 direction, float near, float far, uint mask, uint flags);
HOT_FN Hit trace(const void *accel, Ray ray) {
    return trace_on_host(accel, ray.origin, ray.direction, ray.near, ray.far, ray.mask, ray.flags);
}
#endif

#endif
