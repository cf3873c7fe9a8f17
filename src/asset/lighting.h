// What a bake makes. Once shared it never changes.
#pragma once

#include "asset/mesh.h"

#include <luxel/components.h>

// An lx_environment, with the image in place of the texture's id.
typedef struct Environment {
    lx_environment settings;
    Image *sky; // Held, or null. Either format.
} Environment;

typedef struct LightmapPage {
    uint32_t width, height;
    float scale;     // Light is RGB times this.
    uint16_t *light; // RGBA halves, first row at v = 0. Alpha is coverage.
    // RGBA bytes, or null. RGB / 127.5 - 1 is the mean world-space direction from which light comes. Alpha is coverage.
    uint8_t *direction;
} LightmapPage;

typedef struct BakedLighting {
    Shared shared;
    uint32_t page_count;
    LightmapPage *pages;     // Owned, with their arrays.
    Environment environment; // As it was baked.
    lx_bake_options options; // Those that shape the result; `texels_per_meter` is the one that was used.
} BakedLighting;

// Its pages are all zeros, and have no arrays.
BakedLighting *baked_lighting_create(Context *cx, uint32_t page_count);

// Where one side of a primitive lies: its page coordinate is the lightmap UV times `scale` plus `offset`.
typedef struct Region {
    bool lit; // A side that is not has no texels, and is black.
    uint32_t page;
    Float2 scale, offset;
} Region;

enum { SIDE_FRONT, SIDE_BACK, SIDES };

typedef struct PrimitiveLightmap {
    bool baked; // If so, the geometry has lightmap UVs.
    Region sides[SIDES];
    uint32_t source; // From a layout: the primitive of the mesh that it was given, to which `origins` refer.
} PrimitiveLightmap;

// One receiver's share of a bake.
typedef struct Lightmap {
    Shared shared;
    Mesh *mesh; // Drawn in place of the renderer's own: the same surface, laid out. Instances may share it.
    PrimitiveLightmap *primitives; // One for each of that mesh's.
    BakedLighting *lighting;       // Held. Null until the bake has finished.
} Lightmap;

Lightmap *lightmap_create(Context *cx, const Mesh *mesh);
