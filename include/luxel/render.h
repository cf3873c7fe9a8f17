// Drawing frames, and reading them.
#ifndef LUXEL_RENDER_H
#define LUXEL_RENDER_H

#include <luxel/assets.h>

typedef enum lx_show {
    LX_SHOW_LIT,
    LX_SHOW_ALBEDO,
    LX_SHOW_NORMAL,
    LX_SHOW_LIGHTMAP, // Baked light alone, on white surfaces.
    LX_SHOW_TEXELS,   // A chequer of one square a lightmap texel.
    LX_SHOW_PROBES,   // Every surface white, and lit by the probes alone.
} lx_show;

typedef struct lx_render_options {
    uint32_t struct_size;
    uint32_t samples; // A pixel, from 1. More smooth edges, soft shadows and rough reflections.
    bool reference;   // Path-traces every pixel, and ignores baked light.
    uint32_t bounces; // Of the reference, as in a bake. 0 takes the number that the scene was baked with, or else 4.
    lx_show show;
} lx_render_options;
#define lx_render_options_DEFAULTS LX_SIZED(lx_render_options), .samples = 1

LX_API lx_status lx_set_render_options(lx_app *app, const lx_render_options *options);
LX_API lx_status lx_get_render_options(lx_app *app, lx_render_options *options);

// The size of the next frame, in pixels, from 1 to 16384.
LX_API lx_status lx_set_size(lx_app *app, uint32_t width, uint32_t height);
LX_API lx_status lx_get_size(lx_app *app, uint32_t *width, uint32_t *height);

// Draws the world as it is now. With no camera the frame is black, and the log says so once.
LX_API lx_status lx_render(lx_app *app);

// Copies the latest frame, top row first, into `pixels`, which holds `size` bytes. LX_PIXELS_RGBA8 gives the finished
// sRGB picture, and LX_PIXELS_RGBA32F radiance in nits, before exposure.
LX_API lx_status lx_read_pixels(lx_app *app, lx_pixel_format format, void *pixels, size_t size);

// Writes the latest frame: the picture to a .png, or radiance to a .exr or .pfm. A failure leaves an earlier file
// whole.
LX_API lx_status lx_save_screenshot(lx_app *app, const char *path);

typedef struct lx_frame_report {
    uint32_t struct_size;
    float exposure; // The multiplier that the picture got.
    uint64_t paths; // Camera samples.
    uint64_t rays;
    double sync_seconds; // Bringing the device up to date with the world.
    double draw_seconds;
} lx_frame_report;
#define lx_frame_report_DEFAULTS LX_SIZED(lx_frame_report)

LX_API lx_status lx_get_frame_report(lx_app *app, lx_frame_report *report);

#endif
