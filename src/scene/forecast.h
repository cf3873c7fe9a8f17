// Readies a device for a bake that is about to light the world, so that no one frame pays for its arrival. Its meshes
// and pages are sent a little at a time, while a thread builds the trees that the world will then need.
//
// The world may go on changing. Whatever then differs from the forecast comes loose, as after any other change.
#pragma once

#include "scene/store.h"
#include "world/world.h"

#include <pthread.h>

// An entity's parts are numbered after those of the one before.
typedef struct ForecastEntity {
    uint32_t index; // Of its id.
    Mesh *mesh;     // Held.
} ForecastEntity;

typedef struct Forecast {
    double origin[3];
    ARRAY(ForecastEntity) entities;
    TracerDrafts drafts;
    bool ready;

    const BakedLighting *lighting; // Held.
    Loans loans;
    size_t next_loan, sent_bytes;
    Buffer partial; // For the next loan, if that takes several steps.

    Device *device;
    Context cx; // The thread's, as are the drafts' tracers until it is done.
    pthread_t thread;
    bool joinable, drafted;
    atomic_bool thread_done;
} Forecast;

// For a world that is to be given to world_apply_bake() with the same arguments.
Forecast *forecast_start(Context *cx, const DeviceScene *scene, World *world, const Snapshot *baked,
                         const BakedLighting *lighting);
bool forecast_advance(Context *cx, Forecast *forecast, DeviceScene *scene); // By one frame's share. It never waits.
void forecast_free(Forecast *forecast);                                     // Accepts null.
