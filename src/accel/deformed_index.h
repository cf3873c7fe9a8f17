// Numbers the copies of meshes' trees that deformed instances are fitted into. An instance keeps its copy for as long
// as it is deformed and has that mesh, and another instance of the mesh may then take it over.
#pragma once

#include "accel/blas_index.h"

typedef struct TreeCopy {
    uint32_t mesh;        // Its number in `meshes`.
    uint32_t next_vacant; // Of that mesh, or NONE.
    uint64_t stamp;       // Of the pose that it is fitted to. 0 until it has been.
} TreeCopy;

// All zeros is an empty one. Meshes and copies are both numbered in the order in which they are first taken.
typedef struct DeformedIndex {
    BlasIndex meshes;
    Indices first_vacant; // By mesh.
    ARRAY(TreeCopy) copies;
    Map copy_by_instance;
} DeformedIndex;

// Comes first in an update, and takes back the copies that instances no longer need.
void deformed_index_begin(DeformedIndex *index, const InstanceChanges *changes);

// `number` is the instance's.
bool deformed_index_take(Context *cx, DeformedIndex *index, const AccelInstance *instance, uint32_t number,
                         uint32_t *copy);

// Notes the instance's pose for its copy, and returns whether that must be refitted.
static inline bool deformed_index_pose(DeformedIndex *index, uint32_t copy, const AccelInstance *instance) {
    bool differs = index->copies.at[copy].stamp != instance->deformed.stamp;
    index->copies.at[copy].stamp = instance->deformed.stamp;
    return differs;
}

void deformed_index_free(DeformedIndex *index);
