// What has changed in a world since its one reader, the sync, last looked. Noting a change never allocates.
#pragma once

#include "world/world.h"

typedef struct WorldChanges {
    Indices entities;  // Each once, by the index of its id. It may since have gone, or be another's.
    bool lights;       // Any light, or its place.
    bool surroundings; // The environment, or which bake leads and where it lies.
    bool volumes;      // Any volume, its place, or its grid.
    bool materials;    // Any was edited in place.
} WorldChanges;

// Cameras are not followed, since a frame reads them afresh.
const WorldChanges *world_changes(const World *world);
bool world_has_changed(const World *world);
void world_forget_changes(World *world);

Entity *world_entity_at(const World *world, uint32_t index); // Null where there is none now.
