// A geometry as a connected surface: welded, with its neighbours and creases known.
//
// Corner 3t + k is the k-th of triangle t, and also names the edge that runs from it to the next.
#pragma once

#include "asset/mesh.h"
#include "base/array.h"
#include "base/map.h"
#include "shaders/layout/dialect.h"

// Triangles that are joined without a crease.
typedef struct SmoothGroup {
    Bounds local_bounds;
    float diameter;      // Of its box, in metres.
    vec3 normal;         // The mean.
    float flatness;      // The least cosine between that and a face's,
    float mean_flatness; // and the mean, by area.
} SmoothGroup;

typedef struct Face {
    Float3 normal;
    float area;            // Square metres. A degenerate triangle has 0, and no smooth group or neighbours.
    uint32_t smooth_group; // Or NONE.
    uint8_t creases;       // A bit for each edge.
} Face;

typedef struct WeldedMesh {
    uint32_t point_count, degenerate_count;
    Float3 *points;          // Welded, in the world's scale and axes.
    Float3 *vertex_normals;  // In the same axes. Null when the geometry has none.
    const uint32_t *indices; // The geometry's.
    uint32_t *point_of;      // For each corner.
    uint32_t *twins;         // For each edge, the one that runs against it, or NONE.
    Face *faces;
    ARRAY(SmoothGroup) smooth_groups;
} WeldedMesh;

// `welded` starts as all zeros, and is to be freed even after a failure.
bool welded_mesh_build(Context *cx, const Geometry *geometry, const Affine *world_from_local, WeldedMesh *welded);
void welded_mesh_free(WeldedMesh *welded);

vec3 shading_normal(const WeldedMesh *welded, uint32_t corner);

// For a map from exact positions. The sum turns -0 into 0.
static inline uint64_t position_key(vec3 position) {
    position += 0.0f;
    return hash_u64(hash_u64((uint64_t)float_bits(position[0]) << 32 | float_bits(position[1])) +
                    float_bits(position[2]));
}

static inline uint32_t next_corner(uint32_t corner) { return corner % 3 == 2 ? corner - 2 : corner + 1; }
static inline uint32_t previous_corner(uint32_t corner) { return corner % 3 == 0 ? corner + 2 : corner - 1; }
static inline bool is_crease(const WeldedMesh *welded, uint32_t edge) {
    return welded->faces[edge / 3].creases >> edge % 3 & 1;
}

static inline vec3 corner_point(const WeldedMesh *welded, uint32_t corner) {
    return unpack3(welded->points[welded->point_of[corner]]);
}

static inline vec3 edge_vector(const WeldedMesh *welded, uint32_t edge) {
    return corner_point(welded, next_corner(edge)) - corner_point(welded, edge);
}

// The edge that is neither the longest nor the shortest: in half a rectangle, one of the rectangle's sides.
uint32_t middle_edge(const WeldedMesh *welded, uint32_t triangle);
