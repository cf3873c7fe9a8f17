// Baking light into lightmaps and probes, and saving the result.
//
// Units: metres, seconds and bytes. A texel holds irradiance / pi, without albedo: under a uniform sky of 1 it reads 1.
// Ownership: the world holds the result. Options and their paths are read during the call, or copied for a stepped
// bake.
// Threads: one call at a time on an app, from any thread. A bake blocks and uses the app's workers, unless it is
// stepped.
#ifndef LUXEL_BAKE_H
#define LUXEL_BAKE_H

#include <luxel/core.h>

// Whether an entity stays where it is baked.
typedef enum lx_mobility LX_32_BITS {
    LX_MOBILITY_INHERIT = 0, // The parent's. What a file animates, skins or morphs is movable, and all else static.
    LX_MOBILITY_STATIC = 1,  // Takes part in bakes.
    LX_MOBILITY_MOVABLE = 2, // Left out of bakes. Traced light or probes light it.
} lx_mobility;

// What a static entity does in a bake.
typedef enum lx_role LX_32_BITS {
    LX_ROLE_INHERIT = 0,  // The parent's role. A root is a receiver.
    LX_ROLE_RECEIVER = 1, // Gets a lightmap. The default.
    LX_ROLE_OCCLUDER = 2, // Blocks and bounces light, and is lit by probes.
    LX_ROLE_IGNORE = 3,   // Neither baked nor drawn, as suits a collision mesh. Its light and camera are off.
} lx_role;

// The most light groups in a bake, and the bytes of a group's name with its final zero.
#define LX_MAX_LIGHT_GROUPS 16
#define LX_GROUP_NAME_SIZE 32

// The most shadowmasks that a page has. Each has four channels.
#define LX_MAX_SHADOWMASKS 4

// How a bake treats an entity and its descendants.
typedef struct lx_bake_settings {
    uint32_t struct_size;  // Set by LX_DESC.
    lx_mobility mobility;  // Whether it takes part. Default: inherited.
    lx_role role;          // What it does if it is static. Default: inherited.
    float density;         // A factor on the texels a metre. 0 inherits.
    bool reflection_probe; // A reflection probe is captured at the entity. Its descendants do not inherit this.
    // The size of that probe's box, about the entity and in its own space. Zeros fit one to the room.
    lx_vec3 reflection_box;
    // The light group of its light and its emissive surfaces. "" inherits, and at a root is an automatic group.
    char light_group[LX_GROUP_NAME_SIZE];
} lx_bake_settings;
#define lx_bake_settings_DEFAULTS LX_SIZED(lx_bake_settings)

// Sets the entity's own settings. Null restores the defaults.
LX_API lx_status lx_set_bake_settings(lx_app *app, lx_entity entity, const lx_bake_settings *settings);

// Reads the entity's own settings, as they were set.
LX_API lx_status lx_get_bake_settings(lx_app *app, lx_entity entity, lx_bake_settings *settings);

// The settings that apply to an entity, with what it inherits filled in.
LX_API lx_status lx_resolve_bake_settings(lx_app *app, lx_entity entity, lx_bake_settings *settings);

// How noise is filtered out of lightmaps.
typedef enum lx_denoiser LX_32_BITS {
    LX_DENOISE_BUILTIN = 0, // An edge-aware a-trous wavelet filter.
    LX_DENOISE_OFF = 1,     // No filter.
} lx_denoiser;

// As a number of bounces: light goes on until Russian roulette ends it, which all but always comes long before so many.
#define LX_ALL_BOUNCES 256

// As a number of samples: each texel takes as many as its noise calls for.
#define LX_AUTO_SAMPLES 0xffffffffu

