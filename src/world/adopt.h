// Rebuilding a model's asset from entities, as loading a saved world does.
#pragma once

#include "world/world.h"

// An entity that came from no model, and the node of a file from which it got its morph weights and its rest pose.
typedef struct AdoptedNode {
    Entity *entity;
    const ModelNode *source; // Or null.
} AdoptedNode;

// Makes them the nodes of the owner's model, in this order. Its asset is empty, and nothing else uses it yet.
bool world_adopt_nodes(Context *cx, World *world, Entity *owner, const AdoptedNode *nodes, uint32_t count);
