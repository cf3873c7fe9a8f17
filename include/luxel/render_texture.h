// Drawing a camera into a texture, for a monitor, a mirror or a map.
//
// Units: pixels and nits.
// Ownership: the texture is an asset like any other. What is drawn into it stays on the device, and is not saved.
// Threads: one call at a time on an app, from any thread. Drawing blocks until it is done.
#ifndef LUXEL_RENDER_TEXTURE_H
#define LUXEL_RENDER_TEXTURE_H

#include <luxel/core.h>

// Creates a texture that can be drawn into, with sides from 1 to 16384. It is LX_PIXELS_RGBA8, clamps at its edges, and
// is black until it is drawn into. Null on failure.
LX_API lx_texture lx_create_render_texture(lx_app *app, uint32_t width, uint32_t height);

// How to draw into a texture. The app's render options apply too, but for those of a frame's size and format.
typedef struct lx_render_texture_options {
    uint32_t struct_size; // Set by LX_DESC.
    // At 0 the texture gets a finished image. Otherwise it gets radiance, with this many nits as white, and no
    // exposure, tone map or effects. A material that emits the texture at as many nits then shows the view in its true
    // light.
    float white_nits;
    bool takes_overlay; // Draws what is waiting in <luxel/overlay.h>, which the next frame then does not get.
} lx_render_texture_options;
#define lx_render_texture_options_DEFAULTS LX_SIZED(lx_render_texture_options)

// Draws the world as it is now into the texture, as a camera sees it. The camera need not be enabled, and a null one
// draws only the clear colour. Call it once the world has moved, and before lx_render(). Each texture has a temporal
// history and an exposure of its own. `options` may be null.
LX_API lx_status lx_render_to_texture(lx_app *app, lx_entity camera, lx_texture texture,
                                      const lx_render_texture_options *options);

#endif