// How to bake.
typedef struct lx_bake_options {
    uint32_t struct_size; // Set by LX_DESC.
    // Paths for every texel, up to 65536. 0 bakes only the direct light of lights and the sun. Default:
    // LX_AUTO_SAMPLES.
    uint32_t samples;
    // With LX_AUTO_SAMPLES, about the error that a texel is left with, in percent of its light, from 0.1 to 16. Half as
    // much takes four times the paths. Default: 1.
    float noise_percent;
    // The most reflections that light makes before it reaches a texel, from 1 to 64. Default: LX_ALL_BOUNCES.
    uint32_t bounces;
    float texels_per_meter;        // The lightmaps' density. 0 chooses the most that fits `max_texels`.
    uint64_t max_texels;           // The texel budget for an automatic density. Default: 4 million.
    uint32_t resolution;           // Pins each receiver to a square of this side, a power of two from 32. 0 does not.
    uint32_t page_size;            // The longest side of a page, from 64 to 16384. Default: 4096.
    float intensity;               // Multiplies the baked light, which frames then never correct. Default: 1.
    float ray_max;                 // Metres past which a ray counts as reaching the sky. 0 is no limit.
    float shadow_softness_degrees; // The least angular radius of any light, up to 45.
    lx_denoiser denoise;           // The denoiser. Default: LX_DENOISE_BUILTIN.
    uint32_t seed;                 // The random seed.
    bool directional;              // Also stores where light comes from, so that normal maps show. Default: true.
    bool probes;                   // Also bakes the probes that light whatever has no lightmap. Default: true.
    bool has_sky;                  // Bakes under a uniform sky of `sky_nits`, whatever the world's is.
    lx_vec3 sky_nits;              // The sky's radiance, where `has_sky` is set.
    bool keep_uvs;                 // A mesh that has a second UV set keeps it as its lightmap's, and is not unwrapped.
    bool reflections;              // With `probes`, also bakes reflection probes. Default: true.
    uint32_t reflection_size;      // Their side in texels, a power of two from 64 to 512. 0 suits the lightmaps.
    bool shadowmask;               // Also bakes the shadows of mixed lights, for other engines. Default: true.
    // Also keeps each light group's light apart. A bake does so anyway for weather, or if a source names its group.
    bool light_groups;
    float occlusion_distance; // Also bakes ambient occlusion, by what lies within this many metres. 0 does not.
    uint32_t only_count;      // How many entities `only` has. 0 bakes all.
    const lx_entity *only; // A partial rebake: these and their descendants are baked, and the rest keep their texels.

    lx_progress_fn progress; // May be null. This field and those after it never change the result.
    void *progress_user;     // Passed to `progress`.
    // The most rays in a frame of the bake, which is one batch of its work, and so in a dispatch. 0 goes by time, or is
    // 2^20 for a stepped bake.
    uint64_t ray_budget;
    // Bytes of working memory for tracing and filtering. What does not fit goes to files in `scratch_folder`. Default:
    // 1 GiB.
    uint64_t memory_budget;
    uint32_t max_frames_in_flight; // The most frames that a stepped bake may have queued, from 1 to 64. Default: 2.
    const char *scratch_folder;    // Where temporary files go. Null is $TMPDIR, or else /var/tmp.
    // A file to which what is traced is saved every few seconds and on a cancel, or null. The same bake resumes from
    // it. Call lx_remove_checkpoint() once the result is safe.
    const char *checkpoint_path;
} lx_bake_options;
#define lx_bake_options_DEFAULTS                                                                              \
    LX_SIZED(lx_bake_options), .samples = LX_AUTO_SAMPLES, .noise_percent = 1, .bounces = LX_ALL_BOUNCES,     \
                               .max_texels = 4000000, .page_size = 4096, .intensity = 1, .directional = true, \
                               .probes = true, .memory_budget = 1 << 30, .shadowmask = true,                  \
                               .max_frames_in_flight = 2, .reflections = true

