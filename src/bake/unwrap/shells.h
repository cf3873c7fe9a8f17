// A mesh as shells: the connected surfaces that its triangles form, across primitives and however they are wound.
//
// Triangles are numbered through all the primitives. Edge 3t + k runs from the k-th corner of triangle t to the next.
#pragma once

#include "asset/mesh.h"
#include "bake/unwrap/buckets.h"
#include "base/array.h"

typedef enum ShellKind {
    SHELL_OPEN,
    SHELL_CLOSED,   // Watertight, round some volume. Its side 0 is the outside.
    SHELL_ONE_SIDED // Like a Moebius strip.
} ShellKind;

typedef struct Shell {
    ShellKind kind;
    float area; // In the mesh's own units.
} Shell;

typedef struct Shells {
    const Mesh *mesh;
    uint32_t *first_triangles; // Of each primitive, and then the count of all.
    // For each triangle, the side of a shell that its front lies on: twice the shell's number, plus 0 or 1. Its back
    // lies on the other. UINT32_MAX for a triangle that is left out or degenerate.
    uint32_t *front_sides;
    ARRAY(Shell) list;
    Buckets triangles;      // Of each shell.
    Buckets open_edges;     // Of each shell, as places in `open_edge_list`.
    Indices open_edge_list; // The edges that do not lie between exactly two triangles.
} Shells;

// `included` has an entry for each primitive. `shells` starts as all zeros, and is to be freed even after a failure.
bool shells_find(Context *cx, const Mesh *mesh, const bool *included, Shells *shells);
void shells_free(Shells *shells);

void shell_triangle_corners(const Shells *shells, uint32_t triangle, vec3 corners[3]);
