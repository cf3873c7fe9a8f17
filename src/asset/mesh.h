// Meshes. Once shared they never change, so bakes and devices hold them without copying. An update makes a revision.
#pragma once

#include "asset/material.h"
#include "base/transform.h"

#define MAX_UV_SETS 4

// Where a laid-out vertex lies on the geometry that it was made from. A plain copy has weights {1, 0, 0}.
typedef struct VertexOrigin {
    uint32_t vertices[3];
    float weights[3];
} VertexOrigin;

// A list of triangles. Indices are in range, and values are finite. Each array is its own block, owned by the geometry.
typedef struct Geometry {
    RefCounted ref;
    uint32_t vertex_count;
    uint32_t triangle_count; // At least 1.
    Bounds bounds;
    uint32_t *indices;
    Float3 *positions;
    Float3 *normals; // This and all that follows may be null. A normal is of unit length, or zero for "shade flat".
    Float4 *tangents;
    Float4 *colors;
    Float2 *uvs[MAX_UV_SETS];
    Float2 *lightmap_uvs;
    VertexOrigin *origins; // These two come from a layout, and are not read back from a file.
    uint32_t *charts;      // For each triangle. Unique within the mesh.
    struct Rig *rig;       // Held. What bends it, where the arrays above are its shape at rest.
    uint32_t revision;     // How many updates have led to it.
    // Held, or null: an earlier revision with the same triangles, whose tree suits this one once it is refitted.
    struct Geometry *refits;
} Geometry;

// Has `indices` and `positions`. The caller fills them, adds other arrays, and ends with geometry_measure().
Geometry *geometry_create(Context *cx, uint32_t vertex_count, uint32_t triangle_count);
void geometry_measure(Geometry *geometry);

// A geometry whose vertices are blends of those of `source`, with all of its attributes but the lightmap's.
Geometry *geometry_resample(Context *cx, const Geometry *source, const VertexOrigin *origins, uint32_t vertex_count,
                            const uint32_t *indices, uint32_t triangle_count);

static inline vec3 corner_position(const Geometry *geometry, size_t triangle, int corner) {
    return unpack3(geometry->positions[geometry->indices[3 * triangle + (size_t)corner]]);
}

static inline float world_area(const Geometry *geometry, size_t triangle, const Affine *world_from_local) {
    vec3 a = corner_position(geometry, triangle, 0);
    return 0.5f * length(cross(affine_vector(world_from_local, corner_position(geometry, triangle, 1) - a),
                               affine_vector(world_from_local, corner_position(geometry, triangle, 2) - a)));
}

typedef struct Primitive {
    Geometry *geometry;
    Material *material; // Its file's, or null.
    // Its place in a renderer's list of materials, and among its file's primitives, of which points and lines are not
    // loaded. The pieces into which a layout cuts a primitive share its slot.
    uint32_t slot;
} Primitive;

typedef struct Mesh {
    RefCounted ref;
    char *name;
    uint32_t primitive_count;
    Primitive *primitives; // The mesh holds what they point to.
    uint32_t revision;     // How many updates have led to it.
    ListLink *users;       // The world's.
} Mesh;

Mesh *mesh_create(Context *cx, const char *name, uint32_t primitive_count);

// A mesh like `former`, with a geometry that is not shared yet for one of its primitives. A null name keeps its own.
Mesh *mesh_revise(Context *cx, const Mesh *former, const char *name, uint32_t primitive, Geometry *geometry);