// What a bake made, and what it took.
typedef struct lx_bake_report {
    uint32_t struct_size;         // Set by LX_DESC.
    uint32_t receivers;           // Entities that were baked.
    uint32_t relit_receivers;     // Of them, those that kept their UVs and places.
    uint32_t charts;              // Charts in the atlas.
    uint32_t pages;               // Pages in the atlas.
    uint32_t probes;              // Light probes.
    uint32_t reflection_probes;   // Reflection probes.
    uint32_t light_groups;        // Light groups. 0 if they were not kept apart.
    uint32_t shadowmask_channels; // Channels of the shadowmasks that mixed lights have.
    float texels_per_meter;       // The density that was used.
    double surface_area;          // Square metres, of every side that has texels.
    uint64_t page_texels;         // The pages' sizes, summed.
    uint64_t texels;              // Texels that a triangle touches.
    uint64_t buried_texels;       // Of them, those that are invalid, since they are inside other geometry.
    uint64_t paths;               // Paths that were traced.
    uint64_t rays;                // Rays that were traced.
    double unwrap_seconds;        // Time spent making and packing charts.
    double layout_seconds;        // Time spent on the layout, which includes `unwrap_seconds`.
    double trace_seconds;         // Time spent tracing.
    double finish_seconds;        // Time spent filtering: denoising, stitching and dilating.
    uint64_t memory_bytes;        // About what baking within the budget and saving take, beside the scene itself.
    uint64_t peak_held_bytes;     // The most working memory that tracing and filtering held, on host and device.
    uint64_t spilled_bytes;       // The sizes of the temporary files, summed.
    uint64_t resumed_blocks;      // Blocks of texels or probes that were read from a checkpoint.
    uint64_t frames, dispatches;  // The batches of work that the scheduler issued, and their dispatches.
    // The most that one batch had. Rays are counted as the most that its work could take.
    uint64_t peak_frame_rays, peak_frame_dispatches;
    double longest_dispatch_seconds; // On a GPU, the longest submission, by its own clock.
} lx_bake_report;
#define lx_bake_report_DEFAULTS LX_SIZED(lx_bake_report)

// Refuses the first option that is out of range, by name and with its range.
LX_API lx_status lx_check_bake_options(lx_app *app, const lx_bake_options *options);

// Bakes every static receiver and lights it with the result. On failure the world keeps the lighting that it had.
// `options` and `report` may be null.
LX_API lx_status lx_bake_all(lx_app *app, const lx_bake_options *options, lx_bake_report *report);

// A stepped bake runs beside a program's own loop, on a thread of its own. It sees the world as it was at the start,
// and the world may go on changing. An app has one at most: any other bake is LX_ERROR_BUSY until it ends.
// The options' `progress` is not called.
//
//     lx_start_bake(app, &options);
//     for (;;) { lx_step_bake(app, NULL); lx_render(app); }
LX_API lx_status lx_start_bake(lx_app *app, const lx_bake_options *options);

// Opens the device that stepped bakes use and compiles their kernels, which stalls a GPU's frames; so it suits a
// loading screen. Without it, the first stepped bake does both as it goes.
LX_API lx_status lx_prepare_stepping(lx_app *app);

// Lets the bake do one more frame's rays, and returns at once. In a large level, the first calls copy the world for it,
// and the last ones send its result to the renderer. The very last lights the world and fills in `report`, which may be
// null, or else returns why the bake failed. With no bake running it does nothing.
LX_API lx_status lx_step_bake(lx_app *app, lx_bake_report *report);

// Waits for the rest of the stepped bake, and lights the world. `report` may be null.
LX_API lx_status lx_finish_bake(lx_app *app, lx_bake_report *report);

// Stops the stepped bake. The world keeps the lighting that it had. With no bake running it does nothing.
// It waits only for a bake that has a checkpoint or a scratch folder, so that those are no longer in use.
LX_API lx_status lx_cancel_bake(lx_app *app);

// The state of a stepped bake.
typedef struct lx_bake_progress {
    uint32_t struct_size;        // Set by LX_DESC.
    bool running;                // From lx_start_bake() until the call that ends it. If not, all else is zero.
    bool done;                   // The next step will end it.
    const char *stage;           // Such as "trace". Never null, and never freed.
    float fraction;              // How much is done, from 0 to 1.
    uint32_t frames_in_flight;   // Frames that have been stepped and are not yet done.
    uint64_t frames, dispatches; // As in lx_bake_report, so far.
    uint64_t peak_frame_rays, peak_frame_dispatches; // As in lx_bake_report, so far.
} lx_bake_progress;
#define lx_bake_progress_DEFAULTS LX_SIZED(lx_bake_progress), .stage = ""

// Reads the state of the stepped bake.
LX_API lx_status lx_get_bake_progress(lx_app *app, lx_bake_progress *progress);

// Unwraps and packs as a bake would, and fills in the report's counts, density and memory. It changes nothing, and
// needs no device. `options` may be null.
LX_API lx_status lx_plan_bake(lx_app *app, const lx_bake_options *options, lx_bake_report *report);

// Writes the world, with all of its components and its baked lighting, as one .glb that loads as a model. A failure
// leaves an earlier file whole.
LX_API lx_status lx_save_baked(lx_app *app, const char *path);

#endif
