// A tree of the boxes round a world's meshes and volumes. It follows the world at a cost that depends on what has
// changed, and a world has at most one.
#pragma once

#include "accel/dynamic_tlas.h"
#include "world/frustum.h"

// All zeros is one that has not seen its world yet.
typedef struct EntityTree {
    DynamicTlas tlas; // Its instances are the indices of entities' ids.
    size_t cursor;    // Where in the world's list of moved entities a partial update goes on.
} EntityTree;

// Follows at most `most` of the entities that have changed. The skin poses are up to date.
bool entity_tree_update(Context *cx, EntityTree *tree, World *world, size_t most);
void entity_tree_free(EntityTree *tree);

// Calls `visit` for each entity whose box the ray enters within `*reach`, about in that order. It may lower `*reach`,
// and returns false to fail.
bool entity_tree_visit(const EntityTree *tree, const World *world, const WorldRay *ray, const double *reach,
                       bool (*visit)(void *user, Entity *entity), void *user);
