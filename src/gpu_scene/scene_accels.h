// A scene's two acceleration structures, of opaque and of non-opaque instances, and what it takes to update them. Both
// number the instances alike, and each sees the other's as empty.
//
// An instance that is only hidden or shown changes its mask. One that moves or arrives becomes dynamic: see
// accel/instances.h.
#pragma once

#include "asset/mesh.h"
#include "base/map.h"
#include "device/device.h"

typedef enum AccelKind { ACCEL_OPAQUE, ACCEL_NON_OPAQUE, ACCEL_KINDS } AccelKind;

enum { STILL_COMMITS = 256 }; // After this many, a dynamic instance counts as still.

// All zeros is one that the structures do not have.
typedef struct FollowedInstance {
    uint32_t geometry; // One more than its place among the held ones, or 0.
    uint32_t moved_at; // The commit that last moved it.
    uint8_t kind;      // An AccelKind.
    uint8_t pending;   // A bit for each list of `pending` that it is in.
    bool built;        // It is static: its structure was built with it, just where it is.
    bool dynamic;      // It has moved or arrived since the build, and is not deformed.
    bool unmerged;     // It has only arrived, and a build could merge it with its neighbours.
} FollowedInstance;

// A structure knows a mesh's tree by the addresses of its arrays, so it holds the geometry for as long as it lasts.
typedef struct HeldGeometry {
    const Geometry *geometry;
    uint32_t users;
    uint8_t trees; // See prebuilt_accels.c.
} HeldGeometry;

// All zeros has not been built.
typedef struct SceneAccels {
    Accel accels[ACCEL_KINDS];
    ARRAY(FollowedInstance) instances;
    Bytes masks[ACCEL_KINDS];    // Of the instances that were there at the build.
    Indices masked[ACCEL_KINDS]; // Those whose masks have changed since the last update.
    bool dynamic_changed[ACCEL_KINDS];
    Indices pending[ACCEL_KINDS]; // The instances for the next update: those that have changed.
    ARRAY(HeldGeometry) geometries;
    Map index_by_geometry;

    // What decides when they are best built anew.
    uint64_t built_triangles, departed_triangles, unmerged_triangles; // Of instances.
    uint64_t held_triangles, unused_triangles;                        // Of geometries.
    uint32_t commits, dynamic_instances;
    uint32_t moved_recently[STILL_COMMITS]; // How many of those were last moved by each of the latest commits.
} SceneAccels;

static inline bool accels_are_built(const SceneAccels *accels) { return accels->accels[ACCEL_OPAQUE].address; }

HeldGeometry *accels_hold(Context *cx, SceneAccels *accels, const Geometry *geometry); // Null on failure.

// Before the build: appends an instance that it will have, or an empty one.
bool accels_add_built(Context *cx, SceneAccels *accels, const AccelInstance *instance, AccelKind kind);

// After it: the instance at `index`, which they have as `former`, is to be `traced` from the next update.
bool accels_follow(Context *cx, SceneAccels *accels, uint32_t index, const AccelInstance *former,
                   const AccelInstance *traced, AccelKind kind);

// Once for each commit of the scene. `traced` has every instance.
bool accels_update(Context *cx, SceneAccels *accels, const AccelInstance *traced);

bool accels_have(const SceneAccels *accels, uint32_t index); // Shown or not.
bool accels_moved_lately(const SceneAccels *accels, uint32_t index);
bool accels_are_worn(const SceneAccels *accels); // They are slow to trace, or hold much that nothing uses.
void accels_free(SceneAccels *accels);
