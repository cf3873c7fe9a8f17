// Rays against a world's meshes and volumes, on the host and with no device.
#pragma once

#include "world/frustum.h"

#include <luxel/picking.h>

// Keeps a tree of one world's entities, and a tree for each geometry that a ray has come near.
typedef struct Raycaster Raycaster;

Raycaster *raycaster_create(Context *cx);
void raycaster_destroy(Raycaster *raycaster); // Accepts null.

// Builds all the trees that a ray could need.
bool raycaster_warm_up(Context *cx, Raycaster *raycaster, World *world);
// Follows a few of the world's changes, once a frame, so that they do not pile up for the next ray.
bool raycaster_keep_up(Context *cx, Raycaster *raycaster, World *world);
struct GeometryTrees *raycaster_geometry_trees(Raycaster *raycaster);
uint64_t raycaster_trees_built(const Raycaster *raycaster); // Of geometries, so far.

typedef struct WorldHit {
    lx_entity entity; // Null for a miss.
    double distance;
    Float3 normal;
    uint32_t voxel; // These two are the Hit's on a volume, and 0 on a mesh.
    Float2 barycentrics;
} WorldHit;

bool world_raycast(Context *cx, Raycaster *raycaster, World *world, const WorldRay *ray, const lx_pick_options *options,
                   WorldHit *hit);

// Appends the indices of the entities that the ray may hit: those near it that are pickable, and that the options
// accept.
bool world_list_pickable(Context *cx, Raycaster *raycaster, World *world, const WorldRay *ray,
                         const lx_pick_options *options, Indices *accepted);
