// Rays against a world's meshes and volumes, on the host and with no device.
#pragma once

#include "world/frustum.h"

#include <luxel/picking.h>

// Keeps a tree for each geometry that a ray has come near, for as long as anything else holds that.
typedef struct Raycaster Raycaster;

Raycaster *raycaster_create(Context *cx);
void raycaster_destroy(Raycaster *raycaster); // Accepts null.

typedef struct WorldHit {
    lx_entity entity; // Null for a miss.
    double distance;
    Float3 normal;
    uint32_t voxel; // These two are the Hit's on a volume, and 0 on a mesh.
    Float2 barycentrics;
} WorldHit;

bool world_raycast(Context *cx, Raycaster *raycaster, World *world, const WorldRay *ray, const lx_pick_options *options,
                   WorldHit *hit);

// Whether it is drawn and pickable, and the options accept it.
bool entity_can_be_picked(Entity *entity, const lx_pick_options *options);
