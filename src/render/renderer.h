// Draws frames of a world.
#pragma once

#include "render/frame.h"

// One frame is drawn again and again, and keeps its scene and its buffers.
Frame *frame_create(Context *cx, Device *device, uint32_t features);
Frame *frame_create_offscreen(Context *cx, const Frame *main); // It shares that one's scene, and must go first.
void frame_destroy(Frame *frame);                              // Accepts null.

// Lists the kernels that frames and picks can run, with those of lx_feature and those of the dialect, and returns how
// many there are.
size_t frame_kernels(uint32_t features, uint32_t kernel_features, KernelId kernels[KERNEL_COUNT]);
// Compiles them for the world as it is, and their ubershaders for whatever may come. Now, or `later` as
// device_compile_later() does.
bool frame_compile_ahead(Context *cx, Device *device, uint32_t features, bool later);

// The caller has set the world, and for drawing the size and the options too.
bool frame_sync(Context *cx, Frame *frame);
// Whether a frame of this size and these options would be the same as the latest.
bool frame_is_settled(const Frame *frame, uint32_t width, uint32_t height, const lx_render_options *options);

bool frame_draw(Context *cx, Frame *frame); // Returns when the frame is done.
