// Prepares the update in which a bake arrives, so that no one frame pays for it. The bake's meshes and pages are sent a
// little at a time, while a thread builds the acceleration structures that the scene will then need.
//
// One with no bake prepares for a new origin in the same way.
//
// The scene may go on changing. Whatever then differs from what was staged becomes dynamic, as after any other change.
#pragma once

#include "gpu_scene/store.h"

// A mesh's instances are numbered after those of the one before.
typedef struct StagedMesh {
    uint32_t index; // In the description.
    Mesh *mesh;     // Held.
} StagedMesh;

typedef struct StagedUpload {
    double origin[3];
    ARRAY(StagedMesh) meshes;
    PrebuiltAccels prebuilt;
    bool ready; // All has been sent.
    bool due;   // The description has the bake by now.

    const BakedLighting *lighting; // Held, or null.
    Uploads uploads;
    size_t next_upload, sent_bytes;
    Buffer partial; // For the next upload, if that takes several steps.
} StagedUpload;

bool scene_begin_moving_origin(Context *cx, GpuScene *scene, const SceneDesc *desc, const double origin[3]);
