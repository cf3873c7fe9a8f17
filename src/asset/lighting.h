// What a bake makes. Once shared it never changes.
#pragma once

#include "asset/mesh.h"

#include <luxel/components.h>

// An lx_environment, with the image in place of the texture's id.
typedef struct Environment {
    lx_environment settings;
    Image *sky; // Held, or null. Either format.
} Environment;

// The most that halves of light are multiplied by, so that the product is a finite float.
#define MAX_LIGHT_SCALE 0x1p112f

static inline bool half_is_finite(uint16_t half) { return (half & 0x7c00) != 0x7c00; }

typedef struct LightmapPage {
    uint32_t width, height;
    float scale;     // Light is RGB times this.
    uint16_t *light; // RGBA halves, first row at v = 0. Alpha is coverage.
    // RGBA bytes, or null. RGB / 127.5 - 1 is the mean world-space direction from which light comes. Alpha is coverage.
    uint8_t *direction;
} LightmapPage;

#define NO_PROBE 0xFFFFFFFFu
#define MAX_PROBE_DEPTH 24 // Steps from the octree's root to a leaf.

// A baked file holds arrays of this and of ProbeCell byte for byte.
typedef struct Probe {
    float position[3];
    float spacing;        // Metres to its neighbours.
    uint16_t light[9][3]; // Halves: L2 spherical harmonics of irradiance / pi, times ProbeVolume.scale.
    uint16_t unused;
} Probe;

typedef struct ProbeCell {
    uint32_t corners[8]; // Probes, x fastest. NO_PROBE where there is none.
    uint32_t children;   // The first of its 8 children, which come after it in the array. 0 in a leaf.
} ProbeCell;

// An octree, whose root is the first cell. All zeros where there are no probes.
typedef struct ProbeVolume {
    float origin[3]; // With `size`, the cube that the octree covers.
    float size;
    float scale;
    uint32_t probe_count, cell_count;
    Probe *probes;
    ProbeCell *cells;
} ProbeVolume;

typedef struct BakedLighting {
    Shared shared;
    uint32_t page_count;
    LightmapPage *pages;     // Owned, with their arrays.
    ProbeVolume probes;      // Its arrays are owned.
    Affine scene_from_bake;  // The identity, unless the scene was moved as a whole between its bake and its saving.
    Environment environment; // As it was baked.
    lx_bake_options options; // Those that shape the result; `texels_per_meter` is the one that was used.
} BakedLighting;

// Its pages are all zeros, and have no arrays.
BakedLighting *baked_lighting_create(Context *cx, uint32_t page_count);

// Where one side of a primitive lies: its page coordinate is the lightmap UV times `scale` plus `offset`.
typedef struct AtlasRect {
    bool lit; // A side that is not has no texels, and is black.
    uint32_t page;
    Float2 scale, offset;
    bool dark; // It came out black, so it is not lit; but it keeps this place for a later bake.
} AtlasRect;

static inline bool has_place(const AtlasRect *rect) { return rect->lit || rect->dark; }

enum { SIDE_FRONT, SIDE_BACK, SIDES };

typedef struct PrimitiveLightmap {
    bool baked; // If so, the geometry has lightmap UVs.
    AtlasRect sides[SIDES];
    uint32_t source;   // The primitive of the renderer's own mesh, to which `origins` refer.
    uint32_t ancestor; // The primitive of the mesh that `ancestor_hash` is of.
} PrimitiveLightmap;

// What a lightmap was made from, and what came of it.
typedef struct CacheKey {
    bool known;             // False for a file that does not say.
    bool own_uvs;           // The lightmap UVs are the mesh's second set.
    uint64_t key_hash;      // Its entity's identity.
    uint64_t ancestor_hash; // The whole hash of the mesh as it was before any bake.
    uint64_t shape_hash;    // Of the laid-out mesh.
    uint64_t settings_hash; // Of each primitive's density and sides.
    uint64_t reach_hash;    // Of all in the scene that decided which sides light can reach.
    Affine world_from_local;
    uint32_t resolution; // These two are as the options had them.
    float asked_density;
    float texels_per_meter;
    uint32_t charts, texels, valid_texels; // The last leaves out gutters.
    double seconds;                        // Its share of its bake's time. Not in files.
} CacheKey;

// One receiver's share of a bake.
typedef struct Lightmap {
    Shared shared;
    Mesh *mesh; // Drawn in place of the renderer's own: the same surface, laid out. Instances may share it.
    PrimitiveLightmap *primitives; // One for each of that mesh's.
    BakedLighting *lighting;       // Held. Null until the bake has finished.
    CacheKey cache_key;
    bool held; // Its lighting has its texels from an earlier bake.
} Lightmap;

Lightmap *lightmap_create(Context *cx, const Mesh *mesh);

// With another mesh of as many primitives, and no lighting.
Lightmap *lightmap_copy(Context *cx, const Lightmap *source, const Mesh *mesh);

// Those that have a place. Declares `primitive` and `region`.
#define FOR_EACH_RECT(lightmap)                                                              \
    for (uint32_t primitive = 0; primitive < (lightmap)->mesh->primitive_count; primitive++) \
        for (AtlasRect *rect = (lightmap)->primitives[primitive].sides;                      \
             rect < (lightmap)->primitives[primitive].sides + SIDES; rect++)                 \
            if (has_place(rect))
