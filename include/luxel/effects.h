// Post-processing: bloom and antialiasing, and a stencil that a program can read.
//
// Units: pixels of the frame, and luminance after exposure.
// Ownership: a stack is copied, and goes with its entity. The mask is yours.
// Threads: one call at a time on an app, from any thread.
#ifndef LUXEL_EFFECTS_H
#define LUXEL_EFFECTS_H

#include <luxel/core.h>

// A component. The main camera's is used, or else the newest enabled one on no camera. Effects run by rising order, and
// the environment's exposure, contrast and tone map always come last. It needs LX_FEATURE_POST_PROCESSING.
typedef struct lx_post_process {
    uint32_t struct_size; // Set by LX_DESC.
    bool enabled;         // False bypasses every effect. Default: true.

    bool bloom;            // Turns bloom on.
    int32_t bloom_order;   // Its place among the effects, lowest first.
    float bloom_weight;    // How much of the light above the threshold is added, spread out. Default: 0.15.
    float bloom_threshold; // The luminance above which light blooms, where 1 is the image's white. Default: 0.9.
    float bloom_exposure;  // Multiplies luminance before it meets the threshold. Default: 1.
    float bloom_pixels;    // About how wide a point's bloom is, from 1. Default: 64.
    float bloom_scale;     // Its resolution, as a share of the frame's, from 0.05 to 1. Default: 0.5.

    bool smaa;                   // Turns on subpixel morphological antialiasing.
    bool smaa_diagonals;         // Follows edges near 45 degrees further.
    bool smaa_corners;           // Keeps corners sharp.
    int32_t smaa_order;          // Its place among the effects, lowest first. Default: 1.
    float smaa_threshold;        // The least step of luma that is an edge, from 0 to 1. Default: 0.05.
    uint32_t smaa_search_pixels; // How far an edge is followed each way, from 1 to 256. Default: 16.
} lx_post_process;
#define lx_post_process_DEFAULTS                                                                                     \
    LX_SIZED(lx_post_process), .enabled = true, .bloom_weight = 0.15f, .bloom_threshold = 0.9f, .bloom_exposure = 1, \
                               .bloom_pixels = 64, .bloom_scale = 0.5f, .smaa_order = 1, .smaa_threshold = 0.05f,    \
                               .smaa_search_pixels = 16

// Adds or replaces the entity's post-processing stack. Null removes it.
LX_API lx_status lx_set_post_process(lx_app *app, lx_entity entity, const lx_post_process *stack);

// Reads the entity's post-processing stack. LX_ERROR_NOT_FOUND if it has none.
LX_API lx_status lx_get_post_process(lx_app *app, lx_entity entity, lx_post_process *stack);

// Sets the value that an entity leaves in the stencil. 0, the default, takes its parent's.
LX_API lx_status lx_set_stencil(lx_app *app, lx_entity entity, uint8_t value);

// Reads the entity's own value.
LX_API lx_status lx_get_stencil(lx_app *app, lx_entity entity, uint8_t *value);

// Copies a byte for each pixel of the latest frame, top row first: the value of the nearest wholly opaque surface, or
// else 0. It needs LX_FEATURE_STENCIL.
LX_API lx_status lx_read_stencil(lx_app *app, uint8_t *mask, size_t size);

#endif
