// Drawing frames, and reading them.
//
// Units: pixels, seconds and bytes. Radiance is in nits.
// Ownership: the app keeps the latest frame, and reading copies it into memory of yours.
// Threads: one call at a time on an app, from any thread. A frame blocks until it is done.
#ifndef LUXEL_RENDER_H
#define LUXEL_RENDER_H

#include <luxel/assets.h>

// What a frame shows: the lit scene, or a debug view.
typedef enum lx_show LX_32_BITS {
    LX_SHOW_LIT = 0,      // The lit scene.
    LX_SHOW_ALBEDO = 1,   // Base colours, with no light.
    LX_SHOW_NORMAL = 2,   // Shading normals, as colours.
    LX_SHOW_LIGHTMAP = 3, // Baked light alone, on white surfaces.
    LX_SHOW_TEXELS = 4,   // A chequer of one square a lightmap texel.
    LX_SHOW_PROBES = 5,   // Every surface white, and lit by the probes alone.
} lx_show;

// The order of a pixel's bytes, in lx_read_output() and for a host's Vulkan code.
typedef enum lx_output_format LX_32_BITS {
    LX_OUTPUT_RGBA8 = 0, // Red first.
    LX_OUTPUT_BGRA8 = 1, // Blue first.
} lx_output_format;

// How much of the lighting a frame traces.
typedef enum lx_quality LX_32_BITS {
    LX_QUALITY_LOW = 0,    // As medium, with no shadows and no ambient occlusion of voxels.
    LX_QUALITY_MEDIUM = 1, // Shows a bake as it is. Elsewhere nothing bounces, and a plain sky lights all evenly.
    LX_QUALITY_HIGH = 2,   // Traces and denoises all light that no bake holds, or that has changed since.
} lx_quality;

// How frames are drawn.
typedef struct lx_render_options {
    uint32_t struct_size; // Set by LX_DESC.
    // Samples a pixel, from 1 to 2^20. More of them smooth edges, soft shadows and rough reflections. Default: 1.
    uint32_t samples;
    lx_quality quality; // How much is traced. Default: LX_QUALITY_HIGH.
    bool temporal;      // At one sample: temporal anti-aliasing in motion, and 32 more samples for a still view.
    bool reference;     // Path-traces every pixel, and ignores baked light.
    uint32_t bounces; // Of the reference, as in a bake. 0 takes the number that the scene was baked with, or else all.
    lx_show show;     // Default: LX_SHOW_LIT.
    uint32_t coverage_samples; // 1, or 4 to smooth edges; 2 and 3 act as 4. Used where `samples` is 1. Default: 4.
    float pixel_ratio;         // The display's pixels to each of lx_set_size(), from 0.1 to 16. Default: 1.
    float max_pixel_ratio;     // A limit on `pixel_ratio`, or 0 for none.
    float resolution_scale;    // Multiplies the frame's width and height, from 0.25 to 1. Default: 1.
    bool premultiplied_alpha;  // Keeps the clear colour's alpha. Otherwise the frame is opaque.
    bool srgb;                 // Whether the output's bytes are sRGB-encoded, or linear. Default: true.
    // Keeps the device's floats precise near the main camera, however far it travels. Default: true.
    bool floating_origin;
    bool time_passes;        // Waits for the device after each pass, for lx_get_pass_timing().
    lx_output_format format; // The byte order of lx_read_output(). Default: LX_OUTPUT_RGBA8.
    // The background where there is no environment, and the camera has no clear colour. Default: {0, 0, 0, 1}.
    lx_vec4 clear_color;
    lx_progress_fn progress; // May be null. Called between the samples of a frame that has several.
    void *progress_user;     // Passed to `progress`.
} lx_render_options;
#define lx_render_options_DEFAULTS                                                                             \
    LX_SIZED(lx_render_options), .samples = 1, .coverage_samples = 4, .pixel_ratio = 1, .resolution_scale = 1, \
                                 .srgb = true, .floating_origin = true, .quality = LX_QUALITY_HIGH,            \
                                 .clear_color = {0, 0, 0, 1}

// Sets the options of the frames that follow. Null restores the defaults.
LX_API lx_status lx_set_render_options(lx_app *app, const lx_render_options *options);

// Reads the current options.
LX_API lx_status lx_get_render_options(lx_app *app, lx_render_options *options);

// Sets the size of frames, before the pixel ratio and the resolution scale. Each side is from 1 to 16384, so the 0 of a
// minimised window is refused.
LX_API lx_status lx_set_size(lx_app *app, uint32_t width, uint32_t height);

// Reads that size.
LX_API lx_status lx_get_size(lx_app *app, uint32_t *width, uint32_t *height);

// Reads the next frame's size in pixels, after the pixel ratio and the resolution scale. Picks and the camera's queries
// count in these, from the top left corner.
LX_API lx_status lx_get_frame_size(lx_app *app, uint32_t *width, uint32_t *height);

