#include "render/presenter.h"

#include "device/swapchain.h"
#include "render/renderer.h"

#include "shaders/post/blit_output.h"

extern const Pass overlay_pass;

struct Presenter {
    Device *gpu;
    bool owns_gpu;
    Swapchain *screen;
    Buffer copy, fitted;
    Frame *sheet; // Of the window's size, for an overlay. Its world is empty, and its scene holds the textures.
};

Presenter *presenter_create(Context *cx, Device *device, const lx_window *window, bool validate) {
    Presenter *presenter = NEW(cx, Presenter, 1);
    if (!presenter) return NULL;
    presenter->owns_gpu = device_info(device)->kind != LX_DEVICE_GPU;
    presenter->gpu = presenter->owns_gpu ? device_create(cx, LX_DEVICE_GPU, validate) : device;
    if (presenter->gpu && device_prepare(cx, presenter->gpu, KERNEL_blit_output))
        presenter->screen = swapchain_open(cx, presenter->gpu, window);
    if (presenter->screen) return presenter;
    presenter_destroy(presenter);
    error_prefix(cx, "the window");
    return NULL;
}

void presenter_destroy(Presenter *presenter) {
    if (!presenter) return;
    swapchain_close(presenter->screen);
    World *world = presenter->sheet ? presenter->sheet->world : NULL;
    frame_destroy(presenter->sheet);
    world_destroy(world);
    buffer_free(&presenter->copy);
    buffer_free(&presenter->fitted);
    if (presenter->owns_gpu) device_destroy(presenter->gpu);
    mem_free(presenter);
}

typedef struct Picture {
    const Buffer *pixels; // sRGB, times alpha.
    uint32_t width, height;
} Picture;

static bool stretch(Context *cx, Presenter *presenter, Picture from, SwapchainFormat shape, Buffer *to) {
    uint32_t pixels = shape.width * shape.height;
    if (!buffer_reserve(cx, presenter->gpu, pixels * sizeof(uint32_t), 0, to)) return false;
    BlitOutputArgs args = {from.pixels->address, to->address,  from.width,       from.height,
                           shape.width,          shape.height, shape.blue_first, false};
    return RUN_KERNEL(cx, presenter->gpu, blit_output, &args, pixels);
}

static bool lay_over(Context *cx, Presenter *presenter, const Overlay *overlay, SwapchainFormat shape,
                     Picture *picture) {
    if (!presenter->sheet) presenter->sheet = frame_create(cx, presenter->gpu, 0);
    Frame *sheet = presenter->sheet;
    if (sheet && !sheet->world) sheet->world = world_create(cx);
    if (!sheet || !sheet->world || (overlay->textures.count && !frame_sync(cx, sheet))) return false;
    sheet->overlay = overlay;
    sheet->width = shape.width;
    sheet->height = shape.height;
    shape.blue_first = false;
    if (!stretch(cx, presenter, *picture, shape, &sheet->buffers[FRAME_LDR])) return false;
    *picture = (Picture){&sheet->buffers[FRAME_LDR], shape.width, shape.height};
    return overlay_pass.run(cx, sheet);
}

bool presenter_show(Context *cx, Presenter *presenter, const Frame *frame, const Overlay *overlay, uint32_t width,
                    uint32_t height) {
    SwapchainFormat shape = {.width = width, .height = height, .translucent = frame->options.premultiplied_alpha};
    if (!swapchain_fit(cx, presenter->screen, &shape)) return false;
    if (!shape.width || !shape.height) return true;

    Picture picture = {&frame->buffers[FRAME_LDR], frame->width, frame->height};
    if (presenter->owns_gpu) { // The host can follow a CPU buffer's address.
        size_t size = sizeof(uint32_t) * frame_pixels(frame);
        if (!buffer_reserve(cx, presenter->gpu, size, 0, &presenter->copy) ||
            !buffer_write(cx, &presenter->copy, 0, picture.pixels->address, size))
            return false;
        picture.pixels = &presenter->copy;
    }
    return (!overlay->commands.count || lay_over(cx, presenter, overlay, shape, &picture)) &&
           stretch(cx, presenter, picture, shape, &presenter->fitted) &&
           swapchain_present(cx, presenter->screen, &presenter->fitted);
}
