// Reflection probes: what a bake's shiny surfaces reflect, for engines that trace no rays. docs/file-format.md says how
// to sample them. Luxel's own frames trace their reflections.
//
// Units: metres and nits, in the space in which the bake was made.
// Ownership: the arrays belong to the bake, and last until it is replaced or cleared.
// Threads: one call at a time on an app, from any thread.
#ifndef LUXEL_REFLECTIONS_H
#define LUXEL_REFLECTIONS_H

#include <luxel/core.h>

// The most reflection probes that a bake has.
#define LX_MAX_REFLECTION_PROBES 64

// How many levels of roughness each probe has. Level i is for a roughness of i / 5.
#define LX_REFLECTION_LEVELS 6

// A reflection probe, and the box that it serves and is projected onto.
typedef struct lx_reflection_probe {
    lx_vec3 position;           // Where it was captured.
    lx_quat rotation;           // Of its box.
    lx_vec3 min, max;           // The box's corners, along its own axes and from `position`.
    lx_vec3 fade_min, fade_max; // The distance beyond each face over which its weight falls to 0.
    float normal_bias;          // How far a point steps along its normal before it is tested against the box.
} lx_reflection_probe;

// A bake's reflection probes.
typedef struct lx_reflections {
    uint32_t struct_size;              // Set by LX_DESC.
    uint32_t probe_count;              // The length of `probes`.
    const lx_reflection_probe *probes; // A point takes the first that holds it, and else the last.
    uint32_t size;                     // The side of a probe's sharpest level, in texels.
    uint32_t width, height;            // Of the image, which has a tile for each probe.
    float scale;                       // Multiplies the RGB of `radiance`.
    const uint16_t *radiance;          // The image: RGBA half floats, with the first row at v = 0. Null is black.
} lx_reflections;
#define lx_reflections_DEFAULTS LX_SIZED(lx_reflections)

// Reads the reflection probes of the world's lighting, after any bake, load or restore. The image is that of the light
// group named `group`, or for null that of all light. LX_ERROR_NOT_FOUND if there are none, or is no such group.
LX_API lx_status lx_get_reflections(lx_app *app, const char *group, lx_reflections *reflections);

// The same for the result of lx_bake_arrays().
LX_API lx_status lx_get_baked_reflections(lx_app *app, const char *group, lx_reflections *reflections);

#endif
