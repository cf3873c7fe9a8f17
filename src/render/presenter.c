// Presenting: blits a frame to a window's swapchain, with the overlay at the window's own resolution.
#include "render/presenter.h"

#include "device/swapchain.h"
#include "gpu_scene/render_textures.h"
#include "render/renderer.h"

#include "shaders/post/blit_output.h"

extern const Pass overlay_pass;

struct Presenter {
    Device *gpu;
    bool owns_gpu;
    Swapchain *swapchain;
    Buffer copy, fitted;
    Frame *overlay_frame; // Of the window's size, for an overlay. Its world is empty, and its scene holds the textures.
};

Presenter *presenter_create(Context *cx, Device *device, const lx_window *window, DeviceChoice gpu) {
    Presenter *presenter = NEW(cx, Presenter, 1);
    if (!presenter) return NULL;
    presenter->owns_gpu = device_info(device)->kind != LX_DEVICE_GPU;
    presenter->gpu = presenter->owns_gpu ? device_open(cx, gpu) : device;
    if (presenter->gpu && device_prepare(cx, presenter->gpu, KERNEL_blit_output))
        presenter->swapchain = swapchain_open(cx, presenter->gpu, window);
    if (presenter->swapchain) return presenter;
    presenter_destroy(presenter);
    error_prefix(cx, "the window");
    return NULL;
}

void presenter_destroy(Presenter *presenter) {
    if (!presenter) return;
    swapchain_close(presenter->swapchain);
    World *world = presenter->overlay_frame ? presenter->overlay_frame->world : NULL;
    frame_destroy(presenter->overlay_frame);
    world_destroy(world);
    buffer_free(&presenter->copy);
    buffer_free(&presenter->fitted);
    if (presenter->owns_gpu) device_destroy(presenter->gpu);
    mem_free(presenter);
}

typedef struct LdrImage {
    const Buffer *pixels; // sRGB, times alpha.
    uint32_t width, height;
} LdrImage;

static bool stretch(Context *cx, Presenter *presenter, LdrImage from, SwapchainFormat format, Buffer *to) {
    uint32_t pixels = format.width * format.height;
    if (!buffer_reserve(cx, presenter->gpu, pixels * sizeof(uint32_t), 0, to)) return false;
    BlitOutputArgs args = {from.pixels->address, to->address,   from.width,        from.height,
                           format.width,         format.height, format.blue_first, false};
    return RUN_KERNEL(cx, presenter->gpu, blit_output, &args, pixels);
}

// The pictures of render textures lie in the frame's scene.
static bool copy_pictures(Context *cx, const Overlay *overlay, const Frame *from, const Frame *to) {
    for (size_t i = 0; i < overlay->textures.count; i++) {
        const Image *image = overlay->textures.at[i].image;
        const Buffer *pixels = image->is_render_texture ? gpu_scene_drawn_pixels(&from->sync->scene, image) : NULL;
        if (pixels && !gpu_scene_draw_into(cx, &to->sync->scene, image, pixels)) return false;
    }
    return true;
}

static bool draw_window_overlay(Context *cx, Presenter *presenter, const Frame *frame, const Overlay *overlay,
                                SwapchainFormat format, LdrImage *image) {
    if (!presenter->overlay_frame) presenter->overlay_frame = frame_create(cx, presenter->gpu, 0);
    Frame *overlay_frame = presenter->overlay_frame;
    if (overlay_frame && !overlay_frame->world) overlay_frame->world = world_create(cx);
    if (!overlay_frame || !overlay_frame->world || (overlay->textures.count && !frame_sync(cx, overlay_frame)) ||
        !copy_pictures(cx, overlay, frame, overlay_frame))
        return false;
    overlay_frame->overlay = overlay;
    overlay_frame->width = format.width;
    overlay_frame->height = format.height;
    format.blue_first = false;
    if (!stretch(cx, presenter, *image, format, &overlay_frame->buffers[FRAME_LDR])) return false;
    *image = (LdrImage){&overlay_frame->buffers[FRAME_LDR], format.width, format.height};
    return overlay_pass.run(cx, overlay_frame);
}

bool presenter_show(Context *cx, Presenter *presenter, const Frame *frame, const Overlay *overlay, uint32_t width,
                    uint32_t height) {
    SwapchainFormat format = {.width = width, .height = height, .translucent = frame->options.premultiplied_alpha};
    if (!swapchain_fit(cx, presenter->swapchain, &format)) return false;
    if (!format.width || !format.height) return true;

    LdrImage image = {&frame->buffers[FRAME_LDR], frame->width, frame->height};
    if (presenter->owns_gpu) { // The host can follow a CPU buffer's address.
        size_t size = sizeof(uint32_t) * frame_pixels(frame);
        if (!buffer_reserve(cx, presenter->gpu, size, 0, &presenter->copy) ||
            !buffer_write(cx, &presenter->copy, 0, image.pixels->address, size))
            return false;
        image.pixels = &presenter->copy;
    }
    return (!overlay->commands.count || draw_window_overlay(cx, presenter, frame, overlay, format, &image)) &&
           stretch(cx, presenter, image, format, &presenter->fitted) &&
           swapchain_present(cx, presenter->swapchain, &presenter->fitted);
}
