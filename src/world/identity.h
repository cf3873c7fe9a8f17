// What tells an entity from all others, in this process and in the next that builds or loads the same world.
//
// It is a hash of its key, or else of its parent's and its name. A model begins the path anew, and an entity with no
// name and no mesh adds nothing, so it does not matter what a file is spawned under. Meshes that would have the same
// one are told apart by their order. Baked files hold these hashes, so the rule may never change; and an
// entity that comes from such a file keeps the one that it had.
#pragma once

#include "base/map.h"
#include "world/world.h"

// What an entity's identity takes from the entity itself, besides its name.
typedef struct IdentitySource {
    uint64_t hash;
    bool has_hash; // That takes the place of its path.
    bool has_mesh;
} IdentitySource;

IdentitySource identity_source(const Entity *entity);

// For each entity in turn: the roots in order of creation, each followed by its descendants. `uses` starts empty, and
// `above` is the parent's identity, or 0.
bool identify(Context *cx, Map *uses, IdentitySource source, const char *name, uint64_t above, uint64_t *hash);

typedef struct Identities {
    Map index_by_entity;
    ARRAY(uint64_t) hashes;
} Identities;

// `identities` starts as all zeros, and is to be freed even after a failure.
bool identities_find(Context *cx, World *world, Identities *identities);
void identities_free(Identities *identities);

uint64_t identity_of(const Identities *identities, const Entity *entity); // 0 for null.
