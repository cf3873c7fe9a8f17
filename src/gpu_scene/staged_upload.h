// Readies a device for a bake that is about to light the world, so that no one frame pays for its arrival. Its meshes
// and pages are sent a little at a time, while a thread builds the trees that the world will then need.
//
// The world may go on changing. Whatever then differs from the forecast comes loose, as after any other change.
#pragma once

#include "gpu_scene/store.h"
#include "world/world.h"

#include <pthread.h>

// An entity's parts are numbered after those of the one before.
typedef struct StagedEntity {
    uint32_t index; // Of its id.
    Mesh *mesh;     // Held.
} StagedEntity;

typedef struct StagedUpload {
    double origin[3];
    ARRAY(StagedEntity) entities;
    PrebuiltAccels drafts;
    bool ready;

    const BakedLighting *lighting; // Held.
    Uploads uploads;
    size_t next_upload, sent_bytes;
    Buffer partial; // For the next loan, if that takes several steps.

    Device *device;
    Context cx; // The thread's, as are the drafts' tracers until it is done.
    pthread_t thread;
    bool joinable, drafted;
    atomic_bool thread_done;
} StagedUpload;

// For a world that is to be given to world_apply_bake() with the same arguments.
StagedUpload *staged_upload_start(Context *cx, const GpuScene *scene, World *world, const Snapshot *baked,
                                  const BakedLighting *lighting);
bool staged_upload_advance(Context *cx, StagedUpload *staged, GpuScene *scene); // By one frame's share. It never waits.
void staged_upload_free(StagedUpload *staged);                                  // Accepts null.
