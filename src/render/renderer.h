// Draws frames of a world.
#pragma once

#include "device/device.h"
#include "world/snapshot.h"

#include <luxel/render.h>

typedef struct Renderer Renderer;

Renderer *renderer_create(Context *cx, Device *device);
void renderer_destroy(Renderer *renderer); // Accepts null.

// After a failure there is no latest frame.
bool renderer_draw(Context *cx, Renderer *renderer, World *world, uint32_t width, uint32_t height,
                   const lx_render_options *options);

typedef struct Frame {
    uint32_t width, height;
    Buffer radiance, picture; // LX_PIXELS_RGBA32F and LX_PIXELS_RGBA8.
    lx_frame_report report;
} Frame;

// The latest frame, or null. Accepts null.
const Frame *renderer_frame(const Renderer *renderer);
