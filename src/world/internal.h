// The inside of a World, for src/world alone.
#pragma once

#include "base/ids.h"
#include "world/world.h"

typedef ARRAY(Entity *) Entities;

struct World {
    IdTable ids;
    Entity *oldest, *newest;
    uint64_t next_serial;
    uint64_t revision;
    // Those that have one, in the order in which they got it, so that a frame finds its own without a walk.
    Entities cameras, environments;
    Material *neutral;
    BakedLighting *lighting;
};

// After a change that descendants inherit.
void world_unsettle(World *world, Entity *root);

// Frees the entity's components, and leaves a model's nodes where they are.
void world_strip(World *world, Entity *entity);

// Points a variable that holds a Shared at another.
#define REPLACE_HELD(variable, object)   \
    ({                                   \
        const void *former = (variable); \
        (variable) = retain(object);     \
        release(former);                 \
    })
