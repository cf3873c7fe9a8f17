// The ids of assets. An asset has at most one, and its registry holds it for as long as that lasts.
#pragma once

#include "base/ids.h"
#include "base/map.h"

#include <luxel/assets.h>

typedef struct TextureSampler {
    lx_wrap wrap_u, wrap_v;
    bool nearest;
} TextureSampler;

typedef struct RegistryEntry {
    void *asset;            // A RefCounted, which the entry retains.
    bool implicit;          // The id was made by reading the asset back, so the program need not release it.
    TextureSampler sampler; // Of an Image.
} RegistryEntry;

// All zeros is an empty one.
typedef struct Registry {
    IdTable ids; // Of entries.
    Map index_by_address;
    size_t cursor; // Of the sweep.
} Registry;

// Gives the asset's id, and first makes one from `entry` if there is none. A null asset has the null id.
bool registry_add(Context *cx, Registry *registry, RegistryEntry entry, Id *id);

// `name` is the argument or field that the id came in.
const RegistryEntry *registry_find(Context *cx, const Registry *registry, const char *name, Id id);
void registry_remove(Registry *registry, Id id); // It must be there.

// Gives the id, which must be there, to an asset that has none.
bool registry_replace(Context *cx, Registry *registry, Id id, void *asset);

// Looks at the next so many ids, and removes the implicit ones of assets that nothing else refers to.
void registry_sweep(Registry *registry, size_t most);
void sweep_registries(lx_app *app, size_t most); // Likewise, each of an app's.
void registry_free(Registry *registry);

// Records why an id was not found.
void error_set_stale(Context *cx, const char *name, Id id);
