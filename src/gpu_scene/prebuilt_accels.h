// Acceleration structures that are made ready while frames go on with others. Their instances are listed, a thread
// builds them, they are sent a little at a time, and they get trees for the meshes that have become dynamic meanwhile.
#pragma once

#include "gpu_scene/scene_accels.h"
#include "os/thread.h"

// An instance that needs a tree of its mesh.
typedef struct WantedTree {
    uint32_t index;
    AccelKind kind;
} WantedTree;

// It starts as zeros but for its first two members, and must not move while it has a thread.
typedef struct PrebuiltAccels {
    Device *device;
    bool has_non_opaque; // Without it, that structure is built empty.
    SceneAccels accels;
    ARRAY(AccelInstance) instances[ACCEL_KINDS];
    ARRAY(WantedTree) wanted;
    uint64_t wanted_triangles; // That have joined that list since the last step.

    Context cx; // The thread's, as are `instances` and the structures, while it is busy.
    Task task;
    OsThread thread;
    atomic_bool is_busy;
    bool built;
} PrebuiltAccels;

// Lists the next instance. Sets `is_left_out` if it is shown but cannot be static.
bool prebuilt_add(Context *cx, PrebuiltAccels *prebuilt, const AccelInstance *instance, AccelKind kind,
                  bool *is_left_out);
const AccelInstance *prebuilt_instance(const PrebuiltAccels *prebuilt, uint32_t index); // As it was listed, or empty.

// For an instance of the scene that differs from what was listed, or was left out.
bool prebuilt_want_tree(Context *cx, PrebuiltAccels *prebuilt, uint32_t index, const AccelInstance *traced,
                        AccelKind kind);

void prebuilt_build(Context *cx, PrebuiltAccels *prebuilt, bool in_background); // A step reports any failure.

// Never waits, and takes the bytes that it sends from `*allowance`. `traced` has the scene's instances as they are now.
bool prebuilt_step(Context *cx, PrebuiltAccels *prebuilt, const AccelInstance *traced, size_t instance_count,
                   size_t *allowance, bool *ready);

// Frees what it has on the thread, which must not be busy, as far as the device allows.
void prebuilt_free_later(PrebuiltAccels *prebuilt);
void prebuilt_free(PrebuiltAccels *prebuilt); // Waits for the thread.
