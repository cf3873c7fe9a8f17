// Kernel: the bare ray query, one ray an invocation.
#ifndef KERNELS_CAST_RAYS_H
#define KERNELS_CAST_RAYS_H

#include "kernels/trace.h"

STRUCT(RayRecord) {
    Float3 origin;
    float near;
    Float3 direction;
    float far;
};
DEVICE_TABLE(RayRecords, RayRecord, 16)

STRUCT(HitRecord) {
    uint part, element;
    float distance;
    Float2 where;
};
DEVICE_ARRAY(HitRecords, HitRecord, 4)

STRUCT(CastRaysArgs) {
    TracerAddress tracer;
    RayRecords rays;
    HitRecords hits;
    uint mask, flags;
};

FN void cast_rays(CastRaysArgs args, uint index) {
    RayRecord given = AT(args.rays, index);
    Ray ray = {unpack3(given.origin), unpack3(given.direction), given.near, given.far, args.mask, args.flags};
    Hit hit = trace(args.tracer, ray);
    HitRecord record = {hit.part, hit.element, hit.distance, pack2(hit.where)};
    AT(args.hits, index) = record;
}

#endif
