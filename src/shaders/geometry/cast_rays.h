// Kernel: traces an array of rays with trace() alone, for tests and benchmarks.
#ifndef SHADERS_GEOMETRY_CAST_RAYS_H
#define SHADERS_GEOMETRY_CAST_RAYS_H

#include "shaders/layout/ray.h"

STRUCT(RayRecord) {
    Float3 origin;
    float near;
    Float3 direction;
    float far;
};
DEVICE_TABLE(RayRecords, RayRecord, 16)

STRUCT(HitRecord) {
    uint instance, element;
    float distance;
    Float2 barycentrics;
};
DEVICE_ARRAY(HitRecords, HitRecord, 4)

STRUCT(CastRaysArgs) {
    AccelAddress accel;
    RayRecords rays;
    HitRecords hits;
    uint mask, flags;
};

FN void cast_rays(CastRaysArgs args, uint index) {
    RayRecord given = AT(args.rays, index);
    Ray ray = {unpack3(given.origin), unpack3(given.direction), given.near, given.far, args.mask, args.flags};
    Hit hit = trace(args.accel, ray);
    HitRecord record = {hit.instance, hit.element, hit.distance, pack2(hit.barycentrics)};
    AT(args.hits, index) = record;
}

#endif
