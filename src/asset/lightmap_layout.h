// Where lightmaps lie: the unwrapped meshes, their rectangles, and the sizes of the pages. A layout holds no light, and
// never changes once it is shared, so any number of bakes (asset/lighting.h) can use one.
#pragma once

#include "asset/mesh.h"
#include "base/array.h"

typedef struct PageSize {
    uint32_t width, height;
} PageSize;

// Where one side of a primitive lies: its page coordinate is the lightmap UV times `scale` plus `offset`.
typedef struct AtlasRect {
    bool placed; // If not, the side has no texels and is black.
    uint32_t page;
    Float2 scale, offset;
    size_t index; // Among all the rectangles of its LightmapLayout.
} AtlasRect;

static inline bool has_place(const AtlasRect *rect) { return rect->placed; }

enum { SIDE_FRONT, SIDE_BACK, SIDES };

typedef struct PrimitiveLayout {
    bool baked; // If so, the geometry has lightmap UVs.
    AtlasRect sides[SIDES];
    uint32_t source;   // The primitive of the renderer's own mesh, to which the geometry's `origins` refer.
    uint32_t ancestor; // The primitive of the mesh before any bake: see CacheKey.ancestor_hash.
} PrimitiveLayout;

// One receiver's share of a LightmapLayout.
typedef struct MeshLayout {
    RefCounted ref;
    Mesh *mesh; // Held. Drawn in place of the renderer's own: the same surface, unwrapped. Instances may share it.
    PrimitiveLayout *primitives; // One for each of that mesh's.
} MeshLayout;

MeshLayout *mesh_layout_create(Context *cx, const Mesh *mesh);
// The same rectangles on `mesh`, which has as many primitives.
MeshLayout *mesh_layout_copy(Context *cx, const MeshLayout *source, const Mesh *mesh);

// Loops over the rectangles of a MeshLayout that are placed. Declares `primitive` and `rect`.
#define FOR_EACH_RECT(mesh_layout)                                                              \
    for (uint32_t primitive = 0; primitive < (mesh_layout)->mesh->primitive_count; primitive++) \
        for (AtlasRect *rect = (mesh_layout)->primitives[primitive].sides;                      \
             rect < (mesh_layout)->primitives[primitive].sides + SIDES; rect++)                 \
            if (has_place(rect))

// The pages that MeshLayouts are packed into. Receivers hold those, so that a mesh is freed with its last user.
typedef struct LightmapLayout {
    RefCounted ref;
    uint32_t page_count;
    PageSize *pages;
    size_t rect_count;
} LightmapLayout;

// The caller gives the pages their sizes, and adds the meshes.
LightmapLayout *lightmap_layout_create(Context *cx, uint32_t page_count);
void lightmap_layout_add(LightmapLayout *layout, MeshLayout *mesh); // Numbers its rectangles.
