// The static triangles that block light, indexed so that a receiver can find those that touch it.
#pragma once

#include "bake/unwrap/box_tree.h"
#include "scene/scene_desc.h"

// What the instances of a geometry share.
typedef struct ObstacleShape {
    Geometry *geometry;     // Held.
    BoxTree triangles;      // In its own space.
    float *component_areas; // For each triangle, the area of all that are connected to it.
} ObstacleShape;

typedef struct Obstacle {
    Affine world_from_local, local_from_world;
    LevelOfDetail lod;
    uint32_t shape;
    float area_scale; // From `component_areas` to square metres, and less for a material that has holes.
} Obstacle;

typedef struct Obstacles {
    ARRAY(Obstacle) instances;
    ARRAY(ObstacleShape) shapes;
    BoxTree tree; // Of the instances, in the world.
} Obstacles;

// `obstacles` starts as all zeros, and is to be freed even after a failure.
bool obstacles_build(Context *cx, const SceneDesc *desc, Obstacles *obstacles);
void obstacles_free(Obstacles *obstacles);
