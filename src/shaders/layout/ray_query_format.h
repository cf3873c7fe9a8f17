// What an AccelAddress points to on a GPU that has ray queries. ray_query_accel.c writes it, and ray_query.glsl reads
// it.
//
// An instance in the driver's TLAS is one of the scene's instances, or a group of them merged in world space. Its
// custom index is its label: the groups' labels come first, and then the instances'.
//
// The build checks the layouts of a kernel's first shader alone, and so not these.
#ifndef SHADERS_LAYOUT_RAY_QUERY_FORMAT_H
#define SHADERS_LAYOUT_RAY_QUERY_FORMAT_H

#include "shaders/layout/dialect.h"

#define QUERY_LABELS 0x1000000u    // A custom index has 24 bits.
#define OWNER_MIRRORED 0x80000000u // In `element`: the triangle's last two corners have changed places.

// Where a triangle of a group came from.
STRUCT(Owner) { uint instance, element; };
DEVICE_ARRAY(Owners, Owner, 8)

STRUCT(QueryGroup) { Owners owners; };
DEVICE_ARRAY(QueryGroups, QueryGroup, 8)

STRUCT(QueryRoot) {
    Uints structure; // The driver's. Null while it would be empty.
    QueryGroups groups;
    Uints masks; // A byte for each instance that was built.
    uint group_count, padding;
};
DEVICE_ARRAY(QueryRootAddress, QueryRoot, 16)

#endif
