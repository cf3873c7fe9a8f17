// Baked light: lightmap texels and probes. Once shared it never changes.
#pragma once

#include "asset/group_name.h"
#include "asset/light_profile.h"
#include "asset/lightmap_layout.h"
#include "asset/reflections.h"

#include <luxel/arrays.h>
#include <luxel/components.h>

// Its colour, times that of its temperature.
vec3 light_color(const lx_light *light);

static inline bool light_is_distant(const lx_light *light) {
    return light->type == LX_LIGHT_DIRECTIONAL || light->type == LX_LIGHT_HEMISPHERIC;
}
static inline bool takes_profile(const lx_light *light) { return !light_is_distant(light); }

// An lx_environment, with the image in place of the texture's id.
typedef struct Environment {
    lx_environment settings;
    Image *sky; // Held, or null. Either format.
} Environment;

// Light is stored as half floats times a scale. Up to this scale, the product is a finite float.
#define MAX_LIGHT_SCALE 0x1p112f

static inline bool half_is_finite(uint16_t half) { return (half & 0x7c00) != 0x7c00; }

// A shadowmask holds the share of four mixed lights that is not in shadow, as RGBA bytes. Its channels are numbered on
// from those of the one before it. A light's `shadowmask_channel` counts from 1, and is 0 for none.
#define MAX_SHADOWMASKS LX_MAX_SHADOWMASKS
#define MAX_SHADOWMASK_CHANNELS (4 * MAX_SHADOWMASKS)

// The texels of one of a layout's pages.
typedef struct LightmapPage {
    uint32_t width, height;
    float scale;     // Light is RGB times this.
    uint16_t *light; // RGBA half floats, first row at v = 0. Alpha is coverage.
    // RGBA bytes, or null. RGB / 127.5 - 1 is the mean world-space direction from which light comes. Alpha is coverage.
    uint8_t *direction;
    uint8_t *shadowmasks[MAX_SHADOWMASKS]; // Those that it lacks are null, and come last.
    uint8_t *occlusion;                    // RGBA bytes, or null. RGB is ambient occlusion, and alpha is coverage.
    // Null, or a page for each of the lighting's groups, whose sum this is. A black one has null `light`.
    struct LightmapPage *groups;
} LightmapPage;

#define NO_PROBE 0xFFFFFFFFu
#define MAX_PROBE_DEPTH 24 // Steps from the octree's root to a leaf.

// A baked file holds arrays of these byte for byte, as docs/file-format.md describes.
typedef lx_probe Probe;            // L2 spherical harmonics of irradiance / pi: halves, to be times ProbeVolume.scale.
typedef lx_probe_lobes ProbeLobes; // The narrow sources among a probe's light, whose ringing a reader takes out.
typedef lx_probe_cell ProbeCell;   // NO_PROBE at a corner that has none. Its children come after it; 0 in a leaf.

static inline vec3 vec3_from(lx_vec3 v) { return vec3(v.x, v.y, v.z); }
static inline lx_vec3 public_from(vec3 v) { return (lx_vec3){v[0], v[1], v[2]}; }
static inline vec3 vector_from(const float *floats) { return vec3(floats[0], floats[1], floats[2]); }

static inline vec3 probe_position(const Probe *probe) {
    return vec3(probe->position.x, probe->position.y, probe->position.z);
}

// An octree, whose root is the first cell. All zeros where there are no probes.
typedef struct ProbeVolume {
    float origin[3]; // With `size`, the cube that the octree covers.
    float size;
    float low[3], high[3]; // The box round what was baked, from `origin`.
    Reflections reflections;
    float scale;
    uint32_t probe_count, cell_count;
    Probe *probes;
    ProbeCell *cells;
    ProbeLobes *lobes;                     // For each probe, or null.
    uint8_t *shadowmasks[MAX_SHADOWMASKS]; // As a page's, with a texel for each probe.
    // As a page's. A black one has null `probes`. Their `cells` are this volume's.
    struct ProbeVolume *groups;
} ProbeVolume;

// One set of light for a layout. A whole rebake that moves no rectangle shares the layout of the bake before it.
typedef struct BakedLighting {
    RefCounted ref;
    LightmapLayout *layout; // Held. May be null where there are no pages.
    uint32_t page_count;
    LightmapPage *pages;     // One for each of the layout's. Owned, with their arrays.
    Bytes dark_rects;        // By AtlasRect.index, whether it came out black. Those past the end did not.
    ProbeVolume probes;      // Its arrays are owned.
    Affine scene_from_bake;  // The identity, unless the scene was moved as a whole between its bake and its saving.
    Environment environment; // As it was baked.
    lx_bake_options options; // Those that shape the result; `texels_per_meter` is the one that was used.
    uint32_t group_count;
    GroupName *group_names;          // Owned.
    uint32_t sun_shadowmask_channel; // Of the environment's sun.
} BakedLighting;

// Its pages have the layout's sizes, and no texels yet. `layout` may be null.
BakedLighting *baked_lighting_create(Context *cx, const LightmapLayout *layout);

// For one that has no groups yet. It copies the names.
bool baked_lighting_name_groups(Context *cx, BakedLighting *lighting, const GroupName *names, uint32_t count);

// Each gives `groups`, all of them black, to a page or to the probes of a lighting whose groups have been named.
bool page_add_groups(Context *cx, const BakedLighting *lighting, LightmapPage *page);
bool probes_add_groups(Context *cx, BakedLighting *lighting);

static inline bool has_probes(const BakedLighting *lighting) {
    return lighting && lighting->probes.probe_count && lighting->probes.cell_count;
}

// One that was made brighter or dimmer on purpose is no cache of the world's light, and frames show it as it is.
static inline bool bake_is_scaled(const BakedLighting *lighting) { return lighting->options.intensity != 1; }

// A side that came out black is not read, and keeps its rectangle for a later bake.
bool mark_rect_dark(Context *cx, BakedLighting *lighting, const AtlasRect *rect);

static inline bool rect_is_lit(const BakedLighting *lighting, const AtlasRect *rect) {
    return has_place(rect) && !(rect->index < lighting->dark_rects.count && lighting->dark_rects.at[rect->index]);
}

// What a lightmap was made from, by which a rebake or a restore tells whether it still fits; and its statistics.
typedef struct CacheKey {
    bool known;             // False for a file that does not say.
    bool own_uvs;           // The lightmap UVs are the mesh's second set.
    uint64_t key_hash;      // Its entity's identity.
    uint64_t ancestor_hash; // The whole hash of the mesh as it was before any bake.
    uint64_t shape_hash;    // Of the unwrapped mesh.
    uint64_t settings_hash; // Of each primitive's density and sides.
    uint64_t reach_hash;    // Of all in the scene that decided which sides light can reach.
    Affine world_from_local;
    uint32_t resolution; // These two are as the options had them.
    float asked_density;
    float texels_per_meter;
    uint32_t charts, texels, valid_texels; // The last leaves out padding.
    double seconds;                        // Its share of its bake's time. Not in files.
} CacheKey;

// A receiver's lightmap: its share of a layout, and the set of light that it shows.
typedef struct Lightmap {
    RefCounted ref;
    MeshLayout *layout;      // Held. A share of `lighting->layout`.
    BakedLighting *lighting; // Held. Null while a bake has not yet made its pages.
    CacheKey cache_key;
    bool held; // A partial rebake copied its texels from an earlier bake, and did not trace them.
} Lightmap;

Lightmap *lightmap_create(Context *cx, const MeshLayout *layout, const BakedLighting *lighting);
