// The trees with which the host traces geometries. Each is kept for as long as anything else holds its geometry.
#pragma once

#include "accel/cpu_accel.h"
#include "asset/mesh.h"
#include "base/array.h"
#include "base/map.h"

typedef struct GeometryTree {
    const Geometry *geometry; // Held.
    CpuAccel *tree;           // Or null.
    uint32_t rays;            // That have been cast without it.
} GeometryTree;

// All zeros is an empty set.
typedef struct GeometryTrees {
    Builder *builder; // From the first tree.
    ARRAY(GeometryTree) list;
    Map index_by_geometry;
    size_t cursor; // Of the sweep.
    uint64_t built;
} GeometryTrees;

bool geometry_trees_build(Context *cx, GeometryTrees *trees, const Geometry *geometry); // Unless it has one.

// The tree for one ray. That of an updated mesh, which may soon be updated again, is null until so many rays have tried
// every triangle that a tree would have been cheaper.
bool geometry_trees_find(Context *cx, GeometryTrees *trees, const Geometry *geometry, const CpuAccel **tree);

// Moves trees that were built elsewhere, as on another thread, into the set.
bool geometry_trees_take(Context *cx, GeometryTrees *trees, GeometryTrees *from);

void geometry_trees_sweep(GeometryTrees *trees, size_t count); // Looks at the next so many, and drops the unused.
void geometry_trees_free(GeometryTrees *trees);