// Replaces the computed DFG lookup table of the specular BRDF; the null texture brings that back. The view's cosine
// rises to the right and roughness downward. Red is the weight of f0, and green of f90.
LX_API lx_status lx_set_brdf_table(lx_app *app, lx_texture table);

// Reads the table that was set, or the null texture.
LX_API lx_status lx_get_brdf_table(lx_app *app, lx_texture *table);

// Fixes the features and compiles all that a real-time frame can need, whatever the world comes to hold. Without it, a
// frame compiles what the world holds by then.
LX_API lx_status lx_start_renderer(lx_app *app);

// Whether the renderer has started and has nothing left to compile. A frame drawn earlier waits for what it needs.
LX_API bool lx_is_ready(const lx_app *app);

// Starts, waits until ready, and sends the device all that is in the world, hidden or not, without drawing. It also
// builds the trees that raycasts need.
LX_API lx_status lx_warm_up(lx_app *app);

// Draws the world as it is now. With no camera the frame is only cleared, and the log says so once.
LX_API lx_status lx_render(lx_app *app);

// Whether another frame would be the same as the latest. A program that draws on demand draws until it is.
LX_API bool lx_is_settled(const lx_app *app);

// Makes the next frame start afresh, as a first frame does: it takes nothing from the frames before it. Call it between
// pictures that are to be independent. A game never needs to.
LX_API lx_status lx_invalidate(lx_app *app);

// Makes automatic exposure and white balance take the next frame as they meter it, as after a cut.
LX_API lx_status lx_reset_adaptation(lx_app *app);

// Copies the latest frame, top row first, into `pixels`, which holds `size` bytes. LX_PIXELS_RGBA8 gives the
// tone-mapped sRGB image, and LX_PIXELS_RGBA32F radiance in nits, before exposure.
LX_API lx_status lx_read_pixels(lx_app *app, lx_pixel_format format, void *pixels, size_t size);

// Copies the tone-mapped image likewise, in the render options' `format` and encoding.
LX_API lx_status lx_read_output(lx_app *app, void *pixels, size_t size);

// Copies the latest frame's depth likewise, a float a pixel: the metres along the camera's forward axis to the nearest
// fully opaque surface, at one point within the pixel. It is INFINITY where there is none, as in the sky.
LX_API lx_status lx_read_depth(lx_app *app, float *depth, size_t size);

// Writes the latest frame: the tone-mapped image to a .png, or radiance to a .exr or .pfm. A failure leaves an earlier
// file whole.
LX_API lx_status lx_save_screenshot(lx_app *app, const char *path);

// What a frame drew, and what it took.
typedef struct lx_frame_report {
    uint32_t struct_size; // Set by LX_DESC.
    float exposure;       // The multiplier that was applied to radiance.
    float mean_exposure; // The same after highlight recovery has darkened bright regions: a geometric mean over pixels.
    uint64_t paths;      // Camera samples.
    uint64_t rays;       // Rays that were traced.
    double sync_seconds; // Time spent bringing the device up to date with the world.
    double draw_seconds; // Time spent drawing.
    uint32_t width, height;           // Its size in pixels.
    uint32_t cameras, lights, meshes; // Those that were drawn. A mesh counts once for each of its primitives.
    uint32_t meshes_written;          // Meshes that this frame's sync updated on the device.
    uint64_t bytes_sent;              // What that sync sent to the device.
    uint64_t device_bytes;            // What the device's buffers hold now.
    uint64_t rebuilds;                // Builds of the whole scene, so far on this device.
    uint64_t tree_updates;            // Updates of only what has moved, come or gone, so far on this device.
    uint64_t buffers_made;            // Buffers created so far on this device.
    uint64_t compiles;                // Kernels compiled so far on this device.
    // The white balance that was applied, as lx_environment has it. The temperature is 0 if there was none.
    float white_balance_kelvin, white_balance_tint;
    bool bake_is_stale; // Something that a bake saw has changed since. At high quality, all light was then traced.
} lx_frame_report;
#define lx_frame_report_DEFAULTS LX_SIZED(lx_frame_report)

// Reads the latest frame's report. LX_ERROR_NOTHING_TO_DO if none has been drawn.
LX_API lx_status lx_get_frame_report(lx_app *app, lx_frame_report *report);

// The time that one pass of a frame took.
typedef struct lx_pass_timing {
    uint32_t struct_size; // Set by LX_DESC.
    const char *name;     // The pass's name, which is never freed. Passes may come and go between releases.
    double seconds;       // Its duration.
} lx_pass_timing;
#define lx_pass_timing_DEFAULTS LX_SIZED(lx_pass_timing)

// The latest frame's passes are numbered from 0, in order; LX_ERROR_NOT_FOUND past the last one.
// LX_ERROR_NOTHING_TO_DO unless it was drawn with `time_passes`.
LX_API lx_status lx_get_pass_timing(lx_app *app, uint32_t pass, lx_pass_timing *timing);

#endif
