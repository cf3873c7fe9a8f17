// Telling whether a lightmap still belongs to a mesh and to its place in the world.
#pragma once

#include "base/array.h"
#include "base/map.h"

#include "asset/lighting.h"

// Neither changes when a file is written and read back, or when vertices are numbered anew.
typedef struct MeshHash {
    uint64_t shape; // Of the triangles' corners.
    uint64_t whole; // Of those and their attributes.
} MeshHash;

// So that a mesh is hashed once, however many instances it has. All zeros is an empty one.
typedef struct MeshHashes {
    Map index_by_mesh;
    ARRAY(MeshHash) hashes;
} MeshHashes;

bool hash_mesh(Context *cx, MeshHashes *known, const Mesh *mesh, MeshHash *hash);
void mesh_hashes_free(MeshHashes *known);

// Both allow for the rounding that a file brings. The first ignores turns, moves and mirrors.
bool same_scale(const Affine *a, const Affine *b);
bool same_place(const Affine *a, const Affine *b);
